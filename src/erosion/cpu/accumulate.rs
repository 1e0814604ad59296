//! Accumulation: only the cells that turned move any area.
//!
//! Such a cell's old area leaves everything below its old receiver and joins everything below its
//! new one, both along the new tree. The two paths usually meet within a few steps, and cancel from
//! there on. Those that do not are [carried](super::carry) down. Each thread does what lies within
//! its own stripe of the grid, and hands on the rest.

use std::hint::select_unpredictable;

use itertools::izip;

use super::CpuRun;
use super::carry::{Parcel, Tree, add_down};
use super::clock::Clock;
use super::grid::{BLOCK, direction};
use super::link::Link;
use super::route::{Turn, redirect, route_stale};
use super::sweep::Band;
use crate::erosion::Stage;
use crate::erosion::flow::{OUTLET, OUTSIDE};

/// Steps after which two paths that have not met are carried instead.
const MEETING_STEPS: u32 = 32;

/// Pairs that step together: few enough that their cells stay in cache.
const MEETING_PAIRS: usize = 512;

/// With over one cell in this many turned, counting afresh is quicker.
const RECOUNT: usize = 16;

/// The links of a grid of up to this many cells are likely to be in cache.
const CACHED_CELLS: usize = 1 << 21;

/// With under one cell in this many turned, fetching all of a band's links does not pay.
const SPARSE: usize = 2048;

/// Parcels go back to the threads while crossing a stripe would take them more steps than this.
const FORKED_STEPS: usize = 8192;

/// A parcel, and the cell from which the same amount is taken away.
#[derive(Clone, Copy)]
struct Pair {
    joins: Parcel,
    leaves: u32,
}

impl Pair {
    fn parcels(&self) -> [Parcel; 2] {
        [self.joins, Parcel { cell: self.leaves, amount: -self.joins.amount }]
    }
}

/// Changes of area that a stripe has still to make. Its alignment keeps threads off each other's cache lines.
#[derive(Default)]
#[repr(align(128))]
pub struct Moves {
    pairs: Vec<Pair>,
    parcels: Vec<Parcel>,
}

impl CpuRun {
    /// Routes what the end of the flood left stale, and brings the links up to date.
    pub(super) fn route_and_accumulate(&mut self) {
        let (grid, surface) = (&self.grid, &self.heights[..]);
        let turned: usize = self.bands.iter().map(|band| band.turns.len()).sum();
        let recounts = !self.routed || turned > grid.len() / RECOUNT;
        let (bands, cells) = (grid.bands_a_stripe(), grid.bands_a_stripe() * grid.band_len);
        let stripes = izip!(
            (0..).step_by(cells),
            self.flow.chunks_mut(cells),
            self.links.chunks_mut(cells),
            self.stale.chunks_mut(cells / BLOCK),
            self.bands.chunks_mut(bands),
            &mut self.moves
        );
        let clocks = grid.each(stripes, |(stripe_first, flow, links, stale, bands, moves)| {
            let mut clock = Clock::start();
            let stale = stale.chunks_mut(grid.band_len / BLOCK);
            for ((first, flow), (_, links), stale, Band { turns, .. }) in
                izip!(grid.bands(flow), grid.bands(links), stale, bands)
            {
                let (first, early) = (stripe_first + first, turns.len());
                redirect(flow, turns);
                route_stale(
                    grid,
                    (surface, first),
                    flow,
                    stale,
                    grid.inside(&(first..first + flow.len()), 0),
                    turns,
                );
                redirect(flow, &turns[early..]);
                clock.lap(Stage::Route);
                let mut band = Tree { grid, first: first as u32, links };
                if recounts {
                    // So long a list is not worth its memory.
                    *turns = Vec::new();
                    band.recount(flow, &mut moves.parcels);
                } else {
                    band.turn(flow, turns, moves)
                }
                clock.lap(Stage::Accumulate);
            }
            let mut stripe = Tree { grid, first: stripe_first as u32, links };
            stripe.meet_all(moves);
            stripe.carry(&mut moves.parcels);
            clock.lap(Stage::Accumulate);
            clock
        });
        self.clock.lap_like(&clocks);
        self.cross_stripes();
        self.clock.lap(Stage::Accumulate);
    }

    /// Makes the moves that left their stripes.
    fn cross_stripes(&mut self) {
        let (grid, mut rest) = (&self.grid, Moves::default());
        for moves in &mut self.moves {
            rest.pairs.append(&mut moves.pairs);
            rest.parcels.append(&mut moves.parcels);
        }
        Tree { grid, first: 0, links: &mut self.links }.meet_all(&mut rest);
        let cells = grid.bands_a_stripe() * grid.band_len;
        while rest.parcels.len() * (cells / grid.stride) > FORKED_STEPS {
            for parcel in rest.parcels.drain(..) {
                self.moves[parcel.cell as usize / cells].parcels.push(parcel);
            }
            let stripes = izip!((0..).step_by(cells), self.links.chunks_mut(cells), &mut self.moves);
            grid.each(stripes, |(first, links, moves)| Tree { grid, first, links }.carry(&mut moves.parcels));
            self.moves.iter_mut().for_each(|moves| rest.parcels.append(&mut moves.parcels));
        }
        Tree { grid, first: 0, links: &mut self.links }.carry(&mut rest.parcels);
    }
}

