//! A job under way on whichever back end was chosen, which the CPU takes over if the GPU fails.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Backend, Eroded};
#[cfg(feature = "gpu")]
use crate::erosion::gpu::{Buffers, Gpu, GpuRun};
use crate::erosion::{Budget, CpuRun, Model, Run, Snapshot, Work};
use crate::{Error, Result};

enum Engine {
    Cpu(Box<CpuRun>),
    #[cfg(feature = "gpu")]
    Gpu(Box<GpuRun>, Gpu),
}

/// A job to step, paint and look at. [`Eroder::start`](super::Eroder::start) makes one.
///
/// If it may fall back and the GPU fails, the CPU does the same passes again and goes on, with the same bits.
pub struct Session {
    engine: Engine,
    /// The job's models, each with the pass from which it holds. Only a GPU run keeps more than the last.
    models: Vec<(u32, Model)>,
    /// Passes that were done, whatever has failed since.
    pass: u32,
    settled: bool,
    threads: usize,
    falls_back: bool,
    fallback: Option<String>,
    spent: Duration,
}

impl Session {
    /// A session on at most some threads. `fallback` says why the GPU does not have it.
    pub(super) fn on_cpu(model: &Model, threads: usize, fallback: Option<String>) -> Result<Self> {
        Ok(Self {
            fallback,
            threads,
            ..Self::on(Engine::Cpu(Box::new(CpuRun::on_threads(model, threads)?)), model)
        })
    }

    #[cfg(feature = "gpu")]
    pub(super) fn on_gpu(model: &Model, gpu: Gpu, falls_back: bool) -> Result<Self> {
        Ok(Self { falls_back, ..Self::on(Engine::Gpu(Box::new(GpuRun::new(&gpu, model)?), gpu), model) })
    }

    fn on(engine: Engine, model: &Model) -> Self {
        Self {
            engine,
            models: vec![(0, model.clone())],
            pass: 0,
            settled: false,
            threads: rayon::current_num_threads(),
            falls_back: false,
            fallback: None,
            spent: Duration::ZERO,
        }
    }

    /// The model that holds now.
    pub fn model(&self) -> &Model {
        &self.models.last().expect("a session has a model").1
    }

    /// [`Backend::Cpu`] or [`Backend::Gpu`].
    pub fn backend(&self) -> Backend {
        if matches!(self.engine, Engine::Cpu(_)) { Backend::Cpu } else { Backend::Gpu }
    }

    /// Why the CPU has a job that was first given to a GPU.
    pub fn fallback(&self) -> Option<&str> {
        self.fallback.as_deref()
    }

    /// The time that its passes have taken.
    pub fn spent(&self) -> Duration {
        self.spent
    }

    /// About how many more passes fit in some time: at least one.
    pub fn passes_within(&self, time: Duration) -> u32 {
        let ((width, height), steps) = (self.model().size(), self.model().step_count());
        // Until a pass is timed, assume 10 ns a cell, and a tenth of that for each step.
        let guess = Duration::from_nanos((width * height * (10 + steps)) as u64);
        (time.div_duration_f64(self.spent.checked_div(self.pass).unwrap_or(guess)) as u32).max(1)
    }

    /// Settles, and gives the region with how it was made.
    pub fn into_eroded(mut self) -> Result<Eroded> {
        self.settle()?;
        let (findings, budget) = (self.model().findings(), self.budget()?);
        let on_gpu = (self.backend() == Backend::Gpu).then(|| self.snapshot()).transpose()?;
        let (backend, seconds) = (self.backend(), self.spent.as_secs_f64());
        let (region, adapter) = match self.engine {
            Engine::Cpu(run) => (on_gpu.map_or_else(|| run.into_region(), |copied| Ok(copied.region))?, None),
            #[cfg(feature = "gpu")]
            Engine::Gpu(_, gpu) => (on_gpu.expect("it was copied out above").region, Some(gpu.name())),
        };
        Ok(Eroded {
            region: Arc::new(region),
            backend,
            adapter,
            fallback: self.fallback,
            seconds,
            findings,
            budget,
        })
    }

    fn run(&mut self) -> &mut dyn Run {
        match &mut self.engine {
            Engine::Cpu(run) => run.as_mut(),
            #[cfg(feature = "gpu")]
            Engine::Gpu(run, _) => run.as_mut(),
        }
    }

    /// Makes a call, and makes it again on the CPU if the GPU fails at it.
    fn call<T>(&mut self, call: impl Fn(&mut dyn Run) -> Result<T>) -> Result<T> {
        match call(self.run()) {
            Err(Error::Gpu(cause)) if self.falls_back => {
                let mut run = CpuRun::on_threads(&self.models[0].1, self.threads)?;
                for (pass, model) in &self.models[1..] {
                    run.advance(pass - run.pass()).and_then(|()| run.repaint(model))?;
                }
                run.advance(self.pass - run.pass())?;
                if self.settled {
                    run.settle()?;
                }
                (self.engine, self.fallback) = (Engine::Cpu(Box::new(run)), Some(cause));
                call(self.run())
            }
            Err(Error::Gpu(cause)) => Err(without_fallback(&cause)),
            outcome => outcome,
        }
    }

    fn timed(&mut self, call: impl Fn(&mut dyn Run) -> Result<()>) -> Result<()> {
        let started = Instant::now();
        let outcome = self.call(call);
        self.spent += started.elapsed();
        outcome
    }
}

#[cfg(feature = "gpu")]
impl Session {
    /// The buffers that hold the state, while a GPU has the job and it has no margin.
    pub fn buffers(&self) -> Option<Buffers> {
        match &self.engine {
            Engine::Gpu(run, _) => (self.model().margin() == 0).then(|| run.buffers()),
            Engine::Cpu(_) => None,
        }
    }

    /// From now on, has a GPU time each stage, as the CPU always does. It slows the run.
    pub fn profile(&mut self) {
        if let Engine::Gpu(run, _) = &mut self.engine {
            run.profile();
        }
    }
}

impl Run for Session {
    fn pass(&self) -> u32 {
        self.pass
    }

    fn advance(&mut self, passes: u32) -> Result<()> {
        self.timed(|run| run.advance(passes))?;
        self.pass = self.run().pass();
        Ok(())
    }

    fn repaint(&mut self, model: &Model) -> Result<()> {
        self.call(|run| run.repaint(model))?;
        if !self.falls_back || self.backend() == Backend::Cpu {
            self.models.clear();
        }
        self.models.push((self.pass, model.clone()));
        Ok(())
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        self.call(|run| run.snapshot())
    }

    fn budget(&mut self) -> Result<Option<Budget>> {
        self.call(|run| run.budget())
    }

    fn settle(&mut self) -> Result<()> {
        self.timed(|run| run.settle())?;
        self.settled = true;
        Ok(())
    }

    fn work(&self) -> Work {
        match &self.engine {
            Engine::Cpu(run) => run.work(),
            #[cfg(feature = "gpu")]
            Engine::Gpu(run, _) => run.work(),
        }
    }
}

/// The error for a GPU's failure that the CPU is not asked to make good.
pub(super) fn without_fallback(cause: &str) -> Error {
    Error::Gpu(format!("{cause}; the CPU back end gives the same result"))
}
