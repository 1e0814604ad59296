//! Saved files, imports, exports and map pictures.

pub mod bench;
pub mod board;
pub mod canvas;
mod crs;
pub mod export;
mod features;
pub mod geotiff;
pub mod image;
pub mod import;
mod input;
mod json;
mod kind;
mod output;
pub mod packed;
mod place;
mod project;
pub mod region;
mod saved;
mod sidecar;
pub mod stage;
pub mod sweep;
pub mod world;

pub use crs::Crs;
pub use input::{MAX_TYPED_BYTES, in_file, read_text};
pub use json::to_json;
pub use kind::Kind;
pub use output::{Output, folder_of, is_same_file};
pub use place::Place;
pub use project::Project;
pub use saved::{Format, Saved};
