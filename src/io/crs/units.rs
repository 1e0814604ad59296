//! What a coordinate system says about units, and how large a cell then is on the ground.

use super::feet::is_in_feet;
use super::{
    Crs, FOOT, GEOGRAPHIC_SYSTEM, LINEAR_UNIT, METRE, MODEL, PROJECTED_SYSTEM, RASTER_TYPE, VERTICAL_SYSTEM,
    VERTICAL_UNIT,
};
use crate::error::{Result, refuse};
use crate::io::Place;

pub(in crate::io) const FOOT_M: f64 = 0.3048;
const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;
pub(super) const SURVEY_FOOT: u16 = 9003;

const ANGULAR_UNIT: u16 = 2054;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;

/// What a file's coordinates count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::io) enum Units {
    /// Lengths on the ground of so many metres.
    Length(f64),
    Degrees,
    /// Metres at the equator, which shrink toward the poles.
    Mercator,
}

impl Units {
    /// The key that holds the metres in a unit that has no code.
    pub(super) const SIZE_KEY: u16 = 3077;

    pub fn is_feet(self) -> bool {
        matches!(self, Self::Length(metres) if (metres - FOOT_M).abs() < 1e-4)
    }

    /// A cell's size at the middle row, on the place's own ellipsoid or else on WGS 84's.
    pub fn ground_cell_m(self, place: &Place, rows: usize) -> Result<[f64; 2]> {
        const EARTH: (f64, f64) = (6_378_137.0, 0.006_694_379_990_14);
        // Earth's ellipsoids and spheres all stand for the same ground, so one file gives one cell under any.
        let other_body = place
            .crs
            .as_ref()
            .and_then(Crs::ellipsoid)
            .filter(|(radius_m, _)| (radius_m / EARTH.0 - 1.0).abs() > 0.01);
        let (radius_m, eccentricity_2) =
            other_body.map_or(EARTH, |(radius_m, flattening)| (radius_m, flattening * (2.0 - flattening)));
        let north = place.corner[1] - place.step[1] * rows as f64 / 2.0;
        let (latitude, [east_rad, north_rad]) = match self {
            Self::Length(metres) => return Ok(place.step.map(|step| step * metres)),
            Self::Degrees if north.abs() >= 90.0 => {
                refuse!(
                    "its middle is at latitude {north:?}, so it is not in degrees: give --cell-unit metres"
                )
            }
            Self::Degrees => (north.to_radians(), place.step.map(f64::to_radians)),
            Self::Mercator => {
                let latitude = libm::atan(libm::sinh(north / radius_m));
                (latitude, [place.step[0] / radius_m, place.step[1] / radius_m * libm::cos(latitude)])
            }
        };
        let (sin, cos) = libm::sincos(latitude);
        let flattened = 1.0 - eccentricity_2 * sin * sin;
        let across_m = radius_m / flattened.sqrt();
        Ok([east_rad * across_m * cos, north_rad * across_m * (1.0 - eccentricity_2) / flattened])
    }
}

impl Crs {
    /// The units of the coordinates, if it says. The error names a unit that is not known.
    pub(in crate::io) fn units(&self) -> Result<Option<Units>, String> {
        const MERCATORS: [u16; 3] = [3857, 3785, 3395];
        const MERCATOR_NAMES: [&str; 4] =
            ["pseudo_mercator", "web_mercator", "world_mercator", "auxiliary_sphere"];
        const DEGREES: [u16; 2] = [9102, 9122];
        if let Some(system) = self.wkt().as_ref().and_then(|wkt| wkt.horizontal()) {
            let text = system.source.to_lowercase().replace([' ', '-'], "_");
            return Ok(Some(match system.unit() {
                Some(radians) if system.is_geographic() && (radians.to_degrees() - 1.0).abs() > 1e-4 => {
                    return Err(format!("{radians} radians"));
                }
                _ if system.is_geographic() => Units::Degrees,
                _ if MERCATOR_NAMES.iter().any(|name| text.contains(name)) => Units::Mercator,
                metres => Units::Length(metres.map_or(1.0, exact)),
            }));
        }
        let (model, system) = (self.short(MODEL), self.short(PROJECTED_SYSTEM));
        if model == Some(2)
            || (model.is_none() && system.is_none() && self.short(GEOGRAPHIC_SYSTEM).is_some())
        {
            let other = self.registered(ANGULAR_UNIT).filter(|unit| !DEGREES.contains(unit));
            return other.map_or(Ok(Some(Units::Degrees)), |code| Err(format!("EPSG:{code}")));
        }
        if system.is_some_and(|code| MERCATORS.contains(&code)) {
            return Ok(Some(Units::Mercator));
        }
        let stated = match self.registered(LINEAR_UNIT).map(unit_m) {
            Some(Ok(metres)) => Some(metres),
            unknown => self.double(Units::SIZE_KEY).map(Ok).or(unknown).transpose()?,
        };
        Ok(stated.or(system.map(system_unit_m)).or((model == Some(1)).then_some(1.0)).map(Units::Length))
    }

