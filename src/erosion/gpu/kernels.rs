//! The shader files, and compiling them.

use std::borrow::Cow;
use std::path::Path;

use super::faults::guarded;
use crate::error::{Error, Result, refuse};

macro_rules! shaders {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../../shaders/", $name)))),+]
    };
}

/// Each file of `shaders/` by name. They are joined into one module.
const SHADERS: [(&str, &str); 8] = shaders![
    "turn.wgsl",
    "tile.wgsl",
    "uplift.wgsl",
    "flood.wgsl",
    "route.wgsl",
    "accumulate.wgsl",
    "incise.wgsl",
    "creep.wgsl"
];

/// How cells are shared among workgroups. It changes the speed, and no bit of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    /// Cells on a side of a workgroup's tile: 8, 16 or 32.
    pub tile: u32,
    /// Invocations in a workgroup: a power of two, with 1 to 8 cells each.
    pub threads: u32,
    /// Whether workgroups take the tiles last to first.
    pub backwards: bool,
}

impl Tiling {
    /// The quickest for regions too small to fill a GPU, where each step's latency counts.
    pub const SMALL: Self = Self { tile: 16, threads: 256, backwards: false };

    /// The quickest for the rest, within a device's limits.
    pub fn large(limits: &wgpu::Limits) -> Self {
        let allowed = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        Self { tile: 32, threads: if allowed >= 512 { 512 } else { 256 }, backwards: false }
    }

    /// Cells that each invocation owns.
    pub(super) fn owned(self) -> u32 {
        self.tile * self.tile / self.threads
    }

    fn check(self) -> Result<()> {
        if !([8, 16, 32].contains(&self.tile)
            && self.threads.is_power_of_two()
            && (1..=8).contains(&self.owned()))
        {
            refuse!(
                "a tile is 8, 16 or 32 cells across, with 1, 2, 4 or 8 cells a thread, but this is {self:?}"
            );
        }
        Ok(())
    }
}

/// The text of every shader file.
#[derive(Clone, Debug)]
pub(super) struct Sources(Vec<(&'static str, Cow<'static, str>)>);

impl Sources {
    pub fn built_in() -> Self {
        Self(SHADERS.map(|(name, text)| (name, text.into())).into())
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let read = |&(name, _): &(&'static str, _)| match std::fs::read_to_string(folder.join(name)) {
            Ok(text) => Ok((name, text.trim_start_matches('\u{feff}').to_owned().into())),
            Err(error) => refuse!("cannot read {}: {error}", folder.join(name).display()),
        };
        SHADERS.iter().map(read).collect::<Result<_>>().map(Self)
    }

    fn module(&self, tiling: Tiling) -> String {
        self.0.iter().flat_map(|(_, text)| [text, "\n"]).collect::<String>() + &tiling.prelude()
    }

    #[allow(unsafe_code)]
    fn compile(&self, device: &wgpu::Device, tiling: Tiling) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.module(tiling).into());
        let built_in = self.0.iter().all(|(_, text)| matches!(text, Cow::Borrowed(_)));
        // wgpu's guard against endless loops stops the short ones from unrolling, which costs a fifth
        // of the time on large regions.
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: !built_in,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: without the guard no loop may be endless. In the built-in shaders each loop is
        // counted, spends a travel time, or follows receivers, which always lead strictly downhill.
        // Shaders read from a folder keep the guard, and all keep their bounds checks.
        unsafe {
            device.create_shader_module_trusted(
                wgpu::ShaderModuleDescriptor { label: Some("erosion"), source },
                checks,
            )
        }
    }

    /// The file and line of a byte of the module.
    fn place(&self, mut offset: usize) -> String {
        for (name, text) in &self.0 {
            if let Some(before) = text.as_bytes().get(..offset) {
                return format!("{name}:{}", 1 + before.iter().filter(|&&byte| byte == b'\n').count());
            }
            offset -= text.len() + 1;
        }
        "the generated prelude".into()
    }
}

/// The whole WGSL module: the built-in shaders, and the constants and structs generated for them.
pub fn wgsl(tiling: Tiling) -> String {
    Sources::built_in().module(tiling)
}

/// The compiled shaders.
#[derive(Debug)]
pub(super) struct Kernels {
    pub sources: Sources,
    pub tiling: Tiling,
    pub pipeline: wgpu::ComputePipeline,
}

impl Kernels {
    pub fn compile(device: &wgpu::Device, sources: Sources, tiling: Tiling) -> Result<Self> {
        tiling.check()?;
        let mut place = None;
        let pipeline = guarded(device, || {
            let module = sources.compile(device, tiling);
            let messages = pollster::block_on(module.get_compilation_info()).messages;
            place = messages
                .iter()
                .find_map(|message| message.location)
                .map(|at| sources.place(at.offset as usize));
            Ok(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("erosion"),
                layout: None,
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
            (Ok(pipeline), _) => Ok(Self { sources, tiling, pipeline }),
            (Err(error), Some(place)) => {
                Err(Error::Input(format!("{place}: {}", without_line_numbers(&error))))
            }
            (Err(error), None) => Err(error),
        }
    }
}

/// A compiler's message, less its line numbers: those count through the joined module.
fn without_line_numbers(error: &Error) -> String {
    let message = error.to_string();
    let lines =
        message.lines().skip_while(|line| !line.contains("error:")).filter(|line| !line.contains("┌─"));
    let lines: Vec<_> = lines.map(|line| line.split_once('│').map_or(line, |(_, code)| code)).collect();
    lines.join("\n").trim().into()
}
