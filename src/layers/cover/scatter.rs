//! Where trees and boulders stand. Each has a place of its own on a jittered lattice, and is there if the cover says so.

use glam::{DVec2, FloatExt, Vec2};

use super::{Cover, Covered, Layer};
use crate::layers::detail::Relief;
use crate::layers::props::{Prop, Shape};
use crate::random;

const TREE_SPACING_M: f64 = 7.0;
const BOULDER_SPACING_M: f64 = 5.0;

/// A place on a lattice, and the point of a relief that is nearest to it.
struct Spot {
    point: DVec2,
    nearest: (usize, usize),
    height_m: f32,
    bits: u32,
}

impl Spot {
    /// From 0 to 1.
    fn draw(&self, purpose: u32) -> f32 {
        (random::hash(self.bits, purpose) >> 8) as f32 / 16_777_216.0
    }
}

/// The dry spots that lie nearer to a relief's points than to any beyond it. Only so many of the lattice's columns and
/// rows are taken that they are `apart_m` apart.
fn spots(relief: &Relief, key: u32, spacing_m: f64, apart_m: f64) -> impl Iterator<Item = Spot> {
    let every = ((apart_m / spacing_m).ceil() as u64).next_power_of_two() as f64;
    let (grid, window, spacing_m) = (relief.grid, relief.window, every * spacing_m);
    let first = ((relief.point(0, 0) - grid.cell_m) / spacing_m).floor().as_i64vec2();
    let last = (relief.point(window.width, window.height) / spacing_m).floor().as_i64vec2();
    itertools::iproduct!(first.y..=last.y, first.x..=last.x).filter_map(move |(row, column)| {
        let bits = random::hash(random::hash(key, row as u32), column as u32);
        let jitter = 0.5 + 0.46 * DVec2::from([bits, bits << 16].map(random::signed_unit));
        let point = (DVec2::new(column as f64, row as f64) + jitter) * spacing_m;
        let at = ((point - grid.first) / grid.cell_m + 0.5).floor().as_ivec2();
        let (x, y) = ((at.x - window.x) as isize, (at.y - window.y) as isize);
        let (height_m, nearest) = (*relief.heights_m.get(x, y)?, (x as usize, y as usize));
        let offset = (point - relief.point(nearest.0, nearest.1)).as_vec2();
        let is_dry = !height_m.is_nan() && relief.water[nearest].share == 0;
        is_dry.then(|| Spot { point, nearest, height_m: height_m + relief.rises[nearest].dot(offset), bits })
    })
}

impl Cover {
    /// The trees on some ground: a close stand in forest, and a few on grass.
    pub fn trees(&self, relief: &Relief, covered: &Covered) -> Vec<Prop> {
        self.trees_apart(relief, covered, 0.0)
    }

    /// The boulders on some ground, most of them on scree.
    pub fn boulders(&self, relief: &Relief, covered: &Covered) -> Vec<Prop> {
        self.boulders_apart(relief, covered, 0.0)
    }

    /// As [`Self::trees`], thinned to some distance apart.
    pub(crate) fn trees_apart(&self, relief: &Relief, covered: &Covered, apart_m: f64) -> Vec<Prop> {
        let tree = |spot: Spot| {
            let weight = |layer| f32::from(covered.weights(layer)[spot.nearest]) / 255.0;
            let vigour = (self.treeline_m + 150.0 - spot.height_m).smoothstep(0.0, 500.0);
            let chance =
                0.85 * weight(Layer::Forest) + 0.008 * weight(Layer::Grass) * self.forest.sqrt() * vigour;
            (spot.draw(0) < chance).then(|| {
                let tall_m = self.colours.tree_m * (0.55 + 0.45 * vigour) * (0.6 + 0.65 * spot.draw(1));
                let is_conifer = spot.draw(2) < self.colours.conifers;
                let [first, second] = self.colours.layers[Layer::Forest as usize];
                let tone = 1.3 * spot.draw(3) + if is_conifer { 0.1 } else { 0.0 };
                Prop {
                    shape: if is_conifer { Shape::Pine } else { Shape::Oak },
                    point: spot.point,
                    height_m: spot.height_m,
                    size: tall_m * Vec2::new(0.85 + 0.35 * spot.draw(4), 1.0),
                    turn: std::f32::consts::TAU * spot.draw(5),
                    // A crown is lighter than the wood that its shadows darken.
                    colour: [0, 1, 2]
                        .map(|it| (1.25 * f32::from(first[it]).lerp(second[it].into(), tone)) as u8),
                }
            })
        };
        spots(relief, self.key, TREE_SPACING_M, apart_m).filter_map(tree).collect()
    }

    /// As [`Self::boulders`], thinned to some distance apart.
    pub(crate) fn boulders_apart(&self, relief: &Relief, covered: &Covered, apart_m: f64) -> Vec<Prop> {
        let boulder = |spot: Spot| {
            let weight = |layer| f32::from(covered.weights(layer)[spot.nearest]) / 255.0;
            let slope = relief.rises[spot.nearest].length();
            let chance = 0.35 * weight(Layer::Scree)
                + 0.12 * weight(Layer::Rock)
                + 0.08 * weight(Layer::Soil) * slope.min(1.0)
                + 0.04 * (slope - 0.15).max(0.0) * (1.0 - weight(Layer::Snow));
            (spot.draw(0) < chance && slope < 0.95).then(|| {
                let radius_m = 0.22 / (0.09 + 0.91 * spot.draw(1));
                let [first, second] = self.colours.layers[Layer::Rock as usize];
                Prop {
                    shape: Shape::Boulder,
                    point: spot.point,
                    height_m: spot.height_m - 0.35 * radius_m * slope,
                    size: radius_m * Vec2::new(1.0, 0.55 + 0.5 * spot.draw(2)),
                    turn: std::f32::consts::TAU * spot.draw(3),
                    colour: [0, 1, 2].map(|it| {
                        f32::from(first[it]).lerp(second[it].into(), 0.3 + 0.6 * spot.draw(4)) as u8
                    }),
                }
            })
        };
        spots(relief, !self.key, BOULDER_SPACING_M, apart_m).filter_map(boulder).collect()
    }
}
