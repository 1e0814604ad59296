//! Deciding which regions have each site, so that every promise is kept.
//!
//! Each [`Claim`](super::claims::Claim) holds one region in reserve, and pins what it wants there.
//! A rule is drawn freely. A claim that the draw disappoints moves to a region that suits it, and
//! only if there is none does its pin override the draw. So the reserves always show a way to keep
//! every promise, and a chance is bent only when a promise is about to be lost.

use std::cmp::Reverse;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::claims::{Claims, Collision, Want};
use super::mask::{self, Mask};
use super::{Limit, Rules};
use crate::random;

/// The wants that the search for reserves may take back before it gives up.
const SEARCH_BUDGET: usize = 300_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Steering {
    seed: u64,
    claims: Arc<Claims>,
    /// The regions, in the order in which claims try them.
    preference: Vec<usize>,
    /// The regions that have the site of each rule decided so far.
    decided: Vec<Mask>,
    /// For each claim, the regions where the decided rules are as it wants.
    viable: Vec<Mask>,
    /// For each claim, the region that it holds.
    reserved: Vec<usize>,
    /// For each rule, the regions where claims want it absent, and present.
    pinned: Vec<[Mask; 2]>,
    /// How many claims pin each rule in each region.
    pin_counts: Vec<u16>,
}

impl Steering {
    /// For a new world. Its regions are all alike, so the search goes as it did when the rules loaded.
    pub fn fresh(seed: u64, rules: &Rules) -> Self {
        Self::new(seed, rules, Arc::clone(&rules.claims)).expect("rules are checked when they load")
    }

    /// Finds a region for every claim.
    pub fn new(seed: u64, rules: &Rules, claims: Arc<Claims>) -> Result<Self, Collision> {
        let mut preference: Vec<_> = (0..rules.regions().len()).collect();
        preference.shuffle(&mut random::stream(seed, "reserves"));
        let allows = |&(rule, present): &Want| match claims.kept[rule] {
            Some(regions) => agreeing(regions, present),
            None if present => !claims.barred[rule],
            None => Mask::MAX,
        };
        let viable =
            |wants: &[Want]| wants.iter().map(allows).fold(rules.all_regions(), |all, one| all & one);
        let mut steering = Self {
            seed,
            decided: Vec::new(),
            viable: claims.claims.iter().map(|claim| viable(&claim.wants)).collect(),
            reserved: vec![0; claims.claims.len()],
            pinned: vec![[0; 2]; claims.kept.len()],
            pin_counts: vec![0; claims.kept.len() * preference.len()],
            preference,
            claims,
        };
        steering.reserve_all(rules)?;
        Ok(steering)
    }

    /// Whether a rule has been decided, now or before the rules last changed.
    pub fn is_decided(&self, rule: usize) -> bool {
        rule < self.decided.len() || self.claims.kept[rule].is_some()
    }

    /// Decides the next rule if its range starts within a frontier: the rule, and its regions.
    pub fn decide_next(&mut self, rules: &Rules, frontier_m: f64) -> Option<(usize, Mask)> {
        while let Some(&Some(regions)) = self.claims.kept.get(self.decided.len()) {
            self.decided.push(regions);
        }
        let index = self.decided.len();
        let rule = rules.rules().get(index).filter(|rule| rule.distance_m[0] <= frontier_m)?;
        let stream =
            &mut random::stream(random::derive_seed(self.seed, &rules.entries[index].key, 0), "regions");

        let eligible = self.eligible(rules, index);
        let lucky = (0..self.preference.len()).filter(|_| stream.random::<f64>() < rule.chance);
        let mut chosen = eligible & lucky.map(mask::only).sum::<Mask>();
        if rule.has(Limit::ExactlyOne) || (rule.has(Limit::AtLeastOne) && chosen == 0) {
            chosen = mask::any(eligible, stream);
        }
        let too_many = |chosen: Mask| rule.has(Limit::NotAll) && chosen == rules.all_regions();
        if too_many(chosen) {
            chosen ^= mask::any(chosen, stream);
        }

        // One claim's move can make room for another's, so they go round twice.
        let claims = Arc::clone(&self.claims);
        for &(claim, present) in claims.watchers[index].iter().chain(&claims.watchers[index]) {
            self.follow(rules, claim, agreeing(chosen, present));
        }
        let [without, with] = self.pinned[index];
        chosen = if rule.is_single() { with } else { (chosen | with) & !without };
        if too_many(chosen) {
            chosen ^= mask::any(chosen & !with, stream);
        }

        for &(claim, present) in &claims.watchers[index] {
            self.viable[claim] &= agreeing(chosen, present);
        }
        self.decided.push(chosen);
        Some((index, chosen))
    }

