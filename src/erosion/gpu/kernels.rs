//! Compiling each pipeline when a job first needs it.

use std::sync::{Arc, OnceLock};

use super::Tiling;
use super::faults::guarded;
use super::program::Program;
use super::sources::Sources;
use crate::error::{Error, Result};

/// The binding of a pipeline's first buffer after the job, the steps, its station and the status.
pub const FIRST_BUFFER: u32 = 4;

/// Some shaders at one tiling, with those of their pipelines that are compiled so far.
#[derive(Debug)]
pub(super) struct Kernels {
    pub sources: Sources,
    pub tiling: Tiling,
    pipelines: [Arc<OnceLock<wgpu::ComputePipeline>>; Program::COUNT],
}

impl Kernels {
    pub fn new(sources: Sources, tiling: Tiling) -> Result<Self> {
        tiling.check()?;
        Ok(Self { sources, tiling, pipelines: std::array::from_fn(|_| Arc::default()) })
    }

    /// Other shaders at the same tiling. A pipeline whose files have not changed is not compiled again.
    pub fn with_sources(&self, sources: Sources) -> Self {
        let mut pipelines = self.pipelines.clone();
        for program in Program::all() {
            if sources.module(program, self.tiling) != self.sources.module(program, self.tiling) {
                pipelines[program.index()] = Arc::default();
            }
        }
        Self { sources, tiling: self.tiling, pipelines }
    }

    /// Some pipelines. Those that are new compile side by side, and not on rayon's threads, since a
    /// driver can take seconds over each.
    pub fn pipelines(
        &self,
        device: &wgpu::Device,
        programs: &[Program],
    ) -> Result<Vec<wgpu::ComputePipeline>> {
        let slot = |program: Program| &self.pipelines[program.index()];
        let new =
            Program::all().filter(|&program| programs.contains(&program) && slot(program).get().is_none());
        std::thread::scope(|scope| {
            let compile =
                |program| self.compile(device, program).map(|pipeline| _ = slot(program).set(pipeline));
            let threads = Vec::from_iter(new.map(|program| scope.spawn(move || compile(program))));
            threads.into_iter().try_for_each(|thread| thread.join().expect("compiling does not panic"))
        })?;
        Ok(programs.iter().filter_map(|&program| slot(program).get().cloned()).collect())
    }

    fn compile(&self, device: &wgpu::Device, program: Program) -> Result<wgpu::ComputePipeline> {
        let mut place = None;
        let pipeline = guarded(device, || {
            let module = self.module(device, program);
            let messages = pollster::block_on(module.get_compilation_info()).messages;
            let location = messages.iter().find_map(|message| message.location);
            place = location.map(|at| self.sources.place(program, at.offset as usize));
            Ok(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(program.name()),
                layout: Some(&layout(device, program)),
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    // Every stage writes what it reads.
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            }))
        });
        match (pipeline, place) {
            (Err(error), Some(place)) => {
                Err(Error::Input(format!("{place}: {}", without_line_numbers(&error))))
            }
            (pipeline, _) => pipeline,
        }
    }

    #[allow(unsafe_code)]
    fn module(&self, device: &wgpu::Device, program: Program) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.sources.module(program, self.tiling).into());
        // wgpu's guard against endless loops stops drainage's short ones from unrolling, which costs a fifth
        // of the time on large regions. A process keeps it, so that its time is the same before and after an edit.
        let is_edited = program.files().into_iter().any(|name| self.sources.is_edited(name));
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: is_edited || matches!(program, Program::Process(_)),
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: without the guard no loop may be endless. In the built-in shaders each loop is counted, or
        // spends at least one unit of a travel time, whatever the per-cell buffers hold. Edited shaders keep
        // the guard, and all keep their bounds checks.
        unsafe {
            device.create_shader_module_trusted(
                wgpu::ShaderModuleDescriptor { label: Some(program.name()), source },
                checks,
            )
        }
    }
}

/// A program's two bind groups: its buffers, and the slot of the status that it writes.
fn layout(device: &wgpu::Device, program: Program) -> wgpu::PipelineLayout {
    use wgpu::BufferBindingType::{Storage, Uniform};
    let group = |types: Vec<wgpu::BufferBindingType>| {
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries = Vec::from_iter((0..).zip(types).map(entry));
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    };
    let buffers = program.bindings().into_iter().map(|binding| Storage { read_only: !binding.writable });
    let first = [Uniform, Uniform, Uniform, Storage { read_only: false }];
    let groups = [group(first.into_iter().chain(buffers).collect()), group(vec![Uniform])];
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &groups.each_ref().map(Some),
        immediate_size: 0,
    })
}

/// A compiler's message, less its line numbers: those count through the joined module.
fn without_line_numbers(error: &Error) -> String {
    let message = error.to_string();
    let lines =
        message.lines().skip_while(|line| !line.contains("error:")).filter(|line| !line.contains("┌─"));
    let lines: Vec<_> = lines.map(|line| line.split_once('│').map_or(line, |(_, code)| code)).collect();
    lines.join("\n").trim().into()
}
