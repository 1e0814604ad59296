//! Finding an adapter, and a device with its kernels.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::faults::{failed, guarded, lost};
use super::kernels::Kernels;
use super::program::{FUSED, Program};
use super::sources::Sources;
use super::{SharedQueue, Tiling};
use crate::{Error, Result};

/// What to tell someone who has no adapter.
pub const NO_ADAPTER: &str = "no adapter was found: install your card's Vulkan, Metal or DirectX 12 driver \
    (on Debian, mesa-vulkan-drivers)";

/// Regions of up to this many cells take [`Tiling::SMALL`].
const SMALL_CELLS: usize = 1 << 17;

/// Every adapter, the likely fastest first and software ones last. wgpu's environment variables,
/// such as `WGPU_BACKEND`, apply.
pub fn adapters() -> Vec<wgpu::Adapter> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other, VirtualGpu};
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let order = [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu];
    adapters.sort_by_key(|adapter| order.iter().position(|&kind| kind == adapter.get_info().device_type));
    adapters
}

/// A device that is ready to erode. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: SharedQueue,
    pub(super) kernels: Arc<Kernels>,
    /// The kernels for small regions. With `None`, one tiling serves all.
    small: Option<Arc<Kernels>>,
    fuses: bool,
}

impl Gpu {
    /// Opens the first of [`adapters`], which may be a software one.
    pub fn open() -> Result<Self> {
        Self::on_adapter(adapters().first().ok_or_else(|| Error::Gpu(NO_ADAPTER.into()))?)
    }

    /// As [`Self::open`], but a software adapter counts as none.
    pub fn open_hardware() -> Result<Self> {
        let hardware =
            adapters().into_iter().find(|adapter| adapter.get_info().device_type != wgpu::DeviceType::Cpu);
        Self::on_adapter(&hardware.ok_or_else(|| Error::Gpu("no hardware GPU was found".into()))?)
    }

    /// Opens a device of its own on an adapter.
    pub fn on_adapter(adapter: &wgpu::Adapter) -> Result<Self> {
        let (device, queue) = pollster::block_on(adapter.request_device(&Self::descriptor(adapter)))
            .map_err(|error| Error::Gpu(format!("cannot open {}: {error}", adapter.get_info().name)))?;
        Self::on_device(device, queue)
    }

    /// Works on a device that the caller owns. WebGPU's default limits are enough. Each pipeline is
    /// compiled when a job first needs it. If the device also draws a window, pass a [`SharedQueue`].
    pub fn on_device(device: wgpu::Device, queue: impl Into<SharedQueue>) -> Result<Self> {
        let queue = queue.into();
        let kernels = |tiling| Kernels::new(Sources::built_in(), tiling).map(Arc::new);
        let hardware = device.adapter_info().device_type != wgpu::DeviceType::Cpu;
        let small = hardware.then(|| kernels(Tiling::SMALL)).transpose()?;
        Ok(Self { kernels: kernels(Tiling::large(&device.limits()))?, small, fuses: hardware, device, queue })
    }

    /// What to ask of an adapter, so that regions may be as large as it allows and stages can be timed.
    pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("quell"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// The same device and tilings, with the `.wgsl` files in a folder. Only the pipelines whose files differ
    /// from the last ones are compiled again. An error names the file and line.
    pub fn with_shaders(&self, folder: &Path) -> Result<Self> {
        let sources = Sources::read(folder)?;
        let reloaded = |kernels: &Arc<Kernels>| Arc::new(kernels.with_sources(sources.clone()));
        let gpu = Self {
            kernels: reloaded(&self.kernels),
            small: self.small.as_ref().map(reloaded),
            ..self.clone()
        };
        let is_edited = |program: &Program| program.files().into_iter().any(|name| sources.is_edited(name));
        let in_use = Program::all().filter(|&program| program != Program::Fused || gpu.can_fuse());
        gpu.kernels.pipelines(&self.device, &Vec::from_iter(in_use.filter(is_edited)))?;
        Ok(gpu)
    }

    /// The same device, with one tiling for regions of every size.
    pub fn with_tiling(&self, tiling: Tiling) -> Result<Self> {
        Ok(Self {
            kernels: Arc::new(Kernels::new(self.kernels.sources.clone(), tiling)?),
            small: None,
            ..self.clone()
        })
    }

    /// The same device, with or without the one pipeline that fuses drainage with uplift, incision, talus and
    /// creep. It changes no bit. Hardware fuses unless told not to, to spare dispatches; a software adapter
    /// does not, since it pays for all of a kernel's code in every dispatch.
    pub fn with_fusion(&self, fuses: bool) -> Self {
        Self { fuses, ..self.clone() }
    }

    pub(super) fn tiling(&self) -> Tiling {
        self.kernels.tiling
    }

    /// Whether jobs may use [`Program::Fused`]. It needs a buffer more than the default limits allow, and an
    /// edited process leaves it, so as to compile alone.
    pub(super) fn can_fuse(&self) -> bool {
        self.fuses
            && Program::Fused.bindings().len()
                < self.device.limits().max_storage_buffers_per_shader_stage as usize
            && !FUSED.into_iter().any(|name| self.kernels.sources.is_edited(name))
    }

    /// The same device, with the tiling that suits a region.
    pub(super) fn suited_to(&self, cells: usize) -> Self {
        let small = self.small.as_ref().filter(|_| cells <= SMALL_CELLS);
        Self { kernels: small.unwrap_or(&self.kernels).clone(), ..self.clone() }
    }

    /// The adapter's name.
    pub fn name(&self) -> String {
        self.device.adapter_info().name
    }

    /// Whether the adapter runs on the CPU. Its times say nothing about a GPU's.
    pub fn is_software(&self) -> bool {
        self.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Bytes a second, read plus written, of a large buffer copy: the floor under any stencil.
    pub fn copy_rate(&self) -> Result<f64> {
        const COPIES: u32 = 32;
        let size =
            self.device.limits().max_buffer_size.min(if self.is_software() { 1 << 24 } else { 1 << 28 });
        guarded(&self.device, || {
            let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
            let pair = [self.buffer("copy", size, usage), self.buffer("copy", size, usage)];
            let mut best = f64::MAX;
            for _ in 0..3 {
                let mut encoder = self.device.create_command_encoder(&Default::default());
                for i in 0..COPIES as usize {
                    encoder.copy_buffer_to_buffer(&pair[i % 2], 0, &pair[1 - i % 2], 0, size);
                }
                let started = Instant::now();
                self.submit_and_wait(encoder)?;
                best = best.min(started.elapsed().as_secs_f64());
            }
            Ok(2.0 * size as f64 * f64::from(COPIES) / best)
        })
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(super) fn submit_and_wait(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        let submission_index = Some(self.queue.submit([encoder.finish()]));
        self.device
            .poll(wgpu::PollType::Wait { submission_index, timeout: None })
            .map(drop)
            .map_err(|_| lost())
    }

    /// Submits, waits, and gives `read` the first bytes of a mappable buffer.
    pub(super) fn read_after<T>(
        &self,
        encoder: wgpu::CommandEncoder,
        staging: &wgpu::Buffer,
        bytes: u64,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let (sender, mapped) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(staging, wgpu::MapMode::Read, ..bytes, move |outcome| {
            _ = sender.send(outcome)
        });
        self.submit_and_wait(encoder)?;
        // The callback may run on another thread that polls a shared device.
        mapped.recv().ok().and_then(Result::ok).ok_or_else(lost)?;
        let outcome = read(&staging.get_mapped_range(..bytes).map_err(failed)?);
        staging.unmap();
        Ok(outcome)
    }
}
