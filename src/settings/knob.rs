//! What a knob is, and the macro that declares a section of them.

use super::Settings;
use crate::error::{Result, refuse};

/// The values that a knob takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A whole number.
    Whole,
    /// Any number.
    Real,
    /// `true` or `false`, held as 1 or 0.
    Switch,
}

/// One row of the knob table.
#[derive(Debug)]
pub struct Knob {
    /// Its name in `--set` and in TOML, such as `erosion.passes`.
    pub key: &'static str,
    /// Its unit, or nothing.
    pub unit: &'static str,
    /// The values that it takes.
    pub kind: Kind,
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    pub(super) help: &'static str,
    pub(super) read: fn(&Settings) -> f64,
    pub(super) write: fn(&mut Settings, f64),
}

impl Knob {
    /// What it does, in a sentence or two.
    pub fn help(&self) -> &'static str {
        self.help.trim()
    }

    /// Its section, such as `erosion`, and its name there.
    pub fn section_and_name(&self) -> (&'static str, &'static str) {
        self.key.split_once('.').expect("the macro joins keys with a dot")
    }

    /// Its value in some settings.
    pub fn get(&self, settings: &Settings) -> f64 {
        (self.read)(settings)
    }

    /// Changes its value, or refuses one that it does not take.
    pub fn set(&self, settings: &mut Settings, value: f64) -> Result<()> {
        self.check(value)?;
        // Adding zero turns −0 into 0, so that equal settings are saved as equal bytes.
        (self.write)(settings, value + 0.0);
        Ok(())
    }

    /// The values that it takes, in words.
    pub fn range(&self) -> String {
        let span = format!("from {} to {} {}", self.min, self.max, self.unit);
        match self.kind {
            Kind::Whole => format!("a whole number {}", span.trim_end()),
            Kind::Real => format!("a number {}", span.trim_end()),
            Kind::Switch => "true or false".into(),
        }
    }

    /// A value as it is typed.
    pub fn show(&self, value: f64) -> String {
        match self.kind {
            Kind::Switch => (value != 0.0).to_string(),
            Kind::Whole | Kind::Real => value.to_string(),
        }
    }

    /// Reads a value as it is typed, or refuses one that it does not take.
    pub fn parse(&self, text: &str) -> Result<f64> {
        let text = text.trim();
        let value = match self.kind {
            Kind::Switch => text.to_lowercase().parse::<bool>().ok().map(f64::from).or(text.parse().ok()),
            Kind::Whole | Kind::Real => text.parse().ok(),
        };
        let Some(value) = value else {
            let hint = if text.contains(',') { ", with a decimal point and no comma" } else { "" };
            refuse!("{} is {text:?}, but must be {}{hint}", self.key, self.range());
        };
        self.check(value)?;
        Ok(value)
    }

    pub(super) fn check(&self, value: f64) -> Result<()> {
        let whole_if_needed = self.kind == Kind::Real || value.fract() == 0.0;
        if !(whole_if_needed && (self.min..=self.max).contains(&value)) {
            // Debug formatting keeps 1e300 short.
            let typed = format!("{value:?}");
            refuse!("{} is {}, but must be {}", self.key, typed.trim_end_matches(".0"), self.range());
        }
        Ok(())
    }
}

/// A field type that a knob can have.
pub(super) trait Field {
    const KIND: Kind;
    fn from_number(value: f64) -> Self;
}

impl Field for u32 {
    const KIND: Kind = Kind::Whole;
    fn from_number(value: f64) -> Self {
        value as u32
    }
}

impl Field for f64 {
    const KIND: Kind = Kind::Real;
    fn from_number(value: f64) -> Self {
        value
    }
}

impl Field for bool {
    const KIND: Kind = Kind::Switch;
    fn from_number(value: f64) -> Self {
        value != 0.0
    }
}

/// Declares a section's struct, its defaults and its rows of the knob table. Each field is
/// `name: type = default, min..=max, "unit";` and its doc comment is its help.
macro_rules! section {
    (
        $(#[$meta:meta])*
        $section:ident: $Section:ident {
            $($(#[doc = $help:literal])+ $name:ident: $ty:ty = $default:literal, $min:literal..=$max:literal, $unit:literal;)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $Section {
            $($(#[doc = $help])+ pub $name: $ty,)+
        }

        impl Default for $Section {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        pub(super) const KNOBS: &[super::Knob] = &[$(super::Knob {
            key: concat!(stringify!($section), ".", stringify!($name)),
            unit: $unit,
            kind: <$ty as super::knob::Field>::KIND,
            min: $min as f64,
            max: $max as f64,
            help: concat!($($help),+),
            read: |settings| settings.$section.$name.into(),
            write: |settings, value| settings.$section.$name = super::knob::Field::from_number(value),
        },)+];
    };
}
pub(super) use section;
