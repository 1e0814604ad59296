//! The CPU back end: vectorised sweeps over every cell, and sparse updates of the drainage.
//!
//! The grid is cut into bands that stay in cache, and each thread keeps to a stripe of them.

mod bands;
mod cells;
mod clock;
mod context;
mod drainage;
mod grid;
pub(super) mod marks;
mod sweep;
mod travel;
pub(super) mod walk;

use std::iter::repeat_with;
use std::sync::Mutex;
use std::sync::atomic::AtomicI64;

use self::cells::Cells;
use self::clock::Clock;
pub(super) use self::context::{Context, Window, WindowMut};
pub(super) use self::drainage::Link;
use self::drainage::{DRY, Drainage};
use self::grid::direction;
pub(super) use self::grid::{Grid, downstream, erodes, from_donors};
use self::sweep::Scratch;
use self::travel::TravelTimes;
use super::model::{Task, too_high};
use super::plot::Engine;
use super::readout::Readout;
use super::run::check_open;
use super::{Budget, Field, Model, Region, Run, Snapshot, Work};
use crate::fixed::NODATA;
use crate::raster::check_memory;
use crate::{Raster, Result};

/// Bytes a cell of the drainage's arrays and the spare one.
const RUNNING_BYTES: usize = 17;

/// Those of the arrays that a run keeps to the end, and of the region that it then hands out.
const ENDING_BYTES: usize = 18;

/// A run on the CPU, on the threads of the current rayon pool.
pub struct CpuRun {
    model: Model,
    grid: Grid,
    drainage: Drainage,
    /// Each field's words, or nothing if it is off or the drainage holds it.
    fields: [Cells<i32>; Field::COUNT],
    /// Where a sweep writes.
    spare: Cells<i32>,
    /// Stands in for a field that is off. Pages that are never written take no memory.
    zeros: Vec<i32>,
    travel_times: TravelTimes,
    /// The sediment that has left, and the uplift less subsidence.
    exported: AtomicI64,
    risen: i128,
    /// One for each thread.
    scratch: Vec<Mutex<Scratch>>,
    /// Whether the last pass's steps after drainage still wait, to share a sweep with the next flood.
    steps_pending: bool,
    pass: u32,
    settled: bool,
    failed: bool,
    clock: Clock,
}

impl CpuRun {
    /// A run at pass 0, which uses as many threads as its size pays for. It is refused if the system
    /// will not grant its memory.
    pub fn new(model: &Model) -> Result<Self> {
        Self::on_threads(model, rayon::current_num_threads())
    }

    /// A run that shares its work among at most some threads. One suits many runs side by side.
    pub fn on_threads(model: &Model, threads: usize) -> Result<Self> {
        let arrays = Field::ALL.into_iter().filter(|&field| has_array(model, field)).count();
        let running_bytes = RUNNING_BYTES + 4 * arrays + 2 * usize::from(model.routing.wanders());
        check_memory(model.size(), ENDING_BYTES.max(running_bytes))?;
        let grid = Grid::new(model.size(), model.plot.wraps, threads);
        let at_once = if grid.threads == 1 { 1 } else { rayon::current_num_threads().min(grid.band_count()) };
        let start = || grid.pad(NODATA, |x, y| model.start[(x, y)]);
        let mut run = Self {
            model: model.clone(),
            grid,
            drainage: Drainage::new(grid, model, start()),
            fields: Default::default(),
            spare: grid.pad(NODATA, |_, _| NODATA),
            zeros: vec![0; grid.len()],
            travel_times: TravelTimes::new(&model.travel_times),
            exported: AtomicI64::new(0),
            risen: 0,
            scratch: repeat_with(|| Mutex::new(Scratch::new(&grid))).take(at_once).collect(),
            steps_pending: false,
            pass: 0,
            settled: false,
            failed: false,
            clock: Clock::start(),
        };
        if model.routing.lakes {
            run.fields[Field::Height as usize] = start();
        }
        if model.writes(Field::Datum) {
            run.fields[Field::Datum as usize] = start();
        }
        run.load_fields(None);
        Ok(run)
    }

    /// Takes the model's own words of each field that it has. A field that steps write keeps its values.
    fn load_fields(&mut self, earlier: Option<&Model>) {
        for (field, cells) in Field::ALL.into_iter().zip(&mut self.fields) {
            if let Some(words) = self.model.new_words(field, earlier) {
                *cells = self.grid.pad(0, |x, y| words[(x, y)]);
            } else if !has_array(&self.model, field) {
                *cells = Cells::default();
            } else if cells.is_empty() {
                *cells = Cells::zeroed(self.grid.len());
            }
        }
    }

