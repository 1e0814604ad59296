//! The choice of back end.

use crate::erosion::Model;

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

/// Opening a GPU and compiling the kernels.
const START_UP_SECONDS: f64 = 0.35;

/// Until it is timed, a GPU is taken to be this many times slower than an H100, as most are.
const UNTIMED_GPU: f64 = 3.0;

/// What [`Backend::Auto`] knows of a machine's speed. It starts from estimates, and corrects them by
/// the batches of jobs that it is told of. A wrong guess costs time and changes no bit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Speeds {
    /// The latest time over its estimate, on each back end.
    cpu: Option<f64>,
    gpu: Option<f64>,
    cpu_seconds: f64,
    /// Whether the GPU has had the first batch, which compiles its kernels and so does not count.
    compiled: bool,
}

impl Speeds {
    /// Whether a hardware GPU would finish `count` jobs like `model` before the CPU does. Unless it is
    /// `ready`, opening it counts too.
    pub fn gpu_is_faster(&self, model: &Model, count: usize, ready: bool) -> bool {
        // Once the CPU has worked for as long as a start-up takes, more is likely to come, and the
        // GPU is worth one try if the best of cards would win.
        let long_work = self.cpu_seconds > START_UP_SECONDS;
        let start_up = if ready || long_work { 0.0 } else { START_UP_SECONDS };
        let gpu = self.gpu.unwrap_or(if long_work { 1.0 } else { UNTIMED_GPU });
        start_up + gpu * h100_seconds(model, count) < self.cpu.unwrap_or(1.0) * cpu_seconds(model, count)
    }

    /// Notes how long `count` jobs like `model` took on a back end.
    pub fn note(&mut self, backend: Backend, model: &Model, count: usize, seconds: f64) {
        if backend == Backend::Gpu {
            self.gpu = self.compiled.then(|| seconds / h100_seconds(model, count));
            self.compiled = true;
        } else {
            self.cpu = Some(seconds / cpu_seconds(model, count));
            self.cpu_seconds += seconds;
        }
    }
}

/// The cells of some jobs, their passes and their steps besides uplift and incision. The first flood and
/// the first few passes cost about as much as twenty later ones.
fn work(model: &Model, count: usize) -> (f64, f64, f64) {
    let (width, height) = model.size();
    (
        (width * height * count) as f64,
        f64::from(model.passes()) + 20.0,
        model.step_count().saturating_sub(2) as f64,
    )
}

/// Rounded from `quell bench`, as [`h100_seconds`] is.
fn cpu_seconds(model: &Model, count: usize) -> f64 {
    let (cells, passes, steps) = work(model, count);
    // Separate jobs share the cores perfectly. One job waits on memory, and gains far less.
    let speed_up = rayon::current_num_threads().min(count.max(2)) as f64;
    passes * cells * (2.3e-9 + 0.15e-9 * steps) / speed_up
}

fn h100_seconds(model: &Model, count: usize) -> f64 {
    let (cells, passes, steps) = work(model, count);
    passes * (26e-6 + 3e-6 * steps + cells * (0.09e-9 + 0.012e-9 * steps))
}
