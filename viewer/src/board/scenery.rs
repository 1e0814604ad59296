//! A board as it looks from the ground: smooth layered land, creeks, trails, trees and landmarks.

use egui::Color32;
use glam::{DVec2, Vec2, Vec3Swizzles};
use quell::erosion::gpu::Gpu;
use quell::layers::detail::{self, BoardDetail};
use quell::layers::{self, Layers};
use quell::layout::{Kind, Layout};
use quell::{Raster, Result, fixed, random};

use super::laying::Laid;
use super::marks;
use crate::graphics::Graphics;
use crate::region;
use crate::render::{Block, Ground, Material, Pen, Prop, Segment, Shape, Shared, lifted};
use crate::worker::Hatch;

/// The smooth ground has about this many cells at most.
const MOST_CELLS: f64 = 1.5e6;

/// About the most trees. A larger board has them farther apart.
const MOST_TREES: f64 = 40_000.0;

const WATER: Color32 = Color32::from_rgb(58, 108, 132);
const EARTH: Color32 = Color32::from_rgb(178, 150, 112);

#[derive(Clone, PartialEq)]
pub struct Want {
    pub laid: Shared<Laid>,
    pub detail: u32,
    pub gpu: Option<Shared<Gpu>>,
}

pub struct Scenery {
    pub laid: Shared<Laid>,
    heights: Raster<i32>,
    pub ground: Ground,
    pub paint: wgpu::Buffer,
    pub trees: Shared<Vec<Prop>>,
    pub creeks: Shared<Vec<Segment>>,
    /// Each straight piece of every creek.
    creek_pieces: Vec<[Vec2; 2]>,
    /// What stands at each node, by its id.
    pub landmarks: Vec<(u32, Prop)>,
}

impl Scenery {
    pub fn new(graphics: &Graphics, want: &Want, hatch: &Hatch<Want, Self>) -> Result<Self> {
        let (laid, layers) = (&want.laid, want.laid.layers());
        let mut erode = region::erode_while_wanted(want.gpu.as_ref(), hatch);
        let detail = detail::board(laid.seed, &layers, want.detail, &mut erode)?;
        let [north_west, south_east] = laid.ground.bounds();
        let extent_m = south_east - north_west;
        let cell_m = detail
            .cell_m()
            .min(laid.ground.edge_m() / 14.0)
            .max((extent_m.element_product() / MOST_CELLS).sqrt());
        let size = (extent_m / cell_m).as_usizevec2() + 1;
        let point = |x: usize, y: usize| north_west + DVec2::new(x as f64, y as f64) * cell_m;
        let heights = Raster::from_fn(size.x, size.y, |x, y| {
            fixed::from_metres(detail.height_m(point(x, y))).unwrap_or(0)
        });
        let paint = Raster::from_fn(size.x, size.y, |x, y| cover(&layers, point(x, y)).to_array());
        let block = Block::of(&heights, cell_m as f32, north_west.as_vec2());
        let creek_pieces = layers.creek_lines().iter().flat_map(|line| line.points.windows(2));
        let mut scenery = Self {
            laid: laid.clone(),
            ground: Ground { block, heights: graphics.cells(heights.cells()), drainage: None },
            heights,
            paint: graphics.cells(paint.cells()),
            trees: Shared::default(),
            creeks: creeks(&layers, &detail).into(),
            creek_pieces: creek_pieces.map(|pair| [pair[0].as_vec2(), pair[1].as_vec2()]).collect(),
            landmarks: Vec::new(),
        };
        scenery.trees = scenery.plant(&layers).into();
        scenery.landmarks = scenery.build();
        Ok(scenery)
    }

    /// NaN beyond the margin.
    pub fn height_m(&self, position: Vec2) -> f32 {
        region::height_m(&self.heights, self.ground.block.cell_at(position))
    }

