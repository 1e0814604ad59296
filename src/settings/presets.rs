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
pub const PRESETS: &[Preset] = &[
    Preset { name: "kansas", help: "Low uplands, finely carved by creeks", changes: &[] },
    Preset {
        name: "badlands",
        help: "Level tables and plains, parted by walls of sharp gullies",
        changes: &[
            ("region.width", 512.0),
            ("region.height", 512.0),
            ("region.cell_m", 10.0),
            ("region.fall", 0.07),
            ("region.crest_m", 400.0),
            ("region.rolling_m", 70.0),
            ("region.rolling_across_m", 600.0),
            ("region.rolling_octaves", 3.0),
            ("region.roughness_m", 2.0),
            ("region.scarp_m", 60.0),
            ("erosion.passes", 50.0),
            ("erosion.uplift_m", 0.0),
            ("erosion.erodibility", 0.12),
            ("erosion.area_exponent", 0.4),
            ("erosion.channel_ha", 0.0),
            ("erosion.creep_m2", 0.5),
            ("erosion.infill", 0.0),
            ("erosion.max_slope", 1.2),
        ],
    },
    Preset {
        name: "highlands",
        help: "High rounded moors, bitten into by glens",
        changes: &[
            ("region.width", 384.0),
            ("region.height", 384.0),
            ("region.fall", 0.04),
            ("region.crest_m", 500.0),
            ("region.rolling_m", 160.0),
            ("region.rolling_octaves", 4.0),
            ("region.roughness_m", 10.0),
            ("region.foothills_m", 2000.0),
            ("region.ranges", 0.75),
            ("region.ranges_across_m", 2500.0),
            ("region.rock_contrast", 1.5),
            ("erosion.passes", 60.0),
            ("erosion.uplift_m", 5.0),
            ("erosion.erodibility", 0.003),
            ("erosion.area_exponent", 0.7),
            ("erosion.creep_m2", 120.0),
            ("erosion.infill", 0.5),
            ("erosion.max_slope", 0.55),
        ],
    },
    Preset {
        name: "alpine",
        help: "Sharp peaks and ribbed faces above deep valleys",
        changes: &[
            ("region.width", 384.0),
            ("region.height", 384.0),
            ("region.cell_m", 30.0),
            ("region.fall", 0.15),
            ("region.crest_m", 1500.0),
            ("region.rolling_m", 100.0),
            ("region.roughness_m", 20.0),
            ("region.foothills_m", 3000.0),
            ("region.ranges", 0.6),
            ("region.ranges_across_m", 4000.0),
            ("erosion.passes", 120.0),
            ("erosion.uplift_m", 30.0),
            ("erosion.erodibility", 0.03),
            ("erosion.area_exponent", 0.55),
            ("erosion.channel_ha", 0.0),
            ("erosion.creep_m2", 10.0),
            ("erosion.infill", 0.0),
            ("erosion.max_slope", 1.05),
        ],
    },
    Preset {
        name: "island",
        help: "A ridged island with bays and low shores, in a shelving sea",
        changes: &[
            ("region.width", 448.0),
            ("region.height", 448.0),
            ("region.cell_m", 25.0),
            ("region.fall", 0.1),
            ("region.crest_m", 700.0),
            ("region.rolling_m", 20.0),
            ("region.roughness_m", 10.0),
            ("region.sea", 0.58),
            ("region.foothills_m", 2000.0),
            ("region.ranges", 0.8),
            ("region.ranges_across_m", 2500.0),
            ("erosion.passes", 120.0),
            ("erosion.uplift_m", 10.0),
            ("erosion.erodibility", 0.045),
            ("erosion.channel_ha", 0.0),
            ("erosion.creep_m2", 25.0),
            ("erosion.infill", 0.0),
            ("erosion.max_slope", 0.85),
        ],
    },
];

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
