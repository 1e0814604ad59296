//! Weathering: Quell's erosion, run over a stage.

use super::curves::smoothstep;
use super::land::FLOOR_M;
use super::{Ground, WATER_LEVEL_M, to_fixed};
use crate::erosion::{CpuRun, Inputs, MAX_FACTOR, Model, Run};
use crate::{Raster, Result, Settings, fixed, random, settings};

const PASSES: u32 = 12;

// The rates at full weathering are held in cells, so that gullies are a few cells wide at any cell size.
const CHANNEL_CELLS: f64 = 5.0;
const CREEP_CELLS2: f64 = 0.045;
const ERODIBILITY: f64 = 0.085;

/// White noise in cells, added at the start so that water gathers into gullies on a smooth slope.
const ROUGHNESS: f64 = 0.16;

/// The radius of a basin's floor, in route units.
const BASIN_FLOOR: f64 = 10.0;

/// Erodes the heights. It makes no new water and leaves what there is.
pub fn erode(ground: &Ground, heights: &mut Raster<f64>) -> Result<()> {
    let Ground { route, design, knobs, .. } = *ground;
    let (side, cell_m) = (route.cells, route.cell_m);
    let key = random::key(ground.plan.own_seed(), "roughness");
    // Level ground barely erodes: the gullies belong on the ridges.
    let softness =
        Raster::from_fn(side, side, |x, y| smoothstep((slope(heights, x, y, cell_m) - 0.15) / 0.5));
    let start = Raster::from_fn(side, side, |x, y| {
        let noise = random::signed_unit(random::hash_cell(key, x as i32, y as i32));
        to_fixed(heights[(x, y)] + noise * softness[(x, y)] * ROUGHNESS * cell_m * knobs.weathering.sqrt())
    });
    let outlets = Raster::from_fn(side, side, |x, y| {
        let on_floor = design.hollow.is_some_and(|centre| route.at_cell(x, y).distance(centre) < BASIN_FLOOR);
        heights[(x, y)] <= WATER_LEVEL_M || on_floor || x.min(y) == 0 || x.max(y) == side - 1
    });
    let inputs = Inputs {
        heights: Some(start),
        outlets: Some(outlets),
        hardness: Some(softness.map(|&soft| (1.0 / soft as f32).min(MAX_FACTOR))),
        uplift: None,
    };
    let erosion = settings::Erosion {
        passes: PASSES,
        uplift_m: 0.0,
        erodibility: ERODIBILITY * knobs.weathering,
        area_exponent: 0.5,
        channel_ha: CHANNEL_CELLS * cell_m * cell_m / 1e4,
        creep_m2: CREEP_CELLS2 * cell_m * cell_m * knobs.weathering.sqrt(),
        infill: 0.0,
        ..settings::Erosion::default()
    };
    let region = settings::Region { cell_m, ..settings::Region::default() };
    let settings = Settings { region, erosion, ..Settings::default() };
    let mut run = CpuRun::new(&Model::new(ground.plan.own_seed(), &settings, &inputs)?);
    run.advance(PASSES)?;
    let eroded = run.snapshot()?.region.heights;

    *heights = Raster::from_fn(side, side, |x, y| {
        // The map's edge is an outlet and stood still, so it takes the change of the cell inside it.
        let inner = (x.clamp(1, side - 2), y.clamp(1, side - 2));
        // Erosion fills hollows to make them drain. Only what it wears away is kept.
        let worn_m = (heights[inner] - fixed::to_metres(eroded[inner])).max(0.0);
        (heights[(x, y)] - worn_m).max(heights[(x, y)].min(FLOOR_M))
    });
    Ok(())
}

/// The slope at a cell, from its four neighbours.
pub fn slope(heights: &Raster<f64>, x: usize, y: usize, cell_m: f64) -> f64 {
    let at = |dx, dy| heights.clamped(x as isize + dx, y as isize + dy);
    glam::dvec2(at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1)).length() / (2.0 * cell_m)
}
