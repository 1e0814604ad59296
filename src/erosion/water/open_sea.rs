//! A sea whose floor takes part in the run, as deltas, fjords and a changing sea level need.
//!
//! Only its cells on the border are outlets, and they stand at the sea's level. The rest is a lake that they hold.

use super::{FILM, is_inland};
use crate::Raster;
use crate::erosion::Region;
use crate::erosion::flow::OUTLET;
use crate::erosion::patches::{Patch, patches, place};

/// The outlets that the sea covers once it is high enough, each with its bed.
#[derive(Debug, PartialEq)]
pub struct OpenSea(pub Vec<(u32, i32)>);

impl OpenSea {
    /// The cells of a part of the sea that stay outlets: those on the border, or else its deepest.
    pub(super) fn mouths(part: &Patch, heights: &Raster<i32>, roles: &Raster<u8>, wraps: bool) -> Vec<u32> {
        let on_border = |&cell: &u32| {
            let (x, y) = place(cell, roles.width());
            !wraps && !is_inland(roles, x, y)
        };
        let mut mouths = Vec::from_iter(part.iter().copied().filter(on_border));
        if mouths.is_empty() {
            mouths.extend(part.iter().min_by_key(|&&cell| heights.cells()[cell as usize]));
        }
        mouths
    }

    /// Each of those outlets, with its height under a sea at some level.
    pub fn surface(&self, level: i32) -> impl Iterator<Item = (usize, i32)> {
        self.0.iter().map(move |&(cell, bed)| (cell as usize, bed.max(level)))
    }

    /// Gives a run's region the beds of those outlets, and takes the sea out of its flood. Returns the sea's cells.
    pub fn uncover(&self, level: i32, region: &mut Region, flood: Option<&mut Raster<i32>>) -> Vec<u32> {
        let mut is_mouth = region.heights.map(|_| false);
        for &(cell, bed) in &self.0 {
            (region.heights.cells_mut()[cell as usize], is_mouth.cells_mut()[cell as usize]) =
                (bed, bed < level);
        }
        let heights = &region.heights;
        let low = |y, row: &mut [bool]| {
            row.iter_mut().zip(heights.row(y)).for_each(|(low, &height)| *low = height < level)
        };
        let is_open = |part: &Patch| part.iter().any(|&cell| is_mouth.cells()[cell as usize]);
        let sea = Vec::from_iter(patches(heights.size(), 1, low).into_iter().filter(is_open).flatten());
        flood.into_iter().for_each(|flood| sea.iter().for_each(|&cell| flood.cells_mut()[cell as usize] = 0));
        sea
    }

    /// Makes some cells of a region open sea: outlets under water, at which rivers end.
    pub fn cover(sea: &[u32], level: i32, region: &mut Region) {
        let width = region.heights.width();
        let Some(water) = &mut region.water else { return };
        for cell in sea.iter().map(|&cell| cell as usize) {
            water.cells_mut()[cell] = (level - region.heights.cells()[cell]).max(FILM + 1);
            (region.receivers.cells_mut()[cell], region.areas.cells_mut()[cell]) = (OUTLET, 1);
            region.heights.cells_mut()[cell] = (level - water.cells()[cell]).max(-crate::fixed::LIMIT);
        }
        let mut is_sea = region.heights.map(|_| false);
        sea.iter().for_each(|&cell| is_sea.cells_mut()[cell as usize] = true);
        for cell in (0..is_sea.cells().len()).map(|cell| (cell % width, cell / width)) {
            let mouth = region
                .receiver(cell.0, cell.1)
                .filter(|&(x, y)| is_sea.get(x as isize, y as isize) == Some(&true));
            mouth.into_iter().for_each(|mouth| region.areas[mouth] += region.areas[cell]);
        }
    }
}
