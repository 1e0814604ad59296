//! What kind of ground a file holds: how finely it stores heights, and how smooth it is.

use glam::FloatExt;

use crate::Raster;
use crate::fixed::{NODATA, UNITS_PER_M};

/// About this many rows are looked at.
const SAMPLED_ROWS: usize = 128;

/// Steps finer than this do no harm.
const LEAST_STEP: i32 = UNITS_PER_M / 256;

/// Ground with fewer steps than this from its lowest to its highest was drawn in terraces on purpose.
const LEAST_STEPS: u32 = 16;

/// Some rows, evenly spread.
fn sampled_rows(height: usize) -> impl Iterator<Item = usize> + Clone {
    (0..height).step_by(height.div_ceil(SAMPLED_ROWS))
}

/// The step between the heights that the ground's file could store, such as a metre, or one shade of an
/// 8-bit image. It is 0 if there is none to speak of.
pub fn height_step(heights: &Raster<i32>) -> i32 {
    let below = |y: usize| heights.row((y + 1).min(heights.height() - 1));
    let pairs = sampled_rows(heights.height()).flat_map(|y| {
        let row = heights.row(y);
        row.iter().zip(&row[1..]).chain(row.iter().zip(below(y)))
    });
    let rises = pairs.filter(|&(&a, &b)| a != b && a.max(b) != NODATA).map(|(a, b)| a.abs_diff(*b));
    let step = rises.clone().min().unwrap_or(0);
    if step < LEAST_STEP as u32 {
        return 0;
    }
    // Rounding to height units leaves each step up to a unit out.
    let on_a_step = |rise: u32| (rise % step).min(step - rise % step) <= rise / step + 2;
    let known =
        sampled_rows(heights.height()).flat_map(|y| heights.row(y)).filter(|&&height| height != NODATA);
    let (low, high) =
        known.fold((i32::MAX, i32::MIN), |(low, high), &height| (low.min(height), high.max(height)));
    if rises.clone().all(on_a_step) && high.abs_diff(low) / step >= LEAST_STEPS { step as i32 } else { 0 }
}

/// From 0 for a survey of real ground to 1 for a blockout.
///
/// Over a few cells, real ground bends by a quarter or more of what it rises, at any cell size. A blockout
/// hardly bends at all. The median ratio ignores a blockout's few sharp edges.
pub fn smoothness(heights: &Raster<i32>, step: i32) -> f64 {
    const APART: isize = 3;
    const SMOOTH_AND_ROUGH: (f64, f64) = (0.08, 0.24);
    let (width, height) = heights.size();
    let mut ratios = Vec::new();
    for (x, y) in
        sampled_rows(height).flat_map(|y| sampled_rows(width).map(move |x| (x as isize, y as isize)))
    {
        let at = |dx, dy| {
            heights.get(x + dx, y + dy).filter(|&&height| height != NODATA).map(|&height| f64::from(height))
        };
        let [Some(here), Some(west), Some(east), Some(north), Some(south)] =
            [at(0, 0), at(-APART, 0), at(APART, 0), at(0, -APART), at(0, APART)]
        else {
            continue;
        };
        let rise = (east - west).abs() + (south - north).abs();
        let bend = |a: f64, b: f64| ((a + b - 2.0 * here).abs() - f64::from(step)).max(0.0);
        // Where the ground rises only a step or two, the steps hide how it bends.
        if rise > 6.0 * f64::from(step) {
            ratios.push((bend(west, east) + bend(north, south)) / rise);
        }
    }
    if ratios.is_empty() {
        return 0.0;
    }
    let middle = ratios.len() / 2;
    1.0 - ratios
        .select_nth_unstable_by(middle, f64::total_cmp)
        .1
        .smoothstep(SMOOTH_AND_ROUGH.0, SMOOTH_AND_ROUGH.1)
}
