//! Named starting points for the knobs.

use super::Settings;
use crate::error::{Result, refuse, suggestion};

/// A named set of knob values.
#[derive(Debug)]
pub struct Preset {
    /// Its name in `--preset`.
    pub name: &'static str,
    /// What it looks like.
    pub help: &'static str,
    changes: &'static [(&'static str, f64)],
}

/// Every preset. The first is the default.
pub const PRESETS: &[Preset] =
    &[Preset { name: "kansas", help: "Low uplands, finely carved by creeks", changes: &[] }];

impl Settings {
    /// The settings of the preset with a name, in any letter case.
    pub fn preset(name: &str) -> Result<Self> {
        let Some(preset) = PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name)) else {
            let names = PRESETS.iter().map(|preset| preset.name);
            refuse!("there is no preset {name:?}{}", suggestion(name, names));
        };
        let mut settings = Self::default();
        for &(key, value) in preset.changes {
            settings.set(key, value)?;
        }
        Ok(settings)
    }
}
