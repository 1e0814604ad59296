//! The corners and sides that nodes own.

use super::home::{Home, side_index};
use super::{Kind, Node};
use crate::ground::{Ground, Lattice};

/// Nodes on the home ground. Within a layout a node goes by its place in `nodes`, not by its id.
#[derive(Clone, Debug)]
pub(super) struct Pads<'a> {
    pub ground: &'a Ground,
    pub lattice: &'a Lattice,
    pub nodes: Vec<Node>,
    pub spawn: usize,
    /// Each node's corners.
    pub corners: Vec<Vec<usize>>,
    /// For each corner, the node other than the spawn that owns it, and the spawn if it does too.
    owners: Vec<[Option<u16>; 2]>,
    /// The pads' walkable sides.
    pub sides: Vec<usize>,
}

impl<'a> Pads<'a> {
    /// There must be one spawn, and every node must be on the home ground.
    pub fn new(home: &Home<'a>, nodes: Vec<Node>) -> Self {
        let (ground, lattice) = (home.ground, home.ground.lattice());
        let footing = |node: &Node| home.footing(node.tile).expect("nodes stand on the home ground");
        let corners: Vec<Vec<usize>> = nodes.iter().map(footing).collect();
        let mut owners = vec![[None; 2]; lattice.corner_count()];
        let mut sides = Vec::new();
        for (place, node) in nodes.iter().enumerate() {
            let own_sides = node.tile.sides().map(|side| side_index(ground, side));
            for &corner in &corners[place] {
                owners[corner][usize::from(node.kind == Kind::Spawn)] = Some(place as u16);
                let ways = lattice.links(corner).iter().map(|link| link.side as usize);
                let walkable = |side: &usize| node.kind == Kind::Crossing || !lattice.closed[*side];
                sides.extend(ways.filter(|side| own_sides.contains(side)).filter(walkable));
            }
        }
        let spawn = nodes.iter().position(|node| node.kind == Kind::Spawn).expect("there is a spawn");
        Self { ground, lattice, nodes, spawn, corners, owners, sides }
    }

    /// The nodes that own a corner: at most the spawn and one other.
    #[inline]
    pub fn at(&self, corner: usize) -> impl Iterator<Item = usize> {
        self.owners[corner].into_iter().flatten().map(usize::from)
    }

    /// Whether any node owns a corner.
    #[inline]
    pub fn has(&self, corner: usize) -> bool {
        self.owners[corner] != [None; 2]
    }

    /// Whether a node owns a corner.
    #[inline]
    pub fn owns(&self, node: usize, corner: usize) -> bool {
        self.owners[corner].contains(&Some(node as u16))
    }
}
