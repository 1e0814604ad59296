//! From a request to an eroded region: back ends, fallback, progress, cancellation and the cache.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::{Backend, Request};
#[cfg(feature = "gpu")]
use crate::erosion::gpu::{self, Gpu, GpuRun};
use crate::erosion::{CpuRun, Model, Region, Run};
use crate::{Error, Result};

/// The cache holds recent regions up to this many cells in all, at 9 bytes each.
const CACHED_CELLS: usize = 1 << 24;

/// The time between two reports of progress.
const REPORT_SECONDS: f64 = 0.1;

type Watch<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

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
///
/// Under [`Backend::Auto`], a job that the GPU cannot hold or finish is done again on the CPU.
#[derive(Debug, Default)]
pub struct Eroder {
    backend: Backend,
    /// Nothing until an adapter has been sought; then the device, or why there is none.
    #[cfg(feature = "gpu")]
    gpu: Option<Result<Gpu, String>>,
    /// The most recently used first.
    cache: VecDeque<(Request, Eroded)>,
}

impl Eroder {
    /// An eroder that opens an adapter only when it first needs one.
    pub fn new(backend: Backend) -> Self {
        Self { backend, ..Self::default() }
    }

    /// Erodes a request.
    pub fn erode(&mut self, request: &Request) -> Result<Eroded> {
        self.erode_watched(request, &mut |_| ControlFlow::Continue(()))
    }

    /// Erodes a request, and calls `watch` about ten times a second. A `Break` cancels.
    pub fn erode_watched(&mut self, request: &Request, watch: Watch) -> Result<Eroded> {
        request.settings.validate()?;
        let known = self.cache.iter().position(|(earlier, _)| earlier.erodes_like(request));
        let eroded = match known.and_then(|at| self.cache.remove(at)) {
            Some((_, eroded)) => eroded,
            None => self.erode_model_watched(&request.model()?, watch)?,
        };
        self.cache.push_front((request.clone(), eroded.clone()));
        let mut cells = 0;
        self.cache.retain(|(_, eroded)| {
            cells += eroded.region.heights.cells().len();
            cells <= CACHED_CELLS
        });
        Ok(eroded)
    }

    /// Erodes a job that no request describes. It is not cached.
    pub fn erode_model(&mut self, model: &Model) -> Result<Eroded> {
        self.erode_model_watched(model, &mut |_| ControlFlow::Continue(()))
    }

    /// As [`Self::erode_model`], with progress and cancellation as in [`Self::erode_watched`].
    pub fn erode_model_watched(&mut self, model: &Model, watch: Watch) -> Result<Eroded> {
        let on_gpu = self.start_on_gpu(model).and_then(|started| {
            started.map(|(run, adapter)| complete(run, model, Some(adapter), watch)).transpose()
        });
        match self.or_fall_back(on_gpu)? {
            Some(eroded) => Ok(eroded),
            None => complete(Box::new(CpuRun::new(model)), model, None, watch),
        }
    }

    /// Erodes many requests, one a core or in shared dispatches. They are not cached.
    pub fn erode_many(&mut self, requests: &[Request]) -> Vec<Result<Eroded>> {
        let models: Vec<_> = requests.par_iter().map(Request::model).collect();
        let mut regions = self.erode_on_gpu_together(&models);
        regions.resize_with(models.len(), || None);
        let on_cpu = |model: Model| {
            complete(Box::new(CpuRun::new(&model)), &model, None, &mut |_| ControlFlow::Continue(()))
        };
        let jobs = models.into_par_iter().zip(regions).with_max_len(1);
        jobs.map(|(model, done)| model.and_then(|model| done.unwrap_or_else(|| on_cpu(model)))).collect()
    }

    /// A run at pass 0, for the caller to step.
    pub fn start(&mut self, model: &Model) -> Result<Box<dyn Run>> {
        let on_gpu = self.start_on_gpu(model);
        Ok(self.or_fall_back(on_gpu)?.map_or_else(|| Box::new(CpuRun::new(model)) as _, |(run, _)| run))
    }

    /// Gives `None`, for the CPU, in place of a GPU's failure under [`Backend::Auto`].
    fn or_fall_back<T>(&self, on_gpu: Result<Option<T>>) -> Result<Option<T>> {
        match on_gpu {
            Err(Error::Gpu(_)) if self.backend == Backend::Auto => Ok(None),
            outcome => outcome,
        }
    }
}

#[cfg(feature = "gpu")]
impl Eroder {
    /// An eroder that uses a device that is already open.
    pub fn with_gpu(backend: Backend, gpu: Gpu) -> Self {
        Self { gpu: Some(Ok(gpu)), ..Self::new(backend) }
    }

