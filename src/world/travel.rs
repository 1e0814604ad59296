//! Travelling along a region, and what it finds.

use std::collections::{BTreeSet, HashSet};

use super::{Region, Site, World};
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
        let region = &mut self.regions[index];
        let behind = region.all.partition_point(|site| site.distance_m < region.travelled_m);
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
        let reached = region.all[behind..].iter_mut().take_while(|site| site.distance_m <= to_m);
        Ok(reached.filter(|site| !site.discovered).map(discover).collect())
    }

    /// Whether saving this world over another would lose none of the player's progress there.
    pub fn has_progress_of(&self, other: &Self) -> bool {
        let found = |region: &Region| -> HashSet<u64> {
            region.sites().iter().filter(|site| site.discovered).map(|site| site.seed).collect()
        };
        let is_kept = |theirs: &Region| {
            let covers = |ours: &Region| {
                ours.travelled_m >= theirs.travelled_m && found(ours).is_superset(&found(theirs))
            };
            let untouched = theirs.travelled_m == 0.0 && found(theirs).is_empty();
            untouched || (self.seed == other.seed && self.region(&theirs.name).is_ok_and(covers))
        };
        self.unlocked.is_superset(&other.unlocked) && other.regions.iter().all(is_kept)
    }

    /// Everything that discoveries have unlocked.
    pub fn unlocked(&self) -> BTreeSet<String> {
        self.unlocked.clone()
    }
}
