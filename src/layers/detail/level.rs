//! A window of one level of detail: its heights, and the traits of the land that steer the next doubling.

use crate::{Raster, Window};

/// One byte of a cell's two words of traits. Those that can be negative are 128 at zero.
#[derive(Clone, Copy, Debug)]
pub enum Trait {
    /// How much of the ground is sediment or scree, which stays smooth.
    Loose,
    /// How much harder than usual the rock is.
    Hardness,
    /// Noise, in patches of every size, that says where the rock is craggy.
    Crags,
    /// Other such noise, that says where the ground is gullied.
    Gullies,
    /// The drainage area for each metre of contour, as a base-2 logarithm in [`FLOW_DOUBLING`]ths.
    Flow,
    /// How concave the ground is, over a few cells.
    Hollow,
    /// How much of the sky the ground sees.
    Sky,
    /// Broad noise, which varies the ground cover.
    Mottle,
}

/// Steps of [`Trait::Flow`] to a doubling.
pub const FLOW_DOUBLING: f32 = 12.0;

/// Fraction bits of the metres in [`Level::beds`].
pub const BED_BITS: u32 = 10;

impl Trait {
    #[cfg(feature = "gpu")]
    pub const ALL: [Self; 8] = {
        use Trait::*;
        [Loose, Hardness, Crags, Gullies, Flow, Hollow, Sky, Mottle]
    };

    /// Which of the two words holds it.
    #[inline(always)]
    pub fn word(self) -> usize {
        self as usize / 4
    }

    /// Its byte of that word.
    #[inline(always)]
    pub fn of(self, word: u32) -> i32 {
        byte(word, self as u32 % 4)
    }
}

#[inline(always)]
pub fn byte(word: u32, number: u32) -> i32 {
    (word >> (8 * number) & 255) as i32
}

/// A word of four numbers, each clamped to a byte.
#[inline(always)]
pub fn packed([a, b, c, d]: [i32; 4]) -> u32 {
    let byte = |number: i32| number.clamp(0, 255) as u32;
    byte(a) | byte(b) << 8 | byte(c) << 16 | byte(d) << 24
}

/// Each byte of one word moved toward the other's, by some 256ths.
#[inline(always)]
pub fn mixed(from: u32, to: u32, share: u32) -> u32 {
    const EVEN: u32 = 0x00ff_00ff;
    let half =
        |from: u32, to: u32| ((from & EVEN) * (256 - share) + (to & EVEN) * share + 0x0080_0080) >> 8 & EVEN;
    half(from, to) | half(from >> 8, to >> 8) << 8
}

#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    pub window: Window,
    /// In fixed-point units. They go on past the region's border, and through its nodata.
    pub heights: Raster<i32>,
    /// How far dip and folds have lowered the beds.
    pub beds: Raster<i32>,
    pub traits: [Raster<u32>; 2],
}

impl Level {
    pub fn cut(&self, part: Window) -> Self {
        Self {
            window: part,
            heights: self.window.cut(&self.heights, part),
            beds: self.window.cut(&self.beds, part),
            traits: self.traits.each_ref().map(|words| self.window.cut(words, part)),
        }
    }
}
