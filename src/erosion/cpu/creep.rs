//! Creep: slopes over the limit slide, then five-point diffusion runs in sub-steps.

use multiversion::multiversion;

use super::grid::{Grid, erodes};
use super::link::Link;
use super::uplift;
use crate::erosion::flow::FIRST_DIAGONAL;
use crate::erosion::rates::{DIAGONAL, Rates};
use crate::fixed::{NODATA, scale};

/// What creep reads besides the heights.
#[derive(Clone, Copy)]
pub struct Slopes<'a> {
    pub grid: &'a Grid,
    pub rates: Rates,
    pub flow: &'a [u8],
    pub links: &'a [Link],
    pub factors: &'a [u32],
    pub crags: &'a [u8],
    /// Whether any cell that erodes lies beside a wall.
    pub walled: bool,
}

impl Slopes<'_> {
    /// One round, and with `lifts` the next pass's uplift. Each side has the index of its first cell.
    pub fn creep(&self, round: u32, lifts: bool, before: (usize, &[i32]), after: (usize, &mut [i32])) {
        let (grid, rates) = (self.grid, self.rates);
        let cells = grid.clip(after.0..after.0 + after.1.len());
        let (walls, rest) = after.1.split_at_mut(cells.start - after.0);
        let (after, more_walls) = rest.split_at_mut(cells.len());
        walls.fill(NODATA);
        more_walls.fill(NODATA);
        if cells.is_empty() {
            return;
        }
        let (first, before, flow) = (cells.start - before.0, before.1, &self.flow[cells.clone()]);
        let (slides, silts_freely) = (round == 0 && rates.slide > 0, rates.infill == 1 << 16);
        // In the common case diffusion adds the uplift itself, and each cell is stored once.
        let in_one = lifts && !slides && silts_freely && self.factors.is_empty();
        if slides {
            slide(grid, rates, before, flow, &self.crags[cells.clone()], first, after);
        } else {
            let diffuse = if self.walled { diffuse::<true> } else { diffuse::<false> };
            diffuse(grid, rates, if in_one { rates.uplift as i32 } else { 0 }, before, flow, first, after);
            if !silts_freely {
                limit_infill(rates, &before[first..], &self.links[cells.clone()], after);
            }
        }
        if lifts && !in_one {
            uplift::lift(rates, self.flow, self.factors, cells.start, after);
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
    let (here, flow, crags) = (&before[first..][..len], &flow[..len], &crags[..len]);
    for i in 0..len {
        let side = rates.slide - (rates.slide >> 2) + scale(rates.slide >> 1, u32::from(crags[i]) << 8);
        let limit = (lowest_of_four(&around, 0, i) + side)
            .min(lowest_of_four(&around, FIRST_DIAGONAL.into(), i) + 2 * scale(side, DIAGONAL));
        // With a branch here, the loop would vectorise only for AVX-512.
        after[i] = here[i] - ((here[i] - here[i].min(limit)) & -i32::from(erodes(flow[i])));
    }
}

#[multiversion(targets = "simd")]
fn diffuse<const WALLED: bool>(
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
    let (here, flow) = (&before[first..][..len], &flow[..len]);
    let half = 1u64 << (15 + rates.creep_shift);
    let (half_high, half_low) = ((half >> 16) as i32, half as i32 & 0xffff);
    let factor = rates.creep_factor as i32;
    for i in 0..len {
        let side = |height: i32| if WALLED && height == NODATA { here[i] } else { height };
        // The sum of four differences can overflow, so it is split into a high and a low half.
        let (across, down) = (side(west[i]) + side(east[i]), side(north[i]) + side(south[i]));
        let high = (across >> 16) + (down >> 16) - (here[i] >> 14);
        let low = (across & 0xffff) + (down & 0xffff) - (here[i] << 2 & 0xffff);
        let moved = high * factor + ((low * factor + half_low) >> 16);
        let gain = moved.wrapping_add(half_high) >> (rates.creep_shift & 31);
        after[i] = here[i].wrapping_add(if erodes(flow[i]) { gain.wrapping_add(uplift) } else { 0 });
    }
}

#[multiversion(targets = "simd")]
fn limit_infill(rates: Rates, before: &[i32], links: &[Link], after: &mut [i32]) {
    for ((after, &before), link) in after.iter_mut().zip(before).zip(links) {
        let gain = *after - before;
        let silts = (gain > 0) & (link.area() >= rates.channel_cells);
        *after = before + if silts { scale(gain, rates.infill) } else { gain };
    }
}

#[inline(always)]
fn lowest_of_four(around: &[&[i32]; 8], first: usize, i: usize) -> i32 {
    around[first][i].min(around[first + 1][i]).min(around[first + 2][i]).min(around[first + 3][i])
}
