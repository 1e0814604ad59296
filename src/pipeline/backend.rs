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

/// Whether a hardware GPU would finish `count` jobs like `model` before the CPU does. Unless it is
/// `ready`, opening it and compiling the kernels count too.
///
/// The costs are rounded from `quell bench`, with the GPU's at about three times an H100's, since
/// most cards are slower. A wrong guess costs time and changes no bit.
pub fn gpu_is_faster(model: &Model, count: usize, ready: bool) -> bool {
    let (width, height) = model.size();
    let cells = (width * height * count) as f64;
    // The first flood and the first, restless passes cost about as much as twenty later ones.
    let passes = f64::from(model.passes()) + 20.0;
    let creep_rounds = f64::from(model.creep_rounds());
    // Separate jobs share the cores perfectly. One job waits on memory, and gains far less.
    let threads = rayon::current_num_threads() as f64;
    let speed_up = threads.min(cells / 32_768.0).min(1.5).max(threads.min(count as f64));
    let cpu_seconds = passes * cells * (3e-9 + 0.25e-9 * creep_rounds) / speed_up;
    let gpu_pass = 100e-6 + 8e-6 * creep_rounds + cells * (0.5e-9 + 0.04e-9 * creep_rounds);
    let start_up = if ready { 0.0 } else { 0.35 };
    start_up + passes * gpu_pass < cpu_seconds
}
