//! Sending batches of dispatches, and keeping count of what they did.

use std::time::Instant;

use bytemuck::Zeroable;
use wgpu::BufferUsages as Usage;

use super::Gpu;
use super::layout::{ACTIVITIES, Activity, LOGGED, Status, Turn};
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

/// How long a dispatch may take. One that visits a few tiles, as late rounds of a flood do, says nothing of
/// one that visits them all, so only those that do are counted.
struct Pace {
    seconds_a_dispatch: f64,
}

impl Pace {
    /// The most dispatches that fit in a batch.
    fn batch(&self) -> usize {
        ((BATCH_SECONDS / self.seconds_a_dispatch) as usize).max(1)
    }

    /// Notes a batch's time, and how many of its dispatches visited every tile.
    fn note(&mut self, seconds: f64, sent: usize, full: u64) {
        self.seconds_a_dispatch = match full {
            0 => self.seconds_a_dispatch.max(seconds / sent as f64),
            _ => seconds / full as f64,
        };
    }
}

pub(super) struct Batches {
    /// The slot that holds the latest turn.
    pub slot: usize,
    pub work: Work,
    status: Box<Status>,
    pace: Pace,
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
            pace: Pace { seconds_a_dispatch: 1e-5 + cells as f64 * seconds_a_cell },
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

    /// The sediment that has left the region.
    pub fn exported(&self) -> i64 {
        let [low, high] = self.status.exported.map(u64::from);
        (high << 32 | low) as i64
    }

    /// Sends dispatches to up to `wanted` stations, waits, and reads the status.
    pub fn send(
        &mut self,
        state: &State,
        mut stations: impl Iterator<Item = usize>,
        wanted: usize,
    ) -> Result<()> {
        let most = if self.timestamps.is_some() { LOGGED } else { usize::MAX };
        let count = wanted.min(self.pace.batch()).clamp(1, most);
        let gpu = &state.gpu;
        let started = Instant::now();
        let mut sent = 0;
        while sent < count {
            let next = count.min(sent + sent.clamp(SUBMISSIONS.0, SUBMISSIONS.1));
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            self.record(state, &mut encoder, &mut stations, sent..next);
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
        let full = self.tally(state, count, status, &ticks);
        self.pace.note(started.elapsed().as_secs_f64(), count, full);
        Ok(())
    }

    fn record(
        &mut self,
        state: &State,
        encoder: &mut wgpu::CommandEncoder,
        stations: &mut impl Iterator<Item = usize>,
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
            let mut bound = None;
            for station in stations.take(in_a_pass) {
                if bound.replace(station) != Some(station) {
                    let (pipeline, bindings) = &state.stations[station];
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, bindings, &[]);
                }
                self.slot = (self.slot + 1) % 3;
                pass.set_bind_group(1, &state.slots[self.slot], &[]);
                pass.dispatch_workgroups(state.tiles.0, state.tiles.1, 1);
            }
        }
    }

    /// Adds a batch to the counts, and says how many of its dispatches visited every tile.
    fn tally(&mut self, state: &State, count: usize, status: Status, ticks: &[[u64; 2]]) -> u64 {
        let before = std::mem::replace(&mut *self.status, status);
        let first_sent = self.turn().sent.wrapping_sub(count as u32 - 1) as usize;
        let work = &mut self.work;
        work.dispatches += count as u64;
        work.host_waits += 1;
        work.longest_chain = status.longest_chain;
        let (mut full, activity) = (0, |number| Activity::numbered(number, state.schedule.is_fused));
        for i in 0..ACTIVITIES {
            let Activity { stage: Some(stage), bytes, is_full } = activity(i) else { continue };
            let dispatches = u64::from(status.dispatches[i].wrapping_sub(before.dispatches[i]));
            let visits = u64::from(status.visits[i].wrapping_sub(before.visits[i]));
            work.stage_dispatches[stage] += dispatches;
            work.bytes_moved += visits * bytes * u64::from(state.gpu.tiling().tile.pow(2));
            full += if is_full { dispatches } else { 0 };
        }
        for (i, [begin, end]) in ticks.iter().enumerate() {
            let logged = status.activities[(first_sent + i) % LOGGED] as usize;
            if let (Some(stage), Some(seconds)) =
                (activity(logged % ACTIVITIES).stage, &mut work.stage_seconds)
            {
                let nanoseconds =
                    end.saturating_sub(*begin) as f64 * f64::from(state.gpu.queue.get_timestamp_period());
                seconds[stage] += nanoseconds * 1e-9;
            }
        }
        full
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cheap_rounds_of_a_flood_do_not_lengthen_the_next_batch() {
        let mut pace = Pace { seconds_a_dispatch: 0.02 };
        pace.note(0.000_1, 4, 0);
        assert_eq!(pace.batch(), 4);
        // One full dispatch of 20 ms among many cheap ones.
        pace.note(0.025, 500, 1);
        assert_eq!(pace.batch(), 3);
        pace.note(0.01, 10, 10);
        assert_eq!(pace.batch(), 80);
    }
}
