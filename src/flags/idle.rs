//! Telling the user of each knob or map that they gave, and that cannot act.

use super::{Common, Sources};
use crate::pipeline::Request;
use crate::settings::{Knob, knobs};
use crate::{Result, Settings};

/// What a command makes, which decides the knobs that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Product {
    /// A region.
    Region,
    /// A region, and a board on it.
    Board,
    /// A stage.
    Stage,
}

impl Product {
    /// Why a knob cannot act on this product of a request.
    pub fn why_idle(self, request: &Request, knob: &Knob) -> Option<&'static str> {
        match (self, knob.section_and_name().0 == "stage") {
            (Self::Stage, is_stages) => (!is_stages).then_some("a stage reads only the stage knobs"),
            (_, true) => Some("no stage is made"),
            _ if knob.is_for_looks() => None,
            (Self::Region, _) if !knob.shapes_region() => Some("no board is made"),
            _ => request.why_idle(knob),
        }
    }
}

impl Common {
    /// A sentence for each reason why some of the knobs and maps that the flags give cannot act.
    ///
    /// A file of knobs often lists them all, so only those that it changes count.
    pub fn idle(&self, product: Product, request: &Request, sources: &Sources) -> Result<Vec<String>> {
        let (set, before) = (self.keys_set()?, self.preset_or(default_for(sources)?)?);
        let mut configured = before.clone();
        configured.apply_toml(&self.config_text()?)?;
        let mut idle: Vec<(&str, String)> = Vec::new();
        for knob in knobs() {
            let is_set = set.contains(&knob.key);
            if is_set || knob.get(&configured) != knob.get(&before) {
                let sizes = ["region.width", "region.height", "region.cell_m"].contains(&knob.key);
                let fixed = sizes
                    && !is_set
                    && request.inputs.heights.is_some()
                    && knob.get(&configured) != knob.get(&request.settings);
                let fixed = fixed.then_some("only --size and --set resample the starting heights");
                idle.extend(
                    product.why_idle(request, knob).or(fixed).map(|reason| (reason, knob.key.into())),
                );
            }
        }
        for (field, _) in sources.maps.files() {
            idle.extend(
                request.why_map_idle(field).map(|reason| (reason, format!("the {} map", field.name()))),
            );
        }
        idle.sort_by_key(|&(reason, _)| reason);
        let sentence = |alike: &[(&str, String)]| {
            let names = Vec::from_iter(alike.iter().map(|(_, name)| name.as_str())).join(", ");
            format!(
                "{names} {} no effect here, as {}",
                if alike.len() == 1 { "has" } else { "have" },
                alike[0].0
            )
        };
        Ok(idle.chunk_by(|a, b| a.0 == b.0).map(sentence).collect())
    }
}

/// The settings that apply before any flag or project does.
pub(super) fn default_for(sources: &Sources) -> Result<Settings> {
    if !sources.input.is_empty() {
        Settings::preset(crate::settings::FOR_IMPORTS)
    } else if sources.features.is_some() {
        Settings::preset(crate::settings::FOR_FEATURES)
    } else {
        Ok(Settings::default())
    }
}
