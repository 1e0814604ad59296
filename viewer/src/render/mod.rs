//! Draws a [`Scene`] into a texture. It knows nothing of regions, boards or stages.

mod close_up;
mod colours;
mod cover;
mod globals;
mod maps;
mod noise;
mod patches;
mod pipelines;
mod scene;
mod sources;
mod uniform;

use glam::Vec3;
pub use quell::layers::props::Shape;
use wgpu::{BindingResource, BufferUsages, TextureUsages};

use self::{close_up::Atlas, cover::CoverTable, globals::Globals, maps::Maps, pipelines::Pipelines};
pub use self::{
    close_up::{CloseUp, MOST_TILES, TILE_CELLS, TILE_MARGIN, TILE_TEXELS, Tile, TileId, Tiles},
    colours::{Scale, nearly_largest},
    scene::*,
};
use crate::camera::Pose;
use crate::graphics::Graphics;

/// One picture of a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    pub scene: Scene,
    pub pose: Pose,
    /// The direction towards the sun.
    pub sun: Vec3,
    /// In pixels.
    pub size: [u32; 2],
}

/// A vertex buffer and how many items it holds.
type Counted = (wgpu::Buffer, u32);

struct Target {
    size: [u32; 2],
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    picture: wgpu::TextureView,
}

impl Target {
    fn new(graphics: &Graphics, size: [u32; 2]) -> Self {
        let view = |format, usage, samples| {
            let usage = usage | TextureUsages::RENDER_ATTACHMENT;
            graphics.texture(size, format, usage, [1, samples]).create_view(&Default::default())
        };
        Self {
            size,
            samples: view(pipelines::COLOUR, TextureUsages::empty(), pipelines::SAMPLES),
            depth: view(pipelines::DEPTH, TextureUsages::empty(), pipelines::SAMPLES),
            picture: view(pipelines::COLOUR, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC, 1),
        }
    }
}

pub struct Renderer {
    graphics: Graphics,
    pipelines: Pipelines,
    maps: Maps,
    atlas: Atlas,
    globals: wgpu::Buffer,
    noise: wgpu::TextureView,
    samplers: [wgpu::Sampler; 2],
    shadows: wgpu::TextureView,
    shadow_group: wgpu::BindGroup,
    patch: Counted,
    shapes: [Counted; Shape::ALL.len()],
    tiles: Counted,
    strokes: Counted,
    target: Target,
    last: Option<Shot>,
}

