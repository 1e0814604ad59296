//! The knob table. Validation, `--set`, TOML files, `quell knobs` and the sliders all read it.

mod board;
mod erosion;
mod knob;
mod layout;
mod presets;
mod region;
mod stage;
mod text;
mod value;
mod water;
mod weather;
mod woodland;

use serde::{Deserialize, Serialize};

pub use self::{
    board::Board,
    erosion::Erosion,
    knob::Knob,
    layout::Layout,
    presets::{FOR_IMPORTS, PRESETS, Preset},
    region::{Edge, Region},
    stage::Stage,
    value::{Kind, Value},
    water::{Depressions, Water},
    weather::Weather,
    woodland::Woodland,
};
use crate::error::{Result, refuse, suggestion};

/// Every knob's value. With a seed and any input rasters, these decide a result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The region's size and starting ground.
    pub region: Region,
    /// The erosion model.
    pub erosion: Erosion,
    /// The sea, lakes and closed basins.
    pub water: Water,
    /// Erosion that keeps the shape of the starting ground.
    pub weather: Weather,
    /// The board's size, window and creeks.
    pub board: Board,
    /// Nodes and trails.
    pub layout: Layout,
    /// How far one sees through the trees.
    pub woodland: Woodland,
    /// Corridor-first stages.
    pub stage: Stage,
}

/// The sections whose knobs make a region.
const REGION_SECTIONS: [&str; 4] = ["region", "erosion", "water", "weather"];

/// Every knob, section by section.
pub fn knobs() -> impl Iterator<Item = &'static Knob> {
    let sections = [
        region::KNOBS,
        erosion::KNOBS,
        water::KNOBS,
        weather::KNOBS,
        board::KNOBS,
        layout::KNOBS,
        woodland::KNOBS,
        stage::KNOBS,
    ];
    sections.into_iter().flatten()
}

/// The knob with a key, in any letter case. An unknown key's error suggests the nearest.
pub fn knob(key: &str) -> Result<&'static Knob> {
    let key = key.trim();
    match knobs().find(|knob| knob.key.eq_ignore_ascii_case(key)) {
        Some(knob) => Ok(knob),
        None => refuse!("there is no knob {key:?}{}", suggestion(key, knobs().map(|knob| knob.key))),
    }
}

impl Settings {
    /// Sets the knob with a key to a number. [`Self::assign`] takes choices and lists by name.
    pub fn set(&mut self, key: &str, value: f64) -> Result<()> {
        knob(key)?.set(self, value)
    }

    /// Refuses the first knob that is out of its range, by name.
    pub fn validate(&self) -> Result<()> {
        knobs().try_for_each(|knob| knob.check(&knob.get(self)))
    }
}
