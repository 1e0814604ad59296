//! Flooding much of the grid: with no drainage tree to start from, or on wide flats.
//!
//! The surface starts above the answer, and is lowered by the flood equation a tile at a time, as
//! on the GPU. That touches each cell far more often than priority-flood would, but in vectors, in
//! cache and on every thread. Taking the tiles with the lowest water first keeps the repeats few.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use multiversion::multiversion;
use zerocopy::{FromBytes, IntoBytes};

use super::Drainage;
use super::flood_cells::DRY;
use crate::erosion::cpu::grid::{Grid, erodes, step};
use crate::erosion::cpu::marks::mark;
use crate::erosion::flow::STEPS;
use crate::fixed::NODATA;

const COLUMNS: usize = 32;
/// With the halo's two, one bit each in a `u64`.
const ROWS: usize = 62;

/// A tile's column and row.
type Tile = (usize, usize);

/// A value for each cell of a tile, with a spare row above and below.
type Rows = [[i32; COLUMNS]; ROWS + 2];

impl Drainage {
    /// Floods afresh, as it must with no tree to start from.
    pub(super) fn flood_from_outlets(&mut self) {
        let (grid, flow) = (self.grid, &self.flow[..]);
        let bands = grid.bands(&mut self.surface).zip(self.beds.chunks_mut(grid.band_len));
        grid.each(bands, |((first, levels), beds)| {
            for ((level, bed), &flow) in levels.iter_mut().zip(beds).zip(&flow[first..]) {
                (*level, *bed) = if erodes(flow) { (NODATA, (*bed).min(*level)) } else { (*level, DRY) };
            }
        });
        self.ceiling = i32::MAX;
        self.lower_by_tiles();
    }

    /// Lowers a surface that lies at or above the answer.
    pub(super) fn lower_by_tiles(&mut self) {
        let (grid, beds, flow) = (self.grid, &self.beds[..], &self.flow[..]);
        let (width, height) = grid.size();
        let (across, down) = (width.div_ceil(COLUMNS), height.div_ceil(ROWS));
        let surface = <[AtomicI32]>::mut_from_bytes(self.surface.as_mut_bytes());
        let surface = &*surface.expect("atomics are laid out as their integers");
        // The lowest level that each tile has been offered since its last visit.
        let mut offers = vec![Some(i32::MIN); across * down];
        let mut waiting: Vec<usize> = (0..offers.len()).collect();
        while !waiting.is_empty() {
            waiting.sort_unstable_by_key(|&tile| std::cmp::Reverse(offers[tile]));
            let taken = waiting.split_off((waiting.len() * 3 / 4).saturating_sub(4 * grid.threads));
            taken.iter().for_each(|&tile| offers[tile] = None);
            let woken = grid.each(taken, |tile| {
                lower_tile(&grid, (width, height), beds, flow, surface, (tile % across, tile / across))
            });
            for ((x, y), level) in woken.into_iter().flatten() {
                let offer = &mut offers[y * across + x];
                if offer.is_none() {
                    waiting.push(y * across + x);
                }
                *offer = Some(offer.map_or(level, |earlier| earlier.min(level)));
            }
        }
        self.beds_unlisted = true;
        self.stale.fill(mark(true));
        grid.each_band(&mut self.beds, |first, beds| {
            for (bed, &level) in beds.iter_mut().zip(&self.surface[first..]) {
                *bed = if *bed == level { DRY } else { *bed };
            }
        });
    }
}

