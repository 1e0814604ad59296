//! Heights between cells that have data, and the span of many heights.

use glam::DVec2;

use crate::Raster;
use crate::fixed::UNITS_PER_M;

/// The height at a position in cells, interpolated cubically.
#[inline]
pub(crate) fn cubic_m(heights: &Raster<i32>, cell: DVec2) -> f64 {
    heights.cubic(cell.x, cell.y, |&height| height.into()) / f64::from(UNITS_PER_M)
}

/// As [`cubic_m`], but bilinear, which is quicker.
#[inline]
pub(super) fn linear_m(heights: &Raster<i32>, cell: DVec2) -> f64 {
    heights.linear(cell.x, cell.y, |&height| height.into()) / f64::from(UNITS_PER_M)
}

/// The lowest and highest ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The lowest height.
    pub low_m: f64,
    /// The highest height.
    pub high_m: f64,
}

impl Span {
    pub(super) fn of(heights_m: impl Iterator<Item = f64>) -> Self {
        let empty = Self { low_m: f64::INFINITY, high_m: f64::NEG_INFINITY };
        heights_m.fold(empty, |span, h| Self { low_m: span.low_m.min(h), high_m: span.high_m.max(h) })
    }

    /// The highest less the lowest.
    pub fn relief_m(self) -> f64 {
        self.high_m - self.low_m
    }
}
