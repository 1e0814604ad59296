//! From settings to results: the choice of back end, progress, cancellation, caching and sweeps.

mod backend;
mod erode;
mod request;

pub mod bench;
pub mod board;
pub mod site;
pub mod sweep;

pub use backend::{Backend, Speeds};
pub use erode::{Eroded, Eroder, Progress};
pub use request::Request;
