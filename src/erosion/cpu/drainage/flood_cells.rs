//! Raising and lowering water cell by cell.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use wide::{i32x4, u8x16, u32x4};

use super::route::note_stale;
use crate::erosion::cpu::grid::{Grid, erodes, step};
use crate::erosion::flow::{DIRECTION_MASK, STEPS};
use crate::erosion::routing::STEP_SIZES;
use crate::fixed::NODATA;

/// The bed of a cell that the flood has not raised.
pub const DRY: i32 = i32::MAX;

/// The list of raised cells stops at one in this many, and the beds are searched instead.
const LISTED: usize = 8;

/// No flood step is larger.
const TOP_STEP: i32 = 1 << (STEP_SIZES - 1);

/// The cells round one are a patch of three rows of four: these are the bits of its neighbours.
const NEIGHBOURS: u32 = 0x757;

/// The direction from each cell of a patch to its centre.
const INWARD: [u8; 16] = {
    let (mut inward, mut d) = ([u8::MAX; 16], 0);
    while d < STEPS.len() {
        inward[(5 - STEPS[d].0 - 4 * STEPS[d].1) as usize] = d as u8;
        d += 1;
    }
    inward
};

/// A level for a cell. Offers order by level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    level: i32,
    cell: u32,
}

/// A band or the whole grid. Cells are counted from its start.
pub struct Flood<'a> {
    pub grid: &'a Grid,
    pub flow: &'a [u8],
    /// Whether the surface still holds the last flood's lakes.
    pub lakes: bool,
    pub surface: &'a mut [i32],
    /// The ground under each raised cell, or [`DRY`].
    pub beds: &'a mut [i32],
    /// A mark for each block that must be routed again.
    pub stale: &'a mut [u8],
}

/// What raising the water left in a band, or at the seams.
#[derive(Default)]
pub struct Rising {
    /// No cell was raised above this.
    pub top: i32,
    /// About how many were raised.
    pub count: usize,
    /// Those that might be lowered.
    pub loose: Vec<u32>,
    /// The cells raised, each with its level before.
    raised: Vec<Offer>,
    /// Whether there were too many to list.
    pub overflowed: bool,
    /// Whether the raising stopped unfinished, as it had made too many moves.
    pub gave_up: bool,
}

impl Rising {
    /// Marks the cells that the last flood raised as dry, and forgets them.
    pub fn dry(&mut self, beds: &mut [i32]) {
        if self.overflowed {
            beds.fill(DRY);
        }
        self.raised.iter().for_each(|raised| beds[raised.cell as usize] = DRY);
        self.forget();
    }

    pub fn forget(&mut self) {
        if self.overflowed {
            *self = Self::default();
        }
        self.raised.clear();
        self.loose.clear();
        (self.top, self.count, self.gave_up) = (i32::MIN, 0, false);
    }
}

