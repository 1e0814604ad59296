//! The sea: whatever lies at or below its level, and joins the border or an outlet.

use super::is_inland;
use crate::Raster;
use crate::erosion::flow::OUTLET;
use crate::erosion::patches::{Patch, patches, place};
use crate::fixed::NODATA;

/// The parts of the sea. A part needs `least_cells` away from the border, so that a region whose rim
/// alone lies at 0 m has none. Ground that is all below the level has none either: its datum is not the sea.
pub fn find(heights: &Raster<i32>, roles: &Raster<u8>, level: i32, least_cells: usize) -> Vec<Patch> {
    if !heights.cells().iter().any(|&height| height > level && height != NODATA) {
        return Vec::new();
    }
    let mark = |y, row: &mut [bool]| {
        row.iter_mut().zip(heights.row(y)).for_each(|(low, &height)| *low = height <= level)
    };
    let inland = |&&cell: &&u32| {
        let (x, y) = place(cell, heights.width());
        is_inland(roles, x, y)
    };
    let is_sea = |patch: &Patch| {
        let is_open = |cell: &u32| roles.cells()[*cell as usize] == OUTLET;
        // Outlets away from the border were marked as water, however few they are.
        patch.iter().filter(|cell| is_open(cell)).any(|cell| inland(&cell))
            || patch.iter().any(|cell| is_open(cell) || !inland(&cell))
                && patch.iter().filter(inland).nth(least_cells - 1).is_some()
    };
    patches(heights.size(), 1, mark).into_iter().filter(is_sea).collect()
}
