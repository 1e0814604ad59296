//! What GeoTIFF keys say about units, and how large a cell then is on the ground.

use super::feet::is_in_feet;
use super::{CellUnit, FOOT_M};
use crate::error::{Result, refuse};
use crate::io::{Crs, Place};

const MODEL: u16 = 1024;
pub(super) const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const METRE: u16 = 9001;
const FOOT: u16 = 9002;
const USER_DEFINED: u16 = 32767;
const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;

/// How ESRI's tools, and GDAL, keep a whole system's definition in a citation.
const WKT_PREFIX: &str = "ESRI PE String = ";

/// What a file's coordinates count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Units {
    /// Lengths on the ground of so many metres.
    Length(f64),
    Degrees,
    /// Metres at the equator, which shrink toward the poles.
    Mercator,
}

impl Units {
    pub fn is_feet(self) -> bool {
        matches!(self, Self::Length(metres) if (metres - FOOT_M).abs() < 1e-4)
    }

    /// A cell's size on the WGS 84 ellipsoid, at the middle row.
    pub fn ground_cell_m(self, place: &Place, rows: usize) -> Result<[f64; 2]> {
        const RADIUS_M: f64 = 6_378_137.0;
        const ECCENTRICITY_2: f64 = 0.006_694_379_990_14;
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
                let latitude = libm::atan(libm::sinh(north / RADIUS_M));
                (latitude, [place.step[0] / RADIUS_M, place.step[1] / RADIUS_M * libm::cos(latitude)])
            }
        };
        let (sin, cos) = libm::sincos(latitude);
        let flattened = 1.0 - ECCENTRICITY_2 * sin * sin;
        let across_m = RADIUS_M / flattened.sqrt();
        Ok([east_rad * across_m * cos, north_rad * across_m * (1.0 - ECCENTRICITY_2) / flattened])
    }
}

/// A place's units, or `None` if they are open. A `given` unit that differs replaces its system.
pub(super) fn settle(place: &mut Place, size: (usize, usize), given: Option<CellUnit>) -> Option<Units> {
    let stated = place.crs.as_ref().and_then(units);
    let Some(given) = given else {
        return stated.or((!may_be_degrees(place, size)).then_some(Units::Length(1.0)));
    };
    let (agrees, crs) = match given {
        CellUnit::Metres => (stated == Some(Units::Length(1.0)), Crs::local()),
        CellUnit::Feet => (stated.is_some_and(Units::is_feet), with_keys(&[(LINEAR_UNIT, FOOT)])),
        CellUnit::Degrees => (stated == Some(Units::Degrees), wgs84()),
    };
    if !agrees {
        place.crs = Some(crs);
    }
    place.crs.as_ref().and_then(units)
}

/// Whether a grid with no system lies within the globe's coordinates and has a suspiciously small cell.
fn may_be_degrees(place: &Place, (width, height): (usize, usize)) -> bool {
    let ([west, north], [dx, dy]) = (place.corner, place.step);
    let (east, south) = (west + dx * width as f64, north - dy * height as f64);
    let on_globe = west >= -181.0 && east <= 361.0 && south >= -91.0 && north <= 91.0;
    let at_origin = west.abs() <= dx && south.abs().min(north.abs()) <= dy;
    on_globe && dy < if at_origin { 0.01 } else { 1.0 }
}

fn units(crs: &Crs) -> Option<Units> {
    const MERCATORS: [u16; 3] = [3857, 3785, 3395];
    if let Some((_, wkt)) = crs.text.split_once(WKT_PREFIX) {
        let wkt = wkt.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| wkt.contains(word));
        return Some(match () {
            () if wkt.starts_with("geog") => Units::Degrees,
            () if has(&["pseudo-mercator", "pseudo_mercator", "web_mercator", "auxiliary_sphere"]) => {
                Units::Mercator
            }
            () if has(&["unit[\"foot_us", "unit[\"us survey foot"]) => Units::Length(SURVEY_FOOT_M),
            () if has(&["unit[\"foot"]) => Units::Length(FOOT_M),
            () => Units::Length(1.0),
        });
    }
    let system = short(crs, PROJECTED_SYSTEM);
    let model = short(crs, MODEL);
    if model == Some(2) || (model.is_none() && system.is_none() && short(crs, GEOGRAPHIC_SYSTEM).is_some()) {
        return Some(Units::Degrees);
    }
    if system.is_some_and(|code| MERCATORS.contains(&code)) {
        return Some(Units::Mercator);
    }
    let own_size = crs.keys.iter().find(|key| key[0] == LINEAR_UNIT_SIZE);
    let own_size = own_size.and_then(|key| crs.doubles.get(usize::from(key[3])).copied());
    let stated = short(crs, LINEAR_UNIT).and_then(unit_m).or(own_size);
    stated.or(system.map(system_unit_m)).or((model == Some(1)).then_some(1.0)).map(Units::Length)
}

