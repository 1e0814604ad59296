//! A board as it looks from the ground: smooth layered land, creeks, trails, trees and landmarks.

use egui::Color32;
use glam::{DVec2, Vec2, Vec4};
use quell::erosion::gpu::Gpu;
use quell::layers::detail::{BoardDetail, Ravines};
use quell::layers::{self, Layers};
use quell::layout::Layout;
use quell::{Raster, Result, fixed, random};

use super::landmarks::Landmarks;
use super::laying::Laid;
use crate::graphics::Graphics;
use crate::render::{Block, Ground, Material, Pen, Prop, Segment, Shape, lifted};
use crate::shared::Shared;
use crate::worker::Hatch;
use crate::{cells, region};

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
        let groves = Groves::new(&laid.ground);
        let paint = Raster::from_fn(size.x, size.y, |x, y| cover(&layers, &groves, point(x, y)));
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
        scenery.trees = scenery.plant(&layers, &groves).into();
        scenery.landmarks = Landmarks::new(laid, &layers, |at| scenery.height_m(at));
        scenery
    }

    /// NaN beyond the margin.
    pub fn height_m(&self, position: Vec2) -> f32 {
        cells::height_m(&self.heights, self.ground.block.cell_at(position))
    }

    /// Trees on a jittered grid, wherever the layers have woodland. They gather in groves.
    fn plant(&self, layers: &Layers, groves: &Groves) -> Vec<Prop> {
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
            if 0.5 + 0.5 * draw(2) > groves.stocking(at)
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
}

/// Where trees gather. It changes slowly, so it is worked out a canopy apart.
struct Groves {
    north_west: DVec2,
    spacing_m: f64,
    stocking: Raster<f64>,
}

impl Groves {
    /// Open oak savanna at a density of 1, and closed forest from about 4.
    fn new(ground: &quell::ground::Ground) -> Self {
        let (knobs, [north_west, south_east]) = (&ground.settings().woodland, ground.bounds());
        let spacing_m = knobs.canopy_m.max(ground.cell_m());
        let size = ((south_east - north_west) / spacing_m).as_usizevec2() + 2;
        let usual = 1.0 - (-0.55 * knobs.density).exp();
        let stocking = Raster::from_fn(size.x, size.y, |x, y| {
            let at =
                ground.to_region_m(north_west + DVec2::new(x as f64, y as f64) * spacing_m) / knobs.canopy_m;
            let groves =
                random::noise(11, at.x / 13.0, at.y / 13.0) + 0.5 * random::noise(12, at.x / 5.0, at.y / 5.0);
            (usual * (1.0 + 1.7 * groves)).clamp(0.0, 1.0)
        });
        Self { north_west, spacing_m, stocking }
    }

    /// The chance of a tree on a wooded spot.
    fn stocking(&self, point: DVec2) -> f64 {
        let at = (point - self.north_west) / self.spacing_m;
        self.stocking.linear(at.x, at.y, |&stocking| stocking)
    }
}

/// What lies over the grass, in premultiplied sRGB: winter, leaf litter, a mown pad, and the shade that
/// sets the margin apart.
fn cover(layers: &Layers, groves: &Groves, point: DVec2) -> [u8; 4] {
    let ground = layers.ground();
    let washes = [
        ([142.0, 120.0, 84.0], 0.7 * f64::from(ground.settings().woodland.leaf_off)),
        ([74.0, 88.0, 44.0], 0.75 * layers.woodland(point) * groves.stocking(point)),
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
