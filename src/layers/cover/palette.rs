//! The colours and the trees of each palette.

use super::Layer;
use crate::settings::Palette;

/// A palette's colours, in sRGB.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Colours {
    /// Two tones for each of [`Layer::ALL`].
    pub layers: [[[u8; 3]; 2]; Layer::ALL.len()],
    /// Shallow water, and deep.
    pub water: [[u8; 3]; 2],
    /// How plainly the beds show, from 0 to 1.
    pub banding: f32,
    pub(super) tree_m: f32,
    /// The share of the trees that are conifers.
    pub(super) conifers: f32,
}

impl Colours {
    pub(super) fn of(palette: Palette) -> Self {
        const SNOW: [u32; 2] = [0xdfe3ea, 0xf0f2f5];
        // Rock, scree, soil, grass, forest, sand, snow and wetland.
        let (layers, water, banding, tree_m, conifers) = match palette {
            Palette::Prairie => (
                [
                    [0x77705f, 0xa39a85],
                    [0x857c69, 0x9c9380],
                    [0x6b5840, 0x8a7655],
                    [0x536d35, 0x8b8c4b],
                    [0x2d4524, 0x44592b],
                    [0x9b8c69, 0xb5a782],
                    SNOW,
                    [0x3f5236, 0x77713f],
                ],
                [0x4c6a58, 0x1d3c4c],
                0.6,
                14.0,
                0.05,
            ),
            Palette::Desert => (
                [
                    [0x744833, 0xb39472],
                    [0x6c5646, 0x947a5f],
                    [0x7c5c44, 0xa08a6a],
                    [0x626442, 0x877f58],
                    [0x434d31, 0x5c603c],
                    [0x9f8c6c, 0xbfb194],
                    SNOW,
                    [0x55663a, 0x7c7d48],
                ],
                [0x5a6f55, 0x274843],
                1.0,
                4.0,
                0.1,
            ),
            Palette::Moor => (
                [
                    [0x55534f, 0x827e77],
                    [0x6a665f, 0x858078],
                    [0x4d4032, 0x6a5943],
                    [0x536636, 0x75663f],
                    [0x253b26, 0x394d2b],
                    [0x8a8068, 0xa59b80],
                    SNOW,
                    [0x4c5434, 0x766c3c],
                ],
                [0x3b5049, 0x15293a],
                0.35,
                14.0,
                0.7,
            ),
            Palette::Alpine => (
                [
                    [0x56524e, 0x8b857c],
                    [0x6d6963, 0x8a867f],
                    [0x5d5040, 0x7a6c55],
                    [0x4b6333, 0x757347],
                    [0x203724, 0x344b29],
                    [0x8b867a, 0xa8a394],
                    SNOW,
                    [0x465e36, 0x6a6f3e],
                ],
                [0x4a7f7a, 0x153e52],
                0.45,
                18.0,
                0.92,
            ),
            Palette::Tropical => (
                [
                    [0x453c35, 0x74655a],
                    [0x5e5246, 0x786a5a],
                    [0x6e4630, 0x8f6240],
                    [0x486a31, 0x76843f],
                    [0x213f21, 0x3a5628],
                    [0xc2b48e, 0xdcd2b2],
                    SNOW,
                    [0x35582f, 0x5a7238],
                ],
                [0x3fa59b, 0x0d3f66],
                0.45,
                17.0,
                0.0,
            ),
        };
        let rgb = |hex: u32| [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8];
        Self { layers: layers.map(|tones| tones.map(rgb)), water: water.map(rgb), banding, tree_m, conifers }
    }
}
