//! Saved files, imports, exports and map pictures.

pub mod bench;
pub mod board;
pub mod stage;
pub mod sweep;
pub mod world;
