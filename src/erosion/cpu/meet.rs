//! Moving a turned cell's area from its old path to its new one, until the two meet.

use std::hint::select_unpredictable;

use super::carry::{Parcel, Tree};
use super::grid::direction;
use super::link::Link;
use super::route::Turn;

/// Steps after which two paths that have not met are carried instead.
const MEETING_STEPS: u32 = 32;

/// Pairs that step together: few enough that their cells stay in cache.
const MEETING_PAIRS: usize = 512;

/// The links of a grid of up to this many cells are likely to be in cache.
const CACHED_CELLS: usize = 1 << 21;

/// With under one cell in this many turned, fetching all of a band's links does not pay.
const SPARSE: usize = 2048;

/// A parcel, and the cell from which the same amount is taken away.
#[derive(Clone, Copy)]
pub struct Pair {
    joins: Parcel,
    leaves: u32,
}

impl Pair {
    fn parcels(&self) -> [Parcel; 2] {
        [self.joins, Parcel { cell: self.leaves, amount: -self.joins.amount }]
    }
}

/// Changes of area still to make. Its alignment keeps threads off each other's cache lines.
#[derive(Default)]
#[repr(align(128))]
pub struct Moves {
    pub pairs: Vec<Pair>,
    pub parcels: Vec<Parcel>,
}

impl Tree<'_> {
    /// Gives the links of turned cells the directions in their flow bytes, and begins to move their
    /// areas. A cell may be listed twice, or have turned back.
    pub fn turn(&mut self, flow: &[u8], turns: &[Turn], moves: &mut Moves) {
        if self.grid.len() > CACHED_CELLS && turns.len() > flow.len() / SPARSE {
            // Reading a band in order fetches it many times faster than the scattered reads would.
            std::hint::black_box(self.links.iter().step_by(16).max());
        }
        let mut pairs = Vec::with_capacity(turns.len());
        for place in turns.iter().map(|turn| turn.place()) {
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
    pub fn meet_all(&mut self, moves: &mut Moves) {
        for pairs in std::mem::take(&mut moves.pairs).chunks_mut(MEETING_PAIRS) {
            self.meet(pairs, &mut moves.parcels, &mut moves.pairs);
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
