//! A region's [`water`](Region::water): what stood from the start, and the lakes of the last flood.

use super::{FILM, Found};
use crate::erosion::Region;
use crate::erosion::patches::patches;
use crate::{Raster, Settings, fixed};

/// The water that stands through a whole job, and what counts as a lake in it.
#[derive(Debug)]
pub struct StandingWater {
    /// One more than the depth of the water over each cell, and 0 on land.
    depths: Raster<i32>,
    least_cells: usize,
    least_depth_m: f64,
}

impl StandingWater {
    pub fn new(found: Found, settings: &Settings) -> Self {
        let knobs = &settings.water;
        Self {
            depths: found.depths,
            least_cells: knobs.least_lake_cells as usize,
            least_depth_m: knobs.least_lake_depth_m,
        }
    }

    /// Gives a run's region its water, and its bed where the run saw only the water's surface. `flood`
    /// is the depth of the last flood, if that left the ground as it was.
    pub fn add_to(&self, region: &mut Region, flood: Option<Raster<i32>>) {
        let (width, height) = self.depths.size();
        let mut water = match flood {
            Some(flood) => self.lakes(&region.heights, flood),
            None => Raster::filled(width, height, 0),
        };
        let cells = water.cells_mut().iter_mut().zip(region.heights.cells_mut());
        for ((water, height), &depth) in cells.zip(self.depths.cells()).filter(|(_, depth)| **depth > 0) {
            *height = (*height - (depth - 1)).max(-fixed::LIMIT);
            *water = if depth == 1 { FILM } else { depth - 1 };
        }
        region.water = Some(water);
    }

    /// The depths of those parts of a flood that are lakes. The flood slopes a little, so that it drains;
    /// a lake is level, at its sill.
    fn lakes(&self, heights: &Raster<i32>, flood: Raster<i32>) -> Raster<i32> {
        let (beds, (width, height)) = (heights.cells(), flood.size());
        let mut water = Raster::filled(width, height, 0);
        for patch in patches(flood.size(), self.least_cells, wet_in(&flood)) {
            let cells = || patch.iter().map(|&cell| cell as usize);
            // Where a file stores a lake, it knows the level better than the flood does.
            if cells().all(|cell| self.depths.cells()[cell] == 0) {
                let level = cells().map(|cell| beds[cell] + flood.cells()[cell]).fold(i32::MAX, i32::min);
                cells().for_each(|cell| water.cells_mut()[cell] = (level - beds[cell]).max(0));
            }
        }
        // Level ground may have joined several pits in one flood, so each is judged again on its own.
        for patch in patches(water.size(), 1, wet_in(&water)) {
            let total_m: f64 = patch.iter().map(|&cell| fixed::to_metres(water.cells()[cell as usize])).sum();
            if patch.len() < self.least_cells || total_m < self.least_depth_m * patch.len() as f64 {
                patch.iter().for_each(|&cell| water.cells_mut()[cell as usize] = 0);
            }
        }
        water
    }
}

/// Marks the cells of a row that have some depth.
pub(super) fn wet_in(depths: &Raster<i32>) -> impl Fn(usize, &mut [bool]) + Sync {
    |y, row| row.iter_mut().zip(depths.row(y)).for_each(|(wet, &depth)| *wet = depth > 0)
}
