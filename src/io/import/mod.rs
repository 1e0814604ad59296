//! Reading other tools' heightmaps, as starting ground or as maps.
//!
//! `source` picks a reader, which gives a `Stored` grid: the file's own numbers, and whatever it and its
//! companions say about them. [`Heightmap::read`] settles units and scale from those and the [`Hints`], and
//! [`Heightmap::to_ground`] makes square cells with no inner voids.

mod archive;
mod ascii;
mod bil;
mod colours;
mod companions;
mod exr;
mod geotiff;
mod ground;
mod maps;
mod picture;
mod raw;
mod scale;
mod source;
mod stored;
mod tiff_cells;
mod tiff_decoder;
mod tiles;
mod xyz;

use std::path::Path;

pub use self::colours::Encoding;
pub use self::ground::{Fit, StartingGround};
use self::stored::Stored;
pub(super) use self::tiff_cells::read_own as read_own_geotiff;
use self::tiles::Mosaic;
use super::sidecar::Sidecar;
use super::{Place, in_file};
use crate::Raster;
use crate::error::{Result, refuse};

const GRID_EXTENSIONS: &[&str] =
    &["tif", "tiff", "asc", "hgt", "flt", "bil", "bip", "bsq", "xyz", "exr", "raw", "r16", "r32"];
const PICTURE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "bmp", "webp"];

/// The extensions of the files that are read, for a file dialog.
pub fn extensions() -> Vec<&'static str> {
    [GRID_EXTENSIONS, PICTURE_EXTENSIONS, &["zip", "gz"]].concat()
}

/// Whether a file is read as RAW, which says nothing of its own byte order or sign.
pub fn is_raw(path: &Path) -> bool {
    ["raw", "r16", "r32"].contains(&source::extension(path).as_str())
}

/// What a file may leave unsaid. Each field is a flag, and wins over the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    /// `--cell-m`: the side of a cell on the ground.
    pub cell_m: Option<f64>,
    /// `--range`: the heights of an image's black and white, in metres.
    pub range_m: Option<(f64, f64)>,
    /// `--cell-unit`: the unit of the file's cell size.
    pub cell_unit: Option<CellUnit>,
    /// `--height-unit`: the unit of its heights.
    pub height_unit: Option<HeightUnit>,
    /// `--nodata`: a further stored value that means no data.
    pub nodata: Option<f64>,
    /// `--raw-size`: columns and rows of a RAW file that is not square.
    pub raw_size: Option<(u32, u32)>,
    /// `--south-first`: an image's first row is its southernmost.
    pub south_first: bool,
    /// `--big-endian` or `--little-endian`: the byte order of a RAW file.
    pub is_big_endian: Option<bool>,
    /// `--signed` or `--unsigned`: whether a 16-bit RAW file holds heights that may be negative, or shades.
    pub is_signed: Option<bool>,
    /// `--encoding`: how a colour picture codes its heights.
    pub encoding: Option<Encoding>,
    /// The file holds a map's factors, which are never negative, and not heights.
    pub is_map: bool,
}

/// The unit of a file's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum CellUnit {
    /// Metres on the ground
    #[cfg_attr(feature = "cli", value(aliases = ["meters", "m"]))]
    Metres,
    /// Feet on the ground
    Feet,
    /// Degrees of longitude and latitude
    Degrees,
}

/// The unit of a file's heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum HeightUnit {
    /// Metres
    #[cfg_attr(feature = "cli", value(aliases = ["meters", "m"]))]
    Metres,
    /// Feet of 0.3048 m
    Feet,
}

/// An elevation file as stored, before any resampling.
#[derive(Clone, Debug)]
pub struct Heightmap {
    /// What kind of file it is, in words.
    pub kind: String,
    /// Heights in metres, or the stored numbers while their scale is [missing](Self::missing).
    /// NaN is no data.
    pub heights: Raster<f64>,
    /// A cell's size on the ground, east–west and north–south, at the middle of the file.
    pub cell_m: Option<[f64; 2]>,
    /// Where it lies.
    pub place: Option<Place>,
    /// What must still be given before it can be eroded.
    pub missing: Vec<Missing>,
}

