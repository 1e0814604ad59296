//! The ranges of a sweep, as they are typed.

use std::ops::Range;
use std::str::FromStr;

use crate::error::{Error, Result, refuse};
use crate::random::MAX_SEED;
use crate::settings::{Kind, Knob, Settings, knob};

/// The most values that one knob takes in a sweep.
const MAX_VALUES: usize = 1000;

/// Seeds, typed as `A..B` (without B), `A..=B` (with it) or one number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seeds(pub Range<u64>);

impl FromStr for Seeds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let seed = |part: &str| part.trim().parse::<u64>().ok().filter(|&seed| seed <= MAX_SEED + 1);
        let (start, end) = match (text.split_once("..="), text.split_once("..")) {
            (Some((first, last)), _) => (seed(first), seed(last).map(|last| last + 1)),
            (None, Some((start, end))) => (seed(start), seed(end)),
            (None, None) => (seed(text), seed(text).map(|only| only + 1)),
        };
        match start.zip(end) {
            Some((start, end)) if start >= end => {
                refuse!("{text} holds no seed: A..B runs from A up to B, without B")
            }
            Some((start, end)) if end <= MAX_SEED + 1 => Ok(Self(start..end)),
            _ => refuse!("give seeds from 0 to {MAX_SEED} as A..B, such as 0..100, or as A..=B to include B"),
        }
    }
}

/// One of some equal shares of a sweep's seeds, typed as `I/N` with I counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// Its seeds. The shards of a range hold each of its seeds once, and differ in size by one at most.
    pub fn of(self, seeds: &Range<u64>) -> Range<u64> {
        let length = u128::from(seeds.end.saturating_sub(seeds.start));
        let bound = |index: u32| seeds.start + (length * u128::from(index) / u128::from(self.count)) as u64;
        bound(self.index)..bound(self.index + 1)
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(to, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('/').map(|(index, count)| (index.trim().parse(), count.trim().parse()));
        match parts {
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            _ => refuse!("give a shard as I/N with I from 0 to N - 1, such as 0/8"),
        }
    }
}

/// A knob and the values that it takes in a sweep.
///
/// It is typed as `KEY=A,B,C`, or as `KEY=A..B:STEP` with both ends included. A knob that takes whole
/// numbers steps by 1 unless told otherwise.
#[derive(Clone, Debug)]
pub struct Axis {
    knob: &'static Knob,
    values: Vec<f64>,
}

impl Axis {
    /// Refuses a knob that boards ignore, and values that it does not take or that repeat.
    pub fn new(key: &str, values: Vec<f64>) -> Result<Self> {
        let knob = knob(key)?;
        let key = knob.key;
        if knob.section_and_name().0 == "stage" || knob.is_for_looks() {
            refuse!("{key} has no effect on a board");
        }
        if knob.is_list {
            refuse!("{key} is a list, and a sweep varies only single values: set it with --set");
        }
        if !(1..=MAX_VALUES).contains(&values.len()) {
            refuse!("{key} must take 1 to {MAX_VALUES} values");
        }
        for (place, &value) in values.iter().enumerate() {
            knob.set(&mut Settings::default(), value)?;
            if values[..place].contains(&value) {
                refuse!("{key} takes the value {} twice", knob.show(&value.into()));
            }
        }
        Ok(Self { knob, values })
    }

    /// The knob.
    pub fn knob(&self) -> &'static Knob {
        self.knob
    }

    /// Its values.
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((key, values)) = text.split_once('=') else {
            refuse!("give KEY=A,B,C or KEY=A..B:STEP, such as woodland.density=0,1,3");
        };
        let knob = knob(key)?;
        let Some((first, rest)) = values.split_once("..") else {
            return Self::new(
                key,
                values.split(',').map(|value| knob.parse_item(value)).collect::<Result<_>>()?,
            );
        };
        let rest = rest.trim_start_matches('=');
        let (last, step) = match rest.split_once(':') {
            Some(parts) => parts,
            None if knob.kind == Kind::Real => refuse!("give {} a step: {first}..{rest}:STEP", knob.key),
            None => (rest, "1"),
        };
        let (first, last) = (knob.parse_item(first)?, knob.parse_item(last)?);
        let Some(step) =
            step.trim().parse::<f64>().ok().filter(|&step| step > 0.0 && step.is_finite() && first <= last)
        else {
            refuse!("the range of {} must rise, by a step above 0", knob.key);
        };
        // Twelve digits make 0.1 + 2 × 0.1 the 0.3 that someone would type to make that board again.
        let value =
            |place: usize| format!("{:.11e}", first + place as f64 * step).parse().unwrap_or(f64::NAN);
        Self::new(key, (0..=MAX_VALUES).map(value).take_while(|&value| value <= last).collect())
    }
}
