//! Accumulation: only the cells that changed receiver move any area.
//!
//! Such a cell's old area leaves everything below its old receiver and joins everything below its
//! new one, both along the new tree. The two paths usually meet within a few steps, and cancel from
//! there on. Those that do not are carried down together, so that no cell is visited twice however
//! many changes lie above it.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::CpuRun;
use super::grid::{Grid, shared};
use super::route::Change;
use crate::erosion::flow::OUTLET;

/// Steps after which two paths that have not met are carried instead.
const MEETING_STEPS: u32 = 24;

/// A wrapping amount to add to a cell and to every cell below it.
#[derive(Clone, Copy)]
struct Parcel {
    cell: u32,
    amount: u32,
}

struct Tree<'a> {
    grid: Grid,
    flow: &'a [u8],
    surface: &'a [i32],
    /// Where a cell may stand in a thread's list of visited cells. It is checked against the list,
    /// so stale words and other threads' words are harmless, and it is never cleared.
    places: &'a [AtomicU32],
}

impl CpuRun {
    pub(super) fn accumulate(&mut self, changes: Vec<Vec<Change>>) {
        let grid = self.grid;
        let span = grid.span();
        // The walls outside the span must stay as they are, and no path goes there.
        let tree = Tree { grid, flow: &self.flow, surface: &self.surface, places: shared(&mut self.ground) };
        let band_len = grid.band_len();
        let leaving = grid.each_band(&mut self.areas, |first, areas| {
            tree.update_band(&changes[(first - span.start) / band_len], first as u32, areas)
        });
        let areas: &[AtomicU32] = shared(&mut self.areas);
        let groups = leaving.chunks(leaving.len().div_ceil(grid.threads())).collect();
        grid.each(groups, |bands: &[Vec<Parcel>]| {
            let everywhere = span.start as u32..span.end as u32;
            tree.carry(bands.iter().flatten().copied(), everywhere, |cell, amount| {
                areas[cell as usize].fetch_add(amount, Relaxed);
            });
        });
    }
}

impl Tree<'_> {
    /// Applies a band's changes within it, and returns what is still to be carried.
    fn update_band(&self, changes: &[Change], first: u32, areas: &mut [u32]) -> Vec<Parcel> {
        let band = first..first + areas.len() as u32;
        let old_areas: Vec<u32> = changes.iter().map(|change| areas[change.place() as usize]).collect();
        let mut add = |cell: u32, amount: u32| {
            let area = &mut areas[(cell - first) as usize];
            *area = area.wrapping_add(amount);
        };
        let mut parcels = Vec::new();
        for (change, area) in changes.iter().zip(old_areas) {
            let cell = first + change.place();
            let joins = Parcel { cell: self.receiver(cell), amount: area };
            let leaves = Parcel {
                cell: self.grid.receiver(cell, change.old_direction()),
                amount: area.wrapping_neg(),
            };
            if change.old_direction() < OUTLET {
                parcels.extend(self.meet(joins, leaves, &band, &mut add).into_iter().flatten());
            } else {
                parcels.push(joins);
            }
        }
        self.carry(parcels.into_iter(), band, add)
    }

    #[inline(always)]
    fn receiver(&self, cell: u32) -> u32 {
        self.grid.receiver(cell, self.flow[cell as usize])
    }

    /// Steps the higher of two opposite parcels until they meet, or returns both if they do not.
    #[inline(always)]
    fn meet(
        &self,
        mut a: Parcel,
        mut b: Parcel,
        within: &Range<u32>,
        add: &mut impl FnMut(u32, u32),
    ) -> Option<[Parcel; 2]> {
        for _ in 0..MEETING_STEPS {
            let b_is_higher = self.surface[b.cell as usize] > self.surface[a.cell as usize];
            (a, b) = select_unpredictable(b_is_higher, (b, a), (a, b));
            let next = self.receiver(a.cell);
            if next == a.cell || !within.contains(&a.cell) {
                break;
            }
            add(a.cell, a.amount);
            a.cell = next;
            if a.cell == b.cell {
                return None;
            }
        }
        Some([a, b])
    }

    /// Carries parcels down to the outlets, and returns those that leave `within` on the way.
    ///
    /// Each parcel's path is traced until it joins an earlier one. Later paths flow only into
    /// earlier ones, so adding them up in reverse finishes each path before it is needed.
    fn carry(
        &self,
        parcels: impl Iterator<Item = Parcel>,
        within: Range<u32>,
        mut add: impl FnMut(u32, u32),
    ) -> Vec<Parcel> {
        enum End {
            Outlet,
            Joins(u32),
            Leaves(u32),
        }
        let mut leaving = Vec::new();
        // Each visited cell, with the amount that joins its path there.
        let mut visited: Vec<Parcel> = Vec::new();
        let mut paths = Vec::new();
        for parcel in parcels {
            let (start, mut cell) = (visited.len(), parcel.cell);
            let end = loop {
                if !within.contains(&cell) {
                    break End::Leaves(cell);
                }
                let place = &self.places[cell as usize];
                let seen = place.load(Relaxed);
                if visited.get(seen as usize).is_some_and(|visit| visit.cell == cell) {
                    break End::Joins(seen);
                }
                place.store(visited.len() as u32, Relaxed);
                visited.push(Parcel { cell, amount: 0 });
                let next = self.receiver(cell);
                if next == cell {
                    break End::Outlet;
                }
                cell = next;
            };
            paths.push((start as u32, parcel.amount, end));
        }
        for (start, mut amount, end) in paths.into_iter().rev() {
            for visit in visited.drain(start as usize..) {
                amount = amount.wrapping_add(visit.amount);
                if amount != 0 {
                    add(visit.cell, amount);
                }
            }
            match end {
                End::Joins(place) => {
                    let joining = &mut visited[place as usize].amount;
                    *joining = joining.wrapping_add(amount);
                }
                End::Leaves(cell) if amount != 0 => leaving.push(Parcel { cell, amount }),
                End::Leaves(_) | End::Outlet => {}
            }
        }
        leaving
    }
}
