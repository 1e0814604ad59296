//! Knobs and maps that cannot act on a job, and why.

use super::Request;
use crate::Settings;
use crate::erosion::{Field, Inputs};
use crate::settings::{Depressions, Edges, Knob, Shore};

type Reason = Option<&'static str>;

fn when(holds: bool, reason: &'static str) -> Reason {
    holds.then_some(reason)
}

impl Request {
    /// Why a knob of a region would change nothing in this one, whatever its value. It is `None` if the
    /// knob can act, and for every knob that does not [shape a region](Knob::shapes_region).
    pub fn why_idle(&self, knob: &Knob) -> Option<&'static str> {
        self.in_every_era(|job| match knob.section_and_name() {
            ("region", name) => job.of_start(name),
            (section, name) => job.of_process(section, name),
        })
    }

    /// Why a map would not move the ground of this region.
    pub fn why_map_idle(&self, field: Field) -> Option<&'static str> {
        self.in_every_era(|job| job.of_map(field))
    }

    fn in_every_era(&self, reason: impl Fn(Job) -> Reason) -> Reason {
        let in_era = |pass| reason(Job { settings: &self.settings.at_pass(pass), inputs: &self.inputs });
        self.settings.era_starts().into_iter().map(in_era).reduce(|first, next| next.and(first))?
    }
}

/// A job in one of its eras.
#[derive(Clone, Copy)]
struct Job<'a> {
    settings: &'a Settings,
    inputs: &'a Inputs,
}

