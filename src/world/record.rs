//! A world as plain data, to save with any serde format.
//!
//! The reserves that keep promises are not saved. Restoring draws the present rules again from the
//! seed, which rebuilds them, and proves on the way that the saved sites are the ones drawn.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::revise::Revision;
use super::rule::fold;
use super::rules::check_name;
use super::{Contents, MAX_DISTANCE_M, Region, Rule, Rules, Site, World};
use crate::error::{Result, refuse};
use crate::random::MAX_SEED;

/// Everything in a [`World`] but its seed and settings. It is the body of `world.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    generated_to_m: f64,
    resets: u32,
    unlocked: BTreeSet<String>,
    regions: Vec<RegionRecord>,
    rules: Vec<Rule>,
    revision: Option<Revision>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RegionRecord {
    name: String,
    travelled_m: f64,
    sites: Vec<SiteRecord>,
    beyond: Vec<SiteRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SiteRecord {
    site: String,
    distance_m: f64,
    seed: u64,
    discovered: bool,
    /// Only where the site's rule has since changed or gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    contents: Option<Box<Contents>>,
}

impl World {
    /// What [`Self::restore`] needs besides the seed.
    pub fn record(&self) -> Record {
        let site = |site: &Site| {
            let ruled = self.rules.position(site.name()).map(|index| &self.rules.entries[index].contents);
            SiteRecord {
                site: site.name().into(),
                distance_m: site.distance_m,
                seed: site.seed,
                discovered: site.discovered,
                contents: (ruled != Some(&site.contents)).then(|| Box::new(Contents::clone(&site.contents))),
            }
        };
        let region = |region: &Region| RegionRecord {
            name: region.name.clone(),
            travelled_m: region.travelled_m,
            sites: region.sites().iter().map(site).collect(),
            beyond: region.beyond().iter().map(site).collect(),
        };
        Record {
            generated_to_m: self.generated_to_m,
            resets: self.resets,
            unlocked: self.unlocked.clone(),
            regions: self.regions.iter().map(region).collect(),
            rules: self.rules.rules().to_vec(),
            revision: self.revision.clone(),
        }
    }

    /// The world of a record, with default settings. A record that no world could have is refused.
    pub fn restore(seed: u64, record: Record) -> Result<Self> {
        let names = record.regions.iter().map(|region| region.name.clone()).collect();
        let mut world = Self::new(seed, Rules::new(names, record.rules)?);
        let saved =
            record.regions.into_iter().map(|region| region.restore(&world.rules, record.generated_to_m));
        let saved = saved.collect::<Result<Vec<_>>>()?;

        if let Some(revision) = record.revision {
            if !(0.0..=record.generated_to_m).contains(&revision.at_m) {
                refuse!("its rules were revised at {:?} m, which is not within its frontier", revision.at_m);
            }
            let decided: HashSet<_> = revision.decided.iter().map(|site| fold(site)).collect();
            let older = |site: &&Site| {
                world.rules.position(site.name()).is_none() || decided.contains(&fold(site.name()))
            };
            for (region, saved) in world.regions.iter_mut().zip(&saved) {
                (region.all, region.within) = (saved.all.iter().filter(older).cloned().collect(), 0);
                region.sort_beyond();
            }
            world.steering = revision.steering(world.seed, &world.rules, &world.regions)?;
            world.revision = Some(revision);
            world.generate();
        }
        world.extend(record.generated_to_m)?;

        for (drawn, saved) in world.regions.iter().zip(&saved) {
            if !drawn.all.iter().map(placing).eq(saved.all.iter().map(placing)) {
                refuse!("the sites of {:?} are not those that its seed and rules give", saved.name);
            }
        }
        let found = saved.iter().flat_map(Region::sites).filter(|site| site.discovered);
        let unlocked: BTreeSet<_> = found.flat_map(|site| &site.contents.unlocks).collect();
        if !unlocked.into_iter().eq(&record.unlocked) {
            refuse!("what it lists as unlocked is not what its discovered sites unlock");
        }
        Ok(Self { regions: saved, resets: record.resets, unlocked: record.unlocked, ..world })
    }
}

/// What the seed and the rules decide of a site.
fn placing(site: &Site) -> (&str, f64, u64) {
    (site.name(), site.distance_m, site.seed)
}

impl RegionRecord {
    fn restore(self, rules: &Rules, frontier_m: f64) -> Result<Region> {
        let Self { name, travelled_m, sites, beyond } = self;
        if !(0.0..=frontier_m).contains(&travelled_m) {
            refuse!(
                "{name:?} is travelled to {travelled_m:?} m, which is not within the frontier of {frontier_m:?} m"
            );
        }
        let within = sites.len();
        let mut seen = HashSet::new();
        let restore = |(index, saved): (usize, SiteRecord)| {
            let SiteRecord { site, distance_m, seed, discovered, contents } = saved;
            let ruled = || rules.position(&site).map(|index| Arc::clone(&rules.entries[index].contents));
            let contents = contents.map(Arc::from).or_else(ruled).filter(|contents| contents.name == site);
            let Some(contents) = contents.filter(|_| check_name(&site).is_ok()) else {
                refuse!("{name:?} has a site {site:?} that no rule describes");
            };
            // A site at the very start waits for the first step.
            let progress_agrees =
                discovered == (distance_m <= travelled_m) || travelled_m == 0.0 && !discovered;
            let lies_right = (0.0..=MAX_DISTANCE_M).contains(&distance_m)
                && (index < within) == (distance_m <= frontier_m);
            if !(progress_agrees && lies_right && seed <= MAX_SEED && seen.insert(fold(&site))) {
                refuse!(
                    "the site {site:?} of {name:?} does not agree with the frontier, the progress or the other sites"
                );
            }
            Ok(Site { contents, distance_m, seed, discovered })
        };
        let all = sites.into_iter().chain(beyond).enumerate().map(restore).collect::<Result<_>>()?;
        Ok(Region { travelled_m, all, within, ..Region::new(&name) })
    }
}
