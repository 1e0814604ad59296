//! Incision: each channel cell takes the height found one pass of travel time downstream.

use multiversion::multiversion;

use super::CpuRun;
use super::grid::erodes;
use super::link::Link;
use super::marks::{CHUNK, Marks, mark};
use super::walk::{BATCH, GROUP, Rivers, Walks, gather};
use crate::erosion::Stage;
use crate::erosion::flow::OUTLET;
use crate::erosion::rates::{FACTOR_BITS, NEVER, PASS_TIME, Rates};
use crate::fixed::scale;

/// What incision reads.
#[derive(Clone, Copy)]
pub struct Incision<'a> {
    pub rivers: Rivers<'a>,
    pub rates: Rates,
    pub surface: &'a [i32],
    /// With factors, the surface without this pass's uplift.
    pub unlifted: &'a [i32],
}

/// A thread's room for incision.
pub struct Room {
    channels: Vec<u32>,
    walks: Box<Walks>,
}

impl Default for Room {
    fn default() -> Self {
        Self { channels: Vec::new(), walks: bytemuck::zeroed_box() }
    }
}

impl CpuRun {
    /// Takes this pass's uplift off the flooded heights, and with it any fill behind the dam that
    /// uneven uplift makes. Even uplift makes none, and is simply subtracted where it is needed.
    pub(super) fn note_unlifted(&mut self) {
        if self.factors.is_empty() {
            return;
        }
        let (rates, beds, surface) = (self.model.rates, &self.beds[..], &self.heights[..]);
        let (flow, factors) = (&self.flow[..], &self.factors[..]);
        self.grid.each_band(&mut self.unlifted, |first, band| {
            unlift(rates, &beds[first..], &surface[first..], &flow[first..], &factors[first..], band);
        });
        self.clock.lap(Stage::Incise);
    }
}

#[multiversion(targets = "simd")]
fn unlift(rates: Rates, beds: &[i32], surface: &[i32], flow: &[u8], factors: &[u32], unlifted: &mut [i32]) {
    let len = unlifted.len();
    let (beds, surface, flow, factors) = (&beds[..len], &surface[..len], &flow[..len], &factors[..len]);
    for i in 0..len {
        let lift = if erodes(flow[i]) { rates.lift(factors[i] & 0xffff) } else { 0 };
        unlifted[i] = (beds[i].min(surface[i]) - lift).max(surface[i] - rates.top_uplift);
    }
}

impl Incision<'_> {
    /// Writes the cut heights of the cells from `first` on.
    pub fn cut(self, first: usize, ground: &mut [i32], room: &mut Room) {
        let cut = if self.unlifted.is_empty() { cut::<false> } else { cut::<true> };
        cut(self, first, ground, room);
    }
}

#[multiversion(targets = "simd")]
fn cut<const MAPPED: bool>(incision: Incision, band_first: usize, ground: &mut [i32], room: &mut Room) {
    let mut marks = Marks::NONE;
    room.channels.clear();
    for (uncut, first) in ground.chunks_mut(CHUNK).zip((band_first..).step_by(CHUNK)) {
        uncut.copy_from_slice(&incision.surface[first..][..uncut.len()]);
        for (is_channel, link) in marks.iter_mut().zip(&incision.rivers.links[first..][..uncut.len()]) {
            *is_channel = mark((link.area() >= incision.rates.channel_cells) & (link.direction() < OUTLET));
        }
        room.channels.extend(marks.list(uncut.len(), first));
    }
    let mut reached = [0; GROUP];
    for origins in room.channels.chunks(BATCH) {
        incision.rivers.walk::<MAPPED>(origins, &mut room.walks);
        for (origins, first) in origins.chunks(GROUP).zip((0..).step_by(GROUP)) {
            incision.heights_reached::<MAPPED>(&room.walks, first, &mut reached[..origins.len()]);
            lower_to(&reached, origins, band_first, ground);
        }
    }
}

impl Incision<'_> {
    /// The heights where at most [`GROUP`] walks ended, without this pass's uplift but with their own.
    #[inline(always)]
    fn heights_reached<const MAPPED: bool>(&self, walks: &Walks, first: usize, reached: &mut [i32]) {
        let (rates, len) = (self.rates, reached.len().min(GROUP));
        let (cells, nexts) = (&walks.cells[first..][..len], &walks.nexts[first..][..len]);
        let (tickets, times) = (&walks.tickets[first..][..len], &walks.times[first..][..len]);
        let lifted = &walks.lifted[first..][..len];
        let heights = if MAPPED { self.unlifted } else { self.surface };
        let (mut feet, mut below) = ([0; GROUP], [Link::default(); GROUP]);
        gather(heights, cells, reached);
        gather(heights, nexts, &mut feet);
        if !MAPPED {
            gather(self.rivers.links, nexts, &mut below);
        }
        for i in 0..len {
            let (time_left, fall) = (tickets[i].time_left(), reached[i] - feet[i]);
            let (rise, fall) = if MAPPED {
                (rates.lift_over(lifted[i]), fall)
            } else {
                // Even uplift cancels out, but at an outlet, which did not rise.
                let walked = rates.lift_over((PASS_TIME - time_left) << FACTOR_BITS);
                let unrisen = if below[i].direction() < OUTLET { 0 } else { rates.uplift as i32 };
                (if cells[i] == nexts[i] { walked } else { 0 }, fall - unrisen)
            };
            reached[i] += rise - fall_within(fall, time_left, times[i]);
        }
    }
}

/// The part of a link's fall that lies within the time left.
#[inline(always)]
fn fall_within(fall: i32, time_left: u32, time: u32) -> i32 {
    let shift = (time | PASS_TIME).ilog2() - PASS_TIME.ilog2();
    // Integers have no vector division. This quotient of exact floats is under 2¹⁷, and never
    // within 2⁻¹⁶ of a whole number unless it is one, so rounding it down is exact. Adding 2⁵² rounds
    // to the nearest whole number, and leaves it in the low bits.
    let quotient = f64::from(time_left as i32) * 65_536.0 / f64::from((time >> shift) as i32);
    let fraction = (quotient - (0.5 - 1.0 / 131_072.0) + 1.5 * (1u64 << 52) as f64).to_bits() as u32;
    if time == NEVER { 0 } else { scale(fall, fraction) >> shift }
}

/// Lowers some cells of the band from `first` on. Out of line, its loop has the registers to itself.
#[inline(never)]
fn lower_to(levels: &[i32], cells: &[u32], first: usize, ground: &mut [i32]) {
    for (&cell, &level) in cells.iter().zip(levels) {
        let height = &mut ground[cell as usize - first];
        *height = level.min(*height);
    }
}
