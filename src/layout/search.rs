//! Dijkstra's search over the lattice. It can be paused, resumed after sides are added, and undone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::ground::{Lattice, Link};

/// The cost of a corner that has not been reached.
pub(super) const UNREACHED: u64 = u64::MAX;

/// A queue entry is a cost above a corner's index, which breaks every tie.
const CORNER_BITS: u32 = 18;

/// Dearer than any real walk, and still within a queue entry.
const DEAREST: u64 = u64::MAX >> CORNER_BITS;

/// A way from one of a search's sources.
#[derive(Clone, Debug)]
pub(super) struct Route {
    /// What the search paid for it.
    pub cost: u64,
    /// The corner where it ends.
    pub end: usize,
    /// Its steps from the end back: each side, with the corner on the source's side of it.
    pub back: Vec<Link>,
}

#[derive(Clone, Debug)]
pub(super) struct Search<'a> {
    lattice: &'a Lattice,
    costs: Vec<u64>,
    back: Vec<Link>,
    queue: BinaryHeap<Reverse<u64>>,
    /// Each change of a cost, with the cost before. Undoing these is quicker than clearing all.
    journal: Vec<(u32, u64)>,
}

impl<'a> Search<'a> {
    pub fn new(lattice: &'a Lattice) -> Self {
        let corners = lattice.corner_count();
        assert!(corners <= 1 << CORNER_BITS, "the board knobs' ranges keep corner indices short");
        Self {
            lattice,
            costs: vec![UNREACHED; corners],
            back: vec![Link::default(); corners],
            queue: BinaryHeap::new(),
            journal: Vec::new(),
        }
    }

    /// Forgets everything, and starts from some corners.
    pub fn start(&mut self, sources: &[usize]) {
        self.undo(0);
        for &source in sources {
            self.reach(source, 0);
        }
    }

    #[inline]
    fn reach(&mut self, corner: usize, cost: u64) {
        self.journal.push((corner as u32, self.costs[corner]));
        self.costs[corner] = cost;
        self.queue.push(Reverse(cost << CORNER_BITS | corner as u64));
    }

    /// Settles the next cheapest corner. `price` gives the cost of a side, or `None` to bar it, and
    /// `onward` says whether the search may go on from a corner at some cost.
    #[inline]
    pub fn next(
        &mut self,
        onward: impl Fn(usize, u64) -> bool,
        price: impl Fn(usize) -> Option<u64>,
    ) -> Option<(usize, u64)> {
        loop {
            let Reverse(entry) = self.queue.pop()?;
            let (corner, cost) = ((entry & ((1 << CORNER_BITS) - 1)) as usize, entry >> CORNER_BITS);
            if cost > self.costs[corner] {
                continue;
            }
            if onward(corner, cost) {
                for &Link { to, side } in self.lattice.links(corner) {
                    if self.costs[to as usize] > cost
                        && let Some(price) = price(side as usize)
                        && let reached = (cost + price).min(DEAREST)
                        && reached < self.costs[to as usize]
                    {
                        self.reach(to as usize, reached);
                        self.back[to as usize] = Link { to: corner as u32, side };
                    }
                }
            }
            return Some((corner, cost));
        }
    }

    /// Settles every corner that costs up to `limit`.
    pub fn spread(&mut self, limit: u64, price: impl Fn(usize) -> Option<u64>) {
        while self.next(|_, cost| cost < limit, &price).is_some() {}
    }

    /// The first corner settled that is a goal, with its cost.
    pub fn find(
        &mut self,
        is_goal: impl Fn(usize) -> bool,
        price: impl Fn(usize) -> Option<u64>,
    ) -> Option<(usize, u64)> {
        std::iter::from_fn(|| self.next(|_, _| true, &price)).find(|&(corner, _)| is_goal(corner))
    }

    /// Queues a corner again, as it has a new way out.
    pub fn revisit(&mut self, corner: usize) {
        if self.costs[corner] != UNREACHED {
            self.reach(corner, self.costs[corner]);
        }
    }

    /// A point to [`Self::undo`] to.
    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Restores the costs, though not the routes, as they were at a mark.
    pub fn undo(&mut self, mark: usize) {
        self.queue.clear();
        for (corner, cost) in self.journal.drain(mark..).rev() {
            self.costs[corner as usize] = cost;
        }
    }

    /// The least cost found for a corner.
    #[inline]
    pub fn cost(&self, corner: usize) -> u64 {
        self.costs[corner]
    }

    /// The least cost found for any of some corners.
    pub fn least(&self, corners: &[usize]) -> u64 {
        corners.iter().map(|&corner| self.costs[corner]).min().unwrap_or(UNREACHED)
    }

    /// The last step to a corner that has been reached, unless it is a source.
    pub fn step_back(&self, corner: usize) -> Option<Link> {
        (self.costs[corner] > 0).then(|| self.back[corner])
    }

    /// The way to a corner that has been reached.
    pub fn route(&self, end: usize) -> Route {
        let back = std::iter::successors(self.step_back(end), |step| self.step_back(step.to as usize));
        Route { cost: self.costs[end], end, back: back.collect() }
    }
}
