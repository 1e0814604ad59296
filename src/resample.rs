//! Resampling a raster or a window of it, by a Catmull–Rom cubic that widens when it shrinks.
//!
//! The filter is separable, so a sample costs a few multiplications however large the raster is.

#![cfg_attr(not(feature = "io"), allow(dead_code))]

use std::ops::Range;

use glam::DVec2;
use rayon::prelude::*;

use crate::{Raster, Window};

/// A new grid, measured in the cells of an old one from that one's outer north-west corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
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

    /// Where the centre of a new column, or on axis 1 a new row, lies among the centres of some old ones.
    pub fn place(&self, axis: usize, index: i32, cells: usize) -> f64 {
        (self.corner[axis] + (f64::from(index) + 0.5) * self.step[axis] - 0.5).clamp(-0.5, cells as f64 - 0.5)
    }

    /// The cells of an old grid of some size that a window of the new one is made from.
    pub fn source_of(&self, window: Window, size: (usize, usize)) -> Window {
        let span = |axis: usize, first: i32, count: usize, cells: usize| {
            let reach = 2.0 * self.step[axis].max(1.0) + 1.0;
            let low = (self.place(axis, first, cells) - reach).max(0.0) as usize;
            let high = (self.place(axis, first + count as i32 - 1, cells) + reach) as usize;
            (low as i32, high.min(cells - 1) + 1 - low)
        };
        let (x, width) = span(0, window.x, window.width, size.0);
        let (y, height) = span(1, window.y, window.height, size.1);
        Window { x, y, width, height }
    }

    /// Sets to NaN the samples of a window whose centres lie off an old grid of some size.
    pub fn blank_outside(&self, size: (usize, usize), window: Window, samples: &mut Raster<f32>) {
        let inside = |axis: usize, first: i32, count: usize, cells: usize| {
            let first_past = |edge: f64| ((edge - self.corner[axis]) / self.step[axis] - 0.5).ceil();
            let [low, high] = [0.0, cells as f64].map(|edge| (first_past(edge) - f64::from(first)) as usize);
            low.min(count)..high.min(count)
        };
        let (columns, rows) =
            (inside(0, window.x, window.width, size.0), inside(1, window.y, window.height, size.1));
        for (y, row) in samples.cells_mut().chunks_mut(window.width).enumerate() {
            let kept = if rows.contains(&y) { columns.clone() } else { 0..0 };
            row[..kept.start].fill(f32::NAN);
            row[kept.end..].fill(f32::NAN);
        }
    }
}

/// The old cells that make one new column or row.
struct Taps {
    nearest: usize,
    first: usize,
    weights: Vec<f64>,
}

/// Samples `value(cell)` and stores `store(sample)`. A sample is NaN just where its nearest cell is.
pub(crate) fn resample<T: Sync, U: Clone + Default + Send>(
    cells: &Raster<T>,
    frame: &Frame,
    value: impl Fn(&T) -> f64 + Sync,
    store: impl Fn(f64) -> U + Sync,
) -> Raster<U> {
    resample_window(Part::whole(cells), frame, Window::whole(frame.size), value, store)
}

/// The cells in a window of a grid of some size.
pub(crate) struct Part<'a, T> {
    pub cells: &'a Raster<T>,
    pub window: Window,
    pub of: (usize, usize),
}

impl<'a, T> Part<'a, T> {
    pub fn whole(cells: &'a Raster<T>) -> Self {
        Self { cells, window: Window::whole(cells.size()), of: cells.size() }
    }
}

/// A window of [`resample`]'s samples, to the bit. The part must hold the window's [source](Frame::source_of).
pub(crate) fn resample_window<T: Sync, U: Clone + Default + Send>(
    part: Part<T>,
    frame: &Frame,
    window: Window,
    value: impl Fn(&T) -> f64 + Sync,
    store: impl Fn(f64) -> U + Sync,
) -> Raster<U> {
    const SAMPLES_A_TASK: usize = 1 << 17;
    let (cells, source) = (part.cells, frame.source_of(window, part.of));
    let all_taps = |axis: usize, (first, count): (i32, usize), cells: usize, origin: i32| {
        let places = (first..).take(count).map(|index| frame.place(axis, index, cells));
        Vec::from_iter(places.map(|at| taps(at, frame.step[axis], cells, origin as usize)))
    };
    let columns = all_taps(0, (window.x, window.width), part.of.0, part.window.x);
    let rows = all_taps(1, (window.y, window.height), part.of.1, part.window.y);
    let left = (source.x - part.window.x) as usize;
    let mut samples = Raster::filled(window.width, window.height, U::default());
    let lines = samples.cells_mut().par_chunks_mut(window.width).zip(&rows);
    let lines = lines.with_min_len(SAMPLES_A_TASK.div_ceil(window.width));
    lines.for_each_init(Vec::new, |line, (samples, row)| {
        line.clear();
        line.resize(source.width, 0.0);
        for (y, weight) in (row.first..).zip(&row.weights) {
            line.iter_mut().zip(&cells.row(y)[left..]).for_each(|(sum, cell)| *sum += weight * value(cell));
        }
        for (sample, column) in samples.iter_mut().zip(&columns) {
            let weigh = |weights: &[f64]| -> f64 {
                line[column.first - left..][..weights.len()].iter().zip(weights).map(|(a, b)| a * b).sum()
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
pub(crate) fn resample_within<T: Sync, U: Clone + Default + Send>(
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

/// The taps at a place among some cells, numbered from the cell `origin`.
fn taps(at: f64, step: f64, cells: usize, origin: usize) -> Taps {
    let cubic = |away: f64| match away.abs() {
        t if t < 1.0 => t * t * (1.5 * t - 2.5) + 1.0,
        t if t < 2.0 => t * (t * (2.5 - 0.5 * t) - 4.0) + 2.0,
        _ => 0.0,
    };
    let (last, scale) = (cells - 1, step.clamp(1.0, cells as f64));
    let reach = (at - 2.0 * scale).floor() as isize + 1..=(at + 2.0 * scale).floor() as isize;
    let first = (*reach.start()).max(0) as usize;
    let mut weights = vec![0.0; (*reach.end() as usize).min(last) + 1 - first];
    let mut add = |cell: isize, weight: f64| weights[cell.clamp(0, last as isize) as usize - first] += weight;
    for cell in reach {
        // Past an edge the ground goes on at its last slope, so a plane stays a plane.
        let (weight, edge) = (cubic((cell as f64 - at) / scale), cell.clamp(0, last as isize));
        let beyond = cell - edge;
        add(edge, weight * (1 + beyond.abs()) as f64);
        add(edge - beyond.signum(), -weight * beyond.abs() as f64);
    }
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    Taps { nearest: (at.round() as usize).min(last) - origin, first: first - origin, weights }
}
