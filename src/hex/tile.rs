//! One hex, in axial coordinates.

use std::fmt;
use std::str::FromStr;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{Corner, SPACING, Side};
use crate::error::{Error, Result, refuse};

/// The axial step of each direction, clockwise from south-east.
const STEPS: [(i32, i32); 6] = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)];

/// A hex. It is saved as `[q, r]` and typed as `Q,R`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "[i16; 2]", into = "[i32; 2]")]
pub struct Tile {
    /// The column, growing eastward.
    pub q: i32,
    /// Grows southward along a column.
    pub r: i32,
}

impl Tile {
    /// The tile at axial coordinates.
    pub const fn new(q: i32, r: i32) -> Self {
        Self { q, r }
    }

    /// The tile in a column and row. Odd columns sit half a tile further south.
    pub const fn from_offset(column: i32, row: i32) -> Self {
        Self::new(column, row - (column >> 1))
    }

    /// Its column and row.
    pub const fn offset(self) -> (i32, i32) {
        (self.q, self.r.saturating_add(self.q >> 1))
    }

    /// The tile that holds a position.
    #[inline]
    pub fn at(position: DVec2) -> Self {
        // A cast is far quicker than `round` in a portable build; the bias makes it round down.
        const BIAS: f64 = (1 << 20) as f64;
        let nearest = |v: f64| (v.clamp(-BIAS, BIAS) + (BIAS + 0.5)) as i32 - BIAS as i32;
        let q = position.x * (2.0 / 3.0);
        let r = position.y * (1.0 / SPACING) - 0.5 * q;
        let tile = Self::new(nearest(q), nearest(r));
        let (dq, dr) = (q - f64::from(tile.q), r - f64::from(tile.r));
        if dq.abs() >= dr.abs() {
            Self::new(tile.q + nearest(dq + 0.5 * dr), tile.r)
        } else {
            Self::new(tile.q, tile.r + nearest(dr + 0.5 * dq))
        }
    }

    /// The position of its centre.
    #[inline]
    pub fn centre(self) -> DVec2 {
        let (q, r) = (f64::from(self.q), f64::from(self.r));
        DVec2::new(1.5 * q, SPACING * (r + 0.5 * q))
    }

    /// The steps from here to another tile.
    #[inline]
    pub fn distance(self, other: Self) -> u32 {
        let (dq, dr) = (self.q - other.q, self.r - other.r);
        (dq.unsigned_abs() + dr.unsigned_abs() + (dq + dr).unsigned_abs()) / 2
    }

    /// The next tile in a direction, taken modulo 6.
    #[inline]
    pub fn neighbour(self, direction: usize) -> Self {
        let (dq, dr) = STEPS[direction % 6];
        Self::new(self.q + dq, self.r + dr)
    }

    /// The six tiles round it.
    pub fn neighbours(self) -> [Self; 6] {
        std::array::from_fn(|direction| self.neighbour(direction))
    }

    /// The direction of another tile, if it is a neighbour.
    pub fn direction_to(self, other: Self) -> Option<usize> {
        STEPS.iter().position(|&step| step == (other.q - self.q, other.r - self.r))
    }

    /// Its six corners, clockwise from the east.
    pub fn corners(self) -> [Corner; 6] {
        std::array::from_fn(|index| Corner::of(self, index))
    }

    /// Its six sides, clockwise from the south-east.
    pub fn sides(self) -> [Side; 6] {
        std::array::from_fn(|direction| Side::of(self, direction))
    }

    /// Every tile from `near` to `far` steps away, nearest first.
    pub fn around(self, near: u32, far: u32) -> impl Iterator<Item = Self> {
        let ring = move |radius: i32| {
            (0..6).flat_map(move |direction| {
                let ((dq, dr), (along_q, along_r)) = (STEPS[direction], STEPS[(direction + 2) % 6]);
                let (q, r) = (self.q + dq * radius, self.r + dr * radius);
                (0..radius).map(move |step| Self::new(q + along_q * step, r + along_r * step))
            })
        };
        (near == 0).then_some(self).into_iter().chain((near as i32..=far as i32).flat_map(ring))
    }
}

impl From<[i16; 2]> for Tile {
    fn from([q, r]: [i16; 2]) -> Self {
        Self::new(q.into(), r.into())
    }
}

impl From<Tile> for [i32; 2] {
    fn from(tile: Tile) -> Self {
        [tile.q, tile.r]
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{},{}", self.q, self.r)
    }
}

impl FromStr for Tile {
    type Err = Error;

    /// Reads `Q,R`, or `[Q, R]` as a saved board has it.
    fn from_str(text: &str) -> Result<Self> {
        let number = |part: &str| part.trim().parse::<i16>().ok();
        let parts = text.trim().trim_start_matches('[').trim_end_matches(']').split_once(',');
        match parts.map(|(q, r)| (number(q), number(r))) {
            Some((Some(q), Some(r))) => Ok([q, r].into()),
            _ => refuse!("{text:?} is not a tile: give two whole numbers Q,R, such as 7,1"),
        }
    }
}