    /// The height of the bridge at a position, if one is within a step of it.
    pub fn deck_m(&self, position: Vec2) -> Option<f32> {
        let planks = self.landmarks.iter().filter(|(_, prop)| prop.shape == Shape::Bridge);
        let offsets =
            planks.map(|(_, plank)| (plank.stance.foot.xz().distance(position), plank.stance.foot.y));
        offsets.filter(|&(off_m, _)| off_m < 2.0).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, deck_m)| deck_m)
    }

    /// Whether a stride would cross a creek, other than by a bridge.
    pub fn creek_blocks(&self, stride: [Vec2; 2]) -> bool {
        let mut crossings = self.creek_pieces.iter().filter_map(|&piece| crossing(stride, piece));
        // A player who was put on the creek's very line may leave by either bank.
        crossings.any(|at| at.distance(stride[0]) > 0.05 && self.deck_m(at).is_none())
    }

    /// Trees on a jittered grid, wherever the layers have woodland. They gather in groves.
    fn plant(&self, layers: &Layers) -> Vec<Prop> {
        let (ground, knobs) = (layers.ground(), &self.laid.settings().woodland);
        let [north_west, south_east] = ground.bounds();
        let extent_m = south_east - north_west;
        let spacing_m = (0.85 * knobs.canopy_m).max((extent_m.element_product() / MOST_TREES).sqrt());
        let size = (extent_m / spacing_m).as_usizevec2();
        let key = random::key(self.laid.seed, "trees");
        let trees = Raster::from_fn(size.x, size.y, |x, y| {
            let draw = |what: u32| {
                random::signed_unit(random::hash_cell(random::hash(key, what), x as i32, y as i32))
            };
            let at = north_west
                + (DVec2::new(x as f64, y as f64) + 0.5 + 0.48 * DVec2::new(draw(0), draw(1))) * spacing_m;
            let crown_m = 0.22 * knobs.canopy_m;
            let clear = |offset: DVec2| layers.woodland(at + offset * crown_m) < 0.5;
            if 0.5 + 0.5 * draw(2) > stocking(layers, at)
                || [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].into_iter().any(clear)
            {
                return None;
            }
            let tall_m = (knobs.canopy_m * (0.88 + 0.2 * draw(3))) as f32;
            let hue = (0.5 + 0.32 * draw(4) + 0.3 * random::noise(!key, at.x / 170.0, at.y / 170.0))
                .clamp(0.0, 1.0) as f32;
            let (shape, mut colour) = match (draw(5) > 0.88, knobs.leaf_off) {
                (true, _) => (Shape::Pine, Color32::from_rgb(58, 92, 62)),
                (false, true) => (Shape::BareOak, Color32::WHITE),
                (false, false) => (
                    Shape::Oak,
                    Color32::from_rgb(70, 112, 58).lerp_to_gamma(Color32::from_rgb(142, 152, 62), hue),
                ),
            };
            if !ground.grid().is_playable(ground.tile_at(at)) {
                colour = colour.lerp_to_gamma(Color32::from_rgb(66, 86, 80), 0.6);
            }
            let size = Vec2::new(tall_m * (1.05 + 0.15 * draw(6) as f32), tall_m);
            Some(Prop::new(
                shape,
                lifted(at.as_vec2(), self.height_m(at.as_vec2())),
                size,
                3.0 * draw(7) as f32,
                colour,
            ))
        });
        trees.into_cells().into_iter().flatten().collect()
    }

    fn build(&self) -> Vec<(u32, Prop)> {
        let ground = &self.laid.ground;
        let mut landmarks = Vec::new();
        for node in &self.laid.layout.nodes {
            let (centre, tall_m) = (ground.centre(node.tile).as_vec2(), node.tall_m(ground) as f32);
            let (shape, scale) = match node.kind {
                Kind::Spawn => (Shape::Camp, 1.0),
                Kind::Bench => (Shape::Bench, 1.0),
                Kind::Poi if node.key => (Shape::Tower, tall_m / 25.0),
                Kind::Poi => (Shape::House, tall_m / 4.4),
                Kind::Crossing => {
                    let sides = node
                        .tile
                        .sides()
                        .map(|side| side.corners().map(|corner| ground.point(corner).as_vec2()));
                    landmarks.extend(
                        sides.into_iter().flat_map(|side| self.bridge(side)).map(|plank| (node.id, plank)),
                    );
                    continue;
                }
            };
            // The spawn's own centre is where the walker stands.
            let at =
                centre + Vec2::new(f32::from(node.kind == Kind::Spawn), 0.0) * 0.3 * ground.edge_m() as f32;
            let foot = lifted(at, self.height_m(at));
            landmarks.push((
                node.id,
                Prop::new(shape, foot, Vec2::splat(scale), 2.4 * node.id as f32, marks::colour(node.kind)),
            ));
        }
        landmarks
    }

    /// Planks where a side of a pad crosses a creek.
    fn bridge(&self, side: [Vec2; 2]) -> Vec<Prop> {
        let Some(middle) = self.creek_pieces.iter().find_map(|&piece| crossing(side, piece)) else {
            return Vec::new();
        };
        let (along, half_m) =
            ((side[1] - side[0]).normalize(), (0.3 * side[0].distance(side[1])).ceil().min(40.0));
        let [from_m, to_m] = [-half_m, half_m].map(|offset_m| self.height_m(middle + along * offset_m));
        let plank = |offset_m: i32| {
            let share = offset_m as f32 / half_m;
            let height_m = egui::lerp(from_m..=to_m, 0.5 + 0.5 * share) + 0.1 + 0.6 * (1.0 - share * share);
            Prop::new(
                Shape::Bridge,
                lifted(middle + along * offset_m as f32, height_m),
                Vec2::ONE,
                along.to_angle(),
                Color32::WHITE,
            )
        };
        (-half_m as i32..=half_m as i32).map(plank).collect()
    }
}

