//! Fixed-point heights: `i32` in units of 2⁻¹⁶ m.

/// Height units in a metre.
pub const UNITS_PER_M: i32 = 1 << 16;

/// Heights stay within this many metres of zero, so that the difference of any two fits an `i32`.
pub const LIMIT_M: i32 = 16_000;

/// [`LIMIT_M`] in height units.
pub const LIMIT: i32 = LIMIT_M * UNITS_PER_M;

/// The height of a cell that has no data. It lies just above every real height, so to water it is
/// a wall, and differences with it still fit.
pub const NODATA: i32 = LIMIT + (1 << 20);

/// The nearest fixed-point height, or `None` for NaN and anything beyond [`LIMIT_M`].
#[inline]
pub fn from_metres(metres: f64) -> Option<i32> {
    // This is `round` to the bit, without its call in a portable build.
    let rounded = metres * f64::from(UNITS_PER_M) + 0.5_f64.next_down().copysign(metres);
    (metres.abs() <= f64::from(LIMIT_M)).then_some(rounded as i32)
}

/// As [`from_metres`], with [`NODATA`] for `None`. It undoes [`to_metres`].
#[inline]
pub fn or_nodata(metres: f64) -> i32 {
    from_metres(metres).unwrap_or(NODATA)
}

/// A height in metres, exactly. [`NODATA`] gives NaN.
#[inline]
pub fn to_metres(height: i32) -> f64 {
    if height == NODATA { f64::NAN } else { f64::from(height) / f64::from(UNITS_PER_M) }
}

/// `value × fraction / 2¹⁶`, rounded down, for a fraction of at most 2¹⁶. It is built from 16-bit
/// halves, as WGSL must build it, and so vectorises in 32-bit lanes.
#[inline(always)]
pub(crate) fn scale(value: i32, fraction: u32) -> i32 {
    (value >> 16) * fraction as i32 + (((value as u32 & 0xffff) * fraction) >> 16) as i32
}
