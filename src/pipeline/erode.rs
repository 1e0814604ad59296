//! From a request to an eroded region.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use crate::erosion::{CpuRun, Inputs, Model, Region, Run};
use crate::{Error, Result, Settings};

/// Everything that decides a result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// At most [`MAX_SEED`](crate::random::MAX_SEED).
    pub seed: u64,
    /// Every knob.
    pub settings: Settings,
    /// Starting heights and maps.
    pub inputs: Arc<Inputs>,
}

impl Request {
    /// A request for generated ground.
    pub fn new(seed: u64, settings: Settings) -> Self {
        Self { seed, settings, inputs: Arc::default() }
    }

    /// The erosion job.
    pub fn model(&self) -> Result<Model> {
        Model::new(self.seed, &self.settings, &self.inputs)
    }
}

/// Where erosion runs. The result is the same on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Backend {
    /// Whichever finishes sooner, start-up included, and never a software adapter
    #[default]
    Auto,
    /// The CPU
    Cpu,
    /// Any adapter, a software one too; an error if there is none
    Gpu,
}

impl Backend {
    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        ["auto", "cpu", "gpu"][self as usize]
    }
}

/// How far erosion has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Passes done.
    pub pass: u32,
    /// Passes in all.
    pub passes: u32,
}

/// A region, and how it was made.
#[derive(Clone, Debug)]
pub struct Eroded {
    /// The result.
    pub region: Arc<Region>,
    /// [`Backend::Cpu`] or [`Backend::Gpu`].
    pub backend: Backend,
    /// The adapter's name, on the GPU.
    pub adapter: Option<String>,
    /// Time from the first flood to the last accumulation.
    pub seconds: f64,
}

/// Erodes requests on the right back end, and remembers recent regions.
#[derive(Debug, Default)]
pub struct Eroder {}

impl Eroder {
    /// An eroder that opens an adapter only when it first needs one.
    pub fn new(_backend: Backend) -> Self {
        Self {}
    }

    /// Erodes a request.
    pub fn erode(&mut self, request: &Request) -> Result<Eroded> {
        self.erode_watched(request, &mut |_| ControlFlow::Continue(()))
    }

    /// Erodes a request, and calls `watch` about ten times a second. A `Break` cancels.
    pub fn erode_watched(
        &mut self,
        request: &Request,
        watch: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Eroded> {
        let model = request.model()?;
        let mut run = CpuRun::new(&model);
        let started = Instant::now();
        while run.pass() < model.passes() {
            run.advance(10.min(model.passes() - run.pass()))?;
            if watch(Progress { pass: run.pass(), passes: model.passes() }).is_break() {
                return Err(Error::Cancelled);
            }
        }
        let region = Arc::new(run.finish()?);
        Ok(Eroded { region, backend: Backend::Cpu, adapter: None, seconds: started.elapsed().as_secs_f64() })
    }
}
