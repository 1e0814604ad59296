//! Stepping a job on either back end.

use super::{Budget, Model, Region, STAGES};
use crate::Raster;
use crate::error::{Result, refuse};

/// A job under way. It moves only inside these calls: to pause it, stop calling; to cancel, drop it.
pub trait Run: Send {
    /// The passes done so far.
    fn pass(&self) -> u32;

    /// Does some more passes, and returns when they are done. How a run is split changes no bit.
    fn advance(&mut self, passes: u32) -> Result<()>;

    /// Goes on from the present ground with another model's rates, maps and outlets, as a brush
    /// needs. The same cells must have data.
    fn repaint(&mut self, model: &Model) -> Result<()>;

    /// Copies out the present state, and disturbs nothing.
    fn snapshot(&mut self) -> Result<Snapshot>;

    /// Where the mass has gone so far, in a job with sediment. It balances unless a repaint has changed the outlets.
    fn budget(&mut self) -> Result<Option<Budget>> {
        Ok(None)
    }

    /// Floods, routes and accumulates once more, so that every cell drains. It ends the run.
    fn settle(&mut self) -> Result<()>;

    /// Settles, if that is not done yet, and copies out the result.
    fn finish(&mut self) -> Result<Region> {
        self.settle()?;
        Ok(self.snapshot()?.region)
    }

    /// As [`Self::finish`], but frees the run's memory as it goes.
    fn into_region(mut self: Box<Self>) -> Result<Region> {
        self.finish()
    }

    /// What the run has cost so far.
    fn work(&self) -> Work;
}

/// A run between passes.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// The present heights, with the drainage from before the last incision and creep. Before the
    /// first pass nothing is routed: receivers are above [`OUTSIDE`](super::flow::OUTSIDE).
    pub region: Region,
    /// The cells that the last flood raised.
    pub flooded: Raster<bool>,
}

/// What a run has cost. The counts are the GPU's, and 0 on the CPU; the last two need profiling.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    /// Seconds in each of [`STAGE_NAMES`](super::STAGE_NAMES). A GPU run has them only if it is profiled.
    pub stage_seconds: Option<[f64; STAGES]>,
    /// Dispatches sent, with those that found nothing left to do.
    pub dispatches: u64,
    /// Dispatches that worked on each of [`STAGE_NAMES`](super::STAGE_NAMES).
    pub stage_dispatches: [u64; STAGES],
    /// Times that the host waited for the device, copies out aside.
    pub host_waits: u64,
    /// Bytes of per-cell buffers that the tiles visited read and wrote, halos and walks aside.
    pub bytes_moved: u64,
    /// The most dependent steps that one invocation took through device memory.
    pub longest_chain: u32,
}

/// Refuses to go on with a run that has settled or failed.
pub(super) fn check_open(ended: bool) -> Result<()> {
    if ended {
        refuse!("the run has ended: start a new one");
    }
    Ok(())
}
