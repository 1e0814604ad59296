//! Uplift: every cell that erodes rises.

use multiversion::multiversion;

use super::grid::erodes;
use crate::erosion::rates::Rates;

/// Lifts the cells from index `first` on. The flood that follows checks the range.
#[multiversion(targets = "simd")]
pub fn lift(rates: Rates, flow: &[u8], factors: &[u32], first: usize, heights: &mut [i32]) {
    let cells = heights.iter_mut().zip(&flow[first..]);
    if factors.is_empty() {
        for (height, &flow) in cells {
            *height += if erodes(flow) { rates.uplift as i32 } else { 0 };
        }
    } else {
        for ((height, &flow), &factors) in cells.zip(&factors[first..]) {
            *height += if erodes(flow) { rates.lift(factors & 0xffff) } else { 0 };
        }
    }
}
