//! A run's buffers on the device: making them, filling them and copying them out.

use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

use super::layout::{Job, STEP_ROWS, Slot, Status, Turn};
use super::program::{DRAINAGE_FIELDS, Resource};
use super::schedule::{Schedule, Station};
use super::{DIRECTION_MASK, FLOODED, Gpu};
use crate::erosion::flow::OUTSIDE;
use crate::erosion::readout::Readout;
use crate::erosion::units::area_class;
use crate::erosion::{Field, Model};
use crate::{Error, Raster, Result};

/// The most bytes that cross between host and device at a time, so that staging stays small.
const TRANSFER: u64 = 1 << 24;

/// A run's own buffers, lent out for drawing. Each has one 32-bit word a cell, in row order, and
/// can be bound as storage or copied from. Between calls to the run they hold its
/// [snapshot](crate::erosion::Run::snapshot); during a call, scratch values.
#[derive(Clone, Debug)]
pub struct Buffers {
    /// `i32` heights in [`fixed`](crate::fixed) units. Over a sea they are the water's, not the floor's.
    pub heights: wgpu::Buffer,
    /// `u32` words: see [`DIRECTION_MASK`] and [`FLOODED`].
    pub flow: wgpu::Buffer,
    /// `u32` drainage areas, in cells. With a rain map they are weighted, and in a unit of their own.
    pub areas: wgpu::Buffer,
}

pub(super) struct State {
    pub gpu: Gpu,
    pub lent: Buffers,
    pub status: wgpu::Buffer,
    pub tiles: (u32, u32),
    pub schedule: Schedule,
    /// The pipeline and buffers of each of the schedule's stations.
    pub stations: Vec<(wgpu::ComputePipeline, wgpu::BindGroup)>,
    /// One for each slot of the status block.
    pub slots: Vec<wgpu::BindGroup>,
    job: wgpu::Buffer,
    tile_records: wgpu::Buffer,
    /// Each field's own buffer and its spare one, once a station has needed them.
    fields: [[Option<wgpu::Buffer>; 2]; Field::COUNT],
}

impl State {
    pub fn new(gpu: &Gpu, model: &Model) -> Result<Self> {
        let (width, height) = model.size();
        let (tiling, limits) = (gpu.tiling(), gpu.device.limits());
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
        let mut fields: [[Option<wgpu::Buffer>; 2]; Field::COUNT] = Default::default();
        let [heights, _, flow, areas] = DRAINAGE_FIELDS
            .map(|field| fields[field as usize][0].insert(storage(gpu, field.name(), cell_bytes)).clone());
        let rate_bytes: usize = model.plans.iter().map(|plan| size_of_val(&plan.rates[..])).sum();
        let mut state = Self {
            gpu: gpu.clone(),
            lent: Buffers { heights, flow, areas },
            status: storage(gpu, "status", (size_of::<Status>() + 8 * (area_class(1 << 28) + 1)) as u64),
            tiles,
            schedule: Schedule::new(gpu, model),
            stations: Vec::new(),
            slots: Vec::new(),
            job: uniform(gpu, &[], size_of::<Job>() + rate_bytes),
            tile_records: storage(gpu, "tiles", tile_bytes),
            fields,
        };
        state.load(model, None)?;
        let slot = |slot| bind(gpu, &state.stations[0].0, 1, &[uniform(gpu, &[slot], 4)]);
        state.slots = (0..3).map(slot).collect();
        for field in [Field::Height, Field::Datum] {
            state.fields[field as usize][0]
                .iter()
                .for_each(|buffer| upload(gpu, buffer, model.start.cells()));
        }
        state.forget_drainage(model, 0, bytemuck::Zeroable::zeroed());
        Ok(state)
    }

