//! Uplift maps, hardness maps and outlet masks. Each is stretched over the whole region.

use std::path::Path;

use super::stored::{Stored, Values};
use super::{Hints, Summary};
use crate::Raster;
use crate::erosion::MAX_FACTOR;
use crate::error::{Result, refuse};
use crate::io::resample::{Frame, resample};
use crate::io::{Project, in_file};

/// The uplift factors of an image's black and white.
pub const UPLIFT_RANGE: (f64, f64) = (0.0, 1.0);

/// The hardness factors of an image's black and white.
pub const HARDNESS_RANGE: (f64, f64) = (1.0, 4.0);

/// Reads an uplift or hardness map. No data is a factor of 1.
///
/// A grey image of whole numbers runs from black to white over `range`, or else over `usual`. Any other
/// file holds the factors themselves, unless `range` is given to stretch its values over.
pub fn read_factors(path: &Path, range: Option<(f64, f64)>, usual: (f64, f64)) -> Result<Raster<f32>> {
    in_file(path, || {
        let Stored { cells, values, .. } = Stored::read(path, &Hints::default())?;
        let Summary { min_m: least, max_m: most, .. } = Summary::of(cells.cells().iter().copied());
        let ((black, white), (low, high)) = match (values, range) {
            (Values::Shades { white }, Some(range)) => ((0.0, white), range),
            (Values::Shades { white }, None) if white > 1.0 => ((0.0, white), usual),
            (Values::Heights { .. }, Some(range)) if most > least => ((least, most), range),
            _ => ((0.0, 1.0), (0.0, 1.0)),
        };
        let factor = |value: f64| (low + (value - black) / (white - black) * (high - low)) as f32;
        if let Some(wild) =
            [least, most].map(factor).into_iter().find(|end| !(0.0..=MAX_FACTOR).contains(end))
        {
            refuse!(
                "it gives a factor of {wild:?}, but they run from 0 to {MAX_FACTOR}: \
                 give --uplift-range or --hardness-range LOW:HIGH to stretch its values over"
            );
        }
        Ok(cells.map(|&value| if value.is_nan() { 1.0 } else { factor(value) }))
    })
}

/// Reads an outlet mask. Outlets are the cells over half-way from 0 to the greatest value.
pub fn read_outlets(path: &Path) -> Result<Raster<bool>> {
    in_file(path, || {
        let cells = Stored::read(path, &Hints::default())?.cells;
        let most = Summary::of(cells.cells().iter().copied()).max_m;
        if most.is_nan() || most <= 0.0 {
            refuse!("it marks no outlet, so water has nowhere to leave: paint the outlets white");
        }
        Ok(cells.map(|&value| value > most / 2.0))
    })
}

impl Project {
    /// Stretches each map to the region's size, if it has another.
    pub fn fit_maps(&mut self) {
        let size = self.size();
        let inputs = &self.request.inputs;
        let factors = [&inputs.uplift, &inputs.hardness].into_iter().flatten().map(Raster::size);
        if factors.chain(inputs.outlets.as_ref().map(Raster::size)).all(|found| found == size) {
            return;
        }
        let inputs = self.inputs_mut();
        for map in [&mut inputs.uplift, &mut inputs.hardness].into_iter().flatten() {
            let Summary { min_m: least, max_m: most, .. } =
                Summary::of(map.cells().iter().map(|&cell| cell.into()));
            let frame = Frame::spanning(map.size(), size);
            *map = resample(map, &frame, |&cell| cell.into(), |value| value.max(least).min(most) as f32);
        }
        if let Some(mask) = &mut inputs.outlets {
            // A cell is an outlet if any under it is, so that a thin line survives shrinking.
            let under = |at: usize, from: usize, to: usize| {
                let start = if from > to { at * from / to } else { (2 * at + 1) * from / (2 * to) };
                start..((at + 1) * from / to).max(start + 1)
            };
            let any = |x, y| {
                let columns = under(x, mask.width(), size.0);
                under(y, mask.height(), size.1).any(|row| mask.row(row)[columns.clone()].contains(&true))
            };
            *mask = Raster::from_fn(size.0, size.1, any);
        }
    }
}
