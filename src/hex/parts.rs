//! Corners and sides. Each tile names two corners and three sides, so that each has one name.

use std::fmt;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::Tile;
use crate::error::{Error, Result, refuse};

/// A point where three tiles meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Corner {
    pub(super) tile: Tile,
    /// Whether it is that tile's west corner, rather than its east one.
    pub(super) west: bool,
}

impl Corner {
    /// A tile's corner, counted clockwise from the east, modulo 6.
    pub fn of(tile: Tile, index: usize) -> Self {
        let tile = match index % 6 {
            1 => tile.neighbour(0),
            2 => tile.neighbour(2),
            4 => tile.neighbour(3),
            5 => tile.neighbour(5),
            _ => tile,
        };
        Self { tile, west: index % 2 == 1 }
    }

    /// Where it is.
    pub fn position(self) -> DVec2 {
        self.tile.centre() + if self.west { DVec2::NEG_X } else { DVec2::X }
    }

    /// The three tiles that meet here.
    pub fn tiles(self) -> [Tile; 3] {
        let first = if self.west { 2 } else { 5 };
        [self.tile, self.tile.neighbour(first), self.tile.neighbour(first + 1)]
    }
}

/// The side between two neighbouring tiles. It is saved as those two tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "[Tile; 2]", into = "[Tile; 2]")]
pub struct Side {
    pub(super) tile: Tile,
    /// 0, 1 or 2.
    pub(super) direction: u8,
}

impl Side {
    /// The side of a tile that faces a direction, modulo 6.
    pub fn of(tile: Tile, direction: usize) -> Self {
        let tile = if direction % 6 < 3 { tile } else { tile.neighbour(direction) };
        Self { tile, direction: (direction % 3) as u8 }
    }

    /// The side between two tiles, if they are neighbours.
    pub fn between(a: Tile, b: Tile) -> Option<Self> {
        a.direction_to(b).map(|direction| Self::of(a, direction))
    }

    /// The two tiles that it separates.
    pub fn tiles(self) -> [Tile; 2] {
        [self.tile, self.tile.neighbour(self.direction.into())]
    }

    /// Its two ends.
    pub fn corners(self) -> [Corner; 2] {
        [0, 1].map(|end| Corner::of(self.tile, usize::from(self.direction) + end))
    }
}

impl TryFrom<[Tile; 2]> for Side {
    type Error = Error;

    fn try_from([a, b]: [Tile; 2]) -> Result<Self> {
        match Self::between(a, b) {
            Some(side) => Ok(side),
            None => refuse!("tiles {a} and {b} are not neighbours, so no side lies between them"),
        }
    }
}

impl From<Side> for [Tile; 2] {
    fn from(side: Side) -> Self {
        side.tiles()
    }
}

impl fmt::Display for Side {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [a, b] = self.tiles();
        write!(out, "between {a} and {b}")
    }
}
