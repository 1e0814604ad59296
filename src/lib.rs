//! Quell erodes terrain on the GPU or the CPU, with the same bits from the same seed on both, and
//! lays a walkable hex board on it.
//!
//! Data flows one way: [`settings`] → [`erosion`] → [`ground`] → [`layout`] → [`layers`] → files or
//! the screen. [`pipeline`] runs that flow. [`stage`] and [`world`] are two smaller generators.

pub mod error;
pub mod fixed;
mod grid;
pub mod random;
pub mod raster;
mod resample;
pub mod settings;

pub mod hex;

pub mod erosion;

pub mod ground;

pub mod layout;

pub mod layers;

pub mod stage;

pub mod world;

pub mod pipeline;

#[cfg(feature = "io")]
pub mod io;

#[cfg(feature = "cli")]
pub mod flags;

pub use error::{Error, Result};
pub use grid::Window;
pub use raster::Raster;
pub use settings::Settings;

/// The version of the generating algorithms. It rises whenever a seed's result changes.
pub const GENERATOR: u32 = 2;

/// Runs the README's program as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
