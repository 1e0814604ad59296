//! The adapter and device, which drawing and erosion share.

use std::sync::{Arc, OnceLock};

use quell::erosion::gpu::{Gpu, SharedQueue};
use quell::{Error, Raster, Result};

/// An open device. Clones share it.
#[derive(Clone, Debug)]
pub struct Graphics {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: SharedQueue,
    /// The most cells that a drawn region may have. Larger ones are thinned.
    pub(crate) most_cells: usize,
    /// Whether to draw less, so that a software adapter keeps up with a window.
    pub(crate) is_hurried: bool,
    fault: Arc<OnceLock<String>>,
}

/// An instance that follows `WGPU_BACKEND` and its kin.
pub(crate) fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

impl Graphics {
    /// Opens the best adapter, with no window.
    pub fn headless() -> Result<Self> {
        Self::headless_within(|limits| limits)
    }

    /// The same, with the adapter's limits lowered, as a weaker one would have them.
    pub fn headless_within(lowered: fn(wgpu::Limits) -> wgpu::Limits) -> Result<Self> {
        Self::open_within(&instance(), None, lowered)
    }

    pub(crate) fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        Self::open_within(instance, surface, |limits| limits)
    }

    fn open_within(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
        lowered: fn(wgpu::Limits) -> wgpu::Limits,
    ) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(no_adapter)?;
        let mut descriptor = Gpu::descriptor(&adapter);
        descriptor.required_limits = lowered(descriptor.required_limits);
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(no_adapter)?;

        let fault = Arc::<OnceLock<String>>::default();
        let (lost, failed) = (fault.clone(), fault.clone());
        device.set_device_lost_callback(move |_, cause| {
            _ = lost.set(format!("the GPU was lost ({})", cause.trim()))
        });
        device.on_uncaptured_error(Arc::new(move |error| _ = failed.set(cause(&error))));
        let is_hurried = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Ok(Self { is_hurried, adapter, device, queue: queue.into(), most_cells: 4200 * 4200, fault })
    }

    /// Marks the device as one to replace.
    pub(crate) fn fail(&self, cause: String) {
        _ = self.fault.set(cause);
    }

    /// Why the device can no longer be trusted, if it was lost or refused some work.
    pub fn fault(&self) -> Option<String> {
        self.fault.get().cloned()
    }

    /// The device itself.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The adapter's name.
    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    pub(crate) fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// A buffer of these values. An empty one gets a few zeros, since it could not be bound.
    pub(crate) fn upload<T: bytemuck::Pod>(&self, values: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let contents = if values.is_empty() { &[0; 4] } else { bytemuck::cast_slice(values) };
        // Not mapped at creation, which would panic on a lost device.
        let buffer = self.buffer(contents.len() as u64, usage | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    /// One word a cell, for the drawing shaders to read.
    pub(crate) fn cells<T: bytemuck::Pod>(&self, values: &[T]) -> wgpu::Buffer {
        let cells = self.upload(values, wgpu::BufferUsages::STORAGE);
        // Uploads would otherwise pile up for as long as nothing is drawn.
        self.queue.submit([]);
        cells
    }

    pub(crate) fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A copy of some cells, made on the device.
    pub(crate) fn copy(&self, cells: &wgpu::Buffer) -> wgpu::Buffer {
        let copy = self.buffer(cells.size(), wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST);
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(cells, 0, &copy, 0, None);
        self.queue.submit([encoder.finish()]);
        copy
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub(crate) fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
        [mip_level_count, sample_count]: [u32; 2],
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    pub(crate) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entries =
            resources.into_iter().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let entries: Vec<_> = entries.collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Copies an RGBA texture back from the device.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Raster<[u8; 4]>> {
        let row_bytes = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = self.buffer(u64::from(row_bytes) * u64::from(texture.height()), usage);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let mut encoder = self.encoder();
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        self.queue.submit([encoder.finish()]);
        self.wait()?;
        let bytes = buffer.get_mapped_range(..).map_err(|error| Error::Gpu(error.to_string()))?;
        let (pixels, _) = bytes.as_chunks();
        let (width, height) = (texture.width() as usize, texture.height() as usize);
        Ok(Raster::from_fn(width, height, |x, y| pixels[y * row_bytes as usize / 4 + x]))
    }

    /// Waits for all the work that was sent.
    pub(crate) fn wait(&self) -> Result<()> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        match self.fault().or(waited.err().map(|error| error.to_string())) {
            Some(cause) => Err(Error::Gpu(cause)),
            None => Ok(()),
        }
    }
}

fn no_adapter(cause: impl std::fmt::Display) -> Error {
    Error::Gpu(format!(
        "the viewer needs a Vulkan, Metal or DirectX 12 adapter, and found none. Install your graphics card's \
         driver, or a software one (on Debian or Ubuntu: sudo apt install libvulkan1 mesa-vulkan-drivers). \
         The quell command works without one.\n({cause})"
    ))
}

fn cause(error: &wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => "the GPU ran out of memory".into(),
        _ => format!("the GPU refused some work ({})", error.to_string().trim()),
    }
}
