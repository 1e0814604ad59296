//! The flood: `surface` becomes the lowest surface on or above `ground` down which every cell drains.
//!
//! With a drainage tree from the last pass, cells are first raised until each stands a step above
//! its old receiver. That surface drains, so it lies at or above the answer; the raised cells are
//! then lowered by the flood equation. Both sweeps are monotone, and whoever changes a cell sees to
//! its neighbours, so threads need no order and end at the same bits.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use multiversion::multiversion;

use super::CpuRun;
use super::grid::{CHUNK, Grid, chunks, direction, each_marked, mark, shared, step};
use crate::erosion::flow::OUTLET;
use crate::fixed::{LIMIT, NODATA};

/// Fewer dams than this are not worth waking other threads for.
const THREADED_DAMS: usize = 600;

/// With over one cell in this many raised, tiles are quicker: across a wide flat, a list of cells
/// lowers each one many times.
const WIDE_FLOOD: usize = 16;

/// A level that a cell may have to take.
#[derive(Clone, Copy, Default)]
struct Offer {
    cell: u32,
    level: i32,
}

struct Water<'a> {
    grid: Grid,
    ground: &'a [i32],
    flow: &'a [u8],
    surface: &'a [AtomicI32],
    /// Whether other threads are changing `surface` too.
    contended: bool,
}

impl CpuRun {
    /// Floods, and says whether every cell is still within the range of heights.
    pub(super) fn flood(&mut self, note_flooded: bool) -> bool {
        let in_range = if self.routed { self.flood_from_tree() } else { self.flood_from_outlets() };
        if note_flooded {
            let (ground, surface) = (&self.ground, &self.surface);
            self.grid.each_band(&mut self.flooded, |first, band| {
                for ((flooded, level), height) in band.iter_mut().zip(&surface[first..]).zip(&ground[first..])
                {
                    *flooded = u8::from(level > height);
                }
            });
        }
        in_range
    }

    fn flood_from_tree(&mut self) -> bool {
        let (grid, ground, flow) = (self.grid, &self.ground[..], &self.flow[..]);
        let dams =
            grid.each_band(&mut self.surface, |first, band| find_dams(&grid, ground, flow, first, band));
        let Some(mut dams) = dams.into_iter().collect::<Option<Vec<_>>>() else { return false };
        let contended = grid.threads() > 1 && dams.iter().map(Vec::len).sum::<usize>() >= THREADED_DAMS;
        if !contended {
            dams = vec![dams.concat()];
        }
        let water = Water { grid, ground, flow, surface: shared(&mut self.surface), contended };
        let raised = grid.each(dams, |dams| water.raise(dams));
        if raised.iter().map(Vec::len).sum::<usize>() > grid.len() / WIDE_FLOOD {
            return self.lower_by_tiles();
        }
        let too_high = grid.each(raised, |raised| water.lower(&raised));
        too_high.iter().flatten().all(|&cell| water.level(cell) <= LIMIT)
    }
}

/// Copies a band of `ground` to `surface`, and lists the cells that stand less than a step above
/// their old receivers. Gives `None` if a cell is out of range.
#[multiversion(targets = "simd")]
fn find_dams(grid: &Grid, ground: &[i32], flow: &[u8], first: usize, band: &mut [i32]) -> Option<Vec<Offer>> {
    let mut dams = Vec::with_capacity(band.len() / 32);
    let mut marks = [0; CHUNK];
    let mut highest = i32::MIN;
    for (first, surface) in chunks(first, band) {
        let len = surface.len().min(CHUNK);
        let (around, here, flow) =
            (grid.around(ground, first, len), &ground[first..][..len], &flow[first..][..len]);
        for i in 0..len {
            surface[i] = here[i];
            let pick = |bit: u32, a: i32, b: i32| {
                std::hint::select_unpredictable(u32::from(flow[i]) & bit == 0, a, b)
            };
            let pair = |d: usize| pick(1, around[d][i], around[d + 1][i]);
            let below = pick(4, pick(2, pair(0), pair(2)), pick(2, pair(4), pair(6)));
            let routed = direction(flow[i]) < OUTLET;
            marks[i] = mark(routed & (below.wrapping_add(step(flow[i])) > here[i]));
            highest = highest.max(if routed { here[i] } else { i32::MIN });
        }
        each_marked(&mut marks, len, |i| {
            let cell = (first + i) as u32;
            dams.push(Offer { cell, level: ground[grid.receiver(cell, flow[i]) as usize] + step(flow[i]) });
        });
    }
    (highest <= LIMIT).then_some(dams)
}

