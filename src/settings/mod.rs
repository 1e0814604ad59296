//! The knob table. Validation, `--set`, TOML files, `quell knobs` and the sliders all read it.

mod board;
mod cover;
mod detail;
mod era;
mod erosion;
mod floors;
mod ice;
mod knob;
mod layout;
mod look;
mod presets;
mod rain;
mod region;
mod rock;
mod sediment;
mod stage;
mod text;
mod value;
mod water;
mod weather;
mod woodland;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[cfg(feature = "cli")]
pub(crate) use self::text::era_part;
pub use self::{
    board::Board,
    cover::{Cover, Palette},
    detail::Detail,
    era::Era,
    erosion::Erosion,
    floors::Floors,
    ice::Ice,
    knob::Knob,
    layout::Layout,
    look::Look,
    presets::{FOR_FEATURES, FOR_IMPORTS, PRESETS, Preset},
    rain::Rain,
    region::{Edge, Edges, Region, Shore},
    rock::Rock,
    sediment::Sediment,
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
    /// Sediment.
    pub sediment: Sediment,
    /// Valley floors and channels.
    pub floors: Floors,
    /// Beds, folds and faults, and the slope that rock stands at.
    pub rock: Rock,
    /// Glaciers.
    pub ice: Ice,
    /// Wind-borne rain, and a river from beyond the border.
    pub rain: Rain,
    /// Spans of the run in which some knobs differ, by name.
    #[serde(rename = "era")]
    pub eras: BTreeMap<String, Era>,
    /// The sea, lakes and closed basins.
    pub water: Water,
    /// Erosion that keeps the shape of the starting ground.
    pub weather: Weather,
    /// Fine detail.
    pub detail: Detail,
    /// What covers the ground.
    pub cover: Cover,
    /// How the viewer lights the ground.
    pub look: Look,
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
pub const REGION_SECTIONS: [&str; 9] =
    ["region", "erosion", "sediment", "floors", "rock", "ice", "rain", "water", "weather"];

/// Every knob, section by section.
pub fn knobs() -> impl Iterator<Item = &'static Knob> {
    let sections = [
        region::KNOBS,
        erosion::KNOBS,
        sediment::KNOBS,
        floors::KNOBS,
        rock::KNOBS,
        ice::KNOBS,
        rain::KNOBS,
        water::KNOBS,
        weather::KNOBS,
        detail::KNOBS,
        cover::KNOBS,
        look::KNOBS,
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
        knobs().try_for_each(|knob| knob.check(&knob.get(self)))?;
        self.validate_eras()
    }

    /// Whether the rock has beds, faults or joints.
    pub(crate) fn has_structure(&self) -> bool {
        self.rock.contrast > 1.0 || self.rock.faults > 1.0 || self.rock.joints > 1.0
    }

    /// Whether a job needs carving in the place of plain incision.
    pub(crate) fn carves(&self) -> bool {
        let needs = |now: &Self| {
            let rates = [now.sediment.share, now.floors.width_m, now.ice.erodibility, now.rock.slope];
            let cuts = now.erosion.erodibility + now.weather.strength > 0.0;
            rates.iter().any(|&rate| rate > 0.0)
                || (cuts && (now.erosion.slope_exponent != 1.0 || now.floors.channel_m > 0.0))
        };
        self.has_structure() || self.region.edges == Edges::Wrap || self.in_some_era(needs)
    }

    /// Whether a run holds more than its result shows, such as a load, an era or a margin. No other run can then take
    /// up where it ended.
    pub fn has_history(&self) -> bool {
        self.carves()
            || !self.eras.is_empty()
            || self.region.edges != Edges::Level
            || self.rain.wind > 0.0
            || self.rain.inflow_km2 > 0.0
    }

    /// Whether the sea's floor takes part in the run.
    pub(crate) fn has_open_sea(&self) -> bool {
        let level_m = self.region.sea_level_m;
        let needs = |now: &Self| {
            now.sediment.share > 0.0 || now.ice.erodibility > 0.0 || now.region.sea_level_m != level_m
        };
        self.water.sea
            && self.water.depressions == Depressions::Lakes
            && self.weather.strength == 0.0
            && self.in_some_era(needs)
    }

    /// Takes from other settings all that makes a region.
    pub fn take_region_knobs(&mut self, other: &Self) {
        knobs().filter(|knob| knob.shapes_region()).for_each(|knob| (knob.write)(self, &knob.get(other)));
        self.eras.clone_from(&other.eras);
    }
}