/// Settles a tile, and gives the neighbours that must follow, each with the lowest level offered.
#[multiversion(targets = "simd")]
fn lower_tile(
    grid: &Grid,
    size: (usize, usize),
    beds: &[i32],
    flow: &[u8],
    surface: &[AtomicI32],
    tile: Tile,
) -> Vec<(Tile, i32)> {
    let (left, top) = (tile.0 * COLUMNS, tile.1 * ROWS);
    let (columns, rows) = (COLUMNS.min(size.0 - left), ROWS.min(size.1 - top));
    // The index of the halo's north-west corner, and of other places counted from there.
    let corner = grid.span().start + top * grid.stride + left - grid.stride - 1;
    let index = |x: usize, y: usize| corner + y * grid.stride + x;
    let mut levels = [[NODATA; COLUMNS + 2]; ROWS + 2];
    let mut lowest = NODATA;
    for (y, row) in levels[..rows + 2].iter_mut().enumerate() {
        for (level, shared) in row.iter_mut().zip(&surface[index(0, y)..][..columns + 2]) {
            *level = shared.load(Relaxed);
            lowest = lowest.min(*level);
        }
    }
    if lowest == NODATA {
        return Vec::new();
    }
    let (mut floors, mut steps) = ([[DRY; COLUMNS]; ROWS + 2], [[0; COLUMNS]; ROWS + 2]);
    for y in 1..=rows {
        floors[y][..columns].copy_from_slice(&beds[index(1, y)..][..columns]);
        steps[y].iter_mut().zip(&flow[index(1, y)..][..columns]).for_each(|(size, &flow)| *size = step(flow));
    }

    let changed = relax(&mut levels, &floors, &steps, rows);

    let mut offers = [[NODATA; 3]; 3];
    for y in (1..=rows).filter(|y| changed >> y & 1 != 0) {
        let shared = &surface[index(1, y)..][..columns];
        let rim = if y == 1 || y == rows {
            (1..=columns).step_by(1)
        } else {
            (1..=columns).step_by((columns - 1).max(1))
        };
        for x in rim.filter(|&x| levels[y][x] < shared[x - 1].load(Relaxed)) {
            for (dx, dy) in STEPS {
                let (nx, ny) = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
                let side = |at: usize, len: usize| usize::from(at > 0) + usize::from(at > len);
                let offered = beds[index(nx, ny)].max(levels[y][x] + step(flow[index(nx, ny)]));
                if offered < levels[ny][nx] {
                    let offer = &mut offers[side(ny, rows)][side(nx, columns)];
                    *offer = offered.min(*offer);
                }
            }
        }
        shared.iter().zip(&levels[y][1..]).for_each(|(shared, &level)| shared.store(level, Relaxed));
    }
    let beside = (0..9).map(|i| ((tile.0 + i % 3, tile.1 + i / 3), offers[i / 3][i % 3]));
    beside.filter(|&(_, level)| level < NODATA).map(|((x, y), level)| ((x - 1, y - 1), level)).collect()
}

/// Lowers the rows of a tile until none changes, and gives a bit for each that did.
#[inline(always)]
fn relax(levels: &mut [[i32; COLUMNS + 2]; ROWS + 2], floors: &Rows, steps: &Rows, rows: usize) -> u64 {
    let inner = ((1u64 << rows) - 1) << 1;
    let (mut stale, mut changed, mut southward) = (inner, 0, true);
    while stale != 0 {
        // Sweeps run south and north in turn, so that a change crosses many rows at once.
        let mut ahead = inner;
        while stale & ahead != 0 {
            let y =
                if southward { (stale & ahead).trailing_zeros() } else { (stale & ahead).ilog2() } as usize;
            ahead &= if southward { u64::MAX << y << 1 } else { (1 << y) - 1 };
            let [north, here, south] = [&levels[y - 1], &levels[y], &levels[y + 1]];
            let (mut lowered, mut differs) = ([0; COLUMNS], 0);
            for x in 0..COLUMNS {
                let column = |x: usize| north[x].min(here[x]).min(south[x]);
                let enough = column(x).min(column(x + 1)).min(column(x + 2)).wrapping_add(steps[y][x]);
                lowered[x] = here[x + 1].min(enough.max(floors[y][x]));
                differs |= lowered[x] ^ here[x + 1];
            }
            levels[y][1..=COLUMNS].copy_from_slice(&lowered);
            let moved = u64::from(differs != 0) << y;
            stale = (stale & !(1 << y) | moved << 1 | moved | moved >> 1) & inner;
            changed |= moved;
        }
        southward = !southward;
    }
    changed
}
