//! Accumulation: only the cells that changed receiver move any area.
//!
//! Such a cell's old area leaves everything below its old receiver and joins everything below its
//! new one, both along the new tree. The two paths usually meet within a few steps, and cancel from
//! there on. Those that do not are carried down together, so that no cell is visited twice however
//! many changes lie above it.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::CpuRun;
use super::grid::{Grid, shared, warm};
use super::route::{Change, route_band};
use crate::erosion::flow::OUTLET;

/// Steps after which two paths that have not met are carried instead.
const MEETING_STEPS: u32 = 32;

/// With fewer changes than one in this many cells, fetching all of a band's areas does not pay.
const SPARSE: usize = 256;

/// Threads each trace the trunk rivers again, so each needs this many parcels to be worth it.
const PARCELS_A_THREAD: usize = 2000;

/// Pairs that step together: few enough that their cells stay in cache.
const MEETING_PAIRS: usize = 512;

/// A wrapping amount to add to a cell and to every cell below it.
#[derive(Clone, Copy)]
struct Parcel {
    cell: u32,
    amount: u32,
}

/// A parcel, and the cell from which the same amount is taken away.
#[derive(Clone, Copy)]
struct Pair {
    joins: Parcel,
    leaves: u32,
}

impl Pair {
    fn parcels(&self) -> [Parcel; 2] {
        [self.joins, Parcel { cell: self.leaves, amount: self.joins.amount.wrapping_neg() }]
    }
}

struct Tree<'a> {
    grid: Grid,
    /// The flow bytes of the cells from `first` on. Walks stop at the end of them.
    flow: &'a [u8],
    first: u32,
    surface: &'a [i32],
    /// Where a cell may stand in a thread's list of visited cells. It is checked against the list,
    /// so stale words and other threads' words are harmless, and it is never cleared.
    places: &'a [AtomicU32],
}

impl CpuRun {
    /// Routes each band and updates its areas while it is in cache. Gives routing's share of the time.
    pub(super) fn route_and_accumulate(&mut self) -> f64 {
        let (grid, surface, places) = (self.grid, &self.surface[..], shared(&mut self.ground));
        let started = Instant::now();
        let bands = grid.bands(&mut self.flow).zip(grid.bands(&mut self.areas)).collect();
        let updated = grid.each(bands, |((first, flow), (_, areas))| {
            let began = Instant::now();
            let changes = route_band(&grid, surface, first, flow);
            let routing = began.elapsed();
            (Tree { grid, flow, first: first as u32, surface, places }.update_band(&changes, areas), routing)
        });
        let (leaving, routing): (Vec<_>, Vec<Duration>) = updated.into_iter().unzip();
        let tree = Tree { grid, flow: &self.flow, first: 0, surface, places };
        let threads = grid.threads().min(leaving.iter().map(Vec::len).sum::<usize>() / PARCELS_A_THREAD);
        if threads > 1 {
            let areas: &[AtomicU32] = shared(&mut self.areas);
            let groups = leaving.chunks(leaving.len().div_ceil(threads)).collect();
            grid.each(groups, |bands: &[Vec<Parcel>]| {
                let add = |cell: u32, amount| _ = areas[cell as usize].fetch_add(amount, Relaxed);
                tree.carry(bands.iter().flatten().copied(), add);
            });
        } else {
            tree.carry(leaving.into_iter().flatten(), adding_to(0, &mut self.areas));
        }
        let routing = routing.iter().sum::<Duration>().as_secs_f64() / grid.threads() as f64;
        (routing / started.elapsed().as_secs_f64()).clamp(0.0, 1.0)
    }
}

/// Adds to the areas of the cells from `first` on.
fn adding_to(first: u32, areas: &mut [u32]) -> impl FnMut(u32, u32) {
    move |cell, amount| {
        let area = &mut areas[(cell - first) as usize];
        *area = area.wrapping_add(amount);
    }
}

