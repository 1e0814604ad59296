//! Knobs and maps that cannot act on a job, and why.

use super::Request;
use crate::erosion::Field;
use crate::settings::{Depressions, Knob};

impl Request {
    /// Why a knob of a region would change nothing in this one, whatever its value. It is `None` if the
    /// knob can act, and for every knob that does not [shape a region](Knob::shapes_region).
    pub fn why_idle(&self, knob: &Knob) -> Option<&'static str> {
        let (inputs, region) = (&self.inputs, &self.settings.region);
        let (erosion, water) = (&self.settings.erosion, &self.settings.water);
        let (imported, has_lakes) = (inputs.heights.is_some(), water.depressions == Depressions::Lakes);
        let weathers = self.settings.weather.strength > 0.0;
        let when = |holds: bool, reason| holds.then_some(reason);

        let generated = when(imported, "the starting heights are given, not generated");
        let by_mask = when(inputs.outlets.is_some(), "an outlet mask is given");
        let uplift_map =
            when(inputs.uplift.is_some(), "an uplift map is given").or(self.why_map_idle(Field::Uplift));
        let hardness_map =
            when(inputs.hardness.is_some(), "a hardness map is given").or(self.why_map_idle(Field::Hardness));
        let no_passes = when(erosion.passes == 0, "erosion.passes is 0");
        let no_creep = when(erosion.creep_m2 == 0.0 && !weathers, "erosion.creep_m2 is 0");
        let no_lakes = when(!has_lakes, "water.depressions is not lakes");
        match knob.section_and_name() {
            ("region", "outlet_edges") => by_mask,
            ("region", "sea_level_m") => when(!water.sea, "water.sea is false"),
            ("region", "sea" | "fall" | "crest_m" | "rolling_m" | "roughness_m" | "scarp_m") => generated,
            ("region", "rolling_across_m" | "rolling_octaves") => {
                generated.or(when(region.rolling_m == 0.0, "region.rolling_m is 0"))
            }
            ("region", "foothills_m" | "ranges") => uplift_map,
            ("region", "ranges_across_m") => uplift_map.or(when(region.ranges == 0.0, "region.ranges is 0")),
            ("region", "rock_contrast") => hardness_map,
            ("region", "rock_across_m") => {
                hardness_map.or(when(region.rock_contrast == 1.0, "region.rock_contrast is 1"))
            }
            ("erosion", "uplift_m" | "erodibility" | "creep_m2" | "max_slope") => no_passes,
            ("erosion", "area_exponent") => self.why_map_idle(Field::Hardness),
            ("erosion", "channel_ha") => self.why_channels_idle(),
            ("erosion", "infill") => no_passes.or(no_creep),
            ("water", "evaporation" | "least_lake_depth_m") => no_lakes,
            ("water", "least_lake_cells") => no_lakes.filter(|_| !water.sea),
            ("weather", "strength") => no_passes,
            ("weather", "keep_m") => no_passes.or(when(!weathers, "weather.strength is 0")),
            _ => None,
        }
    }

    /// Why a map would not move the ground of this region.
    pub fn why_map_idle(&self, field: Field) -> Option<&'static str> {
        let erosion = &self.settings.erosion;
        let cuts = erosion.erodibility > 0.0 || self.settings.weather.strength > 0.0;
        match field {
            Field::Outlets => None,
            _ if erosion.passes == 0 => Some("erosion.passes is 0"),
            Field::Uplift if erosion.uplift_m == 0.0 => Some("erosion.uplift_m is 0"),
            Field::Hardness if !cuts => Some("erosion.erodibility is 0"),
            Field::Rain => self.why_channels_idle(),
            _ => None,
        }
    }

    /// Channels matter where rivers cut, or where creep treats them apart.
    fn why_channels_idle(&self) -> Option<&'static str> {
        let erosion = &self.settings.erosion;
        let silts = erosion.passes > 0 && erosion.creep_m2 > 0.0 && erosion.infill < 1.0;
        self.why_map_idle(Field::Hardness).filter(|_| !silts)
    }
}
