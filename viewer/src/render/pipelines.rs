//! The render pipelines, and the layouts that they share.

use wgpu::{BindingType, TextureFormat, TextureSampleType, VertexStepMode, vertex_attr_array};

use super::sources;
use crate::graphics::Graphics;

/// The picture holds sRGB values, as egui expects of a texture.
pub const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

pub struct Pipelines {
    pub scene_layout: wgpu::BindGroupLayout,
    pub shadow_layout: wgpu::BindGroupLayout,
    pub shadow: wgpu::RenderPipeline,
    pub sky: wgpu::RenderPipeline,
    pub ground: wgpu::RenderPipeline,
    pub tile: wgpu::RenderPipeline,
    pub prop: wgpu::RenderPipeline,
    pub stroke: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(graphics: &Graphics) -> Self {
        let device = &graphics.device;
        let layout = |types: &[BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: Default::default(),
            multisampled: false,
        };
        let filtered = texture(TextureSampleType::Float { filterable: true });
        let layered = |filterable| BindingType::Texture {
            sample_type: TextureSampleType::Float { filterable },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let scene_layout = layout(&[
            BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            texture(TextureSampleType::Float { filterable: false }),
            filtered,
            texture(TextureSampleType::Uint),
            filtered,
            filtered,
            filtered,
            sampler,
            sampler,
            layered(false),
            layered(true),
            layered(true),
            layered(true),
        ]);
        let shadow_layout = layout(&[
            texture(TextureSampleType::Depth),
            BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        ]);

        let module = super::module(graphics, sources::draw());
        let pipeline = |name: &str, buffers: &[Option<wgpu::VertexBufferLayout>]| {
            let (shadow, stroke) = (name == "shadow", name == "stroke");
            let groups = [Some(&scene_layout), Some(&shadow_layout)];
            let bind_group_layouts = if shadow { &groups[..1] } else { &groups };
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts,
                ..Default::default()
            });
            let (vertex, fragment) = (format!("{name}_vertex"), format!("{name}_fragment"));
            let blend = stroke.then_some(wgpu::BlendState::ALPHA_BLENDING);
            let targets = [Some(wgpu::ColorTargetState { blend, ..COLOUR.into() })];
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(&vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                primitive: wgpu::PrimitiveState {
                    topology: if stroke {
                        wgpu::PrimitiveTopology::TriangleStrip
                    } else {
                        Default::default()
                    },
                    cull_mode: matches!(name, "ground" | "prop").then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                // The camera's depth is reversed, which keeps its precision from a pace away to the horizon.
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(!stroke),
                    depth_compare: Some(if shadow {
                        wgpu::CompareFunction::Less
                    } else {
                        wgpu::CompareFunction::GreaterEqual
                    }),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: if shadow { 1 } else { SAMPLES },
                    ..Default::default()
                },
                fragment: (!shadow).then(|| wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(&fragment),
                    compilation_options: Default::default(),
                    targets: &targets,
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let square = vertex_attr_array![0 => Float32x3, 1 => Float32x4];
        let corner = vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4];
        let stance = vertex_attr_array![3 => Float32x3, 4 => Float32x2, 5 => Float32, 6 => Unorm8x4];
        let segment =
            vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4, 4 => Uint32x2];
        let props = [packed(VertexStepMode::Vertex, &corner), packed(VertexStepMode::Instance, &stance)];
        Self {
            shadow: pipeline("shadow", &props),
            sky: pipeline("sky", &[]),
            ground: pipeline("ground", &[packed(VertexStepMode::Instance, &square)]),
            tile: pipeline("tile", &props[..1]),
            prop: pipeline("prop", &props),
            stroke: pipeline("stroke", &[packed(VertexStepMode::Instance, &segment)]),
            scene_layout,
            shadow_layout,
        }
    }
}

fn packed(
    step_mode: VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    let array_stride = attributes.iter().map(|attribute| attribute.format.size()).sum();
    Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
}
