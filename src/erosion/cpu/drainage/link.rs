//! A cell's upstream sum and direction in one word, so that a step down a river is one load. The sum is
//! called its area, which it is when every cell weighs 1.

use crate::erosion::cpu::grid::direction;
use crate::erosion::flow::{DIRECTION_MASK, OUTLET, OUTSIDE};

const AREA_SHIFT: u32 = DIRECTION_MASK.count_ones();

/// Only an outlet that drains all of the largest grid has this area, which wraps to 0.
const FULL_AREA: u32 = 1 << (u32::BITS - AREA_SHIFT);
const _: () = assert!(crate::raster::MAX_SIDE.pow(2) <= FULL_AREA as usize);

/// An area above a direction. Links order by area.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Link(u32);

/// A wrapping change of area, ready to add to a [`Link`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Amount(u32);

impl Link {
    #[inline(always)]
    pub fn new(area: u32, direction: u8) -> Self {
        Self(area << AREA_SHIFT | u32::from(direction))
    }

    /// A cell that drains only itself, or nothing if it has no data.
    #[inline(always)]
    pub fn alone(weight: u32, direction: u8) -> Self {
        Self::new(if direction == OUTSIDE { 0 } else { weight }, direction)
    }

    #[inline(always)]
    pub fn direction(self) -> u8 {
        direction(self.0 as u8)
    }

    /// Whether the cell has a receiver.
    #[inline(always)]
    pub fn flows(self) -> bool {
        self.0 & DIRECTION_MASK < OUTLET.into()
    }

    /// The area of a cell that is no outlet.
    #[inline(always)]
    pub fn area(self) -> u32 {
        self.0 >> AREA_SHIFT
    }

    /// The area of any cell, if every cell weighs 1.
    pub fn full_area(self) -> u32 {
        if self.area() == 0 && self.direction() != OUTSIDE { FULL_AREA } else { self.area() }
    }

    #[inline(always)]
    pub fn amount(self) -> Amount {
        Amount(self.0 & !DIRECTION_MASK)
    }
}

impl std::ops::Add<Amount> for Link {
    type Output = Self;

    #[inline(always)]
    fn add(self, amount: Amount) -> Self {
        Self(self.0.wrapping_add(amount.0))
    }
}

impl std::ops::AddAssign for Amount {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }
}

impl std::ops::Neg for Amount {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_outlet_can_drain_the_largest_grid() {
        let outlet = Link::new(1, OUTLET) + Link::new((1 << 28) - 1, 0).amount();
        assert_eq!((outlet.full_area(), outlet.direction()), (16_384 * 16_384, OUTLET));
        assert_eq!(Link::new(0, OUTSIDE).full_area(), 0);
    }
}
