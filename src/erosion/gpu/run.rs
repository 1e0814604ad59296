//! A run on the GPU.

use super::batch::Batches;
use super::faults::guarded;
use super::layout::{FAILED, IDLE, Job};
use super::state::State;
use super::{Buffers, Gpu};
use crate::erosion::model::too_high;
use crate::erosion::rates::{FACTOR_BITS, PASS_TIME};
use crate::erosion::run::check_open;
use crate::erosion::{Model, Run, Snapshot, Work};
use crate::{Error, Result};

/// Loop turns that one invocation may spend on walks. Mesa's software driver silently ends loops
/// after 65,535.
const WALK_BUDGET: u32 = 60_000;

/// A run on a device.
pub struct GpuRun {
    model: Model,
    state: State,
    batches: Batches,
    incise_rounds: u32,
    profiled: bool,
    failed: bool,
    /// Dispatches that a pass took lately, creep's aside.
    dispatches_a_pass: f64,
    /// Whether the next flood has no drainage tree to start from.
    first_flood: bool,
}

impl GpuRun {
    /// A run at pass 0.
    ///
    /// # Errors
    /// [`Error::Gpu`] if the region is too large for the device.
    pub fn new(gpu: &Gpu, model: &Model) -> Result<Self> {
        let gpu = &gpu.suited_to(model.start.cells().len());
        guarded(&gpu.device, || {
            Ok(Self {
                model: model.clone(),
                state: State::new(gpu, model)?,
                batches: Batches::new(gpu, model.start.cells().len()),
                incise_rounds: incise_rounds(gpu, model),
                profiled: false,
                failed: false,
                dispatches_a_pass: 4.5,
                first_flood: true,
            })
        })
    }

    /// From now on, fills in all of [`Work`]. Stage times need `TIMESTAMP_QUERY`. It slows the run.
    pub fn profile(&mut self) {
        self.profiled = true;
        self.batches.time_stages(&self.state.gpu);
    }

    /// The buffers that hold the state.
    pub fn buffers(&self) -> Buffers {
        self.state.lent.clone()
    }

    fn run_to(&mut self, passes: u32, settle: bool) -> Result<()> {
        let device = self.state.gpu.device.clone();
        let outcome = guarded(&device, || self.send_batches(passes, settle));
        self.failed = outcome.is_err();
        outcome
    }

    fn send_batches(&mut self, passes: u32, settle: bool) -> Result<()> {
        let ((width, height), (tiles_across, tiles_down)) = (self.model.size(), self.state.tiles);
        let (rates, mapped) = (self.model.rates, u32::from(self.model.factors.is_some()));
        let job = Job {
            width: width as u32,
            height: height as u32,
            tiles_across,
            tiles_down,
            passes,
            settle: settle.into(),
            mapped,
            profiled: self.profiled.into(),
            incise_rounds: self.incise_rounds,
            working_rounds: rates.creep_rounds(),
            // With maps, incision reads `ground` and so must write `spare`. Getting back takes an odd
            // number of rounds.
            creep_rounds: rates.creep_rounds() | mapped,
        };
        self.state.ask(&job, &rates);
        let creep_rounds = f64::from(job.creep_rounds);
        // Dispatches sent since a pass last ended. A long flood doubles each batch by them.
        let mut stalled = 0;
        loop {
            let before = self.batches.turn();
            let first_flood = if self.first_flood { tiles_across.min(tiles_down) as usize } else { 0 };
            let left = f64::from(passes - before.done) * (self.dispatches_a_pass + creep_rounds)
                + f64::from(settle) * self.dispatches_a_pass;
            let worked_before = self.worked();
            self.batches.send(&self.state, left as usize + 4 + first_flood + stalled)?;
            let (turn, worked) = (self.batches.turn(), self.worked() - worked_before);
            if turn.done > before.done {
                stalled = 0;
                if !self.first_flood {
                    self.dispatches_a_pass =
                        (worked as f64 / f64::from(turn.done - before.done) - creep_rounds).max(3.0);
                }
            } else {
                stalled += worked as usize;
            }
            self.first_flood = turn.routed == 0;
            match turn.phase {
                IDLE => return Ok(()),
                FAILED => return Err(too_high(turn.done)),
                _ if turn.round > self.most_rounds() => {
                    return Err(Error::Gpu(
                        "a stage does not end: the kernels or the driver are at fault".into(),
                    ));
                }
                _ => {}
            }
        }
    }

    fn worked(&self) -> u64 {
        self.batches.work.stage_dispatches.iter().sum()
    }

    /// More rounds than any stage can need: each settles at least one more cell of every path.
    fn most_rounds(&self) -> u32 {
        self.model.start.cells().len() as u32 + self.model.rates.creep_steps + 16
    }
}

/// How many dispatches incision needs to keep each invocation within [`WALK_BUDGET`].
fn incise_rounds(gpu: &Gpu, model: &Model) -> u32 {
    let fastest = model.travel_times.iter().map(|times| times[0]).min().unwrap_or(1);
    let softest =
        model.factors.as_ref().and_then(|factors| factors.cells().iter().map(|both| both >> 16).min());
    let shortest = (u64::from(fastest) * u64::from(softest.unwrap_or(1 << FACTOR_BITS))) >> FACTOR_BITS;
    let links = (u64::from(PASS_TIME) / shortest.max(1)).clamp(1, model.start.cells().len() as u64);
    gpu.kernels.tiling.owned().div_ceil(WALK_BUDGET / links as u32)
}

impl Run for GpuRun {
    fn pass(&self) -> u32 {
        self.batches.turn().done
    }

    fn advance(&mut self, passes: u32) -> Result<()> {
        check_open(self.failed || self.batches.turn().settled != 0)?;
        if passes == 0 { Ok(()) } else { self.run_to(self.pass().saturating_add(passes), false) }
    }

    fn repaint(&mut self, model: &Model) -> Result<()> {
        check_open(self.failed || self.batches.turn().settled != 0)?;
        model.check_replaces(&self.model)?;
        let gpu = self.state.gpu.clone();
        guarded(&gpu.device, || {
            self.state.load(model);
            if !model.drains_like(&self.model) {
                self.state.forget_drainage(model, self.batches.slot, self.batches.turn());
                self.first_flood = true;
            }
            self.incise_rounds = incise_rounds(&gpu, model);
            self.model = model.clone();
            Ok(())
        })
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        check_open(self.failed)?;
        guarded(&self.state.gpu.device, || self.state.snapshot(&self.model))
    }

    fn settle(&mut self) -> Result<()> {
        check_open(self.failed)?;
        if self.batches.turn().settled != 0 { Ok(()) } else { self.run_to(self.pass(), true) }
    }

    fn work(&self) -> Work {
        self.batches.work.clone()
    }
}
