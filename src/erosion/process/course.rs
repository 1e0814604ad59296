//! What carving needs of the link from a cell to its receiver, in one word, so that a step downstream is one load.

use crate::erosion::flow::{DIRECTION_MASK, OUTSIDE};
use crate::erosion::logarithm::{DOUBLING, MOST_LOG, exp2};

/// The logarithm of √2.
pub const HALF_DOUBLING: i32 = DOUBLING / 2;

/// From the low bits up: a direction, the logarithm of the time that a profile takes to cross the link, and that
/// of the rise that the link keeps however long it is cut. At [`MOST_LOG`] it is not cut.
#[derive(Clone, Copy)]
pub struct Course(pub i32);

impl Course {
    /// The most links that a profile crosses in a pass.
    pub const MOST_LINKS: u32 = 64;

    pub const TIME_SHIFT: u32 = DIRECTION_MASK.count_ones();
    pub const GRADE_SHIFT: u32 = Self::TIME_SHIFT + Self::LOG_WIDTH;
    pub const LOG_MASK: i32 = (1 << Self::LOG_WIDTH) - 1;
    const LOG_WIDTH: u32 = 14;

    /// The greatest logarithm of a rise. Those of all the links of a walk add up within 32 bits.
    pub const MOST_GRADE: i32 = 23 * DOUBLING;

    pub const NOWHERE: Self = Self(OUTSIDE as i32 | MOST_LOG << Self::TIME_SHIFT);

    #[inline(always)]
    pub fn new(direction: u8, log_time: i32, log_grade: i32) -> Self {
        let (time, grade) = (log_time.clamp(0, MOST_LOG), log_grade.clamp(0, Self::MOST_GRADE));
        Self(i32::from(direction) | time << Self::TIME_SHIFT | grade << Self::GRADE_SHIFT)
    }

    #[inline(always)]
    pub fn direction(self) -> u8 {
        (self.0 & DIRECTION_MASK as i32) as u8
    }

    #[inline(always)]
    pub fn log_time(self) -> i32 {
        self.0 >> Self::TIME_SHIFT & Self::LOG_MASK
    }

    #[inline(always)]
    pub fn log_grade(self) -> i32 {
        self.0 >> Self::GRADE_SHIFT & Self::LOG_MASK
    }

    #[inline(always)]
    pub fn grade(self) -> i32 {
        exp2(self.log_grade()) - 1
    }
}
