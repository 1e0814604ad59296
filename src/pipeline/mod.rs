//! From settings to results: the choice of back end, progress, cancellation, caching and sweeps.

mod erode;

pub mod board;
pub mod site;
pub mod sweep;

pub use erode::{Backend, Eroded, Eroder, Progress, Request};
