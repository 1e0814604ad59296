//! The tiling noise that gives the ground its grain. Its mip levels fade the grain with distance.

use glam::{IVec2, Vec2, Vec4};
use quell::{Raster, random};
use wgpu::util::DeviceExt;

use crate::graphics::Graphics;

pub const TEXELS: usize = 256;

/// From −1 to 1, the same at the same place of every tile.
fn lattice(key: u32, at: IVec2, period: i32) -> Vec2 {
    let at = at.rem_euclid(IVec2::splat(period));
    let draw = |key| random::signed_unit(random::hash_cell(key, at.x, at.y)) as f32;
    Vec2::new(draw(key), draw(!key))
}

/// Gradient noise with `period` rises across the tile.
fn rises(uv: Vec2, period: i32) -> f32 {
    let at = uv * period as f32;
    let (cell, t) = (at.floor().as_ivec2(), at.fract());
    let corner =
        |x, y| lattice(period as u32, cell + IVec2::new(x, y), period).dot(t - IVec2::new(x, y).as_vec2());
    let ease = t * t * (3.0 - 2.0 * t);
    let row = |y| egui::lerp(corner(0, y)..=corner(1, y), ease.x);
    egui::lerp(row(0)..=row(1), ease.y)
}

/// High at the centre of each of a wood's crowns, and low between them.
fn crowns(uv: Vec2) -> f32 {
    const ACROSS: i32 = 36;
    let at = uv * ACROSS as f32;
    let cells = (0..9).map(|i| at.floor().as_ivec2() + IVec2::new(i % 3 - 1, i / 3 - 1));
    let distances = cells.map(|cell| at.distance(cell.as_vec2() + 0.5 + 0.45 * lattice(1, cell, ACROSS)));
    1.0 - 2.3 * distances.fold(1.0, f32::min)
}

/// Slope east, slope south, value and crowns, each about 0.5.
pub fn texture(graphics: &Graphics) -> wgpu::TextureView {
    let uv = |x: usize, y: usize| Vec2::new(x as f32, y as f32) / TEXELS as f32;
    let values = Raster::from_fn(TEXELS, TEXELS, |x, y| {
        (0..5).map(|octave| 1.5 * 0.68f32.powi(octave) * rises(uv(x, y), 5 << octave)).sum::<f32>()
    });
    let mut level = Raster::from_fn(TEXELS, TEXELS, |x, y| {
        let value = |dx, dy| values[((x + dx) % TEXELS, (y + dy) % TEXELS)];
        let slope = Vec2::new(value(1, 0) - value(TEXELS - 1, 0), value(0, 1) - value(0, TEXELS - 1)) * 2.5;
        Vec4::new(slope.x, slope.y, value(0, 0), crowns(uv(x, y)))
    });
    let mut bytes = Vec::new();
    let mip_level_count = TEXELS.ilog2() + 1;
    for _ in 0..mip_level_count {
        bytes.extend(
            level.cells().iter().flat_map(|texel| texel.to_array().map(|v| (128.0 + 127.0 * v) as u8)),
        );
        level = Raster::from_fn(level.width() / 2, level.height() / 2, |x, y| {
            (0..4).map(|i| level[(2 * x + i % 2, 2 * y + i / 2)]).sum::<Vec4>() / 4.0
        });
    }
    let descriptor = wgpu::TextureDescriptor {
        label: Some("noise"),
        size: wgpu::Extent3d { width: TEXELS as u32, height: TEXELS as u32, depth_or_array_layers: 1 },
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture =
        graphics.device.create_texture_with_data(&graphics.queue, &descriptor, Default::default(), &bytes);
    texture.create_view(&Default::default())
}