impl Flood<'_> {
    /// Backs water up along the old tree, behind those outdated cells that are dammed. It gives up
    /// after `budget` moves.
    pub fn raise(&mut self, outdated: &[u32], within: Range<usize>, mut budget: usize, rising: &mut Rising) {
        let (grid, Rising { top, count, loose, raised, overflowed, gave_up }) = (self.grid, rising);
        let mut offers = vec![Offer { cell: 0, level: 0 }; outdated.len()];
        let mut dams = 0;
        for &cell in outdated {
            note_stale(self.stale, cell as usize);
            let flow = self.flow[cell as usize];
            let level = self.surface[grid.receiver(cell, flow) as usize] + step(flow);
            offers[dams] = Offer { cell, level };
            dams += usize::from((level > self.surface[cell as usize]) & !(self.lakes && self.drains(cell)));
        }
        offers.truncate(dams);
        // The highest water goes first, or a lake would be raised once for each dam below it.
        offers.sort_unstable_by_key(|dam| dam.level);
        let most = self.surface.len() / LISTED;
        while let Some(Offer { cell, level }) = offers.pop() {
            let before = self.surface[cell as usize];
            if level <= before || !within.contains(&(cell as usize)) {
                continue;
            }
            if budget == 0 {
                *gave_up = true;
                break;
            }
            budget -= 1;
            let drowned = self.below(self.surface, cell, level + TOP_STEP) & self.donors(cell);
            (self.surface[cell as usize], *top) = (level, level.max(*top));
            if raised.len() < most {
                raised.push(Offer { cell, level: before });
            } else {
                self.beds[cell as usize] = self.beds[cell as usize].min(before);
            }
            if self.lakes {
                // A cell that was left as it stood may have drained by this one, though it is no donor.
                let others = self.below(self.surface, cell, level + TOP_STEP)
                    & !self.below(self.surface, cell, before + 1);
                for cell in
                    self.patch(cell, others & !drowned).filter(|&cell| within.contains(&(cell as usize)))
                {
                    let flow = self.flow[cell as usize];
                    if erodes(flow) && !self.drains(cell) {
                        let level = self.surface[grid.receiver(cell, flow) as usize] + step(flow);
                        offers.push(Offer { cell, level: level.min(NODATA) });
                    }
                }
            }
            for cell in self.patch(cell, drowned) {
                offers.push(Offer { cell, level: (level + step(self.flow[cell as usize])).min(NODATA) });
            }
        }
        // Beds are seldom in cache, and in a loop of their own their loads overlap.
        for &Offer { cell, level } in &*raised {
            self.beds[cell as usize] = self.beds[cell as usize].min(level);
        }
        *overflowed = raised.len() == most;
        if *gave_up {
            return;
        }
        if *overflowed {
            *raised = Vec::new();
            for cell in within {
                if self.beds[cell] != DRY {
                    self.review(cell as u32, loose);
                    *count += 1;
                }
            }
        } else {
            raised.iter().for_each(|raised| self.review(raised.cell, loose));
            *count = raised.len();
        }
    }

    /// Lists those outdated cells that lie under an earlier flood's water, if it stands too high.
    pub fn review_lakes(&mut self, outdated: &[u32], rising: &mut Rising) {
        let stands_too_high = |&cell: &u32| self.beds[cell as usize] != DRY && self.is_loose(cell);
        rising.loose.extend(outdated.iter().copied().filter(stands_too_high));
    }

    /// Whether a cell stands at least its step above some neighbour. In a lake that is often not its
    /// receiver, which is the steepest neighbour and not the lowest.
    #[inline(always)]
    fn drains(&self, cell: u32) -> bool {
        self.below(self.surface, cell, self.surface[cell as usize] - step(self.flow[cell as usize]) + 1) != 0
    }

    /// Whether a cell stands more than its step above some neighbour.
    #[inline(always)]
    fn is_loose(&self, cell: u32) -> bool {
        self.below(self.surface, cell, self.surface[cell as usize] - step(self.flow[cell as usize])) != 0
    }

    /// Notes that a raised cell has moved, and lists it if it stands higher than it must. Levels only
    /// rise until the lowering, so a cell that is held up now will be then.
    #[inline(always)]
    fn review(&mut self, cell: u32, loose: &mut Vec<u32>) {
        self.note_moved(cell as usize);
        if self.is_loose(cell) {
            loose.push(cell);
        }
    }

    /// Lowers the water from some loose cells on, the lowest first, so that few cells move twice. Each
    /// move spends one of `budget`, and the lowering stops unfinished if that reaches 0.
    pub fn lower(&mut self, loose: impl Iterator<Item = u32>, budget: &mut usize) {
        let from_lowest = |cell: u32| {
            let around = self.patch(cell, NEIGHBOURS).map(|cell| self.surface[cell as usize]);
            Reverse(self.offer_over(around.fold(NODATA, i32::min), cell))
        };
        let mut offers: BinaryHeap<_> = loose.map(from_lowest).collect();
        while *budget > 0
            && let Some(Reverse(Offer { cell, level })) = offers.pop()
        {
            let at = cell as usize;
            if level >= self.surface[at] {
                continue;
            }
            *budget -= 1;
            self.surface[at] = level;
            self.note_moved(at);
            if level == self.beds[at] {
                self.beds[at] = DRY;
            }
            let wet_above = self.below(self.beds, cell, DRY) & !self.below(self.surface, cell, level + 2);
            let around = self.patch(cell, wet_above).map(|cell| self.offer_over(level, cell));
            offers
                .extend(around.filter(|offer| offer.level < self.surface[offer.cell as usize]).map(Reverse));
        }
    }

    /// Notes that a cell and its neighbours must be routed again.
    #[inline(always)]
    fn note_moved(&mut self, cell: usize) {
        for row in [cell - self.grid.stride, cell, cell + self.grid.stride] {
            note_stale(self.stale, row - 1);
            note_stale(self.stale, row + 1);
        }
    }

    /// What the flood equation gives a raised cell, with this level beside it.
    #[inline(always)]
    fn offer_over(&self, level: i32, cell: u32) -> Offer {
        Offer { cell, level: self.beds[cell as usize].max(level + step(self.flow[cell as usize])) }
    }

    /// The cells that some bits of a cell's patch stand for.
    #[inline(always)]
    fn patch(&self, cell: u32, mut bits: u32) -> impl Iterator<Item = u32> + use<> {
        let stride = self.grid.stride as u32;
        std::iter::from_fn(move || {
            let bit = (bits != 0).then_some(bits.trailing_zeros())?;
            bits &= bits - 1;
            Some(cell - stride - 1 + bit / 4 * stride + bit % 4)
        })
    }

    /// The neighbours below a level, as bits of a patch.
    #[inline(always)]
    fn below(&self, levels: &[i32], cell: u32, level: i32) -> u32 {
        let [north, here, south] = self.grid.patch(levels, cell);
        let bits = |row: [i32; 4]| i32x4::from(row).simd_lt(i32x4::splat(level)).to_bitmask();
        (bits(north) | bits(here) << 4 | bits(south) << 8) & NEIGHBOURS
    }

    /// The neighbours that drain to a cell, as bits of a patch.
    #[inline(always)]
    fn donors(&self, cell: u32) -> u32 {
        let [north, here, south] = self.grid.patch(self.flow, cell).map(u32::from_ne_bytes);
        let flow: u8x16 = bytemuck::cast(u32x4::from([north, here, south, 0]));
        (flow & u8x16::splat(DIRECTION_MASK as u8)).simd_eq(u8x16::from(INWARD)).to_bitmask()
    }
}
