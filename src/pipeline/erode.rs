//! From a request to an eroded region: back ends, fallback, progress, cancellation and the cache.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::session::without_fallback;
use super::{Backend, Cache, Request, Session, Speeds};
#[cfg(feature = "gpu")]
use crate::erosion::gpu::{self, Gpu};
use crate::erosion::{Budget, Findings, Model, Region, Run};
use crate::layers::detail::Detail;
use crate::{Error, Result};

/// The cache holds recent regions up to this many cells in all, at 9 to 17 bytes each.
const CACHED_CELLS: usize = 1 << 24;

/// The time between two reports of progress.
const REPORT_TIME: Duration = Duration::from_millis(100);

#[cfg(not(feature = "gpu"))]
const NO_GPU_FEATURE: &str = "this build of Quell has no gpu feature";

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
    /// What the job found in its starting ground.
    pub findings: Findings,
    /// With sediment, where the mass went.
    pub budget: Option<Budget>,
}

/// Erodes requests on the right back end, and remembers recent regions.
///
/// Under [`Backend::Auto`], a job that the GPU cannot hold or finish is done again on the CPU.
#[derive(Debug)]
pub struct Eroder {
    backend: Backend,
    falls_back: bool,
    /// Nothing until an adapter has been sought; then the device, or why there is none.
    #[cfg(feature = "gpu")]
    gpu: Option<Result<Gpu, String>>,
    speeds: Speeds,
    cache: Cache<Eroded>,
}

impl Default for Eroder {
    fn default() -> Self {
        Self::new(Backend::Auto)
    }
}

impl Eroder {
    /// An eroder that opens an adapter only when it first needs one.
    pub fn new(backend: Backend) -> Self {
        Self {
            backend,
            falls_back: backend == Backend::Auto,
            #[cfg(feature = "gpu")]
            gpu: None,
            speeds: Speeds::default(),
            cache: Cache::new(CACHED_CELLS),
        }
    }

    /// The same eroder, with the CPU taking over from a GPU that fails even under [`Backend::Gpu`].
    pub fn falling_back(self) -> Self {
        Self { falls_back: true, ..self }
    }

    /// Starts a job on the right back end, for the caller to step.
    pub fn start(&mut self, model: &Model) -> Result<Session> {
        let on_cpu = |fallback| Session::on_cpu(model, rayon::current_num_threads(), fallback);
        match self.start_on_gpu(model) {
            None => on_cpu(None),
            Some(outcome) => outcome.or_else(|error| on_cpu(Some(self.fallback_for(error)?))),
        }
    }

    /// Erodes a request.
    pub fn erode(&mut self, request: &Request) -> Result<Eroded> {
        self.erode_watched(request, &mut |_| ControlFlow::Continue(()))
    }

    /// Erodes a request, and calls `watch` about ten times a second. A `Break` cancels.
    pub fn erode_watched(&mut self, request: &Request, watch: Watch) -> Result<Eroded> {
        request.settings.validate()?;
        if let Some(eroded) = self.cache.find(request, |_| true) {
            return Ok(eroded);
        }
        let eroded = self.erode_model_watched(&request.model()?, watch)?;
        self.cache.insert(request, eroded.clone(), false);
        Ok(eroded)
    }

    /// Erodes a job that no request describes. It is not cached.
    pub fn erode_model(&mut self, model: &Model) -> Result<Eroded> {
        self.erode_model_watched(model, &mut |_| ControlFlow::Continue(()))
    }

    /// As [`Self::erode_model`], with progress and cancellation as in [`Self::erode_watched`].
    pub fn erode_model_watched(&mut self, model: &Model, watch: Watch) -> Result<Eroded> {
        complete(self.start(model)?, watch)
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
        let finish = |(model, on_gpu): (Model, Option<Result<Eroded>>)| {
            let on_cpu = |fallback| {
                complete(Session::on_cpu(&model, threads, fallback)?, &mut |_| ControlFlow::Continue(()))
            };
            match on_gpu {
                None => on_cpu(None),
                Some(outcome) => outcome.or_else(|error| on_cpu(Some(self.fallback_for(error)?))),
            }
        };
        let eroded =
            jobs.into_par_iter().with_max_len(1).map(|job: Result<_>| job.and_then(finish)).collect();
        if let Some(model) = like {
            self.speeds.note(backend, &model, count, started.elapsed().as_secs_f64());
        }
        eroded
    }

