//! A file's own numbers, and what it says of them.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::Hints;
use crate::error::{Error, Result, refuse};
use crate::io::input::unreadable;
use crate::io::output::newest;
use crate::io::sidecar::Sidecar;
use crate::io::{Place, in_file};
use crate::{Raster, raster};

/// A grid as its file holds it, north row first, with NaN for no data.
pub(super) struct Stored {
    pub kind: String,
    pub cells: Raster<f64>,
    pub values: Values,
    pub place: Option<Place>,
    /// What turns the numbers into heights: times the first, plus the second.
    pub scale: Option<(f64, f64)>,
    /// The unit of those heights, as the file spells it.
    pub unit: Option<String>,
}

/// What the numbers mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Values {
    /// Real heights.
    Heights,
    /// Real heights in whole numbers or, if the user gives a range, shades from `black` to `white`.
    Whole { black: f64, white: f64 },
    /// Shades from black at 0 to `white`.
    Shades { white: f64 },
    /// Floats of a picture: shades from 0 to 1 if all lie between −2 and 2 and it has no place, or else heights.
    Floats,
}

impl Values {
    /// The values of integers of some bits, in a file that is meant to hold heights.
    pub fn whole(bits: u8, is_signed: bool) -> Self {
        let span = f64::from(bits).exp2();
        let black = if is_signed { -span / 2.0 } else { 0.0 };
        if bits <= 16 { Self::Whole { black, white: black + span - 1.0 } } else { Self::Heights }
    }
}

impl Stored {
    pub fn new(kind: impl Into<String>, cells: Raster<f64>, values: Values) -> Self {
        Self { kind: kind.into(), cells, values, place: None, scale: None, unit: None }
    }

    pub fn in_metres(self) -> Self {
        Self { values: Values::Heights, unit: Some("m".into()), ..self }
    }

    /// Takes a place whose southward step may be negative, and turns the rows if it is.
    pub fn put_at(&mut self, mut place: Place) -> Result<()> {
        if place.step[1] < 0.0 {
            flip_rows(&mut self.cells);
            place.step[1] = -place.step[1];
            place.corner[1] += place.step[1] * self.cells.height() as f64;
        }
        place.check()?;
        self.place = Some(place);
        Ok(())
    }

    /// Blanks the cells that hold no data, and then scales the rest. No value is left [`Values::Floats`].
    pub fn resolve(&mut self, hints: &Hints) {
        hints.nodata.into_iter().for_each(|nodata| self.blank(nodata));
        let is_shades = match self.values {
            Values::Shades { .. } => self.scale.is_none(),
            Values::Whole { .. } => self.scale.is_none() && hints.range_m.is_some(),
            Values::Heights | Values::Floats => false,
        };
        if !is_shades {
            self.blank_undeclared();
        }
        if let Some((scale, offset)) = self.scale.take() {
            self.cells.cells_mut().par_iter_mut().for_each(|cell| *cell = *cell * scale + offset);
            self.values = Values::Heights;
        }
        if self.values == Values::Floats {
            let is_heights = self.place.is_some() && hints.range_m.is_none();
            let is_heights = is_heights || self.cells.cells().iter().any(|value| value.abs() > 2.0);
            self.values = if is_heights { Values::Heights } else { Values::Shades { white: 1.0 } };
        }
        if hints.south_first && self.place.is_none() {
            flip_rows(&mut self.cells);
        }
    }

    /// Blanks a value, which may have been rounded to single precision on its way into the file or its header.
    pub fn blank(&mut self, nodata: f64) {
        self.blank_if(|value| value as f32 == nodata as f32);
    }

    /// Files often mark no data with a value that they do not declare. It gives itself away by lying far
    /// from all the others.
    fn blank_undeclared(&mut self) {
        const MARKS: [f64; 6] = [-9999.0, -32768.0, -32767.0, 32767.0, 65535.0, -99999.0];
        let is_wild = |value: f64| value.abs() > 1e30;
        let is_marked = |value: f64| value.abs() >= 9999.0 && (is_wild(value) || MARKS.contains(&value));
        let blocks = || self.cells.cells().par_chunks(1 << 14);
        if !blocks().any(|block| block.iter().any(|&value| is_marked(value))) {
            return;
        }
        let is_near = |mark: f64, value: f64| (value - mark).abs() < 0.05 * mark.abs() && !is_marked(value);
        let is_alone = |mark: &f64| !blocks().any(|block| block.iter().any(|&value| is_near(*mark, value)));
        let alone = Vec::from_iter(MARKS.into_iter().filter(is_alone));
        self.blank_if(|value| is_marked(value) && (is_wild(value) || alone.contains(&value)));
    }

    fn blank_if(&mut self, is_nodata: impl Fn(f64) -> bool + Sync) {
        self.cells.cells_mut().par_chunks_mut(1 << 14).for_each(|block| {
            block.iter_mut().filter(|cell| is_nodata(**cell)).for_each(|cell| *cell = f64::NAN);
        });
    }

    /// Blanks the cells at which a mask of the same size says so.
    pub fn blank_where<T: Copy>(&mut self, mask: &Raster<T>, is_nodata: impl Fn(T) -> bool) -> Result<()> {
        if mask.size() != self.cells.size() {
            refuse!("the mask is not of the heights' size");
        }
        let pairs = self.cells.cells_mut().iter_mut().zip(mask.cells());
        pairs.filter(|(_, mark)| is_nodata(**mark)).for_each(|(cell, _)| *cell = f64::NAN);
        Ok(())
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
            _ => (self.values, self.unit) = (Values::Heights, Some("m".into())),
        }
        if sidecar.has_holes {
            let path = path.with_file_name(Sidecar::HOLES);
            in_file(&path, || {
                self.blank_where(&Self::read(&path, &Hints::default())?.cells, |hole| hole > 0.0)
            })?;
        }
        self.place = Some(sidecar.place);
        Ok(())
    }
}

pub(super) fn open(path: &Path) -> Result<BufReader<File>> {
    Ok(BufReader::with_capacity(1 << 16, File::open(newest(path)).map_err(unreadable)?))
}

pub(super) fn length(file: &BufReader<File>) -> Result<u64> {
    Ok(file.get_ref().metadata().map_err(unreadable)?.len())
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

fn flip_rows(cells: &mut Raster<f64>) {
    let width = cells.width();
    cells.cells_mut().reverse();
    cells.cells_mut().chunks_mut(width).for_each(<[f64]>::reverse);
}
