//! Maps of the field table's inputs. Each is stretched over the whole region.

use std::path::Path;

use super::stored::{Stored, Values};
use super::{Hints, Summary};
use crate::Raster;
use crate::erosion::Field;
use crate::erosion::field::Map;
use crate::error::{Result, refuse};
use crate::io::resample::{Frame, resample};
use crate::io::{Project, in_file};

/// Reads a map of a field, as the numbers that [`Inputs::set`](crate::erosion::Inputs::set) takes.
///
/// A grey image of whole numbers runs from black to white over `range`, or else over the field's usual one.
/// Any other file holds the values themselves, unless `range` is given to stretch its values over. No data
/// changes nothing. A mask is on where it is over half-way from 0 to its greatest value.
pub fn read_map(path: &Path, field: Field, range: Option<(f64, f64)>) -> Result<Raster<f64>> {
    let Some(map) = field.spec().map else { refuse!("{} is not given as a map", field.name()) };
    in_file(path, || {
        let stored = Stored::read(path, &Hints::default())?;
        if map.is_mask { mask(stored.cells, map) } else { factors(stored, map, range) }
    })
}

fn factors(Stored { cells, values, .. }: Stored, map: Map, range: Option<(f64, f64)>) -> Result<Raster<f64>> {
    let Summary { min_m: least, max_m: most, .. } = Summary::of(cells.cells().iter().copied());
    let ((black, white), (low, high)) = match (values, range) {
        (Values::Shades { white }, Some(range)) => ((0.0, white), range),
        (Values::Shades { white }, None) if white > 1.0 => ((0.0, white), map.black_and_white),
        (Values::Heights { .. }, Some(range)) if most > least => ((least, most), range),
        _ => ((0.0, 1.0), (0.0, 1.0)),
    };
    let factor = |value: f64| (low + (value - black) / (white - black) * (high - low)) as f32;
    if let Some(wild) = [least, most].map(factor).into_iter().find(|end| !(0.0..=map.most).contains(end)) {
        refuse!(
            "it gives a factor of {wild:?}, but they run from 0 to {}: give --{}-range LOW:HIGH to stretch its values over",
            map.most,
            map.flag
        );
    }
    Ok(cells.map(|&value| if value.is_nan() { map.neutral } else { factor(value) }.into()))
}

fn mask(cells: Raster<f64>, Map { flag, .. }: Map) -> Result<Raster<f64>> {
    let most = Summary::of(cells.cells().iter().copied()).max_m;
    if most.is_nan() || most <= 0.0 {
        refuse!("it marks no {flag}: paint the {flag}s white");
    }
    Ok(cells.map(|&value| (value > most / 2.0).into()))
}

impl Project {
    /// Stretches each map to the region's size, if it has another.
    pub fn fit_maps(&mut self) {
        let size = self.size();
        for (field, map) in Field::maps() {
            if let Some(layer) = self.request.inputs.get(field).filter(|layer| layer.size() != size) {
                let fitted = if map.is_mask { fitted_mask } else { fitted_factors }(&layer.numbers(), size);
                self.inputs_mut().set(field, Some(&fitted));
            }
        }
    }
}

fn fitted_factors(map: &Raster<f64>, size: (usize, usize)) -> Raster<f64> {
    let Summary { min_m: least, max_m: most, .. } = Summary::of(map.cells().iter().copied());
    resample(map, &Frame::spanning(map.size(), size), |&cell| cell, |value| value.max(least).min(most))
}

/// A cell is on if any under it is, so that a thin line survives shrinking.
fn fitted_mask(mask: &Raster<f64>, size: (usize, usize)) -> Raster<f64> {
    let under = |at: usize, from: usize, to: usize| {
        let start = if from > to { at * from / to } else { (2 * at + 1) * from / (2 * to) };
        start..((at + 1) * from / to).max(start + 1)
    };
    Raster::from_fn(size.0, size.1, |x, y| {
        let columns = under(x, mask.width(), size.0);
        under(y, mask.height(), size.1).any(|row| mask.row(row)[columns.clone()].contains(&1.0)).into()
    })
}
