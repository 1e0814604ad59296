//! A system that GeoTIFF keys define by its parameters, written as a PROJ string.

use super::units::Units;
use super::{Crs, GEOGRAPHIC_SYSTEM, PROJECTED_SYSTEM};

const PRIME_MERIDIAN: u16 = 2061;
const TO_WGS_84: u16 = 2062;
const CONVERSION: u16 = 3074;
const METHOD: u16 = 3075;

/// PROJ's name for each method of GeoTIFF's.
const METHODS: [(u16, &str); 21] = [
    (1, "tmerc"),
    (3, "omerc +no_uoff"),
    (7, "merc"),
    (8, "lcc"),
    (9, "lcc"),
    (10, "laea"),
    (11, "aea"),
    (12, "aeqd"),
    (13, "eqdc"),
    (14, "stere"),
    (15, "stere"),
    (16, "sterea"),
    (17, "eqc"),
    (18, "cass"),
    (19, "gnom"),
    (20, "mill +R_A"),
    (21, "ortho"),
    (22, "poly"),
    (23, "robin"),
    (24, "sinu"),
    (9815, "omerc"),
];

/// PROJ's name for each parameter, and the keys that may hold it.
const PARAMETERS: [(&str, &[u16]); 9] = [
    ("lat_0", &[3081, 3085, 3089]),
    ("lon_0", &[3080, 3084, 3088, 3095]),
    ("lat_1", &[3078]),
    ("lat_2", &[3079]),
    ("k_0", &[3092, 3093]),
    ("alpha", &[3094]),
    ("gamma", &[3096]),
    ("x_0", &[3082, 3086, 3090]),
    ("y_0", &[3083, 3087, 3091]),
];

impl Crs {
    /// `None` for a registered system, and for one whose keys do not say enough.
    pub(super) fn proj_string(&self) -> Option<String> {
        let projection = match self.units().ok()?? {
            Units::Degrees if self.registered(GEOGRAPHIC_SYSTEM).is_none() => "longlat".into(),
            Units::Length(unit_m) if self.registered(PROJECTED_SYSTEM).is_none() => {
                format!("{} +to_meter={unit_m}", self.projection(unit_m)?)
            }
            _ => return None,
        };
        Some(format!("+proj={projection} {}", self.datum()?))
    }

    fn projection(&self, unit_m: f64) -> Option<String> {
        match self.registered(CONVERSION) {
            Some(north @ 16001..=16060) => return Some(format!("utm +zone={}", north - 16000)),
            Some(south @ 16101..=16160) => return Some(format!("utm +zone={} +south", south - 16100)),
            _ => {}
        }
        let &(method, name) = METHODS.iter().find(|known| Some(known.0) == self.short(METHOD))?;
        let mut text = String::from(name);
        for (parameter, keys) in PARAMETERS {
            let Some(value) = keys.iter().find_map(|&key| self.double(key)) else { continue };
            text += &match (parameter, method) {
                ("x_0" | "y_0", _) => format!(" +{parameter}={}", value * unit_m),
                ("lon_0", 3 | 9815) => format!(" +lonc={value}"),
                ("lat_1", 7 | 17) => format!(" +lat_ts={value}"),
                ("lat_0", 9) => format!(" +lat_0={value} +lat_1={value}"),
                // A polar stereographic's latitude is that of true scale.
                ("lat_0", 15) => format!(" +lat_0={} +lat_ts={value}", 90_f64.copysign(value)),
                _ => format!(" +{parameter}={value}"),
            };
        }
        Some(text)
    }

    fn datum(&self) -> Option<String> {
        const ON_GRS_80: [u16; 8] = [4258, 4283, 4167, 4171, 4617, 4674, 6318, 7844];
        let mut text = match (self.registered(GEOGRAPHIC_SYSTEM), self.ellipsoid()) {
            (Some(super::WGS_84), _) => "+datum=WGS84".into(),
            (Some(4269), _) => "+datum=NAD83".into(),
            (Some(4267), _) => "+datum=NAD27".into(),
            (Some(code), _) if ON_GRS_80.contains(&code) => "+ellps=GRS80".into(),
            (_, ellipsoid) => {
                ellipsoid.map(|(radius_m, flattening)| format!("+a={radius_m} +f={flattening}"))?
            }
        };
        if let Some(shift) = self.doubles_of(TO_WGS_84) {
            text += &format!(" +towgs84={}", Vec::from_iter(shift.iter().map(f64::to_string)).join(","));
        }
        if let Some(meridian) = self.double(PRIME_MERIDIAN).filter(|&meridian| meridian != 0.0) {
            text += &format!(" +pm={meridian}");
        }
        Some(text)
    }
}
