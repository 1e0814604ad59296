//! Incision: each channel cell takes the height found one pass of travel time downstream.
//!
//! Walks differ in length, and a branch on that would be mispredicted at every cell. So a chunk's
//! walks advance one link a round, and are sorted into finished and unfinished without branching.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::CpuRun;
use super::grid::{CHUNK, Grid, chunks, direction, each_marked};
use crate::erosion::flow::{FIRST_DIAGONAL, OUTLET};
use crate::erosion::rates::{FACTOR_BITS, NEVER, PASS_TIME, Rates, area_class};
use crate::fixed::scale;

#[derive(Clone, Copy, Default)]
struct Walk {
    /// Where it began, within its chunk.
    origin: u32,
    cell: u32,
    time_left: u32,
    /// Uplift factor times time, summed over the links walked.
    lifted: u32,
}

struct Rivers<'a> {
    grid: Grid,
    rates: Rates,
    travel_times: &'a [[u32; 2]],
    surface: &'a [i32],
    flow: &'a [u8],
    areas: &'a [u32],
    factors: &'a [u32],
}

impl CpuRun {
    /// Cuts `surface` into `ground`.
    pub(super) fn incise(&mut self) {
        let rivers = Rivers {
            grid: self.grid,
            rates: self.model.rates,
            travel_times: &self.model.travel_times,
            surface: &self.surface,
            flow: &self.flow,
            areas: &self.areas,
            factors: &self.factors,
        };
        let incise = if self.factors.is_empty() { incise_band::<false> } else { incise_band::<true> };
        self.grid.each_band(&mut self.ground, |first, band| incise(&rivers, first, band));
    }
}

#[multiversion(targets = "simd")]
fn incise_band<const MAPPED: bool>(rivers: &Rivers, first: usize, band: &mut [i32]) {
    let mut marks = [0; CHUNK];
    let (mut walking, mut finished) = ([Walk::default(); CHUNK], [Walk::default(); CHUNK]);
    for (first, ground) in chunks(first, band) {
        let len = ground.len().min(CHUNK);
        ground.copy_from_slice(&rivers.surface[first..][..len]);
        let (areas, flow) = (&rivers.areas[first..][..len], &rivers.flow[first..][..len]);
        for i in 0..len {
            marks[i] = u8::from((areas[i] >= rivers.rates.channel_cells) & (direction(flow[i]) < OUTLET));
        }
        let (mut count, mut done) = (0, 0);
        each_marked(&mut marks, len, |i| {
            walking[count % CHUNK] =
                Walk { origin: i as u32, cell: (first + i) as u32, time_left: PASS_TIME, lifted: 0 };
            count += 1;
        });
        while count > 0 {
            let mut kept = 0;
            for i in 0..count {
                let walk = walking[i % CHUNK];
                let (next, time) = rivers.link::<MAPPED>(walk.cell);
                let goes_on = (time <= walk.time_left) & (next != walk.cell);
                finished[done % CHUNK] = walk;
                walking[kept % CHUNK] = Walk {
                    cell: next,
                    time_left: walk.time_left.wrapping_sub(time),
                    lifted: if MAPPED {
                        walk.lifted.wrapping_add(rivers.uplift::<MAPPED>(walk.cell).wrapping_mul(time))
                    } else {
                        0
                    },
                    ..walk
                };
                kept += usize::from(goes_on);
                done += usize::from(!goes_on);
            }
            count = kept;
        }
        for walk in &finished[..done] {
            let height = &mut ground[walk.origin as usize];
            *height = rivers.height_reached::<MAPPED>(walk).min(*height);
        }
    }
}

impl Rivers<'_> {
    #[inline(always)]
    fn uplift<const MAPPED: bool>(&self, cell: u32) -> u32 {
        if MAPPED { self.factors[cell as usize] & 0xffff } else { 1 << FACTOR_BITS }
    }

    /// A cell's receiver, and the travel time to it.
    #[inline(always)]
    fn link<const MAPPED: bool>(&self, cell: u32) -> (u32, u32) {
        let flow = self.flow[cell as usize];
        let times = self.travel_times[area_class(self.areas[cell as usize])];
        let mut time = times[usize::from(flow & FIRST_DIAGONAL != 0)];
        if MAPPED && time != NEVER {
            let hardened = (u64::from(time) * u64::from(self.factors[cell as usize] >> 16)) >> FACTOR_BITS;
            time = hardened.clamp(1, NEVER.into()) as u32;
        }
        (self.grid.receiver(cell, flow), time)
    }

    /// A cell's height without this pass's uplift.
    #[inline(always)]
    fn unlifted<const MAPPED: bool>(&self, cell: u32) -> i32 {
        let lift =
            if MAPPED { self.rates.lift(self.uplift::<MAPPED>(cell)) } else { self.rates.uplift as i32 };
        self.surface[cell as usize]
            - select_unpredictable(direction(self.flow[cell as usize]) < OUTLET, lift, 0)
    }

    #[inline(always)]
    fn height_reached<const MAPPED: bool>(&self, walk: &Walk) -> i32 {
        let (next, time) = self.link::<MAPPED>(walk.cell);
        let here = self.unlifted::<MAPPED>(walk.cell);
        let walked = if MAPPED { walk.lifted } else { (PASS_TIME - walk.time_left) << FACTOR_BITS };
        if next == walk.cell {
            return here + self.rates.lift_over(walked);
        }
        let shift = (time | PASS_TIME).ilog2() - PASS_TIME.ilog2();
        let fraction = if time == NEVER { 0 } else { (walk.time_left << 16) / (time >> shift) };
        let cut = scale(here - self.unlifted::<MAPPED>(next), fraction) >> shift;
        let gain = if MAPPED {
            self.rates.lift_over(walked + self.uplift::<MAPPED>(walk.cell) * walk.time_left)
        } else {
            self.rates.uplift as i32
        };
        here - cut + gain
    }
}
