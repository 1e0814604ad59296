//! What is drawn over the ground and never written into it: level pads, trail material, water,
//! woodland, fine detail, ground cover and props. Routing and sight ignore all of it.

pub mod cover;
pub mod detail;
mod lines;
mod nearby;
pub mod props;

use glam::{DVec2, FloatExt};

pub use lines::{CreekLine, creek_lines, creek_width_m, smooth_walk, trail_lines};
use nearby::Nearby;

use crate::ground::{Ground, Vista, distance_to_segment};
use crate::hex::{SPACING, Tile};
use crate::layout::{Kind, Layout};

/// The width of a trail's tread.
pub const TRAIL_WIDTH_M: f64 = 2.4;

/// How far a pad's grading reaches beyond its hex, in edge lengths.
const GRADE: f64 = 1.0;

/// The width over which the material of a pad, trail or creek fades at its border.
const FADE_M: f64 = 1.0;

/// The width over which trees thin out at the border of open ground, in edge lengths.
const FRINGE: f64 = 0.15;

/// A node's tile, levelled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pad {
    /// Its tile.
    pub tile: Tile,
    /// The median height of its corners.
    pub level_m: f64,
}

/// How pads change the height at a point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grading {
    /// The height that they pull towards.
    pub level_m: f64,
    /// How hard: 1 on a pad, falling to 0 where the ground is untouched.
    pub weight: f64,
}

impl Grading {
    /// A height after grading. Weights of 0 and 1 give the height and the level exactly.
    pub fn over(self, height_m: f64) -> f64 {
        height_m.lerp(self.level_m, self.weight)
    }
}

/// A layout as it is displayed. Every query takes a point of the board, and looks only at what is near.
#[derive(Clone, Debug)]
pub struct Layers<'a> {
    ground: &'a Ground,
    pads: Vec<Pad>,
    trail_lines: Vec<Vec<DVec2>>,
    creek_lines: Vec<CreekLine>,
    vistas: Vec<Vista>,
    near_pads: Nearby<Pad>,
    near_nodes: Nearby<DVec2>,
    near_trails: Nearby<[DVec2; 2]>,
    /// Each piece of creek, with half its width.
    near_creeks: Nearby<([DVec2; 2], f64)>,
}

/// 1 inside a border and 0 outside it, given the distance outside.
fn cover(outside_m: f64) -> f64 {
    1.0 - outside_m.smoothstep(-0.5 * FADE_M, 0.5 * FADE_M)
}

fn least(distances: impl Iterator<Item = f64>) -> f64 {
    distances.fold(f64::INFINITY, f64::min)
}

fn pieces(points: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    points.array_windows().copied()
}

/// Every node's pad, but that of a spawn on a creek, which would dam it, or touching another pad.
fn pads(ground: &Ground, layout: &Layout) -> Vec<Pad> {
    let crowded = |tile: Tile| layout.nodes.iter().filter(|node| node.tile.distance(tile) <= 1).count() > 1;
    let level = |tile: Tile| {
        let mut heights_m = tile.corners().map(|corner| ground.height_m(ground.point(corner)));
        heights_m.sort_unstable_by(f64::total_cmp);
        Pad { tile, level_m: 0.5 * (heights_m[2] + heights_m[3]) }
    };
    let levelled = layout.nodes.iter().filter(|node| {
        node.kind != Kind::Spawn || !(crowded(node.tile) || ground.creeks().get(node.tile).is_some())
    });
    levelled.map(|node| level(node.tile)).collect()
}

impl<'a> Layers<'a> {
    /// The layers of a layout on its ground.
    pub fn new(ground: &'a Ground, layout: &Layout) -> Self {
        let edge_m = ground.edge_m();
        let (pads, trail_lines, creek_lines) =
            (pads(ground, layout), trail_lines(ground, layout), creek_lines(ground));
        let spot = |tile: Tile| [ground.centre(tile); 2];
        let fringe_m = FADE_M.max(FRINGE * edge_m);
        let corridor_m = ground.corridor_m();
        let creek_pieces = creek_lines.iter().flat_map(|line| pieces(&line.points).zip(&line.areas_ha));
        let creek_pieces = creek_pieces.map(|(piece, &area_ha)| {
            let half_m = 0.5 * creek_width_m(area_ha, edge_m);
            (piece, half_m.max(corridor_m) + fringe_m, (piece, half_m))
        });
        let graded = pads.iter().map(|&pad| (spot(pad.tile), (1.0 + GRADE) * edge_m, pad));
        let clearings = layout.nodes.iter().map(|node| spot(node.tile));
        Self {
            near_pads: Nearby::new(ground, graded),
            near_nodes: Nearby::new(ground, clearings.map(|spot| (spot, edge_m + fringe_m, spot[0]))),
            near_trails: Nearby::lines(ground, &trail_lines, TRAIL_WIDTH_M + fringe_m),
            near_creeks: Nearby::new(ground, creek_pieces),
            vistas: layout.vistas(ground),
            ground,
            pads,
            trail_lines,
            creek_lines,
        }
    }

