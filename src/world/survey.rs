//! How often each site appears, over many seeds.

use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;

use super::Rules;
use super::steering::Steering;
use crate::error::{Result, refuse};
use crate::random::MAX_SEED;

/// The most seeds in a survey.
pub const MAX_SURVEY_SEEDS: u64 = 10_000_000;

/// How often one site appears in whole worlds. Shares run from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rate {
    /// The site's name.
    pub site: String,
    /// The chance that its rule states.
    pub chance: f64,
    /// The share of the regions that meet its conditions that have it. Limits and promises move
    /// this away from `chance`. It is `None` if no region ever met them.
    pub of_eligible: Option<f64>,
    /// The share of all regions that have it.
    pub of_regions: f64,
    /// The share of worlds that have it anywhere.
    pub of_worlds: f64,
    /// The fewest regions that had it in one world.
    pub fewest: u32,
    /// The most regions that had it in one world.
    pub most: u32,
}

#[derive(Clone, Copy)]
struct Tally {
    eligible: u64,
    regions: u64,
    worlds: u64,
    fewest: u32,
    most: u32,
}

impl Tally {
    const NONE: Self = Self { eligible: 0, regions: 0, worlds: 0, fewest: u32::MAX, most: 0 };

    fn add(&mut self, other: Self) {
        self.eligible += other.eligible;
        self.regions += other.regions;
        self.worlds += other.worlds;
        self.fewest = self.fewest.min(other.fewest);
        self.most = self.most.max(other.most);
    }
}

/// The rate of each site over the worlds of some seeds, in the order of [`Rules::rules`].
pub fn survey(rules: &Rules, seeds: Range<u64>) -> Result<Vec<Rate>> {
    let worlds = seeds.end.saturating_sub(seeds.start);
    if !(1..=MAX_SURVEY_SEEDS).contains(&worlds) {
        refuse!("a survey takes 1 to {MAX_SURVEY_SEEDS} seeds, not {worlds}");
    }
    let none = || vec![Tally::NONE; rules.rules().len()];
    let count_world = |mut tallies: Vec<Tally>, seed: u64| {
        let mut steering = Steering::fresh(seed & MAX_SEED, rules);
        while let Some((index, chosen)) = steering.decide_next(rules, f64::INFINITY) {
            let (count, eligible) =
                (chosen.count_ones(), steering.eligible(rules, index).count_ones().into());
            let worlds = u64::from(count > 0);
            tallies[index].add(Tally { eligible, regions: count.into(), worlds, fewest: count, most: count });
        }
        tallies
    };
    let tallies = seeds.into_par_iter().fold(none, count_world).reduce(none, |mut tallies, more| {
        tallies.iter_mut().zip(more).for_each(|(tally, more)| tally.add(more));
        tallies
    });
    let rates = rules.rules().iter().zip(tallies).map(|(rule, tally)| Rate {
        site: rule.site.clone(),
        chance: rule.chance,
        of_eligible: (tally.eligible > 0).then(|| tally.regions as f64 / tally.eligible as f64),
        of_regions: tally.regions as f64 / (worlds as f64 * rules.regions().len() as f64),
        of_worlds: tally.worlds as f64 / worlds as f64,
        fewest: tally.fewest,
        most: tally.most,
    });
    Ok(rates.collect())
}
