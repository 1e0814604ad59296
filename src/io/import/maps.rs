//! Maps of the field table's inputs: placed by their coordinates, or else stretched over the whole region.

use std::path::Path;

use glam::DVec2;

use super::stored::{Stored, Values};
use super::{Hints, Summary};
use crate::Raster;
use crate::erosion::Field;
use crate::erosion::field::Map;
use crate::error::{Result, refuse};
use crate::io::{Crs, Project, in_file};
use crate::resample::{Frame, resample_within};

impl Project {
    /// Reads a map of a field, as the numbers that [`Inputs::set`](crate::erosion::Inputs::set) takes for this
    /// region. If both have coordinates it is placed by them, and otherwise it is stretched.
    ///
    /// A grey image of whole numbers runs from black to white over `range`, or else over the field's usual one.
    /// Any other file holds the values themselves, unless `range` is given to stretch its values over. No data
    /// changes nothing, nor does ground that the map does not cover. A mask is on where it is over half-way from
    /// 0 to its greatest value.
    pub fn read_map(&self, path: &Path, field: Field, range: Option<(f64, f64)>) -> Result<Raster<f64>> {
        let Some(map) = field.spec().map else { refuse!("{} is not given as a map", field.name()) };
        in_file(path, || {
            let stored = Stored::read(path, &Hints { is_map: true, ..Hints::default() })?;
            let frame = self.frame_on(&stored)?;
            let numbers = if map.is_mask { mask(stored.cells) } else { factors(stored, map, range)? };
            let fitted = fitted(&numbers, &frame, map);
            if map.is_mask && !fitted.cells().contains(&1.0) {
                refuse!("it marks no {0} in the region: paint the {0}s white", map.flag);
            }
            Ok(fitted)
        })
    }

    /// Stretches each map to the region's size, if it has another.
    pub fn fit_maps(&mut self) {
        let size = self.size();
        for (field, map) in Field::maps() {
            if let Some(layer) = self.request.inputs.get(field).filter(|layer| layer.size() != size) {
                let fitted = fitted(&layer.numbers(), &Frame::spanning(layer.size(), size), map);
                self.inputs_mut().set(field, Some(&fitted));
            }
        }
    }

    /// The region's grid, in a map's cells.
    fn frame_on(&self, map: &Stored) -> Result<Frame> {
        let (size, map_size) = (self.size(), map.cells.size());
        let stretched = Frame::spanning(map_size, size);
        let places = self.place.as_ref().zip(map.place.as_ref());
        let Some((own, other)) =
            places.filter(|(own, other)| own.is_on_earth(size.1) && other.is_on_earth(map_size.1))
        else {
            return Ok(stretched);
        };
        if !Crs::may_match(&own.crs, &other.crs) {
            refuse!("its coordinate system is not the ground's: reproject it to that with gdalwarp -t_srs");
        }
        let frame = other.frame_of(own, size);
        if frame.within(map_size).iter().any(|range| range.is_empty()) {
            let [[west, north], [east, south]] =
                [DVec2::ZERO, DVec2::new(size.0 as f64, size.1 as f64)].map(|at| own.locate(at));
            refuse!(
                "it lies elsewhere: its north-west corner is at {}, {}, and the region runs from {west}, {north} to {east}, {south}. \
                 Give a map of that ground, or a picture with no coordinates, which is stretched over it",
                other.corner[0],
                other.corner[1]
            );
        }
        // Rounding in the coordinates of a map of the same ground must not blur it.
        let far_corner = (frame.step - stretched.step) * DVec2::new(size.0 as f64, size.1 as f64);
        Ok(if frame.corner.abs().max(far_corner.abs()).max_element() < 1e-3 { stretched } else { frame })
    }
}

fn factors(Stored { cells, values, .. }: Stored, map: Map, range: Option<(f64, f64)>) -> Result<Raster<f64>> {
    let Summary { min_m: least, max_m: most, .. } = Summary::of(cells.cells().iter().copied());
    let ((black, white), (low, high)) = match (values, range) {
        (Values::Shades { white }, Some(range)) => ((0.0, white), range),
        (Values::Shades { white }, None) if white > 1.0 => ((0.0, white), map.black_and_white),
        (_, Some(range)) if most > least => ((least, most), range),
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

fn mask(cells: Raster<f64>) -> Raster<f64> {
    let most = Summary::of(cells.cells().iter().copied()).max_m;
    cells.map(|&value| (value > 0.0 && value > most / 2.0).into())
}

fn fitted(numbers: &Raster<f64>, frame: &Frame, map: Map) -> Raster<f64> {
    if map.is_mask {
        return fitted_mask(numbers, frame);
    }
    let Summary { min_m: least, max_m: most, .. } = Summary::of(numbers.cells().iter().copied());
    let store = |value: f64| if value.is_nan() { map.neutral.into() } else { value.max(least).min(most) };
    resample_within(numbers, frame, |&cell| cell, store)
}

/// A cell is on if any under it is, so that a thin line survives shrinking.
fn fitted_mask(mask: &Raster<f64>, frame: &Frame) -> Raster<f64> {
    let under = |at: usize, axis: usize, cells: usize| {
        let (step, cell_at) =
            (frame.step[axis], |at: f64| (frame.corner[axis] + at * frame.step[axis] + 1e-9).floor());
        let start = cell_at(at as f64 + if step > 1.0 { 0.0 } else { 0.5 });
        let end = cell_at(at as f64 + 1.0).max(start + 1.0);
        (start as usize).min(cells)..(end as usize).min(cells)
    };
    Raster::from_fn(frame.size.0, frame.size.1, |x, y| {
        let columns = under(x, 0, mask.width());
        under(y, 1, mask.height()).any(|row| mask.row(row)[columns.clone()].contains(&1.0)).into()
    })
}