    /// The ground under them.
    pub fn ground(&self) -> &'a Ground {
        self.ground
    }

    /// The levelled pads.
    pub fn pads(&self) -> &[Pad] {
        &self.pads
    }

    /// The trails, smoothed, as by [`trail_lines`].
    pub fn trail_lines(&self) -> &[Vec<DVec2>] {
        &self.trail_lines
    }

    /// The creeks, smoothed, as by [`creek_lines`].
    pub fn creek_lines(&self) -> &[CreekLine] {
        &self.creek_lines
    }

    /// The strips cleared of trees for teases.
    pub fn vistas(&self) -> &[Vista] {
        &self.vistas
    }

    /// The displayed height: the heightmap with the pads levelled.
    pub fn height_m(&self, point: DVec2) -> f64 {
        self.grading(point).over(self.ground.height_m(point))
    }

    /// How pads change the height, for use over any other heights.
    pub fn grading(&self, point: DVec2) -> Grading {
        let edge_m = self.ground.edge_m();
        let weighted = self.near_pads.at(point).map(|pad| {
            let outside_m = outside_hex(point - self.ground.centre(pad.tile), edge_m);
            Grading { level_m: pad.level_m, weight: 1.0 - outside_m.smoothstep(0.0, GRADE * edge_m) }
        });
        // Only the spawn's grading can overlap another's, and never on either pad.
        let blend = |a: Grading, b: Grading| {
            let weight = a.weight + b.weight;
            Grading {
                level_m: a.level_m + (b.level_m - a.level_m) * b.weight / weight,
                weight: weight.min(1.0),
            }
        };
        weighted.filter(|grading| grading.weight > 0.0).reduce(blend).unwrap_or_default()
    }

    /// How far a point is from the nearest pad that no creek crosses, or infinity if none is near.
    fn off_dry_pads_m(&self, point: DVec2) -> f64 {
        let dry = self.near_pads.at(point).filter(|pad| self.ground.creeks().get(pad.tile).is_none());
        least(dry.map(|pad| outside_hex(point - self.ground.centre(pad.tile), self.ground.edge_m()))).max(0.0)
    }

    /// How much of a point is pad, from 0 to 1.
    pub fn pad(&self, point: DVec2) -> f64 {
        let edge_m = self.ground.edge_m();
        cover(least(self.near_nodes.at(point).map(|&centre| outside_hex(point - centre, edge_m))))
    }

    /// How much of a point is trail material, from 0 to 1.
    pub fn trail(&self, point: DVec2) -> f64 {
        cover(self.near_trails.distance_m(point) - 0.5 * TRAIL_WIDTH_M)
    }

    /// How much of a point is a creek's water, from 0 to 1.
    pub fn creek(&self, point: DVec2) -> f64 {
        let pieces = self.near_creeks.at(point);
        cover(least(pieces.map(|&(piece, half_m)| distance_to_segment(point, piece) - half_m)))
    }

    /// The way that the nearest creek runs, or zero if none is near.
    pub fn creek_heading(&self, point: DVec2) -> DVec2 {
        let pieces = self.near_creeks.at(point).map(|&(piece, _)| (distance_to_segment(point, piece), piece));
        pieces
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(DVec2::ZERO, |(_, [from, to])| (to - from).normalize_or_zero())
    }

    /// How much of a point is under trees, from 0 to 1. Clearings round nodes, creek corridors, vistas
    /// and trails are open, and so is everything at a `woodland.density` of 0.
    pub fn woodland(&self, point: DVec2) -> f64 {
        if self.ground.settings().woodland.density == 0.0 {
            return 0.0;
        }
        let (edge_m, corridor_m) = (self.ground.edge_m(), self.ground.corridor_m());
        let clearings = self.near_nodes.at(point).map(|centre| centre.distance(point) - edge_m);
        let creeks = self.near_creeks.at(point);
        let corridors =
            creeks.map(|&(piece, half_m)| distance_to_segment(point, piece) - half_m.max(corridor_m));
        let vistas =
            self.vistas.iter().map(|vista| distance_to_segment(point, vista.line) - vista.half_width_m);
        let trail_m = self.near_trails.distance_m(point) - TRAIL_WIDTH_M;
        least(clearings.chain(corridors).chain(vistas)).min(trail_m).smoothstep(0.0, FRINGE * edge_m)
    }
}

/// How far outside a hex at the origin a point lies; negative inside it.
fn outside_hex(offset: DVec2, edge_m: f64) -> f64 {
    // By symmetry only the south side and the south-east one matter.
    let (offset, apothem_m) = (offset.abs(), 0.5 * SPACING * edge_m);
    let beyond_m = offset.y.max(0.5 * (SPACING * offset.x + offset.y)) - apothem_m;
    if beyond_m <= 0.0 {
        return beyond_m;
    }
    let corner = DVec2::new(0.5 * edge_m, apothem_m);
    let sides = [[DVec2::new(0.0, apothem_m), corner], [corner, DVec2::new(edge_m, 0.0)]];
    least(sides.into_iter().map(|side| distance_to_segment(offset, side)))
}
