//! Grids of cells, north row first.

use std::ops::{Index, IndexMut};

use rayon::prelude::*;

use crate::error::{Result, refuse};

/// The most cells on a side of any raster that Quell reads or erodes.
pub const MAX_SIDE: usize = 16_384;

/// Refuses a size past [`MAX_SIDE`], or with no cells. Call it before allocating.
pub fn check_size(width: usize, height: usize) -> Result<()> {
    if width.min(height) == 0 || width.max(height) > MAX_SIDE {
        refuse!("the size is {width}x{height} cells, but each side must be 1 to {MAX_SIDE}");
    }
    Ok(())
}

/// Refuses work on a grid if the system will not grant `bytes_a_cell` more than is in use. Call it with
/// the least that the work needs, since Rust aborts when an allocation fails.
pub fn check_memory((width, height): (usize, usize), bytes_a_cell: usize) -> Result<()> {
    let bytes = (width * height).saturating_mul(bytes_a_cell);
    // The pages are never touched, so asking costs no time.
    let mut trial = Vec::<u8>::new();
    if trial.try_reserve_exact(bytes).is_err() {
        refuse!(
            "there is not enough memory: {width}x{height} cells need at least another {} MiB. \
             Close other programs, or use fewer cells",
            bytes >> 20
        );
    }
    std::hint::black_box(trial);
    Ok(())
}

/// A grid in row order, north row first. Index it by `(x, y)`: column, then row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raster<T> {
    width: usize,
    height: usize,
    cells: Vec<T>,
}

impl<T> Raster<T> {
    /// Wraps cells in row order.
    ///
    /// # Panics
    /// If there are not `width × height` of them.
    pub fn new(width: usize, height: usize, cells: Vec<T>) -> Self {
        assert_eq!(cells.len(), width * height, "cells of a {width}x{height} raster");
        Self { width, height, cells }
    }

    /// A raster with one value throughout.
    pub fn filled(width: usize, height: usize, value: T) -> Self
    where
        T: Clone,
    {
        Self::new(width, height, vec![value; width * height])
    }

    /// A raster of `cell(x, y)`, computed on all cores when it is large.
    pub fn from_fn(width: usize, height: usize, cell: impl Fn(usize, usize) -> T + Sync) -> Self
    where
        T: Clone + Default + Send,
    {
        Self::from_rows(width, height, |y, row| {
            for (x, value) in row.iter_mut().enumerate() {
                *value = cell(x, y);
            }
        })
    }

    /// As [`Self::from_fn`], but `fill(y, row)` makes a whole row.
    pub fn from_rows(width: usize, height: usize, fill: impl Fn(usize, &mut [T]) + Sync) -> Self
    where
        T: Clone + Default + Send,
    {
        const CELLS_A_TASK: usize = 1 << 14;
        let mut cells = vec![T::default(); width * height];
        let rows = cells.par_chunks_mut(width.max(1)).enumerate();
        rows.with_min_len(CELLS_A_TASK.div_ceil(width.max(1))).for_each(|(y, row)| fill(y, row));
        Self::new(width, height, cells)
    }

    /// Columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Columns and rows.
    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// Every cell, in row order.
    pub fn cells(&self) -> &[T] {
        &self.cells
    }

    /// Every cell, in row order, to change.
    pub fn cells_mut(&mut self) -> &mut [T] {
        &mut self.cells
    }

    /// Gives up the cells, in row order.
    pub fn into_cells(self) -> Vec<T> {
        self.cells
    }

    /// One row, west to east.
    pub fn row(&self, y: usize) -> &[T] {
        &self.cells[y * self.width..][..self.width]
    }

    /// A column past the last would otherwise land in the next row.
    #[inline]
    #[track_caller]
    fn check_column(&self, x: usize) {
        assert!(x < self.width, "a column lies off the raster");
    }

    /// A cell, or `None` off the grid.
    pub fn get(&self, x: isize, y: isize) -> Option<&T> {
        let (x, y) = (x as usize, y as usize);
        (x < self.width && y < self.height).then(|| &self.cells[y * self.width + x])
    }

