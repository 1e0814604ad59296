//! Named starting points for the knobs. Each is a file here, of the knobs that differ from the defaults.

use std::sync::OnceLock;

use super::Settings;
use crate::error::{Result, refuse, suggestion};

/// A named set of knob values.
#[derive(Debug)]
pub struct Preset {
    /// Its name in `--preset`.
    pub name: &'static str,
    /// What it looks like.
    pub help: &'static str,
    toml: &'static str,
}

/// The name of the preset for imported ground.
pub const FOR_IMPORTS: &str = "weather";

/// The name of the preset for drawing features on.
pub const FOR_FEATURES: &str = "sketch";

macro_rules! preset {
    ($name:literal, $help:literal) => {
        Preset { name: $name, help: $help, toml: include_str!(concat!($name, ".toml")) }
    };
}

/// Every preset. The first is the default.
pub const PRESETS: &[Preset] = &[
    Preset { name: "kansas", help: "Low uplands, finely carved by creeks", toml: "" },
    preset!("plains", "Gentle swells, and rivers in flat bottoms"),
    preset!("marsh", "Low wet ground, dotted with ponds"),
    preset!("badlands", "Level tables and flat washes, parted by walls of sharp gullies"),
    preset!("canyon", "A river sunk in a plateau, between stairs of cliffs and benches"),
    preset!("basin", "Desert ranges that rise along faults, above gravel fans and shallow lakes"),
    preset!("highlands", "High rounded moors, bitten into by glens and lochs"),
    preset!("alpine", "Sharp ridges and crags above valleys that ice has widened"),
    preset!("fjords", "A high coast, cut through by drowned troughs"),
    preset!("island", "A ridged island with a wet side and low shores, in a shelving sea"),
    preset!("sketch", "4 km of low ground to draw ridges, rivers, lakes and coasts on"),
    preset!("weather", "New ravines in ground that you bring, which keeps its shape, sea and lakes"),
];

impl Settings {
    /// The settings of the preset with a name, in any letter case.
    pub fn preset(name: &str) -> Result<Self> {
        static PARSED: [OnceLock<Settings>; PRESETS.len()] = [const { OnceLock::new() }; PRESETS.len()];
        let Some(place) = PRESETS.iter().position(|preset| preset.name.eq_ignore_ascii_case(name)) else {
            let names = PRESETS.iter().map(|preset| preset.name);
            refuse!("there is no preset {name:?}{}", suggestion(name, names));
        };
        let parse = || {
            let mut settings = Self::default();
            settings.apply_toml(PRESETS[place].toml).expect("the built-in presets are sound");
            settings
        };
        Ok(PARSED[place].get_or_init(parse).clone())
    }
}
