//! The checker's own sight line, walked in far smaller steps than the generator takes.

use glam::DVec2;
use quell::pipeline::board::Board;

use super::geometry::Terrain;
use super::{Verdict, hex};

const STEPS: u32 = 300;

/// How far the ground may graze a line between the generator's samples.
const GRAZE_M: f64 = 0.15;

/// How much woodland those samples may miss at the borders of open ground, in edge lengths.
const MISSED_WOOD: f64 = 0.25;

pub fn check(board: &Board, terrain: &Terrain, [from, to]: [DVec2; 2], key: bool, vista: bool) -> Verdict {
    let (woodland, edge_m) = (&board.settings().woodland, terrain.edge_m);
    let top_m =
        terrain.height_m(to) + if key { woodland.canopy_m + woodland.key_above_canopy_m } else { 4.0 };
    let eye_m = terrain.height_m(from) + 1.5;
    let creeks = board.ground.creeks().all().iter();
    let links: Vec<_> =
        creeks.filter_map(|c| Some([c.tile, c.downstream?].map(|t| terrain.centre(hex(t))))).collect();
    let by_creek = |at: DVec2| {
        let gap = |&[a, b]: &[DVec2; 2]| {
            at.distance(a + (b - a) * ((at - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0))
        };
        links.iter().any(|link| gap(link) <= woodland.corridor_m.min(edge_m / 2.0))
    };
    let length_m = from.distance(to);
    let mut wooded_m = 0.0;
    for share in (0..STEPS).map(|step| (f64::from(step) + 0.5) / f64::from(STEPS)) {
        let at = from + (to - from) * share;
        let above_m = eye_m + (top_m - eye_m) * share - terrain.height_m(at);
        if above_m < -GRAZE_M {
            return Err(format!("is hidden by {} m of ground", -above_m));
        }
        let in_clearing = at.distance(from).min(at.distance(to)) <= edge_m;
        if !(vista || in_clearing || (key && above_m > woodland.canopy_m) || by_creek(at)) {
            wooded_m += length_m / f64::from(STEPS);
        }
    }
    let density = woodland.density / if woodland.leaf_off { 3.0 } else { 1.0 };
    let cost_m = length_m + density * (wooded_m - MISSED_WOOD * edge_m).max(0.0);
    if cost_m > 6.0 * 3f64.sqrt() * edge_m + 1e-6 {
        return Err(format!("is hidden by {wooded_m} m of trees"));
    }
    Ok(())
}
