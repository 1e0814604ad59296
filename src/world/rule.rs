//! One rule.

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A limit on how many regions have a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    /// Some region has it. This is a promise.
    AtLeastOne,
    /// One region has it, whatever its chance. This is a promise.
    ExactlyOne,
    /// Some region lacks it.
    NotAll,
}

impl Limit {
    /// Every limit.
    pub const ALL: [Self; 3] = [Self::AtLeastOne, Self::ExactlyOne, Self::NotAll];

    /// Its name in a rules file.
    pub fn name(self) -> &'static str {
        ["at-least-one", "exactly-one", "not-all"][self as usize]
    }

    /// Whether a site in `count` of `regions` regions keeps it.
    pub(super) fn allows(self, count: usize, regions: usize) -> bool {
        match self {
            Self::AtLeastOne => count >= 1,
            Self::ExactlyOne => count == 1,
            Self::NotAll => count < regions,
        }
    }
}

/// What a site's terrain is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Terrain {
    /// An eroded hex board with trails.
    #[default]
    Board,
    /// A corridor-first stage.
    Stage,
}

impl Terrain {
    /// Both kinds.
    pub const ALL: [Self; 2] = [Self::Board, Self::Stage];

    /// Its name in a rules file.
    pub fn name(self) -> &'static str {
        ["board", "stage"][self as usize]
    }
}

/// Where one site may appear, and what is found there. The fields are the keys of a rules file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The site's name. No two rules share one.
    pub site: String,
    /// The least and greatest distance from the start.
    pub distance_m: [f64; 2],
    /// The chance in each region that meets the conditions, from 0 to 1.
    pub chance: f64,
    /// Sites that the same region must have.
    pub requires: Vec<String>,
    /// Sites that the same region must not have.
    pub excludes: Vec<String>,
    /// Limits over all the regions.
    pub group: Vec<Limit>,
    /// What the player is told on finding it.
    pub message: Option<String>,
    /// What finding it unlocks.
    pub unlocks: Vec<String>,
    /// Whether it is a board or a stage.
    pub terrain: Terrain,
    /// The preset that its terrain is built with.
    pub preset: Option<String>,
}

impl Rule {
    /// A board that is in every region, with no conditions.
    pub fn new(site: impl Into<String>, distance_m: [f64; 2]) -> Self {
        Self {
            site: site.into(),
            distance_m,
            chance: 1.0,
            requires: Vec::new(),
            excludes: Vec::new(),
            group: Vec::new(),
            message: None,
            unlocks: Vec::new(),
            terrain: Terrain::default(),
            preset: None,
        }
    }

    pub(super) fn has(&self, limit: Limit) -> bool {
        self.group.contains(&limit)
    }

    /// Whether some region must have it.
    pub(super) fn is_promise(&self) -> bool {
        self.has(Limit::AtLeastOne) || self.has(Limit::ExactlyOne)
    }

    /// Whether it is in one region and no more.
    pub(super) fn is_single(&self) -> bool {
        self.has(Limit::ExactlyOne) || (self.is_promise() && self.chance == 0.0)
    }

    /// Whether it is in every region that meets its conditions, so that no draw can keep it out.
    pub(super) fn is_certain(&self) -> bool {
        self.chance == 1.0 && !self.has(Limit::ExactlyOne) && !self.has(Limit::NotAll)
    }

    /// Whether two rules differ at most in what is found at the site.
    pub(super) fn places_like(&self, other: &Self) -> bool {
        (&self.site, self.distance_m, self.chance) == (&other.site, other.distance_m, other.chance)
            && (&self.requires, &self.excludes, &self.group)
                == (&other.requires, &other.excludes, &other.group)
    }
}

/// The form in which names are compared: letter case, outer spaces and how accents are encoded do not count.
pub(super) fn fold(name: &str) -> String {
    let lower = name.trim().to_lowercase();
    if is_nfc(&lower) { lower } else { lower.nfc().collect() }
}
