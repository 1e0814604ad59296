//! A run's buffers on the device: making them, filling them and copying them out.

use bytemuck::Pod;
use rayon::prelude::*;
use wgpu::BufferUsages as Usage;

use super::layout::{Job, Slot, Status, Turn};
use super::{DIRECTION_MASK, FLOODED, Gpu};
use crate::erosion::flow::OUTSIDE;
use crate::erosion::rates::{Rates, area_class};
use crate::erosion::{Model, Region, Snapshot};
use crate::{Error, Raster, Result};

/// The most bytes that cross between host and device at a time, so that staging stays small.
const TRANSFER: u64 = 1 << 24;

/// A run's own buffers, lent out for drawing. Each has one 32-bit word a cell, in row order, and
/// can be bound as storage or copied from. Between calls to the run they hold its
/// [snapshot](crate::erosion::Run::snapshot); during a call, scratch values.
#[derive(Clone, Debug)]
pub struct Buffers {
    /// `i32` heights in [`fixed`](crate::fixed) units.
    pub heights: wgpu::Buffer,
    /// `u32` words: see [`DIRECTION_MASK`] and [`FLOODED`].
    pub flow: wgpu::Buffer,
    /// `u32` drainage areas, in cells.
    pub areas: wgpu::Buffer,
}

pub(super) struct State {
    pub gpu: Gpu,
    pub lent: Buffers,
    pub status: wgpu::Buffer,
    pub tiles: (u32, u32),
    pub bindings: wgpu::BindGroup,
    /// One for each slot of the status block.
    pub slots: [wgpu::BindGroup; 3],
    job: wgpu::Buffer,
    scratch: [wgpu::Buffer; 3],
}

