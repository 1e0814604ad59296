//! Settings as people type them: `KEY=VALUE` and TOML.

use toml::{Table, Value};

use super::{Settings, knob, knobs};
use crate::error::{Error, Result, refuse};

impl Settings {
    /// Applies one `KEY=VALUE`.
    pub fn assign(&mut self, assignment: &str) -> Result<()> {
        let Some((key, value)) = assignment.split_once('=') else {
            refuse!("{assignment:?} is not KEY=VALUE, such as erosion.passes=100");
        };
        self.set_typed(key, value)
    }

    /// Applies the knobs of a TOML file and leaves the others. On an error nothing changes.
    pub fn apply_toml(&mut self, text: &str) -> Result<()> {
        let table = text.parse().map_err(|error| Error::Input(format!("{error}").trim_end().into()))?;
        let (mut changed, mut seen) = (self.clone(), Vec::new());
        for (key, value) in entries("", &table) {
            let key = if era_part(&key).is_some() { key } else { knob(&key)?.key.into() };
            if seen.contains(&key) {
                refuse!("{key} is given twice");
            }
            changed.set_typed(&key, &value)?;
            seen.push(key);
        }
        changed.validate_eras()?;
        *self = changed;
        Ok(())
    }

    /// Every knob as a TOML file, with its help and range as comments.
    pub fn to_toml(&self) -> String {
        let mut text = String::new();
        let mut open_section = "";
        for knob in knobs() {
            let (section, name) = knob.section_and_name();
            if section != open_section {
                text += &format!("\n[{section}]\n");
                open_section = section;
            }
            let value = knob.show_as_toml(&knob.get(self));
            text += &format!("\n# {}\n# Takes {}.\n{name} = {value}\n", knob.help(), knob.range());
        }
        text.trim_start().to_owned() + &self.eras_to_toml()
    }

    fn set_typed(&mut self, key: &str, value: &str) -> Result<()> {
        if let Some(part) = era_part(key) {
            return self.assign_era(part, value);
        }
        let knob = knob(key)?;
        knob.set(self, knob.parse(value)?)
    }
}

/// What follows `era` in a key, if it is an era's.
pub(crate) fn era_part(key: &str) -> Option<&str> {
    let (section, rest) = key.trim().split_at_checked("era".len())?;
    (section.eq_ignore_ascii_case("era") && (rest.is_empty() || rest.starts_with('.'))).then_some(rest)
}

/// Every value in a table and the tables inside it, as text, under its dotted key.
fn entries(prefix: &str, table: &Table) -> Vec<(String, String)> {
    let entry = |(name, value): (&String, &Value)| match value {
        Value::Table(inner) => entries(&format!("{prefix}{name}."), inner),
        Value::String(text) => vec![(format!("{prefix}{name}"), text.clone())],
        other => vec![(format!("{prefix}{name}"), other.to_string())],
    };
    table.iter().flat_map(entry).collect()
}
