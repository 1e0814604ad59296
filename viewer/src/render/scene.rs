//! What there is to draw. A scene is cheap to clone and to compare, so an unchanged one is not redrawn.

use bytemuck::{Pod, Zeroable};
use egui::Color32;
use glam::{Vec2, Vec3};
use quell::layers::cover::Cover;
use quell::layers::props::{self, Shape};
use quell::{Raster, fixed};

use super::{CloseUp, CoverTable, Scale};
use crate::shared::Shared;

/// Where a height field lies, in metres east and south, and how high it reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub size: [u32; 2],
    pub cell_m: f32,
    /// The centre of the north-west cell.
    pub origin: Vec2,
    /// The lowest dry ground.
    pub low_m: f32,
    pub high_m: f32,
    /// The lowest ground, dry or not.
    pub deepest_m: f32,
    /// The level of standing water.
    pub water_m: Option<f32>,
}

impl Block {
    /// The dry block of some fixed-point heights.
    pub fn of(heights: &Raster<i32>, cell_m: f32, origin: Vec2) -> Self {
        let known = heights.cells().iter().filter(|&&height| height != fixed::NODATA);
        let (low, high) = known
            .fold((fixed::LIMIT, -fixed::LIMIT), |(low, high), &height| (low.min(height), high.max(height)));
        let [low_m, high_m] = [low, high].map(|height| fixed::to_metres(height) as f32);
        let size = [heights.width() as u32, heights.height() as u32];
        Self { size, cell_m, origin, low_m, high_m, deepest_m: low_m, water_m: None }
    }

    /// With standing water up to a level.
    pub fn flooded_to(self, water_m: f32) -> Self {
        Self {
            low_m: self.low_m.max(water_m),
            high_m: self.high_m.max(water_m),
            water_m: Some(water_m),
            ..self
        }
    }

    /// The part between a north-west and a south-east corner.
    pub fn part(self, [origin, end]: [Vec2; 2]) -> Self {
        Self { origin, size: (((end - origin) / self.cell_m).as_uvec2() + 1).into(), ..self }
    }

    /// From the first cell's centre to the last one's.
    pub fn extent_m(&self) -> Vec2 {
        (Vec2::new(self.size[0] as f32, self.size[1] as f32) - 1.0).max(Vec2::ONE) * self.cell_m
    }

    pub fn centre(&self) -> Vec2 {
        self.origin + self.extent_m() / 2.0
    }

    /// A position in columns and rows.
    pub fn cell_at(&self, position: Vec2) -> Vec2 {
        (position - self.origin) / self.cell_m
    }

    /// The foot of the walls, which look equally thick at any exaggeration.
    pub fn base_m(&self, exaggeration: f32) -> f32 {
        self.deepest_m - 0.022 * self.extent_m().max_element() / exaggeration
    }
}

/// A height field on the device, one word a cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Ground {
    pub block: Block,
    /// In fixed-point units.
    pub heights: wgpu::Buffer,
    pub drainage: Option<Drainage>,
}

/// The level of water where there is none: below all ground.
pub const NO_WATER_M: f32 = -1e6;

/// Flow words and areas, as the GPU back end holds them, and any sea and lakes.
#[derive(Clone, Debug, PartialEq)]
pub struct Drainage {
    pub flow: wgpu::Buffer,
    pub areas: wgpu::Buffer,
    /// The [sheet](quell::erosion::Region::water_sheet) of the water, with [`NO_WATER_M`] for NaN.
    pub water: Option<wgpu::Buffer>,
}

/// What colours the ground.
#[derive(Clone, Debug, PartialEq)]
pub enum Tint {
    Natural,
    /// Premultiplied sRGB over the natural colours.
    Paint(wgpu::Buffer),
    Data(Datum, Scale),
}

impl Tint {
    pub fn heights(scale: Scale) -> Self {
        Self::Data(Datum::HeightM, scale)
    }
}

