//! A checked set of rules, in the order in which they are decided.

use std::collections::HashMap;
use std::sync::Arc;

use super::claims::{Claims, Collision};
use super::mask::{self, Mask};
use super::rule::{Rule, fold};
use super::site::Contents;
use super::steering::Steering;
use crate::Settings;
use crate::error::{Error, Result, refuse, suggestion};

/// The most regions in a world.
pub const MAX_REGIONS: usize = Mask::BITS as usize;

/// The most rules in a set.
pub const MAX_RULES: usize = 10_000;

/// The greatest distance in a world: a million kilometres.
pub const MAX_DISTANCE_M: f64 = 1e9;

/// The most characters in the name of a site, a region or an unlock.
pub const MAX_NAME_CHARS: usize = 100;

/// Regions and rules whose promises can be kept on every seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    regions: Vec<String>,
    rules: Vec<Rule>,
    pub(super) entries: Vec<Entry>,
    by_key: HashMap<String, usize>,
    /// What its promises need in a new world.
    pub(super) claims: Arc<Claims>,
}

/// A rule's names, looked up.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub key: String,
    /// Each earlier rule that it has a condition on, and whether that site must be present.
    pub conditions: Vec<(usize, bool)>,
    pub contents: Arc<Contents>,
}

/// Finds the line of a key, in a rule (counted in file order) or at the top of the file.
pub(super) type Lines<'a> = &'a dyn Fn(Option<usize>, &str) -> Option<usize>;

impl Default for Rules {
    /// Four directions with herbs, a clearing, swampy woods, plains and a deep forest.
    fn default() -> Self {
        Self::parse(Self::DEFAULT_TOML).expect("the default rules are sound")
    }
}

impl Rules {
    /// The default rules, as a file.
    pub const DEFAULT_TOML: &str = include_str!("default.toml");

    /// Checks rules that are given in file order.
    pub fn new(regions: Vec<String>, rules: Vec<Rule>) -> Result<Self> {
        Self::checked(regions, rules, &|_, _| None)
    }

    /// The regions' names.
    pub fn regions(&self) -> &[String] {
        &self.regions
    }

    /// The rules as they are decided: by the start of their range, and then in file order.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Where in [`Self::rules`] the rule for a site is.
    pub fn position(&self, site: &str) -> Option<usize> {
        self.by_key.get(&fold(site)).copied()
    }

    pub(super) fn all_regions(&self) -> Mask {
        mask::all(self.regions.len())
    }

    pub(super) fn checked(regions: Vec<String>, rules: Vec<Rule>, lines: Lines) -> Result<Self> {
        let at = |rule: Option<usize>, key: &str, problem: String| {
            Error::Input(lines(rule, key).map_or(String::new(), |line| format!("line {line}: ")) + &problem)
        };
        check_regions(&regions).map_err(|problem| at(None, "regions", problem))?;
        if rules.len() > MAX_RULES {
            refuse!("there are {} rules, but the limit is {MAX_RULES}", rules.len());
        }
        let mut by_key = HashMap::with_capacity(rules.len());
        for (index, rule) in rules.iter().enumerate() {
            check_rule(rule).map_err(|(key, problem)| at(Some(index), key, problem))?;
            if let Some(first) = by_key.insert(fold(&rule.site), index) {
                let first =
                    lines(Some(first), "site").map_or(String::new(), |line| format!(" on line {line}"));
                let problem =
                    format!("{:?} already has a rule{first}: give this site another name", rule.site);
                return Err(at(Some(index), "site", problem));
            }
        }

        let mut numbered: Vec<_> = rules.into_iter().enumerate().collect();
        numbered.sort_by(|a, b| (a.1.distance_m[0] + 0.0).total_cmp(&(b.1.distance_m[0] + 0.0)));
        let (typed, rules): (Vec<usize>, Vec<Rule>) = numbered.into_iter().unzip();
        let mut decided_at = vec![0; typed.len()];
        typed.iter().enumerate().for_each(|(place, &index)| decided_at[index] = place);
        by_key.values_mut().for_each(|index| *index = decided_at[*index]);

        let mut checked = Self { regions, rules, entries: Vec::new(), by_key, claims: Arc::default() };
        let in_rule = |index: usize, (key, problem): Fault| at(Some(typed[index]), key, problem);
        let entries =
            (0..typed.len()).map(|index| checked.entry(index).map_err(|fault| in_rule(index, fault)));
        checked.entries = entries.collect::<Result<_>>()?;
        (0..typed.len())
            .try_for_each(|index| checked.check_order(index).map_err(|fault| in_rule(index, fault)))?;

        let refusal = |collision: Collision| {
            Error::Input(collision.describe(&checked, |index| lines(Some(typed[index]), "site")))
        };
        let claims = Arc::new(Claims::new(&checked, vec![None; typed.len()]).map_err(refusal)?);
        Steering::new(0, &checked, Arc::clone(&claims)).map_err(refusal)?;
        Ok(Self { claims, ..checked })
    }

