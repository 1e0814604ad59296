//! `region.png`.

use glam::DVec2;

use super::creeks::{Reach, reaches};
use crate::erosion::Region;
use crate::io::canvas::{Canvas, Colour, Relief, Sheet, Symbol};
use crate::io::import::Summary;
use crate::pipeline::Request;
use crate::{Raster, fixed};

/// A creek is drawn once it drains this many pixels of the map, so any size of region is as busy.
const CREEK_PX2: f64 = 500.0;

const SEA: Colour = Colour::hex(0x86b9d8);

/// The map of a region: relief, contours, creeks and any sea, with a legend and a scale bar.
pub fn picture(region: &Region, request: &Request) -> Canvas {
    let (width, height) = region.heights.size();
    let cell_m = region.cell_m;
    let long_px = (2 * width.max(height)).clamp(1000, 1600);
    let far = DVec2::new(width as f64 - 0.5, height as f64 - 0.5) * cell_m;
    let mut map = Canvas::showing(DVec2::splat(-0.5 * cell_m), far, long_px);

    let sea = region.sea();
    let water_level = sea_level(region, &sea);
    let heights = Summary::of(region.heights.cells().iter().map(|&height| fixed::to_metres(height)));
    let low_m = water_level.unwrap_or(heights.min_m as f32);
    let relief = Relief { water_level, ..Relief::new(cell_m, low_m, (heights.max_m as f32).max(low_m)) };
    map.relief(&region.heights, |&height| fixed::to_metres(height) as f32, &relief);

    let cell_px = cell_m * map.px_per_unit();
    let least_cells = (CREEK_PX2 / (cell_px * cell_px)).max(4.0) as f32;
    let width_px = |cells: u32| (0.8 * (cells as f32 / least_cells).sqrt().sqrt() - 0.3).min(4.0);
    let line = |reach: Reach| reach.into_iter().map(|(at, cells)| (at * cell_m, width_px(cells)));
    map.tapered(reaches(region, least_cells as u32).into_iter().map(line), Colour::WATER);

    let has_sea = sea.cells().contains(&true);
    if has_sea && water_level.is_none() {
        let wet = |at: DVec2| sea.linear(at.x / cell_m, at.y / cell_m, |&wet| wet.into());
        map.wash(|at| SEA.alpha(((wet(at) - 0.5) * cell_px.max(1.0) + 0.5).clamp(0.0, 1.0) as f32));
    }

    let passes = request.settings.erosion.passes;
    let cell = (cell_m * 100.0).round() / 100.0;
    let subtitle = format!("seed {} · {width} × {height} cells of {cell} m · {passes} passes", request.seed);
    let sheet = Sheet::new("Region", subtitle).key(Symbol::Tapered(Colour::WATER), "Creeks, wider with flow");
    let sheet = if has_sea { sheet.key(Symbol::Area(SEA), "Open water") } else { sheet };
    sheet.heights(&relief).around(&map)
}

/// The surface of the sea, if it has a floor below 0 and the land lies above, as a generated one does.
pub(in crate::io) fn sea_level(region: &Region, sea: &Raster<bool>) -> Option<f32> {
    let cells = || region.heights.cells().iter().zip(sea.cells());
    let drowned = cells().filter(|&(&height, &wet)| wet && height < 0).count();
    let astray = cells().filter(|&(&height, &wet)| if wet { height > 0 } else { height < 0 }).count();
    (drowned > 20 * astray).then_some(0.0)
}
