//! `region.png`.

use glam::DVec2;

use crate::erosion::Region;
use crate::fixed;
use crate::io::canvas::{Canvas, Colour, Relief, Sheet, Symbol};
use crate::io::import::Summary;
use crate::pipeline::Request;

/// A creek is drawn once it drains this many pixels of the map, so any size of region is as busy.
const CREEK_PX2: f64 = 420.0;

/// The map of a region: relief, contours and creeks, with a legend and a scale bar.
pub fn picture(region: &Region, request: &Request) -> Canvas {
    let (width, height) = region.heights.size();
    let cell_m = region.cell_m;
    let long_px = (2 * width.max(height)).clamp(1000, 1600);
    let far = DVec2::new(width as f64 - 0.5, height as f64 - 0.5) * cell_m;
    let mut map = Canvas::showing(DVec2::splat(-0.5 * cell_m), far, long_px);

    let heights = Summary::of(region.heights.cells().iter().map(|&height| fixed::to_metres(height)));
    let relief = Relief::new(cell_m, heights.min_m as f32, heights.max_m as f32);
    map.relief(&region.heights, |&height| fixed::to_metres(height) as f32, &relief);

    let cell_px = cell_m * map.px_per_unit();
    let least_cells = (CREEK_PX2 / (cell_px * cell_px)).max(4.0);
    map.tapered(creeks(region, least_cells as u32), Colour::WATER);

    let passes = request.settings.erosion.passes;
    let cell = (cell_m * 100.0).round() / 100.0;
    let subtitle = format!("seed {} · {width} × {height} cells of {cell} m · {passes} passes", request.seed);
    let sheet = Sheet::new("Region", subtitle).key(Symbol::Tapered(Colour::WATER), "Creeks, wider with flow");
    sheet.heights(&relief).around(&map)
}

/// The creeks that drain at least `least_cells`, from source to junction, with their widths in pixels.
fn creeks(region: &Region, least_cells: u32) -> Vec<Vec<(DVec2, f32)>> {
    let reaches = super::reaches(region, least_cells);
    let width_px = |cells: u32| (0.8 * (cells as f32 / least_cells as f32).sqrt().sqrt() - 0.3).min(4.5);
    let line = |reach: &super::Reach| {
        reach.iter().map(|&(at, cells)| (at * region.cell_m, width_px(cells))).collect()
    };
    reaches.iter().map(line).collect()
}
