//! Erosion: uplift, flood, routing, accumulation, stream power and creep, in integers.
//!
//! Each stage is defined by its one right answer, so the back ends use different algorithms and
//! still agree in every bit. A [`Model`] is a checked job, a [`Run`] steps it on one back end, and
//! a [`Region`] is the result.

mod cpu;
pub mod flow;
#[cfg(feature = "gpu")]
pub mod gpu;
mod inputs;
mod model;
mod parity;
mod rates;
mod region;
mod run;
mod start;

pub use cpu::CpuRun;
pub use inputs::{Inputs, MAX_FACTOR};
pub use model::Model;
pub use parity::check_parity;
pub use region::Region;
pub use run::{Run, Snapshot, Stage, Work};