impl Tree<'_> {
    /// Gives the links of turned cells the directions in their flow bytes, and begins to move their
    /// areas. A cell may be listed twice, or have turned back.
    fn turn(&mut self, flow: &[u8], turns: &[Turn], moves: &mut Moves) {
        if self.grid.len() > CACHED_CELLS && turns.len() > flow.len() / SPARSE {
            // Reading a band in order fetches it many times faster than the scattered reads would.
            std::hint::black_box(self.links.iter().step_by(16).max());
        }
        let mut pairs = Vec::with_capacity(turns.len());
        for &Turn { place, .. } in turns {
            let (cell, old) = (self.first + place, self.links[place as usize]);
            let new = direction(flow[place as usize]);
            self.links[place as usize] = Link::new(old.area(), new);
            if new != old.direction() {
                let joins = Parcel { cell: self.grid.receiver(cell, new), amount: old.amount() };
                pairs.push(Pair { joins, leaves: self.grid.receiver(cell, old.direction()) });
            }
        }
        for pairs in pairs.chunks_mut(MEETING_PAIRS) {
            self.meet(pairs, &mut moves.parcels, &mut moves.pairs);
        }
    }

    /// Steps the pairs as far as they lie within the tree, and leaves the rest.
    fn meet_all(&mut self, moves: &mut Moves) {
        for pairs in std::mem::take(&mut moves.pairs).chunks_mut(MEETING_PAIRS) {
            self.meet(pairs, &mut moves.parcels, &mut moves.pairs);
        }
    }

    /// Counts every area afresh, from the tree's own cells, and lists what flows out of it.
    fn recount(&mut self, flow: &[u8], parcels: &mut Vec<Parcel>) {
        let receiver = |(&flow, place): (&u8, u32)| {
            if direction(flow) < OUTLET { self.grid.receiver(place, flow) } else { u32::MAX }
        };
        let receivers = Vec::from_iter(flow.iter().zip(0..).map(receiver));
        for (link, &flow) in self.links.iter_mut().zip(flow) {
            *link = Link::new(u32::from(direction(flow) != OUTSIDE), direction(flow));
        }
        add_down(&receivers, self.links);
        let rim = self.grid.reach.min(flow.len());
        for place in (0..rim).chain(rim.max(flow.len() - rim)..flow.len()) {
            if direction(flow[place]) < OUTLET && receivers[place] as usize >= flow.len() {
                let cell = receivers[place].wrapping_add(self.first);
                parcels.push(Parcel { cell, amount: self.links[place].amount() });
            }
        }
    }

    /// Steps each pair until its ends meet, and makes parcels of those that do not. The end with
    /// the smaller area steps, as it cannot be the one downstream; a wrong guess only costs time.
    /// All pairs take one step a round, so that no step waits for the one before.
    fn meet(&mut self, mut pairs: &mut [Pair], parcels: &mut Vec<Parcel>, astray: &mut Vec<Pair>) {
        let (grid, first, links) = (self.grid, self.first, &mut *self.links);
        let mut uppers = [0; MEETING_PAIRS];
        for _ in 0..MEETING_STEPS {
            // Reading and adding in one loop would make each read wait for the one before.
            for (pair, upper) in pairs.iter_mut().zip(&mut uppers) {
                let Pair { joins, leaves } = *pair;
                let link = |cell: u32| links.get(cell.wrapping_sub(first) as usize).copied();
                let (Some(joining), Some(leaving)) = (link(joins.cell), link(leaves)) else {
                    astray.push(*pair);
                    *upper = u32::MAX;
                    continue;
                };
                let swaps = leaving < joining;
                let cell = select_unpredictable(swaps, leaves, joins.cell);
                let amount = select_unpredictable(swaps, -joins.amount, joins.amount);
                let next = grid.receiver(cell, leaving.min(joining).direction());
                if next == cell {
                    parcels.extend(pair.parcels());
                    *upper = u32::MAX;
                    continue;
                }
                *upper = cell - first;
                *pair = Pair { joins: Parcel { cell: next, amount }, leaves: leaves ^ joins.cell ^ cell };
            }
            let mut kept = 0;
            for (i, &upper) in uppers[..pairs.len()].iter().enumerate() {
                let (Some(link), pair) = (links.get_mut(upper as usize), pairs[i]) else { continue };
                *link = *link + pair.joins.amount;
                pairs[kept] = pair;
                kept += usize::from(pair.joins.cell != pair.leaves);
            }
            pairs = &mut pairs[..kept];
        }
        parcels.extend(pairs.iter().flat_map(Pair::parcels));
    }
}
