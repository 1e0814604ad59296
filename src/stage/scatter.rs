//! Trees and rocks. The corridor, pens and gateways are left out of the scatter.

use glam::{DVec2, FloatExt, dvec2};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::clearance::{Strips, clearance};
use super::corridor::Corridor;
use super::curves::gaussian;
use super::route::HALF_MAP;
use super::{Point, Sketch, WATER_LEVEL_M, slope};
use crate::{Raster, random};

/// The distance between the spots where an obstacle may stand.
const PITCH_M: f64 = 2.5;

/// How far a spot strays from its lattice, as a share of the pitch.
const JITTER: f64 = 0.36;

/// The least and greatest radius of any obstacle.
const NARROWEST_M: f64 = 0.5;
const WIDEST_M: f64 = 1.3;

/// Ground lower than this above the water is beach.
const BEACH_M: f64 = 0.35;

/// What stands in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ObstacleKind {
    /// A tree. Its radius is what blocks the flock; its crown may be drawn wider.
    Tree,
    /// A boulder.
    Rock,
}

impl ObstacleKind {
    /// Its name in `stage.json`.
    pub fn name(self) -> &'static str {
        ["tree", "rock"][self as usize]
    }

    /// The greatest radius of one.
    fn widest_m(self) -> f64 {
        [0.85, WIDEST_M][self as usize]
    }

    /// The steepest ground that one stands on.
    fn steepest(self) -> f64 {
        [0.75, 1.0][self as usize]
    }
}

/// A disc that the flock cannot enter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Obstacle {
    /// What it is.
    pub kind: ObstacleKind,
    /// Its centre.
    pub at: Point,
    /// Its radius in metres.
    pub radius: f64,
}

/// A wood or a rock field: its obstacles thin out as a Gaussian, longer one way than the other.
struct Patch {
    kind: ObstacleKind,
    centre: DVec2,
    /// Turns an offset from the centre onto the patch's axes.
    turn: DVec2,
    per_width: DVec2,
}

fn patches(sketch: &Sketch) -> Vec<Patch> {
    let mut patches = Vec::new();
    let kinds = [
        (ObstacleKind::Tree, sketch.knobs.woods, 8.0..17.0),
        (ObstacleKind::Rock, sketch.knobs.rock_fields, 5.0..11.0),
    ];
    for (kind, count, widths) in kinds {
        let mut stream = sketch.plan.stream(kind.name());
        let first_angle = stream.random_range(0.0..std::f64::consts::TAU);
        patches.extend((0..count).map(|n| {
            // Successive patches lie a golden angle apart, which spreads them round the map.
            let bearing = DVec2::from_angle(first_angle + f64::from(n) * 2.4);
            Patch {
                kind,
                centre: bearing * HALF_MAP * stream.random_range(0.08f64..1.2).sqrt(),
                turn: DVec2::from_angle(stream.random_range(0.0..std::f64::consts::PI)),
                per_width: dvec2(stream.random_range(widths.clone()), stream.random_range(widths.clone()))
                    .recip(),
            }
        }));
    }
    patches
}

/// What stands at a spot of an open stage, given a draw from 0 to 1.
fn cover(patches: &[Patch], at: DVec2, draw: f64) -> Option<ObstacleKind> {
    const STRAYS: f64 = 0.008;
    let within = |patch: &&Patch| {
        let thickness = gaussian((patch.turn.rotate(at - patch.centre) * patch.per_width).length());
        draw < if patch.kind == ObstacleKind::Tree { 2.4 * thickness - 0.3 } else { 0.9 * thickness }
    };
    let stray = (draw > 1.0 - STRAYS).then(|| patches.first().map(|patch| patch.kind)).flatten();
    patches.iter().rfind(within).map(|patch| patch.kind).or(stray)
}

/// Every obstacle, on a jittered lattice that turns with the route.
pub(super) fn obstacles(sketch: &Sketch, corridor: &Corridor, heights: &Raster<f64>) -> Vec<Obstacle> {
    let route = sketch.route;
    let patches = patches(sketch);
    let maze = sketch.design.maze.as_ref().map(|maze| {
        let alleys = maze.alleys.iter().map(|ends| ends.map(|end| route.to_map(end)));
        (maze.walls, clearance(route, &[Strips::new(route, alleys, corridor.width / 2.0, 2.0 * WIDEST_M)]))
    });
    let key = random::key(sketch.plan.own_seed(), "scatter");
    let pitch = PITCH_M / route.unit_m;
    let obstacle = &|column: i32, row: i32| {
        let bits = random::hash_cell(key, column, row);
        let draw = |n: u32| random::signed_unit(random::hash(bits, n));
        let stagger = f64::from(row & 1) / 2.0;
        let at = (dvec2(f64::from(column) + stagger, row.into()) + dvec2(draw(0), draw(1)) * JITTER) * pitch;
        let on_map = route.to_map(at);
        let cell = route.cell_at(on_map)?;
        let cover = cover(&patches, at, draw(2).abs());
        let (kind, alley_m) = match &maze {
            Some((walls, alleys)) => (cover.unwrap_or(*walls), alleys[cell]),
            None => (cover?, f32::MAX),
        };
        let radius = NARROWEST_M.lerp_monotonic(kind.widest_m(), draw(3).abs());
        let clear = f64::from(sketch.clearance[cell].min(alley_m)) > radius
            && corridor.gateways.iter().all(|way| on_map.distance(way.at.into()) > way.radius + radius);
        let footing = heights[cell] > WATER_LEVEL_M + BEACH_M
            && slope(heights, cell.0, cell.1, route.cell_m) < kind.steepest();
        (clear && footing).then_some(Obstacle { kind, at: on_map.into(), radius })
    };
    let spots = (HALF_MAP * std::f64::consts::SQRT_2 / pitch) as i32 + 2;
    let in_row = |row| (-spots..=spots).filter_map(move |column| obstacle(column, row));
    (-spots..=spots).into_par_iter().flat_map_iter(in_row).collect()
}
