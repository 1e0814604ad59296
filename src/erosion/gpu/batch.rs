//! Sending batches of dispatches, and keeping count of what they did.

use std::time::Instant;

use bytemuck::Zeroable;
use wgpu::BufferUsages as Usage;

use super::Gpu;
use super::layout::{LOGGED, PHASES, Status, Turn};
use super::state::State;
use crate::Result;
use crate::erosion::Work;

/// A batch stays about this short: Windows resets a GPU after 2 s, and a viewer shares the queue.
const BATCH_SECONDS: f64 = 0.08;

/// Dispatches in a batch's first submission, and the most in a later one. Each is twice the last,
/// so that the device starts soon and the host records while it works.
const SUBMISSIONS: (usize, usize) = (16, 256);

const STATUS_BYTES: u64 = size_of::<Status>() as u64;
const TIMESTAMP_BYTES: u64 = 2 * 8 * LOGGED as u64;

pub(super) struct Batches {
    /// The slot that holds the latest turn.
    pub slot: usize,
    pub work: Work,
    status: Box<Status>,
    seconds_a_dispatch: f64,
    staging: wgpu::Buffer,
    timestamps: Option<(wgpu::QuerySet, wgpu::Buffer)>,
}

impl Batches {
    pub fn new(gpu: &Gpu, cells: usize) -> Self {
        // Until a batch is timed, assume a slow adapter of its kind.
        let seconds_a_cell = if gpu.is_software() { 1e-7 } else { 5e-10 };
        Self {
            slot: 0,
            work: Work::default(),
            status: Box::new(Status::zeroed()),
            seconds_a_dispatch: 1e-5 + cells as f64 * seconds_a_cell,
            staging: gpu.buffer(
                "status copy",
                STATUS_BYTES + TIMESTAMP_BYTES,
                Usage::MAP_READ | Usage::COPY_DST,
            ),
            timestamps: None,
        }
    }

    /// Times each dispatch from now on, if the device can.
    pub fn time_stages(&mut self, gpu: &Gpu) {
        if gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let descriptor = wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2 * LOGGED as u32,
            };
            let resolved = gpu.buffer("timestamps", TIMESTAMP_BYTES, Usage::QUERY_RESOLVE | Usage::COPY_SRC);
            self.timestamps = Some((gpu.device.create_query_set(&descriptor), resolved));
            self.work.stage_seconds.get_or_insert_default();
        }
    }

    /// The latest turn.
    pub fn turn(&self) -> Turn {
        self.status.slots[self.slot].turn
    }

    /// Sends up to `wanted` dispatches, waits, and reads the status.
    pub fn send(&mut self, state: &State, wanted: usize) -> Result<()> {
        let most = if self.timestamps.is_some() { LOGGED } else { usize::MAX };
        let count = wanted.min((BATCH_SECONDS / self.seconds_a_dispatch) as usize).clamp(1, most);
        let gpu = &state.gpu;
        let started = Instant::now();
        let mut sent = 0;
        while sent < count {
            let next = count.min(sent + sent.clamp(SUBMISSIONS.0, SUBMISSIONS.1));
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            self.record(state, &mut encoder, sent..next);
            gpu.queue.submit([encoder.finish()]);
            sent = next;
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&state.status, 0, &self.staging, 0, STATUS_BYTES);
        let mut bytes = STATUS_BYTES;
        if let Some((queries, resolved)) = &self.timestamps {
            encoder.resolve_query_set(queries, 0..2 * count as u32, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &self.staging, bytes, 16 * count as u64);
            bytes += 16 * count as u64;
        }
        let (status, ticks) = gpu.read_after(encoder, &self.staging, bytes, |bytes| {
            let (status, ticks) = bytes.split_at(STATUS_BYTES as usize);
            (bytemuck::pod_read_unaligned(status), bytemuck::pod_collect_to_vec(ticks))
        })?;
        let worked = self.tally(state, count, status, &ticks);
        self.seconds_a_dispatch = started.elapsed().as_secs_f64() / worked.max(1) as f64;
        Ok(())
    }

    fn record(
        &mut self,
        state: &State,
        encoder: &mut wgpu::CommandEncoder,
        dispatches: std::ops::Range<usize>,
    ) {
        // Some devices take timestamps only at the ends of a pass.
        let in_a_pass = if self.timestamps.is_some() { 1 } else { dispatches.len() };
        for first in dispatches.step_by(in_a_pass) {
            let timestamp_writes =
                self.timestamps.as_ref().map(|(query_set, _)| wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(2 * first as u32),
                    end_of_pass_write_index: Some(2 * first as u32 + 1),
                });
            let mut pass =
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            pass.set_pipeline(&state.gpu.kernels.pipeline);
            pass.set_bind_group(0, &state.bindings, &[]);
            for _ in 0..in_a_pass {
                self.slot = (self.slot + 1) % 3;
                pass.set_bind_group(1, &state.slots[self.slot], &[]);
                pass.dispatch_workgroups(state.tiles.0, state.tiles.1, 1);
            }
        }
    }

    /// Adds a batch to the counts, and says how many of its dispatches had work.
    fn tally(&mut self, state: &State, count: usize, status: Status, ticks: &[[u64; 2]]) -> u64 {
        let before = std::mem::replace(&mut *self.status, status);
        let first_serial = self.turn().serial.wrapping_sub(count as u32 - 1) as usize;
        let work = &mut self.work;
        work.dispatches += count as u64;
        work.host_waits += 1;
        work.longest_chain = status.longest_chain;
        let mut worked = 0;
        for (i, phase) in PHASES.iter().enumerate() {
            let Some(stage) = phase.stage else { continue };
            let dispatches = u64::from(status.dispatches[i].wrapping_sub(before.dispatches[i]));
            let visits = u64::from(status.visits[i].wrapping_sub(before.visits[i]));
            work.stage_dispatches[stage as usize] += dispatches;
            work.bytes_moved += visits * phase.bytes * u64::from(state.gpu.kernels.tiling.tile.pow(2));
            worked += dispatches;
        }
        for (i, [begin, end]) in ticks.iter().enumerate() {
            let phase = PHASES.get(status.phases[(first_serial + i) % LOGGED] as usize);
            if let (Some(stage), Some(seconds)) =
                (phase.and_then(|phase| phase.stage), &mut work.stage_seconds)
            {
                let nanoseconds =
                    end.saturating_sub(*begin) as f64 * f64::from(state.gpu.queue.get_timestamp_period());
                seconds[stage as usize] += nanoseconds * 1e-9;
            }
        }
        worked
    }
}
