//! Weathering: Quell's erosion, run over a stage.
//!
//! It runs on every second cell, and what it wears away is spread back over the stage by a cubic.
//! On the stage's own cells, a steep smooth ridge would get scratches along the grid, not gullies.

use glam::DVec2;

use super::curves::smoothstep;
use super::land::FLOOR_M;
use super::{Ground, WATER_LEVEL_M, slope, to_fixed};
use crate::erosion::{CpuRun, Inputs, MAX_FACTOR, Model, Run};
use crate::{Raster, Result, Settings, fixed, random, settings};

/// Stage cells to one cell of erosion.
const STRIDE: usize = 2;

const PASSES: u32 = 16;

// The rates are held in cells, so that gullies are a few cells wide at any cell size.
const CHANNEL_CELLS: f64 = 3.0;
const CREEP_CELLS2: f64 = 0.03;
const ERODIBILITY: f64 = 0.075;

/// Bumps that turn the water aside, so that it gathers. Their height is in cells, times the slope.
const ROUGHNESS: f64 = 0.55;

/// The radius of a basin's floor, in route units.
const BASIN_FLOOR: f64 = 10.0;

/// Erodes the heights. It makes no new water and leaves what there is.
pub fn erode(ground: &Ground, heights: &mut Raster<f64>) -> Result<()> {
    let worn = wear(ground, heights)?;
    let side = ground.route.cells;
    *heights = Raster::from_fn(side, side, |x, y| {
        let worn_m =
            worn.cubic(x as f64 / STRIDE as f64, y as f64 / STRIDE as f64, |&metres| metres).max(0.0);
        (heights[(x, y)] - worn_m * ground.knobs.weathering).max(heights[(x, y)].min(FLOOR_M))
    });
    Ok(())
}

/// The metres that full weathering takes from each cell of erosion.
fn wear(ground: &Ground, heights: &Raster<f64>) -> Result<Raster<f64>> {
    let Ground { route, design, plan, .. } = *ground;
    let (side, cell_m) = (route.cells.div_ceil(STRIDE), route.cell_m * STRIDE as f64);
    let land = Raster::from_fn(side, side, |x, y| heights[(x * STRIDE, y * STRIDE)]);
    let slopes = Raster::from_fn(side, side, |x, y| slope(&land, x, y, cell_m));
    // Gentle ground barely erodes: the gullies belong on the ridges.
    let softness = slopes.map(|slope| smoothstep((slope - 0.2) / 0.5));
    let key = random::key(plan.own_seed(), "roughness");
    let start = Raster::from_fn(side, side, |x, y| {
        let at = DVec2::new(x as f64, y as f64).rotate(DVec2::new(0.32, 0.19));
        let bump = random::noise(key, at.x, at.y)
            + 0.6 * random::signed_unit(random::hash_cell(key, x as i32, y as i32));
        to_fixed(land[(x, y)] + bump * ROUGHNESS * cell_m * slopes[(x, y)] * softness[(x, y)])
    });
    let outlets = Raster::from_fn(side, side, |x, y| {
        let at = route.at_cell(x * STRIDE, y * STRIDE);
        let on_floor = design.hollow.is_some_and(|centre| at.distance(centre) < BASIN_FLOOR);
        land[(x, y)] <= WATER_LEVEL_M || on_floor || x.min(y) == 0 || x.max(y) == side - 1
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
        erodibility: ERODIBILITY,
        area_exponent: 0.5,
        channel_ha: CHANNEL_CELLS * cell_m * cell_m / 1e4,
        creep_m2: CREEP_CELLS2 * cell_m * cell_m,
        infill: 0.0,
        ..settings::Erosion::default()
    };
    let region = settings::Region { cell_m, ..settings::Region::default() };
    let settings = Settings { region, erosion, ..Settings::default() };
    let mut run = CpuRun::new(&Model::new(plan.own_seed(), &settings, &inputs)?);
    run.advance(PASSES)?;
    let eroded = run.snapshot()?.region.heights;

    Ok(Raster::from_fn(side, side, |x, y| {
        // The map's edge is an outlet and stood still, so it takes the change of the cell inside it.
        let inner = (x.clamp(1, side - 2), y.clamp(1, side - 2));
        // Erosion fills hollows to make them drain. Only what it wears away is kept.
        (land[inner] - fixed::to_metres(eroded[inner])).max(0.0)
    }))
}