/// A value that each cell has.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    HeightM,
    SlopeDegrees,
    /// log₁₀ of hectares.
    Area,
    Basin,
    Flooded,
    /// Metres above these heights.
    Change(wgpu::Buffer),
    /// These `f32`s.
    Field(wgpu::Buffer),
}

/// A mesh's vertex.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub colour: [u8; 4],
}

/// Something that stands on the ground.
#[derive(Clone, Copy, Debug)]
pub struct Prop {
    pub shape: Shape,
    pub stance: Stance,
}

/// Where a prop stands. Exaggeration lifts it, and does not stretch it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Stance {
    pub foot: Vec3,
    /// Scale across and up.
    pub size: Vec2,
    /// Radians from east towards south.
    pub turn: f32,
    pub colour: [u8; 4],
}

impl Prop {
    pub fn new(shape: Shape, foot: Vec3, size: Vec2, turn: f32, colour: Color32) -> Self {
        Self { shape, stance: Stance { foot, size, turn, colour: colour.to_array() } }
    }
}

impl From<props::Prop> for Prop {
    fn from(props::Prop { shape, point, height_m, size, turn, colour: [r, g, b] }: props::Prop) -> Self {
        Self::new(shape, lifted(point.as_vec2(), height_m), size, turn, Color32::from_rgb(r, g, b))
    }
}

/// What a stroke is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Material {
    /// Flat colour, for annotations.
    Ink,
    Earth,
    Water,
}

/// One straight piece of a stroke.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Segment {
    ends: [Vec3; 2],
    half_width: Vec2,
    colour: [u8; 4],
    style: [u32; 2],
}

/// How to draw a stroke.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    pub material: Material,
    pub colour: Color32,
    pub width_m: f32,
    /// The least width on screen.
    pub width_px: f32,
}

impl Pen {
    pub fn ink(colour: Color32, width_px: f32) -> Self {
        Self { material: Material::Ink, colour, width_m: 0.0, width_px }
    }

    /// A segment between two places at their own heights.
    pub fn between(&self, start: Vec3, end: Vec3) -> Segment {
        Segment {
            ends: [start, end],
            half_width: Vec2::new(self.width_m, self.width_px) / 2.0,
            colour: self.colour.to_srgba_unmultiplied(),
            style: [self.material as u32, 0],
        }
    }

    /// A line that lies on the ground, in pieces no longer than `step_m`.
    pub fn drape(&self, line: &[Vec2], step_m: f32, segments: &mut Vec<Segment>) {
        for pair in line.windows(2) {
            let pieces = (pair[0].distance(pair[1]) / step_m).ceil().max(1.0);
            let at = |piece: u32| lifted(pair[0].lerp(pair[1], piece as f32 / pieces), 0.0);
            segments.extend((0..pieces as u32).map(|piece| Segment {
                style: [self.material as u32, 1],
                ..self.between(at(piece), at(piece + 1))
            }));
        }
    }
}

/// A place on the map, at a height.
pub fn lifted(position: Vec2, height_m: f32) -> Vec3 {
    Vec3::new(position.x, height_m, position.y)
}

/// Everything in the picture but the camera and the sun.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub ground: Ground,
    pub tint: Tint,
    pub cover: CoverTable,
    pub close_up: Option<CloseUp>,
    /// Whether to draw rivers from the drainage.
    pub rivers: bool,
    /// Triangles to draw in place of the ground, which still shades them.
    pub tiles: Option<Shared<Vec<Corner>>>,
    pub props: Vec<Shared<Vec<Prop>>>,
    pub strokes: Vec<Shared<Vec<Segment>>>,
}

impl Scene {
    pub fn new(ground: Ground, cover: &Cover) -> Self {
        Self {
            ground,
            tint: Tint::Natural,
            cover: CoverTable::new(cover),
            close_up: None,
            rivers: false,
            tiles: None,
            props: vec![],
            strokes: vec![],
        }
    }
}
