//! Worlds from rules.

#[cfg(feature = "cli")]
mod command;
mod properties;
mod rates;
mod revisions;
mod rules_files;
#[cfg(feature = "io")]
mod saved;
mod travel;

use quell::Error;
use quell::world::{Limit, Region, Rule, Rules, Site, World};

const FAR_M: f64 = 1e6;

/// A rules file for the four directions, with one rule on each line from line 3.
fn file(rules: &[&str]) -> String {
    let rules: String = rules.iter().map(|rule| format!("  {{ {rule} }},\n")).collect();
    format!("regions = ['north', 'east', 'south', 'west']\nrule = [\n{rules}]\n")
}

fn rules(rules: &[&str]) -> Rules {
    Rules::parse(&file(rules)).unwrap()
}

fn world(seed: u64, rules: &Rules, to_m: f64) -> World {
    let mut world = World::new(seed, rules.clone());
    world.extend(to_m).unwrap();
    world
}

fn refusal<T>(outcome: quell::Result<T>) -> String {
    match outcome {
        Err(Error::Input(message)) => message,
        Err(other) => panic!("not a refusal: {other}"),
        Ok(_) => panic!("accepted"),
    }
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

fn find<'a>(region: &'a Region, name: &str) -> Option<&'a Site> {
    region.sites().iter().chain(region.beyond()).find(|site| site.name() == name)
}

fn count(world: &World, name: &str) -> usize {
    world.regions().iter().filter_map(|region| find(region, name)).count()
}

fn keeps_limits(rule: &Rule, count: usize, regions: usize) -> bool {
    rule.group.iter().all(|limit| match limit {
        Limit::AtLeastOne => count >= 1,
        Limit::ExactlyOne => count == 1,
        Limit::NotAll => count < regions,
    })
}
