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
        let mut changed = self.clone();
        changed.apply_table("", &table)?;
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
            let value = knob.show(knob.get(self));
            text += &format!("\n# {}\n# Takes {}.\n{name} = {value}\n", knob.help(), knob.range());
        }
        text.trim_start().into()
    }

    fn apply_table(&mut self, prefix: &str, table: &Table) -> Result<()> {
        table.iter().try_for_each(|(name, value)| {
            let key = format!("{prefix}{name}");
            match value {
                Value::Table(inner) => self.apply_table(&format!("{key}."), inner),
                Value::String(text) => self.set_typed(&key, text),
                other => self.set_typed(&key, &other.to_string()),
            }
        })
    }

    fn set_typed(&mut self, key: &str, value: &str) -> Result<()> {
        let knob = knob(key)?;
        knob.set(self, knob.parse(value)?)
    }
}
