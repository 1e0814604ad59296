//! A run on the GPU.

use super::batch::Batches;
use super::faults::guarded;
use super::layout::{FAILED, IDLE};
use super::state::{State, upload};
use super::{Buffers, Gpu};
use crate::erosion::model::too_high;
use crate::erosion::plot::Engine;
use crate::erosion::readout::Readout;
use crate::erosion::run::check_open;
use crate::erosion::stages::{ACCUMULATE, FLOOD};
use crate::erosion::{Budget, Field, Model, Run, Snapshot, Work};
use crate::{Error, Raster, Result};

/// A run on a device.
pub struct GpuRun {
    model: Model,
    state: State,
    batches: Batches,
    profiled: bool,
    failed: bool,
    /// Dispatches that a pass's drainage took lately.
    drains_a_pass: f64,
    /// Whether the next flood has no drainage tree to start from.
    first_flood: bool,
    /// The uplift so far, less subsidence.
    risen: i128,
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
                profiled: false,
                failed: false,
                drains_a_pass: 3.5,
                first_flood: true,
                risen: 0,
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
        self.state.ask(&self.model, passes, settle, self.profiled);
        let (schedule, (tiles_across, tiles_down)) = (&self.state.schedule, self.state.tiles);
        // Dispatches that have drained since a pass last ended. A long flood doubles each batch by them.
        let mut stalled = 0;
        loop {
            let (before, drained_before) = (self.batches.turn(), self.drained());
            let first_flood = if self.first_flood { tiles_across.min(tiles_down) as usize } else { 0 };
            // Drainage that outlasts its dispatches idles all of a pass's others, so it gets some to spare.
            let drains =
                if schedule.is_fused { self.drains_a_pass } else { (1.25 * self.drains_a_pass + 1.0).ceil() };
            let left = f64::from(passes - before.done) * (drains + schedule.step_dispatches() as f64)
                + f64::from(settle) * drains;
            let (drains, more) = (drains as usize, first_flood + stalled);
            let order = schedule.order(before, before.done == passes, drains + more, drains);
            self.batches.send(&self.state, order, left as usize + 4 + more)?;
            let (turn, drained) = (self.batches.turn(), self.drained() - drained_before);
            if turn.done > before.done {
                if !self.first_flood {
                    self.drains_a_pass =
                        ((drained + stalled) as f64 / f64::from(turn.done - before.done)).max(2.0);
                }
                stalled = 0;
            } else {
                stalled += drained;
            }
            self.first_flood &= turn.done == before.done;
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

    /// Dispatches that have worked on drainage.
    fn drained(&self) -> usize {
        self.batches.work.stage_dispatches[FLOOD..=ACCUMULATE].iter().sum::<u64>() as usize
    }

    /// More rounds than any stage can need: each settles at least one more cell of every path.
    fn most_rounds(&self) -> u32 {
        self.model.start.cells().len() as u32 + 16
    }

    /// Copies out the state and the cells that the last flood raised. `needs_depths` is given the heights
    /// and the receivers.
    pub(super) fn readout(
        &self,
        needs_depths: impl Fn(&Raster<i32>, &Raster<u8>) -> bool,
    ) -> Result<(Readout, Raster<bool>)> {
        check_open(self.failed)?;
        guarded(&self.state.gpu.device, || self.state.readout(&self.model, needs_depths))
    }
}

impl Engine for GpuRun {
    fn model(&self) -> &Model {
        &self.model
    }

    fn passes_done(&self) -> u32 {
        self.batches.turn().done
    }

    fn load(&mut self, model: &Model) -> Result<()> {
        let gpu = self.state.gpu.clone();
        guarded(&gpu.device, || {
            self.state.load(model, Some(&self.model))?;
            if !model.drains_like(&self.model) {
                self.state.forget_drainage(model, self.batches.slot, self.batches.turn());
                self.first_flood = true;
            }
            let moved = model.moved_outlets(&self.model);
            if !moved.is_empty() {
                let mut heights = self.state.words(model, Field::Height)?;
                moved.into_iter().for_each(|(cell, level)| heights.cells_mut()[cell] = level);
                upload(&gpu, &self.state.lent.heights, heights.cells());
            }
            self.model = model.clone();
            Ok(())
        })
    }

    fn step(&mut self, passes: u32) -> Result<()> {
        self.run_to(self.pass() + passes, false)
    }

    fn words(&mut self, field: Field) -> Result<Raster<i32>> {
        guarded(&self.state.gpu.device, || self.state.words(&self.model, field))
    }

    fn exported(&mut self) -> i64 {
        self.batches.exported()
    }

    fn risen(&mut self) -> &mut i128 {
        &mut self.risen
    }
}

impl Run for GpuRun {
    fn pass(&self) -> u32 {
        self.passes_done()
    }

    fn advance(&mut self, passes: u32) -> Result<()> {
        check_open(self.failed || self.batches.turn().settled != 0)?;
        self.advance_through_eras(passes)
    }

    fn repaint(&mut self, model: &Model) -> Result<()> {
        check_open(self.failed || self.batches.turn().settled != 0)?;
        self.repaint_in_era(model)
    }

    fn budget(&mut self) -> Result<Option<Budget>> {
        check_open(self.failed)?;
        self.sediment_budget()
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        let settled = self.batches.turn().settled != 0;
        let (readout, flooded) =
            self.readout(|heights, receivers| self.model.needs_depths(settled, heights, receivers))?;
        Ok(Snapshot { region: self.model.region(readout), flooded: flooded.trimmed(self.model.margin()) })
    }

    fn settle(&mut self) -> Result<()> {
        check_open(self.failed)?;
        if self.batches.turn().settled != 0 { Ok(()) } else { self.run_to(self.pass(), true) }
    }

    fn work(&self) -> Work {
        self.batches.work.clone()
    }
}
