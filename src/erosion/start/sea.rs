//! The sea round a generated island.

use super::NOISE_STEP;
use super::lattice::{Lattice, fractal};
use crate::{Raster, fixed, random, settings};

/// About how steeply the sea floor falls away from the shore.
const SHELF_SLOPE: f64 = 0.03;

/// The sea floor, below 0, and 0 on land: the lowest share `region.sea` of a ragged dome is drowned.
pub fn floor(seed: u64, knobs: &settings::Region, size: (usize, usize)) -> Raster<i32> {
    let key = random::key(seed, "coast");
    let radius = size.0.min(size.1) as f64 / 2.0;
    let dome = Lattice::from_fn(size, NOISE_STEP, |x, y| {
        let from_middle = |at: f64, cells: usize| 2.0 * at / (cells - 1) as f64 - 1.0;
        let (u, v) = (from_middle(x, size.0), from_middle(y, size.1));
        // The dome plunges at the border, so that no coast is cut off straight.
        let plunge = |t: f64| 0.04 / (1.01 - t * t).max(0.01);
        let ragged = fractal(key, (x, y), 0.8 * radius, NOISE_STEP as f64, 0.62);
        0.8 * ragged - (u * u + v * v) - plunge(u) - plunge(v)
    });
    let mut sorted = dome.points.cells().to_vec();
    let drowned = (knobs.sea * sorted.len() as f64) as usize;
    let level = *sorted.select_nth_unstable_by(drowned, f32::total_cmp).1;
    let deepest_m = (SHELF_SLOPE * radius * knobs.cell_m).min(fixed::LIMIT_M.into());
    let deepest = deepest_m as f32 * fixed::UNITS_PER_M as f32;
    dome.raster(size, |_, _, dome| {
        let below = (level - dome).max(0.0);
        (-deepest * below / (1.0 + below)) as i32
    })
}
