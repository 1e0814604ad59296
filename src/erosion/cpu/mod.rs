//! The CPU back end: vectorised stencils over every cell, and sparse updates for the rest.
//!
//! Little changes between passes, so the flood starts from the last pass's drainage tree, and only
//! the cells that change receiver touch the areas. Large grids are cut into bands for the threads.

mod accumulate;
mod cells;
mod creep;
mod flood;
mod flood_tiles;
mod grid;
mod incise;
mod route;
mod uplift;

use std::time::Instant;

use self::cells::Cells;
use self::grid::{Grid, direction};
use self::incise::TravelTimes;
use super::flow::{CRAG_SHIFT, OUTSIDE};
use super::model::too_high;
use super::run::check_open;
use super::{Model, Region, Run, Snapshot, Stage, Work};
use crate::Result;
use crate::fixed::NODATA;

/// A run on the CPU, on the threads of the current rayon pool.
pub struct CpuRun {
    model: Model,
    grid: Grid,
    /// The heights between passes. Routing uses it as scratch.
    ground: Cells<i32>,
    /// The flooded heights. Creep uses it as scratch.
    surface: Cells<i32>,
    /// Each cell's direction and flood step: see [`grid`].
    flow: Cells<u8>,
    areas: Cells<u32>,
    /// The model's factors on the grid, or nothing.
    factors: Cells<u32>,
    /// With factors, the flooded heights without this pass's uplift.
    unlifted: Cells<i32>,
    /// What varies each cell's slope limit, if there is one.
    crags: Cells<u8>,
    travel_times: TravelTimes,
    flooded: Cells<u8>,
    /// Whether `flow` is a tree that drains to the present outlets.
    routed: bool,
    pass: u32,
    settled: bool,
    failed: bool,
    stage_seconds: [f64; 6],
}

impl CpuRun {
    /// A run at pass 0.
    pub fn new(model: &Model) -> Self {
        let grid = Grid::new(model.size());
        let mut run = Self {
            model: model.clone(),
            grid,
            ground: grid.pad(NODATA, |x, y| model.start[(x, y)]),
            surface: grid.pad(NODATA, |_, _| NODATA),
            flow: Cells::default(),
            areas: Cells::default(),
            factors: Cells::default(),
            unlifted: Cells::default(),
            crags: Cells::default(),
            travel_times: TravelTimes::new(&model.travel_times),
            flooded: Cells::zeroed(grid.len()),
            routed: false,
            pass: 0,
            settled: false,
            failed: false,
            stage_seconds: [0.0; 6],
        };
        run.load_maps();
        run.forget_drainage();
        run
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
        self.areas = self.grid.pad(0, |x, y| u32::from(model.roles[(x, y)] != OUTSIDE));
        self.routed = false;
    }

    fn timed<T>(&mut self, stage: Stage, work: impl FnOnce(&mut Self) -> T) -> T {
        let started = Instant::now();
        let outcome = work(self);
        self.stage_seconds[stage as usize] += started.elapsed().as_secs_f64();
        outcome
    }

    fn erode(&mut self, passes: u32) -> Result<()> {
        if passes > 0 {
            self.timed(Stage::Uplift, Self::uplift);
        }
        for still_to_do in (0..passes).rev() {
            self.drain(still_to_do == 0)?;
            self.timed(Stage::Incise, Self::incise);
            self.timed(Stage::Creep, |run| run.creep(still_to_do > 0));
            self.pass += 1;
        }
        Ok(())
    }

    /// Floods `ground` into `surface`, routes and accumulates.
    fn drain(&mut self, note_flooded: bool) -> Result<()> {
        if !self.timed(Stage::Flood, |run| run.flood(note_flooded)) {
            self.failed = true;
            return Err(too_high(self.pass));
        }
        self.timed(Stage::Incise, Self::note_unlifted);
        let started = Instant::now();
        let routing_share = self.route_and_accumulate();
        let seconds = started.elapsed().as_secs_f64();
        self.stage_seconds[Stage::Route as usize] += seconds * routing_share;
        self.stage_seconds[Stage::Accumulate as usize] += seconds * (1.0 - routing_share);
        self.routed = true;
        Ok(())
    }
}

impl Run for CpuRun {
    fn pass(&self) -> u32 {
        self.pass
    }

    fn advance(&mut self, passes: u32) -> Result<()> {
        check_open(self.settled || self.failed)?;
        let grid = self.grid;
        grid.in_pool(|| self.erode(passes))
    }

    fn repaint(&mut self, model: &Model) -> Result<()> {
        check_open(self.settled || self.failed)?;
        model.check_replaces(&self.model)?;
        let keeps_drainage = model.drains_like(&self.model);
        self.model = model.clone();
        self.travel_times = TravelTimes::new(&model.travel_times);
        self.load_maps();
        if !keeps_drainage {
            self.forget_drainage();
            self.flooded.fill(0);
        }
        Ok(())
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        check_open(self.failed)?;
        let grid = self.grid;
        let region = Region {
            cell_m: self.model.cell_m,
            heights: grid.unpad(&self.ground, |height| height),
            receivers: grid.unpad(&self.flow, direction),
            areas: grid.unpad(&self.areas, |area| area),
        };
        Ok(Snapshot { region, flooded: grid.unpad(&self.flooded, |flooded| flooded != 0) })
    }

    fn settle(&mut self) -> Result<()> {
        check_open(self.failed)?;
        if !self.settled {
            let grid = self.grid;
            grid.in_pool(|| self.drain(true))?;
            self.ground.copy_from_slice(&self.surface);
            self.settled = true;
        }
        Ok(())
    }

    fn into_region(mut self: Box<Self>) -> Result<Region> {
        self.settle()?;
        (self.surface, self.factors, self.unlifted, self.crags) = Default::default();
        Ok(self.snapshot()?.region)
    }

    fn work(&self) -> Work {
        Work { stage_seconds: Some(self.stage_seconds), ..Work::default() }
    }
}
