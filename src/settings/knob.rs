//! What a knob is, and the macro that declares a section of them.

use super::{Kind, Settings, Value};
use crate::error::{Result, refuse};

/// One row of the knob table.
#[derive(Debug)]
pub struct Knob {
    /// Its name in `--set` and in TOML, such as `erosion.passes`.
    pub key: &'static str,
    /// Its unit, or nothing.
    pub unit: &'static str,
    /// The values that it takes.
    pub kind: Kind,
    /// Whether it holds any number of such values.
    pub is_list: bool,
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    pub(super) help: &'static str,
    pub(super) read: fn(&Settings) -> Value,
    pub(super) write: fn(&mut Settings, &Value),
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

    /// Whether it takes part in making a region. The others only decide what is laid on one, or a stage.
    pub fn shapes_region(&self) -> bool {
        super::REGION_SECTIONS.contains(&self.section_and_name().0)
    }

    /// Whether it only changes how a finished region or board looks close up, in the viewer and in exports.
    pub fn is_for_looks(&self) -> bool {
        matches!(self.section_and_name().0, "detail" | "cover" | "look")
    }

    /// Its value in some settings.
    pub fn get(&self, settings: &Settings) -> Value {
        (self.read)(settings)
    }

    /// Changes its value, or refuses one that it does not take.
    pub fn set(&self, settings: &mut Settings, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        self.check(&value)?;
        (self.write)(settings, &value);
        Ok(())
    }

    /// The values that it takes, in words.
    pub fn range(&self) -> String {
        let span = format!("from {} to {} {}", self.min, self.max, self.unit);
        let one = match self.kind {
            Kind::Whole => format!("a whole number {}", span.trim_end()),
            Kind::Real => format!("a number {}", span.trim_end()),
            Kind::Switch => "true or false".into(),
            Kind::Choice(names) => format!("one of {}", names.join(", ")),
        };
        if self.is_list { format!("a list, each {one}") } else { one }
    }

    /// A value as it is typed after `--set KEY=`.
    pub fn show(&self, value: &Value) -> String {
        Vec::from_iter(value.items().iter().map(|&item| self.show_item(item))).join(",")
    }

    /// A value as TOML, which for a knob is also JSON.
    pub fn show_as_toml(&self, value: &Value) -> String {
        let quote = if matches!(self.kind, Kind::Choice(_)) { "\"" } else { "" };
        let items = value.items().iter().map(|&item| format!("{quote}{}{quote}", self.show_item(item)));
        let items = Vec::from_iter(items).join(", ");
        if self.is_list { format!("[{items}]") } else { items }
    }

    fn show_item(&self, item: f64) -> String {
        match self.kind {
            Kind::Switch => (item != 0.0).to_string(),
            Kind::Choice(names) => names[item as usize].into(),
            Kind::Whole | Kind::Real => item.to_string(),
        }
    }

    /// Reads a value as it is typed, or refuses one that it does not take. A list has commas between
    /// its items, and may have TOML's brackets and quotes.
    pub fn parse(&self, text: &str) -> Result<Value> {
        if !self.is_list {
            return self.parse_item(text).map(Value::One);
        }
        let items = text.trim().trim_start_matches('[').trim_end_matches(']').split(',');
        let items = items.filter(|item| !item.trim().is_empty()).map(|item| self.parse_item(item));
        items.collect::<Result<_>>().map(Value::List)
    }

    /// As [`Self::parse`], for one number, switch or choice.
    pub fn parse_item(&self, text: &str) -> Result<f64> {
        let text = text.trim();
        let item = match self.kind {
            Kind::Switch => text.to_lowercase().parse::<bool>().ok().map(f64::from).or(text.parse().ok()),
            Kind::Choice(names) => {
                let bare = text.trim_matches(['"', '\'']);
                names.iter().position(|name| name.eq_ignore_ascii_case(bare)).map(|place| place as f64)
            }
            Kind::Whole | Kind::Real => text.parse().ok(),
        };
        let Some(item) = item else {
            let has_decimal_comma = matches!(self.kind, Kind::Whole | Kind::Real) && text.contains(',');
            let hint = if has_decimal_comma { ", with a decimal point and no comma" } else { "" };
            refuse!("{} is {text:?}, but must be {}{hint}", self.key, self.range());
        };
        self.check_item(item)?;
        Ok(item)
    }

    pub(super) fn check(&self, value: &Value) -> Result<()> {
        if matches!(value, Value::List(_)) && !self.is_list {
            refuse!("{} is a list, but must be {}", self.key, self.range());
        }
        value.items().iter().try_for_each(|&item| self.check_item(item))
    }

    fn check_item(&self, item: f64) -> Result<()> {
        let whole_if_needed = self.kind == Kind::Real || item.fract() == 0.0;
        if !(whole_if_needed && (self.min..=self.max).contains(&item)) {
            // Debug formatting keeps 1e300 short.
            let typed = format!("{item:?}");
            refuse!("{} is {}, but must be {}", self.key, typed.trim_end_matches(".0"), self.range());
        }
        Ok(())
    }
}

/// The least and greatest value of a switch or a choice.
pub(super) const fn limits_of(kind: Kind) -> [f64; 2] {
    match kind {
        Kind::Switch => [0.0, 1.0],
        Kind::Choice(names) => [0.0, (names.len() - 1) as f64],
        Kind::Whole | Kind::Real => panic!("a knob that is a number needs a range"),
    }
}

/// Declares a section's struct, its defaults and its rows of the knob table. A number is
/// `name: type = default, min..=max, "unit";`, and a switch or choice is `name: type = default;`.
/// A `Vec` of either is a list. The doc comment is the knob's help.
macro_rules! section {
    (@limits $ty:ty) => { super::knob::limits_of(<$ty as super::value::KnobType>::KIND) };
    (@limits $ty:ty, $min:literal, $max:literal) => { [$min as f64, $max as f64] };
    (
        $(#[$meta:meta])*
        $section:ident: $Section:ident {
            $(
                $(#[doc = $help:literal])+
                $name:ident: $ty:ty = $default:expr $(, $min:literal..=$max:literal, $unit:literal)?;
            )+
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
            unit: concat!($($unit)?),
            kind: <$ty as super::value::KnobType>::KIND,
            is_list: <$ty as super::value::KnobType>::IS_LIST,
            min: super::knob::section!(@limits $ty $(, $min, $max)?)[0],
            max: super::knob::section!(@limits $ty $(, $min, $max)?)[1],
            help: concat!($($help),+),
            read: |settings| super::value::KnobType::to_value(&settings.$section.$name),
            write: |settings, value| settings.$section.$name = super::value::KnobType::from_value(value),
        },)+];
    };
}
pub(super) use section;
