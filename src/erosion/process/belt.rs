//! Belts: the ground beside a river or a glacier that it planes down.
//!
//! A belt field holds, for each cell, how much further the belt reaches beyond it. A cell has a belt of its own, as
//! wide as a power of its flow, or else takes its receiver's, one link narrower. So a belt widens by a cell a
//! pass and never crosses a divide. A cell in a belt erodes as would a flow whose own belt is as wide as what is left.

use std::hint::select_unpredictable;

use crate::erosion::flow::FIRST_DIAGONAL;
use crate::erosion::logarithm::{exp2, exponent, log_of, log2, raised};
use crate::erosion::units::DIAGONAL;
use crate::fixed::{LIMIT, UNITS_PER_M, scale};

/// A power of an upstream sum, in height units.
#[derive(Clone, Copy)]
pub struct PowerLaw {
    /// The logarithm of its value for a sum of 1.
    pub log: i32,
    pub exponent: i32,
}

impl PowerLaw {
    /// The law that gives `at_1_km2` metres, where each unit of the sum stands for some square metres.
    pub fn new(at_1_km2: f64, power: f64, unit_m2: f64) -> Self {
        Self {
            log: log_of(at_1_km2 * f64::from(UNITS_PER_M) * libm::pow(unit_m2 / 1e6, power)),
            exponent: exponent(power),
        }
    }

    /// Its value, from the logarithm of a sum.
    #[inline(always)]
    pub fn of(self, log_sum: i32) -> i32 {
        exp2(self.log + raised(log_sum, self.exponent)).min(LIMIT / 2)
    }
}

/// The logarithm of the sum whose own belt is as wide as what is `left` of one, given the law's logarithm and the
/// inverse of its exponent. Outside a belt it is far below any real one.
#[inline(always)]
pub fn log_sum_of(left: i32, log: i32, inverse: i32) -> i32 {
    select_unpredictable(left > 0, raised(log2(left) - log, inverse), -1 << 16)
}

/// The side of a cell in height units, if that is no more than any belt's width.
pub fn side_of(cell_m: f64) -> i32 {
    (cell_m * f64::from(UNITS_PER_M)).min(f64::from(LIMIT / 2)) as i32
}

/// What is a `side` across a side link, over the link in a direction.
#[inline(always)]
pub fn over_link(side: i32, direction: u8) -> i32 {
    select_unpredictable(direction < FIRST_DIAGONAL, side, 2 * scale(side, DIAGONAL))
}
