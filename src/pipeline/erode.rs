//! From a request to an eroded region: back ends, fallback, progress, cancellation and the cache.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::{Backend, Request, Speeds};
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
    /// Why the CPU did a job that [`Backend::Auto`] first gave to a GPU.
    pub fallback: Option<String>,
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
    speeds: Speeds,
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
        let on_gpu = self.erode_on_gpu(model, watch);
        self.or_on_cpu(on_gpu, model, rayon::current_num_threads(), watch)
    }

    /// Erodes many requests, one a core or in shared dispatches. They are not cached.
    pub fn erode_many(&mut self, requests: &[Request]) -> Vec<Result<Eroded>> {
        let models: Vec<_> = requests.par_iter().map(Request::model).collect();
        let sound: Vec<_> = models.iter().flatten().collect();
        let (like, count, started) = (sound.first().copied().cloned(), sound.len(), Instant::now());
        let on_gpu = self.erode_on_gpu_together(&sound);
        let backend = if on_gpu.is_empty() { Backend::Cpu } else { Backend::Gpu };
        let mut on_gpu = on_gpu.into_iter();
        let jobs: Vec<_> = models.into_iter().map(|model| Ok((model?, on_gpu.next()))).collect();
        let threads = (rayon::current_num_threads() / count.max(1)).max(1);
        let finish =
            |(model, on_gpu)| self.or_on_cpu(on_gpu, &model, threads, &mut |_| ControlFlow::Continue(()));
        let eroded =
            jobs.into_par_iter().with_max_len(1).map(|job: Result<_>| job.and_then(finish)).collect();
        if let Some(model) = like {
            self.speeds.note(backend, &model, count, started.elapsed().as_secs_f64());
        }
        eroded
    }

    /// A job's outcome, given the GPU's if it had a try.
    fn or_on_cpu(
        &self,
        on_gpu: Option<Result<Eroded>>,
        model: &Model,
        threads: usize,
        watch: Watch,
    ) -> Result<Eroded> {
        let fallback = match on_gpu {
            None => None,
            Some(Err(Error::Gpu(cause))) if self.backend == Backend::Auto => Some(cause),
            Some(Err(Error::Gpu(cause))) => {
                return Err(Error::Gpu(format!("{cause}; the CPU back end gives the same result")));
            }
            Some(outcome) => return outcome,
        };
        Ok(Eroded {
            fallback,
            ..complete(Box::new(CpuRun::on_threads(model, threads)?), model, None, watch)?
        })
    }
}

#[cfg(feature = "gpu")]
impl Eroder {
    /// An eroder that uses a device that is already open. [`Backend::Auto`] takes it for hardware.
    pub fn with_gpu(backend: Backend, gpu: Gpu) -> Self {
        Self { gpu: Some(Ok(gpu)), ..Self::new(backend) }
    }

    /// The device for `count` jobs like `model`, or `None` for the CPU.
    fn gpu_for(&mut self, model: &Model, count: usize) -> Option<Result<Gpu, String>> {
        let auto = self.backend == Backend::Auto;
        if self.backend == Backend::Cpu
            || (auto && !self.speeds.gpu_is_faster(model, count, self.gpu.is_some()))
        {
            return None;
        }
        let open = if auto { Gpu::open_hardware } else { Gpu::open };
        let gpu = self.gpu.get_or_insert_with(|| open().map_err(|error| error.to_string()));
        (gpu.is_ok() || !auto).then(|| gpu.clone())
    }

    /// A job's outcome, or `None` if it is left to the CPU.
    fn erode_on_gpu(&mut self, model: &Model, watch: Watch) -> Option<Result<Eroded>> {
        let erode = |gpu: Gpu| complete(Box::new(GpuRun::new(&gpu, model)?), model, Some(gpu.name()), watch);
        Some(self.gpu_for(model, 1)?.map_err(Error::Gpu).and_then(erode))
    }

    /// Each job's outcome, or nothing if they are left to the CPU.
    fn erode_on_gpu_together(&mut self, models: &[&Model]) -> Vec<Result<Eroded>> {
        let gpu = match models.first().and_then(|first| self.gpu_for(first, models.len())) {
            None => return Vec::new(),
            Some(Err(cause)) => return models.iter().map(|_| Err(Error::Gpu(cause.clone()))).collect(),
            Some(Ok(gpu)) => gpu,
        };
        let started = Instant::now();
        let regions = gpu::erode_together(&gpu, models);
        let seconds = started.elapsed().as_secs_f64() / models.len() as f64;
        regions.into_iter().map(|region| Ok(Eroded::new(region?, Some(gpu.name()), seconds))).collect()
    }
}

#[cfg(not(feature = "gpu"))]
impl Eroder {
    fn erode_on_gpu(&self, _: &Model, _: Watch) -> Option<Result<Eroded>> {
        let cause = "this build of Quell has no gpu feature";
        (self.backend == Backend::Gpu).then(|| Err(Error::Gpu(cause.into())))
    }

    fn erode_on_gpu_together(&self, models: &[&Model]) -> Vec<Result<Eroded>> {
        models
            .iter()
            .filter_map(|model| self.erode_on_gpu(model, &mut |_| ControlFlow::Continue(())))
            .collect()
    }
}

impl Eroded {
    fn new(region: Region, adapter: Option<String>, seconds: f64) -> Self {
        let backend = if adapter.is_some() { Backend::Gpu } else { Backend::Cpu };
        Self { region: Arc::new(region), backend, adapter, fallback: None, seconds }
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
