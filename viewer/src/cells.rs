//! Rasters at places between their cells, given in columns and rows.

use glam::Vec2;
use quell::{Raster, fixed};

pub type Cell = (usize, usize);

/// The height at a column and row, or NaN off the grid.
pub fn height_m(heights: &Raster<i32>, at: Vec2) -> f32 {
    let inside = at.min_element() >= -0.5
        && at.x <= heights.width() as f32 - 0.5
        && at.y <= heights.height() as f32 - 0.5;
    if inside {
        heights.linear(at.x.into(), at.y.into(), |&height| fixed::to_metres(height)) as f32
    } else {
        f32::NAN
    }
}

/// The cells of the square round a disc, each with its distance from the centre.
pub fn round(
    (width, height): (usize, usize),
    centre: Vec2,
    radius: f32,
) -> impl Iterator<Item = (Cell, f32)> {
    let span =
        |at: f32, cells: usize| (at - radius).ceil() as usize..((at + radius + 1.0) as usize).min(cells);
    let (columns, rows) = (span(centre.x, width), span(centre.y, height));
    let cells = rows.flat_map(move |y| columns.clone().map(move |x| (x, y)));
    cells.map(move |(x, y)| ((x, y), centre.distance(Vec2::new(x as f32, y as f32))))
}
