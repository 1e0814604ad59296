//! The one sweep a pass over every cell.
//!
//! A band is cut, crept, lifted, flooded and routed while it is in cache. Each round of creep needs
//! a row more than it gives, so the steps before it also work out a halo, in the thread's scratch.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, TryLockError};

use itertools::izip;

use super::cells::Cells;
use super::clock::Clock;
use super::creep::Slopes;
use super::grid::{BLOCK, Grid};
use super::incise::{self, Incision};
use super::route::{Turn, find_restless, route_stale};
use super::walk::Rivers;
use super::water::{Rising, Water};
use super::{CpuRun, uplift};
use crate::erosion::Stage;

/// The most rounds of creep in a sweep. More would spend longer on halos than they save.
const ROUNDS_A_SWEEP: u32 = 4;

/// What follows the last pass's wear.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    Stop,
    Flood,
    LiftAndFlood,
}

/// A thread's own space.
#[repr(align(128))]
pub struct Scratch {
    heights: [Cells<i32>; 2],
    incision: incise::Room,
}

/// What a sweep leaves in a band. Its alignment keeps threads off each other's cache lines.
#[derive(Default)]
#[repr(align(128))]
pub struct Band {
    pub rising: Rising,
    /// The turns on the band's own water. The rest of the flood may undo some.
    pub turns: Vec<Turn>,
}

impl Scratch {
    pub fn new(grid: &Grid) -> Self {
        let len = grid.len().min(grid.band_len + 2 * ROUNDS_A_SWEEP as usize * grid.reach);
        Self { heights: [Cells::zeroed(len), Cells::zeroed(len)], incision: incise::Room::default() }
    }
}

/// Scratch that no other thread holds: a stripe's own if it is free, since that is in its core's cache.
fn borrow(scratch: &[Mutex<Scratch>], stripe: usize) -> MutexGuard<'_, Scratch> {
    let free = scratch.iter().cycle().skip(stripe).find_map(|scratch| match scratch.try_lock() {
        Err(TryLockError::WouldBlock) => None,
        taken => Some(taken.expect("a sweep does not panic")),
    });
    free.expect("a cycle has no end")
}

/// The steps of a sweep that write every height.
struct Wear<'a> {
    /// Without it, the heights are read as they stand.
    cuts: bool,
    incision: Incision<'a>,
    rounds: Range<u32>,
    slopes: Slopes<'a>,
    lifts: bool,
}

impl CpuRun {
    /// Does the incision and creep that the last pass left, if any, and then begins what follows.
    pub(super) fn wear(&mut self, then: Then) {
        let mut cuts = std::mem::take(&mut self.unworn);
        let mut rounds = 0..if cuts { self.model.rates.creep_rounds() } else { 0 };
        while rounds.len() > ROUNDS_A_SWEEP as usize {
            self.sweep(cuts, rounds.start..rounds.start + ROUNDS_A_SWEEP, Then::Stop);
            (cuts, rounds.start) = (false, rounds.start + ROUNDS_A_SWEEP);
        }
        self.sweep(cuts, rounds, then);
    }

    fn sweep(&mut self, cuts: bool, rounds: Range<u32>, then: Then) {
        let (grid, rates) = (&self.grid, self.model.rates);
        let (flow, links, factors) = (&self.flow[..], &self.links[..], &self.factors[..]);
        let rivers = Rivers { grid, travel_times: &self.travel_times, links, factors };
        let wear = Wear {
            cuts,
            incision: Incision { rivers, rates, surface: &self.heights, unlifted: &self.unlifted },
            rounds,
            slopes: Slopes { grid, rates, flow, links, factors, crags: &self.crags, walled: self.walled },
            lifts: then == Then::LiftAndFlood,
        };
        let (scratch, routed) = (&self.scratch[..], self.routed);
        let stale = self.stale.chunks_mut(grid.band_len / BLOCK);
        let bands =
            izip!(grid.bands(&mut self.spare), self.beds.chunks_mut(grid.band_len), stale, &mut self.bands);
        let clocks = grid.each(bands, move |((first, surface), beds, stale, Band { rising, turns })| {
            let mut clock = Clock::start();
            let mut scratch = borrow(scratch, first / grid.stripe_len());
            wear.band(first, surface, &mut scratch, &mut clock);
            if then != Then::Stop && routed {
                rising.dry(beds);
                turns.clear();
                let band = first..first + surface.len();
                let (inner, flow) = (grid.inside(&band, grid.reach), &flow[band]);
                let restless = find_restless(grid, surface, flow, inner.clone());
                clock.lap(Stage::Route);
                Water { grid, flow, surface, beds, stale }.raise(&restless, inner.clone(), rising);
                clock.lap(Stage::Flood);
                // So much water will be lowered again, and routing it can wait.
                if !rising.overflowed {
                    route_stale(grid, (surface, 0), flow, stale, inner, turns);
                }
                clock.lap(Stage::Route);
            }
            clock
        });
        self.clock.lap_like(&clocks);
        std::mem::swap(&mut self.heights, &mut self.spare);
    }
}

impl Wear<'_> {
    /// Writes the new heights of the band from `first` on.
    fn band(&self, first: usize, out: &mut [i32], scratch: &mut Scratch, clock: &mut Clock) {
        let (Slopes { grid, rates, flow, factors, .. }, heights) = (self.slopes, self.incision.surface);
        let band = first..first + out.len();
        let mut cells = grid.with_halo(&band, self.rounds.len());
        let [mut source, mut target] = scratch.heights.each_mut().map(|heights| &mut heights[..cells.len()]);
        if self.cuts {
            self.incision.cut(
                cells.start,
                if self.rounds.is_empty() { out } else { source },
                &mut scratch.incision,
            );
            clock.lap(Stage::Incise);
        } else if self.rounds.is_empty() {
            out.copy_from_slice(&heights[band.clone()]);
        }
        for round in self.rounds.clone() {
            let before =
                if self.cuts || round > self.rounds.start { &*source } else { &heights[cells.clone()] };
            let rounds_left = (self.rounds.end - round - 1) as usize;
            let next = grid.with_halo(&band, rounds_left);
            let after = if rounds_left == 0 { &mut *out } else { &mut target[..next.len()] };
            self.slopes.creep(
                round,
                self.lifts && rounds_left == 0,
                (cells.start, before),
                (next.start, after),
            );
            (source, target, cells) = (target, source, next);
            clock.lap(Stage::Creep);
        }
        if self.rounds.is_empty() {
            if self.lifts {
                uplift::lift(rates, flow, factors, first, out);
            }
            clock.lap(Stage::Uplift);
        }
    }
}