    /// Takes a model's steps and travel times, and the maps that an earlier one did not have.
    pub fn load(&mut self, model: &Model, earlier: Option<&Model>) -> Result<()> {
        let gpu = &self.gpu.clone();
        for (field, buffers) in Field::ALL.into_iter().zip(&mut self.fields) {
            if !model.is_on(field) && !DRAINAGE_FIELDS.contains(&field) {
                *buffers = Default::default();
            }
        }
        let had = self.fields.each_ref().map(|[buffer, _]| buffer.is_some());
        self.schedule = Schedule::new(gpu, model);
        let stations = self.schedule.stations.clone();
        let programs = Vec::from_iter(stations.iter().map(|station| station.program));
        let pipelines = gpu.kernels.pipelines(&gpu.device, &programs)?;
        let steps = Vec::from_iter(self.schedule.steps.iter().map(|step| step.packed()));
        let (steps, absent) = (uniform(gpu, &steps, 16 * STEP_ROWS), storage(gpu, "absent", 4));
        let bound = |((number, station), pipeline): ((u32, &Station), wgpu::ComputePipeline)| {
            let first = [self.job.clone(), steps.clone(), uniform(gpu, &[number], 4), self.status.clone()];
            let own = station.program.bindings().into_iter();
            let own =
                own.map(|binding| self.buffer(model, station, binding.resource).unwrap_or(absent.clone()));
            let group = bind(gpu, &pipeline, 0, &Vec::from_iter(first.into_iter().chain(own)));
            (pipeline, group)
        };
        self.stations = (0..).zip(&stations).zip(pipelines).map(bound).collect();
        for (field, [buffer, _]) in Field::ALL.into_iter().zip(&self.fields) {
            if let (Some(buffer), Some(words)) =
                (buffer, model.new_words(field, earlier.filter(|_| had[field as usize])))
            {
                upload(gpu, buffer, words.cells());
            }
        }
        gpu.queue.write_buffer(
            &self.status,
            size_of::<Status>() as u64,
            bytemuck::cast_slice(&model.travel_times),
        );
        Ok(())
    }

    /// What a station binds as a resource, or nothing if it has no use for it in this job.
    fn buffer(&mut self, model: &Model, station: &Station, resource: Resource) -> Option<wgpu::Buffer> {
        let now = |field: Field| (field, station.in_spare[field as usize]);
        let (field, is_spare) = match (resource, station.writes) {
            (Resource::Tiles, _) => return Some(self.tile_records.clone()),
            (Resource::Spare, _) => (Field::Height, true),
            (Resource::Written, Some((field, in_place))) => (field, now(field).1 ^ !in_place),
            (Resource::Earlier, Some((field, false))) => now(field),
            // A buffer cannot be bound both to read and to write.
            (Resource::Field(field), Some((written, true))) if field == written => return None,
            (Resource::Field(field), _) => now(field),
            _ => return None,
        };
        let buffer = &mut self.fields[field as usize][usize::from(is_spare)];
        if model.is_on(field) && buffer.is_none() {
            *buffer = Some(storage(&self.gpu, field.name(), self.lent.flow.size()));
        }
        buffer.clone()
    }

    /// Leaves every cell unrouted, and says so in the slot that holds the latest turn.
    pub fn forget_drainage(&self, model: &Model, slot: usize, latest: Turn) {
        let (width, height) = model.size();
        upload(
            &self.gpu,
            &self.lent.flow,
            Raster::from_fn(width, height, |x, y| unrouted_flow(model, x, y)).cells(),
        );
        let weight = |x, y| if model.roles[(x, y)] == OUTSIDE { 0 } else { model.weight(x, y) };
        upload(&self.gpu, &self.lent.areas, Raster::from_fn(width, height, weight).cells());
        let turn = Turn { routed: 0, ..latest };
        self.gpu.queue.write_buffer(
            &self.status,
            (slot * size_of::<Slot>()) as u64,
            bytemuck::bytes_of(&turn),
        );
    }

