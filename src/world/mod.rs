//! Worlds from rules: sites at distances along a few directions, generated as far as they are needed.
//!
//! [`Rules`] are checked when they load, so that every promise in them holds on every seed. A
//! [`World`] decides each rule once, for all its regions together, when its frontier reaches the
//! start of the rule's range.
//!
//! ```
//! use quell::world::{Rules, World};
//!
//! let mut world = World::new(7, Rules::default());
//! let found = world.travel("north", 1000.0)?;
//! assert_eq!(found[0].site.name(), "herbs");
//! assert!(world.travel("north", 1000.0)?.is_empty());
//! # Ok::<(), quell::Error>(())
//! ```

mod chart;
mod claims;
mod mask;
mod parse;
mod record;
mod revise;
mod rule;
mod rules;
mod site;
mod steering;
mod survey;
mod travel;

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::RngExt;

pub use self::{
    chart::{Chart, Pin, Spoke},
    record::Record,
    rule::{Limit, Rule, Terrain},
    rules::{MAX_DISTANCE_M, MAX_NAME_CHARS, MAX_REGIONS, MAX_RULES, Rules},
    site::{Contents, Region, Site},
    survey::{MAX_SURVEY_SEEDS, Rate, survey},
    travel::Discovery,
};
use self::{revise::Revision, rule::fold, steering::Steering};
use crate::error::{Result, refuse, suggestion};
use crate::{Settings, random};

/// Regions, their sites up to a frontier, and how far the player has come.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    /// The knobs that its sites' terrain is built with.
    pub settings: Settings,
    /// The [`GENERATOR`](crate::GENERATOR) that began it.
    pub generator: u32,
    seed: u64,
    rules: Rules,
    regions: Vec<Region>,
    generated_to_m: f64,
    resets: u32,
    unlocked: BTreeSet<String>,
    /// What stood when the rules last changed, if they have.
    revision: Option<Revision>,
    steering: Steering,
}

impl World {
    /// A world with its frontier at 0 m. Only the low 53 bits of the seed count.
    pub fn new(seed: u64, rules: Rules) -> Self {
        let seed = seed & random::MAX_SEED;
        let mut world = Self {
            generator: crate::GENERATOR,
            settings: Settings::default(),
            seed,
            regions: rules.regions().iter().map(|name| Region::new(name)).collect(),
            generated_to_m: 0.0,
            resets: 0,
            unlocked: BTreeSet::new(),
            revision: None,
            steering: Steering::fresh(seed, &rules),
            rules,
        };
        world.generate();
        world
    }

    /// Its seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Its regions, in the order of the rules.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The region with a name, in any letter case.
    pub fn region(&self, name: &str) -> Result<&Region> {
        Ok(&self.regions[self.region_index(name)?])
    }

    /// The frontier: every site up to this distance is in its region's [`sites`](Region::sites).
    pub fn generated_to_m(&self) -> f64 {
        self.generated_to_m
    }

    /// How many soft resets led to this world.
    pub fn resets(&self) -> u32 {
        self.resets
    }

    /// Moves the frontier out to a distance, in every region. It never moves back.
    pub fn extend(&mut self, to_m: f64) -> Result<()> {
        if !(0.0..=MAX_DISTANCE_M).contains(&to_m) {
            refuse!("the distance is {to_m:?} m, but must be from 0 to {MAX_DISTANCE_M} m");
        }
        if to_m > self.generated_to_m {
            self.generated_to_m = to_m;
            self.generate();
        }
        Ok(())
    }

    /// A soft reset: a new world with the same rules and settings, another seed, and no progress.
    #[must_use = "the old world is left as it is"]
    pub fn reset(&self) -> Self {
        self.reset_with(self.rules.clone())
    }

    /// A soft reset under other rules.
    #[must_use = "the old world is left as it is"]
    pub fn reset_with(&self, rules: Rules) -> Self {
        let fresh = Self::new(random::derive_seed(self.seed, "reset", 0), rules);
        Self { settings: self.settings.clone(), resets: self.resets.saturating_add(1), ..fresh }
    }

    fn region_index(&self, name: &str) -> Result<usize> {
        let (key, names) = (fold(name), self.rules.regions().iter().map(String::as_str));
        match names.clone().position(|known| fold(known) == key) {
            Some(index) => Ok(index),
            None => refuse!("there is no region {name:?}{}", suggestion(name, names)),
        }
    }

    /// Decides the rules whose ranges start within the frontier.
    fn generate(&mut self) {
        // Rules that came with a revision act only beyond the frontier as it then stood.
        let nearest_m = self.revision.as_ref().map_or(0.0, |revision| revision.at_m.floor() + 1.0);
        let mut added = 0;
        while let Some((index, chosen)) = self.steering.decide_next(&self.rules, self.generated_to_m) {
            added |= chosen;
            let entry = &self.rules.entries[index];
            let [from_m, to_m] = self.rules.rules()[index].distance_m;
            let from_m = from_m.max(nearest_m).min(to_m);
            let own_seed = random::derive_seed(self.seed, &entry.key, 0);
            let mut distances = random::stream(own_seed, "distances");
            for (place, region) in self.regions.iter_mut().enumerate() {
                let drawn_m = from_m + distances.random::<f64>() * (to_m - from_m);
                if mask::has(chosen, place) {
                    region.all.push(Site {
                        contents: Arc::clone(&entry.contents),
                        distance_m: f64::from((drawn_m + 0.5) as u32).clamp(from_m, to_m),
                        seed: random::derive_seed(own_seed, "site", region.tag),
                        discovered: false,
                    });
                }
            }
        }
        for (place, region) in self.regions.iter_mut().enumerate() {
            if mask::has(added, place) {
                region.sort_beyond();
            }
            region.within = region.all.partition_point(|site| site.distance_m <= self.generated_to_m);
        }
    }
}
