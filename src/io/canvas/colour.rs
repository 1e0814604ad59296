//! Colours, and tints by height.

/// sRGB red, green and blue, and opacity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    /// Nothing.
    pub const CLEAR: Self = Self([0; 4]);
    /// White.
    pub const WHITE: Self = Self::hex(0xffffff);
    /// The sheet's background.
    pub const PAPER: Self = Self::hex(0xf8f5ee);
    /// Text and outlines.
    pub const INK: Self = Self::hex(0x26282b);
    /// Less important text.
    pub const FAINT_INK: Self = Self::hex(0x5f6266);
    /// Creeks.
    pub const WATER: Self = Self::hex(0x2f74b5);
    /// Trails.
    pub const TRAIL: Self = Self::hex(0xb5361f);
    /// Contours.
    pub const CONTOUR: Self = Self::hex(0x5c4326);

    /// An opaque colour from `0xrrggbb`.
    pub const fn hex(rgb: u32) -> Self {
        Self((rgb << 8 | 0xff).to_be_bytes())
    }

    /// The same colour with an opacity from 0 to 1.
    pub const fn alpha(self, opacity: f32) -> Self {
        let [red, green, blue, _] = self.0;
        Self([red, green, blue, (opacity * 255.0 + 0.5) as u8])
    }

    /// The colour a share of the way to another.
    pub fn mix(self, other: Self, share: f32) -> Self {
        let channel = |i: usize| f32::from(self.0[i]) * (1.0 - share) + f32::from(other.0[i]) * share;
        Self(std::array::from_fn(|i| (channel(i) + 0.5) as u8))
    }

    /// Blends it into a pixel, of which it covers `coverage` 255ths.
    #[inline]
    pub(super) fn lay_on(self, pixel: &mut [u8; 4], coverage: u8) {
        let share = u32::from(self.0[3]) * u32::from(coverage);
        for (under, over) in pixel.iter_mut().zip(self.0).take(3) {
            *under = ((u32::from(*under) * (65025 - share) + u32::from(over) * share + 32512) / 65025) as u8;
        }
    }
}

/// Colours at even steps from low ground to high.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tint(pub &'static [u32]);

impl Tint {
    /// Green bottomland to pale upland.
    pub const LOWLAND: Self = Self(&[0x7fae83, 0x9fc08c, 0xc4d29a, 0xe3dfac, 0xecd7a4, 0xe3c195, 0xe9d2b8]);
    /// Forest, rock and snow.
    pub const MOUNTAIN: Self =
        Self(&[0x6f9f78, 0x98b983, 0xc9cd96, 0xddc795, 0xc9a888, 0xbfb0a8, 0xe2dfe0, 0xffffff]);

    /// The colour a share of the way up, from 0 to 1.
    pub fn at(self, share: f32) -> Colour {
        let last = self.0.len() - 1;
        let steps = share.clamp(0.0, 1.0) * last as f32;
        let below = steps as usize;
        Colour::hex(self.0[below]).mix(Colour::hex(self.0[last.min(below + 1)]), steps - below as f32)
    }
}
