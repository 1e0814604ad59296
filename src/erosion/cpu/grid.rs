//! How the CPU lays out its cells, and shares them among threads.
//!
//! Rows lie end to end with one wall cell between them and a wall row above and below. Walls are
//! nodata, so a stencil runs over a band as one long loop with no edge cases.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::cells::Cells;
use crate::Raster;
use crate::erosion::flow::{DIRECTION_MASK, OUTLET, OUTSIDE, STEP_SHIFT, STEPS};

/// Cells that a stencil handles at a time, so that its marks stay in the first-level cache.
pub const CHUNK: usize = 2048;

/// With fewer cells than this each, threads cost more than they save.
const CELLS_A_THREAD: usize = 1 << 15;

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
        rayon::current_num_threads().min(self.len() / CELLS_A_THREAD).max(1)
    }

    /// Runs `work` on a thread of the pool, if it will fork. From there a fork takes a microsecond,
    /// where from outside it puts the caller to sleep.
    pub fn in_pool<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        if self.threads() == 1 { work() } else { rayon::scope(|_| work()) }
    }

    /// Cells in a band: several bands a thread, each small enough to stay in cache.
    fn band_len(&self) -> usize {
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
        self.each(self.bands(cells).collect(), |(first, band)| work(first, band))
    }

    /// The bands of an array, each with the index of its first cell.
    pub fn bands<'a, T>(
        &self,
        cells: &'a mut [T],
    ) -> impl Iterator<Item = (usize, &'a mut [T])> + use<'a, T> {
        let (span, len) = (self.span(), self.band_len());
        span.clone().step_by(len).zip(cells[span].chunks_mut(len))
    }

    /// Runs `work` over some jobs, on several threads if the grid is large enough.
    pub fn each<T: Send, R: Send>(&self, jobs: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        if jobs.len() == 1 || self.threads() == 1 {
            jobs.into_iter().map(work).collect()
        } else {
            jobs.into_par_iter().with_max_len(1).map(&work).collect()
        }
    }

    /// A per-cell array of `cell(x, y)`, with `wall` round it.
    pub fn pad<T: Pod + Send + Sync>(&self, wall: T, cell: impl Fn(usize, usize) -> T + Sync) -> Cells<T> {
        let mut cells = Cells::zeroed(self.len());
        cells[..self.span().start].fill(wall);
        cells[self.span().end..].fill(wall);
        let rows = cells[self.span()].par_chunks_mut(self.stride).enumerate();
        rows.with_min_len((1 << 16) / self.stride).for_each(|(y, row)| {
            row[..self.width].iter_mut().enumerate().for_each(|(x, value)| *value = cell(x, y));
            row[self.width] = wall;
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

/// A mark for [`each_marked`] and [`list_marked`].
#[inline(always)]
pub fn mark(yes: bool) -> u8 {
    if yes { u8::MAX } else { 0 }
}

/// The first `len` marks as bits, 64 at a time, each word with the place of its first.
#[inline(always)]
fn mark_bits(marks: &mut [u8; CHUNK], len: usize) -> impl Iterator<Item = (usize, u64)> {
    let whole = len.next_multiple_of(64);
    marks[len..whole].fill(0);
    marks[..whole].as_chunks::<64>().0.iter().enumerate().map(|(block, marks)| {
        let mut bits = 0;
        for (i, &sixteen) in marks.as_chunks::<16>().0.iter().enumerate() {
            bits |= u64::from(wide::u8x16::from(sixteen).to_bitmask()) << (16 * i);
        }
        (block * 64, bits)
    })
}

/// Calls `visit` with the place of each yes among the first `len` marks. It suits a few.
#[inline(always)]
pub fn each_marked(marks: &mut [u8; CHUNK], len: usize, mut visit: impl FnMut(usize)) {
    for (first, mut bits) in mark_bits(marks, len) {
        while bits != 0 {
            visit(first + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

/// Lists `offset` plus the place of each yes. It suits many: places are written in groups of eight,
/// whose spare entries are dropped, so that no branch hangs on their exact number.
#[inline(always)]
pub fn list_marked(marks: &mut [u8; CHUNK], len: usize, offset: usize, places: &mut Vec<u32>) {
    for (first, mut bits) in mark_bits(marks, len) {
        let end = places.len() + bits.count_ones() as usize;
        loop {
            let mut group = [0; 8];
            for place in &mut group {
                *place = (offset + first) as u32 + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            places.extend_from_slice(&group);
            if bits == 0 {
                break;
            }
        }
        places.truncate(end);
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

/// Reads a band in order, which brings it into cache many times faster than scattered reads would.
pub fn warm(words: &[u32]) {
    std::hint::black_box(words.iter().step_by(16).fold(0, |all, word| all | word));
}
