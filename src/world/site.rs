//! Sites, and the regions that hold them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::rule::{Rule, Terrain, fold};
use crate::error::{Result, refuse, suggestion};

/// What is found at a site. It stays as it is once the frontier has passed the site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contents {
    /// The site's name.
    pub name: String,
    /// What the player is told on finding it.
    pub message: String,
    /// What finding it unlocks.
    pub unlocks: Vec<String>,
    /// Whether it is a board or a stage.
    pub terrain: Terrain,
    /// The preset that its terrain is built with.
    pub preset: Option<String>,
}

impl Contents {
    pub(super) fn of(rule: &Rule) -> Self {
        Self {
            name: rule.site.clone(),
            message: rule.message.clone().unwrap_or_else(|| format!("You have found {}.", rule.site)),
            unlocks: rule.unlocks.clone(),
            terrain: rule.terrain,
            preset: rule.preset.clone(),
        }
    }
}

/// A place in one region.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    /// Its name, and what is there.
    pub contents: Arc<Contents>,
    /// How far it is from the start.
    pub distance_m: f64,
    /// The seed of its terrain.
    pub seed: u64,
    /// Whether the player has reached it.
    pub discovered: bool,
}

impl Site {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.contents.name
    }
}

/// One direction from the start.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// Its name.
    pub name: String,
    /// The furthest that the player has come along it.
    pub travelled_m: f64,
    /// Its name as a number, which goes into the seeds of its sites.
    pub(super) tag: u64,
    /// Every site drawn so far, nearest first.
    pub(super) all: Vec<Site>,
    /// How many of them lie within the frontier.
    pub(super) within: usize,
}

impl Region {
    pub(super) fn new(name: &str) -> Self {
        let tag = crate::random::derive_seed(0, &fold(name), 0);
        Self { name: name.into(), travelled_m: 0.0, tag, all: Vec::new(), within: 0 }
    }

    /// Its sites up to the frontier, nearest first.
    pub fn sites(&self) -> &[Site] {
        &self.all[..self.within]
    }

    /// The sites that are already drawn, but lie beyond the frontier.
    pub fn beyond(&self) -> &[Site] {
        &self.all[self.within..]
    }

    /// Its site with a name, in any letter case, if the frontier has reached it.
    pub fn site(&self, name: &str) -> Result<&Site> {
        let key = fold(name);
        match self.all.iter().position(|site| fold(site.name()) == key) {
            Some(index) if index < self.within => Ok(&self.all[index]),
            Some(index) => {
                let distance_m = self.all[index].distance_m;
                refuse!(
                    "{name:?} in {:?} lies beyond the frontier: extend the world to {distance_m} m",
                    self.name
                )
            }
            None => {
                let hint = suggestion(name, self.sites().iter().map(Site::name));
                refuse!("{:?} has no site {name:?} within the frontier{hint}", self.name)
            }
        }
    }

    /// Puts the sites beyond the frontier in order. The stable sort is quick where most already are.
    pub(super) fn sort_beyond(&mut self) {
        let nearer =
            |a: &Site, b: &Site| a.distance_m.total_cmp(&b.distance_m).then_with(|| a.name().cmp(b.name()));
        self.all[self.within..].sort_by(nearer);
    }
}
