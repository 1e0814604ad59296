//! Travelling along a region, and what it finds.

use std::collections::BTreeSet;

use super::{Site, World};
use crate::error::Result;

/// A site that the player has just reached.
#[derive(Clone, Debug, PartialEq)]
pub struct Discovery {
    /// The name of its region.
    pub region: String,
    /// The site.
    pub site: Site,
    /// What the player is told.
    pub message: String,
    /// What it unlocks that no earlier discovery did.
    pub unlocks: Vec<String>,
}

impl World {
    /// Walks out along a region to a distance from the start, and extends the world if that passes
    /// its frontier. Returns the sites that are reached for the first time, nearest first.
    pub fn travel(&mut self, region: &str, to_m: f64) -> Result<Vec<Discovery>> {
        let index = self.region_index(region)?;
        self.extend(to_m)?;
        let is_new = |site: &Site| !site.discovered && site.distance_m <= to_m;
        let region = &mut self.regions[index];
        region.travelled_m = region.travelled_m.max(to_m + 0.0);
        let discover = |site: &mut Site| {
            site.discovered = true;
            let unlocks = site.contents.unlocks.iter().filter(|&name| self.unlocked.insert(name.clone()));
            Discovery {
                region: region.name.clone(),
                site: site.clone(),
                message: site.contents.message.clone(),
                unlocks: unlocks.cloned().collect(),
            }
        };
        Ok(region.all.iter_mut().filter(|site| is_new(site)).map(discover).collect())
    }

    /// Whether saving this world over another would lose none of the player's progress there.
    pub fn has_progress_of(&self, other: &Self) -> bool {
        other.regions.iter().filter(|theirs| theirs.travelled_m > 0.0).all(|theirs| {
            self.seed == other.seed
                && self.region(&theirs.name).is_ok_and(|ours| ours.travelled_m >= theirs.travelled_m)
        })
    }

    /// Everything that discoveries have unlocked.
    pub fn unlocked(&self) -> BTreeSet<String> {
        self.unlocked.clone()
    }
}