impl Job<'_> {
    fn no_passes(self) -> Reason {
        when(self.settings.erosion.passes == 0, "erosion.passes is 0")
    }

    fn of_start(self, name: &str) -> Reason {
        let (inputs, region) = (self.inputs, &self.settings.region);
        let generated = when(inputs.heights.is_some(), "the starting heights are given, not generated");
        let by_mask = when(inputs.outlets.is_some(), "an outlet mask is given");
        let wraps = when(region.edges == Edges::Wrap, "region.edges is wrap");
        let uplift_map =
            when(inputs.uplift.is_some(), "an uplift map is given").or(self.of_map(Field::Uplift));
        let hardness_map =
            when(inputs.hardness.is_some(), "a hardness map is given").or(self.of_map(Field::Hardness));
        let no_ranges = uplift_map.or(when(region.ranges == 0.0, "region.ranges is 0"));
        let no_patches = hardness_map.or(when(region.rock_contrast == 1.0, "region.rock_contrast is 1"));
        let even_uplift = uplift_map.or(no_ranges.filter(|_| region.foothills_m == 0.0));
        let has_basins = region.shore == Shore::Basin && generated.is_none();
        match name {
            "outlet_edges" => by_mask.or(wraps),
            "gates_m" => {
                by_mask.or(generated).or(when(region.edges != Edges::Inland, "region.edges is not inland"))
            }
            "sea_level_m" => when(!self.settings.water.sea, "water.sea is false"),
            "sea" | "fall" | "crest_m" | "rolling_m" | "roughness_m" | "scarp_m" => generated,
            "shore" => generated.or(when(region.sea == 0.0 && wraps.is_none(), "region.sea is 0")),
            "valleys_m" => generated.filter(|_| even_uplift.and(no_patches).is_some()),
            "grain" => when(
                no_ranges.and(no_patches).is_some()
                    && self.settings.rock.fold_m == 0.0
                    && self.settings.rock.joints == 1.0
                    && !has_basins,
                "there are no ranges, folds or patches of rock",
            ),
            "rolling_across_m" | "rolling_octaves" => {
                generated.or(when(region.rolling_m == 0.0, "region.rolling_m is 0"))
            }
            "foothills_m" | "ranges" => uplift_map,
            "front" => even_uplift,
            "ranges_across_m" => no_ranges.filter(|_| !has_basins),
            "rock_contrast" => hardness_map,
            "rock_across_m" => no_patches,
            _ => None,
        }
    }

    fn of_process(self, section: &str, name: &str) -> Reason {
        let Settings { erosion, sediment, rock, ice, rain, water, weather, .. } = self.settings;
        let (no_passes, weathers) = (self.no_passes(), weather.strength > 0.0);
        let needs = |rate: f64, reason| when(rate == 0.0, reason).or(no_passes);
        let no_beds = needs(rock.contrast - 1.0, "rock.contrast is 1");
        let no_lakes = when(water.depressions != Depressions::Lakes, "water.depressions is not lakes");
        let can_sink = || match &self.inputs.uplift {
            Some(map) => map.cells().iter().any(|&factor| factor < 1.0),
            None => self.settings.region.ranges + self.settings.region.foothills_m > 0.0,
        };
        match (section, name) {
            ("erosion", "uplift_m" | "erodibility" | "creep_m2" | "max_slope") => no_passes,
            ("erosion", "subsidence_m") => no_passes.or(when(!can_sink(), "all the land rises in full")),
            ("erosion", "area_exponent" | "slope_exponent") | ("floors", "channel_m") => self.of_cutting(),
            ("erosion", "channel_ha") => self.of_channels(),
            ("erosion", "infill") => {
                no_passes.or(when(erosion.creep_m2 == 0.0 && !weathers, "erosion.creep_m2 is 0"))
            }
            // Each of these adds a field to the region, even with no passes.
            ("sediment", "share")
            | ("floors", "width_m")
            | ("ice", "erodibility")
            | ("rock", "contrast" | "faults" | "joints") => None,
            ("sediment", _) => needs(sediment.share, "sediment.share is 0"),
            ("rock", "slope") => no_passes,
            ("rock", "failure") => needs(rock.slope, "rock.slope is 0"),
            ("rock", "block_m") => needs(rock.joints - 1.0, "rock.joints is 1"),
            ("rock", "fault_spacing_m") => needs(rock.faults - 1.0, "rock.faults is 1"),
            ("rock", "throw_m") => needs(rock.faults - 1.0, "rock.faults is 1").or(no_beds),
            ("rock", "fold_across_m") => no_beds.or(needs(rock.fold_m, "rock.fold_m is 0")),
            ("rock", _) => no_beds,
            ("ice", "basin_m") => {
                needs(ice.erodibility, "ice.erodibility is 0").or(needs(ice.scour_m, "ice.scour_m is 0"))
            }
            ("ice", _) => needs(ice.erodibility, "ice.erodibility is 0"),
            ("rain", "wind_from_deg" | "rainout_m") => when(rain.wind == 0.0, "rain.wind is 0"),
            ("rain", "inflow_edge") => when(rain.inflow_km2 == 0.0, "rain.inflow_km2 is 0"),
            ("water", "evaporation" | "least_lake_depth_m") => no_lakes,
            ("water", "least_lake_cells") => no_lakes.filter(|_| !water.sea),
            ("weather", "strength" | "locked") => no_passes,
            ("weather", "keep_m") => no_passes.or(when(!weathers, "weather.strength is 0")),
            _ => None,
        }
    }

    fn of_map(self, field: Field) -> Reason {
        let Settings { erosion, rock, .. } = self.settings;
        match field {
            Field::Outlets => None,
            Field::Uplift => self
                .no_passes()
                .or(when(erosion.uplift_m + erosion.subsidence_m == 0.0, "erosion.uplift_m is 0")),
            Field::Hardness => self.no_passes().or(self.of_cutting().filter(|_| rock.slope == 0.0)),
            Field::Rain => self.of_channels(),
            _ => self.no_passes(),
        }
    }

    /// Why nothing cuts.
    fn of_cutting(self) -> Reason {
        let Settings { erosion, ice, weather, .. } = self.settings;
        self.no_passes().or(when(
            erosion.erodibility + ice.erodibility + weather.strength == 0.0,
            "erosion.erodibility is 0",
        ))
    }

    /// Channels matter where rivers cut, or where creep treats them apart.
    fn of_channels(self) -> Reason {
        let erosion = &self.settings.erosion;
        let silts = erosion.passes > 0 && erosion.creep_m2 > 0.0 && erosion.infill < 1.0;
        self.of_cutting().filter(|_| !silts)
    }
}