    /// Runs some work on the clock, and on the pool if it will fork.
    fn timed<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        self.clock.restart();
        { self.grid }.in_pool(|| work(self))
    }

    /// Does some tasks, and then floods, routes and accumulates.
    fn drain_after(&mut self, tasks: &[Task]) -> Result<()> {
        let lakes = self.model.routing.lakes;
        self.sweep_through(tasks, self.drainage.routed && !lakes);
        if lakes {
            self.drainage.begin_over(&self.fields[Field::Height as usize], &mut self.clock);
        }
        self.drainage.ceiling = self.drainage.ceiling.saturating_add(self.model.most_gain());
        self.failed = !self.drainage.finish(&self.fields[Field::Rain as usize], &mut self.clock);
        if self.failed { Err(too_high(self.pass)) } else { Ok(()) }
    }

    /// The steps that the last pass left, which the caller must now do.
    fn take_pending(&mut self) -> Vec<Task> {
        if std::mem::take(&mut self.steps_pending) { self.model.tasks[1].clone() } else { Vec::new() }
    }

    /// Brings the fields up to the end of the last pass.
    fn catch_up(&mut self) {
        let pending = self.take_pending();
        self.timed(|run| run.sweep_through(&pending, false));
    }

    /// The ground as it stands.
    pub(super) fn heights(&mut self) -> Raster<i32> {
        self.catch_up();
        self.grid.unpad(self.ground(), |height| height)
    }

    fn ground(&self) -> &[i32] {
        if self.model.routing.lakes { &self.fields[Field::Height as usize] } else { &self.drainage.surface }
    }

    /// Copies out the state. A run that `ends` frees what it has copied, to make room for the rest.
    fn readout(&mut self, ends: bool) -> Readout {
        let (grid, lakes) = (self.grid, self.model.routing.lakes);
        let sums = match self.model.words(Field::Rain) {
            Some(_) => grid.unpad(&self.drainage.links, Link::area),
            None => grid.unpad(&self.drainage.links, Link::full_area),
        };
        if ends {
            self.drainage.links = Cells::default();
        }
        let (heights, receivers) = (self.heights(), grid.unpad(&self.drainage.flow, direction));
        let (surface, beds, ground) = (&self.drainage.surface[..], &self.drainage.beds[..], self.ground());
        let depths_in = |y, row: &mut [i32]| {
            for (depth, at) in row.iter_mut().zip(grid.home_of((0, y))..) {
                let bed = if lakes { ground[at] } else { beds[at] };
                *depth = if beds[at] == DRY { 0 } else { surface[at] - bed };
            }
        };
        let needs_depths = self.model.needs_depths(self.settled, &heights, &receivers);
        let depths = needs_depths.then(|| Raster::from_rows(heights.width(), heights.height(), depths_in));
        let words = |field: Field| (field, grid.unpad(&self.fields[field as usize], |word| word));
        Readout { heights, receivers, sums, depths, states: self.model.other_states().map(words).collect() }
    }

    /// Settles, and copies out the state.
    pub(super) fn into_readout(mut self) -> Result<Readout> {
        self.settle()?;
        self.spare = Cells::default();
        let is_read =
            |field: Field| field == Field::Height || self.model.other_states().any(|state| state == field);
        for field in Field::ALL.into_iter().filter(|&field| !is_read(field)) {
            self.fields[field as usize] = Cells::default();
        }
        Ok(self.readout(true))
    }
}

/// Whether a run keeps an array for a field, besides the drainage's.
fn has_array(model: &Model, field: Field) -> bool {
    match field {
        Field::Height => model.routing.lakes,
        _ => model.is_on(field),
    }
}

impl Engine for CpuRun {
    fn model(&self) -> &Model {
        &self.model
    }

    fn passes_done(&self) -> u32 {
        self.pass
    }

    fn load(&mut self, model: &Model) -> Result<()> {
        self.catch_up();
        if !model.drains_like(&self.model) {
            self.drainage = Drainage::new(self.grid, model, std::mem::take(&mut self.drainage.surface));
        }
        let (width, heights) = (model.size().0, &mut self.fields[Field::Height as usize]);
        for (cell, level) in model.moved_outlets(&self.model) {
            heights[self.grid.home_of((cell % width, cell / width))] = level;
        }
        if model.routing.lakes {
            self.drainage.torus.copy_across(heights);
        }
        (self.drainage.routing, self.drainage.ceiling) = (model.routing, i32::MAX);
        self.travel_times = TravelTimes::new(&model.travel_times);
        let earlier = std::mem::replace(&mut self.model, model.clone());
        self.load_fields(Some(&earlier));
        Ok(())
    }

    fn step(&mut self, passes: u32) -> Result<()> {
        let [before, after] = &*self.model.tasks;
        let between = [&after[..], before].concat();
        let starts_at = after.len();
        self.timed(|run| {
            for _ in 0..passes {
                run.drain_after(&between[if run.steps_pending { 0 } else { starts_at }..])?;
                (run.pass, run.steps_pending) = (run.pass + 1, true);
            }
            Ok(())
        })
    }

    fn words(&mut self, field: Field) -> Result<Raster<i32>> {
        self.catch_up();
        let cells = if field == Field::Height { self.ground() } else { &self.fields[field as usize] };
        Ok(self.grid.unpad(cells, |word| word))
    }

    fn exported(&mut self) -> i64 {
        *self.exported.get_mut()
    }

    fn risen(&mut self) -> &mut i128 {
        &mut self.risen
    }
}

impl Run for CpuRun {
    fn pass(&self) -> u32 {
        self.pass
    }

    fn advance(&mut self, passes: u32) -> Result<()> {
        check_open(self.settled || self.failed)?;
        self.advance_through_eras(passes)
    }

    fn repaint(&mut self, model: &Model) -> Result<()> {
        check_open(self.settled || self.failed)?;
        self.repaint_in_era(model)
    }

    fn budget(&mut self) -> Result<Option<Budget>> {
        check_open(self.failed)?;
        self.sediment_budget()
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        check_open(self.failed)?;
        self.catch_up();
        let flooded = self.grid.unpad(&self.drainage.beds, |bed| bed != DRY);
        let readout = self.readout(false);
        Ok(Snapshot { region: self.model.region(readout), flooded: flooded.trimmed(self.model.margin()) })
    }

    fn settle(&mut self) -> Result<()> {
        check_open(self.failed)?;
        if !self.settled {
            let pending = self.take_pending();
            self.timed(|run| run.drain_after(&pending))?;
            self.settled = true;
        }
        Ok(())
    }

    fn into_region(self: Box<Self>) -> Result<Region> {
        let model = self.model.clone();
        Ok(model.region(self.into_readout()?))
    }

    fn work(&self) -> Work {
        Work { stage_seconds: Some(self.clock.seconds), ..Work::default() }
    }
}
