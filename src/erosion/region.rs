//! An eroded region.

use xxhash_rust::xxh3::Xxh3;

use super::flow::STEPS;
use crate::{Raster, fixed};

/// Heights, with the drainage that agrees with them.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// The side of one cell.
    pub cell_m: f64,
    /// Heights in [`fixed`] units, or [`fixed::NODATA`].
    pub heights: Raster<i32>,
    /// Each cell's direction of [`flow`](super::flow).
    pub receivers: Raster<u8>,
    /// How many cells drain through each cell, itself included; 0 where there is no data.
    pub areas: Raster<u32>,
}

impl Region {
    /// A cell's height, or NaN where there is no data.
    pub fn height_m(&self, x: usize, y: usize) -> f64 {
        fixed::to_metres(self.heights[(x, y)])
    }

    /// The area that drains through a cell.
    pub fn area_m2(&self, x: usize, y: usize) -> f64 {
        f64::from(self.areas[(x, y)]) * self.cell_m * self.cell_m
    }

    /// The cell that a cell drains to, or `None` at an outlet and where there is no data.
    pub fn receiver(&self, x: usize, y: usize) -> Option<(usize, usize)> {
        let (dx, dy) = STEPS.get(usize::from(self.receivers[(x, y)]))?;
        Some((x.wrapping_add_signed(*dx), y.wrapping_add_signed(*dy)))
    }

    /// Sixteen hex digits: XXH3 of the heights and then the areas, as little-endian words.
    pub fn checksum(&self) -> String {
        let mut hasher = Xxh3::new();
        for words in [bytemuck::cast_slice(self.heights.cells()), self.areas.cells()] {
            for chunk in words.chunks(1 << 12) {
                let ordered: Vec<u32> = chunk.iter().map(|word| word.to_le()).collect();
                hasher.update(bytemuck::cast_slice(&ordered));
            }
        }
        format!("{:016x}", hasher.digest())
    }
}
