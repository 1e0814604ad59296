//! Timing one job on each back end.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::Serialize;

use crate::Result;
#[cfg(feature = "gpu")]
use crate::erosion::gpu::{Gpu, GpuRun};
use crate::erosion::{CpuRun, Model, Run, STAGE_NAMES, Work};

/// A job is repeated for about this long, and its best time kept. That also lets clocks rise.
const REPEAT_SECONDS: f64 = 1.0;

/// How long one back end took over one job, from the first flood to the last accumulation.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    /// The best of `runs`.
    pub seconds: f64,
    /// How many runs were timed.
    pub runs: u32,
    /// `seconds` in nanoseconds a cell and pass.
    pub ns_per_cell_pass: f64,
    /// Seconds by stage, where the back end can tell. The GPU's come from a profiled run, which is slower.
    pub stage_seconds: BTreeMap<&'static str, f64>,
    /// The result's [checksum](crate::erosion::Region::checksum).
    pub checksum: String,
    /// What the GPU counted.
    #[serde(flatten)]
    pub counts: Option<Counts>,
}

/// What a GPU run cost, in terms that hold on any adapter.
#[derive(Clone, Debug, Serialize)]
pub struct Counts {
    /// See [`Work::dispatches`].
    pub dispatches: u64,
    /// See [`Work::host_waits`].
    pub host_waits: u64,
    /// See [`Work::bytes_moved`].
    pub bytes_moved: u64,
    /// See [`Work::longest_chain`].
    pub longest_chain: u32,
}

/// Times a job on the CPU.
pub fn time_cpu(model: &Model) -> Result<Timing> {
    best_of_some(model, || Ok(Box::new(CpuRun::new(model)?))).map(|(timing, _)| timing)
}

/// Times a job on a device, and runs it once more to profile it. A software adapter, whose time
/// means nothing, does only the profiled run.
#[cfg(feature = "gpu")]
pub fn time_gpu(gpu: &Gpu, model: &Model) -> Result<Timing> {
    let start = |profiled: bool| {
        let mut run = GpuRun::new(gpu, model)?;
        if profiled {
            run.profile();
        }
        Ok(Box::new(run) as Box<dyn Run>)
    };
    // A driver may put off compiling until the first dispatch.
    start(false)?.settle()?;
    let (mut timing, work) = best_of_some(model, || start(gpu.is_software()))?;
    let profile = if gpu.is_software() { work.clone() } else { time_once(model, start(true)?)?.1 };
    timing.stage_seconds = by_stage(&profile);
    timing.counts = Some(Counts {
        dispatches: work.dispatches,
        host_waits: work.host_waits,
        bytes_moved: profile.bytes_moved,
        longest_chain: profile.longest_chain,
    });
    Ok(timing)
}

fn best_of_some(model: &Model, start: impl Fn() -> Result<Box<dyn Run>>) -> Result<(Timing, Work)> {
    let began = Instant::now();
    let mut best = time_once(model, start()?)?;
    while began.elapsed().as_secs_f64() < REPEAT_SECONDS {
        let (next, runs) = (time_once(model, start()?)?, best.0.runs + 1);
        if next.0.checksum != best.0.checksum {
            return Err(crate::Error::Parity(format!("run {runs} of one job differs from those before")));
        }
        if next.0.seconds < best.0.seconds {
            best = next;
        }
        best.0.runs = runs;
    }
    Ok(best)
}

fn time_once(model: &Model, mut run: Box<dyn Run>) -> Result<(Timing, Work)> {
    let started = Instant::now();
    run.advance(model.passes())?;
    run.settle()?;
    let seconds = started.elapsed().as_secs_f64();
    let (work, (width, height)) = (run.work(), model.size());
    let timing = Timing {
        seconds,
        runs: 1,
        ns_per_cell_pass: seconds * 1e9 / ((width * height) as f64 * f64::from(model.passes().max(1))),
        stage_seconds: by_stage(&work),
        checksum: run.into_region()?.checksum(),
        counts: None,
    };
    Ok((timing, work))
}

fn by_stage(work: &Work) -> BTreeMap<&'static str, f64> {
    STAGE_NAMES.into_iter().zip(work.stage_seconds.into_iter().flatten()).collect()
}