/// A fact that a file leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// [`Hints::cell_m`].
    CellSize,
    /// [`Hints::cell_unit`], or else [`Hints::cell_m`].
    CellUnit,
    /// [`Hints::range_m`].
    Range,
    /// [`Hints::height_unit`].
    HeightUnit,
}

impl Missing {
    /// What is open, and the flag that settles it.
    pub fn advice(self) -> &'static str {
        match self {
            Self::CellSize => "it has no cell size: give --cell-m M",
            Self::CellUnit => {
                "its cell size may be in degrees, and nothing says: \
                 give --cell-unit degrees, --cell-unit metres or --cell-m M"
            }
            Self::Range => "it has no height scale: give --range LOW:HIGH, the metres of black and white",
            Self::HeightUnit => {
                "its cells are in feet, and its heights have no unit: give --height-unit feet or metres"
            }
        }
    }
}

/// Figures of the cells that have data.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Summary {
    /// The lowest, or NaN if no cell has data.
    pub min_m: f64,
    /// The highest.
    pub max_m: f64,
    /// The mean.
    pub mean_m: f64,
    /// How many cells have none.
    pub nodata_cells: usize,
}

impl Summary {
    /// Sums up heights, of which NaN is no data.
    pub fn of(heights: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high, mut sum) = (f64::INFINITY, f64::NEG_INFINITY, 0.0);
        let (mut cells, mut nodata_cells) = (0_usize, 0);
        for height in heights {
            if height.is_nan() {
                nodata_cells += 1;
                continue;
            }
            low = if height < low { height } else { low };
            high = if height > high { height } else { high };
            sum += height;
            cells += 1;
        }
        let (min_m, max_m) = if cells == 0 { (f64::NAN, f64::NAN) } else { (low, high) };
        Self { min_m, max_m, mean_m: sum / cells as f64, nodata_cells }
    }
}

impl Heightmap {
    /// Reads a file of any kind. Errors name it.
    pub fn read(path: &Path, hints: &Hints) -> Result<Self> {
        let tile = Self::read_heights(path, hints)?;
        in_file(path, || tile.measured(hints))
    }

    /// Reads adjacent tiles of one grid as one heightmap, in any order. Ground that none covers has no data.
    pub fn read_tiles(paths: &[impl AsRef<Path>], hints: &Hints) -> Result<Self> {
        match paths {
            [] => refuse!("no heightmap is given"),
            [only] => return Self::read(only.as_ref(), hints),
            _ => {}
        }
        let (mut mosaic, mut kinds, mut missing) = (Mosaic::default(), Vec::new(), Vec::new());
        for path in paths.iter().map(AsRef::as_ref) {
            let tile = Self::read_heights(path, hints)?;
            mosaic.add(path, tile.heights, tile.place)?;
            kinds.extend((!kinds.contains(&tile.kind)).then_some(tile.kind));
            for open in tile.missing {
                missing.extend((!missing.contains(&open)).then_some(open));
            }
        }
        let (heights, place) = mosaic.join()?;
        let kind = format!("{} tiles: {}", paths.len(), kinds.join("; "));
        Self { kind, heights, cell_m: None, place: Some(place), missing }.measured(hints)
    }

    /// A file's heights in metres. Its cells are not yet [measured](Self::measured).
    fn read_heights(path: &Path, hints: &Hints) -> Result<Self> {
        let sidecar = Sidecar::beside(path)?;
        in_file(path, || {
            let mut hints = hints.clone();
            if let Some(sidecar) = sidecar.as_ref().filter(|_| is_raw(path)) {
                hints.raw_size = hints.raw_size.or(Some((sidecar.width as u32, sidecar.height as u32)));
                hints.south_first |= sidecar.south_row_first;
                hints.is_big_endian.get_or_insert(false);
                hints.is_signed.get_or_insert(false);
            }
            let mut stored = Stored::read(path, &hints)?;
            if let Some(sidecar) = sidecar {
                stored.apply_sidecar(path, sidecar, &mut hints)?;
            }
            Self::in_metres(stored, &hints)
        })
    }

    /// The lowest, highest and mean heights.
    pub fn summary(&self) -> Summary {
        Summary::of(self.heights.cells().iter().copied())
    }
}
