//! The safe lane: its line, and the gateways on it.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::Point;
use super::clearance::{Strips, clearance};
use super::design::Design;
use super::route::Route;
use crate::Raster;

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
        let pens = [self.line[0], self.line[self.line.len() - 1]].map(|pen| [pen.into(); 2]);
        let lane = Strips::new(route, self.segments(), self.width / 2.0, reach * route.unit_m);
        let pens = Strips::new(route, pens, route.pen_radius_m, reach * route.unit_m);
        clearance(route, &[lane, pens])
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
