//! The rasters that a caller may give in place of the generated ones.

use crate::Raster;

/// The largest value in an uplift or hardness map.
pub const MAX_FACTOR: f32 = 60.0;

/// Optional rasters of a job. Each has the region's size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    /// Starting heights in [`fixed`](crate::fixed) units. Their size replaces `region.width` and
    /// `region.height`. [`NODATA`](crate::fixed::NODATA) cells are outside the region, and the
    /// cells that touch them are outlets, so interpolate inner voids first.
    pub heights: Option<Raster<i32>>,
    /// Multiplies `erosion.uplift_m`: 0 to [`MAX_FACTOR`], in steps of 1/1024.
    pub uplift: Option<Raster<f32>>,
    /// Divides `erosion.erodibility`: 0 to [`MAX_FACTOR`], in steps of 1/1024.
    pub hardness: Option<Raster<f32>>,
    /// Where water leaves, in place of the four edges. Outlets never move.
    pub outlets: Option<Raster<bool>>,
}
