//! Rules that change after a world has begun.

use quell::world::Rules;

use crate::{FAR_M, assert_says, count, file, find, refusal, rules, world};

const HERBS: &str = "site = 'herbs', distance_m = [100, 500]";

#[test]
fn a_new_rule_acts_on_the_part_of_its_range_beyond_the_frontier() {
    let mut world = world(1, &rules(&[HERBS]), 1000.0);
    let added = [HERBS, "site = 'well', distance_m = [0, 1000]", "site = 'cave', distance_m = [0, 1010]"];
    world.revise(rules(&added)).unwrap();
    world.extend(FAR_M).unwrap();
    assert_eq!(count(&world, "well"), 0);
    assert!(
        world
            .regions()
            .iter()
            .all(|region| (1001.0..=1010.0).contains(&find(region, "cave").unwrap().distance_m))
    );
}

#[test]
fn sites_outlive_their_rules_and_are_not_drawn_twice() {
    let mut world = world(1, &rules(&[HERBS, "site = 'peak', distance_m = [900, 90000]"]), 1000.0);
    let regions = world.regions().to_vec();
    assert!(regions.iter().any(|region| !region.beyond().is_empty()));
    world.revise(rules(&["site = 'herbs', distance_m = [5000, 6000]"])).unwrap();
    world.extend(FAR_M).unwrap();
    for (old, new) in regions.iter().zip(world.regions()) {
        assert_eq!([old.sites(), old.beyond()].concat(), new.sites());
    }
}

#[test]
fn a_new_message_reaches_only_the_sites_beyond_the_frontier() {
    let saying = |message: &str| rules(&[&format!("{HERBS}, message = '{message}'")]);
    let mut world = world(1, &saying("old"), 300.0);
    world.revise(saying("new")).unwrap();
    let mut messages = Vec::new();
    for region in ["north", "east", "south", "west"] {
        let found = world.travel(region, 500.0).unwrap().remove(0);
        assert_eq!(found.message, if found.site.distance_m <= 300.0 { "old" } else { "new" });
        messages.push(found.message);
    }
    assert!(messages.contains(&"old".into()) && messages.contains(&"new".into()));
}

#[test]
fn a_new_site_stays_out_of_regions_whose_sites_exclude_it() {
    let forest =
        "site = 'forest', distance_m = [200, 300], chance = 0.5, group = ['at-least-one', 'not-all']";
    let mut world = world(2, &rules(&[forest]), 1000.0);
    world
        .revise(rules(&[
            "site = 'plains', distance_m = [100, 5000], group = 'not-all'",
            &format!("{forest}, excludes = 'plains'"),
        ]))
        .unwrap();
    assert!(
        world
            .regions()
            .iter()
            .all(|region| find(region, "forest").is_some() != find(region, "plains").is_some())
    );
}

#[test]
fn a_new_promise_that_can_no_longer_be_kept_is_refused() {
    let mut world = world(1, &rules(&[HERBS]), 1000.0);
    let mut refused = |changed: &[&str]| refusal(world.revise(rules(changed)));
    let late = refused(&[HERBS, "site = 'well', distance_m = [0, 1000], group = 'at-least-one'"]);
    assert_says(&late, &["1000 m", "\"well\"", "at-least-one"]);
    assert_says(&refused(&[&format!("{HERBS}, group = 'exactly-one'")]), &["\"herbs\"", "4 of 4"]);
    let desert = "site = 'desert', distance_m = 9000, excludes = 'herbs', group = 'exactly-one'";
    assert_says(&refused(&[&format!("{HERBS}, chance = 0.5"), desert]), &["\"desert\"", "\"herbs\""]);
}

#[test]
fn a_region_can_be_added_but_not_taken_away() {
    let mut world = world(1, &rules(&[HERBS]), 1000.0);
    let text = file(&[HERBS, "site = 'cave', distance_m = 2000"]);
    assert_says(
        &refusal(world.revise(Rules::parse(&text.replace("'west'", "'up'")).unwrap())),
        &["\"west\""],
    );
    world.revise(Rules::parse(&text.replace("'north'", "'up', 'north'")).unwrap()).unwrap();
    world.extend(FAR_M).unwrap();
    assert_eq!(
        world.regions().iter().map(|region| region.sites().len()).collect::<Vec<_>>(),
        [1, 2, 2, 2, 2]
    );
}
