//! The generated starting ground: a slight rise from every edge, rolling rises and white noise.

use crate::error::{Result, refuse};
use crate::{Raster, fixed, random, settings};

/// Starting heights. Outlets lie at 0.
pub(super) fn heights(seed: u64, knobs: &settings::Region, outlets: &Raster<bool>) -> Result<Raster<i32>> {
    let (width, height) = outlets.size();
    let (rolling, roughness) = (random::key(seed, "rolling"), random::key(seed, "roughness"));
    let rises_a_cell = knobs.cell_m / knobs.rolling_across_m;
    let heights = Raster::from_fn(width, height, |x, y| {
        if outlets[(x, y)] {
            return 0;
        }
        let from_edge_m = x.min(y).min(width - 1 - x).min(height - 1 - y) as f64 * knobs.cell_m;
        let rise = random::noise(rolling, x as f64 * rises_a_cell + 0.37, y as f64 * rises_a_cell + 0.61);
        let rough = random::signed_unit(random::hash_cell(roughness, x as i32, y as i32));
        let metres = knobs.fall * from_edge_m
            + knobs.rolling_m * 0.5 * (rise + 1.0)
            + knobs.roughness_m * 0.5 * (rough + 1.0);
        fixed::from_metres(metres).unwrap_or(fixed::NODATA)
    });
    if heights.cells().contains(&fixed::NODATA) {
        refuse!("the starting ground would pass {} m: lower region.fall or region.cell_m", fixed::LIMIT_M);
    }
    Ok(heights)
}
