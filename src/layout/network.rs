//! Pads and trails as one walkable graph, and the questions that the rules ask of it.

use super::home::corner_index;
use super::pads::Pads;
use super::search::Search;
use super::{Pass, Trail};
use crate::ground::Link;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Surface {
    Wild,
    Pad,
    Trail,
}

/// The walkable sides of a layout.
#[derive(Clone, Debug)]
pub(super) struct Network {
    surfaces: Vec<Surface>,
    /// The trail sides, in the order in which they were laid.
    pub laid: Vec<(usize, Pass)>,
}

impl Network {
    /// The pads alone.
    pub fn new(pads: &Pads) -> Self {
        let mut surfaces = vec![Surface::Wild; pads.lattice.side_ms.len()];
        for &side in &pads.sides {
            surfaces[side] = Surface::Pad;
        }
        Self { surfaces, laid: Vec::new() }
    }

    /// Makes a side trail, unless it is walkable already.
    pub fn lay(&mut self, side: usize, pass: Pass) {
        if self.surfaces[side] == Surface::Wild {
            self.surfaces[side] = Surface::Trail;
            self.laid.push((side, pass));
        }
    }

    /// Takes up all but the first `count` trail sides.
    pub fn keep_first(&mut self, count: usize) {
        for (side, _) in self.laid.drain(count..) {
            self.surfaces[side] = Surface::Wild;
        }
    }

    #[inline]
    pub fn is_walkable(&self, side: usize) -> bool {
        self.surfaces[side] != Surface::Wild
    }

    /// The time along a side, if it is pad or trail.
    #[inline]
    pub fn side_ms(&self, pads: &Pads, side: usize) -> Option<u64> {
        self.is_walkable(side).then(|| pads.lattice.side_ms[side].into())
    }

    /// The trails that leave a corner.
    #[inline]
    pub fn trails_from(&self, pads: &Pads, corner: usize) -> impl Iterator<Item = Link> {
        let links = pads.lattice.links(corner).iter().copied();
        links.filter(|link| self.surfaces[link.side as usize] == Surface::Trail)
    }

    /// Whether a corner is on a pad or a trail.
    #[inline]
    pub fn touches(&self, pads: &Pads, corner: usize) -> bool {
        pads.has(corner) || self.trails_from(pads, corner).next().is_some()
    }

    /// Whether a trail stops at a corner, with no pad or other trail there.
    pub fn is_dead_end(&self, pads: &Pads, corner: usize) -> bool {
        !pads.has(corner) && self.trails_from(pads, corner).count() == 1
    }

    /// Both ends of every trail side.
    pub fn trail_corners(&self, pads: &Pads) -> Vec<usize> {
        self.laid.iter().flat_map(|&(side, _)| ends(pads, side)).collect()
    }

    /// The walk between two nodes' pads, if it takes at most `limit_ms`.
    pub fn walk_ms(
        &self,
        pads: &Pads,
        search: &mut Search,
        [from, to]: [usize; 2],
        limit_ms: u64,
    ) -> Option<u64> {
        search.start(&pads.corners[from]);
        let settled = std::iter::from_fn(|| search.next(|_, _| true, |side| self.side_ms(pads, side)));
        let mut within = settled.take_while(|&(_, ms)| ms <= limit_ms);
        within.find(|&(corner, _)| pads.owns(to, corner)).map(|(_, ms)| ms)
    }

    /// Whether the trails of a connected network make a ring: whether there are as many of them as places
    /// that they join. Each pad is one place, and so is the spawn's with those that it touches.
    pub fn has_loop(&self, pads: &Pads) -> bool {
        let mut corners = self.trail_corners(pads);
        corners.retain(|&corner| !pads.has(corner));
        corners.sort_unstable();
        corners.dedup();
        let is_apart = |pad: &&Vec<usize>| !pad.iter().any(|&corner| pads.owns(pads.spawn, corner));
        self.laid.len() > corners.len() + pads.corners.iter().filter(is_apart).count()
    }

    /// Takes up every dead end, back to a pad or a fork, and says whether there was any.
    pub fn prune(&mut self, pads: &Pads) -> bool {
        for mut corner in self.trail_corners(pads) {
            while self.is_dead_end(pads, corner) {
                let link = self.trails_from(pads, corner).next().expect("a dead end has one trail");
                self.surfaces[link.side as usize] = Surface::Wild;
                corner = link.to as usize;
            }
        }
        let before = self.laid.len();
        self.laid.retain(|&(side, _)| self.surfaces[side] == Surface::Trail);
        self.laid.len() < before
    }

    pub fn trails(&self, pads: &Pads) -> Vec<Trail> {
        self.laid.iter().map(|&(side, pass)| Trail { side: pads.ground.grid().side(side), pass }).collect()
    }
}

fn ends(pads: &Pads, side: usize) -> [usize; 2] {
    pads.ground.grid().side(side).corners().map(|corner| corner_index(pads.ground, corner))
}