    /// Why the CPU should take a job that the GPU gave an error for, or else the error to report.
    fn fallback_for(&self, error: Error) -> Result<String> {
        match error {
            Error::Gpu(cause) if self.falls_back => Ok(cause),
            Error::Gpu(cause) => Err(without_fallback(&cause)),
            error => Err(error),
        }
    }
}

#[cfg(feature = "gpu")]
impl Eroder {
    /// An eroder that uses a device that is already open. [`Backend::Auto`] takes it for hardware.
    pub fn with_gpu(backend: Backend, gpu: Gpu) -> Self {
        Self { gpu: Some(Ok(gpu)), ..Self::new(backend) }
    }

    /// Puts some detail on this eroder's back end. [`Backend::Auto`] leaves it on the CPU, which would else wait for each
    /// doubling to go to the device and back.
    pub fn place_detail(&mut self, detail: Detail) -> Result<Detail> {
        if self.backend != Backend::Gpu {
            return Ok(detail);
        }
        let gpu = self.gpu.get_or_insert_with(|| Gpu::open().map_err(|error| error.to_string()));
        detail.on_gpu(gpu.as_ref().map_err(|cause| without_fallback(cause))?)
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

    /// A session on the GPU, or `None` if the job is left to the CPU.
    fn start_on_gpu(&mut self, model: &Model) -> Option<Result<Session>> {
        let gpu = self.gpu_for(model, 1)?.map_err(Error::Gpu);
        Some(gpu.and_then(|gpu| Session::on_gpu(model, gpu, self.falls_back)))
    }

    /// Each job's outcome, or nothing if they are left to the CPU.
    fn erode_on_gpu_together(&mut self, models: &[&Model]) -> Vec<Result<Eroded>> {
        let gpu = match models.first().and_then(|first| self.gpu_for(first, models.len())) {
            None => return Vec::new(),
            Some(Err(cause)) => return models.iter().map(|_| Err(Error::Gpu(cause.clone()))).collect(),
            Some(Ok(gpu)) => gpu,
        };
        let started = Instant::now();
        let regions = gpu::erode_with_budgets(&gpu, models);
        let seconds = started.elapsed().as_secs_f64() / models.len() as f64;
        let eroded = |(outcome, model): (Result<(Region, Option<Budget>)>, &&Model)| {
            let (region, budget) = outcome?;
            let (backend, adapter, findings) = (Backend::Gpu, Some(gpu.name()), model.findings());
            Ok(Eroded {
                region: Arc::new(region),
                backend,
                adapter,
                fallback: None,
                seconds,
                findings,
                budget,
            })
        };
        regions.into_iter().zip(models).map(eroded).collect()
    }
}

#[cfg(not(feature = "gpu"))]
impl Eroder {
    /// Puts some detail on this eroder's back end.
    pub fn place_detail(&mut self, detail: Detail) -> Result<Detail> {
        if self.backend == Backend::Gpu { Err(without_fallback(NO_GPU_FEATURE)) } else { Ok(detail) }
    }

    fn start_on_gpu<T>(&self, _: &Model) -> Option<Result<T>> {
        (self.backend == Backend::Gpu).then(|| Err(Error::Gpu(NO_GPU_FEATURE.into())))
    }

    fn erode_on_gpu_together(&self, models: &[&Model]) -> Vec<Result<Eroded>> {
        models.iter().filter_map(|model| self.start_on_gpu(model)).collect()
    }
}

/// Takes a session to its end, in strides that last about [`REPORT_TIME`].
fn complete(mut session: Session, watch: Watch) -> Result<Eroded> {
    let passes = session.model().passes();
    loop {
        if watch(Progress { pass: session.pass(), passes }).is_break() {
            return Err(Error::Cancelled);
        }
        if session.pass() == passes {
            return session.into_eroded();
        }
        session.advance(session.passes_within(REPORT_TIME).min(passes - session.pass()))?;
    }
}
