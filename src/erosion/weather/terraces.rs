//! Smoothing the terraces of a file that stores heights in steps. Erosion would carve each one.

use multiversion::multiversion;

use crate::Raster;
use crate::fixed::{LIMIT, NODATA};

/// How far apart the taps of each blur lie. The wide ones slope the terraces, and the last take out the
/// creases that those leave.
const BLURS: [usize; 5] = [1, 2, 4, 2, 1];

/// The heights, blurred as far as leaves each within half a step of what was stored. With no step it is `None`.
pub fn smoothed(stored: &Raster<i32>, step: i32) -> Option<Raster<i32>> {
    let blur = |before: Option<Raster<i32>>, apart: usize| {
        let before = before.as_ref().unwrap_or(stored);
        Some(Raster::from_rows(stored.width(), stored.height(), |y, row| {
            // Taps that would fall off the grid fall on the cell itself, which keeps a slope as it is.
            let down = if y >= apart && y + apart < stored.height() { apart } else { 0 };
            blur_row([y - down, y, y + down].map(|y| before.row(y)), apart, stored.row(y), step / 2, row);
        }))
    };
    (step > 0).then(|| BLURS.into_iter().fold(None, blur))?
}

#[multiversion(targets = "simd")]
fn blur_row([north, here, south]: [&[i32]; 3], apart: usize, stored: &[i32], most: i32, row: &mut [i32]) {
    let mean = |before: i32, here: i32, after: i32| {
        let blurred = (before >> 2) + (here >> 1) + (after >> 2);
        if before.max(after).max(here) == NODATA { here } else { blurred }
    };
    let down = Vec::from_iter(north.iter().zip(here).zip(south).map(|((&a, &b), &c)| mean(a, b, c)));
    row.copy_from_slice(&down);
    if row.len() > 2 * apart {
        for (cell, ((&a, &b), &c)) in
            row[apart..].iter_mut().zip(down.iter().zip(&down[apart..]).zip(&down[2 * apart..]))
        {
            *cell = mean(a, b, c);
        }
    }
    for (cell, &stored) in row.iter_mut().zip(stored) {
        *cell = (*cell).max((stored - most).max(-LIMIT)).min((stored + most).min(LIMIT.max(stored)));
    }
}
