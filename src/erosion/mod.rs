//! Erosion, in integers: processes that move the ground, round a drainage service that floods it, routes
//! its water and sums what lies upstream.
//!
//! Each stage is defined by its one right answer, so the back ends use different algorithms and
//! still agree in every bit. A [`Model`] is a checked job, a [`Run`] steps it on one back end, and
//! a [`Region`] is the result. [`Field`] lists what they keep for each cell.

mod budget;
mod cpu;
pub mod field;
pub mod flow;
#[cfg(feature = "gpu")]
pub mod gpu;
mod logarithm;
mod model;
mod parity;
mod patches;
mod plot;
mod process;
mod readout;
mod recipe;
mod region;
mod routing;
mod run;
mod setup;
pub mod sketch;
mod stages;
mod start;
mod units;
mod water;
mod weather;
mod wind;

pub use budget::Budget;
pub use cpu::CpuRun;
pub use field::{Field, Inputs, MAX_FACTOR, Region, Usage};
pub use model::{Keeping, Model};
pub use parity::check_parity;
pub(crate) use recipe::Recipe;
pub use run::{Run, Snapshot, Work};
pub use setup::Findings;
pub use stages::{STAGE_NAMES, STAGES};
pub use water::{FILM, WaterCover};
