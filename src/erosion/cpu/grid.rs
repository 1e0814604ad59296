//! How the CPU lays out its cells, and shares them among threads.
//!
//! Rows lie end to end with one wall cell between them and a wall row above and below. Walls are
//! nodata, so a stencil runs over a band as one long loop with no edge cases.

use std::ops::Range;

use rayon::prelude::*;

use crate::Raster;
use crate::erosion::flow::{DIRECTION_MASK, OUTLET, OUTSIDE, STEP_SHIFT, STEPS};

/// Cells that a stencil handles at a time, so that its marks stay in the first-level cache.
pub const CHUNK: usize = 2048;

/// Grids with fewer cells run on one thread: waking another would cost more than it saves.
const THREADED_CELLS: usize = 1 << 16;

/// A cell's direction, from its flow byte.
#[inline(always)]
pub fn direction(flow: u8) -> u8 {
    flow & DIRECTION_MASK as u8
}

/// A cell's flood step, from its flow byte.
#[inline(always)]
pub fn step(flow: u8) -> i32 {
    1 << ((flow >> STEP_SHIFT) & 7)
}

/// Whether a cell erodes: it has data and is no outlet.
#[inline(always)]
pub fn erodes(flow: u8) -> bool {
    (direction(flow) != OUTLET) & (direction(flow) != OUTSIDE)
}

#[derive(Clone, Copy)]
pub struct Grid {
    width: usize,
    height: usize,
    pub stride: usize,
    /// What each direction adds to an index, wrapping. It is 0 for a cell with no receiver.
    pub offsets: [u32; 16],
}

impl Grid {
    pub fn new((width, height): (usize, usize)) -> Self {
        let stride = width + 1;
        let offset = |d: usize| STEPS.get(d).map_or(0, |(dx, dy)| (dy * stride as isize + dx) as u32);
        Self { width, height, stride, offsets: std::array::from_fn(offset) }
    }

    /// The length of every per-cell array.
    pub fn len(&self) -> usize {
        self.span().end + self.stride + 1
    }

    /// The indices from the first row to the last. Each has eight neighbours in the arrays.
    pub fn span(&self) -> Range<usize> {
        let first = self.stride + 1;
        first..first + self.height * self.stride
    }

    /// The cell that a cell with this flow byte drains to, or itself.
    #[inline(always)]
    pub fn receiver(&self, cell: u32, flow: u8) -> u32 {
        cell.wrapping_add(self.offsets[usize::from(direction(flow))])
    }

    /// The eight neighbours of `len` cells from `first` on, as one slice a direction.
    #[inline(always)]
    pub fn around<'a, T>(&self, cells: &'a [T], first: usize, len: usize) -> [&'a [T]; 8] {
        let shifted = |d: usize| &cells[(first as u32).wrapping_add(self.offsets[d]) as usize..][..len];
        [shifted(0), shifted(1), shifted(2), shifted(3), shifted(4), shifted(5), shifted(6), shifted(7)]
    }

    /// The eight neighbours of one cell, by direction.
    #[inline(always)]
    pub fn neighbours<'a, T>(&self, cells: &'a [T], cell: u32) -> [&'a T; 8] {
        let west = cell as usize - 1;
        let row = |first: usize| &cells[first..first + 3];
        let (north, here, south) = (row(west - self.stride), row(west), row(west + self.stride));
        [&here[0], &here[2], &north[1], &south[1], &north[0], &south[2], &north[2], &south[0]]
    }

    /// Threads worth using.
    pub fn threads(&self) -> usize {
        rayon::current_num_threads().min(self.len() * 2 / THREADED_CELLS).max(1)
    }

    /// Cells in a band: several bands a thread, each small enough to stay in cache.
    pub fn band_len(&self) -> usize {
        let (cells, threads) = (self.span().len(), self.threads());
        let in_cache = (1 << 16).max(self.stride * 64);
        cells.div_ceil(cells.div_ceil(in_cache).next_multiple_of(threads))
    }

    /// Runs `work(index of the band's first cell, band)` over the bands of an array.
    pub fn each_band<T: Send, R: Send>(
        &self,
        cells: &mut [T],
        work: impl Fn(usize, &mut [T]) -> R + Sync,
    ) -> Vec<R> {
        let (span, len) = (self.span(), self.band_len());
        let bands = cells[span.clone()].chunks_mut(len).zip(span.step_by(len)).collect();
        self.each(bands, |(band, first)| work(first, band))
    }

    /// Runs `work` over some jobs, on several threads if the grid is large enough.
    pub fn each<T: Send, R: Send>(&self, jobs: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        if self.threads() == 1 {
            jobs.into_iter().map(work).collect()
        } else {
            jobs.into_par_iter().with_max_len(1).map(&work).collect()
        }
    }

    /// A per-cell array of `cell(x, y)`, with `wall` round it.
    pub fn pad<T: Copy + Send>(&self, wall: T, cell: impl Fn(usize, usize) -> T + Sync) -> Vec<T> {
        let mut cells = vec![wall; self.len()];
        let rows = cells[self.span()].chunks_mut(self.stride).enumerate().collect();
        self.each(rows, |(y, row): (usize, &mut [T])| {
            row[..self.width].iter_mut().enumerate().for_each(|(x, value)| *value = cell(x, y));
        });
        cells
    }

    /// A per-cell array without its walls.
    pub fn unpad<T: Copy, U>(&self, cells: &[T], convert: impl Fn(T) -> U) -> Raster<U> {
        let mut inner = Vec::with_capacity(self.width * self.height);
        for row in cells[self.span()].chunks(self.stride) {
            inner.extend(row[..self.width].iter().map(|&cell| convert(cell)));
        }
        Raster::new(self.width, self.height, inner)
    }
}

/// The chunks of a band, each with the index of its first cell.
#[inline(always)]
pub fn chunks<T>(first: usize, band: &mut [T]) -> impl Iterator<Item = (usize, &mut [T])> {
    (first..).step_by(CHUNK).zip(band.chunks_mut(CHUNK))
}

/// Calls `visit` with the place of each 1 among the first `len` marks, which are 0 or 1.
#[inline(always)]
pub fn each_marked(marks: &mut [u8; CHUNK], len: usize, mut visit: impl FnMut(usize)) {
    let whole = len.next_multiple_of(64);
    marks[len..whole].fill(0);
    for (block, marks) in marks[..whole].as_chunks::<64>().0.iter().enumerate() {
        let mut bits = 0;
        for (i, eight) in marks.as_chunks::<8>().0.iter().enumerate() {
            // The product gathers the low bit of each byte in the top byte.
            bits |= u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * i);
        }
        while bits != 0 {
            visit(block * 64 + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

/// Words that several threads may update at once.
pub fn shared<T, A>(words: &mut [T]) -> &[A]
where
    T: zerocopy::FromBytes + zerocopy::IntoBytes,
    A: zerocopy::FromBytes + zerocopy::IntoBytes,
{
    let bytes = zerocopy::IntoBytes::as_mut_bytes(words);
    <[A] as zerocopy::FromBytes>::mut_from_bytes(bytes).expect("atomics are laid out as their integers")
}
