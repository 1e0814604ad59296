//! The parts into which creeks cut a board, and the home ground that crossings make of some of them.

use crate::ground::Ground;
use crate::hex::{Corner, Side, Tile};

/// The index of a corner of a playable tile.
pub(super) fn corner_index(ground: &Ground, corner: Corner) -> usize {
    ground.grid().corner_index(corner).expect("the margin names every corner of a playable tile")
}

/// The index of a side of a playable tile.
pub(super) fn side_index(ground: &Ground, side: Side) -> usize {
    ground.grid().side_index(side).expect("the margin names every side of a playable tile")
}

/// A playable tile's corners, in the runs that its creek divides them into. A dry tile has one.
pub(super) fn banks(ground: &Ground, tile: Tile) -> Vec<Vec<usize>> {
    let closed = tile.sides().map(|side| ground.creeks().closes(side));
    let first = closed.iter().position(|&closed| closed).map_or(0, |side| side + 1);
    let clockwise: [usize; 6] = std::array::from_fn(|step| (first + step) % 6);
    let corners = |run: &[usize]| run.iter().map(|&at| corner_index(ground, Corner::of(tile, at))).collect();
    clockwise.split_inclusive(|&side| closed[side]).map(corners).collect()
}

/// The groups of corners that can reach each other without crossing a creek.
#[derive(Clone, Debug)]
pub(super) struct Parts<'a> {
    pub ground: &'a Ground,
    of_corner: Vec<Option<u32>>,
    /// How many dry playable tiles each part has.
    pub room: Vec<u32>,
}

impl<'a> Parts<'a> {
    pub fn new(ground: &'a Ground) -> Self {
        let lattice = ground.lattice();
        let mut parts = Self { ground, of_corner: vec![None; lattice.corner_count()], room: Vec::new() };
        let mut stack = Vec::new();
        for start in 0..lattice.corner_count() {
            if parts.of_corner[start].is_some() || lattice.links(start).is_empty() {
                continue;
            }
            stack.push(start);
            while let Some(corner) = stack.pop() {
                if parts.of_corner[corner].is_none() {
                    parts.of_corner[corner] = Some(parts.room.len() as u32);
                    let open =
                        lattice.links(corner).iter().filter(|link| !lattice.closed[link.side as usize]);
                    stack.extend(open.map(|link| link.to as usize));
                }
            }
            parts.room.push(0);
        }
        for tile in ground.grid().playable().filter(|&tile| ground.creeks().get(tile).is_none()) {
            let part = parts.of_tile(tile);
            parts.room[part] += 1;
        }
        parts
    }

    /// The part of a corner of a playable tile.
    pub fn of_corner(&self, corner: usize) -> usize {
        self.of_corner[corner].expect("every corner of a playable tile is in a part") as usize
    }

    /// The part of a dry playable tile, or of one bank of a creek tile.
    pub fn of_tile(&self, tile: Tile) -> usize {
        self.of_corner(corner_index(self.ground, Corner::of(tile, 0)))
    }

    /// The part of each corner of a playable tile.
    pub fn round(&self, tile: Tile) -> [usize; 6] {
        tile.corners().map(|corner| self.of_corner(corner_index(self.ground, corner)))
    }

    /// Which parts can be reached from one, by some crossings.
    pub fn joined(&self, start: usize, crossings: &[Tile]) -> Vec<bool> {
        let mut joined = vec![false; self.room.len()];
        joined[start] = true;
        let mut waiting: Vec<_> = crossings.iter().map(|&tile| self.round(tile)).collect();
        while let Some(next) = waiting.iter().position(|parts| parts.iter().any(|&part| joined[part])) {
            for part in waiting.swap_remove(next) {
                joined[part] = true;
            }
        }
        joined
    }
}

/// The corners that can be reached from spawn. Every node stays on them through every regeneration.
#[derive(Clone, Debug)]
pub(super) struct Home<'a> {
    pub ground: &'a Ground,
    pub parts: Parts<'a>,
    /// Whether each part is in it.
    pub joined: Vec<bool>,
    pub crossings: Vec<Tile>,
    /// Each side's Tobler time, or 0 where it cannot be walked.
    side_ms: Vec<u32>,
}

impl<'a> Home<'a> {
    pub fn new(parts: &Parts<'a>, start: usize, crossings: Vec<Tile>) -> Self {
        let (ground, lattice) = (parts.ground, parts.ground.lattice());
        let open_ms = |(&ms, &closed): (&u32, &bool)| if closed { 0 } else { ms };
        let mut side_ms: Vec<u32> = lattice.side_ms.iter().zip(&lattice.closed).map(open_ms).collect();
        for side in crossings.iter().flat_map(|tile| tile.sides()) {
            let side = side_index(ground, side);
            side_ms[side] = lattice.side_ms[side];
        }
        Self { ground, parts: parts.clone(), joined: parts.joined(start, &crossings), crossings, side_ms }
    }

    /// The time along a side across country, unless a creek closes it.
    #[inline]
    pub fn side_ms(&self, side: usize) -> Option<u64> {
        let ms = self.side_ms[side];
        (ms > 0).then_some(ms.into())
    }

    pub fn has_corner(&self, corner: usize) -> bool {
        self.joined[self.parts.of_corner(corner)]
    }

    /// Whether a node other than a crossing may stand on a tile.
    pub fn has_dry_tile(&self, tile: Tile) -> bool {
        let ground = self.ground;
        ground.grid().is_playable(tile)
            && ground.creeks().get(tile).is_none()
            && self.joined[self.parts.of_tile(tile)]
    }

    /// The corners that someone on a tile stands among: all six, or on a creek that has no crossing
    /// there, the home bank with most. `None` outside the home ground.
    pub fn footing(&self, tile: Tile) -> Option<Vec<usize>> {
        if !self.ground.grid().is_playable(tile) {
            return None;
        }
        let mut banks = banks(self.ground, tile);
        if self.crossings.contains(&tile) {
            banks = vec![banks.concat()];
        }
        banks.into_iter().filter(|bank| self.has_corner(bank[0])).max_by_key(Vec::len)
    }
}
