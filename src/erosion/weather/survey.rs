//! What kind of ground a file holds: how finely it stores heights, and how smooth it is.

use crate::Raster;
use crate::fixed::{NODATA, UNITS_PER_M};

/// About this many rows are looked at.
const SAMPLED_ROWS: usize = 128;

/// Steps finer than this do no harm.
const LEAST_STEP: i32 = UNITS_PER_M / 256;

/// Ground with fewer steps than this from its lowest to its highest was drawn in terraces on
/// purpose, unless they are of a metre or less.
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
    if rises.clone().all(on_a_step)
        && (high.abs_diff(low) / step >= LEAST_STEPS || step <= UNITS_PER_M as u32)
    {
        step as i32
    } else {
        0
    }
}

/// How much the ground bends over a few cells, against what it rises, unless it is level.
///
/// A blockout has under 0.15, as it hardly bends but for a few sharp edges. Real ground has over 0.35 at any
/// cell size, and over 1 where its valleys are no wider than a few cells.
pub fn roughness(heights: &Raster<i32>, step: i32) -> Option<f64> {
    /// The ratio that this share of the ground stays under is what is judged.
    const SHARE: f64 = 0.7;
    let (width, height) = heights.size();
    let bend_over_rise = |(x, y): (usize, usize), apart: isize| {
        let at = |dx, dy| {
            let known = heights.get(x as isize + dx, y as isize + dy).filter(|&&height| height != NODATA);
            known.map(|&height| f64::from(height))
        };
        let (here, west, east, north, south) =
            (at(0, 0)?, at(-apart, 0)?, at(apart, 0)?, at(0, -apart)?, at(0, apart)?);
        let rise = (east - west).abs() + (south - north).abs();
        let bend = (west + east - 2.0 * here).abs() + (north + south - 2.0 * here).abs();
        // Where the ground rises only a few of the file's steps, those hide how it bends.
        (rise > 12.0 * f64::from(step)).then(|| (bend - 0.5 * f64::from(step)).max(0.0) / rise)
    };
    let cells = sampled_rows(height).flat_map(|y| sampled_rows(width).map(move |x| (x, y)));
    // Gentle ground in steps is measured over a longer way, so that enough of it rises.
    let mut ratios = Vec::new();
    for apart in [3, 6, 12, 24].into_iter().take(if step > 0 { 4 } else { 1 }) {
        ratios = cells.clone().filter_map(|cell| bend_over_rise(cell, apart)).collect();
        if 10 * ratios.len() >= cells.clone().count() {
            break;
        }
    }
    let rank = (SHARE * ratios.len() as f64) as usize;
    (rank < ratios.len()).then(|| *ratios.select_nth_unstable_by(rank, f64::total_cmp).1)
}