/// Where two segments cross.
fn crossing([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> Option<Vec2> {
    let shares = Vec2::new((c - a).perp_dot(d - c), (c - a).perp_dot(b - a)) / (b - a).perp_dot(d - c);
    (shares.cmpge(Vec2::ZERO) & shares.cmple(Vec2::ONE)).all().then(|| a.lerp(b, shares.x))
}

/// The chance of a tree on a wooded spot: open oak savanna at a density of 1, closed forest from about 4.
fn stocking(layers: &Layers, at: DVec2) -> f64 {
    let knobs = &layers.ground().settings().woodland;
    let at = layers.ground().to_region_m(at) / knobs.canopy_m;
    let groves =
        random::noise(11, at.x / 13.0, at.y / 13.0) + 0.5 * random::noise(12, at.x / 5.0, at.y / 5.0);
    ((1.0 - (-0.55 * knobs.density).exp()) * (1.0 + 1.7 * groves)).clamp(0.0, 1.0)
}

/// What lies over the grass: leaf litter, a mown pad, and the shade that sets the margin apart.
fn cover(layers: &Layers, point: DVec2) -> Color32 {
    let ground = layers.ground();
    let wash = |colour: Color32, share: f64| colour.gamma_multiply(share as f32);
    let winter = wash(Color32::from_rgb(142, 120, 84), 0.7 * f64::from(ground.settings().woodland.leaf_off));
    let litter = wash(Color32::from_rgb(74, 88, 44), 0.75 * layers.woodland(point) * stocking(layers, point));
    let pad = wash(Color32::from_rgb(128, 142, 74), 0.65 * layers.pad(point));
    let margin = wash(
        Color32::from_rgb(70, 86, 80),
        0.62 * f64::from(!ground.grid().is_playable(ground.tile_at(point))),
    );
    winter.blend(litter).blend(pad).blend(margin)
}

/// The water in the creeks' channels.
fn creeks(layers: &Layers, detail: &BoardDetail) -> Vec<Segment> {
    let surface = |point: DVec2| {
        lifted(point.as_vec2(), detail.water_m(point).unwrap_or_else(|| detail.height_m(point)) as f32)
    };
    let pieces = layers.creek_lines().iter().flat_map(|line| line.points.windows(2).zip(&line.areas_ha));
    let segment = |(pair, &area_ha): (&[DVec2], &f64)| {
        let width_m = layers::creek_width_m(area_ha, layers.ground().edge_m()) as f32;
        Pen { material: Material::Water, colour: WATER, width_m, width_px: 2.2 }
            .between(surface(pair[0]), surface(pair[1]))
    };
    pieces.map(segment).collect()
}

/// A layout's smoothed trails, and the way round each pad.
pub fn trail_lines(ground: &quell::ground::Ground, layout: &Layout) -> Vec<Vec<DVec2>> {
    let rings = layout
        .nodes
        .iter()
        .map(|node| (0..=6).map(|corner| ground.point(node.tile.corners()[corner % 6])).collect());
    layers::trail_lines(ground, layout).into_iter().chain(rings).collect()
}

/// The pen of a trail's tread.
pub const TRAIL: Pen =
    Pen { material: Material::Earth, colour: EARTH, width_m: layers::TRAIL_WIDTH_M as f32, width_px: 2.4 };
