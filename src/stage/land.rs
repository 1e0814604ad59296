//! Dry land: rolling ground over a soft floor, the landforms on it, and level pads.

use glam::{DVec2, FloatExt};

use super::curves::{GAUSSIAN_REACH, gaussian, softplus};
use super::design::{NOTCH_WIDTH, SPINE_WIDTH};
use super::waves::Waves;
use super::{Sketch, WATER_LEVEL_M, each_row};
use crate::Raster;

/// The height that rolling ground eases down to and never passes.
pub const FLOOR_M: f64 = WATER_LEVEL_M + 0.4;

/// The share of a wall's height that its pass removes.
const NOTCH_DEPTH: f64 = 0.88;

/// The share of a hill's height that its apron has, and how many times wider than the hill that is.
const APRON_SHARE: f64 = 0.3;
const APRON_WIDTH: f64 = 2.0;

/// The slope limit below which the ground under the corridor is made gentler to match.
const FULL_RELIEF_SLOPE: f64 = 0.6;

/// How far a basin's floor lies below the land round it, and the width of its bowl, in route units.
const HOLLOW_DEPTH: f64 = 5.0;
const HOLLOW_WIDTH: f64 = 24.0;

/// The width of the Gaussian by which a level pad melts into the land, in route units.
const PAD_BLEND: f64 = 4.5;

/// Half the causeway's length, in route units.
const HALF_CAUSEWAY: f64 = 9.0;

/// Every cell's height in metres, before any water. All of it is dry.
pub fn raise(sketch: &Sketch) -> Raster<f64> {
    let Sketch { route, design, knobs, .. } = *sketch;
    let gentle = (knobs.max_slope / FULL_RELIEF_SLOPE).min(1.0) * route.unit_m;
    let (base_m, roll_m) = if sketch.plan.coast { (1.0, 0.5 * gentle) } else { (2.2, 1.5 * gentle) };
    let roll_m = roll_m * knobs.rolling;
    let rolls = Waves::new(sketch, "rolling", 8, [80.0, 17.0]);
    let bends = Waves::new(sketch, "bends", 6, [70.0, 24.0]);
    let crags = Waves::new(sketch, "crags", 14, [26.0, 5.0]);
    let per_unit = route.unit_m.recip();

    let mut land = Raster::from_rows(route.cells, route.cells, |y, row| {
        let [rolls, bends, crags] = [&rolls, &bends, &crags].map(|waves| waves.row(y, 0..row.len()));
        for (x, (height, &clearance)) in row.iter_mut().zip(sketch.clearance.row(y)).enumerate() {
            let at = route.at_cell(x, y);
            let mut lowland_m = base_m + roll_m * f64::from(rolls[x]);
            if let Some(centre) = design.hollow {
                let outside = 1.0 - gaussian(at.distance(centre) / HOLLOW_WIDTH);
                lowland_m = (FLOOR_M + 0.5).lerp(lowland_m + (HOLLOW_DEPTH - 1.0) * gentle, outside);
            }
            let upland =
                upland(sketch, at, f64::from(clearance) * per_unit, bends[x].into(), crags[x].into());
            *height = FLOOR_M + softplus(lowland_m - FLOOR_M) + upland * knobs.relief * route.unit_m;
        }
    });

    if let Some(river) = design.river {
        let radius_m = libm::hypot(HALF_CAUSEWAY * route.unit_m, route.corridor_width_m / 2.0);
        level(sketch, &mut land, river.ford, radius_m, Some(WATER_LEVEL_M + knobs.ford_height_m));
    }
    for pen in [design.start(), design.goal()] {
        level(sketch, &mut land, pen, route.pen_radius_m, None);
    }
    land
}

/// The height of the walls and the spine at a position, in route units. It is never negative.
/// `bend` and `crag` are a broad and a fine field of waves, which keep them from looking moulded.
#[inline]
fn upland(sketch: &Sketch, at: DVec2, clearance: f64, bend: f64, crag: f64) -> f64 {
    // Sharp where the field crosses zero: a net of spurs.
    let spur = 0.4 - (crag * crag + 0.01).sqrt();
    let off_corridor = 1.0 - gaussian(clearance * (1.0 / NOTCH_WIDTH));
    let notch = 1.0 - NOTCH_DEPTH * (1.0 - off_corridor);
    let mut height = 0.0;
    for wall in &sketch.design.walls {
        height += wall.height * hill(wall.crest.offset(at) / wall.width + 0.4 * bend * off_corridor) * notch;
    }
    if let Some(spine) = sketch.design.spine {
        height += spine * (1.0 + 0.1 * bend) * hill(clearance * (1.0 - 0.2 * bend) * (1.0 / SPINE_WIDTH));
    }
    height * (1.0 + off_corridor * (0.28 * spur + 0.14 * bend)).max(0.0)
}

/// A hill of height 1 in section: a steep Gaussian on a low, wide one.
#[inline(always)]
fn hill(widths: f64) -> f64 {
    gaussian(widths).lerp(gaussian(widths * (1.0 / APRON_WIDTH)), APRON_SHARE)
}

/// Levels a disc, at `height_m` or else at the height of its centre.
fn level(sketch: &Sketch, land: &mut Raster<f64>, centre: DVec2, radius_m: f64, height_m: Option<f64>) {
    let route = sketch.route;
    let centre = route.to_map(centre);
    let height_m = height_m.unwrap_or_else(|| land[route.cell_at(centre).expect("pads lie on the map")]);
    let (flat_m, blend_m) = (radius_m + route.margin_m, PAD_BLEND * route.unit_m);
    let [columns, rows] = route.cells_near(centre, centre, flat_m + GAUSSIAN_REACH * blend_m);
    each_row(land, rows, |y, row| {
        for x in columns.clone() {
            let beyond_m = (route.cell_on_map(x, y).distance(centre) - flat_m).max(0.0);
            row[x] = row[x].lerp(height_m, gaussian(beyond_m / blend_m));
        }
    });
}