impl Renderer {
    pub fn new(graphics: &Graphics) -> Self {
        let pipelines = Pipelines::new(graphics);
        let sampler = |address_mode, compare| {
            graphics.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: address_mode,
                address_mode_v: address_mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                compare,
                ..Default::default()
            })
        };
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let shadow_texels = if graphics.is_hurried { 2048 } else { 4096 };
        let shadows = graphics.texture([shadow_texels; 2], pipelines::DEPTH, usage, [1, 1]);
        let shadows = shadows.create_view(&Default::default());
        let nearer = sampler(wgpu::AddressMode::ClampToEdge, Some(wgpu::CompareFunction::LessEqual));
        let shadow_resources = [BindingResource::TextureView(&shadows), BindingResource::Sampler(&nearer)];
        let indices = patches::indices();
        Self {
            maps: Maps::new(graphics),
            atlas: Atlas::new(graphics),
            globals: graphics
                .buffer(size_of::<Globals>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            noise: noise::texture(graphics),
            samplers: [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat]
                .map(|mode| sampler(mode, None)),
            shadow_group: graphics.bind(&pipelines.shadow_layout, (0..).zip(shadow_resources)),
            shadows,
            patch: (graphics.upload(&indices, BufferUsages::INDEX), indices.len() as u32),
            shapes: Shape::ALL.map(|shape| {
                let corner = |it: quell::layers::props::Vertex| Corner {
                    position: it.position,
                    normal: it.normal,
                    colour: it.colour,
                };
                counted(graphics, &Vec::from_iter(shape.mesh().into_iter().map(corner)))
            }),
            tiles: counted::<Corner>(graphics, &[]),
            strokes: counted::<Segment>(graphics, &[]),
            target: Target::new(graphics, [1, 1]),
            last: None,
            pipelines,
            graphics: graphics.clone(),
        }
    }

    /// The picture of a shot. It is not drawn again if it is the last one's.
    pub fn draw(&mut self, shot: &Shot) -> &wgpu::TextureView {
        if self.last.as_ref() != Some(shot) {
            self.render(shot);
        }
        &self.target.picture
    }

    fn render(&mut self, shot: &Shot) {
        self.upload_changes(shot);
        let graphics = &self.graphics;
        let lod_range = if graphics.is_hurried { 3.5 } else { 10.0 };
        let globals = Globals::new(shot, lod_range, self.shadows.texture().width());
        graphics.queue.write_buffer(&self.globals, 0, bytemuck::bytes_of(&globals));
        let mut encoder = graphics.encoder();
        self.maps.update(graphics, &mut encoder, &self.globals, shot);

        let (block, tiles) = (&shot.scene.ground.block, shot.scene.close_up.as_ref().map(|it| &*it.tiles));
        let finest_cell_m =
            tiles.map_or(f32::MAX, |it| TileId::side_m(it.levels[1], it.region_cell_m) / TILE_CELLS as f32);
        let finest_quad = (finest_cell_m / block.cell_m).min(0.25);
        let squares = patches::select(block, &shot.pose, globals.lod_range, globals.lod_lift_m, finest_quad);
        let squares = counted(graphics, &self.atlas.place(graphics, block, tiles, &squares));

        let textures = self.maps.views().into_iter().chain([&self.noise]).map(BindingResource::TextureView);
        let resources = [self.globals.as_entire_binding()].into_iter().chain(textures);
        let resources = resources.chain(self.samplers.iter().map(BindingResource::Sampler));
        let resources = resources.chain(self.atlas.views.iter().map(BindingResource::TextureView));
        let group = graphics.bind(&self.pipelines.scene_layout, (0..).zip(resources));
        let props = self.props_in_sight(shot);
        if !shot.scene.props.is_empty() {
            let mut pass = begin_pass(&mut encoder, &[], &self.shadows, 1.0, wgpu::StoreOp::Store);
            pass.set_bind_group(0, &group, &[]);
            let mut casting = props.clone();
            casting[Shape::Tuft as usize].1 = 0;
            self.draw_props(&mut pass, &self.pipelines.shadow, &casting);
        }

        let colour = wgpu::RenderPassColorAttachment {
            view: &self.target.samples,
            resolve_target: Some(&self.target.picture),
            depth_slice: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                store: wgpu::StoreOp::Discard,
            },
        };
        let mut pass =
            begin_pass(&mut encoder, &[Some(colour)], &self.target.depth, 0.0, wgpu::StoreOp::Discard);
        pass.set_bind_group(0, &group, &[]);
        pass.set_bind_group(1, &self.shadow_group, &[]);
        self.draw_props(&mut pass, &self.pipelines.prop, &props);
        if shot.scene.tiles.is_some() {
            pass.set_pipeline(&self.pipelines.tile);
            pass.set_vertex_buffer(0, self.tiles.0.slice(..));
            pass.draw(0..self.tiles.1, 0..1);
        } else {
            pass.set_pipeline(&self.pipelines.ground);
            pass.set_index_buffer(self.patch.0.slice(..), wgpu::IndexFormat::Uint16);
            pass.set_vertex_buffer(0, squares.0.slice(..));
            pass.draw_indexed(0..self.patch.1, 0, 0..squares.1);
        }
        pass.set_pipeline(&self.pipelines.sky);
        pass.draw(0..3, 0..1);
        pass.set_pipeline(&self.pipelines.stroke);
        pass.set_vertex_buffer(0, self.strokes.0.slice(..));
        pass.draw(0..4, 0..self.strokes.1);
        drop(pass);
        graphics.queue.submit([encoder.finish()]);
        self.last = Some(shot.clone());
    }

    fn upload_changes(&mut self, shot: &Shot) {
        let (scene, last) = (&shot.scene, self.last.as_ref().map(|last| &last.scene));
        if shot.size != self.target.size {
            self.target = Target::new(&self.graphics, shot.size);
        }
        if let Some(tiles) = &scene.tiles
            && last.is_none_or(|last| last.tiles != scene.tiles)
        {
            self.tiles = counted(&self.graphics, tiles);
        }
        if last.is_none_or(|last| last.strokes != scene.strokes) {
            let segments: Vec<_> = scene.strokes.iter().flat_map(|stroke| stroke.iter().copied()).collect();
            self.strokes = counted(&self.graphics, &segments);
        }
    }

    /// The props that are seen or that throw a shadow into sight, by shape.
    fn props_in_sight(&self, shot: &Shot) -> [Counted; Shape::ALL.len()] {
        let (pose, sees) = (&shot.pose, shot.pose.frustum());
        // A prop's mesh goes by how many of its own heights away it is. A region has more trees than can be drawn.
        let [near, middling, farthest] =
            if self.graphics.is_hurried { [7.0, 25.0, 70.0] } else { [16.0, 70.0, 330.0] };
        let is_region = shot.scene.close_up.is_some();
        let mut stances = Shape::ALL.map(|_| Vec::new());
        for &Prop { shape, stance } in shot.scene.props.iter().flat_map(|props| props.iter()) {
            let foot = pose.stretch(stance.foot);
            let reach_m = if shape == Shape::Tuft { 0.0 } else { 30.0 } + stance.size.y / shot.sun.y.max(0.2);
            let away = foot.distance(pose.eye) / stance.size.y;
            // Trees thin out toward the last, so that no line shows where they end.
            if (is_region && away > farthest * (1.0 + 0.1 * stance.turn))
                || !sees(foot - reach_m, foot + reach_m)
            {
                continue;
            }
            let shape = match shape {
                Shape::Oak if away < 1.5 * near => Shape::NearOak,
                Shape::Pine if away < near => Shape::NearPine,
                Shape::Oak if is_region && away > middling => Shape::FarOak,
                Shape::Pine if is_region && away > middling => Shape::FarPine,
                shape => shape,
            };
            stances[shape as usize].push(stance);
        }
        stances.map(|stances| counted(&self.graphics, &stances))
    }

    fn draw_props(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, props: &[Counted]) {
        pass.set_pipeline(pipeline);
        for (mesh, stances) in self.shapes.iter().zip(props).filter(|(_, stances)| stances.1 > 0) {
            pass.set_vertex_buffer(0, mesh.0.slice(..));
            pass.set_vertex_buffer(1, stances.0.slice(..));
            pass.draw(0..mesh.1, 0..stances.1);
        }
    }
}

fn counted<T: bytemuck::Pod>(graphics: &Graphics, items: &[T]) -> Counted {
    (graphics.upload(items, BufferUsages::VERTEX), items.len() as u32)
}

fn module(graphics: &Graphics, source: String) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    graphics.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: &wgpu::TextureView,
    farthest: f32,
    store: wgpu::StoreOp,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(farthest), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
