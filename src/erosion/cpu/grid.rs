//! How the CPU lays out its cells.
//!
//! Rows lie end to end with one wall cell between them, and more walls before the first and after
//! the last. Walls are nodata, so a stencil runs over a band as one long loop with no edge cases.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::cells::Cells;
use crate::Raster;
use crate::erosion::flow::{DIRECTION_MASK, OUTLET, OUTSIDE, STEP_SHIFT, STEPS};

/// Cells in a block: one cache line of heights.
pub const BLOCK: usize = 16;

/// Stencils work on whole multiples of this many cells.
pub const WORD: usize = 64;

/// A cell's direction, from its flow byte.
#[inline(always)]
pub fn direction(flow: u8) -> u8 {
    flow & DIRECTION_MASK as u8
}

/// A cell's flood step, from its flow byte.
#[inline(always)]
pub fn step(flow: u8) -> i32 {
    1 << (flow >> STEP_SHIFT)
}

/// Whether a cell erodes: it has data and is no outlet.
#[inline(always)]
pub fn erodes(flow: u8) -> bool {
    (direction(flow) != OUTLET) & (direction(flow) != OUTSIDE)
}

/// Of a cell's eight neighbours, the value of the one in a direction, or else `own`.
#[inline(always)]
pub fn downstream<T: Copy>(around: &[&[T]; 8], direction: u8, i: usize, own: T) -> T {
    let pick = |bit: u32, a: T, b: T| select_unpredictable(u32::from(direction) & bit != 0, b, a);
    let pair = |first: usize| pick(1, around[first][i], around[first + 1][i]);
    pick(8, pick(4, pick(2, pair(0), pair(2)), pick(2, pair(4), pair(6))), own)
}

/// The sum of the values of the neighbours that drain to a cell, given their flow bytes.
#[inline(always)]
pub fn from_donors(around: &[&[i32]; 8], flows: &[&[u8]; 8], i: usize) -> i32 {
    let mut sum = 0_i32;
    for d in 0..8 {
        sum = sum
            .wrapping_add(around[d][i] & -i32::from(u32::from(flows[d][i]) & DIRECTION_MASK == d as u32 ^ 1));
    }
    sum
}

/// The width of the rim of ghosts round a grid that wraps: more than any sweep's halo.
const GHOSTS: usize = 9;

#[derive(Clone, Copy)]
pub struct Grid {
    /// Columns and rows of ghosts on each side. They count in the width and the height.
    ghosts: usize,
    width: usize,
    height: usize,
    pub stride: usize,
    /// No neighbour lies further off in the arrays than this. It is a whole number of blocks.
    pub reach: usize,
    /// Threads worth using.
    pub threads: usize,
    /// Cells in a band: few enough to stay in cache. Each thread's stripe has as many bands.
    pub band_len: usize,
    /// What each direction adds to an index, wrapping. It is 0 for a cell with no receiver.
    pub offsets: [u32; 16],
}

impl Grid {
    pub fn new((width, height): (usize, usize), wraps: bool, threads: usize) -> Self {
        let ghosts = if wraps { GHOSTS } else { 0 };
        let (width, height) = (width + 2 * ghosts, height + 2 * ghosts);
        let stride = width + 1;
        let offset = |d: usize| STEPS.get(d).map_or(0, |(dx, dy)| (dy * stride as isize + dx) as u32);
        // A patch takes in one more cell than the neighbours.
        let reach = (stride + 2).next_multiple_of(WORD);
        let grid = Self {
            ghosts,
            width,
            height,
            stride,
            reach,
            threads: 1,
            band_len: 0,
            offsets: std::array::from_fn(offset),
        };
        grid.shared_among(threads)
    }

    /// Columns and rows.
    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// The index of the cell in a column and row.
    #[inline(always)]
    pub fn index(&self, x: usize, y: usize) -> usize {
        self.reach + y * self.stride + x
    }

    pub fn wraps(&self) -> bool {
        self.ghosts > 0
    }

    /// The region's column and row that a column and row of the arrays stand for.
    #[inline(always)]
    pub fn in_region(&self, x: usize, y: usize) -> (usize, usize) {
        let wrapped = |at: usize, side: usize| {
            let (at, side) = (at as i32 - self.ghosts as i32, (side - 2 * self.ghosts) as i32);
            (at + (side & -i32::from(at < 0)) - (side & -i32::from(at >= side))) as usize
        };
        (wrapped(x, self.width), wrapped(y, self.height))
    }

    /// The index of the region's cell in a column and row.
    #[inline(always)]
    pub fn home_of(&self, (x, y): (usize, usize)) -> usize {
        self.index(x + self.ghosts, y + self.ghosts)
    }

    /// The parts of a range that hold no ghost, in order.
    pub fn without_ghosts(&self, cells: Range<usize>) -> Vec<Range<usize>> {
        if !self.wraps() {
            return vec![cells];
        }
        let rows = (0..self.height - 2 * self.ghosts).map(|y| self.home_of((0, y)));
        let parts =
            rows.map(|first| first.max(cells.start)..(first + self.width - 2 * self.ghosts).min(cells.end));
        parts.filter(|part| !part.is_empty()).collect()
    }

