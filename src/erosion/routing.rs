//! What drainage needs of a job, and each cell's random bits.

use super::flow::{CRAG_SHIFT, STEP_SHIFT, WANDER_SHIFT};
use crate::random;

/// Flood steps are 1, 2, 4 … units, in this many sizes.
pub const STEP_SIZES: u32 = 6;

/// Water wanders only from a cell with at least this many lower neighbours, as on an open slope. A
/// channel has fewer, so a river keeps to the steepest way and does not zig-zag.
pub const OPEN_SLOPE: u32 = 3;

/// Wander compares drops without this many low bits, so that a drop times a weight fits 32 bits.
pub const DROP_SHIFT: u32 = 8;

/// The weight of a side's drop and of a diagonal's, before wander takes some off.
pub const FULL_WEIGHTS: [u32; 2] = [255, 180];

/// The odd multiplier of [`wander_digits`].
pub const WANDER_FACTOR: u32 = 0x9e37_79b1;

/// How a job floods and routes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Routing {
    /// The key of the hash that sizes flood steps and crags.
    pub key: u32,
    /// Whether the flood leaves the ground as it is, under a water surface of its own.
    pub lakes: bool,
    /// Sixteen times what each unit of a [`wander_digits`] digit takes off a side's weight and a
    /// diagonal's. With 0, water takes the steepest way.
    pub wander: [u32; 2],
    /// The rise of a lake between floods, if its sill only rises with the land. A wrong guess costs time alone.
    pub lake_rise: i32,
}

impl Routing {
    pub fn new(seed: u64, lakes: bool, wander: f64, lake_rise: i32) -> Self {
        let wander = FULL_WEIGHTS.map(|full| (wander * f64::from(full - 1) * 16.0 / 15.0) as u32);
        Self { key: random::key(seed, "flood steps"), lakes, wander, lake_rise }
    }

    pub fn wanders(&self) -> bool {
        self.wander != [0; 2]
    }

    /// A cell's flood step and crag, placed as in a flow word.
    ///
    /// A flooded cell stands 2ⁿ units above its lowest neighbour, with n at [`STEP_SHIFT`]. A constant
    /// step would draw ruler-straight channels across filled pits; a hashed one makes them wander.
    /// The byte at [`CRAG_SHIFT`] varies the slope limit, which would otherwise cut straight ridges.
    #[inline(always)]
    pub fn step_and_crag(&self, x: usize, y: usize) -> u32 {
        let bits = random::hash_cell(self.key, x as i32, y as i32);
        (((bits >> 16) * STEP_SIZES) >> 16) << STEP_SHIFT | bits & 0xff << CRAG_SHIFT
    }

    /// The random bits that fix a cell's eight wander weights.
    #[inline(always)]
    pub fn wander_bits(&self, x: usize, y: usize) -> u16 {
        (random::hash_cell(!self.key, x as i32, y as i32) >> 16) as u16
    }

    /// All of a cell's random bits, placed as in a flow word.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    #[inline(always)]
    pub fn cell_bits(&self, x: usize, y: usize) -> u32 {
        let wander = if self.wanders() { self.wander_bits(x, y) } else { 0 };
        self.step_and_crag(x, y) | u32::from(wander) << WANDER_SHIFT
    }
}

/// A cell's wander bits, spread into a hexadecimal digit for each direction.
#[inline(always)]
pub fn wander_digits(bits: u16) -> u32 {
    let spread = u32::from(bits).wrapping_mul(WANDER_FACTOR);
    spread ^ spread >> 15
}