impl Water<'_> {
    #[inline(always)]
    fn level(&self, cell: u32) -> i32 {
        self.surface[cell as usize].load(Relaxed)
    }

    /// Moves a cell to an offered level if `better(offered, present)`, and returns the level before.
    #[inline(always)]
    fn accept(&self, offer: Offer, better: impl Fn(i32, i32) -> bool) -> Option<i32> {
        let surface = &self.surface[offer.cell as usize];
        let change = |present| better(offer.level, present).then_some(offer.level);
        if self.contended {
            surface.fetch_update(Relaxed, Relaxed, change).ok()
        } else {
            let present = surface.load(Relaxed);
            surface.store(change(present)?, Relaxed);
            Some(present)
        }
    }

    /// Backs water up behind dams along the old tree, and returns the cells that it first raised.
    fn raise(&self, mut dams: Vec<Offer>) -> Vec<u32> {
        let mut raised = Vec::with_capacity(dams.len() * 2);
        dams.sort_unstable_by_key(|dam| dam.level);
        let mut offers = dams;
        while let Some(offer) = offers.pop() {
            let Some(before) = self.accept(offer, |offered, present| offered > present) else { continue };
            if before == self.ground[offer.cell as usize] {
                raised.push(offer.cell);
            }
            let (flow, levels) =
                (self.grid.neighbours(self.flow, offer.cell), self.grid.neighbours(self.surface, offer.cell));
            let mut next = [Offer::default(); 8];
            let mut count = 0;
            for d in 0..8 {
                let level = (offer.level + step(*flow[d])).min(NODATA);
                next[count & 7] = Offer { cell: self.grid.receiver(offer.cell, d as u8), level };
                count +=
                    usize::from((direction(*flow[d]) == d as u8 ^ 1) & (level > levels[d].load(Relaxed)));
            }
            let len = offers.len();
            offers.extend_from_slice(&next);
            offers.truncate(len + count);
        }
        raised
    }

    /// Lowers raised cells by the flood equation, and returns those that may be out of range.
    fn lower(&self, raised: &[u32]) -> Vec<u32> {
        let mut offers = Vec::new();
        let mut later = Vec::new();
        for &cell in raised {
            let levels = self.grid.neighbours(self.surface, cell).map(|level| level.load(Relaxed));
            let lowest = levels.into_iter().fold(NODATA, i32::min);
            let level = self.ground[cell as usize].max(lowest + step(self.flow[cell as usize]));
            if level < self.level(cell) {
                offers.push(Offer { cell, level });
            }
        }
        while !offers.is_empty() {
            for offer in offers.drain(..) {
                if self.accept(offer, |offered, present| offered < present).is_some() {
                    self.offer_lower(offer, &mut later);
                }
            }
            std::mem::swap(&mut offers, &mut later);
        }
        raised.iter().copied().filter(|&cell| self.level(cell) > LIMIT).collect()
    }

    #[inline(always)]
    fn offer_lower(&self, from: Offer, offers: &mut Vec<Offer>) {
        let grid = &self.grid;
        let (flow, ground) = (grid.neighbours(self.flow, from.cell), grid.neighbours(self.ground, from.cell));
        let levels = grid.neighbours(self.surface, from.cell);
        let mut next = [Offer::default(); 8];
        let mut count = 0;
        for d in 0..8 {
            let level = (from.level + step(*flow[d])).max(*ground[d]);
            next[count & 7] = Offer { cell: grid.receiver(from.cell, d as u8), level };
            count += usize::from(level < levels[d].load(Relaxed));
        }
        let len = offers.len();
        offers.extend_from_slice(&next);
        offers.truncate(len + count);
    }
}
