//! Coordinate systems, held as GeoTIFF keys. Quell reads their units and compares them, but never reprojects.

mod feet;
mod geographic;
mod prj;
mod projection;
mod units;
mod wkt;

use serde::{Deserialize, Serialize};

pub(super) use self::units::{FOOT_M, Units, unit_named};
use self::wkt::Wkt;

const MODEL: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const METRE: u16 = 9001;
const FOOT: u16 = 9002;
const WGS_84: u16 = 4326;
const USER_DEFINED: u16 = 32767;

/// The tags that hold keys' numbers and text.
const DOUBLES: u16 = 34736;
const TEXT: u16 = 34737;

/// How ESRI's tools, and GDAL, keep a whole system's definition in a citation.
const WKT_PREFIX: &str = "ESRI PE String = ";

/// A coordinate system, as GeoTIFF keys. They pass through unchanged, so any system survives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crs {
    /// Tag 34735, less its header: key, the tag that holds its value, count, and value or offset.
    pub keys: Vec<[u16; 4]>,
    /// Tag 34736.
    pub doubles: Vec<f64>,
    /// Tag 34737.
    pub text: String,
}

impl Crs {
    /// A plane measured in metres.
    pub(super) fn local() -> Self {
        Self::with_keys(&[(RASTER_TYPE, 1), (LINEAR_UNIT, METRE)])
    }

    /// A plane measured in feet.
    pub(super) fn local_in_feet() -> Self {
        Self::with_keys(&[(LINEAR_UNIT, FOOT)])
    }

    /// Longitude and latitude.
    pub(super) fn wgs84() -> Self {
        Self::with_keys(&[(MODEL, 2), (GEOGRAPHIC_SYSTEM, WGS_84)])
    }

    /// Whether [`Self::text`] may hold a letter.
    pub(super) fn allows(letter: char) -> bool {
        letter == ' ' || letter.is_ascii_graphic()
    }

    /// Whether coordinates are those of cells' centres, and not of their corners.
    pub(super) fn counts_from_centres(&self) -> bool {
        self.short(RASTER_TYPE) == Some(2)
    }

    pub(super) fn has_vertical_system(&self) -> bool {
        self.short(VERTICAL_SYSTEM).is_some()
    }

    /// Whether coordinates in two systems can be compared, as far as their definitions show.
    pub(super) fn may_match(one: &Option<Self>, other: &Option<Self>) -> bool {
        fn agree<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
            one.zip(other).is_none_or(|(one, other)| one == other)
        }
        let Some((one, other)) = one.as_ref().zip(other.as_ref()) else { return true };
        // Two kinds of foot differ by less than this.
        let units = |crs: &Self| match crs.units().ok()?? {
            Units::Length(metres) => Some((metres * 1e3).round() as i64),
            Units::Mercator => Some(1000),
            Units::Degrees => Some(0),
        };
        let parameters = |crs: &Self| Some(crs.wkt()?.horizontal()?.parameters());
        agree(units(one), units(other))
            && agree(one.code(), other.code())
            && agree(one.proj_string(), other.proj_string())
            && agree(parameters(one), parameters(other))
    }

    /// A name for the system that GDAL understands, or `None` for plain longitude and latitude.
    pub(super) fn name_for_gdal(&self) -> Option<String> {
        const NOWHERE: &str = r#"LOCAL_CS["Unknown",UNIT["metre",1]]"#;
        match self.code() {
            Some(WGS_84) => None,
            Some(code) => Some(format!("urn:ogc:def:crs:EPSG::{code}")),
            None => {
                let defined = self.wkt().and_then(|wkt| Some(wkt.horizontal()?.source.into()));
                defined.or_else(|| self.proj_string()).or((!self.is_in_degrees()).then(|| NOWHERE.into()))
            }
        }
    }

    /// The EPSG code of the horizontal system.
    fn code(&self) -> Option<u16> {
        let key = if self.is_in_degrees() { GEOGRAPHIC_SYSTEM } else { PROJECTED_SYSTEM };
        self.registered(key).or_else(|| self.wkt()?.horizontal()?.code())
    }

    fn with_keys(keys: &[(u16, u16)]) -> Self {
        Self { keys: keys.iter().map(|&(key, value)| [key, 0, 1, value]).collect(), ..Self::default() }
    }

    /// A key whose value stands in the directory itself.
    fn short(&self, key: u16) -> Option<u16> {
        self.keys.iter().find(|entry| entry[..2] == [key, 0]).map(|entry| entry[3])
    }

    /// A key that holds an EPSG code.
    fn registered(&self, key: u16) -> Option<u16> {
        self.short(key).filter(|code| (1..USER_DEFINED).contains(code))
    }

    fn doubles_of(&self, key: u16) -> Option<&[f64]> {
        let &[_, _, count, first] = self.keys.iter().find(|entry| entry[..2] == [key, DOUBLES])?;
        self.doubles.get(first.into()..)?.get(..count.into())
    }

    fn double(&self, key: u16) -> Option<f64> {
        self.doubles_of(key)?.first().copied()
    }

    fn wkt(&self) -> Option<Wkt<'_>> {
        Wkt::parse(self.text.split_once(WKT_PREFIX)?.1.split('|').next()?)
    }
}
