//! Eras: spans of a run in which some knobs have other values.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Knob, Settings, knob};
use crate::error::{Result, refuse};

/// A span of a run, and the knobs that differ in it. Where eras overlap, the one that began later wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Era {
    /// Where it begins, as a share of `erosion.passes`.
    pub from: f64,
    /// Where it ends. At 1 it lasts for as long as the run goes on.
    pub to: f64,
    /// The value of each knob that it changes, by key.
    pub knobs: BTreeMap<String, f64>,
}

impl Default for Era {
    fn default() -> Self {
        Self { from: 0.0, to: 1.0, knobs: BTreeMap::new() }
    }
}

impl Era {
    /// The most eras in a run.
    pub const MOST: usize = 32;

    /// The passes that it holds, counted from 0, in a run of some passes.
    pub fn passes(&self, of: u32) -> Range<u32> {
        let at = |share: f64| (share * f64::from(of)).round() as u32;
        at(self.from)..if self.to < 1.0 { at(self.to) } else { u32::MAX }
    }
}

impl Knob {
    /// Whether an era can change it. The others decide the start, or what lies under the ground.
    pub fn can_change_in_eras(&self) -> bool {
        match self.section_and_name() {
            ("erosion", name) => !["passes", "wander"].contains(&name),
            ("sediment" | "floors" | "ice", _)
            | ("rock", "slope" | "failure")
            | ("region", "sea_level_m") => true,
            _ => false,
        }
    }
}

impl Settings {
    /// The settings that hold in a pass, counted from 0, with no eras left in them.
    pub fn at_pass(&self, pass: u32) -> Self {
        let mut now = Self { eras: BTreeMap::new(), ..self.clone() };
        let mut eras =
            Vec::from_iter(self.eras.values().filter(|era| era.passes(self.erosion.passes).contains(&pass)));
        eras.sort_by(|a, b| a.from.total_cmp(&b.from));
        for (key, &value) in eras.into_iter().flat_map(|era| &era.knobs) {
            _ = now.set(key, value);
        }
        now
    }

    /// Whether something is true of the settings in any pass of the run.
    pub(crate) fn in_some_era(&self, holds: impl Fn(&Self) -> bool) -> bool {
        self.era_starts().into_iter().any(|pass| holds(&self.at_pass(pass)))
    }

    /// Pass 0, and each later pass of the run at which an era begins or ends, in order.
    pub fn era_starts(&self) -> Vec<u32> {
        let spans = self.eras.values().map(|era| era.passes(self.erosion.passes));
        let mut starts = Vec::from_iter(
            spans.flat_map(|span| [span.start, span.end]).filter(|&pass| pass < self.erosion.passes),
        );
        starts.push(0);
        starts.sort_unstable();
        starts.dedup();
        starts
    }

    /// Applies what follows `era` in a key: `.NAME.from`, `.NAME.to` or `.NAME.KNOB`. The value `off` drops what
    /// the key names, be that a knob, an era or every era.
    pub(super) fn assign_era(&mut self, key: &str, value: &str) -> Result<()> {
        let is_off = value.trim().eq_ignore_ascii_case("off");
        let (name, part) =
            key.trim_start_matches('.').split_once('.').unwrap_or((key.trim_start_matches('.'), ""));
        match (name, part.to_lowercase().as_str()) {
            ("", _) if is_off => self.eras.clear(),
            (_, "") if is_off && self.eras.remove(name).is_some() => {}
            (_, "") if is_off => refuse!("there is no era {name:?} to turn off"),
            ("", _) | (_, "") => {
                refuse!(
                    "an era has a name and parts, as in era.thaw.from=0.9 and era.thaw.ice.snowline_m=2000"
                )
            }
            (_, end @ ("from" | "to")) => {
                let Some(share) = value.trim().parse().ok().filter(|share| (0.0..=1.0).contains(share))
                else {
                    refuse!("era.{name}.{end} is {value:?}, but must be a share of the run, from 0 to 1");
                };
                let era = self.eras.entry(name.into()).or_default();
                *(if end == "from" { &mut era.from } else { &mut era.to }) = share;
            }
            (_, key) => {
                let knob = changeable(key)?;
                let value = (!is_off).then(|| knob.parse_item(value)).transpose()?;
                let knobs = &mut self.eras.entry(name.into()).or_default().knobs;
                knobs.remove(knob.key);
                knobs.extend(value.map(|value| (knob.key.into(), value)));
            }
        }
        Ok(())
    }

    pub(super) fn validate_eras(&self) -> Result<()> {
        if self.eras.len() > Era::MOST {
            refuse!("there are {} eras, but the limit is {}", self.eras.len(), Era::MOST);
        }
        for (name, era) in &self.eras {
            if name.is_empty() || name.contains(['.', '=']) {
                refuse!("an era cannot be named {name:?}: give it a name with no dot or equals sign");
            }
            if !(0.0 <= era.from && era.from <= era.to && era.to <= 1.0) {
                refuse!(
                    "the era {name:?} runs from {} to {}, but must run forward, within 0 to 1",
                    era.from,
                    era.to
                );
            }
            era.knobs.iter().try_for_each(|(key, &value)| changeable(key)?.check(&value.into()))?;
        }
        Ok(())
    }

    /// The eras as TOML tables.
    pub(super) fn eras_to_toml(&self) -> String {
        let table = |(name, era): (&String, &Era)| {
            let is_bare = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
            let name = if is_bare { name.clone() } else { toml::Value::from(name.as_str()).to_string() };
            let knobs = String::from_iter(era.knobs.iter().map(|(key, value)| format!("{key} = {value}\n")));
            format!(
                "\n# An era: a span of the run, in shares of it, and the knobs that differ then.\n[era.{name}]\nfrom = {}\nto = {}\n{knobs}",
                era.from, era.to
            )
        };
        self.eras.iter().map(table).collect()
    }
}

fn changeable(key: &str) -> Result<&'static Knob> {
    match knob(key)? {
        knob if knob.can_change_in_eras() => Ok(knob),
        knob => refuse!("{} holds for a whole run, so an era cannot change it", knob.key),
    }
}
