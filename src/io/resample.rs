//! Resampling a whole raster, by a Catmull–Rom cubic that widens when it shrinks.
//!
//! The filter is separable, so a sample costs a few multiplications however large the raster is.

use std::ops::Range;

use glam::DVec2;
use rayon::prelude::*;

use crate::Raster;

/// A new grid, measured in the cells of an old one from that one's outer north-west corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    pub size: (usize, usize),
    /// The new grid's outer north-west corner.
    pub corner: DVec2,
    /// The size of a new cell.
    pub step: DVec2,
}

impl Frame {
    /// A grid of another size over the same ground.
    pub fn spanning(from: (usize, usize), size: (usize, usize)) -> Self {
        let step = DVec2::new(from.0 as f64 / size.0 as f64, from.1 as f64 / size.1 as f64);
        Self { size, corner: DVec2::ZERO, step }
    }

    /// The new columns and rows whose centres lie on an old grid of some size.
    pub fn within(&self, (width, height): (usize, usize)) -> [Range<usize>; 2] {
        [(0, width, self.size.0), (1, height, self.size.1)].map(|(axis, old, new)| {
            let first_past =
                |edge: f64| (((edge - self.corner[axis]) / self.step[axis] - 0.5).ceil() as usize).min(new);
            first_past(0.0)..first_past(old as f64)
        })
    }
}

/// The old cells that make one new column or row.
struct Taps {
    nearest: usize,
    first: usize,
    weights: Vec<f64>,
}

/// Samples `value(cell)` and stores `store(sample)`. A sample is NaN just where its nearest cell is.
pub(super) fn resample<T: Sync, U: Clone + Default + Send>(
    cells: &Raster<T>,
    frame: &Frame,
    value: impl Fn(&T) -> f64 + Sync,
    store: impl Fn(f64) -> U + Sync,
) -> Raster<U> {
    let columns = taps(frame.size.0, frame.corner.x, frame.step.x, cells.width());
    let rows = taps(frame.size.1, frame.corner.y, frame.step.y, cells.height());
    let mut samples = Raster::filled(frame.size.0, frame.size.1, U::default());
    let lines = samples.cells_mut().par_chunks_mut(frame.size.0).zip(&rows);
    lines.for_each_init(Vec::new, |line, (samples, row)| {
        line.clear();
        line.resize(cells.width(), 0.0);
        for (y, weight) in (row.first..).zip(&row.weights) {
            line.iter_mut().zip(cells.row(y)).for_each(|(sum, cell)| *sum += weight * value(cell));
        }
        for (sample, column) in samples.iter_mut().zip(&columns) {
            let weigh = |weights: &[f64]| -> f64 {
                line[column.first..][..weights.len()].iter().zip(weights).map(|(a, b)| a * b).sum()
            };
            // Enlarging takes four cells, and a loop of known length unrolls.
            let sum =
                column.weights.as_array::<4>().map_or_else(|| weigh(&column.weights), |four| weigh(four));
            *sample = store(if sum.is_nan() { beside_nodata(cells, column, row, &value) } else { sum });
        }
    });
    samples
}

/// As [`resample`], but a sample whose centre lies off the raster is NaN.
pub(super) fn resample_within<T: Sync, U: Clone + Default + Send>(
    cells: &Raster<T>,
    frame: &Frame,
    value: impl Fn(&T) -> f64 + Sync,
    store: impl Fn(f64) -> U + Sync,
) -> Raster<U> {
    let mut samples = resample(cells, frame, value, &store);
    let [columns, rows] = frame.within(cells.size());
    for (y, row) in samples.cells_mut().chunks_mut(frame.size.0).enumerate() {
        let inside = if rows.contains(&y) { columns.clone() } else { 0..0 };
        row[..inside.start].fill(store(f64::NAN));
        row[inside.end..].fill(store(f64::NAN));
    }
    samples
}

/// The mean of the cells that have data, by their positive weights.
fn beside_nodata<T>(cells: &Raster<T>, column: &Taps, row: &Taps, value: impl Fn(&T) -> f64) -> f64 {
    if value(&cells[(column.nearest, row.nearest)]).is_nan() {
        return f64::NAN;
    }
    let (mut sum, mut total) = (0.0, 0.0);
    for (y, down) in (row.first..).zip(&row.weights) {
        for (cell, across) in cells.row(y)[column.first..].iter().zip(&column.weights) {
            let (value, weight) = (value(cell), down.max(0.0) * across.max(0.0));
            if !value.is_nan() {
                (sum, total) = (sum + weight * value, total + weight);
            }
        }
    }
    sum / total
}

fn taps(count: usize, corner: f64, step: f64, cells: usize) -> Vec<Taps> {
    let cubic = |away: f64| match away.abs() {
        t if t < 1.0 => t * t * (1.5 * t - 2.5) + 1.0,
        t if t < 2.0 => t * (t * (2.5 - 0.5 * t) - 4.0) + 2.0,
        _ => 0.0,
    };
    let (last, scale) = (cells - 1, step.clamp(1.0, cells as f64));
    let sample = |index: usize| {
        let at = (corner + (index as f64 + 0.5) * step - 0.5).clamp(-0.5, last as f64 + 0.5);
        let reach = (at - 2.0 * scale).floor() as isize + 1..=(at + 2.0 * scale).floor() as isize;
        let first = (*reach.start()).max(0) as usize;
        let mut weights = vec![0.0; (*reach.end() as usize).min(last) + 1 - first];
        let mut add =
            |cell: isize, weight: f64| weights[cell.clamp(0, last as isize) as usize - first] += weight;
        for cell in reach {
            // Past an edge the ground goes on at its last slope, so a plane stays a plane.
            let (weight, edge) = (cubic((cell as f64 - at) / scale), cell.clamp(0, last as isize));
            let beyond = cell - edge;
            add(edge, weight * (1 + beyond.abs()) as f64);
            add(edge - beyond.signum(), -weight * beyond.abs() as f64);
        }
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        Taps { nearest: (at.round() as usize).min(last), first, weights }
    };
    (0..count).map(sample).collect()
}
