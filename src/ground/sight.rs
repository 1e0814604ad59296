//! The sight model: the ground must not block a line, and the trees on it must fit a budget.

use glam::DVec2;

use super::{Ground, distance_to_segment};
use crate::hex::{SPACING, Tile};

/// The height of a viewer's eye.
pub const EYE_M: f64 = 1.5;

/// The height of an ordinary landmark.
pub const LANDMARK_M: f64 = 4.0;

/// The longest view, in hexes. It is every sight line's budget.
pub const SIGHT_HEXES: u32 = 6;

/// What bare trees hide, against trees in leaf.
const LEAF_OFF_SHARE: f64 = 1.0 / 3.0;

/// Samples along one edge length of a sight line.
const SAMPLES_PER_EDGE: f64 = 8.0;

/// The same where lines are only counted or ranked, and there are thousands.
pub(super) const ROUGH_SAMPLES_PER_EDGE: f64 = 2.0;

/// A strip cleared of trees along a sight line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vista {
    /// The two ends of its middle line.
    pub line: [DVec2; 2],
    /// How far it reaches on each side of that line.
    pub half_width_m: f64,
}

/// Whether a line, between heights at two points, stays above the ground.
#[inline]
pub(super) fn clears_ground(
    [(from, from_m), (to, to_m)]: [(DVec2, f64); 2],
    step: f64,
    height_m: impl Fn(DVec2) -> f64,
) -> bool {
    let steps = (from.distance(to) / step) as u32 + 1;
    (1..steps).all(|step| {
        let along = f64::from(step) / f64::from(steps);
        height_m(from.lerp(to, along)) <= from_m + (to_m - from_m) * along
    })
}

/// What can be seen on some ground. Pad grading plays no part.
#[derive(Clone, Debug)]
pub struct Sight<'a> {
    ground: &'a Ground,
    vistas: Vec<Vista>,
    density: f64,
    /// Whether it trades a little truth for speed.
    rough: bool,
}

impl<'a> Sight<'a> {
    /// Sight through the ground's woodland, with some vistas cut in it.
    pub fn new(ground: &'a Ground, vistas: Vec<Vista>) -> Self {
        let woodland = &ground.settings().woodland;
        let density = woodland.density * if woodland.leaf_off { LEAF_OFF_SHARE } else { 1.0 };
        Self { ground, vistas, density, rough: false }
    }

    /// Sight with no trees at all.
    pub fn open(ground: &'a Ground) -> Self {
        Self { density: 0.0, ..Self::new(ground, Vec::new()) }
    }

    /// Sight through the woodland with few samples and bilinear heights.
    pub(super) fn rough(ground: &'a Ground) -> Self {
        Self { rough: true, ..Self::new(ground, Vec::new()) }
    }

    fn step_m(&self) -> f64 {
        self.ground.edge_m() / if self.rough { ROUGH_SAMPLES_PER_EDGE } else { SAMPLES_PER_EDGE }
    }

    fn ground_m(&self, at: DVec2) -> f64 {
        if self.rough { self.ground.rough_height_m(at) } else { self.ground.height_m(at) }
    }

    /// Whether someone standing at `from` sees the top of something `tall_m` high at `to`.
    pub fn sees(&self, from: DVec2, to: DVec2, tall_m: f64) -> bool {
        let ground = self.ground;
        self.line_holds([(from, ground.height_m(from)), (to, ground.height_m(to))], tall_m)
    }

    /// As [`Self::sees`], between the centres of two tiles.
    pub fn sees_tile(&self, from: Tile, to: Tile, tall_m: f64) -> bool {
        let ground = self.ground;
        self.line_holds([from, to].map(|tile| (ground.centre(tile), ground.tile_height_m(tile))), tall_m)
    }

    /// The tiles on which an ordinary landmark would be visible from a point.
    pub fn visible_tiles(&self, from: DVec2) -> Vec<Tile> {
        let ground = self.ground;
        // Six hexes' distance reaches tiles seven steps away between the axes, and `from` is off centre.
        let near = ground.tile_at(from).around(0, SIGHT_HEXES + 2);
        near.filter(|&tile| ground.grid().index(tile).is_some())
            .filter(|&tile| self.sees(from, ground.centre(tile), LANDMARK_M))
            .collect()
    }

    fn line_holds(&self, [(from, from_m), (to, to_m)]: [(DVec2, f64); 2], tall_m: f64) -> bool {
        let line = [(from, from_m + EYE_M), (to, to_m + tall_m)];
        self.within_budget(line, tall_m) && clears_ground(line, self.step_m(), |at| self.ground_m(at))
    }

    /// Each metre costs 1, plus the density where it is wooded. A clearing surrounds each end, and the
    /// line to a landmark taller than the trees is open where it runs above them.
    fn within_budget(&self, [(from, from_m), (to, to_m)]: [(DVec2, f64); 2], tall_m: f64) -> bool {
        let (ground, edge_m) = (self.ground, self.ground.edge_m());
        let woodland = &ground.settings().woodland;
        let length_m = from.distance(to);
        // The allowance keeps a tile exactly six hexes away in sight, whatever the rounding.
        let mut spare_m = (f64::from(SIGHT_HEXES) * SPACING + 1e-9) * edge_m - length_m;
        let between_m = (length_m - 2.0 * edge_m).max(0.0);
        if spare_m < 0.0 || spare_m >= self.density * between_m {
            return spare_m >= 0.0;
        }
        let steps = (between_m / self.step_m()) as u32 + 1;
        let step_m = between_m / f64::from(steps);
        let corridor = ground.corridor_m() / edge_m;
        (0..steps).all(|step| {
            let along = (edge_m + (f64::from(step) + 0.5) * step_m) / length_m;
            let at = from.lerp(to, along);
            let over_trees = || from_m + (to_m - from_m) * along > self.ground_m(at) + woodland.canopy_m;
            let open = ground.creeks().is_within(at / edge_m, corridor)
                || self.vistas.iter().any(|vista| distance_to_segment(at, vista.line) <= vista.half_width_m)
                || (tall_m > woodland.canopy_m && over_trees());
            if !open {
                spare_m -= self.density * step_m;
            }
            spare_m >= 0.0
        })
    }
}
