//! Cutting the grid into bands, and sharing them among threads.

use std::ops::Range;

use rayon::prelude::*;

use super::grid::{BLOCK, Grid, WORD};

/// Each thread makes a fork dearer, so those worth using are the square root of cells over this.
const THREADS_DIVISOR: usize = 6000;

/// A band has about this many cells, to stay in cache, but at least this many rows, to spare halos.
const BAND_CELLS: usize = 1 << 16;
const BAND_ROWS: usize = 64;

impl Grid {
    /// The grid, cut up for at most some threads.
    pub fn shared_among(self, threads: usize) -> Self {
        let worth_using = (self.len() / THREADS_DIVISOR).isqrt().min(self.len() / (4 * self.reach));
        let mut shared = self;
        shared.threads = threads.min(worth_using).max(1);
        let bands =
            self.len().div_ceil(BAND_CELLS.max(self.stride * BAND_ROWS)).next_multiple_of(shared.threads);
        shared.band_len = self.len().div_ceil(bands).next_multiple_of(WORD * BLOCK);
        shared
    }

    /// How many bands there are.
    pub fn band_count(&self) -> usize {
        self.len().div_ceil(self.band_len)
    }

    /// The bands in a thread's stripe.
    pub fn bands_a_stripe(&self) -> usize {
        self.band_count().div_ceil(self.threads)
    }

    /// The cells in a thread's stripe.
    pub fn stripe_len(&self) -> usize {
        self.bands_a_stripe() * self.band_len
    }

    /// A band's cells, counted from its start, that lie within the span and `margin` from its ends.
    pub fn inside(&self, band: &Range<usize>, margin: usize) -> Range<usize> {
        let inner = self.clip(band.start + margin..band.end.saturating_sub(margin));
        if inner.is_empty() { 0..0 } else { inner.start - band.start..inner.end - band.start }
    }

    /// Runs `work` on a thread of the pool, if it will fork. From there a fork takes a microsecond,
    /// where from outside it puts the caller to sleep.
    pub fn in_pool<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        if self.threads == 1 { work() } else { rayon::scope(|_| work()) }
    }

    /// The bands of an array, each with the index of its first cell.
    pub fn bands<'a, T>(
        &self,
        cells: &'a mut [T],
    ) -> impl Iterator<Item = (usize, &'a mut [T])> + use<'a, T> {
        let len = self.band_len;
        (0..).step_by(len).zip(cells.chunks_mut(len))
    }

    /// Runs `work(index of the band's first cell, band)` over the bands of an array.
    pub fn each_band<T: Send, R: Send>(
        &self,
        cells: &mut [T],
        work: impl Fn(usize, &mut [T]) -> R + Sync,
    ) -> Vec<R> {
        self.each(self.bands(cells), |(first, band)| work(first, band))
    }

    /// Runs `work` over some jobs, on several threads if the grid is large enough.
    pub fn each<T: Send, R: Send>(
        &self,
        jobs: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let (mut jobs, work) = (jobs.into_iter(), &work);
        if self.threads == 1 {
            return jobs.map(work).collect();
        }
        match [jobs.next(), jobs.next(), jobs.next()] {
            // Two jobs travel in the fork itself, which spares the other core some cache misses.
            [Some(a), Some(b), None] => <[R; 2]>::from(rayon::join(move || work(a), move || work(b))).into(),
            first => Vec::from_iter(first.into_iter().flatten().chain(jobs))
                .into_par_iter()
                .with_max_len(1)
                .map(work)
                .collect(),
        }
    }
}