    /// The back end that a job would start on. This may open an adapter.
    pub fn choose(&mut self, model: &Model) -> Backend {
        let gpu = self.gpu_for(model, 1);
        if matches!(self.or_fall_back(gpu), Ok(None)) { Backend::Cpu } else { Backend::Gpu }
    }

    /// The device for `count` jobs like `model`, or `None` for the CPU.
    fn gpu_for(&mut self, model: &Model, count: usize) -> Result<Option<Gpu>> {
        let auto = self.backend == Backend::Auto;
        if self.backend == Backend::Cpu || (auto && !super::gpu_is_faster(model, count, self.gpu.is_some())) {
            return Ok(None);
        }
        let open = if auto { Gpu::open_hardware } else { Gpu::open };
        let gpu = self.gpu.get_or_insert_with(|| open().map_err(|error| error.to_string()));
        Ok(Some(gpu.clone().map_err(Error::Gpu)?).filter(|gpu| !(auto && gpu.is_software())))
    }

    fn start_on_gpu(&mut self, model: &Model) -> Result<Option<(Box<dyn Run>, String)>> {
        let start = |gpu: Gpu| Ok((Box::new(GpuRun::new(&gpu, model)?) as _, gpu.name()));
        self.gpu_for(model, 1)?.map(start).transpose()
    }

    /// Each job's outcome, or `None` where it is left to the CPU.
    fn erode_on_gpu_together(&mut self, models: &[Result<Model>]) -> Vec<Option<Result<Eroded>>> {
        let sound: Vec<&Model> = models.iter().flatten().collect();
        let Some(gpu) = sound.first().and_then(|first| self.gpu_for(first, sound.len()).transpose()) else {
            return Vec::new();
        };
        let started = Instant::now();
        let mut regions = match &gpu {
            Ok(gpu) => gpu::erode_together(gpu, &sound),
            Err(error) => sound.iter().map(|_| Err(Error::Gpu(error.to_string()))).collect(),
        }
        .into_iter();
        let (adapter, seconds) =
            (gpu.ok().map(|gpu| gpu.name()), started.elapsed().as_secs_f64() / sound.len() as f64);
        let outcome = |model: &Result<Model>| {
            let region = model.as_ref().ok().and_then(|_| regions.next())?;
            self.or_fall_back(region.map(|region| Some(Eroded::new(region, adapter.clone(), seconds))))
                .transpose()
        };
        models.iter().map(outcome).collect()
    }
}

#[cfg(not(feature = "gpu"))]
impl Eroder {
    fn start_on_gpu(&mut self, _: &Model) -> Result<Option<(Box<dyn Run>, String)>> {
        match self.backend {
            Backend::Gpu => {
                Err(Error::Gpu("this build of Quell has no gpu feature: use the CPU back end".into()))
            }
            Backend::Auto | Backend::Cpu => Ok(None),
        }
    }

    fn erode_on_gpu_together(&mut self, models: &[Result<Model>]) -> Vec<Option<Result<Eroded>>> {
        models.iter().map(|model| self.start_on_gpu(model.as_ref().ok()?).err().map(Err)).collect()
    }
}

impl Eroded {
    fn new(region: Region, adapter: Option<String>, seconds: f64) -> Self {
        let backend = if adapter.is_some() { Backend::Gpu } else { Backend::Cpu };
        Self { region: Arc::new(region), backend, adapter, seconds }
    }
}

/// Takes a run to its end, in strides that last about [`REPORT_SECONDS`].
fn complete(mut run: Box<dyn Run>, model: &Model, adapter: Option<String>, watch: Watch) -> Result<Eroded> {
    let (width, height) = model.size();
    let passes = model.passes();
    // Until a stride is timed, assume 10 ns a cell, and a tenth of that for each round of creep.
    let mut seconds_a_pass = (width * height) as f64 * 1e-9 * f64::from(10 + model.creep_rounds());
    let started = Instant::now();
    loop {
        if watch(Progress { pass: run.pass(), passes }).is_break() {
            return Err(Error::Cancelled);
        }
        if run.pass() == passes {
            break;
        }
        let stride = ((REPORT_SECONDS / seconds_a_pass) as u32).clamp(1, passes - run.pass());
        let before = Instant::now();
        run.advance(stride)?;
        seconds_a_pass = before.elapsed().as_secs_f64() / f64::from(stride);
    }
    run.settle()?;
    let seconds = started.elapsed().as_secs_f64();
    Ok(Eroded::new(run.into_region()?, adapter, seconds))
}
