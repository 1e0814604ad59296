//! Carrying changes of area down to the outlets, with one visit to a cell however many lie above it.
//!
//! Each parcel traces a path until it meets a cell that another has visited. Every path takes one
//! step a round, so that their waits for memory overlap. Each path's total is then handed to the
//! one that it joined, and a replay of the visits adds up the amounts.

use std::hint::{black_box, select_unpredictable};

use super::link::{Amount, Link};
use crate::erosion::cpu::grid::Grid;

/// In place of a direction: the cell is visited, and its link's area is the number of the visit.
const VISITED: u8 = 15;

/// An amount to add to a cell and to every cell below it.
#[derive(Clone, Copy)]
pub struct Parcel {
    pub cell: u32,
    pub amount: Amount,
}

/// The links of the cells from `first` on. Walks stop at the end of them.
pub struct Tree<'a> {
    pub grid: &'a Grid,
    pub first: u32,
    pub links: &'a mut [Link],
}

/// The head of a path.
#[derive(Clone, Copy)]
struct Head {
    place: u32,
    path: u32,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    place: u32,
    path: u32,
    /// The cell's link before the visit.
    link: Link,
    /// What other paths bring to this cell.
    joining: Amount,
}

impl Tree<'_> {
    /// Carries parcels down to the outlets, and leaves those that flow out of the tree on the way.
    pub fn carry(&mut self, parcels: &mut Vec<Parcel>) {
        let (mut visits, ends, exits) = self.trace(parcels);
        let joined = |end: &Link| (end.direction() == VISITED).then_some(end.area() as usize);
        let joins = Vec::from_iter(ends.iter().map(|end| joined(end).map_or(u32::MAX, |at| visits[at].path)));
        let mut totals = Vec::from_iter(parcels.iter().map(|parcel| Link::default() + parcel.amount));
        add_down(&joins, &mut totals);
        for (end, total) in ends.iter().zip(&totals) {
            if let Some(at) = joined(end) {
                visits[at].joining += total.amount();
            }
        }
        for visit in visits {
            let amount = &mut parcels[visit.path as usize].amount;
            *amount += visit.joining;
            self.links[visit.place as usize] = visit.link + *amount;
        }
        let leaving = |exit: Head| Parcel {
            cell: exit.place.wrapping_add(self.first),
            amount: totals[exit.path as usize].amount(),
        };
        parcels.clear();
        parcels.extend(exits.into_iter().map(leaving).filter(|parcel| parcel.amount != Amount::default()));
    }

    /// Gives the visits in order, the last link that each path read, and the heads that left.
    fn trace(&mut self, parcels: &[Parcel]) -> (Vec<Visit>, Vec<Link>, Vec<Head>) {
        let (grid, links) = (self.grid, &mut *self.links);
        let head =
            |(parcel, path): (&Parcel, u32)| Head { place: parcel.cell.wrapping_sub(self.first), path };
        let mut heads = Vec::from_iter(parcels.iter().zip(0..).map(head));
        let mut ends = vec![Link::default(); parcels.len()];
        let (mut visits, mut exits) = (Vec::new(), Vec::new());
        let mut visited = 0;
        while !heads.is_empty() {
            if visits.len() < visited + heads.len() {
                visits.resize(visited + heads.len() + 256, Visit::default());
            }
            // A loop of nothing but loads has many more of them under way at once.
            black_box(heads.iter().filter_map(|head| links.get(head.place as usize)).max());
            let mut kept = 0;
            for i in 0..heads.len() {
                let Head { place, path } = heads[i];
                let Some(slot) = links.get_mut(place as usize) else {
                    exits.push(heads[i]);
                    continue;
                };
                let link = *slot;
                let fresh = link.direction() != VISITED;
                ends[path as usize] = link;
                visits[visited] = Visit { place, path, link, joining: Amount::default() };
                *slot = select_unpredictable(fresh, Link::new(visited as u32, VISITED), link);
                visited += usize::from(fresh);
                let next = grid.receiver(place, link.direction());
                heads[kept] = Head { place: next, path };
                kept += usize::from(next != place);
            }
            heads.truncate(kept);
        }
        visits.truncate(visited);
        (visits, ends, exits)
    }
}

/// Adds each node's area to all those below it in a forest. A root's parent is no index of it.
pub fn add_down(parents: &[u32], nodes: &mut [Link]) {
    let nodes = &mut nodes[..parents.len()];
    let mut children = vec![0u32; parents.len()];
    for &parent in parents {
        if let Some(count) = children.get_mut(parent as usize) {
            *count += 1;
        }
    }
    // The nodes whose children are all done, with room for one that is not.
    let (mut ready, mut count) = (vec![0; parents.len() + 1], 0);
    for (node, &waiting) in (0..).zip(&children) {
        ready[count] = node;
        count += usize::from(waiting == 0);
    }
    for next in 0..parents.len() {
        let node = ready[next] as usize;
        let parent = parents[node] as usize;
        let Some(waiting) = children.get_mut(parent) else { continue };
        *waiting -= 1;
        nodes[parent] = nodes[parent] + nodes[node].amount();
        ready[count] = parent as u32;
        count += usize::from(*waiting == 0);
    }
}
