//! A board as it looks from the ground: smooth layered land, creeks, trails, trees and landmarks.

use egui::Color32;
use glam::{DVec2, Vec2, Vec4};
use quell::erosion::gpu::Gpu;
use quell::layers::detail::{BoardDetail, Ravines};
use quell::layers::props::Woods;
use quell::layers::{self, Layers};
use quell::layout::Layout;
use quell::{Raster, Result, fixed};

use super::landmarks::Landmarks;
use super::laying::Laid;
use crate::graphics::Graphics;
use crate::render::{Block, Ground, Material, Pen, Prop, Segment, lifted};
use crate::shared::Shared;
use crate::worker::Hatch;
use crate::{cells, region};

/// The smooth ground has about this many cells at most.
const MOST_CELLS: f64 = 1.5e6;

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
    pub landmarks: Landmarks,
}

/// The scenery thread's job. It keeps the ravines, which outlive a layout.
pub struct Builder {
    graphics: Graphics,
    last: Option<(Want, Ravines)>,
}

impl Builder {
    pub fn new(graphics: &Graphics) -> Self {
        Self { graphics: graphics.clone(), last: None }
    }

    pub fn make(&mut self, want: Want, hatch: &Hatch<Want, Scenery>) -> Result<Scenery> {
        let laid = &want.laid;
        let on_this_ground = |(last, _): &(Want, Ravines)| {
            (last.laid.seed, last.detail, &last.gpu) == (laid.seed, want.detail, &want.gpu)
                && last.laid.ground.with_knobs(laid.settings()).is_ok_and(|ground| ground == *laid.ground)
        };
        let ravines = match self.last.take().filter(on_this_ground) {
            Some((_, ravines)) => ravines,
            None => {
                let mut erode = region::erode_while_wanted(want.gpu.as_ref(), hatch);
                Ravines::new(laid.seed, &laid.ground, want.detail, &mut erode)?
            }
        };
        let scenery = Scenery::new(&self.graphics, laid, &ravines);
        self.last = Some((want, ravines));
        Ok(scenery)
    }
}

impl Scenery {
    fn new(graphics: &Graphics, laid: &Shared<Laid>, ravines: &Ravines) -> Self {
        let layers = laid.layers();
        let detail = ravines.under(&layers);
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
        let woods = Woods::new(&laid.ground);
        let paint = Raster::from_fn(size.x, size.y, |x, y| cover(&layers, &woods, point(x, y)));
        let block = Block::of(&heights, cell_m as f32, north_west.as_vec2());
        let mut scenery = Self {
            laid: laid.clone(),
            ground: Ground { block, heights: graphics.cells(heights.cells()), drainage: None },
            heights,
            paint: graphics.cells(paint.cells()),
            trees: Shared::default(),
            creeks: creeks(&layers, &detail).into(),
            landmarks: Landmarks::default(),
        };
        let trees = woods.trees(laid.seed, &layers, |point| scenery.height_m(point.as_vec2()).into());
        scenery.trees = Vec::from_iter(trees.into_iter().map(Prop::from)).into();
        scenery.landmarks = Landmarks::new(laid, &layers, |at| scenery.height_m(at));
        scenery
    }

    /// NaN beyond the margin.
    pub fn height_m(&self, position: Vec2) -> f32 {
        cells::height_m(&self.heights, self.ground.block.cell_at(position))
    }
}

/// What lies over the grass, in premultiplied sRGB: winter, leaf litter, a mown pad, and the shade that
/// sets the margin apart.
fn cover(layers: &Layers, woods: &Woods, point: DVec2) -> [u8; 4] {
    let ground = layers.ground();
    let washes = [
        ([142.0, 120.0, 84.0], 0.7 * f64::from(ground.settings().woodland.leaf_off)),
        ([74.0, 88.0, 44.0], 0.75 * layers.woodland(point) * woods.stocking(point)),
        ([128.0, 142.0, 74.0], 0.65 * layers.pad(point)),
        ([70.0, 86.0, 80.0], 0.62 * f64::from(!ground.grid().is_playable(ground.tile_at(point)))),
    ];
    let wash = |under: Vec4, ([r, g, b], share): ([f32; 3], f64)| {
        under.lerp(Vec4::new(r, g, b, 255.0), share as f32)
    };
    (washes.into_iter().fold(Vec4::ZERO, wash) + 0.5).as_u8vec4().into()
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
