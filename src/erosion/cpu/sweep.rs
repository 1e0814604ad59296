//! Sweeps: several steps of a pass, done band by band while each band is in cache.
//!
//! Steps in a row that write one field share a sweep. A stencil needs more rows than it gives, so the
//! steps before it also work out a halo, in the thread's scratch. Where depressions fill, a pass's last
//! sweep begins the next flood too.

use std::iter::repeat_with;
use std::sync::{Mutex, MutexGuard, TryLockError};

use super::cells::Cells;
use super::clock::Clock;
use super::drainage::{BandFlood, Unchanged};
use super::{Context, CpuRun, Grid, Window, WindowMut};
use crate::erosion::Field;
use crate::erosion::model::Task;
use crate::erosion::process::Cpu;

/// The most rows of halo in a sweep. More would spend longer on halos than they save.
const HALO_ROWS: usize = 7;

/// A thread's own space.
#[repr(align(128))]
pub struct Scratch([Cells<i32>; 2]);

impl Scratch {
    pub fn new(grid: &Grid) -> Self {
        let len = grid.len().min(grid.band_len + 2 * HALO_ROWS * grid.reach);
        Self([Cells::zeroed(len), Cells::zeroed(len)])
    }
}

/// Scratch that no other thread holds: a stripe's own if it is free, since that is in its core's cache.
fn borrow(scratch: &[Mutex<Scratch>], stripe: usize) -> MutexGuard<'_, Scratch> {
    let free = scratch.iter().cycle().skip(stripe).find_map(|scratch| match scratch.try_lock() {
        Err(TryLockError::WouldBlock) => None,
        taken => Some(taken.expect("a sweep does not panic")),
    });
    free.expect("a cycle has no end")
}

/// The rows that the first of some tasks must give beyond a band, for the others to fill the band.
fn halo_rows(tasks: &[Task]) -> usize {
    tasks.iter().skip(1).map(|task| task.reach).sum()
}

impl CpuRun {
    /// Does some tasks in as few sweeps as will hold them. With `then_floods`, each band goes on to begin
    /// a flood of the heights.
    pub(super) fn sweep_through(&mut self, mut tasks: &[Task], then_floods: bool) {
        while let Some(first) = tasks.first() {
            let field = first.kernel().writes;
            let fits = |&len: &usize| {
                tasks[len - 1].kernel().writes == field && halo_rows(&tasks[..len]) <= HALO_ROWS
            };
            let (shared, rest) = tasks.split_at((1..=tasks.len()).take_while(fits).count());
            if rest.is_empty() && field == Field::Height {
                return self.sweep(field, shared, then_floods);
            }
            self.sweep(field, shared, false);
            tasks = rest;
        }
        if then_floods {
            self.sweep(Field::Height, &[], true);
        }
    }

    fn sweep(&mut self, written: Field, tasks: &[Task], then_floods: bool) {
        let (grid, drainage) = (&self.grid, &mut self.drainage);
        let (routing, walled, torus) =
            (drainage.routing, drainage.walled, std::mem::take(&mut drainage.torus));
        let (mut floods, mut beds) = (None, &[][..]);
        let Unchanged { surface, flow, links } = if then_floods {
            let (unchanged, each_band) = drainage.band_floods();
            floods = Some(each_band);
            unchanged
        } else {
            beds = &drainage.beds;
            Unchanged { surface: &drainage.surface, flow: &drainage.flow, links: &drainage.links }
        };
        let mut fields = self.fields.each_ref().map(|cells| &cells[..]);
        fields[Field::Surface as usize] = surface;
        if !routing.lakes {
            fields[Field::Height as usize] = surface;
        }
        let (travel_times, plans, scratch) = (&self.travel_times, &self.model.plans[..], &self.scratch[..]);
        let context = Context {
            grid,
            reach: 0,
            routing,
            flow,
            links,
            beds,
            walled,
            pass: self.pass,
            homes: &torus.homes,
            band: (0, 0),
            exported: &self.exported,
            zeros: &self.zeros,
            rates: &[],
            fields: &fields,
            travel_times,
        };
        let floods = repeat_with(move || floods.as_mut().and_then(Iterator::next));
        let clocks = grid.each(
            grid.bands(&mut self.spare).zip(floods),
            |((first, cells), flood): (_, Option<BandFlood>)| {
                let mut clock = Clock::start();
                let context = Context { band: (first, first + cells.len()), ..context };
                let steps = tasks.iter().map(|task| {
                    (task, Context { reach: task.reach, rates: &plans[task.process].rates, ..context })
                });
                let mut scratch = borrow(scratch, first / grid.stripe_len());
                band(steps, context.field(written), WindowMut { first, cells }, &mut scratch, &mut clock);
                if let Some(flood) = flood {
                    flood.begin(cells, &mut clock);
                }
                clock
            },
        );
        self.clock.lap_like(&clocks);
        torus.copy_across(&mut self.spare);
        self.drainage.torus = torus;
        let is_surface = written == Field::Height && !routing.lakes;
        let home = if is_surface { &mut self.drainage.surface } else { &mut self.fields[written as usize] };
        std::mem::swap(home, &mut self.spare);
    }
}

/// Takes one band of a field through some steps. `whole` holds the field before the first.
fn band<'a>(
    steps: impl Iterator<Item = (&'a Task, Context<'a>)> + Clone,
    whole: &[i32],
    band: WindowMut,
    scratch: &mut Scratch,
    clock: &mut Clock,
) {
    /// Where the field's latest values for the band and its halo are.
    enum Latest {
        Whole,
        Scratch(std::ops::Range<usize>),
        Band,
    }
    let is_stencil = |(task, _): &(&Task, _)| matches!(task.kernel().cpu, Cpu::Stencil(_));
    let mut stencils_left = steps.clone().filter(is_stencil).count();
    let mut halo_rows: usize = steps.clone().map(|(task, _)| task.reach).sum();
    let (Scratch([source, target]), mut latest) = (scratch, Latest::Whole);
    let (mut source, mut target, cells) = (&mut source[..], &mut target[..], band.range());
    for (task, context) in steps {
        halo_rows -= task.reach;
        stencils_left -= usize::from(is_stencil(&(task, context)));
        let needed = context.grid.with_halo(&cells, halo_rows);
        match (&task.kernel().cpu, &latest) {
            (Cpu::Point(change), Latest::Band) => change(&context, WindowMut { cells: band.cells, ..band }),
            (Cpu::Point(change), Latest::Scratch(held)) => {
                change(&context, WindowMut { first: held.start, cells: &mut source[..held.len()] });
            }
            (kernel, _) => {
                let before = match &latest {
                    Latest::Scratch(held) => Window { first: held.start, cells: &source[..held.len()] },
                    _ => Window { first: 0, cells: whole },
                };
                let cells = if stencils_left == 0 { &mut *band.cells } else { &mut target[..needed.len()] };
                let after = WindowMut { first: needed.start, cells };
                match kernel {
                    Cpu::Stencil(write) => write(&context, before, after),
                    Cpu::Point(change) => {
                        after.cells.copy_from_slice(&whole[needed.clone()]);
                        change(&context, after);
                    }
                }
                latest = if stencils_left == 0 { Latest::Band } else { Latest::Scratch(needed) };
                (source, target) = (target, source);
            }
        }
        clock.lap(task.stage());
    }
    if let Latest::Whole = latest {
        band.cells.copy_from_slice(&whole[cells]);
    }
}
