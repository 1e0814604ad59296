//! Where a raster lies, on Earth or on its own plane.

use serde::{Deserialize, Serialize};

/// A north-up grid's position, in the units of its coordinate system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The outer north-west corner of the first cell: east, north.
    pub corner: [f64; 2],
    /// A cell's extent eastward and southward.
    pub step: [f64; 2],
    /// The coordinate system, if the file named one.
    pub crs: Option<Crs>,
}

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

impl Place {
    /// Ground that is nowhere on Earth, in metres east and north of its south-west corner.
    pub fn local(cell_m: f64, rows: usize) -> Self {
        Self { corner: [0.0, cell_m * rows as f64], step: [cell_m; 2], crs: None }
    }
}