impl State {
    pub fn new(gpu: &Gpu, model: &Model) -> Result<Self> {
        let (width, height) = model.size();
        let (tiling, limits) = (gpu.kernels.tiling, gpu.device.limits());
        let tiles = ((width as u32).div_ceil(tiling.tile), (height as u32).div_ceil(tiling.tile));
        let cell_bytes = 4 * (width * height) as u64;
        let tile_bytes = u64::from(tiles.0 * tiles.1) * tiling.record_bytes();
        let allowed = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        if cell_bytes.max(tile_bytes) > allowed {
            return Err(Error::Gpu(format!(
                "{width}x{height} cells need buffers of {} MiB, but {} allows {} MiB",
                cell_bytes.max(tile_bytes).div_ceil(1 << 20),
                gpu.name(),
                allowed >> 20
            )));
        }
        let storage =
            |label, size| gpu.buffer(label, size, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let uniform = |label, size: usize| {
            gpu.buffer(label, size.next_multiple_of(16) as u64, Usage::UNIFORM | Usage::COPY_DST)
        };
        let [heights, flow, areas] = ["heights", "flow", "areas"].map(|label| storage(label, cell_bytes));
        let table_bytes = 8 * (area_class((width * height) as u32) + 1);
        let status = storage("status", (size_of::<Status>() + table_bytes) as u64);
        let slots = [0u32, 1, 2].map(|slot| {
            let buffer = uniform("slot", 4);
            gpu.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&slot));
            bind(gpu, 1, &[&buffer])
        });
        let job = uniform("job", size_of::<Job>() + size_of::<Rates>());
        let scratch =
            [storage("surface", cell_bytes), storage("spare", cell_bytes), storage("tiles", tile_bytes)];
        let lent = Buffers { heights, flow, areas };
        let bindings = load_model(gpu, model, &job, &lent, &scratch, &status);
        upload(gpu, &lent.heights, model.start.cells());
        let state = Self { gpu: gpu.clone(), lent, status, tiles, bindings, slots, job, scratch };
        state.forget_drainage(model, 0, bytemuck::Zeroable::zeroed());
        Ok(state)
    }

    /// Takes a model's maps and travel times.
    pub fn load(&mut self, model: &Model) {
        self.bindings = load_model(&self.gpu, model, &self.job, &self.lent, &self.scratch, &self.status);
    }

    /// Leaves every cell unrouted, and says so in the slot that holds the latest turn.
    pub fn forget_drainage(&self, model: &Model, slot: usize, latest: Turn) {
        let (width, height) = model.size();
        let mut words = Raster::from_fn(width, height, |x, y| model.unrouted_flow(x, y)).into_cells();
        upload(&self.gpu, &self.lent.flow, &words);
        words.par_iter_mut().with_min_len(1 << 16).for_each(|word| {
            *word = u32::from(*word & DIRECTION_MASK != u32::from(OUTSIDE));
        });
        upload(&self.gpu, &self.lent.areas, &words);
        let turn = Turn { routed: 0, ..latest };
        self.gpu.queue.write_buffer(
            &self.status,
            (slot * size_of::<Slot>()) as u64,
            bytemuck::bytes_of(&turn),
        );
    }

    pub fn ask(&self, job: &Job, rates: &Rates) {
        self.gpu.queue.write_buffer(
            &self.job,
            0,
            &[bytemuck::bytes_of(job), bytemuck::bytes_of(rates)].concat(),
        );
    }

    pub fn snapshot(&self, model: &Model) -> Result<Snapshot> {
        let (width, height) = model.size();
        let staging = self.gpu.buffer(
            "staging",
            TRANSFER.min(self.lent.flow.size()),
            Usage::MAP_READ | Usage::COPY_DST,
        );
        let cells = width * height;
        let (mut heights, mut areas) = (Vec::with_capacity(cells), Vec::with_capacity(cells));
        let (mut receivers, mut flooded) = (Vec::with_capacity(cells), Vec::with_capacity(cells));
        self.download(&self.lent.heights, &staging, |words: &[i32]| heights.extend_from_slice(words))?;
        self.download(&self.lent.areas, &staging, |words: &[u32]| areas.extend_from_slice(words))?;
        self.download(&self.lent.flow, &staging, |words: &[u32]| {
            receivers.extend(words.iter().map(|word| (word & DIRECTION_MASK) as u8));
            flooded.extend(words.iter().map(|word| word & FLOODED != 0));
        })?;
        let region = Region {
            cell_m: model.cell_m,
            heights: Raster::new(width, height, heights),
            receivers: Raster::new(width, height, receivers),
            areas: Raster::new(width, height, areas),
        };
        Ok(Snapshot { region, flooded: Raster::new(width, height, flooded) })
    }

    fn download<T: Pod>(
        &self,
        buffer: &wgpu::Buffer,
        staging: &wgpu::Buffer,
        mut take: impl FnMut(&[T]),
    ) -> Result<()> {
        (0..buffer.size()).step_by(TRANSFER as usize).try_for_each(|offset| {
            let bytes = TRANSFER.min(buffer.size() - offset);
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(buffer, offset, staging, 0, bytes);
            self.gpu.read_after(encoder, staging, bytes, |bytes| take(bytemuck::cast_slice(bytes)))
        })
    }
}

pub fn upload<T: Pod>(gpu: &Gpu, buffer: &wgpu::Buffer, words: &[T]) {
    for (part, offset) in
        bytemuck::cast_slice(words).chunks(TRANSFER as usize).zip((0..).step_by(TRANSFER as usize))
    {
        gpu.queue.write_buffer(buffer, offset, part);
        // Submitting lets wgpu free the staging memory of the parts before.
        gpu.queue.submit([]);
    }
}

fn load_model(
    gpu: &Gpu,
    model: &Model,
    job: &wgpu::Buffer,
    lent: &Buffers,
    [surface, spare, tiles]: &[wgpu::Buffer; 3],
    status: &wgpu::Buffer,
) -> wgpu::BindGroup {
    let words = model.factors.as_ref().map_or(&[0][..], |factors| factors.cells());
    let factors = gpu.buffer("factors", size_of_val(words) as u64, Usage::STORAGE | Usage::COPY_DST);
    upload(gpu, &factors, words);
    gpu.queue.write_buffer(status, size_of::<Status>() as u64, bytemuck::cast_slice(&model.travel_times));
    bind(gpu, 0, &[job, &lent.heights, surface, spare, &lent.flow, &lent.areas, tiles, status, &factors])
}

fn bind(gpu: &Gpu, group: u32, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
    let entries = buffers.iter().zip(0..);
    let entries: Vec<_> = entries
        .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let layout = gpu.kernels.pipeline.get_bind_group_layout(group);
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries: &entries,
    })
}
