//! Routing: each cell drains to its steepest neighbour.
//!
//! One look at the ground before the flood finds the few cells that may be dammed or may turn.
//! Only their blocks, and those that the flood then touches, are routed after it.

use std::ops::Range;

use multiversion::multiversion;

use super::grid::{BLOCK, Grid, direction, erodes, step};
use super::marks::{CHUNK, Marks, mark};
use crate::erosion::flow::{DIRECTION_MASK, FIRST_DIAGONAL, OUTLET};
use crate::erosion::rates::DIAGONAL;
use crate::fixed::scale;

/// A cell that changed receiver, above its new direction.
#[derive(Clone, Copy)]
pub struct Turn(u32);

impl Turn {
    fn new(place: u32, direction: u8) -> Self {
        Self(place << DIRECTION_MASK.count_ones() | u32::from(direction))
    }

    /// The cell, counted from the start of its band.
    pub fn place(self) -> u32 {
        self.0 >> DIRECTION_MASK.count_ones()
    }
}

/// Gives a band's flow bytes their new directions.
pub fn redirect(flow: &mut [u8], turns: &[Turn]) {
    for turn in turns {
        let flow = &mut flow[turn.place() as usize];
        *flow = *flow & !(DIRECTION_MASK as u8) | direction(turn.0 as u8);
    }
}

/// Notes that a cell's block must be routed again, in an array of a mark a block.
#[inline(always)]
pub fn note_stale(stale: &mut [u8], cell: usize) {
    stale[cell / BLOCK] = mark(true);
}

/// The rise to a cell's steepest neighbour, and its direction.
#[inline(always)]
fn steepest(around: &[&[i32]; 8], here: i32, i: usize) -> (i32, u32) {
    let lowest = |from: usize| {
        let lower = |a: (i32, u32), b: (i32, u32)| if b.0 < a.0 { b } else { a };
        let at = |d: usize| (around[from + d][i], (from + d) as u32);
        let (height, direction) = lower(lower(at(0), at(1)), lower(at(2), at(3)));
        (height.wrapping_sub(here), direction)
    };
    let (side, diagonal) = (lowest(0), lowest(FIRST_DIAGONAL.into()));
    // The product rounds down, so this is exactly "the drop over √2 is the greater".
    if scale(diagonal.0, DIAGONAL) < side.0 { diagonal } else { side }
}

/// Lists the cells that would turn, or stand less than a step above their receivers.
#[multiversion(targets = "simd")]
pub fn find_restless(grid: &Grid, heights: &[i32], flow: &[u8], cells: Range<usize>) -> Vec<u32> {
    let (mut unsettled, mut restless) = (Marks::NONE, Vec::with_capacity(cells.len() / 64));
    for first in cells.clone().step_by(CHUNK) {
        let len = CHUNK.min(cells.end - first);
        let (around, here) = (grid.around(heights, first, len), &heights[first..][..len]);
        let flow = &flow[first..][..len];
        for i in 0..len {
            let (rise, heading) = steepest(&around, here[i], i);
            let old = u32::from(direction(flow[i]));
            unsettled[i] = mark((old < OUTLET.into()) & ((heading != old) | (rise > -step(flow[i]))));
        }
        restless.extend(unsettled.list(len, first));
    }
    restless
}

/// Routes the stale blocks among some cells of a band, clears their marks, and lists the cells that
/// turn. The band begins at index `first` of `surface`.
#[multiversion(targets = "simd")]
pub fn route_stale(
    grid: &Grid,
    (surface, first): (&[i32], usize),
    flow: &[u8],
    stale: &mut [u8],
    within: Range<usize>,
    turns: &mut Vec<Turn>,
) {
    let (mut blocks, mut listed) = (Vec::with_capacity(CHUNK), Marks::NONE);
    let first_block = within.start / BLOCK;
    for (stale, offset) in
        stale[first_block..within.end / BLOCK].chunks_mut(CHUNK).zip((first_block..).step_by(CHUNK))
    {
        listed[..stale.len()].copy_from_slice(stale);
        stale.fill(mark(false));
        blocks.extend(listed.list(stale.len(), offset));
    }
    let mut routed = [0; CHUNK];
    for blocks in blocks.chunks(CHUNK / BLOCK) {
        let results = routed.as_chunks_mut::<BLOCK>().0.iter_mut().zip(listed.as_chunks_mut::<BLOCK>().0);
        for (&block, (routed, marks)) in blocks.iter().zip(results) {
            let place = block as usize * BLOCK;
            let (around, here) =
                (grid.around(surface, first + place, BLOCK), &surface[first + place..][..BLOCK]);
            let flow = &flow[place..][..BLOCK];
            for i in 0..BLOCK {
                routed[i] = steepest(&around, here[i], i).1 as u8;
                marks[i] = mark(erodes(flow[i]) & (routed[i] != direction(flow[i])));
            }
        }
        turns.extend(listed.list(blocks.len() * BLOCK, 0).map(|i| {
            let (block, lane) = (blocks[i as usize / BLOCK], i % BLOCK as u32);
            Turn::new(block * BLOCK as u32 + lane, routed[i as usize])
        }));
    }
}
