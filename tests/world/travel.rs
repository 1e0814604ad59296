//! Discovery, resets, the chart, and what is built at a site.

use std::collections::HashSet;

use quell::Settings;
use quell::pipeline::site::Destination;
use quell::world::{Chart, Rules, World};

use crate::{FAR_M, assert_says, refusal, rules, world};

#[test]
fn each_site_is_discovered_once_and_each_unlock_given_once() {
    let rules = rules(&[
        "site = 'gate', distance_m = 0",
        "site = 'herbs', distance_m = 200, message = 'Herbs!', unlocks = ['tea', 'salve']",
        "site = 'inn', distance_m = 900, unlocks = ['tea', 'beds']",
    ]);
    let mut world = World::new(1, rules);
    let mut travel = |region: &str, to_m: f64| -> Vec<String> {
        let found = world.travel(region, to_m).unwrap();
        found.iter().map(|found| format!("{} {}", found.message, found.unlocks.join("+"))).collect()
    };
    assert_eq!(travel("north", 199.0), ["You have found gate. "]);
    assert_eq!(travel("North", 200.0), ["Herbs! tea+salve"]);
    assert!(travel("north", 50.0).is_empty() && travel("north", 200.0).is_empty());
    assert_eq!(travel("east", 5000.0), ["You have found gate. ", "Herbs! ", "You have found inn. beds"]);
    assert_eq!(Vec::from_iter(world.unlocked()), ["beds", "salve", "tea"]);
    assert_eq!((world.generated_to_m(), world.regions()[0].travelled_m), (5000.0, 200.0));

    let mut resumed = World::restore(1, world.record()).unwrap();
    let found = resumed.travel("north", 1000.0).unwrap();
    assert_eq!((found.len(), found[0].site.name(), found[0].unlocks.len()), (1, "inn", 0));
}

#[test]
fn progress_is_the_way_travelled_the_sites_found_and_the_unlocks() {
    let travelled = |rule: &str, to_m: f64| {
        let mut world = World::new(1, rules(&[rule]));
        world.travel("north", to_m).unwrap();
        world
    };
    let (gate, keyed_gate) =
        ("site = 'gate', distance_m = 0", "site = 'gate', distance_m = 0, unlocks = 'key'");
    assert!(travelled(gate, 9.0).has_progress_of(&travelled(gate, 5.0)));
    assert!(!travelled(gate, 5.0).has_progress_of(&travelled(gate, 9.0)));
    assert!(!World::new(1, rules(&[gate])).has_progress_of(&travelled(gate, 0.0)));
    assert!(!travelled("site = 'inn', distance_m = 0", 9.0).has_progress_of(&travelled(gate, 5.0)));
    assert!(!travelled(gate, 9.0).has_progress_of(&travelled(keyed_gate, 5.0)));
    assert!(World::new(2, rules(&[gate])).has_progress_of(&world(1, &rules(&[gate]), FAR_M)));
}

#[test]
fn a_bad_journey_is_refused_and_changes_nothing() {
    let mut world = world(1, &Rules::default(), 1000.0);
    let before = world.clone();
    assert_says(&refusal(world.travel("nroth", 5000.0)), &["did you mean north"]);
    for metres in [-1.0, f64::NAN, 1e10] {
        assert_says(&refusal(world.travel("north", metres)), &["distance"]);
    }
    assert_eq!(world, before);
}

#[test]
fn a_soft_reset_starts_another_world_under_the_same_rules() {
    let mut old = World::new(1, Rules::default());
    old.settings.layout.nodes = 5;
    old.travel("west", FAR_M).unwrap();
    let new = old.reset();
    assert_eq!(
        (new.resets(), new.generated_to_m(), new.rules(), &new.settings),
        (1, 0.0, old.rules(), &old.settings)
    );
    assert!(new.unlocked().is_empty());
    assert_eq!(HashSet::from([old.seed(), new.seed(), new.reset().seed()]).len(), 3);
}

#[test]
fn every_site_has_its_own_seed() {
    let worlds: Vec<_> = (0..50).map(|seed| world(seed, &Rules::default(), FAR_M)).collect();
    let seeds: Vec<_> = worlds
        .iter()
        .flat_map(World::regions)
        .flat_map(|region| region.sites())
        .map(|site| site.seed)
        .collect();
    assert_eq!(seeds.iter().collect::<HashSet<_>>().len(), seeds.len());
    assert!(seeds.iter().all(|&seed| seed < 1 << 53));
}

#[test]
fn a_site_is_built_as_its_rule_says() {
    let rules = rules(&[
        "site = 'peak', distance_m = 1, preset = 'alpine'",
        "site = 'fold', distance_m = 2, terrain = 'stage'",
    ]);
    let mut world = world(1, &rules, 5.0);
    (world.settings.layout.nodes, world.settings.erosion.passes) = (5, 7);
    let [peak, fold] = world.regions()[0].sites() else { panic!("two sites") };
    let mut alpine = Settings::preset("alpine").unwrap();
    alpine.layout.nodes = 5;
    let Destination::Board(request) = Destination::of(peak, &world.settings).unwrap() else {
        panic!("a board")
    };
    assert_eq!((request.seed, request.settings), (peak.seed, alpine));
    let Destination::Stage(plan, settings) = Destination::of(fold, &world.settings).unwrap() else {
        panic!("a stage")
    };
    assert_eq!((plan.seed, &settings), (fold.seed, &world.settings));
}

#[test]
fn the_chart_points_regions_by_their_names_and_finds_the_site_under_a_click() {
    let rules =
        Rules::parse("regions = ['West', 'north-east']\n[[rule]]\nsite = 'end'\ndistance_m = 800").unwrap();
    let chart = Chart::new(&world(1, &rules, 800.0));
    let region_at = |at| chart.site_at(at, 0.05).map(|pin| pin.region);
    assert_eq!([[-1.0, 0.02], [0.7, -0.7], [0.0, -1.0]].map(region_at), [Some(0), Some(1), None]);
}
