//! Accumulation: only the cells that changed receiver move any area.
//!
//! Such a cell's old area leaves everything below its old receiver and joins everything below its
//! new one, both along the new tree. The two paths usually [meet](super::meet) within a few steps,
//! and cancel from there on. Those that do not are [carried](super::carry) down. Each thread does
//! what lies within its own stripe of the grid, and hands on the rest.

use itertools::izip;

use super::Band;
use super::Drainage;
use super::carry::{Parcel, Tree, add_down};
use super::link::Link;
use super::meet::Moves;
use super::route::redirect;
use crate::erosion::cpu::clock::Clock;
use crate::erosion::cpu::grid::{BLOCK, direction};
use crate::erosion::flow::OUTLET;
use crate::erosion::stages::{ACCUMULATE, ROUTE};

/// With over one cell in this many rerouted, counting afresh is quicker.
const RECOUNT: usize = 16;

/// Parcels go back to the threads while crossing a stripe would take them more steps than this.
const FORKED_STEPS: usize = 8192;

impl Drainage {
    /// Routes what the end of the flood left stale, and brings the links up to date. With no `weights`,
    /// every cell weighs 1.
    pub(super) fn route_and_accumulate(&mut self, weights: &[i32], clock: &mut Clock) {
        let (grid, surface, router) = (&self.grid, &self.surface[..], self.router.borrow());
        // Most of the cells under a wide flood change receiver.
        let rerouted =
            |band: &Band| if band.rising.overflowed { band.rising.count } else { band.reroutes.len() };
        let recounts = !self.routed || self.bands.iter().map(rerouted).sum::<usize>() > grid.len() / RECOUNT;
        let (bands, cells) = (grid.bands_a_stripe(), grid.stripe_len());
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
            for ((first, flow), (_, links), stale, Band { reroutes, .. }) in
                izip!(grid.bands(flow), grid.bands(links), stale, bands)
            {
                let (first, early) = (stripe_first + first, reroutes.len());
                redirect(flow, reroutes);
                let cells = grid.inside(&(first..first + flow.len()), 0);
                router.shifted(first).route_stale(grid, (surface, first), flow, stale, cells, reroutes);
                redirect(flow, &reroutes[early..]);
                clock.lap(ROUTE);
                let mut band = Tree { grid, first: first as u32, links };
                if recounts {
                    // So long a list is not worth its memory.
                    *reroutes = Vec::new();
                    band.recount(flow, weights.get(first..).unwrap_or_default(), &mut moves.parcels);
                } else {
                    band.reroute(flow, reroutes, moves);
                }
                clock.lap(ACCUMULATE);
            }
            let mut stripe = Tree { grid, first: stripe_first as u32, links };
            stripe.meet_all(moves);
            stripe.carry(&mut moves.parcels);
            clock.lap(ACCUMULATE);
            clock
        });
        clock.lap_like(&clocks);
        self.cross_stripes();
        clock.lap(ACCUMULATE);
    }

    /// Makes the moves that left their stripes.
    fn cross_stripes(&mut self) {
        let (grid, mut rest) = (&self.grid, Moves::default());
        for moves in &mut self.moves {
            rest.pairs.append(&mut moves.pairs);
            rest.parcels.append(&mut moves.parcels);
        }
        Tree { grid, first: 0, links: &mut self.links }.meet_all(&mut rest);
        let cells = grid.stripe_len();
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
    /// Counts every area afresh, from the tree's own cells, and lists what flows out of it.
    fn recount(&mut self, flow: &[u8], weights: &[i32], parcels: &mut Vec<Parcel>) {
        let receiver = |(&flow, place): (&u8, u32)| {
            if direction(flow) < OUTLET { self.grid.receiver(place, flow) } else { u32::MAX }
        };
        let receivers = Vec::from_iter(flow.iter().zip(0..).map(receiver));
        let links = self.links.iter_mut().zip(flow);
        if weights.is_empty() {
            links.for_each(|(link, &flow)| *link = Link::alone(1, direction(flow)));
        } else {
            links
                .zip(weights)
                .for_each(|((link, &flow), &weight)| *link = Link::alone(weight as u32, direction(flow)));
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
}