/// The metres in one unit of height, if the keys say.
pub(super) fn height_unit_m(crs: &Crs) -> Option<f64> {
    let system = short(crs, VERTICAL_SYSTEM).filter(|&code| code != USER_DEFINED);
    short(crs, VERTICAL_UNIT).and_then(unit_m).or(system.map(system_unit_m))
}

/// Makes the keys true of what Quell writes: cells that are areas, and heights in metres.
pub(super) fn restate(crs: &mut Crs) {
    let vertical = VERTICAL_SYSTEM..=VERTICAL_UNIT;
    let replace = height_unit_m(crs).map_or(units(crs).is_some_and(Units::is_feet), |unit_m| unit_m != 1.0);
    crs.keys.retain(|[key, ..]| *key != RASTER_TYPE && !(replace && vertical.contains(key)));
    crs.keys.push([RASTER_TYPE, 0, 1, 1]);
    crs.keys.extend(replace.then_some([VERTICAL_UNIT, 0, 1, METRE]));
    crs.keys.sort();
}

/// A name for a system that GDAL understands, or `None` for plain longitude and latitude.
pub(in crate::io) fn system_name(crs: Option<&Crs>) -> Option<String> {
    const NOWHERE: &str = r#"LOCAL_CS["Unknown",UNIT["metre",1]]"#;
    let Some(crs) = crs else { return Some(NOWHERE.into()) };
    let code = |key| short(crs, key).filter(|&code| code != USER_DEFINED);
    let in_degrees = units(crs) == Some(Units::Degrees);
    match (
        code(if in_degrees { GEOGRAPHIC_SYSTEM } else { PROJECTED_SYSTEM }),
        crs.text.split_once(WKT_PREFIX),
    ) {
        _ if in_degrees && code(GEOGRAPHIC_SYSTEM).is_none_or(|code| code == 4326) => None,
        (Some(code), _) => Some(format!("urn:ogc:def:crs:EPSG::{code}")),
        (None, Some((_, wkt))) => wkt.split('|').next().map(String::from),
        (None, None) => Some(NOWHERE.into()),
    }
}

/// A key whose value stands in the directory itself.
pub(super) fn short(crs: &Crs, key: u16) -> Option<u16> {
    crs.keys.iter().find(|entry| entry[..2] == [key, 0]).map(|entry| entry[3])
}

/// Longitude and latitude.
pub(super) fn wgs84() -> Crs {
    with_keys(&[(MODEL, 2), (GEOGRAPHIC_SYSTEM, 4326)])
}

/// The system that a `.prj` file defines, if it is well-known text.
pub(super) fn from_wkt(wkt: &str) -> Option<Crs> {
    let wkt: String = wkt.trim().chars().filter(|&letter| letter != '|' && Crs::allows(letter)).collect();
    let text = format!("{WKT_PREFIX}{wkt}|");
    let length = u16::try_from(text.len()).ok().filter(|_| wkt.ends_with(']'))?;
    let mut crs = Crs { text, ..with_keys(&[(MODEL, USER_DEFINED)]) };
    crs.keys.push([PROJECTED_CITATION, 34737, length, 0]);
    Some(crs)
}

fn with_keys(keys: &[(u16, u16)]) -> Crs {
    Crs { keys: keys.iter().map(|&(key, value)| [key, 0, 1, value]).collect(), ..Crs::default() }
}

fn unit_m(code: u16) -> Option<f64> {
    match code {
        METRE => Some(1.0),
        FOOT => Some(FOOT_M),
        9003 => Some(SURVEY_FOOT_M),
        9036 => Some(1000.0),
        _ => None,
    }
}

fn system_unit_m(code: u16) -> f64 {
    if is_in_feet(code) { SURVEY_FOOT_M } else { 1.0 }
}
