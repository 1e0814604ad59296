//! What a process's kernel sees on the CPU.

use std::ops::Range;
use std::sync::atomic::{AtomicI64, Ordering};

use super::travel::TravelTimes;
use super::walk::Rivers;
use super::{Grid, Link};
use crate::erosion::Field;
use crate::erosion::routing::Routing;
use crate::erosion::units::ONE;

/// What a kernel reads besides the field that it writes. Every array is the whole [`Grid`]'s.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub grid: &'a Grid,
    /// The step's reach.
    pub reach: usize,
    pub routing: Routing,
    /// Each cell's direction and flood step.
    pub flow: &'a [u8],
    /// Each cell's upstream sum and direction.
    pub links: &'a [Link],
    /// The ground under each cell that the last flood raised, and `i32::MAX` elsewhere. A step that
    /// writes heights may find it empty, as the next flood begins in the same sweep.
    pub beds: &'a [i32],
    /// Whether any cell that erodes lies beside a wall.
    pub walled: bool,
    /// The passes that have drained.
    pub pass: u32,
    /// Where the grid wraps, the cell that each index stands for.
    pub homes: &'a [u32],
    /// The first cell of the band, and the one past its last.
    pub(super) band: (usize, usize),
    pub(super) exported: &'a AtomicI64,
    pub(super) zeros: &'a [i32],
    pub(super) rates: &'a [u32],
    pub(super) fields: &'a [&'a [i32]],
    pub(super) travel_times: &'a TravelTimes,
}

impl<'a> Context<'a> {
    /// The process's own rates.
    #[inline(always)]
    pub fn rates<Rates: bytemuck::Pod>(&self) -> Rates {
        *bytemuck::from_bytes(bytemuck::cast_slice(self.rates))
    }

    /// A field's words, or nothing if it is off. For the field that is written, read the window instead.
    #[inline(always)]
    pub fn field(&self, field: Field) -> &'a [i32] {
        self.fields[field as usize]
    }

    /// A field's words, or zeros if it is off.
    #[inline(always)]
    pub fn field_or_zeros(&self, field: Field) -> &'a [i32] {
        if self.field(field).is_empty() { self.zeros } else { self.field(field) }
    }

    /// What to add to the uplift map's words or zeros, to get each cell's factor.
    #[inline(always)]
    pub fn even_uplift(&self) -> i32 {
        if self.field(Field::Uplift).is_empty() { ONE } else { 0 }
    }

    /// The cells that only this band works on, in order. A step may be given a halo and ghosts besides.
    pub fn own_cells(&self) -> Vec<Range<usize>> {
        self.grid.without_ghosts(self.band.0..self.band.1)
    }

    /// Counts sediment as having left the region.
    pub fn export(&self, amount: i64) {
        self.exported.fetch_add(amount, Ordering::Relaxed);
    }

    /// What walks downstream read.
    pub fn rivers(&self) -> Rivers<'a> {
        let [uplift, hardness] = [Field::Uplift, Field::Hardness].map(|field| self.field(field));
        Rivers { grid: self.grid, travel_times: self.travel_times, links: self.links, uplift, hardness }
    }
}

/// Some cells of a field, from index `first` on.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub first: usize,
    pub cells: &'a [i32],
}

/// Some cells of a field to write, from index `first` on.
pub struct WindowMut<'a> {
    pub first: usize,
    pub cells: &'a mut [i32],
}

impl WindowMut<'_> {
    /// The indices of its cells.
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.first..self.first + self.cells.len()
    }

    /// The part whose cells have all their neighbours in the arrays, if any. The rest take a wall's value.
    #[inline(always)]
    pub fn within(self, grid: &Grid, wall: i32) -> Option<Self> {
        let inner = grid.clip(self.range());
        let (walls, rest) = self.cells.split_at_mut(inner.start - self.first);
        let (cells, more_walls) = rest.split_at_mut(inner.len());
        walls.fill(wall);
        more_walls.fill(wall);
        (!inner.is_empty()).then_some(Self { first: inner.start, cells })
    }
}
