//! What each promise needs of the region that keeps it.
//!
//! A promise (at-least-one or exactly-one) holds if some region has its site. That takes the sites
//! it requires, the absence of those it excludes, and so on down: its *claim*. A promise that
//! another one needs is kept along with it, and claims that need the same exactly-one site must
//! share a region, so they are merged.

use super::Rules;
use super::mask::Mask;

/// A rule, and whether its site must be present or absent.
pub type Want = (usize, bool);

/// Rules that cannot all hold.
#[derive(Debug)]
pub struct Collision {
    /// The promise that is at risk.
    pub promise: usize,
    /// The rules in its way.
    pub others: Vec<usize>,
    pub why: String,
}

impl Collision {
    pub fn describe(mut self, rules: &Rules, line: impl Fn(usize) -> Option<usize>) -> String {
        const MOST_NAMED: usize = 12;
        let name = |index: usize| {
            let line = line(index).map_or(String::new(), |line| format!(" (line {line})"));
            format!("{:?}{line}", rules.rules()[index].site)
        };
        self.others.retain(|&other| other != self.promise);
        self.others.sort_unstable();
        self.others.dedup();
        let mut text = format!("the promise of {} cannot be kept: {}", name(self.promise), self.why);
        if !self.others.is_empty() {
            let names: Vec<_> = self.others.iter().take(MOST_NAMED).map(|&other| name(other)).collect();
            let more = if self.others.len() > MOST_NAMED { " and more" } else { "" };
            text += &format!("; it collides with {}{more}", names.join(", "));
        }
        text
    }
}

/// What one region must have and lack, so that some promises are kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// The promises that no other needs.
    pub promises: Vec<usize>,
    /// In the order of the rules.
    pub wants: Vec<Want>,
}

/// The claims of a rule set, given the rules that were decided before it came into force.
#[derive(Debug, Default, PartialEq)]
pub struct Claims {
    pub claims: Vec<Claim>,
    /// For each rule, the claims that want something of it, and what.
    pub watchers: Vec<Vec<(usize, bool)>>,
    /// For each rule that was decided before, the regions that have its site.
    pub kept: Vec<Option<Mask>>,
    /// For each rule, the regions where a kept site excludes it.
    pub barred: Vec<Mask>,
}

impl Claims {
    pub fn new(rules: &Rules, kept: Vec<Option<Mask>>) -> Result<Self, Collision> {
        let count = kept.len();
        let mut tracer = Tracer::new(rules, &kept);
        let mut claims: Vec<Claim> = Vec::new();
        let mut needed = vec![false; count];
        for promise in (0..count).rev() {
            if rules.rules()[promise].is_promise() && kept[promise].is_none() && !needed[promise] {
                let wants = tracer.trace(promise)?;
                wants.iter().for_each(|&(rule, present)| needed[rule] |= present);
                claims.push(Claim { promises: vec![promise], wants });
            }
        }
        let claims = merged(rules, &kept, claims)?;

        let mut watchers = vec![Vec::new(); count];
        for (index, claim) in claims.iter().enumerate() {
            claim.wants.iter().for_each(|&(rule, present)| watchers[rule].push((index, present)));
        }
        let mut barred = vec![0; count];
        for (entry, regions) in rules.entries.iter().zip(&kept) {
            for &(excluded, _) in entry.conditions.iter().filter(|(_, present)| !present) {
                barred[excluded] |= regions.unwrap_or(0);
            }
        }
        Ok(Self { claims, watchers, kept, barred })
    }
}

/// Joins the claims that want the same site of which there is only one.
fn merged(rules: &Rules, kept: &[Option<Mask>], mut claims: Vec<Claim>) -> Result<Vec<Claim>, Collision> {
    let mut joined_to: Vec<usize> = (0..claims.len()).collect();
    let root = |joined_to: &mut [usize], mut claim: usize| {
        while joined_to[claim] != claim {
            joined_to[claim] = joined_to[joined_to[claim]];
            claim = joined_to[claim];
        }
        claim
    };
    let single: Vec<_> =
        rules.rules().iter().zip(kept).map(|(rule, kept)| rule.is_single() && kept.is_none()).collect();
    let mut first_to_want = vec![None; kept.len()];
    for (index, claim) in claims.iter().enumerate() {
        for &(rule, _) in claim.wants.iter().filter(|&&(rule, present)| present && single[rule]) {
            let first = root(&mut joined_to, *first_to_want[rule].get_or_insert(index));
            let own = root(&mut joined_to, index);
            joined_to[first.max(own)] = first.min(own);
        }
    }
    for index in 0..claims.len() {
        let into = root(&mut joined_to, index);
        if let Ok([into, from]) = claims.get_disjoint_mut([into, index]) {
            into.promises.append(&mut from.promises);
            into.wants.append(&mut from.wants);
        }
    }
    claims.retain(|claim| !claim.promises.is_empty());
    for claim in &mut claims {
        claim.wants.sort_unstable();
        claim.wants.dedup();
        if let Some(&[(torn, _), _]) = claim.wants.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let shared = claim.wants.iter().filter(|&&(rule, present)| present && single[rule]);
            return Err(Collision {
                promise: claim.promises[0],
                others: shared
                    .map(|want| want.0)
                    .chain(claim.promises.iter().copied())
                    .chain([torn])
                    .collect(),
                why: format!(
                    "a site of which there is only one ties it to the region of another promise, and they \
                     need {:?} both present and absent",
                    rules.rules()[torn].site
                ),
            });
        }
    }
    Ok(claims)
}

