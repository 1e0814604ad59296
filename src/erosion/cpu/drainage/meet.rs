//! Moving a rerouted cell's area from its old path to its new one, until the two meet.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::carry::{Parcel, Tree};
use super::link::{Amount, Link};
use super::route::Reroute;
use crate::erosion::cpu::grid::{BLOCK, direction};
use crate::erosion::flow::OUTSIDE;

/// Steps after which two paths that have not met are carried instead.
const MEETING_STEPS: u32 = 32;

/// Pairs that step together: few enough that their cells stay in cache.
const BATCH: usize = 512;

/// The links of a grid of up to this many cells are likely to be in cache.
const CACHED_CELLS: usize = 1 << 21;

/// With under one cell in this many rerouted, fetching all of a band's links does not pay.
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
    /// Gives the links of rerouted cells the directions in their flow bytes, and begins to move their
    /// areas. A cell may be listed twice, or have its old receiver again.
    pub fn reroute(&mut self, flow: &[u8], reroutes: &[Reroute], moves: &mut Moves) {
        if self.grid.len() > CACHED_CELLS && reroutes.len() > flow.len() / SPARSE {
            // Reading a band in order fetches it many times faster than the scattered reads would.
            std::hint::black_box(self.links.iter().step_by(16).max());
        }
        let mut pairs = Vec::with_capacity(reroutes.len());
        for place in reroutes.iter().map(|reroute| reroute.place()) {
            let (cell, old) = (self.first + place, self.links[place as usize]);
            let new = direction(flow[place as usize]);
            self.links[place as usize] = Link::new(old.area(), new);
            if new != old.direction() {
                let joins = Parcel { cell: self.grid.receiver(cell, new), amount: old.amount() };
                pairs.push(Pair { joins, leaves: self.grid.receiver(cell, old.direction()) });
            }
        }
        pairs.chunks(BATCH).for_each(|pairs| meet(self, pairs, moves));
    }

    /// Steps the pairs as far as they lie within the tree, and leaves the rest.
    pub fn meet_all(&mut self, moves: &mut Moves) {
        std::mem::take(&mut moves.pairs).chunks(BATCH).for_each(|pairs| meet(self, pairs, moves));
    }
}

/// Steps each pair until its ends meet, and leaves what remains of the others in `moves`.
///
/// The end with the smaller area steps, as it cannot be the one downstream; a wrong guess only costs
/// time. All pairs take one step a round, and reading, choosing and adding are loops of their own,
/// so that no step waits for the one before.
#[multiversion(targets = "simd")]
fn meet(tree: &mut Tree, pairs: &[Pair], moves: &mut Moves) {
    let (grid, first, links) = (tree.grid, tree.first, &mut *tree.links);
    // A pair adds its amount at one place and takes it away at the other. Its ends may trade roles.
    let [mut adds, mut takes, mut stepped] = [[0; BATCH]; 3];
    let ([mut add_links, mut take_links], mut amounts) =
        ([[Link::default(); BATCH]; 2], [Amount::default(); BATCH]);
    for (i, Pair { joins, leaves }) in pairs.iter().enumerate() {
        (adds[i], takes[i], amounts[i]) =
            (joins.cell.wrapping_sub(first), leaves.wrapping_sub(first), joins.amount);
    }
    let pair = |add: u32, take: u32, amount| Pair {
        joins: Parcel { cell: add.wrapping_add(first), amount },
        leaves: take.wrapping_add(first),
    };
    let (mut count, beyond) = (pairs.len(), Link::new(0, OUTSIDE));
    for _ in 0..MEETING_STEPS {
        let len = std::mem::take(&mut count).min(BATCH);
        for i in 0..len {
            add_links[i] = *links.get(adds[i] as usize).unwrap_or(&beyond);
            take_links[i] = *links.get(takes[i] as usize).unwrap_or(&beyond);
        }
        for i in 0..len.next_multiple_of(BLOCK).min(BATCH) {
            let trades = take_links[i] < add_links[i];
            (stepped[i], takes[i]) = (
                select_unpredictable(trades, takes[i], adds[i]),
                select_unpredictable(trades, adds[i], takes[i]),
            );
            amounts[i] = select_unpredictable(trades, -amounts[i], amounts[i]);
            adds[i] = stepped[i].wrapping_add(grid.offset(take_links[i].min(add_links[i]).direction()));
        }
        for i in 0..len {
            let (add, take, amount) = (adds[i], takes[i], amounts[i]);
            match links.get_mut(stepped[i] as usize) {
                None => moves.pairs.push(pair(add, take, amount)),
                Some(_outlet) if add == stepped[i] => moves.parcels.extend(pair(add, take, amount).parcels()),
                Some(link) => {
                    *link = *link + amount;
                    (adds[count % BATCH], takes[count % BATCH], amounts[count % BATCH]) = (add, take, amount);
                    count += usize::from(add != take);
                }
            }
        }
    }
    moves.parcels.extend((0..count).flat_map(|i| pair(adds[i], takes[i], amounts[i]).parcels()));
}
