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
    /// How it differs from the defaults, as `KEY=VALUE`.
    changes: &'static [&'static str],
}

/// The name of the preset for imported ground.
pub const FOR_IMPORTS: &str = "weather";

/// Every preset. The first is the default.
pub const PRESETS: &[Preset] = &[
    Preset { name: "kansas", help: "Low uplands, finely carved by creeks", changes: &[] },
    Preset {
        name: "badlands",
        help: "Level tables and plains, parted by walls of sharp gullies",
        changes: &[
            "region.width=512",
            "region.height=512",
            "region.cell_m=10",
            "region.fall=0.05",
            "region.crest_m=210",
            "region.rolling_m=52",
            "region.rolling_across_m=600",
            "region.rolling_octaves=3",
            "region.roughness_m=1.5",
            "region.scarp_m=45",
            "erosion.passes=50",
            "erosion.uplift_m=0",
            "erosion.erodibility=0.12",
            "erosion.area_exponent=0.4",
            "erosion.channel_ha=0",
            "erosion.creep_m2=0.5",
            "erosion.infill=0",
            "erosion.max_slope=1",
        ],
    },
    Preset {
        name: "highlands",
        help: "High rounded moors, bitten into by glens",
        changes: &[
            "region.width=384",
            "region.height=384",
            "region.cell_m=40",
            "region.fall=0.028",
            "region.crest_m=420",
            "region.rolling_m=140",
            "region.rolling_across_m=1800",
            "region.rolling_octaves=4",
            "region.roughness_m=8",
            "region.foothills_m=2400",
            "region.ranges=0.75",
            "region.ranges_across_m=3000",
            "region.rock_contrast=1.5",
            "erosion.passes=70",
            "erosion.uplift_m=3.8",
            "erosion.erodibility=0.0026",
            "erosion.area_exponent=0.7",
            "erosion.channel_ha=1.5",
            "erosion.creep_m2=100",
            "erosion.infill=0.5",
            "erosion.max_slope=0.42",
        ],
    },
    Preset {
        name: "alpine",
        help: "Sharp peaks and ribbed faces above deep valleys",
        changes: &[
            "region.width=384",
            "region.height=384",
            "region.cell_m=40",
            "region.fall=0.11",
            "region.crest_m=1500",
            "region.rolling_m=90",
            "region.rolling_across_m=2000",
            "region.roughness_m=18",
            "region.foothills_m=3800",
            "region.ranges=0.65",
            "region.ranges_across_m=5000",
            "erosion.passes=180",
            "erosion.uplift_m=20",
            "erosion.erodibility=0.019",
            "erosion.area_exponent=0.55",
            "erosion.channel_ha=0.5",
            "erosion.creep_m2=12",
            "erosion.infill=0",
            "erosion.max_slope=0.8",
        ],
    },
    Preset {
        name: "island",
        help: "A ridged island with bays and low shores, in a shelving sea",
        changes: &[
            "region.width=448",
            "region.height=448",
            "region.cell_m=30",
            "region.fall=0.07",
            "region.crest_m=600",
            "region.rolling_m=15",
            "region.roughness_m=6",
            "region.sea=0.58",
            "region.foothills_m=2200",
            "region.ranges=0.7",
            "region.ranges_across_m=3000",
            "erosion.passes=120",
            "erosion.uplift_m=10",
            "erosion.erodibility=0.045",
            "erosion.channel_ha=0",
            "erosion.creep_m2=30",
            "erosion.infill=0",
            "erosion.max_slope=0.65",
            "water.sea=true",
        ],
    },
    Preset {
        name: FOR_IMPORTS,
        help: "New ravines in ground that you bring, which keeps its shape, sea and lakes",
        changes: &[
            "erosion.passes=8",
            "erosion.uplift_m=0",
            "erosion.erodibility=0",
            "erosion.channel_ha=0",
            "erosion.creep_m2=0",
            "erosion.wander=0.9",
            "water.sea=true",
            "water.depressions=lakes",
            "weather.strength=1",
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
        preset.changes.iter().try_for_each(|change| settings.assign(change))?;
        Ok(settings)
    }
}
