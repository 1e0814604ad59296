//! The pictures that go beside a heightmap, for artists to texture by. Each has 8 bits to a channel, and its north row first.

use glam::Vec2;

use super::scene::{Outline, Scene};
use super::{Target, godot};
use crate::io::canvas::ROUNDER;
use crate::layers::cover::{Covered, Layer};
use crate::layers::detail::{Relief, Trait};

/// The slope of white in `slope`. It is the same in every export, so that a material made for one suits all.
pub(super) const SLOPE_WHITE_DEG: f32 = 90.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Picture {
    /// One of a scene's [own masks](Outline::masks).
    Own(&'static str),
    Slope,
    /// Loose ground, for a scene that has no field of sediment.
    Sediment,
    Curvature,
    Occlusion,
    WaterDepth,
    FlowMap,
    /// In tangent space: red is east, and green is north or, as DirectX has it, south.
    Normals {
        green_is_south: bool,
    },
    Holes,
    Colour,
    Weight(Layer),
    /// Unity's four weights to a picture.
    Splat(usize),
    /// Terrain3D's word of flags.
    Control,
}

impl Picture {
    /// The pictures of a scene for a target.
    pub fn all(outline: &Outline, target: Target, has_holes: bool) -> Vec<Self> {
        use Picture::*;
        let is_engine = target != Target::Geotiff;
        let optional = [
            (!outline.masks.contains(&"sediment")).then_some(Sediment),
            is_engine.then_some(Normals { green_is_south: target == Target::Unreal }),
            (is_engine && has_holes).then_some(Holes),
            (target == Target::Unity).then_some(Splat(0)),
            (target == Target::Unity).then_some(Splat(1)),
            (target == Target::Godot).then_some(Control),
        ];
        let masks =
            outline.masks.iter().copied().map(Own).chain([Slope, Curvature, Occlusion, WaterDepth, FlowMap]);
        [Colour]
            .into_iter()
            .chain(Layer::ALL.map(Weight))
            .chain(masks)
            .chain(optional.into_iter().flatten())
            .collect()
    }

    /// Its file's name, without an ending.
    pub fn name(self) -> String {
        match self {
            Self::Own(name) => name.into(),
            Self::Slope => "slope".into(),
            Self::Sediment => "sediment".into(),
            Self::Curvature => "curvature".into(),
            Self::Occlusion => "occlusion".into(),
            Self::WaterDepth => "water_depth".into(),
            Self::FlowMap => "flow_map".into(),
            Self::Normals { .. } => "normals".into(),
            Self::Holes => "holes".into(),
            Self::Colour => "colour".into(),
            Self::Weight(layer) => format!("weight_{}", layer.name()),
            Self::Splat(number) => format!("splat{number}"),
            Self::Control => "control".into(),
        }
    }

    pub fn channels(self) -> usize {
        match self {
            Self::FlowMap | Self::Normals { .. } | Self::Colour => 3,
            Self::Splat(_) | Self::Control => 4,
            _ => 1,
        }
    }

    /// Its bytes at the points of a relief. A mask is black where there is no data.
    pub fn make(self, scene: &dyn Scene, relief: &Relief, covered: &Covered) -> Vec<u8> {
        let (heights_m, rises, water) =
            (relief.heights_m.cells(), relief.rises.cells().iter(), relief.water.cells().iter());
        let mut mask: Vec<u8> = match self {
            Self::Own(name) => scene.mask(name, relief).into_cells(),
            Self::Slope => {
                let per_radian = 255.0 / SLOPE_WHITE_DEG.to_radians();
                rises.map(|&rise| byte(per_radian * incline(rise))).collect()
            }
            Self::Sediment => relief.bytes(Trait::Loose).into_cells(),
            Self::Curvature => relief
                .bytes(Trait::Hollow)
                .into_cells()
                .into_iter()
                .map(|it| (256 - u16::from(it)).min(255) as u8)
                .collect(),
            Self::Occlusion => relief.openness().into_cells(),
            Self::WaterDepth => {
                let per_m = 255.0 / scene.deepest_m() as f32;
                water
                    .map(
                        |water| {
                            if water.share < 128 { 0 } else { byte(per_m * water.depth_m.max(0.0)).max(1) }
                        },
                    )
                    .collect()
            }
            Self::FlowMap => {
                return Vec::from_iter(rises.zip(water).map(|(&rise, water)| flow(rise, water)))
                    .into_flattened();
            }
            Self::Normals { green_is_south } => {
                let green = if green_is_south { -1.0 } else { 1.0 };
                let normals = rises.map(|rise| {
                    let scale = 127.5 / (1.0 + rise.length_squared()).sqrt();
                    [byte(127.5 - rise.x * scale), byte(127.5 + green * rise.y * scale), byte(127.5 + scale)]
                });
                return Vec::from_iter(normals).into_flattened();
            }
            Self::Holes => {
                return heights_m.iter().map(|height_m| 255 * u8::from(height_m.is_nan())).collect();
            }
            Self::Colour => return covered.colours.cells().as_flattened().into(),
            Self::Weight(layer) => return covered.weights(layer).cells().into(),
            Self::Splat(number) => {
                let [r, g, b, a] =
                    [0, 1, 2, 3].map(|channel| covered.weights(Layer::ALL[4 * number + channel]).cells());
                return Vec::from_iter((0..heights_m.len()).map(|i| [r[i], g[i], b[i], a[i]]))
                    .into_flattened();
            }
            Self::Control => {
                let weights = Layer::ALL.map(|layer| covered.weights(layer).cells());
                let words = heights_m
                    .iter()
                    .enumerate()
                    .map(|(i, it)| godot::control(weights.map(|layer| layer[i]), it.is_nan()));
                return Vec::from_iter(words.map(u32::to_le_bytes)).into_flattened();
            }
        };
        mask.iter_mut()
            .zip(heights_m)
            .for_each(|(shade, height_m)| *shade = if height_m.is_nan() { 0 } else { *shade });
        mask
    }
}

/// Red and green are the way that water runs, east and south, about 128. Blue is how much of the point is a channel. A
/// channel's water runs at full strength, water on a slope as the slope is steep, and standing water not at all.
#[inline(always)]
fn flow(rise: Vec2, water: &crate::layers::detail::Water) -> [u8; 3] {
    let downhill = rise * (-127.0 / (rise.length() + 0.5));
    let channel = f32::from(water.channel) / 255.0;
    let run = (downhill + (Vec2::from(water.heading.map(f32::from)) - downhill) * channel)
        * (1.0 - f32::from(water.standing) / 255.0);
    [byte(128.0 + run.x), byte(128.0 + run.y), water.channel.min(255 - water.standing)]
}

/// The angle of a slope, to within 0.00003 radians. Unlike `atan`, it runs in vector lanes.
#[inline(always)]
fn incline(rise: Vec2) -> f32 {
    // The tangent of half the angle is under 1, where Hastings's polynomial holds.
    let half = rise.length() / (1.0 + (1.0 + rise.length_squared()).sqrt());
    let s = half * half;
    2.0 * half * (0.999_866 + s * (-0.330_299_5 + s * (0.180_141 + s * (-0.085_133 + s * 0.020_835_1))))
}

/// The byte nearest to a number that is not negative. Unlike a cast, it runs in vector lanes.
#[inline(always)]
pub(super) fn byte(value: f32) -> u8 {
    (value.min(255.0) + ROUNDER).to_bits() as u8
}
