//! Chances, against what probability says they should be.

use quell::world::{Rules, survey};

use crate::{FAR_M, count, find, rules, world};

const SEEDS: u64 = 20_000;

/// Checks each site's share of all regions. The margin is over four standard errors.
fn assert_shares(rules: &Rules, expected: &[f64]) {
    let rates = survey(rules, 0..SEEDS).unwrap();
    assert_eq!(rates.len(), expected.len());
    for (rate, expected) in rates.iter().zip(expected) {
        assert!((rate.of_regions - expected).abs() < 0.008, "{rate:?} should be {expected}");
    }
}

#[test]
fn free_chances_come_out_as_stated() {
    let rules = rules(&[
        "site = 'clearing', distance_m = 3000, chance = 0.2",
        "site = 'plains', distance_m = 12000, chance = 0.5",
        "site = 'forest', distance_m = 30000, chance = 0.5, excludes = ['plains']",
        "site = 'hills', distance_m = 40000, chance = 0.9, requires = ['plains']",
    ]);
    assert_shares(&rules, &[0.2, 0.5, 0.25, 0.45]);
}

#[test]
fn a_limit_changes_one_region_and_only_when_it_is_broken() {
    let (none, all) = (|chance: f64| (1.0 - chance).powi(4) / 4.0, |chance: f64| chance.powi(4) / 4.0);
    assert_shares(&Rules::default(), &[1.0, 0.2 + none(0.2), 0.6 + none(0.6) - all(0.6), 0.25, 0.25]);
}

#[test]
fn a_draw_is_steered_only_when_a_promise_would_be_lost() {
    let rules = rules(&[
        "site = 'river', distance_m = 100, chance = 0.5",
        "site = 'bog', distance_m = 200, chance = 0.7",
        "site = 'mill', distance_m = 300, requires = ['river'], group = ['exactly-one']",
        "site = 'dunes', distance_m = 400, chance = 0, excludes = ['bog'], group = ['at-least-one']",
    ]);
    assert_shares(&rules, &[0.5 + 0.5f64.powi(4) / 4.0, 0.7 - 0.7f64.powi(4) / 4.0, 0.25, 0.25]);
}

#[test]
fn no_region_is_favoured_and_distances_fill_their_range() {
    let rules = Rules::default();
    let worlds: Vec<_> = (0..4000).map(|seed| world(seed, &rules, FAR_M)).collect();
    for site in ["plains", "deep-forest"] {
        for region in 0..4 {
            let times = worlds.iter().filter_map(|world| find(&world.regions()[region], site)).count();
            assert!((880..1120).contains(&times), "{site} is in region {region} {times} times");
        }
    }
    for quarter in [100.0..200.0, 200.0..300.0, 300.0..400.0, 400.0..501.0] {
        let times =
            worlds.iter().filter(|world| quarter.contains(&world.regions()[0].sites()[0].distance_m)).count();
        assert!((880..1120).contains(&times), "herbs are within {quarter:?} {times} times");
    }
}

#[test]
fn a_survey_counts_the_worlds_that_its_seeds_give() {
    let rules = Rules::default();
    let counts: Vec<_> = (50..90).map(|seed| count(&world(seed, &rules, FAR_M), "swampy-woods")).collect();
    let rate = &survey(&rules, 50..90).unwrap()[2];
    assert_eq!(rate.of_regions, counts.iter().sum::<usize>() as f64 / 160.0);
    assert_eq!((rate.of_worlds, rate.fewest, rate.most), (1.0, 1, 3));
    assert!(survey(&rules, 5..5).is_err() && survey(&rules, 0..u64::MAX).is_err());
}
