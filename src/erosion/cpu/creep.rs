//! Creep: slopes over the limit slide, then five-point diffusion runs in sub-steps.

use multiversion::multiversion;

use super::grid::{Grid, chunks, erodes};
use super::{CpuRun, uplift};
use crate::erosion::flow::FIRST_DIAGONAL;
use crate::erosion::rates::{DIAGONAL, Rates};
use crate::fixed::{NODATA, scale};

impl CpuRun {
    /// With `then_lift`, the last step also does the next pass's uplift while its cells are in cache.
    pub(super) fn creep(&mut self, then_lift: bool) {
        let (grid, rates) = (self.grid, self.model.rates);
        let steps = rates.creep_rounds();
        for step in 0..steps {
            let (before, flow, areas, factors) = (&self.ground, &self.flow, &self.areas, &self.factors);
            let (slides, lifts) = (step == 0 && rates.slide > 0, then_lift && step + 1 == steps);
            let silts_freely = rates.infill == 1 << 16;
            // In the common case diffusion adds the uplift itself, and each cell is stored once.
            let in_one = lifts && !slides && silts_freely && factors.is_empty();
            let rise = if in_one { rates.uplift as i32 } else { 0 };
            grid.each_band(&mut self.surface, |first, band| {
                for (first, after) in chunks(first, band) {
                    if slides {
                        slide(&grid, rates, before, flow, &self.crags, first, after);
                    } else {
                        diffuse(&grid, rates, rise, before, flow, first, after);
                        if !silts_freely {
                            limit_infill(rates, &before[first..], &areas[first..], after);
                        }
                    }
                    if lifts && !in_one {
                        uplift::lift(rates, flow, factors, first, after);
                    }
                }
            });
            std::mem::swap(&mut self.ground, &mut self.surface);
        }
        if then_lift && steps == 0 {
            self.uplift();
        }
    }
}

#[multiversion(targets = "simd")]
fn slide(
    grid: &Grid,
    rates: Rates,
    before: &[i32],
    flow: &[u8],
    crags: &[u8],
    first: usize,
    after: &mut [i32],
) {
    let len = after.len();
    let around = grid.around(before, first, len);
    let (here, flow, crags) = (&before[first..][..len], &flow[first..][..len], &crags[first..][..len]);
    for i in 0..len {
        let side = rates.slide - (rates.slide >> 2) + scale(rates.slide >> 1, u32::from(crags[i]) << 8);
        let limit = (lowest_of_four(&around, 0, i) + side)
            .min(lowest_of_four(&around, FIRST_DIAGONAL.into(), i) + 2 * scale(side, DIAGONAL));
        after[i] = if erodes(flow[i]) { here[i].min(limit) } else { here[i] };
    }
}

#[multiversion(targets = "simd")]
fn diffuse(
    grid: &Grid,
    rates: Rates,
    uplift: i32,
    before: &[i32],
    flow: &[u8],
    first: usize,
    after: &mut [i32],
) {
    let len = after.len();
    let [west, east, north, south, ..] = grid.around(before, first, len);
    let (here, flow) = (&before[first..][..len], &flow[first..][..len]);
    let half = 1u64 << (15 + rates.creep_shift);
    let (half_high, half_low) = ((half >> 16) as i32, half as u32 & 0xffff);
    for i in 0..len {
        // Four differences can overflow, so their 16-bit halves are summed apart.
        let (mut high, mut bend) = (0i32, 0i32);
        for side in [west[i], east[i], north[i], south[i]] {
            let rise = if side == NODATA { 0 } else { side.wrapping_sub(here[i]) };
            high = high.wrapping_add(rise >> 16);
            bend = bend.wrapping_add(rise);
        }
        let low = bend.wrapping_sub(high << 16) as u32;
        let carried = low.wrapping_mul(rates.creep_factor).wrapping_add(half_low) >> 16;
        let moved = high.wrapping_mul(rates.creep_factor as i32).wrapping_add(carried as i32);
        let gain = moved.wrapping_add(half_high) >> (rates.creep_shift & 31);
        after[i] = here[i].wrapping_add(if erodes(flow[i]) { gain.wrapping_add(uplift) } else { 0 });
    }
}

#[multiversion(targets = "simd")]
fn limit_infill(rates: Rates, before: &[i32], areas: &[u32], after: &mut [i32]) {
    for ((after, &before), &area) in after.iter_mut().zip(before).zip(areas) {
        let gain = *after - before;
        let silts = (gain > 0) & (area >= rates.channel_cells);
        *after = before + if silts { scale(gain, rates.infill) } else { gain };
    }
}

#[inline(always)]
fn lowest_of_four(around: &[&[i32]; 8], first: usize, i: usize) -> i32 {
    around[first][i].min(around[first + 1][i]).min(around[first + 2][i]).min(around[first + 3][i])
}
