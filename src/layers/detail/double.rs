//! One doubling of a region's resolution, ready to erode.
//!
//! Plain interpolation magnifies the grid: rivers keep their 45° steps, and a diagonal one becomes a
//! string of pits. So the ground is sampled through a random warp, and the old rivers are cut again
//! along the same warp, which keeps every valley draining as it did.

use glam::{DVec2, Vec2};
use rayon::prelude::*;

use crate::erosion::Region;
use crate::erosion::flow::{OUTLET, OUTSIDE, STEPS};
use crate::fixed::{LIMIT, NODATA, UNITS_PER_M};
use crate::{Raster, random};

/// The farthest that the warp moves the ground, in coarse cells.
const WARP: f64 = 0.33;

/// Mean roughness at full strength, as a share of the relief among the nearest four coarse cells. It only
/// adds ground, about as much as the ravines then take away.
const ROUGHNESS: f64 = 0.15;

/// A coarse cell that this many drain through is a river.
const RIVER_CELLS: u32 = 8;

/// No new ground rises above this, which leaves room for pits to flood.
const CEILING: i32 = LIMIT - 16 * UNITS_PER_M;

type Cell = (usize, usize);

/// Heights and outlets at twice the resolution, over the same footprint.
pub fn double(seed: u64, coarse: &Region, strength: f64) -> (Raster<i32>, Raster<bool>) {
    let (width, height) = coarse.heights.size();
    let (warp_key, rough_key) = (random::key(seed, "warp"), random::key(seed, "roughness"));
    let warp = Raster::from_fn(width, height, |x, y| {
        let bits = random::hash_cell(warp_key, x as i32, y as i32);
        (WARP * DVec2::from([bits, bits << 16].map(random::signed_unit))).as_vec2()
    });
    let sea = coarse.sea();
    let has_sea = sea.cells().contains(&true);
    let wet_neighbours = Raster::from_fn(width, height, |x, y| {
        let is_wet = |(dx, dy): &&(isize, isize)| *sea.clamped(x as isize + dx, y as isize + dy);
        if has_sea { STEPS.iter().filter(is_wet).count() as u8 } else { 0 }
    });
    let doubling = Doubling { coarse, warp, sea, wet_neighbours };

    let mut heights = Raster::filled(2 * width, 2 * height, 0);
    let mut outlets = Raster::filled(2 * width, 2 * height, false);
    let rows =
        heights.cells_mut().par_chunks_mut(2 * width).zip(outlets.cells_mut().par_chunks_mut(2 * width));
    rows.enumerate().for_each(|(y, (heights, outlets))| {
        for (x, source) in doubling.sources(y).into_iter().enumerate() {
            let rough = 1.0 + 0.5 * random::signed_unit(random::hash_cell(rough_key, x as i32, y as i32));
            let level = doubling.sea_level((x, y), source);
            heights[x] =
                level.unwrap_or_else(|| doubling.ground((x, y), source, strength * ROUGHNESS * rough));
            outlets[x] = level.is_some() || doubling.on_rim((x, y));
        }
    });
    doubling.cut_rivers(&mut heights, &outlets);
    (heights, outlets)
}

struct Doubling<'a> {
    coarse: &'a Region,
    /// How far from its own place the ground is sampled, in coarse cells.
    warp: Raster<Vec2>,
    sea: Raster<bool>,
    /// How many of the eight cells round each are sea.
    wet_neighbours: Raster<u8>,
}

