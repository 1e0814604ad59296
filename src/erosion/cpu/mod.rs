//! The CPU back end: one vectorised sweep a pass over every cell, and sparse updates for the rest.
//!
//! Little changes between passes, so the flood starts from the last pass's drainage tree, and only
//! the cells that change receiver touch the areas. The grid is cut into bands that stay in cache,
//! and each thread keeps to a stripe of them.

mod accumulate;
mod bands;
mod carry;
mod cells;
mod clock;
mod creep;
mod flood;
mod flood_tiles;
mod grid;
mod incise;
mod link;
mod marks;
mod meet;
mod route;
mod sweep;
mod travel;
mod uplift;
mod walk;
mod water;

use std::iter::repeat_with;
use std::sync::Mutex;

use self::cells::Cells;
use self::clock::Clock;
use self::grid::{BLOCK, Grid, direction, erodes};
use self::link::Link;
use self::marks::mark;
use self::meet::Moves;
use self::sweep::{Band, Scratch, Then};
use self::travel::TravelTimes;
use self::water::{DRY, Rising};
use super::flow::{CRAG_SHIFT, OUTSIDE};
use super::model::too_high;
use super::run::check_open;
use super::{Model, Region, Run, Snapshot, Stage, Work};
use crate::Result;
use crate::fixed::NODATA;
use crate::raster::check_memory;

/// Bytes a cell of a run's arrays, without maps or a slope limit.
const RUNNING_BYTES: usize = 17;

/// Those of the arrays that it keeps to the end, and of the region that it then hands out.
const ENDING_BYTES: usize = 18;

/// A run on the CPU, on the threads of the current rayon pool.
pub struct CpuRun {
    model: Model,
    grid: Grid,
    heights: Cells<i32>,
    /// No height is above this.
    ceiling: i32,
    /// Where a sweep writes the next heights.
    spare: Cells<i32>,
    /// The ground under each cell that the last flood raised, or [`DRY`].
    beds: Cells<i32>,
    /// Whether more beds are wet than `bands` and `seams` list.
    awash: bool,
    /// Each cell's direction and flood step: see [`grid`].
    flow: Cells<u8>,
    links: Cells<Link>,
    /// A mark for each block that must be routed again.
    stale: Vec<u8>,
    /// The model's factors on the grid, or nothing.
    factors: Cells<u32>,
    /// With factors, the flooded heights without this pass's uplift.
    unlifted: Cells<i32>,
    /// What varies each cell's slope limit, if there is one.
    crags: Cells<u8>,
    travel_times: TravelTimes,
    bands: Vec<Band>,
    seams: Rising,
    /// One for each stripe.
    moves: Vec<Moves>,
    /// One for each thread.
    scratch: Vec<Mutex<Scratch>>,
    /// Whether a cell that erodes lies on the border.
    walled: bool,
    /// Whether `flow` is a tree that drains to the present outlets.
    routed: bool,
    /// Whether the last pass's incision and creep still wait, to share a sweep with the next flood.
    unworn: bool,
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
        let (maps, crags) = (usize::from(model.factors.is_some()), usize::from(model.rates.slide > 0));
        check_memory(model.size(), ENDING_BYTES.max(RUNNING_BYTES + 8 * maps + crags))?;
        let grid = Grid::new(model.size(), threads);
        let at_once = if grid.threads == 1 { 1 } else { rayon::current_num_threads().min(grid.band_count()) };
        let mut run = Self {
            model: model.clone(),
            grid,
            heights: grid.pad(NODATA, |x, y| model.start[(x, y)]),
            ceiling: i32::MAX,
            spare: grid.pad(NODATA, |_, _| NODATA),
            beds: Cells::zeroed(grid.len()),
            awash: false,
            flow: Cells::default(),
            links: Cells::default(),
            stale: vec![mark(false); grid.len() / BLOCK],
            factors: Cells::default(),
            unlifted: Cells::default(),
            crags: Cells::default(),
            travel_times: TravelTimes::new(&model.travel_times),
            bands: repeat_with(Band::default).take(grid.band_count()).collect(),
            seams: Rising::default(),
            moves: repeat_with(Moves::default).take(grid.threads).collect(),
            scratch: repeat_with(|| Mutex::new(Scratch::new(&grid))).take(at_once).collect(),
            walled: true,
            routed: false,
            unworn: false,
            pass: 0,
            settled: false,
            failed: false,
            clock: Clock::start(),
        };
        run.load_maps();
        run.forget_drainage();
        Ok(run)
    }

    fn load_maps(&mut self) {
        let factors = self.model.factors.as_ref();
        self.factors = factors.map_or(Cells::default(), |factors| self.grid.pad(0, |x, y| factors[(x, y)]));
        self.unlifted = Cells::zeroed(self.factors.len());
        let rates = self.model.rates;
        let crag = |x, y| (rates.cell_bits(x, y) >> CRAG_SHIFT) as u8;
        self.crags = if rates.slide > 0 { self.grid.pad(0, crag) } else { Cells::default() };
    }

    fn forget_drainage(&mut self) {
        let model = &self.model;
        self.flow = self.grid.pad(OUTSIDE, |x, y| model.unrouted_flow(x, y) as u8);
        self.links = self.grid.pad(Link::alone(OUTSIDE), |x, y| Link::alone(model.roles[(x, y)]));
        let (width, height) = model.size();
        let border = (0..width).flat_map(|x| [(x, 0), (x, height - 1)]);
        let mut border = border.chain((0..height).flat_map(|y| [(0, y), (width - 1, y)]));
        self.walled = border.any(|cell| erodes(model.roles[cell]));
        self.routed = false;
        self.bands.fill_with(Band::default);
        self.dry_everywhere();
    }

    /// Runs some work on the clock, and on the pool if it will fork.
    fn timed<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        self.clock.restart();
        { self.grid }.in_pool(|| work(self))
    }

    /// Ends the last pass, and takes the next as far as its areas.
    fn drain(&mut self, then: Then) -> Result<()> {
        self.dry();
        self.clock.lap(Stage::Flood);
        self.wear(then);
        if then == Then::LiftAndFlood {
            self.ceiling = self.ceiling.saturating_add(self.model.rates.top_uplift);
        }
        if self.routed {
            self.finish_flood();
        } else {
            self.flood_from_outlets();
        }
        self.failed = !self.is_in_range();
        self.clock.lap(Stage::Flood);
        if self.failed {
            return Err(too_high(self.pass));
        }
        self.route_and_accumulate();
        self.routed = true;
        Ok(())
    }

    fn region(&self) -> Region {
        Region {
            cell_m: self.model.cell_m,
            heights: self.grid.unpad(&self.heights, |height| height),
            receivers: self.grid.unpad(&self.flow, direction),
            areas: self.grid.unpad(&self.links, Link::full_area),
        }
    }

    /// Brings the heights up to the end of the last pass.
    fn catch_up(&mut self) {
        if self.unworn {
            self.timed(|run| run.wear(Then::Stop));
        }
    }
}

