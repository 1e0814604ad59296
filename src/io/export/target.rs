//! Who an export is for, and what each takes.

use std::path::Path;

use super::gltf;
use super::tiling::{MOST_TILE_SIDE, MOST_TILES};
use crate::error::{Result, refuse};
use crate::io::Place;
use crate::io::import::{Heightmap, Hints};
use crate::pipeline::sweep::Shard;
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
    /// A textured mesh, with any water, trails and nodes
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

    /// Whether it is a heightmap with pictures beside it, and so can be cut into tiles.
    pub fn takes_tiles(self) -> bool {
        !matches!(self, Self::Gltf | Self::Tiled | Self::Geojson)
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
    /// For a target with [sides of its own](Target::sides) it is each tile's. By default, enough to keep every cell.
    pub size: Option<usize>,
    /// The rows of such a target. By default, as many as `size`.
    pub rows: Option<usize>,
    /// Where the target's shape is not the ground's, cut one side instead of padding the other.
    pub crop: bool,
    /// For a GeoTIFF, the grid to write it on.
    pub like: Option<Overlay>,
    /// The tiles along each side, if the heightmap and its pictures are to be cut into any.
    pub tiles: Option<usize>,
    /// Whether tiles lie side by side, and do not share their edges.
    pub abut: bool,
    /// The part of the tiles to make, if not all.
    pub shard: Option<Shard>,
    /// The most that a mesh may stray from the samples. By default, a quarter of their spacing, or less on gentle land.
    pub mesh_error_m: Option<f64>,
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
        Self {
            target,
            detail: 0,
            size: None,
            rows: None,
            crop: false,
            like: None,
            tiles: None,
            abut: false,
            shard: None,
            mesh_error_m: None,
        }
    }

    /// Refuses what a target cannot take. [`export`](super::export) does this first.
    pub fn check(&self) -> Result<()> {
        let (name, sides) = (self.target.name(), self.target.sides());
        self.check_tiles()?;
        match self.mesh_error_m {
            Some(_) if self.target != Target::Gltf => {
                refuse!("--mesh-error is for a mesh, so use it with --to gltf")
            }
            Some(metres) if !(0.0..=1e4).contains(&metres) => {
                refuse!("--mesh-error is {metres}, but must be from 0 to 10000 m")
            }
            _ => {}
        }
        let most = match self.tiles {
            Some(count) => count * (MOST_TILE_SIDE - 1) + 1,
            None if self.target == Target::Gltf => gltf::MAX_SIDE,
            None => MAX_SIDE,
        };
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

    fn check_tiles(&self) -> Result<()> {
        match self.tiles {
            None if self.abut || self.shard.is_some() => {
                refuse!("--abut and --shard are for tiles, so give --tiles N too")
            }
            Some(_) if !self.target.takes_tiles() => {
                refuse!("{} has no heightmap to cut, so leave out --tiles", self.target.name())
            }
            Some(_) if self.like.is_some() => {
                refuse!("--like writes one file on another's grid, so leave out --tiles")
            }
            Some(count) if !(1..=MOST_TILES).contains(&count) => {
                refuse!("--tiles is {count}, but must be from 1 to {MOST_TILES}")
            }
            Some(_) if self.abut && self.target == Target::Unity => {
                refuse!("Unity's tiles must share their edges, so leave out --abut")
            }
            _ => Ok(()),
        }
    }
}
