//! Evenly spaced points on the ground, and windows on them.

use glam::DVec2;

use crate::Raster;
use crate::resample::Frame;

/// A rectangle of cells, which may reach past the grid that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// Its first column.
    pub x: i32,
    /// Its first row.
    pub y: i32,
    /// Its columns.
    pub width: usize,
    /// Its rows.
    pub height: usize,
}

impl Window {
    /// All of a grid of some size.
    pub fn whole((width, height): (usize, usize)) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    /// Columns and rows.
    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// With a margin on every side.
    pub(crate) fn grown(self, margin: usize) -> Self {
        let (x, y) = (self.x - margin as i32, self.y - margin as i32);
        Self { x, y, width: self.width + 2 * margin, height: self.height + 2 * margin }
    }

    /// Its parts of at most some size, in row order.
    pub(crate) fn parts(self, (width, height): (usize, usize)) -> Vec<Self> {
        let part = |(y, x): (usize, usize)| Self {
            x: self.x + x as i32,
            y: self.y + y as i32,
            width: width.min(self.width - x),
            height: height.min(self.height - y),
        };
        itertools::iproduct!((0..self.height).step_by(height), (0..self.width).step_by(width))
            .map(part)
            .collect()
    }

    /// The part of a raster over this window that lies in another, inside it.
    pub(crate) fn cut<T: Clone>(&self, cells: &Raster<T>, part: Self) -> Raster<T> {
        let (left, top) = ((part.x - self.x) as usize, (part.y - self.y) as usize);
        let mut kept = Vec::with_capacity(part.width * part.height);
        (top..top + part.height).for_each(|y| kept.extend_from_slice(&cells.row(y)[left..][..part.width]));
        Raster::new(part.width, part.height, kept)
    }

    /// Copies the raster of a part into a raster over this window.
    pub(crate) fn paste<T: Copy>(&self, cells: &mut Raster<T>, part: Self, patch: &Raster<T>) {
        let (left, top) = ((part.x - self.x) as usize, (part.y - self.y) as usize);
        for (y, row) in cells.cells_mut().chunks_mut(self.width).skip(top).take(part.height).enumerate() {
            row[left..][..part.width].copy_from_slice(patch.row(y));
        }
    }
}

/// Evenly spaced points, in metres east and south.
///
/// Whatever is worked out for a window of it starts from whole column and row numbers, and so has the same bits in
/// every window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    /// The north-western point.
    pub first: DVec2,
    pub cell_m: f64,
    pub size: (usize, usize),
}

#[cfg_attr(not(feature = "io"), allow(dead_code))]
impl Grid {
    /// The centres of cells whose outer north-west corner is the origin.
    pub fn of_cells(cell_m: f64, size: (usize, usize)) -> Self {
        Self { first: DVec2::splat(0.5 * cell_m), cell_m, size }
    }

    pub fn point(&self, x: usize, y: usize) -> DVec2 {
        self.first + DVec2::new(x as f64, y as f64) * self.cell_m
    }

    /// The point in a column and row of a window.
    #[inline]
    pub fn point_in(&self, window: Window, x: usize, y: usize) -> DVec2 {
        self.first + DVec2::new((window.x + x as i32).into(), (window.y + y as i32).into()) * self.cell_m
    }

    /// The outer north-west and south-east corners of the cells round its points.
    pub fn bounds(&self) -> [DVec2; 2] {
        [self.first, self.point(self.size.0, self.size.1)].map(|point| point - 0.5 * self.cell_m)
    }

    fn extent(&self) -> DVec2 {
        self.point(self.size.0 - 1, self.size.1 - 1) - self.first
    }

    /// The same ground with `long` points from end to end of its longer side.
    pub fn resized(&self, long: usize) -> Self {
        if long == self.size.0.max(self.size.1) {
            return *self;
        }
        let cell_m = self.extent().max_element() / (long - 1) as f64;
        let steps = (self.extent() / cell_m + 1e-6).floor().max(DVec2::ONE);
        Self { first: self.first, cell_m, size: (steps.x as usize + 1, steps.y as usize + 1) }
    }

    /// A grid of a size that spans one side, and is centred on the other: beyond its ends, or if `crop` within.
    pub fn fitted(&self, size: (usize, usize), crop: bool) -> Self {
        let steps = DVec2::new((size.0 - 1) as f64, (size.1 - 1) as f64);
        let cells_m = self.extent() / steps;
        let cell_m = if crop { cells_m.min_element() } else { cells_m.max_element() };
        // A whole number of steps puts points on the old ones wherever the spacing allows.
        let shift = (0.5 * (self.extent() / cell_m - steps)).round() * cell_m;
        Self { first: self.first + shift, cell_m, size }
    }

    /// This grid, measured in the cells of another.
    pub fn frame_on(&self, other: &Self) -> Frame {
        let corner = (self.bounds()[0] - other.bounds()[0]) / other.cell_m;
        Frame { size: self.size, corner, step: DVec2::splat(self.cell_m / other.cell_m) }
    }

    /// The value at every point of a window.
    pub fn sample<T: Clone + Default + Send>(
        &self,
        window: Window,
        value: impl Fn(DVec2) -> T + Sync,
    ) -> Raster<T> {
        Raster::from_fn(window.width, window.height, |x, y| value(self.point_in(window, x, y)))
    }
}
