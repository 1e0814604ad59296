//! The text of a `.prj` file: well-known text, ArcInfo's older list of names and values, or an EPSG code.

use super::geographic::is_geographic;
use super::units::{SURVEY_FOOT, Units};
use super::{
    Crs, DOUBLES, FOOT, GEOGRAPHIC_SYSTEM, LINEAR_UNIT, METRE, MODEL, PROJECTED_CITATION, PROJECTED_SYSTEM,
    TEXT, USER_DEFINED, VERTICAL_UNIT, WKT_PREFIX,
};
use crate::error::{Result, refuse};

impl Crs {
    /// The system that some text defines, or `None` if it is blank.
    pub(in crate::io) fn parse(text: &str) -> Result<Option<Self>> {
        match from_wkt(text).or_else(|| from_arcinfo(text)).or_else(|| from_code(text)) {
            None if !text.trim().is_empty() => {
                refuse!(
                    "this is no coordinate system in well-known text or ArcInfo's form: mend it or remove it"
                )
            }
            crs => Ok(crs),
        }
    }
}

fn from_wkt(text: &str) -> Option<Crs> {
    let wkt: String = text.trim().chars().filter(|&letter| letter != '|' && Crs::allows(letter)).collect();
    let mut crs = Crs { text: format!("{WKT_PREFIX}{wkt}|"), ..Crs::with_keys(&[(MODEL, USER_DEFINED)]) };
    crs.keys.push([PROJECTED_CITATION, TEXT, crs.text.len().try_into().ok()?, 0]);
    crs.wkt()?.horizontal()?;
    Some(crs)
}

fn from_code(text: &str) -> Option<Crs> {
    let code = text.trim().to_uppercase().strip_prefix("EPSG:")?.parse().ok()?;
    Some(Crs::with_keys(&if is_geographic(code) {
        [(MODEL, 2), (GEOGRAPHIC_SYSTEM, code)]
    } else {
        [(MODEL, 1), (PROJECTED_SYSTEM, code)]
    }))
}

fn from_arcinfo(text: &str) -> Option<Crs> {
    let text = text.to_uppercase();
    let value = |name: &str| {
        text.split(['\r', '\n']).find_map(|line| {
            let mut words = line.split_whitespace();
            words.next().filter(|word| *word == name).and(words.next())
        })
    };
    let (projection, datum) = (value("PROJECTION")?, value("DATUM").unwrap_or_default());
    let mut crs = match (projection, value("UNITS")) {
        ("GEOGRAPHIC", None | Some("DD")) => {
            let code = [("NAD83", 4269), ("NAD27", 4267)].into_iter().find(|known| known.0 == datum);
            code.map_or(Crs::wgs84(), |(_, code)| Crs::with_keys(&[(MODEL, 2), (GEOGRAPHIC_SYSTEM, code)]))
        }
        (_, None | Some("METERS")) => {
            let zone =
                value("ZONE").and_then(|zone| zone.parse::<i16>().ok()).filter(|_| projection == "UTM");
            let is_south = zone < Some(0) || value("YSHIFT").is_some_and(|shift| shift.parse() == Ok(1e7));
            match zone.and_then(|zone| utm_code(datum, zone.unsigned_abs(), is_south)) {
                Some(code) => Crs::with_keys(&[(MODEL, 1), (PROJECTED_SYSTEM, code)]),
                None => Crs::with_keys(&[(LINEAR_UNIT, METRE)]),
            }
        }
        (_, Some("FEET")) => Crs::with_keys(&[(LINEAR_UNIT, SURVEY_FOOT)]),
        (_, Some(per_metre)) => {
            let metres = per_metre.parse::<f64>().ok()?.recip();
            let keys = vec![[LINEAR_UNIT, 0, 1, USER_DEFINED], [Units::SIZE_KEY, DOUBLES, 1, 0]];
            Crs { keys, doubles: vec![metres], text: String::new() }
        }
    };
    let height_unit = match value("ZUNITS") {
        None | Some("NO") => return Some(crs),
        Some("METERS") => METRE,
        Some("FEET") => FOOT,
        // It is then refused as a unit that is not known.
        Some(_) => USER_DEFINED,
    };
    crs.keys.push([VERTICAL_UNIT, 0, 1, height_unit]);
    Some(crs)
}

/// The EPSG code of a UTM zone, on a datum as ESRI names it.
pub(super) fn utm_code(datum: &str, zone: u16, is_south: bool) -> Option<u16> {
    let (first, zones) = match (datum, is_south) {
        ("WGS84" | "WGS_1984", false) => (32600, 1..=60),
        ("WGS84" | "WGS_1984", true) => (32700, 1..=60),
        ("NAD83" | "NAD_1983", false) => (26900, 1..=23),
        ("NAD27" | "NAD_1927", false) => (26700, 1..=22),
        ("ETRS_1989", false) => (25800, 28..=37),
        _ => return None,
    };
    zones.contains(&zone).then(|| first + zone)
}
