//! Who an export is for, and the grids that each takes.

use super::gltf;
use crate::error::{Result, refuse};
use crate::raster::MAX_SIDE;

/// Who an export is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Target {
    /// A 16-bit PNG of a landscape size, with masks
    Unreal,
    /// A 16-bit RAW, south row first, with masks
    Unity,
    /// A float EXR for Terrain3D, with masks
    Godot,
    /// A coloured mesh, with any water, trails and nodes
    Gltf,
    /// A board as a hexagonal map
    Tiled,
    /// Creeks, trails, nodes and the like as vectors
    Geojson,
    /// Float32 heights and masks, in their place on Earth
    Geotiff,
}

impl Target {
    /// Every target.
    pub const ALL: [Self; 7] =
        [Self::Unreal, Self::Unity, Self::Godot, Self::Gltf, Self::Tiled, Self::Geojson, Self::Geotiff];

    /// Its name in `--to`.
    pub fn name(self) -> &'static str {
        ["unreal", "unity", "godot", "gltf", "tiled", "geojson", "geotiff"][self as usize]
    }

    /// The memory that making its files takes, at the least.
    pub(super) fn least_bytes_a_sample(self) -> usize {
        match self {
            Self::Tiled | Self::Geojson => 4,
            Self::Geotiff => 8,
            Self::Unreal | Self::Unity | Self::Godot => 11,
            Self::Gltf => 64,
        }
    }

    /// The only sides that it takes, if it is square.
    pub fn sides(self) -> Option<&'static [usize]> {
        match self {
            Self::Unreal => Some(&[127, 253, 505, 1009, 2017, 4033, 8129]),
            Self::Unity => Some(&[33, 65, 129, 257, 513, 1025, 2049, 4097]),
            _ => None,
        }
    }
}

/// How to export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Who it is for.
    pub target: Target,
    /// Doublings of [`detail`](crate::layers::detail).
    pub detail: u32,
    /// Samples along the longer side. By default, enough to keep every cell.
    pub size: Option<usize>,
    /// For a square target, cut the longer side instead of padding the shorter.
    pub crop: bool,
}

impl Options {
    /// A target's defaults.
    pub fn new(target: Target) -> Self {
        Self { target, detail: 0, size: None, crop: false }
    }

    /// Refuses what a target cannot take. [`export`](super::export) does this first.
    pub fn check(&self) -> Result<()> {
        let (name, sides) = (self.target.name(), self.target.sides());
        let most = if self.target == Target::Gltf { gltf::MAX_SIDE } else { MAX_SIDE };
        match (self.size, sides) {
            (Some(size), Some(sides)) if !sides.contains(&size) => {
                refuse!("--size is {size}, but {name} takes only {sides:?}")
            }
            (Some(_), _) if matches!(self.target, Target::Tiled | Target::Geojson) => {
                refuse!("{name} has no grid of samples, so leave out --size")
            }
            (Some(size), _) if !(2..=most).contains(&size) => {
                refuse!("--size is {size}, but {name} takes 2 to {most}")
            }
            (_, None) if self.crop => refuse!("{name} need not be square, so leave out --crop"),
            _ => Ok(()),
        }
    }
}