    fn entry(&self, index: usize) -> Result<Entry, Fault> {
        let rule = &self.rules[index];
        let mut conditions = Vec::new();
        for (names, present) in [(&rule.requires, true), (&rule.excludes, false)] {
            let verb = verb(present);
            for name in names {
                let Some(other) = self.position(name) else {
                    let hint = suggestion(name, self.rules.iter().map(|rule| rule.site.as_str()));
                    return Err((verb, format!("{:?} {verb} {name:?}, which has no rule{hint}", rule.site)));
                };
                conditions.push((other, present));
            }
        }
        conditions.sort_unstable();
        conditions.dedup();
        if let Some(pair) = conditions.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let other = &self.rules[pair[0].0].site;
            return Err(("excludes", format!("{:?} both requires and excludes {other:?}", rule.site)));
        }
        Ok(Entry { key: fold(&rule.site), conditions, contents: Arc::new(Contents::of(rule)) })
    }

    /// Refuses a condition on a site that is not decided first. Every cycle has one.
    fn check_order(&self, index: usize) -> Result<(), Fault> {
        let Some(&(later, present)) = self.entries[index].conditions.last().filter(|last| last.0 >= index)
        else {
            return Ok(());
        };
        let (rule, other, verb) = (&self.rules[index], &self.rules[later], verb(present));
        let problem = match self.chain(later, index) {
            Some(chain) => {
                let names: Vec<_> =
                    chain.iter().map(|&link| format!("{:?}", self.rules[link].site)).collect();
                format!("the conditions form a cycle: {:?} -> {}", rule.site, names.join(" -> "))
            }
            None => format!(
                "{:?} {verb} {:?}, which is decided later: rules are decided by the start of their range \
                 ({} m and {} m), and then in file order",
                rule.site, other.site, rule.distance_m[0], other.distance_m[0]
            ),
        };
        Err((verb, problem))
    }

    /// A chain of conditions that leads from one rule to another, with both ends.
    fn chain(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let mut came_from = vec![None; self.rules.len()];
        let mut waiting = vec![from];
        while let Some(rule) = waiting.pop() {
            if rule == to {
                let mut chain: Vec<_> = std::iter::successors(Some(to), |&link| came_from[link]).collect();
                chain.reverse();
                return Some(chain);
            }
            for &(next, _) in &self.entries[rule].conditions {
                if next != from && came_from[next].is_none() {
                    came_from[next] = Some(rule);
                    waiting.push(next);
                }
            }
        }
        None
    }
}

/// The key at fault in a rule, and what is wrong.
type Fault = (&'static str, String);

fn verb(present: bool) -> &'static str {
    if present { "requires" } else { "excludes" }
}

fn check_regions(regions: &[String]) -> Result<(), String> {
    if !(1..=MAX_REGIONS).contains(&regions.len()) {
        return Err(format!("there are {} regions, but there must be 1 to {MAX_REGIONS}", regions.len()));
    }
    let keys: Vec<_> = regions.iter().map(|name| fold(name)).collect();
    regions.iter().enumerate().try_for_each(|(index, name)| {
        if keys[..index].contains(&keys[index]) {
            return Err(format!("the region {name:?} is named twice"));
        }
        check_name(name)
    })
}

pub(super) fn check_name(name: &str) -> Result<(), String> {
    if name.trim().is_empty() {
        Err("a name is empty".into())
    } else if name.chars().count() > MAX_NAME_CHARS {
        Err(format!("the name {name:.20}… is longer than the limit of {MAX_NAME_CHARS} characters"))
    } else if name.contains(char::is_control) {
        Err(format!("the name {name:?} has a control character"))
    } else {
        Ok(())
    }
}

fn check_rule(rule: &Rule) -> Result<(), Fault> {
    let (site, [from_m, to_m]) = (&rule.site, rule.distance_m);
    check_name(site).map_err(|problem| ("site", problem))?;
    for (key, names) in
        [("requires", &rule.requires), ("excludes", &rule.excludes), ("unlocks", &rule.unlocks)]
    {
        names.iter().try_for_each(|name| check_name(name)).map_err(|problem| (key, problem))?;
    }
    if let Some(wild) = rule.distance_m.iter().find(|metres| !(0.0..=MAX_DISTANCE_M).contains(*metres)) {
        let problem = format!("{site:?} is {wild:?} m away, but must be from 0 to {MAX_DISTANCE_M} m");
        return Err(("distance_m", problem));
    }
    if from_m > to_m {
        return Err(("distance_m", format!("the range of {site:?} is reversed: write [{to_m}, {from_m}]")));
    }
    if !(0.0..=1.0).contains(&rule.chance) {
        let problem = format!("the chance of {site:?} is {:?}, but must be from 0 to 1", rule.chance);
        return Err(("chance", problem));
    }
    match rule.preset.as_deref().map(Settings::preset) {
        Some(Err(unknown)) => Err(("preset", unknown.to_string())),
        _ => Ok(()),
    }
}
