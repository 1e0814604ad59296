//! Weathering: Quell's erosion, run over a stage.

use glam::FloatExt;

use super::land::FLOOR_M;
use super::{Sketch, WATER_LEVEL_M, slope, to_fixed};
use crate::erosion::{CpuRun, Field, MAX_FACTOR, Recipe, Run};
use crate::{Raster, Result, fixed, random, settings};

const PASSES: u32 = 16;

// The rates are held in cells, so that gullies are a few cells wide at any cell size.
const CHANNEL_CELLS: f64 = 22.0;
const CREEP_CELLS2: f64 = 0.03;
const ERODIBILITY: f64 = 0.09;

/// The slope at which a gully's sides slide, at the default relief. It opens slots into valleys.
const SLIDING_SLOPE: f64 = 1.6;

/// Bumps that turn the water aside, or it would run down a smooth ridge in parallel scratches.
/// Their height is in cells, times the slope.
const ROUGHNESS: f64 = 1.5;

/// The radius of a basin's floor, in route units.
const BASIN_FLOOR: f64 = 10.0;

/// Erodes the heights. It makes no new water and leaves what there is.
pub fn erode(sketch: &Sketch, heights: &mut Raster<f64>) -> Result<()> {
    // A channel is one cell wide and follows the grid. A light blur hides that.
    let worn = blurred(&blurred(&wear(sketch, heights)?, (1, 0)), (0, 1));
    for (height, worn_m) in heights.cells_mut().iter_mut().zip(worn.cells()) {
        *height = (*height - worn_m * sketch.knobs.weathering).max(height.min(FLOOR_M));
    }
    Ok(())
}

fn blurred(raster: &Raster<f64>, (dx, dy): (isize, isize)) -> Raster<f64> {
    Raster::from_fn(raster.width(), raster.height(), |x, y| {
        let at = |steps: isize| raster.clamped(x as isize + steps * dx, y as isize + steps * dy);
        0.25 * (at(-1) + 2.0 * at(0) + at(1))
    })
}

/// The metres that full weathering takes from each cell.
fn wear(sketch: &Sketch, land: &Raster<f64>) -> Result<Raster<f64>> {
    let Sketch { route, design, plan, knobs, .. } = *sketch;
    let (side, cell_m) = (route.cells, route.cell_m);
    let slopes = Raster::from_fn(side, side, |x, y| slope(land, x, y, cell_m));
    // Gentle ground barely erodes: the gullies belong on the ridges.
    let softness = slopes.map(|slope| slope.smoothstep(0.3, 0.8));
    let key = random::key(plan.own_seed(), "roughness");
    let bump = |x: usize, y: usize| {
        // The noise is turned off the grid's axes, and has features about nine cells across.
        let at = glam::dvec2(x as f64, y as f64).rotate(glam::dvec2(0.096, 0.057));
        random::noise(key, at.x, at.y) + 0.3 * random::signed_unit(random::hash_cell(key, x as i32, y as i32))
    };
    let start = Raster::from_fn(side, side, |x, y| {
        let bump_m = ROUGHNESS * cell_m * slopes[(x, y)] * softness[(x, y)];
        to_fixed(land[(x, y)] + if bump_m > 0.0 { bump_m * bump(x, y) } else { 0.0 })
    });
    let outlets = Raster::from_fn(side, side, |x, y| {
        let on_floor = design.hollow.is_some_and(|centre| route.at_cell(x, y).distance(centre) < BASIN_FLOOR);
        land[(x, y)] <= WATER_LEVEL_M || on_floor || x.min(y) == 0 || x.max(y) == side - 1
    });
    let hardness = softness.map(|&soft| (1.0 / soft as f32).min(MAX_FACTOR));
    drop((slopes, softness));
    let erosion = settings::Erosion {
        passes: PASSES,
        uplift_m: 0.0,
        erodibility: ERODIBILITY,
        area_exponent: 0.5,
        channel_ha: CHANNEL_CELLS * cell_m * cell_m / 1e4,
        creep_m2: CREEP_CELLS2 * cell_m * cell_m,
        infill: 0.0,
        max_slope: SLIDING_SLOPE * knobs.relief.max(1.0),
        ..Default::default()
    };
    let model = Recipe::new(plan.own_seed(), erosion, cell_m, start, &outlets)
        .with_map(Field::Hardness, Some(&hardness))
        .model()?;
    let mut run = CpuRun::new(&model)?;
    run.advance(PASSES)?;
    let eroded = run.snapshot()?.region.heights;

    Ok(Raster::from_fn(side, side, |x, y| {
        // The map's edge is an outlet and stood still, so it takes the change of the cell inside it.
        let inner = (x.clamp(1, side - 2), y.clamp(1, side - 2));
        // Erosion fills hollows to make them drain. Only what it wears away is kept.
        (land[inner] - fixed::to_metres(eroded[inner])).max(0.0)
    }))
}
