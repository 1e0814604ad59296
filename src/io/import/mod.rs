//! Reading other tools' heightmaps, as starting ground or as maps.
//!
//! A reader gives a `Stored` grid: the file's own numbers, and whatever it says about them.
//! [`Heightmap::read`] settles units and scale from the file, its sidecar and the [`Hints`], and
//! [`Heightmap::to_ground`] makes square cells with no inner voids.

mod ascii;
mod exr;
mod feet;
mod geotiff;
mod ground;
mod keys;
mod maps;
mod png;
mod raw;
mod stored;

use std::path::Path;

use self::stored::{Stored, Values};
pub(super) use self::{geotiff::read_own as read_own_geotiff, keys::system_name};
pub use self::{
    ground::{Fit, StartingGround},
    maps::read_map,
};
use super::sidecar::Sidecar;
use super::{Place, in_file};
use crate::Raster;
use crate::error::{Result, refuse};

/// The extensions of the files that are read, for a file dialog.
pub const EXTENSIONS: &[&str] = &["tif", "tiff", "asc", "hgt", "png", "exr", "raw", "r16", "r32"];

const FOOT_M: f64 = 0.3048;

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
        let sidecar = Sidecar::beside(path)?;
        in_file(path, || {
            let mut hints = hints.clone();
            if let Some(sidecar) = &sidecar {
                hints.raw_size = hints.raw_size.or(Some((sidecar.width as u32, sidecar.height as u32)));
                hints.south_first |= sidecar.south_row_first;
            }
            let mut stored = Stored::read(path, &hints)?;
            if let Some(sidecar) = sidecar {
                stored.apply_sidecar(path, sidecar, &mut hints)?;
            }
            Self::settle(stored, &hints)
        })
    }

    /// The lowest, highest and mean heights.
    pub fn summary(&self) -> Summary {
        Summary::of(self.heights.cells().iter().copied())
    }

    fn settle(stored: Stored, hints: &Hints) -> Result<Self> {
        let Stored { kind, mut cells, values, mut place } = stored;
        let mut missing = Vec::new();
        let units = place.as_mut().map(|place| keys::settle(place, cells.size(), hints.cell_unit));
        let cell_m = match (hints.cell_m, place.as_ref().zip(units)) {
            (Some(cell_m), _) => Some([cell_m; 2]),
            (None, Some((place, Some(units)))) => Some(units.ground_cell_m(place, cells.height())?),
            (None, unsettled) => {
                missing.push(if unsettled.is_some() { Missing::CellUnit } else { Missing::CellSize });
                None
            }
        };

        let (offset, scale) = match (values, hints.range_m) {
            (Values::Shades { white }, Some((low, high))) => (low, (high - low) / white),
            (Values::Shades { .. }, None) => {
                missing.push(Missing::Range);
                (0.0, 1.0)
            }
            (Values::Heights { .. }, Some(_)) => {
                refuse!("it holds real heights ({kind}), so leave out --range")
            }
            (Values::Heights { unit_m }, None) => {
                let given = hints.height_unit.map(|unit| if unit == HeightUnit::Feet { FOOT_M } else { 1.0 });
                if given.or(unit_m).is_none() && units.flatten().is_some_and(keys::Units::is_feet) {
                    missing.push(Missing::HeightUnit);
                }
                (0.0, given.or(unit_m).unwrap_or(1.0))
            }
        };
        if (offset, scale) != (0.0, 1.0) {
            cells.cells_mut().iter_mut().for_each(|cell| *cell = offset + *cell * scale);
        }
        if let Some(crs) = place.as_mut().and_then(|place| place.crs.as_mut()) {
            keys::restate(crs);
        }
        // A cell size that contradicts the file's would be lost on the way out, if the place stayed.
        let place = place.filter(|_| hints.cell_m.is_none());
        Ok(Self { kind, heights: cells, cell_m, place, missing })
    }
}
