//! From settings to results: the choice of back end, progress, cancellation, caching and sweeps.

mod backend;
mod cache;
mod erode;
mod idle;
mod lock;
mod request;
mod session;

pub mod bench;
pub mod board;
pub mod site;
pub mod sweep;

pub use backend::{Backend, Speeds};
pub use cache::Cache;
pub use erode::{Eroded, Eroder, Progress};
pub use request::Request;
pub use session::Session;
