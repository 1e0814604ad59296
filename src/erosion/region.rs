//! Reading an eroded region.

use xxhash_rust::xxh3::Xxh3;

use super::Region;
use super::flow::STEPS;
use crate::fixed;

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

    /// Sixteen hex digits: XXH3 of the heights, the areas, and any water and other fields that are on, as
    /// little-endian words.
    pub fn checksum(&self) -> String {
        const CHUNK: usize = 1 << 12;
        let (mut hasher, mut words, cells) = (Xxh3::new(), [0; CHUNK], self.heights.cells().len());
        for (_, layer) in self.layers().filter(|(field, _)| field.spec().in_checksum) {
            for first in (0..cells).step_by(CHUNK) {
                let words = &mut words[..CHUNK.min(cells - first)];
                layer.read_bits(first, words);
                words.iter_mut().for_each(|word| *word = word.to_le());
                hasher.update(bytemuck::cast_slice(words));
            }
        }
        format!("{:016x}", hasher.digest())
    }
}