impl Run for CpuRun {
    fn pass(&self) -> u32 {
        self.pass
    }

    fn advance(&mut self, passes: u32) -> Result<()> {
        check_open(self.settled || self.failed)?;
        self.timed(|run| {
            for _ in 0..passes {
                run.drain(Then::LiftAndFlood)?;
                run.note_unlifted();
                (run.pass, run.unworn) = (run.pass + 1, true);
            }
            Ok(())
        })
    }

    fn repaint(&mut self, model: &Model) -> Result<()> {
        check_open(self.settled || self.failed)?;
        model.check_replaces(&self.model)?;
        self.catch_up();
        let keeps_drainage = model.drains_like(&self.model);
        self.model = model.clone();
        self.travel_times = TravelTimes::new(&model.travel_times);
        self.load_maps();
        if !keeps_drainage {
            self.forget_drainage();
        }
        Ok(())
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        check_open(self.failed)?;
        self.catch_up();
        Ok(Snapshot { region: self.region(), flooded: self.grid.unpad(&self.beds, |bed| bed != DRY) })
    }

    fn settle(&mut self) -> Result<()> {
        check_open(self.failed)?;
        if !self.settled {
            self.timed(|run| run.drain(Then::Flood))?;
            self.settled = true;
        }
        Ok(())
    }

    fn into_region(mut self: Box<Self>) -> Result<Region> {
        self.settle()?;
        (self.spare, self.beds, self.factors, self.unlifted, self.crags) = Default::default();
        Ok(self.region())
    }

    fn work(&self) -> Work {
        Work { stage_seconds: Some(self.clock.seconds), ..Work::default() }
    }
}