    /// The cell nearest to a position that may be off the grid.
    pub fn clamped(&self, x: isize, y: isize) -> &T {
        let x = x.clamp(0, self.width as isize - 1) as usize;
        let y = y.clamp(0, self.height as isize - 1) as usize;
        &self[(x, y)]
    }

    /// A copy without some cells on each side.
    pub(crate) fn trimmed(&self, margin: usize) -> Self
    where
        T: Clone,
    {
        let (width, height) = (self.width - 2 * margin, self.height - 2 * margin);
        let mut cells = Vec::with_capacity(width * height);
        (0..height).for_each(|y| cells.extend_from_slice(&self.row(margin + y)[margin..][..width]));
        Self::new(width, height, cells)
    }

    /// A copy that ends with its first column and row again.
    pub(crate) fn with_first_edges_repeated(&self) -> Self
    where
        T: Copy + Default + Send + Sync,
    {
        let (width, height) = self.size();
        Self::from_fn(width + 1, height + 1, |x, y| self[(x % width, y % height)])
    }

    /// A raster of the same size, with each cell converted.
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Raster<U> {
        Raster::new(self.width, self.height, self.cells.iter().map(convert).collect())
    }

    /// As [`Self::map`], on all cores when it is large.
    pub fn par_map<U: Clone + Default + Send>(&self, convert: impl Fn(&T) -> U + Sync) -> Raster<U>
    where
        T: Sync,
    {
        Raster::from_rows(self.width, self.height, |y, row| {
            row.iter_mut().zip(self.row(y)).for_each(|(new, old)| *new = convert(old));
        })
    }

    /// Bilinear interpolation of `value(cell)`. Cell centres lie at whole coordinates, and the
    /// border cells extend outward.
    #[inline]
    pub fn linear(&self, x: f64, y: f64, value: impl Fn(&T) -> f64) -> f64 {
        self.weighted(x, y, 0, |t| [1.0 - t, t], value)
    }

    /// As [`Self::linear`], but a Catmull–Rom cubic over 4 × 4 cells.
    #[inline]
    pub fn cubic(&self, x: f64, y: f64, value: impl Fn(&T) -> f64) -> f64 {
        let weights = |t: f64| {
            [
                t * (t * (1.0 - 0.5 * t) - 0.5),
                t * t * (1.5 * t - 2.5) + 1.0,
                t * (t * (2.0 - 1.5 * t) + 0.5),
                t * t * (0.5 * t - 0.5),
            ]
        };
        self.weighted(x, y, -1, weights, value)
    }

    #[inline(always)]
    fn weighted<const N: usize>(
        &self,
        x: f64,
        y: f64,
        first: isize,
        weights: impl Fn(f64) -> [f64; N],
        value: impl Fn(&T) -> f64,
    ) -> f64 {
        let taps = |at: f64, cells: usize| {
            // A cast rounds toward zero, and is far quicker than `floor` in a portable build.
            let whole = at as isize - isize::from(at < (at as isize) as f64);
            let index =
                |i: usize| (whole.saturating_add(first + i as isize)).clamp(0, cells as isize - 1) as usize;
            (std::array::from_fn::<_, N, _>(index), weights(at - whole as f64))
        };
        let (columns, across) = taps(x, self.width);
        let (rows, down) = taps(y, self.height);
        let along = |row: &[T]| (0..N).map(|i| across[i] * value(&row[columns[i]])).sum::<f64>();
        (0..N).map(|j| down[j] * along(self.row(rows[j]))).sum()
    }
}

impl<T> Index<(usize, usize)> for Raster<T> {
    type Output = T;

    #[inline]
    fn index(&self, (x, y): (usize, usize)) -> &T {
        self.check_column(x);
        &self.cells[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for Raster<T> {
    #[inline]
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        self.check_column(x);
        &mut self.cells[y * self.width + x]
    }
}