impl Doubling<'_> {
    /// The coarse position that each cell of a fine row shows. The warp is interpolated bilinearly, and a
    /// fine cell always lies a quarter of the way from its own coarse cell to the next.
    fn sources(&self, y: usize) -> Vec<DVec2> {
        let next = |at: usize, cells: usize| (at / 2 + 2 * (at % 2)).saturating_sub(1).min(cells - 1);
        let (width, height) = self.warp.size();
        let rows = [y / 2, next(y, height)].map(|row| self.warp.row(row));
        let source = |x: usize| {
            let [own, other] =
                rows.map(|row| 0.75 * row[x / 2].as_dvec2() + 0.25 * row[next(x, width)].as_dvec2());
            DVec2::new(x as f64, y as f64) / 2.0 - 0.25 + (0.75 * own + 0.25 * other)
        };
        (0..2 * width).map(source).collect()
    }

    /// A fine cell's height, raised by a share of the relief around it.
    fn ground(&self, (x, y): Cell, DVec2 { x: u, y: v }: DVec2, raised: f64) -> i32 {
        let heights = &self.coarse.heights;
        let own = heights[(x / 2, y / 2)];
        if own == NODATA {
            return NODATA;
        }
        let known = |&height: &i32| if height == NODATA { own } else { height };
        let (right, bottom) = ((u + 1.0) as isize, (v + 1.0) as isize);
        let within =
            |at: isize, cells: usize| [at - 1, at].map(|at| at.clamp(0, cells as isize - 1) as usize);
        let (columns, rows) = (within(right, heights.width()), within(bottom, heights.height()));
        let [[a, b], [c, d]] = rows.map(|row| columns.map(|column| known(&heights[(column, row)])));
        let (low, high) = (a.min(b).min(c).min(d), a.max(b).max(c).max(d));
        // A cubic may lift a crest, which keeps it sharp, but may not dig a moat under a cliff.
        let smooth = heights.cubic(u, v, |height| known(height).into()) + raised * f64::from(high - low);
        (smooth as i32).min(CEILING).max(low)
    }

    /// Whether a fine cell is part of an outlet, and touches the border or nodata. So a rim of outlets
    /// stays one cell wide.
    fn on_rim(&self, (x, y): Cell) -> bool {
        let is_outside = |(dx, dy): &(isize, isize)| {
            let next = self.coarse.receivers.get((x as isize + dx) >> 1, (y as isize + dy) >> 1);
            next.is_none_or(|&receiver| receiver == OUTSIDE)
        };
        self.coarse.receivers[(x / 2, y / 2)] == OUTLET && STEPS.iter().any(is_outside)
    }

    /// A fine cell's height, if it lies in the sea. Shores are rounded off, and the sea's heights are
    /// not mixed with the land's.
    fn sea_level(&self, (x, y): Cell, DVec2 { x: u, y: v }: DVec2) -> Option<i32> {
        let (column, row) = ((x / 2) as isize, (y / 2) as isize);
        let own = self.coarse.heights[(x / 2, y / 2)];
        let wet = usize::from(self.wet_neighbours[(x / 2, y / 2)]);
        // Rounding would wipe out a pond or a painted stream one cell wide.
        if own == NODATA || wet < 3 {
            return self.sea[(x / 2, y / 2)].then_some(own);
        }
        if wet == STEPS.len() && self.sea[(x / 2, y / 2)] {
            return Some(self.coarse.heights.linear(u, v, |&height| height.into()).round() as i32);
        }
        let (mut all, mut sea, mut level) = (0.0, 0.0, 0.0);
        for (i, j) in STEPS.iter().chain(&[(0, 0)]).map(|(dx, dy)| (column + dx, row + dy)) {
            let weight = (1.75 - (i as f64 - u).abs()) * (1.75 - (j as f64 - v).abs());
            all += weight;
            if *self.sea.clamped(i, j) {
                sea += weight;
                level += weight * f64::from(*self.coarse.heights.clamped(i, j));
            }
        }
        (sea > 0.5 * all).then(|| (level / sea).round() as i32)
    }

    /// The fine cell that stands for a coarse one: an outlet if it has one, else where the warp shows it.
    fn heir(&self, (x, y): Cell, outlets: &Raster<bool>) -> Cell {
        let [east, south] = self.warp[(x, y)].to_array().map(|shift| usize::from(shift < 0.0));
        let children =
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| (2 * x + (east ^ i), 2 * y + (south ^ j)));
        children.into_iter().find(|&child| outlets[child]).unwrap_or(children[0])
    }

    /// Lowers the ground to each coarse river's bed, from heir to heir.
    fn cut_rivers(&self, heights: &mut Raster<i32>, outlets: &Raster<bool>) {
        let coarse = self.coarse;
        let cells = (0..coarse.areas.height()).flat_map(|y| (0..coarse.areas.width()).map(move |x| (x, y)));
        for cell in cells.filter(|&cell| coarse.areas[cell] >= RIVER_CELLS) {
            let Some(below) = coarse.receiver(cell.0, cell.1) else { continue };
            let (from, to) = (self.heir(cell, outlets), self.heir(below, outlets));
            let steps = from.0.abs_diff(to.0).max(from.1.abs_diff(to.1));
            let fall = (coarse.heights[cell] - coarse.heights[below]) / steps as i32;
            for step in 0..=steps {
                let along = |from: usize, to: usize| (from * (steps - step) + to * step + steps / 2) / steps;
                let bed = &mut heights[(along(from.0, to.0), along(from.1, to.1))];
                if *bed != NODATA {
                    *bed = (*bed).min(coarse.heights[cell] - fall * step as i32);
                }
            }
        }
    }
}
