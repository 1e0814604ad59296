//! A file's own numbers, and the choice of reader.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use bytemuck::Zeroable;

use super::{Hints, ascii, exr, geotiff, png, raw};
use crate::error::{Error, Result, refuse};
use crate::io::input::unreadable;
use crate::io::sidecar::Sidecar;
use crate::io::{Place, in_file};
use crate::{Raster, raster};

/// What means no data in a file that declares nothing else.
pub(super) const USUAL_NODATA: f64 = -9999.0;

/// A grid as its file holds it, north row first, with NaN for no data.
pub(super) struct Stored {
    pub kind: String,
    pub cells: Raster<f64>,
    pub values: Values,
    pub place: Option<Place>,
}

/// What the numbers mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Values {
    /// Real heights, in a unit of so many metres if the file names one.
    Heights { unit_m: Option<f64> },
    /// Shades from black at 0 to `white`.
    Shades { white: f64 },
}

impl Stored {
    /// Reads a file by its first bytes or, if its kind has no signature, by its extension.
    pub fn read(path: &Path, hints: &Hints) -> Result<Self> {
        if std::fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            refuse!("it is not a file");
        }
        let mut file = open(path)?;
        let length = file.get_ref().metadata().map_err(unreadable)?.len();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut stored = match (extension.as_str(), file.fill_buf().map_err(unreadable)?) {
            (_, []) => refuse!("the file is empty"),
            ("hgt", _) => raw::read_hgt(file, length, path)?,
            ("raw" | "r16" | "r32", _) => raw::read(file, length, &extension, hints.raw_size)?,
            (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => geotiff::read(path, length)?,
            (_, [0x89, b'P', b'N', b'G', ..]) => png::read(file, length)?,
            (_, [0x76, 0x2f, 0x31, 0x01, ..]) => exr::read(file, length)?,
            (_, start) if extension == "asc" || ascii::starts_grid(start) => ascii::read(file, length, path)?,
            _ => refuse!("it is not a GeoTIFF, ESRI ASCII grid, .hgt, PNG, EXR, .raw, .r16 or .r32 file"),
        };
        if let Some(nodata) = hints.nodata {
            stored.blank(|value| value as f32 == nodata as f32);
        }
        if let Values::Heights { .. } = stored.values {
            // Files often use these marks without declaring them, and no ground has such heights.
            let marks = [-32768.0, -32767.0, 32767.0, -99999.0];
            stored.blank(|value| value.abs() > 3e4 && (value.abs() > 1e30 || marks.contains(&value)));
        }
        if hints.south_first && stored.place.is_none() {
            flip_rows(&mut stored.cells);
        }
        Ok(stored)
    }

    /// A picture of floats. Between −2 and 2 they are shades, and otherwise metres.
    pub fn floats(kind: String, cells: Raster<f64>) -> Self {
        let mut stored = Self { kind, cells, values: Values::Shades { white: 1.0 }, place: None };
        stored.blank(|value| value.abs() > 1e30 || value == USUAL_NODATA);
        if stored.cells.cells().iter().any(|value| value.abs() > 2.0) {
            stored.values = Values::Heights { unit_m: None };
        }
        stored
    }

    /// A picture whose cells are 8-bit colours packed as `0xrrggbb`: grey, or Terrain-RGB.
    pub fn colours(format: &str, mut cells: Raster<f64>) -> Result<Self> {
        let all =
            |test: fn(u32) -> bool| cells.cells().iter().all(|cell| cell.is_nan() || test(*cell as u32));
        let metres = Values::Heights { unit_m: Some(1.0) };
        // In Terrain-RGB, a red of 3 would be higher than any mountain.
        let (kind, values, decode): (_, _, fn(f64) -> f64) = if all(|rgb| rgb == (rgb & 0xff) * 0x01_01_01) {
            ("8-bit grey", Values::Shades { white: 255.0 }, |rgb| rgb / 65793.0)
        } else if all(|rgb| rgb < 0x03_00_00) {
            ("Terrain-RGB", metres, |rgb| (rgb - 100_000.0) / 10.0)
        } else {
            refuse!("it is a colour picture, but not Terrain-RGB: save the heights as grey");
        };
        cells.cells_mut().iter_mut().for_each(|cell| *cell = decode(*cell));
        Ok(Self { kind: format!("{format}, {kind}"), cells, values, place: None })
    }

    /// Takes scale, place and nodata from the `import.json` that `quell export` wrote beside a file.
    pub fn apply_sidecar(&mut self, path: &Path, sidecar: Sidecar, hints: &mut Hints) -> Result<()> {
        if self.place.is_some() || self.cells.size() != (sidecar.width, sidecar.height) {
            return Ok(());
        }
        self.kind += ", with import.json";
        match self.values {
            Values::Shades { white } if white > 1.0 => {
                hints.range_m = hints.range_m.or(Some((sidecar.min_m, sidecar.max_m)));
            }
            _ => self.values = Values::Heights { unit_m: Some(1.0) },
        }
        if sidecar.has_holes {
            let path = path.with_file_name(Sidecar::HOLES);
            let holes = in_file(&path, || Self::read(&path, &Hints::default()))?.cells;
            if holes.size() != self.cells.size() {
                refuse!("{} is not of its size", Sidecar::HOLES);
            }
            let pairs = self.cells.cells_mut().iter_mut().zip(holes.cells());
            pairs.filter(|(_, hole)| **hole > 0.0).for_each(|(cell, _)| *cell = f64::NAN);
        }
        self.place = Some(sidecar.place);
        Ok(())
    }

    fn blank(&mut self, is_nodata: impl Fn(f64) -> bool) {
        self.cells.cells_mut().iter_mut().filter(|cell| is_nodata(**cell)).for_each(|cell| *cell = f64::NAN);
    }
}

pub(super) fn open(path: &Path) -> Result<BufReader<File>> {
    Ok(BufReader::with_capacity(1 << 16, File::open(path).map_err(unreadable)?))
}

/// A raster of zeros, once its size has passed the limit.
pub(super) fn allocate<T: Zeroable>(width: usize, height: usize) -> Result<Raster<T>> {
    raster::check_size(width, height)?;
    raster::check_memory((width, height), size_of::<T>())?;
    Ok(Raster::new(width, height, bytemuck::zeroed_vec(width * height)))
}

/// Refuses a size past the limit, or one that the file is too short to hold at its best compression.
pub(super) fn check_claim((width, height): (usize, usize), bytes: u64, most_cells_a_byte: u64) -> Result<()> {
    raster::check_size(width, height)?;
    if (width * height) as u64 > bytes.saturating_mul(most_cells_a_byte) {
        refuse!("the file is truncated: {bytes} bytes cannot hold {width}x{height} cells");
    }
    Ok(())
}

/// The error for a file that a decoder rejects.
pub(super) fn damaged(format: &str, cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("this {format} is truncated, damaged or of a rare kind: {cause}"))
}

pub(super) fn flip_rows(cells: &mut Raster<f64>) {
    let width = cells.width();
    cells.cells_mut().reverse();
    cells.cells_mut().chunks_mut(width).for_each(<[f64]>::reverse);
}
