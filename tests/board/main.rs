//! Boards: hexes, ground, layouts, regeneration, layers, files and sweeps.

mod checker;
#[cfg(feature = "cli")]
mod command;
mod common;
mod figures;
mod ground;
mod hex;
mod layers;
mod pins;
mod rules;
#[cfg(feature = "io")]
mod saved;
mod sweep;
mod walks;