impl Tree<'_> {
    /// Applies a band's changes within it, and returns what is still to be carried.
    fn update_band(&self, changes: &[Change], areas: &mut [u32]) -> Vec<Parcel> {
        if changes.len() > areas.len() / SPARSE {
            warm(areas);
        }
        let (mut pairs, mut parcels) = (Vec::with_capacity(changes.len()), Vec::new());
        for change in changes {
            let (cell, area) = (self.first + change.place(), areas[change.place() as usize]);
            let joins =
                Parcel { cell: self.grid.receiver(cell, self.flow[change.place() as usize]), amount: area };
            if change.old_direction() < OUTLET {
                pairs.push(Pair { joins, leaves: self.grid.receiver(cell, change.old_direction()) });
            } else {
                parcels.push(joins);
            }
        }
        let mut add = adding_to(self.first, areas);
        for pairs in pairs.chunks_mut(MEETING_PAIRS) {
            self.meet(pairs, &mut parcels, &mut add);
        }
        self.carry(parcels.into_iter(), add)
    }

    /// A cell's receiver, itself at an outlet, or `None` beyond the flow bytes.
    #[inline(always)]
    fn receiver(&self, cell: u32) -> Option<u32> {
        Some(self.grid.receiver(cell, *self.flow.get(cell.wrapping_sub(self.first) as usize)?))
    }

    /// Steps the higher end of each pair until they meet, and makes parcels of those that do not.
    /// All pairs take one step a round, so that no step waits for the one before.
    #[inline(always)]
    fn meet(&self, mut pairs: &mut [Pair], parcels: &mut Vec<Parcel>, add: &mut impl FnMut(u32, u32)) {
        for _ in 0..MEETING_STEPS {
            let mut kept = 0;
            for i in 0..pairs.len() {
                let Pair { joins, leaves } = pairs[i];
                let swaps = self.surface[leaves as usize] > self.surface[joins.cell as usize];
                let higher = select_unpredictable(swaps, leaves, joins.cell);
                let amount = select_unpredictable(swaps, joins.amount.wrapping_neg(), joins.amount);
                let lower = leaves ^ joins.cell ^ higher;
                let Some(next) = self.receiver(higher).filter(|&next| next != higher) else {
                    parcels.extend(pairs[i].parcels());
                    continue;
                };
                add(higher, amount);
                pairs[kept] = Pair { joins: Parcel { cell: next, amount }, leaves: lower };
                kept += usize::from(next != lower);
            }
            pairs = &mut pairs[..kept];
        }
        parcels.extend(pairs.iter().flat_map(Pair::parcels));
    }

    /// Carries parcels down to the outlets, and returns those that leave the flow bytes on the way.
    ///
    /// Each parcel's path is traced until it joins an earlier one. Later paths flow only into
    /// earlier ones, so adding them up in reverse finishes each path before it is needed.
    fn carry(&self, parcels: impl Iterator<Item = Parcel>, mut add: impl FnMut(u32, u32)) -> Vec<Parcel> {
        enum End {
            Outlet,
            Joins(u32),
            Leaves(u32),
        }
        let mut leaving = Vec::new();
        // Each visited cell, with the amount that joins its path there.
        let mut visited: Vec<Parcel> = Vec::with_capacity(2 * parcels.size_hint().0);
        let mut paths = Vec::with_capacity(parcels.size_hint().0);
        for parcel in parcels {
            let (start, mut cell) = (visited.len(), parcel.cell);
            let end = loop {
                let Some(next) = self.receiver(cell) else { break End::Leaves(cell) };
                let place = &self.places[cell as usize];
                let seen = place.load(Relaxed);
                if visited.get(seen as usize).is_some_and(|visit| visit.cell == cell) {
                    break End::Joins(seen);
                }
                place.store(visited.len() as u32, Relaxed);
                visited.push(Parcel { cell, amount: 0 });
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
