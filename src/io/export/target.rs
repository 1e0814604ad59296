//! Who an export is for, and the grids that each takes.

use std::path::Path;

use super::scene::{Grid, Scene};
use super::{gltf, godot};
use crate::error::{Result, refuse};
use crate::io::Place;
use crate::io::import::{Heightmap, Hints};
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
    /// A plain 16-bit PNG of any size, with masks
    Png,
    /// A plain 16-bit RAW of any size, north row first, with masks
    Raw,
}

impl Target {
    /// Every target.
    pub const ALL: [Self; 9] = {
        use Target::*;
        [Unreal, Unity, Godot, Gltf, Tiled, Geojson, Geotiff, Png, Raw]
    };

    /// Its name in `--to`.
    pub fn name(self) -> &'static str {
        ["unreal", "unity", "godot", "gltf", "tiled", "geojson", "geotiff", "png", "raw"][self as usize]
    }

    /// The memory that making its files takes, at the least.
    pub(super) fn least_bytes_a_sample(self) -> usize {
        match self {
            Self::Tiled | Self::Geojson => 4,
            Self::Geotiff => 8,
            Self::Unreal | Self::Unity | Self::Godot | Self::Png | Self::Raw => 11,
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

    /// Whether it takes any columns and rows that the user gives.
    pub fn takes_any_shape(self) -> bool {
        matches!(self, Self::Png | Self::Raw)
    }
}

/// How to export.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// Who it is for.
    pub target: Target,
    /// Doublings of [`detail`](crate::layers::detail).
    pub detail: u32,
    /// Samples along the longer side, or the columns of a target that [takes any shape](Target::takes_any_shape).
    /// By default, enough to keep every cell.
    pub size: Option<usize>,
    /// The rows of such a target. By default, as many as `size`.
    pub rows: Option<usize>,
    /// Where the target's shape is not the ground's, cut one side instead of padding the other.
    pub crop: bool,
    /// For a GeoTIFF, the grid to write it on.
    pub like: Option<Overlay>,
}

/// The grid of a georeferenced file, which an export is to overlay cell for cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    pub(super) size: (usize, usize),
    pub(super) place: Place,
}

impl Overlay {
    /// The grid of a heightmap, or of several adjacent tiles, read with the hints that it needs as an input.
    pub fn of(files: &[impl AsRef<Path>], hints: &Hints) -> Result<Self> {
        match Heightmap::read_tiles(files, hints)? {
            Heightmap { place: Some(place), heights, .. } => Ok(Self { size: heights.size(), place }),
            _ => {
                refuse!("{} has no coordinates: give its size as --size instead", files[0].as_ref().display())
            }
        }
    }
}

impl Options {
    /// A target's defaults.
    pub fn new(target: Target) -> Self {
        Self { target, detail: 0, size: None, rows: None, crop: false, like: None }
    }

    /// Refuses what a target cannot take. [`export`](super::export) does this first.
    pub fn check(&self) -> Result<()> {
        let (name, sides) = (self.target.name(), self.target.sides());
        let most = if self.target == Target::Gltf { gltf::MAX_SIDE } else { MAX_SIDE };
        if self.like.is_some() && (self.target != Target::Geotiff || self.size.is_some()) {
            refuse!("--like gives the grid of a GeoTIFF, so use it with --to geotiff and no --size");
        }
        let wild = self.size.into_iter().chain(self.rows).find(|side| !(2..=most).contains(side));
        match (self.size, sides, wild) {
            (Some(size), Some(sides), _) if !sides.contains(&size) => {
                refuse!(
                    "--size is {size}, but {name} takes only {sides:?}; --to png and --to raw take any size"
                )
            }
            (Some(_), ..) if matches!(self.target, Target::Tiled | Target::Geojson) => {
                refuse!("{name} has no grid of samples, so leave out --size")
            }
            (.., Some(side)) => refuse!("--size is {side}, but {name} takes 2 to {most}"),
            (size, None, _) if self.crop && !(self.target.takes_any_shape() && size.is_some()) => {
                refuse!("this {name} keeps the ground's shape, so leave out --crop")
            }
            _ => Ok(()),
        }
    }

    /// The grid to sample a scene on, and whether the scene is `whole` on it, `padded` or `cropped`.
    pub(super) fn grid(&self, scene: &dyn Scene) -> (Grid, &'static str) {
        let natural = scene.grid();
        let long = natural.size.0.max(natural.size.1);
        let shape = match (self.target, self.target.sides(), self.size) {
            (_, Some(_), Some(side)) => (side, side),
            (_, Some(sides), None) => {
                // A region's finest detail looks better shrunk than stretched. Other cells are all kept, or nearly.
                let least =
                    if self.detail > 0 && scene.board().is_none() { 7 * long / 10 } else { 19 * long / 20 };
                let side = *sides.iter().find(|&&side| side >= least).unwrap_or(&sides[sides.len() - 1]);
                (side, side)
            }
            (target, _, Some(columns)) if target.takes_any_shape() => (columns, self.rows.unwrap_or(columns)),
            (Target::Godot, _, size) => {
                let grid = natural.resized(size.unwrap_or(godot::default_side(&natural)));
                let padded = godot::padded(grid);
                return (padded, if padded == grid { "whole" } else { "padded" });
            }
            (Target::Gltf | Target::Tiled | Target::Geojson, _, size) => {
                return (natural.resized(size.unwrap_or(scene.mesh_side())), "whole");
            }
            (.., size) => return (natural.resized(size.unwrap_or(long)), "whole"),
        };
        let is_alike = (shape.0 - 1) * (natural.size.1 - 1) == (shape.1 - 1) * (natural.size.0 - 1);
        let fit = if self.crop { "cropped" } else { "padded" };
        (natural.fitted(shape, self.crop), if is_alike { "whole" } else { fit })
    }
}
