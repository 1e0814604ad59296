//! Sets of regions, one bit each.

use rand::RngExt;

use crate::random::Stream;

pub type Mask = u128;

/// The first `regions` regions, of which there is at least one.
pub fn all(regions: usize) -> Mask {
    Mask::MAX >> (Mask::BITS as usize - regions)
}

pub fn only(region: usize) -> Mask {
    1 << region
}

pub fn has(mask: Mask, region: usize) -> bool {
    mask & only(region) != 0
}

/// A random member, as a set of one, or nothing from an empty set.
pub fn any(mask: Mask, stream: &mut Stream) -> Mask {
    let skipped = stream.random_range(0..mask.count_ones().max(1));
    let rest = (0..skipped).fold(mask, |rest, _| rest & (rest - 1));
    rest & rest.wrapping_neg()
}
