//! Flat-top hexes: tiles, the sides between them and their corners, each with one canonical name.
//!
//! Positions here are in edge lengths. `x` grows eastward and `y` southward, as in a raster, and the
//! centre of tile `[0, 0]` is the origin. Directions and corners are numbered clockwise: corner 0 is
//! due east, and side `d` runs from corner `d` to corner `d + 1` and faces direction `d`.

mod grid;
mod parts;
mod tile;

pub use grid::Grid;
pub use parts::{Corner, Side};
pub use tile::Tile;

/// The distance between neighbouring tiles' centres, in edge lengths: √3.
pub const SPACING: f64 = 1.732_050_807_568_877_2;
