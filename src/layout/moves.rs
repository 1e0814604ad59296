//! Moving nodes 2 to 4 hexes in a regeneration.
//!
//! Nodes first move as if the others had already left, so they may swap. On a crowded board that can
//! leave one with nowhere to go. Then they move again, each keeping clear of those still to move, which
//! cannot fail: a node's own tile stays free for it.

use rand::seq::SliceRandom;

use super::placer::Placer;
use super::{NODE_SPACING, Node};
use crate::error::{Result, refuse};
use crate::hex::Tile;
use crate::random::Stream;

const SHORTEST_HEXES: u32 = 2;
const LONGEST_HEXES: u32 = 4;

struct Mover<'a> {
    placer: Placer<'a>,
    waiting: Vec<Node>,
    /// Whether the tiles of waiting nodes are kept free for them.
    cautious: bool,
    all_moved: bool,
}

/// Adds the movable nodes at new tiles, and says whether each moved as far as it should.
pub(super) fn shift(placer: &mut Placer, mut waiting: Vec<Node>, stream: &mut Stream) -> Result<bool> {
    // Viewers move before the landmarks that they might see.
    waiting.shuffle(stream);
    waiting.sort_by_key(|node| node.kind);
    let mover =
        |cautious| Mover { placer: placer.clone(), waiting: waiting.clone(), cautious, all_moved: true };
    let moved = mover(false).run().or_else(|_| mover(true).run())?;
    *placer = moved.placer;
    Ok(moved.all_moved)
}

impl Mover<'_> {
    fn run(mut self) -> Result<Self> {
        for (part, must) in self.placer.empty_parts() {
            self.fill(part, must);
        }
        while let Some(&node) = self.waiting.first() {
            if self.step(0, None) {
                continue;
            }
            // It stays if it can, and otherwise goes no further than it must.
            let nearest = self.placer.free_tiles().filter(|&tile| self.cautious && self.allows(0, tile));
            let Some(tile) = nearest.min_by_key(|tile| tile.distance(node.tile)) else {
                refuse!(
                    "{node} has nowhere to stand that is {NODE_SPACING} hexes from the other pinned nodes"
                );
            };
            self.all_moved = false;
            self.settle(0, tile);
        }
        Ok(self)
    }

    /// Moves a node into a part that a crossing leads to: from any distance, if it `must` have one.
    fn fill(&mut self, part: usize, must: bool) {
        let parts = &self.placer.home.parts;
        let mut order: Vec<usize> = (0..self.waiting.len()).collect();
        order.sort_by_key(|&which| parts.of_tile(self.waiting[which].tile) != part);
        if order.iter().any(|&which| self.step(which, Some(part))) || !must {
            return;
        }
        let tiles = self.placer.free_in(part);
        let jumps = order.iter().flat_map(|&which| tiles.iter().map(move |&tile| (which, tile)));
        let allowed = jumps.filter(|&(which, tile)| self.allows(which, tile));
        if let Some((which, tile)) =
            allowed.min_by_key(|&(which, tile)| self.waiting[which].tile.distance(tile))
        {
            self.all_moved = false;
            self.settle(which, tile);
        }
    }

    /// Moves a waiting node to its best tile 2 to 4 hexes away, perhaps within one part, if it has any.
    fn step(&mut self, which: usize, part: Option<usize>) -> bool {
        let (node, parts) = (self.waiting[which], &self.placer.home.parts);
        let legal = |&tile: &Tile| {
            self.placer.is_free(tile)
                && part.is_none_or(|part| parts.of_tile(tile) == part)
                && self.allows(which, tile)
        };
        let tiles: Vec<Tile> = node.tile.around(SHORTEST_HEXES, LONGEST_HEXES).filter(legal).collect();
        let near = |other: &&Node| other.id != node.id && other.tile.distance(node.tile) <= 3 * LONGEST_HEXES;
        let crowd: Vec<Node> = self.waiting.iter().filter(near).copied().collect();
        self.placer.best(node.kind, Some(&tiles), &crowd).map(|tile| self.settle(which, tile)).is_some()
    }

    fn allows(&self, which: usize, tile: Tile) -> bool {
        let clear =
            |(other, node): (usize, &Node)| other == which || node.tile.distance(tile) >= NODE_SPACING;
        !self.cautious || self.waiting.iter().enumerate().all(clear)
    }

    fn settle(&mut self, which: usize, tile: Tile) {
        let node = self.waiting.remove(which);
        self.placer.add(Node { tile, ..node });
    }
}