    /// Asks the dispatches that follow to go on until some passes are done, and then perhaps to settle.
    pub fn ask(&self, model: &Model, passes: u32, settle: bool, profiled: bool) {
        let ((width, height), routing) = (model.size(), model.routing);
        let held = Field::ALL.into_iter().filter(|&field| model.is_on(field));
        let job = Job {
            width: width as u32,
            height: height as u32,
            tiles_across: self.tiles.0,
            tiles_down: self.tiles.1,
            passes,
            settle: settle.into(),
            profiled: profiled.into(),
            steps: self.schedule.steps.len() as u32,
            steps_before_drainage: self.schedule.steps_before_drainage as u32,
            fields: held.map(|field| 1 << field as u32).sum(),
            wraps: model.plot.wraps.into(),
            lakes: routing.lakes.into(),
            lake_rise: routing.lake_rise,
            wander_side: routing.wander[0],
            wander_diagonal: routing.wander[1],
        };
        let mut words: Vec<u32> = bytemuck::cast_slice(&[job]).to_vec();
        words.extend(model.plans.iter().flat_map(|plan| &plan.rates));
        self.gpu.queue.write_buffer(&self.job, 0, bytemuck::cast_slice(&words));
    }

    pub fn readout(
        &self,
        model: &Model,
        needs_depths: impl Fn(&Raster<i32>, &Raster<u8>) -> bool,
    ) -> Result<(Readout, Raster<bool>)> {
        let (width, height) = model.size();
        let words = |field: Field| self.words(model, field);
        let flow = words(Field::Receivers)?;
        let receivers = flow.map(|&word| (word as u32 & DIRECTION_MASK) as u8);
        let flooded = flow.map(|&word| word as u32 & FLOODED != 0);
        drop(flow);
        let heights = words(Field::Height)?;
        let sums = Raster::new(width, height, bytemuck::cast_vec(words(Field::Area)?.into_cells()));
        let mut depths = needs_depths(&heights, &receivers).then(|| words(Field::Surface)).transpose()?;
        // Once a fill has settled, the heights and the surface have changed places.
        let sign = if model.routing.lakes { 1 } else { -1 };
        let cells =
            depths.iter_mut().flat_map(Raster::cells_mut).zip(heights.cells().iter().zip(flooded.cells()));
        cells.for_each(|(depth, (height, &flooded))| {
            *depth = if flooded { sign * (*depth - height) } else { 0 }
        });
        let states = model.other_states().map(|field| Ok((field, words(field)?))).collect::<Result<_>>()?;
        Ok((Readout { heights, receivers, sums, depths, states }, flooded))
    }

    /// Copies out a field. One that no step has used yet is all zeros.
    pub fn words(&self, model: &Model, field: Field) -> Result<Raster<i32>> {
        let ((width, height), [buffer, _]) = (model.size(), &self.fields[field as usize]);
        let Some(buffer) = buffer else { return Ok(Raster::filled(width, height, 0)) };
        let staging =
            self.gpu.buffer("staging", TRANSFER.min(buffer.size()), Usage::MAP_READ | Usage::COPY_DST);
        let mut cells = Vec::with_capacity(width * height);
        self.download(buffer, &staging, |words: &[i32]| cells.extend_from_slice(words))?;
        Ok(Raster::new(width, height, cells))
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

/// A cell's flow word before the first routing.
pub fn unrouted_flow(model: &Model, x: usize, y: usize) -> u32 {
    u32::from(model.roles[(x, y)]) | model.routing.cell_bits(x, y)
}

fn storage(gpu: &Gpu, label: &str, bytes: u64) -> wgpu::Buffer {
    gpu.buffer(label, bytes, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
}

/// A uniform buffer of at least some bytes, that starts with some words.
fn uniform(gpu: &Gpu, words: &[u32], bytes: usize) -> wgpu::Buffer {
    let buffer = gpu.buffer("uniform", bytes.next_multiple_of(16) as u64, Usage::UNIFORM | Usage::COPY_DST);
    gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
    buffer
}

fn bind(
    gpu: &Gpu,
    pipeline: &wgpu::ComputePipeline,
    group: u32,
    buffers: &[wgpu::Buffer],
) -> wgpu::BindGroup {
    let entries = buffers.iter().zip(0..);
    let entries: Vec<_> = entries
        .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let layout = pipeline.get_bind_group_layout(group);
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries: &entries,
    })
}
