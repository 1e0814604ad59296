//! The ground's textures, and the kernels of derive.wgsl that keep them in step with the scene.

use glam::Vec3;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use super::{Datum, Ground, Shot, Tint, sources};
use crate::graphics::Graphics;
use crate::shared::replaced;

/// The kernels, each with the bindings that it uses.
const KERNELS: [(&str, &[u32]); 8] = [
    ("lift", &[0, 2, 7, 12]),
    ("survey", &[0, 1, 2, 3, 4, 8, 9]),
    ("start_basins", &[0, 3, 6]),
    ("jump_basins", &[0, 6]),
    ("tint", &[0, 2, 3, 4, 5, 6, 10]),
    ("halve_surface", &[8, 11]),
    ("halve_colour", &[10, 11]),
    ("light", &[0, 1, 10]),
];

/// A texture, whole and level by level.
struct Map {
    whole: wgpu::TextureView,
    levels: Vec<wgpu::TextureView>,
}

impl Map {
    fn new(graphics: &Graphics, size: [u32; 2], format: TextureFormat, mipped: bool) -> Self {
        let levels = if mipped { size[0].max(size[1]).ilog2() + 1 } else { 1 };
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING;
        let texture = graphics.texture(size, format, usage, [levels, 1]);
        let level = |base_mip_level| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        Self { whole: texture.create_view(&Default::default()), levels: (0..levels).map(level).collect() }
    }
}

struct Textures {
    size: [u32; 2],
    heights: Map,
    surface: Map,
    rivers: Map,
    tints: Map,
    light_size: [u32; 2],
    lights: Map,
}

impl Textures {
    fn new(graphics: &Graphics, size: [u32; 2]) -> Self {
        let side = size[0].max(size[1]);
        let light_side = (2 * side).min(side.max(400)).min(if graphics.is_software() { 800 } else { 2048 });
        let light_size = size.map(|cells| (cells * light_side).div_ceil(side));
        Self {
            size,
            heights: Map::new(graphics, size, TextureFormat::Rg32Float, false),
            surface: Map::new(graphics, size, TextureFormat::Rgba16Float, true),
            rivers: Map::new(graphics, size, TextureFormat::Rg32Uint, false),
            tints: Map::new(graphics, size, TextureFormat::Rgba8Unorm, true),
            light_size,
            lights: Map::new(graphics, light_size, TextureFormat::Rgba8Unorm, false),
        }
    }
}

/// The textures, and what they were last made from.
pub struct Maps {
    kernels: [wgpu::ComputePipeline; KERNELS.len()],
    textures: Textures,
    absent: wgpu::Buffer,
    ground: Option<Ground>,
    tint: Option<Tint>,
    light: Option<(Vec3, f32)>,
}

impl Maps {
    pub fn new(graphics: &Graphics) -> Self {
        let module = super::module(graphics, sources::derive());
        let kernels = KERNELS.map(|(name, _)| {
            graphics.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module: &module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let (textures, absent) = (Textures::new(graphics, [1, 1]), graphics.cells(&[0u32]));
        Self { kernels, textures, absent, ground: None, tint: None, light: None }
    }

    /// Heights, surface, rivers, tints and lights.
    pub fn views(&self) -> [&wgpu::TextureView; 5] {
        let Textures { heights, surface, rivers, tints, lights, .. } = &self.textures;
        [heights, surface, rivers, tints, lights].map(|map| &map.whole)
    }

    /// Remakes whichever textures the shot has outdated.
    pub fn update(
        &mut self,
        graphics: &Graphics,
        encoder: &mut wgpu::CommandEncoder,
        globals: &wgpu::Buffer,
        shot: &Shot,
    ) {
        let (ground, tint) = (&shot.scene.ground, &shot.scene.tint);
        let size = ground.block.size;
        if size != self.textures.size {
            self.textures = Textures::new(graphics, size);
        }
        let new_ground = replaced(&mut self.ground, ground);
        let new_tint = replaced(&mut self.tint, tint) || new_ground;
        let new_light = replaced(&mut self.light, &(shot.sun, shot.pose.exaggeration)) || new_ground;

        let cells = u64::from(size[0] * size[1]);
        let basins_wanted = new_tint && matches!(tint, Tint::Data(Datum::Basin, _));
        let basins = graphics.buffer(if basins_wanted { 4 * cells } else { 4 }, BufferUsages::STORAGE);
        let extra = match tint {
            Tint::Paint(extra) | Tint::Data(Datum::Change(extra) | Datum::Field(extra), _) => extra,
            _ => &self.absent,
        };
        let [flow, areas] = ground.drainage.as_ref().map_or([&self.absent; 2], |it| [&it.flow, &it.areas]);
        let water = ground.drainage.as_ref().and_then(|it| it.water.as_ref()).unwrap_or(&self.absent);
        let Textures { heights, surface, rivers, tints, lights, light_size, .. } = &self.textures;

        let mut pass = encoder.begin_compute_pass(&Default::default());
        // A kernel writes one level of `map`, and a halving kernel reads the level before it.
        let mut run = |name: &str, map: &Map, level: usize, size: [u32; 2]| {
            let kernel = KERNELS.iter().position(|kernel| kernel.0 == name).expect("a kernel's name");
            let resource = |binding| match binding {
                0 => globals.as_entire_binding(),
                1 => BindingResource::TextureView(&heights.whole),
                2..=6 => {
                    [&ground.heights, flow, areas, extra, &basins][binding as usize - 2].as_entire_binding()
                }
                12 => water.as_entire_binding(),
                9 => BindingResource::TextureView(&rivers.whole),
                11 => BindingResource::TextureView(&map.levels[level - 1]),
                _ => BindingResource::TextureView(&map.levels[level]),
            };
            let pipeline = &self.kernels[kernel];
            let resources = KERNELS[kernel].1.iter().map(|&binding| (binding, resource(binding)));
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &graphics.bind(&pipeline.get_bind_group_layout(0), resources), &[]);
            let [across, down] = size.map(|side| (side >> level).max(1).div_ceil(8));
            pass.dispatch_workgroups(across, down, 1);
        };
        if new_ground {
            run("lift", heights, 0, size);
            run("survey", surface, 0, size);
            (1..surface.levels.len()).for_each(|level| run("halve_surface", surface, level, size));
        }
        if basins_wanted {
            run("start_basins", tints, 0, size);
            (0..=cells.ilog2()).for_each(|_| run("jump_basins", tints, 0, size));
        }
        if new_tint && !matches!(tint, Tint::Natural | Tint::Data(Datum::HeightM | Datum::SlopeDegrees, _)) {
            run("tint", tints, 0, size);
            (1..tints.levels.len()).for_each(|level| run("halve_colour", tints, level, size));
        }
        if new_light {
            run("light", lights, 0, *light_size);
        }
    }
}
