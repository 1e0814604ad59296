//! Kernels that are no part of an erosion run, and work on one buffer of words.

use super::Gpu;
use super::faults::guarded;
use crate::Result;

/// The entry points of a module whose one binding is a storage buffer. Each has workgroups of 8 × 8.
#[derive(Debug)]
pub struct PlainKernels {
    gpu: Gpu,
    pipelines: Vec<wgpu::ComputePipeline>,
}

impl PlainKernels {
    pub fn new(gpu: &Gpu, wgsl: &str, entry_points: &[&str]) -> Result<Self> {
        let device = &gpu.device;
        guarded(device, || {
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let pipeline = |name: &&str| {
                device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(name),
                    layout: None,
                    module: &module,
                    entry_point: Some(name),
                    compilation_options: Default::default(),
                    cache: None,
                })
            };
            Ok(Self { gpu: gpu.clone(), pipelines: entry_points.iter().map(pipeline).collect() })
        })
    }

    /// Runs some of the kernels in turn over a grid. The buffer starts with `input`, which is followed by the words that
    /// are returned and then by `spare` more.
    pub fn run(
        &self,
        order: &[usize],
        (width, height): (usize, usize),
        input: &[u8],
        [returned, spare]: [usize; 2],
    ) -> Result<Vec<u32>> {
        use wgpu::BufferUsages as Usage;
        let (gpu, start, bytes) = (&self.gpu, input.len() as u64, 4 * returned as u64);
        guarded(&gpu.device, || {
            let words = gpu.buffer(
                "words",
                start + bytes + 4 * spare as u64,
                Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
            );
            let staging = gpu.buffer("staging", bytes, Usage::MAP_READ | Usage::COPY_DST);
            gpu.queue.write_buffer(&words, 0, input);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for pipeline in order.iter().map(|&kernel| &self.pipelines[kernel]) {
                let entries = [wgpu::BindGroupEntry { binding: 0, resource: words.as_entire_binding() }];
                let layout = &pipeline.get_bind_group_layout(0);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(
                    0,
                    &gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                        label: None,
                        layout,
                        entries: &entries,
                    }),
                    &[],
                );
                pass.dispatch_workgroups(width.div_ceil(8) as u32, height.div_ceil(8) as u32, 1);
            }
            drop(pass);
            encoder.copy_buffer_to_buffer(&words, start, &staging, 0, bytes);
            gpu.read_after(encoder, &staging, bytes, bytemuck::pod_collect_to_vec)
        })
    }
}
