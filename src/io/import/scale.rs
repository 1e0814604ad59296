//! Settling a heightmap's scales, of heights and of cells, from what its file says and what the user gives.

use super::stored::{Stored, Values};
use super::{CellUnit, HeightUnit, Heightmap, Hints, Missing};
use crate::error::{Error, Result, refuse};
use crate::io::crs::{FOOT_M, Units, unit_named};
use crate::io::{Crs, Place};

impl Heightmap {
    /// Turns a file's numbers into metres, as far as their scale is known.
    pub(super) fn in_metres(stored: Stored, hints: &Hints) -> Result<Self> {
        let Stored { kind, mut cells, values, mut place, unit, .. } = stored;
        let mut missing = Vec::new();
        let stated = place.as_ref().and_then(|place| place.crs.clone()).unwrap_or_default();
        if let Some((place, unit)) = place.as_mut().zip(hints.cell_unit) {
            impose(place, unit);
        }
        let (offset, scale) = match (values, hints.range_m) {
            (Values::Shades { white }, Some((low, high))) => (low, (high - low) / white),
            (Values::Whole { black, white }, Some((low, high))) => {
                let scale = (high - low) / (white - black);
                (low - black * scale, scale)
            }
            (_, Some(_)) => refuse!("it holds real heights ({kind}), so leave out --range"),
            (Values::Shades { .. }, None) => {
                missing.push(Missing::Range);
                (0.0, 1.0)
            }
            (_, None) => {
                let unit_m = match hints.height_unit {
                    Some(given) => Some(if given == HeightUnit::Feet { FOOT_M } else { 1.0 }),
                    None => unit
                        .map_or_else(|| stated.height_unit_m(), |name| unit_named(&name).map(Some))
                        .map_err(|name| unknown("heights", &name, "--height-unit metres or feet"))?,
                };
                let units = place.as_ref().and_then(|place| place.crs.as_ref()?.units().ok()?);
                if unit_m.is_none() && units.is_some_and(Units::is_feet) {
                    missing.push(Missing::HeightUnit);
                }
                (0.0, unit_m.unwrap_or(1.0))
            }
        };
        if (offset, scale) != (0.0, 1.0) {
            cells.cells_mut().iter_mut().for_each(|cell| *cell = offset + *cell * scale);
        }
        place.iter_mut().filter_map(|place| place.crs.as_mut()).for_each(Crs::restate);
        Ok(Self { kind, heights: cells, cell_m: None, place, missing })
    }

    /// Finds the size of a cell on the ground.
    pub(super) fn measured(mut self, hints: &Hints) -> Result<Self> {
        let size = self.heights.size();
        match (hints.cell_m, &self.place) {
            // A cell size that contradicts the file's would be lost on the way out, if the place stayed.
            (Some(cell_m), _) => (self.cell_m, self.place) = (Some([cell_m; 2]), None),
            (None, None) => self.missing.insert(0, Missing::CellSize),
            (None, Some(place)) => {
                let stated = place.crs.as_ref().map_or(Ok(None), Crs::units);
                let stated = stated.map_err(|name| unknown("coordinates", &name, "--cell-m M"))?;
                match stated.or((!may_be_degrees(place, size)).then_some(Units::Length(1.0))) {
                    Some(units) => self.cell_m = Some(units.ground_cell_m(place, size.1)?),
                    None => self.missing.insert(0, Missing::CellUnit),
                }
            }
        }
        Ok(self)
    }
}

fn unknown(quantity: &str, unit: &str, flag: &str) -> Error {
    Error::Input(format!("its {quantity} are in a unit that Quell does not know, {unit}: give {flag}"))
}

/// Replaces a place's system, unless it is in the unit that the user gives.
fn impose(place: &mut Place, unit: CellUnit) {
    let stated = place.crs.as_ref().and_then(|crs| crs.units().ok()?);
    let (agrees, crs) = match unit {
        CellUnit::Metres => (stated == Some(Units::Length(1.0)), Crs::local()),
        CellUnit::Feet => (stated.is_some_and(Units::is_feet), Crs::local_in_feet()),
        CellUnit::Degrees => (stated == Some(Units::Degrees), Crs::wgs84()),
    };
    if !agrees {
        place.crs = Some(crs);
    }
}

/// Whether a grid with no system lies within the globe's coordinates and has a suspiciously small cell.
fn may_be_degrees(place: &Place, (width, height): (usize, usize)) -> bool {
    let ([west, north], [dx, dy]) = (place.corner, place.step);
    let (east, south) = (west + dx * width as f64, north - dy * height as f64);
    let on_globe = west >= -181.0 && east <= 361.0 && south >= -91.0 && north <= 91.0;
    on_globe && dy < if place.is_on_earth(height) { 1.0 } else { 0.01 }
}
