//! Changing the rules of a world that already exists.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::claims::Claims;
use super::mask::{self, Mask};
use super::rule::fold;
use super::steering::Steering;
use super::{Region, Rules, World};
use crate::error::{Error, Result, refuse};

/// Where a world stood when its present rules came into force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Revision {
    /// The frontier.
    pub at_m: f64,
    /// The sites whose rules were not to be drawn, or not again.
    pub decided: Vec<String>,
}

impl World {
    /// Puts other rules in force beyond the frontier. No site that exists moves or goes.
    ///
    /// A rule that has placed a site is not drawn again. One that is new, or is changed and has placed
    /// none, is drawn over the part of its range beyond the frontier. If a promise or a limit can no
    /// longer be kept, the rules are refused and the world stays as it is.
    pub fn revise(&mut self, rules: Rules) -> Result<()> {
        let (old, new) = (self.rules.rules(), rules.rules());
        let places_alike = self.rules.regions() == rules.regions()
            && old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| old.places_like(new));
        if places_alike {
            self.rules = rules;
        } else {
            let regions = self.regions_under(&rules)?;
            let placed = placed(&regions);
            let is_decided = |&index: &usize| {
                let rule = &new[index];
                let drawn = |at: usize| self.steering.is_decided(at) && old[at].places_like(rule);
                placed.contains_key(&rules.entries[index].key)
                    || rule.distance_m[1] <= self.generated_to_m
                    || self.rules.position(&rule.site).is_some_and(drawn)
            };
            let decided = (0..new.len()).filter(is_decided).map(|index| new[index].site.clone()).collect();
            let revision = Revision { at_m: self.generated_to_m, decided };
            self.steering = revision.steering(self.seed, &rules, &regions)?;
            (self.rules, self.regions, self.revision) = (rules, regions, Some(revision));
            self.generate();
        }
        for region in &mut self.regions {
            for site in &mut region.all[region.within..] {
                if let Some(index) = self.rules.position(site.name()) {
                    site.contents = Arc::clone(&self.rules.entries[index].contents);
                }
            }
            region.sort_beyond();
        }
        Ok(())
    }

    /// The regions in the order of other rules, with an empty one for each name that is new.
    fn regions_under(&self, rules: &Rules) -> Result<Vec<Region>> {
        let keys: Vec<_> = rules.regions().iter().map(|name| fold(name)).collect();
        if let Some(lost) = self.regions.iter().find(|region| !keys.contains(&fold(&region.name))) {
            refuse!("the new rules lack the region {:?}, which this world has", lost.name);
        }
        let region = |name: &String| match self.region(name) {
            Ok(old) => Region { name: name.clone(), ..old.clone() },
            Err(_) => Region::new(name),
        };
        Ok(rules.regions().iter().map(region).collect())
    }
}

impl Revision {
    /// The steering from this revision on, for regions that hold the sites from before it.
    pub fn steering(&self, seed: u64, rules: &Rules, regions: &[Region]) -> Result<Steering> {
        let refusal =
            |why: String| Error::Input(format!("this world is generated to {} m, so {why}", self.at_m));
        let placed = placed(regions);
        let mut kept = vec![None; rules.entries.len()];
        for index in self.decided.iter().filter_map(|site| rules.position(site)) {
            let (rule, have) =
                (&rules.rules()[index], placed.get(&rules.entries[index].key).copied().unwrap_or(0));
            let (site, count, of) = (&rule.site, have.count_ones() as usize, regions.len());
            if let Some(limit) =
                rule.group.iter().find(|limit| !limit.allows(count, of)).map(|limit| limit.name())
            {
                return Err(refusal(match count {
                    0 => format!(
                        "the {limit} promise of {site:?} cannot be kept: its range ends within the frontier"
                    ),
                    _ => format!(
                        "the {limit} limit of {site:?} cannot be kept: {count} of {of} regions have it"
                    ),
                }));
            }
            kept[index] = Some(have);
        }
        let steering =
            Claims::new(rules, kept).and_then(|claims| Steering::new(seed, rules, Arc::new(claims)));
        steering.map_err(|collision| refusal(collision.describe(rules, |_| None)))
    }
}

/// The regions that have each site, by its folded name.
fn placed(regions: &[Region]) -> HashMap<String, Mask> {
    let mut placed = HashMap::new();
    for (index, region) in regions.iter().enumerate() {
        for site in &region.all {
            *placed.entry(fold(site.name())).or_default() |= mask::only(index);
        }
    }
    placed
}
