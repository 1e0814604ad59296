//! The integer units that both back ends share.

use crate::settings;

/// Units of travel time in one pass. A link takes at least one, which bounds every walk.
pub const PASS_TIME: u32 = 1 << 15;

/// The travel time of a link that is not cut.
pub const NEVER: u32 = 1 << 30;

/// Fraction bits of a map's factor.
pub const FACTOR_BITS: u32 = 10;

/// A factor of 1.
pub const ONE: i32 = 1 << FACTOR_BITS;

/// Leading bits of an upstream sum, after the first, that choose its travel time.
pub const MANTISSA_BITS: u32 = 7;

/// A unit of load is this many bits coarser than one of height.
pub const LOAD_BITS: u32 = 8;

/// In a word of structure: the bits of the logarithm, and the fraction bits of the metres above them.
pub const STRUCTURE_LOG_BITS: u32 = 12;
pub const STRUCTURE_BITS: u32 = 4;

/// 1/√2 in units of 2⁻¹⁶.
pub const DIAGONAL: u32 = 46_341;

/// A value times a factor, rounded down. It is built from parts that fit 32 bits, as WGSL must build it.
#[inline(always)]
pub fn apply_factor(value: u32, factor: u32) -> u32 {
    (value >> FACTOR_BITS) * factor + (((value % ONE as u32) * factor) >> FACTOR_BITS)
}

/// The row of the travel-time table for an upstream sum: its leading bits, as in a small float.
#[inline(always)]
pub fn area_class(area: u32) -> usize {
    let shift = (area | 1 << MANTISSA_BITS).ilog2() - MANTISSA_BITS;
    ((shift << MANTISSA_BITS) + (area >> shift)) as usize
}

/// The time that a river's profile takes to cross a side link and a diagonal one, for each
/// [`area_class`] up to that of `total`. A cell under ordinary rain adds `weight` to an upstream sum.
pub fn travel_times(
    knobs: &settings::Erosion,
    cell_m: f64,
    (weight, total): (u32, u32),
    top_speed_cells: f64,
) -> Vec<[u32; 2]> {
    let row = |class: u32| {
        let shift = (class >> MANTISSA_BITS).saturating_sub(1);
        let first = f64::from((class - (shift << MANTISSA_BITS)) << shift);
        let cells = (first + f64::from((1u32 << shift) - 1) / 2.0) / f64::from(weight);
        let speed_m = knobs.erodibility * libm::pow(cells * cell_m * cell_m, knobs.area_exponent);
        [1.0, std::f64::consts::SQRT_2].map(|link| {
            let least = (link / top_speed_cells * f64::from(PASS_TIME)) as u32;
            ((link * cell_m / speed_m * f64::from(PASS_TIME)).round() as u32).max(least).clamp(1, NEVER)
        })
    };
    (0..=area_class(total) as u32).map(row).collect()
}
