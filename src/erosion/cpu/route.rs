//! Routing: each cell drains to its steepest neighbour.

use multiversion::multiversion;

use super::grid::{CHUNK, Grid, chunks, direction, each_marked, erodes, mark};
use crate::erosion::flow::{DIRECTION_MASK, FIRST_DIAGONAL};
use crate::erosion::rates::DIAGONAL;

/// A cell that changed receiver, and its direction before, in one word.
#[derive(Clone, Copy)]
pub struct Change(u32);

impl Change {
    /// The cell is counted from the start of its band, which leaves room for the direction.
    fn new(place: usize, old_flow: u8) -> Self {
        Self((place as u32) << 4 | u32::from(direction(old_flow)))
    }

    pub fn place(self) -> u32 {
        self.0 >> 4
    }

    pub fn old_direction(self) -> u8 {
        direction(self.0 as u8)
    }
}

/// Routes a band over `surface`, and lists its changes.
#[multiversion(targets = "simd")]
pub fn route_band(grid: &Grid, surface: &[i32], band_first: usize, band: &mut [u8]) -> Vec<Change> {
    let mut changes = Vec::with_capacity(band.len() / 32);
    let (mut routed, mut marks) = ([0; CHUNK], [0; CHUNK]);
    for (first, flow) in chunks(band_first, band) {
        let len = flow.len().min(CHUNK);
        let (around, here) = (grid.around(surface, first, len), &surface[first..][..len]);
        for i in 0..len {
            let lowest = |from: usize| {
                let lower = |a: (i32, u32), b: (i32, u32)| if b.0 < a.0 { b } else { a };
                let at = |d: usize| (around[from + d][i], (from + d) as u32);
                lower(lower(at(0), at(1)), lower(at(2), at(3)))
            };
            let (side, diagonal) = (lowest(0), lowest(FIRST_DIAGONAL.into()));
            // The climb rounds down, so this is exactly "the drop over √2 is the greater".
            let climb = crate::fixed::scale(diagonal.0.wrapping_sub(here[i]), DIAGONAL);
            routed[i] = if climb < side.0.wrapping_sub(here[i]) { diagonal.1 } else { side.1 } as u8;
        }
        for i in 0..len {
            marks[i] = mark(erodes(flow[i]) & (routed[i] != direction(flow[i])));
        }
        each_marked(&mut marks, len, |i| {
            changes.push(Change::new(first - band_first + i, flow[i]));
            flow[i] = flow[i] & !(DIRECTION_MASK as u8) | routed[i];
        });
    }
    changes
}
