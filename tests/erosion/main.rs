//! Erosion with no adapter: parity with the reference, physics, runs, knobs and the shaders' text.

mod auto;
mod cases;
mod fields;
mod knobs;
mod land;
mod landforms;
mod parity;
mod physics;
mod reference;
mod reference_water;
mod runs;
#[cfg(feature = "gpu")]
mod shaders;
mod water;
