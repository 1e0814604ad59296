//! Drainage on a grid that wraps. The arrays then have a rim of ghosts: copies of the cells across the seam.
//!
//! Bands cannot flood apart when each is joined to the far side, so this is one plain pass over the whole grid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::route::redirect;
use super::{DRY, Drainage, Link};
use crate::erosion::cpu::grid::{Grid, direction, erodes, step};
use crate::erosion::cpu::marks::mark;
use crate::fixed::NODATA;

/// It is empty for a grid that does not wrap.
#[derive(Default)]
pub struct Torus {
    /// The cell that each index stands for: its own, unless it is a ghost.
    pub homes: Vec<u32>,
    ghosts: Vec<u32>,
    /// The cells that erode, each before its receiver in the last routing.
    order: Vec<u32>,
}

impl Torus {
    pub fn new(grid: &Grid) -> Self {
        if !grid.wraps() {
            return Self::default();
        }
        let mut homes = Vec::from_iter(0..grid.len() as u32);
        for (y, columns, first) in grid.rows_in(grid.span()) {
            for (x, home) in columns.zip(&mut homes[first..]) {
                *home = grid.home_of(grid.in_region(x, y)) as u32;
            }
        }
        let ghosts = (0..).zip(&homes).filter(|&(cell, &home)| cell != home).map(|(cell, _)| cell).collect();
        Self { homes, ghosts, order: Vec::new() }
    }

    /// Brings an array's ghosts up to date.
    pub fn copy_across<T: Copy>(&self, cells: &mut [T]) {
        self.ghosts
            .iter()
            .for_each(|&ghost| cells[ghost as usize] = cells[self.homes[ghost as usize] as usize]);
    }

    fn eroding(&self, flow: &[u8]) -> Vec<u32> {
        (0..)
            .zip(&self.homes)
            .filter(|&(cell, &home)| cell == home && erodes(flow[cell as usize]))
            .map(|(cell, _)| cell)
            .collect()
    }
}

impl Drainage {
    /// Floods the ground in `surface`: raises each cell above its old receiver, and lowers those from the lowest up.
    pub(super) fn flood_torus(&mut self) {
        self.dry_everywhere();
        let Self { grid, torus, surface, beds, flow, .. } = self;
        let (surface, beds, flow) = (&mut surface[..], &mut beds[..], &flow[..]);
        let home = |cell: u32| torus.homes[cell as usize] as usize;
        let mut wet = if torus.order.is_empty() { torus.eroding(flow) } else { Vec::new() };
        wet.iter()
            .for_each(|&cell| beds[cell as usize] = std::mem::replace(&mut surface[cell as usize], NODATA));
        for &cell in torus.order.iter().rev() {
            let own = flow[cell as usize];
            let needed = (surface[home(grid.receiver(cell, own))] + step(own)).min(NODATA);
            if needed > surface[cell as usize] {
                beds[cell as usize] = std::mem::replace(&mut surface[cell as usize], needed);
                wet.push(cell);
            }
        }
        let around = |cell: u32| grid.offsets[..8].iter().map(move |offset| home(cell.wrapping_add(*offset)));
        let mut falling = BinaryHeap::new();
        let lower = |cell: usize, beside: i32, surface: &mut [i32], falling: &mut BinaryHeap<_>| {
            let enough = beds[cell].max(beside + step(flow[cell]));
            if enough < surface[cell] {
                surface[cell] = enough;
                falling.push(Reverse((enough, cell as u32)));
            }
        };
        for &cell in &wet {
            let lowest = around(cell).map(|next| surface[next]).fold(NODATA, i32::min);
            lower(cell as usize, lowest, surface, &mut falling);
        }
        while let Some(Reverse((level, cell))) = falling.pop() {
            if level == surface[cell as usize] {
                around(cell).for_each(|next| lower(next, level, surface, &mut falling));
            }
        }
        for cell in wet.into_iter().map(|cell| cell as usize) {
            beds[cell] = if beds[cell] < surface[cell] { beds[cell] } else { DRY };
        }
        torus.copy_across(surface);
        torus.copy_across(beds);
        self.ceiling = i32::MAX;
    }

    /// Routes every cell, and counts every area afresh, by Kahn's order.
    pub(super) fn route_torus(&mut self, weights: &[i32]) {
        let Self { grid, torus, surface, flow, links, stale, router, .. } = self;
        let (flow, links, mut reroutes) = (&mut flow[..], &mut links[..], Vec::new());
        stale.fill(mark(true));
        router.borrow().route_stale(grid, (surface, 0), flow, stale, grid.span(), &mut reroutes);
        redirect(flow, &reroutes);
        torus.copy_across(flow);
        for (cell, (link, &flow)) in links.iter_mut().zip(&*flow).enumerate() {
            *link = Link::alone(weights.get(cell).map_or(1, |&weight| weight as u32), direction(flow));
        }
        let receiver = |cell: u32| torus.homes[grid.receiver(cell, flow[cell as usize]) as usize];
        let (eroding, mut donors_left) = (torus.eroding(flow), vec![0_u8; flow.len()]);
        eroding.iter().for_each(|&cell| donors_left[receiver(cell) as usize] += 1);
        let mut order = Vec::from_iter(eroding.into_iter().filter(|&cell| donors_left[cell as usize] == 0));
        let mut done = 0;
        while let Some(&cell) = order.get(done) {
            let next = receiver(cell) as usize;
            links[next] = links[next] + links[cell as usize].amount();
            donors_left[next] -= 1;
            order.extend((donors_left[next] == 0 && erodes(flow[next])).then_some(next as u32));
            done += 1;
        }
        torus.order = order;
        torus.copy_across(links);
    }
}
