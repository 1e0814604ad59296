//! The safe lane: its line, the distance to it, and its ground.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::curves::{mix, smoothstep};
use super::design::Design;
use super::route::Route;
use super::{Ground, Point};
use crate::Raster;

/// The share of `stage.max_slope` that the corridor's ground may use.
const SLOPE_SHARE: f64 = 0.9;

/// Route units over which the set ground eases into what lies beside it.
const BANK_WIDTH: f64 = 3.5;

/// How much further a gateway reaches from its centre than the corridor's edge does.
const GATEWAY_ROOM_M: f64 = 6.0;

/// A lane of dry, walkable ground with no obstacle on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Corridor {
    /// The flock's width and both verges.
    pub width: f64,
    /// Its centre line, from the start pen to the goal.
    pub line: Vec<Point>,
    /// The passes, the ford and the ground before each pen's gate, from start to goal.
    pub gateways: Vec<Gateway>,
}

/// A disc on the corridor that has no obstacle, so that the flock can gather there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gateway {
    /// Its centre.
    pub at: Point,
    /// Its radius in metres.
    pub radius: f64,
}

impl Corridor {
    pub(super) fn new(route: &Route, design: &Design) -> Self {
        let corners: Vec<_> = design.waypoints.iter().map(|&at| route.to_map(at)).collect();
        let line = rounded(&corners);
        let gate = |pen: DVec2, next: DVec2| pen + (next - pen).normalize() * route.pen_radius_m / 2.0;
        let centres = std::iter::once(gate(line[0], line[1]))
            .chain(design.gaps.iter().map(|&gap| route.to_map(gap)))
            .chain([gate(line[line.len() - 1], line[line.len() - 2])]);
        let radius = route.corridor_width_m / 2.0 + GATEWAY_ROOM_M;
        Self {
            width: route.corridor_width_m,
            gateways: centres.map(|at| Gateway { at: at.into(), radius }).collect(),
            line: line.into_iter().map(Into::into).collect(),
        }
    }

    /// The length of the centre line.
    pub fn length_m(&self) -> f64 {
        self.segments().map(|[a, b]| a.distance(b)).sum()
    }

    fn segments(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.line.windows(2).map(|ends| [ends[0].into(), ends[1].into()])
    }

    /// Metres from each cell to the corridor and pens with their grid margin, up to `reach` route units.
    pub(super) fn clearance(&self, route: &Route, reach: f64) -> Raster<f32> {
        let reach_m = reach * route.unit_m;
        let pens = [self.line[0], self.line[self.line.len() - 1]].map(|pen| [pen.into(); 2]);
        let mut lane = distances(route, self.segments(), self.width / 2.0 + route.margin_m, reach_m);
        let pens = distances(route, pens, route.pen_radius_m + route.margin_m, reach_m);
        lane.cells_mut().iter_mut().zip(pens.cells()).for_each(|(lane, &pen)| *lane = lane.min(pen));
        lane
    }
}

/// Rounds each corner into a parabola between the middles of its sides. The curve stays inside the
/// corners' convex hull, and so on the map.
fn rounded(corners: &[DVec2]) -> Vec<DVec2> {
    const TURN_A_STEP: f64 = 0.12;
    let mut line = vec![corners[0]];
    for bend in corners.windows(3) {
        let (from, corner, to) = (bend[0].midpoint(bend[1]), bend[1], bend[1].midpoint(bend[2]));
        let steps = ((corner - from).angle_to(to - corner).abs() / TURN_A_STEP) as u32 + 1;
        let shares = (u32::from(line.len() > 1)..=steps).map(|step| f64::from(step) / f64::from(steps));
        line.extend(shares.map(|t| from.lerp(corner, t).lerp(corner.lerp(to, t), t)));
    }
    line.push(corners[corners.len() - 1]);
    line
}

/// Metres from each cell to the ground within `radius_m` of any segment, up to `reach_m`.
pub(super) fn distances(
    route: &Route,
    segments: impl IntoIterator<Item = [DVec2; 2]>,
    radius_m: f64,
    reach_m: f64,
) -> Raster<f32> {
    let far_m = radius_m + reach_m;
    let mut squares = Raster::filled(route.cells, route.cells, (far_m * far_m) as f32);
    let eastings: Vec<_> = (0..route.cells).map(|x| route.cell_on_map(x, 0).x as f32).collect();
    for [a, b] in segments {
        let [columns, rows] = route.cells_near(a, b, far_m);
        let (from, span) = (a.as_vec2(), (b - a).as_vec2());
        let per_span = span / span.length_squared().max(f32::MIN_POSITIVE);
        for y in rows {
            let row = &mut squares.cells_mut()[y * route.cells..][columns.clone()];
            for (square, &x) in row.iter_mut().zip(&eastings[columns.clone()]) {
                let offset = glam::vec2(x, eastings[y]) - from;
                let new = (offset - span * offset.dot(per_span).clamp(0.0, 1.0)).length_squared();
                *square = if new < *square { new } else { *square };
            }
        }
    }
    squares.cells_mut().iter_mut().for_each(|cell| *cell = (cell.sqrt() - radius_m as f32).max(0.0));
    squares
}

/// The ground of the corridor, pens and causeway: the dry land, pressed flatter if it is too steep.
///
/// Pressing scales every slope by one factor, so the limit is met in one step. It pulls toward a dry
/// height, so the bed stays dry, and what was level stays level.
pub(super) struct Bed {
    /// A cell's index, its height, and how much of that height it takes: all, except on the banks.
    cells: Vec<(usize, f64, f64)>,
}

impl Bed {
    pub fn new(ground: &Ground, land: &Raster<f64>) -> Self {
        let (side, clearance, land) = (ground.route.cells, ground.clearance.cells(), land.cells());
        let bank_m = BANK_WIDTH * ground.route.unit_m;
        let near: Vec<_> = (0..land.len()).filter(|&cell| f64::from(clearance[cell]) < bank_m).collect();

        let (mut steepest_squared, mut lowest, mut highest) = (0.0f64, f64::MAX, f64::MIN);
        for &cell in &near {
            let square = [cell, cell + 1, cell + side, cell + side + 1];
            if square.iter().all(|&corner| clearance.get(corner) == Some(&0.0)) {
                let [nw, ne, sw, se] = square.map(|corner| land[corner]);
                let east = (ne - nw).abs().max((se - sw).abs());
                let south = (sw - nw).abs().max((se - ne).abs());
                steepest_squared = steepest_squared.max(east * east + south * south);
                (lowest, highest) = (lowest.min(nw), highest.max(nw));
            }
        }
        let allowed_m = SLOPE_SHARE * ground.knobs.max_slope * ground.route.cell_m;
        let press = (allowed_m / steepest_squared.sqrt()).min(1.0);
        let pivot = if ground.plan.coast { ground.knobs.ford_height_m } else { lowest.midpoint(highest) };
        let cell = |cell: usize| {
            let share = 1.0 - smoothstep(f64::from(clearance[cell]) / bank_m);
            (cell, pivot + (land[cell] - pivot) * press, share)
        };
        Self { cells: near.into_iter().map(cell).collect() }
    }

    /// Sets the ground, whatever water and weather have made of it.
    pub fn set(&self, heights: &mut Raster<f64>) {
        let heights = heights.cells_mut();
        for &(cell, height, share) in &self.cells {
            heights[cell] = mix(heights[cell], height, share);
        }
    }
}