    /// The part of each row that lies in a range of indices: its row, its columns and its first index.
    #[inline(always)]
    pub fn rows_in(&self, cells: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>, usize)> {
        let [start, end] = [cells.start, cells.end].map(|index| index.saturating_sub(self.reach));
        (start / self.stride..end.div_ceil(self.stride).min(self.height)).filter_map(move |y| {
            let columns = start.saturating_sub(y * self.stride)..(end - y * self.stride).min(self.width);
            (!columns.is_empty()).then(|| (y, columns.clone(), self.index(columns.start, y)))
        })
    }

    /// The length of every per-cell array.
    pub fn len(&self) -> usize {
        (self.span().end + self.reach).next_multiple_of(WORD * BLOCK)
    }

    /// The cells that stencils work on: the rows, and a few walls. Each has its neighbours in the arrays.
    pub fn span(&self) -> Range<usize> {
        self.reach..self.reach + (self.height * self.stride).next_multiple_of(WORD)
    }

    /// The part of a range that lies within the span.
    pub fn clip(&self, cells: Range<usize>) -> Range<usize> {
        let start = cells.start.max(self.span().start).min(cells.end);
        start..cells.end.min(self.span().end).max(start)
    }

    /// A range, and every cell within some columns and rows of it.
    pub fn with_halo(&self, cells: &Range<usize>, rows: usize) -> Range<usize> {
        let halo = rows * self.reach;
        cells.start.saturating_sub(halo)..(cells.end + halo).min(self.len())
    }

    /// The cell that a cell with this flow byte drains to, or itself.
    #[inline(always)]
    pub fn receiver(&self, cell: u32, flow: u8) -> u32 {
        cell.wrapping_add(self.offsets[usize::from(direction(flow))])
    }

    /// What a direction adds to an index, by arithmetic that vectorises.
    #[inline(always)]
    pub fn offset(&self, direction: u8) -> u32 {
        // Two signed bits a direction, from the top down.
        const PACKED: [u32; 2] = {
            let (mut packed, mut d) = ([0; 2], 0);
            while d < STEPS.len() {
                packed[0] |= (STEPS[d].0 as u32) << 30 >> (2 * d);
                packed[1] |= (STEPS[d].1 as u32) << 30 >> (2 * d);
                d += 1;
            }
            packed
        };
        let along = |packed: u32| ((packed << (2 * u32::from(direction) % 32)) as i32 >> 30) as u32;
        along(PACKED[1]).wrapping_mul(self.stride as u32).wrapping_add(along(PACKED[0]))
    }

    /// The eight neighbours of `len` cells from `first` on, as one slice a direction.
    #[inline(always)]
    pub fn around<'a, T>(&self, cells: &'a [T], first: usize, len: usize) -> [&'a [T]; 8] {
        let row = |middle: usize| &cells[middle - 1..][..len + 2];
        let (north, here, south) = (row(first - self.stride), row(first), row(first + self.stride));
        let at = |row: &'a [T], x: usize| &row[x..x + len];
        [
            at(here, 0),
            at(here, 2),
            at(north, 1),
            at(south, 1),
            at(north, 0),
            at(south, 2),
            at(north, 2),
            at(south, 0),
        ]
    }

    /// Three rows of four cells, from a cell's north-west neighbour on.
    #[inline(always)]
    pub fn patch<T: Copy>(&self, cells: &[T], cell: u32) -> [[T; 4]; 3] {
        let row = |middle: usize| *cells[middle - 1..].first_chunk().expect("a patch lies within reach");
        [row(cell as usize - self.stride), row(cell as usize), row(cell as usize + self.stride)]
    }

    fn rows(&self) -> Range<usize> {
        self.reach..self.reach + self.height * self.stride
    }

    /// A per-cell array of `cell(x, y)`, with `wall` round it.
    pub fn pad<T: Pod + Send + Sync>(&self, wall: T, cell: impl Fn(usize, usize) -> T + Sync) -> Cells<T> {
        let mut cells = Cells::zeroed(self.len());
        cells[..self.rows().start].fill(wall);
        cells[self.rows().end..].fill(wall);
        let rows = cells[self.rows()].par_chunks_mut(self.stride).enumerate();
        rows.with_min_len((1 << 16) / self.stride).for_each(|(y, row)| {
            row[..self.width].iter_mut().enumerate().for_each(|(x, value)| {
                let (x, y) = self.in_region(x, y);
                *value = cell(x, y);
            });
            row[self.width] = wall;
        });
        cells
    }

    /// A per-cell array without its walls.
    pub fn unpad<T: Copy + Sync, U>(&self, cells: &[T], convert: impl Fn(T) -> U + Sync) -> Raster<U>
    where
        U: Clone + Default + Send,
    {
        Raster::from_rows(self.width - 2 * self.ghosts, self.height - 2 * self.ghosts, |y, row| {
            row.iter_mut().zip(&cells[self.home_of((0, y))..]).for_each(|(new, &old)| *new = convert(old));
        })
    }
}
