//! All of a stage's water: lakes, and a coast's river and sea.

use glam::{DVec2, FloatExt, dvec2};
use rand::RngExt;

use super::curves::{GAUSSIAN_REACH, gaussian};
use super::design::River;
use super::route::HALF_MAP;
use super::waves::Waves;
use super::{Sketch, WATER_LEVEL_M, each_row};
use crate::Raster;

// Lengths and depths are in route units.
const LAKE_DEPTH: f64 = 2.6;
const RIVER_DEPTH: f64 = 1.6;
const SEA_DEPTH: f64 = 3.0;

/// The width of the Gaussian mask that keeps lakes from biting into the corridor.
const MASK_WIDTH: f64 = 3.0;

/// Spots drawn for each lake. The lowest and roomiest get the lakes.
const SPOTS_A_LAKE: u32 = 10;

/// Lowers the land where water belongs.
pub fn carve(sketch: &Sketch, heights: &mut Raster<f64>) {
    let shores = Waves::new(sketch, "shores", 8, [44.0, 10.0]);
    for (centre, width) in lakes(sketch, heights) {
        carve_lake(sketch, heights, &shores, centre, width);
    }
    if let Some(river) = sketch.design.river {
        carve_coast(sketch, heights, &shores, river);
    }
}

/// The centre and width of each lake.
fn lakes(sketch: &Sketch, land: &Raster<f64>) -> Vec<(DVec2, f64)> {
    let Sketch { route, design, knobs, .. } = *sketch;
    let mut stream = sketch.plan.stream("lakes");
    let mut spots = Vec::new();
    for _ in 0..knobs.lakes * SPOTS_A_LAKE {
        let at = dvec2(stream.random_range(-1.0..1.0), stream.random_range(-1.0..1.0)) * HALF_MAP * 0.85;
        let width = stream.random_range(6.0..12.0);
        let Some(cell) = route.cell_at(route.to_map(at)) else { continue };
        let room = f64::from(sketch.clearance[cell]) / route.unit_m;
        let off_walls = design.walls.iter().all(|wall| wall.crest.offset(at).abs() > wall.width + width);
        let inland =
            design.river.is_none_or(|river| (at.x - river.ford.x).abs() > 28.0 && at.y * river.seaward < 0.0);
        if room > width * 0.8 && off_walls && inland {
            // A lake near the middle of the map is more in the way than one in a corner.
            spots.push((land[cell] / route.unit_m + at.length() * 0.04, at, width));
        }
    }
    spots.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut lakes: Vec<(DVec2, f64)> = Vec::new();
    for (_, at, width) in spots {
        if lakes.iter().all(|&(other, other_width)| at.distance(other) > 1.6 * (width + other_width)) {
            lakes.push((at, width));
        }
    }
    lakes.truncate(knobs.lakes as usize);
    lakes
}

fn carve_lake(sketch: &Sketch, heights: &mut Raster<f64>, shores: &Waves, centre: DVec2, width: f64) {
    const MOST_STRETCH: f64 = 1.35;
    let route = sketch.route;
    let (centre, width_m) = (route.to_map(centre), width * route.unit_m);
    let bed_m = WATER_LEVEL_M - LAKE_DEPTH * route.unit_m;
    let [columns, rows] = route.cells_near(centre, centre, GAUSSIAN_REACH * MOST_STRETCH * width_m);
    each_row(heights, rows, |y, row| {
        for (x, shore) in columns.clone().zip(shores.row(y, columns.clone())) {
            let shrink = (1.1 + 0.4 * f64::from(shore)).max(MOST_STRETCH.recip());
            let bowl = gaussian(route.cell_on_map(x, y).distance(centre) * shrink / width_m);
            if bowl > 0.0 {
                let mask = 1.0 - gaussian(f64::from(sketch.clearance[(x, y)]) / (MASK_WIDTH * route.unit_m));
                row[x] = row[x].lerp(bed_m, bowl * mask);
            }
        }
    });
}

/// The river's bed is set along its whole course, under the corridor too: the causeway is built on it.
fn carve_coast(sketch: &Sketch, heights: &mut Raster<f64>, shores: &Waves, river: River) {
    let route = sketch.route;
    // The course at each quarter unit seaward of the ford: its place along the route, and its width.
    const FURTHEST: f64 = HALF_MAP * 1.5;
    let course = Raster::from_fn(8 * FURTHEST as usize, 1, |step, _| {
        let seaward = step as f64 / 4.0 - FURTHEST;
        let swing = libm::sin(seaward / 11.0) * (1.0 - gaussian(seaward / 12.0));
        (river.ford.x + river.meander * swing, 4.0 + 7.0 * seaward.smoothstep(-10.0, 60.0))
    });
    each_row(heights, 0..route.cells, |y, row| {
        for (x, shore) in shores.row(y, 0..row.len()).into_iter().map(f64::from).enumerate() {
            let (at, height) = (route.at_cell(x, y), &mut row[x]);
            let seaward = at.y * river.seaward;
            if (at.x - river.ford.x).abs() < 45.0 {
                let step = (seaward + FURTHEST) * 4.0;
                let (along, width) = (course.linear(step, 0.0, |c| c.0), course.linear(step, 0.0, |c| c.1));
                // The middle of the channel is at full depth, so no rise of the land makes a second ford.
                let channel = gaussian(((at.x - along + shore).abs() / width - 0.25).max(0.0) * 1.33);
                *height = height.lerp(WATER_LEVEL_M - RIVER_DEPTH * route.unit_m, channel);
            }
            let sea = (seaward + 6.0 * shore).smoothstep(28.0, 58.0);
            *height = height.lerp(WATER_LEVEL_M - SEA_DEPTH * route.unit_m, sea);
        }
    });
}