    pub(super) fn is_in_degrees(&self) -> bool {
        self.units() == Ok(Some(Units::Degrees))
    }

    /// The metres in one unit of height, if it says. The error names a unit that is not known.
    pub(in crate::io) fn height_unit_m(&self) -> Result<Option<f64>, String> {
        let of_system = self.registered(VERTICAL_SYSTEM).map(system_unit_m);
        let stated = self.short(VERTICAL_UNIT).filter(|&code| code != 0).map(unit_m).transpose()?;
        Ok(stated.or(of_system).or_else(|| self.wkt()?.vertical()?.unit().map(exact)))
    }

    /// The equatorial radius and the flattening, if it gives them.
    pub(super) fn ellipsoid(&self) -> Option<(f64, f64)> {
        let inverted = |inverse: f64| if inverse == 0.0 { 0.0 } else { inverse.recip() };
        let Some(radius_m) = self.double(SEMI_MAJOR_AXIS) else {
            return self.wkt()?.ellipsoid().map(|(radius_m, inverse)| (radius_m, inverted(inverse)));
        };
        let by_axes = self.double(SEMI_MINOR_AXIS).map(|polar_m| 1.0 - polar_m / radius_m);
        Some((radius_m, self.double(INVERSE_FLATTENING).map(inverted).or(by_axes).unwrap_or(0.0)))
    }

    /// Makes the keys true of what Quell writes: cells that are areas, and heights in metres.
    pub(in crate::io) fn restate(&mut self) {
        let replace = match self.height_unit_m() {
            Ok(None) => self.units().is_ok_and(|units| units.is_some_and(Units::is_feet)),
            stated => stated != Ok(Some(1.0)),
        };
        let vertical = VERTICAL_SYSTEM..=VERTICAL_UNIT;
        self.keys.retain(|[key, ..]| *key != RASTER_TYPE && !(replace && vertical.contains(key)));
        self.keys.push([RASTER_TYPE, 0, 1, 1]);
        self.keys.extend(replace.then_some([VERTICAL_UNIT, 0, 1, METRE]));
        self.keys.sort();
        let wkt = self.wkt().filter(|wkt| replace && wkt.vertical().is_some());
        if let Some((whole, horizontal)) = wkt.and_then(|wkt| Some((wkt.source, wkt.horizontal()?.source))) {
            // Keys count bytes, so the text keeps its length.
            self.text = self.text.replacen(whole, &format!("{horizontal:0$}", whole.len()), 1);
        }
    }
}

/// The metres in a unit as GDAL's users spell it. The error is the name of one that is not known.
pub(in crate::io) fn unit_named(name: &str) -> Result<f64, String> {
    let letters: String = name.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
    let plain = letters.replace("meter", "metre").replace("feet", "foot");
    Ok(match plain.strip_suffix('s').filter(|singular| singular.ends_with("metre")).unwrap_or(&plain) {
        "m" | "metre" | "masl" => 1.0,
        "dm" | "decimetre" => 0.1,
        "cm" | "centimetre" => 0.01,
        "mm" | "millimetre" => 0.001,
        "km" | "kilometre" => 1000.0,
        "ft" | "foot" | "internationalfoot" => FOOT_M,
        "ftus" | "usft" | "footus" | "usfoot" | "ussurveyfoot" => SURVEY_FOOT_M,
        _ => return Err(format!("{name:?}")),
    })
}

fn unit_m(code: u16) -> Result<f64, String> {
    match code {
        METRE => Ok(1.0),
        FOOT => Ok(FOOT_M),
        SURVEY_FOOT => Ok(SURVEY_FOOT_M),
        9036 => Ok(1000.0),
        _ => Err(format!("EPSG:{code}")),
    }
}

/// Text rounds the US survey foot.
fn exact(metres: f64) -> f64 {
    if (metres - SURVEY_FOOT_M).abs() < 1e-8 { SURVEY_FOOT_M } else { metres }
}

fn system_unit_m(code: u16) -> f64 {
    if is_in_feet(code) { SURVEY_FOOT_M } else { 1.0 }
}
