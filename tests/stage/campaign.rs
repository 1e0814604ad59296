//! The order of the stages.

use std::collections::HashSet;

use quell::stage::{Archetype, Plan};

fn order(seed: u64, stages: std::ops::Range<u32>) -> Vec<Archetype> {
    stages.map(|index| Plan::campaign(seed, index).archetype).collect()
}

#[test]
fn the_first_journey_is_the_same_for_every_seed() {
    for seed in [0, 1, 99, quell::random::MAX_SEED] {
        let titles: Vec<_> = (0..12).map(|index| Plan::campaign(seed, index).title()).collect();
        assert_eq!(
            titles.join(" "),
            "pass turn ridgeline double-pass maze basin turn ridgeline ford maze double-pass basin"
        );
    }
}

#[test]
fn no_archetype_follows_itself() {
    for seed in 0..300 {
        for stages in [0..96, u32::MAX - 30..u32::MAX] {
            assert!(order(seed, stages).windows(2).all(|pair| pair[0] != pair[1]), "seed {seed}");
        }
    }
}

#[test]
fn each_half_of_a_journey_is_a_whole_deck() {
    for seed in 0..100 {
        for deck in order(seed, 0..48).chunks(6) {
            assert_eq!(deck.iter().collect::<HashSet<_>>().len(), 6, "seed {seed}");
        }
    }
}

#[test]
fn stage_8_of_each_journey_is_the_ford_and_no_other_is() {
    for plan in (0..20).flat_map(|seed| (0..60).map(move |index| Plan::campaign(seed, index))) {
        assert_eq!(plan.coast, plan.index % 12 == 8);
        assert!(!plan.coast || plan.archetype == Archetype::Pass);
    }
}

#[test]
fn later_journeys_differ_by_seed_and_from_each_other() {
    let journeys =
        (0..20).flat_map(|seed| (1..4).map(move |journey| order(seed, journey * 12..journey * 12 + 12)));
    assert!(journeys.collect::<HashSet<_>>().len() >= 58);
}
