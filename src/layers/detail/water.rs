//! Keeping a region's sea and lakes through its detail.
//!
//! Detail works on the water's surface as if it were ice, so that no ravine is cut under a lake or below
//! the sea. The bed is put back afterwards.

use crate::Raster;
use crate::erosion::{FILM, Region};
use crate::fixed::NODATA;

/// A region with the surface of its water as ground.
pub fn frozen(region: &Region, depths: &Raster<i32>) -> Region {
    let (width, height) = depths.size();
    let heights = Raster::from_fn(width, height, |x, y| region.heights[(x, y)] + known(depths[(x, y)]));
    Region::new(region.cell_m, heights, region.receivers.clone(), region.areas.clone())
}

/// A depth, or 0 where the file had only the water's surface.
fn known(depth: i32) -> i32 {
    if depth == FILM { 0 } else { depth }
}

/// The detail of a [`frozen`] region, with the water of the `coarse` one and the bed under it.
pub fn thawed(mut fine: Region, coarse: &Region, depths: &Raster<i32>) -> Region {
    let (width, height) = fine.heights.size();
    let scale = depths.width() as f64 / width as f64;
    let level_and_depth = |x: usize, y: usize| {
        let [u, v] = [x, y].map(|at| (at as f64 + 0.5) * scale - 0.5);
        let (left, top) = ((u + 1.0) as isize - 1, (v + 1.0) as isize - 1);
        let near = [(left, top), (left + 1, top), (left, top + 1), (left + 1, top + 1)];
        let wet = near.into_iter().filter(|&(x, y)| *depths.clamped(x, y) > 0);
        let level = wet.map(|(x, y)| coarse.heights.clamped(x, y) + known(*depths.clamped(x, y))).min()?;
        // Between wet cells and dry ones, the shore lies where the new ground comes up through the water.
        let is_under =
            fine.heights[(x, y)] <= level + FILM || depths.linear(u, v, |&depth| (depth > 0).into()) > 0.7;
        let depth = depths.linear(u, v, |&depth| known(depth).into()) as i32;
        (is_under && fine.heights[(x, y)] != NODATA).then_some((level, depth))
    };
    let water = Raster::from_fn(width, height, level_and_depth);
    for (height, water) in fine.heights.cells_mut().iter_mut().zip(water.cells()) {
        *height = water.map_or(*height, |(level, depth)| level - depth);
    }
    fine.water =
        Some(water.par_map(|water| water.map_or(0, |(_, depth)| if depth == 0 { FILM } else { depth })));
    fine
}
