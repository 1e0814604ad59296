//! The model's travel times, laid out for incision's loops.

use super::Link;
use crate::erosion::flow::{FIRST_DIAGONAL, OUTLET};
use crate::erosion::units::{MANTISSA_BITS, NEVER, area_class};

const TIMES: usize = 64 << MANTISSA_BITS;

/// The time to cross a link, by [`Self::index`].
pub struct TravelTimes(Box<[u32; TIMES]>);

impl TravelTimes {
    pub fn new(by_class: &[[u32; 2]]) -> Self {
        let mut times = Box::new([NEVER; TIMES]);
        let leading = 1 << MANTISSA_BITS..2 << MANTISSA_BITS;
        let areas = (0..32 - MANTISSA_BITS).flat_map(|shift| leading.clone().map(move |bits| bits << shift));
        for area in (1..leading.start).chain(areas).take_while(|&area| area_class(area) < by_class.len()) {
            times[2 * row(area) as usize % TIMES..][..2].copy_from_slice(&by_class[area_class(area)]);
        }
        Self(times)
    }

    /// Where a link's time stands, by arithmetic that vectorises.
    #[inline(always)]
    pub fn index(link: Link) -> u32 {
        let index = 2 * row(link.area()) + u32::from(link.direction() / FIRST_DIAGONAL);
        // No area is as large as 2³⁰, so an outlet's time is `NEVER`.
        (if link.direction() < OUTLET { index } else { 2 * row(1 << 30) }) % TIMES as u32
    }
}

impl std::ops::Deref for TravelTimes {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        &self.0[..]
    }
}

/// The leading bits of an area as a float. One lower bit is cleared, so that none rounds up.
#[inline(always)]
fn row(area: u32) -> u32 {
    ((area & !(area >> 16)) as i32 as f32).to_bits() >> (f32::MANTISSA_DIGITS - 1 - MANTISSA_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn areas_beyond_any_test_grid_find_their_own_class() {
        let by_class =
            Vec::from_iter((0..=area_class(1 << 28) as u32).map(|class| [2 * class, 2 * class + 1]));
        let times = TravelTimes::new(&by_class);
        let class_ends = (0..21).flat_map(|shift| (128..256).map(move |bits: u32| bits << shift));
        for area in class_ends.flat_map(|area| [area - 1, area]).chain([1, (1 << 28) - 1]) {
            let time = |direction| times[TravelTimes::index(Link::new(area, direction)) as usize];
            assert_eq!([time(0), time(FIRST_DIAGONAL)], by_class[area_class(area)], "area {area}");
            assert_eq!(time(OUTLET), NEVER);
        }
    }
}
