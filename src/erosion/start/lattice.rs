//! Smooth functions, computed on a coarse lattice and interpolated, so that they cost little a cell.

use rayon::prelude::*;

use crate::{Raster, random};

/// Values at every `step`th column and row of a region.
pub struct Lattice {
    pub step: usize,
    pub points: Raster<f32>,
    /// Whether its last column and row repeat its first.
    pub wraps: bool,
}

impl Lattice {
    /// The lattice of `value(x, y)`, which takes a position in cells.
    pub fn from_fn(size: (usize, usize), step: usize, value: impl Fn(f64, f64) -> f64 + Sync) -> Self {
        let (width, height) = (nearest_point(size.0 - 1, step) + 1, nearest_point(size.1 - 1, step) + 1);
        let points =
            Raster::from_fn(width, height, |i, j| value((i * step) as f64, (j * step) as f64) as f32);
        Self { step, points, wraps: false }
    }

    fn point(&self, i: isize, j: isize) -> f32 {
        let wrapped =
            |at: isize, points: usize| if self.wraps { at.rem_euclid(points as isize - 1) } else { at };
        *self.points.clamped(wrapped(i, self.points.width()), wrapped(j, self.points.height()))
    }

    /// A raster of `cell(x, y, value)`. A cubic B-spline gives the values: it has no creases for
    /// rivers to follow, and never overshoots.
    pub fn raster<T>(&self, size: (usize, usize), cell: impl Fn(usize, usize, f32) -> T + Sync) -> Raster<T>
    where
        T: Clone + Default + Send,
    {
        const CELLS_A_TASK: usize = 1 << 16;
        let weights: Vec<_> = (0..self.step).map(|offset| spline(offset as f32 / self.step as f32)).collect();
        let mut cells = vec![T::default(); size.0 * size.1];
        let rows = cells.par_chunks_mut(size.0).enumerate().with_min_len(CELLS_A_TASK.div_ceil(size.0));
        rows.for_each_init(Vec::new, |blended, (y, row)| {
            let (top, down) = ((y / self.step) as isize - 1, weights[y % self.step]);
            let column = |i| dot(down, [0, 1, 2, 3].map(|j| self.point(i, top + j)));
            blended.clear();
            blended.extend((-1..self.points.width() as isize + 2).map(column));
            for (i, (span, near)) in row.chunks_mut(self.step).zip(blended.array_windows()).enumerate() {
                for (offset, (out, across)) in span.iter_mut().zip(&weights).enumerate() {
                    *out = cell(i * self.step + offset, y, dot(*across, *near));
                }
            }
        });
        Raster::new(size.0, size.1, cells)
    }
}

/// The index of the lattice point nearest to a column or row.
fn nearest_point(cell: usize, step: usize) -> usize {
    (cell + step / 2) / step
}

/// Noise within about ±1 at a position. Its octaves run from `widest` across down to `finest`,
/// each `gain` times as strong as the one before.
pub fn fractal(key: u32, (x, y): (f64, f64), widest: f64, finest: f64, gain: f64) -> f64 {
    let (mut x, mut y, mut across) = (x / widest, y / widest, widest);
    let (mut sum, mut power, mut strength) = (0.0, 0.0, 1.0);
    for octave in 0.. {
        // Each octave is turned and shifted, so that no lattice lines up with the grid or another.
        (x, y) = (0.8 * x - 0.6 * y + 0.37, 0.6 * x + 0.8 * y + 0.61);
        sum += strength * random::noise(random::hash(key, octave), x, y);
        power += strength * strength;
        (x, y, across, strength) = (2.0 * x, 2.0 * y, across / 2.0, strength * gain);
        if across < finest {
            break;
        }
    }
    sum / power.sqrt()
}

fn spline(t: f32) -> [f32; 4] {
    let outer = |t: f32| t * t * t / 6.0;
    let inner = |t: f32| t * t * (0.5 * t - 1.0) + 2.0 / 3.0;
    [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)]
}

#[inline(always)]
fn dot(a: [f32; 4], b: [f32; 4]) -> f32 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}
