//! `region.png`.

use glam::DVec2;
use rayon::prelude::*;

use super::creeks::{Reach, reaches};
use crate::erosion::Region;
use crate::io::canvas::{Canvas, Colour, Relief, Sheet, Symbol};
use crate::pipeline::Request;
use crate::{Raster, fixed};

/// A creek is drawn once it drains this many pixels of the map, so any size of region is as busy.
const CREEK_PX2: f64 = 500.0;

const SHALLOW: Colour = Colour::hex(0x9ccae0);
const DEEP: Colour = Colour::hex(0x62a0cc);

/// The map of a region: relief, contours, creeks, and any sea and lakes, with a legend and a scale bar.
pub fn picture(region: &Region, request: &Request) -> Canvas {
    let (width, height) = region.heights.size();
    let cell_m = region.cell_m;
    let long_px = (2 * width.max(height)).clamp(1000, 1600);
    let far = DVec2::new(width as f64 - 0.5, height as f64 - 0.5) * cell_m;
    let mut map = Canvas::showing(DVec2::splat(-0.5 * cell_m), far, long_px);

    let water = region.water_sheet();
    let surface_in = |y: usize| {
        let level_m = |x: usize| water.as_ref().map_or(f32::NAN, |water| water.row(y)[x][0]);
        let known = region.heights.row(y).iter().enumerate().filter(|(_, height)| **height != fixed::NODATA);
        let surface = known.map(|(x, &height)| (fixed::to_metres(height) as f32).max(level_m(x)));
        surface.fold([f32::MAX, f32::MIN], |span, height_m| spanning(span, [height_m; 2]))
    };
    let [low_m, high_m] =
        (0..height).into_par_iter().map(surface_in).reduce(|| [f32::MAX, f32::MIN], spanning);
    let relief = Relief::new(cell_m, low_m, high_m);
    map.relief(&region.heights, |&height| fixed::to_metres(height) as f32, &relief);

    let cell_px = cell_m * map.px_per_unit();
    let least_cells = (CREEK_PX2 / (cell_px * cell_px)).max(4.0) as f32;
    let width_px = |cells: u32| (0.8 * (cells as f32 / least_cells).sqrt().sqrt() - 0.3).min(4.0);
    let line = |reach: Reach| reach.into_iter().map(|(at, cells)| (at * cell_m, width_px(cells)));
    map.tapered(reaches(region, least_cells as u32).into_iter().map(line), Colour::WATER);

    if let Some((sheet, depths)) = water.as_ref().zip(region.water_depths()) {
        let half_deep_m = 0.1 * f64::from(high_m - low_m) + 1e-6;
        map.wash(|at| water_colour(sheet, &depths, at / cell_m, cell_px, half_deep_m));
    }

    let passes = request.settings.erosion.passes;
    let cell = (cell_m * 100.0).round() / 100.0;
    let subtitle = format!("seed {} · {width} × {height} cells of {cell} m · {passes} passes", request.seed);
    let sheet = Sheet::new("Region", subtitle).key(Symbol::Tapered(Colour::WATER), "Creeks, wider with flow");
    let sheet = if water.is_some() { sheet.key(Symbol::Area(SHALLOW), "Open water") } else { sheet };
    sheet.heights(&relief).around(&map)
}

fn spanning(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// The water over a position in cells: bluer where it is deeper, with a line along its shore.
fn water_colour(
    sheet: &Raster<[f32; 2]>,
    depths: &Raster<i32>,
    at: DVec2,
    cell_px: f64,
    half_deep_m: f64,
) -> Colour {
    let depth_m = |dx: f64, dy: f64| sheet.linear(at.x + dx, at.y + dy, |&[_, depth_m]| depth_m.into());
    // Most of a map is far from water, which one cell shows.
    let here_m =
        if sheet.clamped(at.x as isize, at.y as isize)[1].is_nan() { f64::NAN } else { depth_m(0.0, 0.0) };
    if here_m.is_nan() {
        return SHALLOW.alpha(0.0);
    }
    let true_m = depths.linear(at.x, at.y, |&depth| fixed::to_metres(depth));
    let body = SHALLOW.mix(DEEP, (true_m / (true_m + half_deep_m)) as f32);
    if depths.linear(at.x, at.y, |&depth| (depth == 0).into()) == 0.0 {
        return body;
    }
    let rise = |ahead_m: f64| if ahead_m.is_nan() { 0.0 } else { ahead_m - here_m };
    let step = cell_px.recip();
    let from_shore_px = (here_m / (rise(depth_m(step, 0.0)).hypot(rise(depth_m(0.0, step))) + 1e-12)) as f32;
    body.mix(Colour::WATER, 0.7 * (1.3 - from_shore_px).clamp(0.0, 1.0))
        .alpha((from_shore_px + 0.7).clamp(0.0, 1.0))
}