    /// The regions that meet a rule's conditions. The rules before it are decided.
    pub fn eligible(&self, rules: &Rules, index: usize) -> Mask {
        let conditions = rules.entries[index].conditions.iter();
        let open = rules.all_regions() & !self.claims.barred[index];
        conditions.fold(open, |open, &(other, present)| open & agreeing(self.decided[other], present))
    }

    /// Moves a claim into one of some regions, unless it is in one or none of them has room.
    fn follow(&mut self, rules: &Rules, claim: usize, suitable: Mask) {
        if mask::has(suitable, self.reserved[claim]) || suitable & self.viable[claim] == 0 {
            return;
        }
        self.pin(claim, -1);
        if let Some(region) = self.preferred(self.room(rules, claim) & suitable) {
            self.reserved[claim] = region;
        }
        self.pin(claim, 1);
    }

    /// A depth-first search, hardest claim first.
    fn reserve_all(&mut self, rules: &Rules) -> Result<(), Collision> {
        let claims = Arc::clone(&self.claims);
        let mut order: Vec<_> = (0..claims.claims.len()).collect();
        order.sort_by_key(|&claim| {
            (self.viable[claim].count_ones(), Reverse(claims.claims[claim].wants.len()))
        });
        // For each claim that holds a region, the regions that it has yet to try.
        let mut untried: Vec<Mask> = Vec::new();
        let (mut deepest, mut spent, mut retry) = (0, 0, None);
        while let Some(&claim) = order.get(untried.len()) {
            deepest = deepest.max(untried.len());
            let options = retry.take().unwrap_or_else(|| self.room(rules, claim));
            if let Some(region) = self.preferred(options) {
                self.reserved[claim] = region;
                self.pin(claim, 1);
                untried.push(options ^ mask::only(region));
                continue;
            }
            retry = untried.pop();
            spent += claims.claims[claim].wants.len();
            if retry.is_none() || spent > SEARCH_BUDGET {
                return Err(self.crowded_out(rules, order[deepest]));
            }
            self.pin(order[untried.len()], -1);
        }
        Ok(())
    }

    fn preferred(&self, regions: Mask) -> Option<usize> {
        self.preference.iter().copied().find(|&region| mask::has(regions, region))
    }

    /// The regions where a claim that holds none would disagree with no other.
    fn room(&self, rules: &Rules, claim: usize) -> Mask {
        let mut room = self.viable[claim];
        for (rule, present) in open_wants(&self.claims, claim, self.decided.len()) {
            let [without, with] = self.pinned[rule];
            room &= !if present { without } else { with };
            // A not-all site may not be pinned in the last region that is free of it.
            let free = rules.all_regions() & !with;
            if present && free.is_power_of_two() && rules.rules()[rule].has(Limit::NotAll) {
                room &= !free;
            }
        }
        room
    }

    /// Adds a claim's pins to its region, or with −1 takes them away.
    fn pin(&mut self, claim: usize, change: i16) {
        let region = self.reserved[claim];
        for (rule, present) in open_wants(&self.claims, claim, self.decided.len()) {
            let count = &mut self.pin_counts[rule * self.preference.len() + region];
            let was_pinned = *count > 0;
            *count = count.wrapping_add_signed(change);
            if was_pinned != (*count > 0) {
                self.pinned[rule][usize::from(present)] ^= mask::only(region);
            }
        }
    }

    fn crowded_out(&self, rules: &Rules, claim: usize) -> Collision {
        let Claims { claims, watchers, kept, barred } = &*self.claims;
        let mut others = Vec::new();
        for &(rule, present) in &claims[claim].wants {
            let scarce = present && rules.rules()[rule].has(Limit::NotAll);
            let rivals = watchers[rule].iter().filter(|&&(_, theirs)| theirs != present || scarce);
            others.extend(rivals.flat_map(|&(rival, _)| [claims[rival].promises[0], rule]));
            others.extend((kept[rule].is_some() || barred[rule] != 0).then_some(rule));
        }
        let why = format!("no region is left for it, out of {}", self.preference.len());
        Collision { promise: claims[claim].promises[0], others, why }
    }
}

/// A claim's wants of the rules that are still to be drawn.
fn open_wants(claims: &Claims, claim: usize, decided: usize) -> impl Iterator<Item = Want> {
    let wants = &claims.claims[claim].wants;
    let open = wants[wants.partition_point(|&(rule, _)| rule < decided)..].iter().copied();
    open.filter(|&(rule, _)| claims.kept[rule].is_none())
}

/// The regions where a site that is in `regions` is present, or absent.
fn agreeing(regions: Mask, present: bool) -> Mask {
    if present { regions } else { !regions }
}
