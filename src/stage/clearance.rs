//! The distance from each cell to ground that is kept clear.

use std::ops::Range;

use glam::{DVec2, Vec2};
use multiversion::multiversion;

use super::route::Route;
use crate::Raster;

/// The ground within one radius of some segments, and the grid's margin round that.
pub struct Strips {
    strips: Vec<Strip>,
    radius_m: f32,
    /// The square of the distance from a segment beyond which cells are all as good as far.
    far_m2: f32,
}

struct Strip {
    from: Vec2,
    span: Vec2,
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Strips {
    /// Distances from them are measured up to `reach_m`.
    pub fn new(
        route: &Route,
        segments: impl IntoIterator<Item = [DVec2; 2]>,
        radius_m: f64,
        reach_m: f64,
    ) -> Self {
        let radius_m = radius_m + route.margin_m;
        let far_m = radius_m + reach_m;
        let strip = |[a, b]: [DVec2; 2]| {
            let [columns, rows] = route.cells_near(a, b, far_m);
            Strip { from: a.as_vec2(), span: (b - a).as_vec2(), columns, rows }
        };
        let strips = segments.into_iter().map(strip).collect();
        Self { strips, radius_m: radius_m as f32, far_m2: (far_m * far_m) as f32 }
    }
}

/// Metres from each cell to the nearest strip: 0 on it.
pub fn clearance(route: &Route, all: &[Strips]) -> Raster<f32> {
    let places_m: Vec<f32> = (0..route.cells).map(|x| route.cell_on_map(x, 0).x as f32).collect();
    Raster::from_rows(route.cells, route.cells, |y, row| {
        row.fill(f32::INFINITY);
        all.iter().for_each(|strips| lower_row(strips, &places_m, y, row));
    })
}

/// Lowers a row to its distances from some strips. `places_m` has the position of each column and row.
#[multiversion(targets = "simd")]
fn lower_row(strips: &Strips, places_m: &[f32], y: usize, row: &mut [f32]) {
    let mut squares = vec![strips.far_m2; row.len()];
    for Strip { from, span, columns, .. } in strips.strips.iter().filter(|strip| strip.rows.contains(&y)) {
        let (from, span, south_m) = (*from, *span, places_m[y]);
        let per_span = span / span.length_squared().max(f32::MIN_POSITIVE);
        for (square, &east_m) in squares[columns.clone()].iter_mut().zip(&places_m[columns.clone()]) {
            let offset = Vec2::new(east_m, south_m) - from;
            *square = square.min((offset - span * offset.dot(per_span).clamp(0.0, 1.0)).length_squared());
        }
    }
    for (cell, square) in row.iter_mut().zip(squares) {
        *cell = cell.min((square.sqrt() - strips.radius_m).max(0.0));
    }
}