/// Follows a promise's conditions down.
struct Tracer<'a> {
    rules: &'a Rules,
    kept: &'a [Option<Mask>],
    /// For each rule, whether a region could lack its site, and whether one could have it.
    possible: Vec<[bool; 2]>,
    /// For each rule, what the promise in hand wants of it, and the rule that it wants that for.
    wanted: Vec<Option<(bool, usize)>>,
}

impl<'a> Tracer<'a> {
    fn new(rules: &'a Rules, kept: &'a [Option<Mask>]) -> Self {
        let mut possible: Vec<[bool; 2]> = Vec::with_capacity(kept.len());
        for ((rule, entry), kept) in rules.rules().iter().zip(&rules.entries).zip(kept) {
            let can = |other: usize, present: bool| possible[other][usize::from(present)];
            let can_fail = entry.conditions.iter().any(|&(other, present)| can(other, !present));
            let can_hold = entry.conditions.iter().all(|&(other, present)| can(other, present));
            possible.push(match *kept {
                Some(regions) => [regions != rules.all_regions(), regions != 0],
                None => {
                    [can_fail || !rule.is_certain(), can_hold && (rule.chance > 0.0 || rule.is_promise())]
                }
            });
        }
        Self { rules, kept, possible, wanted: vec![None; kept.len()] }
    }

    fn trace(&mut self, promise: usize) -> Result<Vec<Want>, Collision> {
        let mut wants = Vec::new();
        let mut waiting = vec![((promise, true), promise)];
        // A certain site is kept out by failing one of its conditions. That choice comes last.
        let mut to_keep_out = Vec::new();
        loop {
            while let Some(((index, present), cause)) = waiting.pop() {
                match self.wanted[index] {
                    Some((already, _)) if already == present => continue,
                    Some(_) => return Err(self.collision(promise, index, cause, "both present and absent")),
                    None => self.wanted[index] = Some((present, cause)),
                }
                wants.push((index, present));
                let rule = &self.rules.rules()[index];
                match (self.kept[index], present) {
                    (None, true) if rule.chance == 0.0 && !rule.is_promise() => {
                        return Err(self.collision(promise, index, cause, "present, but its chance is 0"));
                    }
                    (None, true) => {
                        waiting
                            .extend(self.rules.entries[index].conditions.iter().map(|&want| (want, index)));
                    }
                    (None, false) if rule.is_certain() => to_keep_out.push(index),
                    _ => {}
                }
            }
            let Some(index) = to_keep_out.pop() else { break };
            let Some(want) = self.way_to_keep_out(index) else {
                return Err(self.collision(promise, index, index, "absent, but it is certain to be there"));
            };
            waiting.push((want, index));
        }
        wants.iter().for_each(|&(rule, _)| self.wanted[rule] = None);
        Ok(wants)
    }

    /// A failed condition of a rule: one that is wanted anyway, or else one that could be.
    fn way_to_keep_out(&self, index: usize) -> Option<Want> {
        let mut ways = self.rules.entries[index].conditions.iter().map(|&(other, present)| (other, !present));
        let wanted = |&(other, present): &Want| self.wanted[other].is_some_and(|want| want.0 == present);
        let free = |&(other, present): &Want| {
            self.wanted[other].is_none() && self.possible[other][usize::from(present)]
        };
        ways.clone().find(wanted).or_else(|| ways.find(free))
    }

    /// Names the chains of rules by which a promise came to want something of a rule.
    fn collision(&self, promise: usize, index: usize, cause: usize, need: &str) -> Collision {
        let chain = |from: usize| {
            std::iter::successors(Some(from), |&link| {
                self.wanted[link].map(|want| want.1).filter(|_| link != promise)
            })
        };
        Collision {
            promise,
            others: chain(index).chain(chain(cause)).collect(),
            why: format!("its region needs {:?} {need}", self.rules.rules()[index].site),
        }
    }
}
