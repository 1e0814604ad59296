//! `world.json`.

use quell::io::world::{parse, picture, to_json};
use quell::world::{Rules, World};
use serde_json::{Value, json};

use crate::{FAR_M, assert_says, count, refusal, world};

/// Seed 7, travelled 4 km north, generated to 7 km, and then given a rule for a ruin.
const VERSION_1: &str = include_str!("fixtures/world-v1.json");

#[test]
fn version_1_resumes_with_its_progress() {
    let mut world = parse(VERSION_1).unwrap();
    assert_eq!((world.seed(), world.generated_to_m(), world.regions()[0].travelled_m), (7, 7000.0, 4000.0));
    assert!(world.unlocked().contains("herbs") && world.travel("north", 4000.0).unwrap().is_empty());
    assert_eq!(parse(std::str::from_utf8(&to_json(&world)).unwrap()).unwrap(), world);
    world.extend(FAR_M).unwrap();
    assert_eq!(["herbs", "ruin", "plains", "deep-forest"].map(|site| count(&world, site)), [4, 1, 1, 1]);
}

#[test]
fn version_2_resumes_with_its_progress() {
    let world = parse(include_str!("fixtures/world-v2.json")).unwrap();
    assert_eq!((world.seed(), world.generated_to_m(), world.regions()[0].travelled_m), (7, 7000.0, 4000.0));
    assert!(world.unlocked().contains("herbs"));
}

#[test]
fn a_newer_or_damaged_file_is_refused() {
    let edits = [
        ("/version", json!(3), "newer Quell"),
        ("/seed", json!(8), "not those that its seed and rules give"),
        ("/generated_to_m", json!(1e5), "frontier"),
        ("/generated_to_m", json!(-1), "frontier"),
        ("/regions", json!([]), "0 regions"),
        ("/regions/0/travelled_m", json!(9000), "travelled"),
        ("/regions/0/sites/0/discovered", json!(false), "progress"),
        ("/regions/1/sites/0/site", json!("castle"), "no rule"),
        ("/regions/1/sites/0/distance_m", json!(-3), "does not agree"),
        ("/unlocked", json!(["timber"]), "unlocked"),
        ("/rules/0/chance", json!(7), "chance"),
        ("/resets", json!(3), "has been changed"),
        ("/regions/0/travelled_m", json!(4001), "has been changed"),
        ("/revision/at_m", json!(1e7), "revised"),
        ("/revision", json!(null), "not those that its seed and rules give"),
    ];
    for (place, value, says) in edits {
        let mut file: Value = serde_json::from_str(VERSION_1).unwrap();
        *file.pointer_mut(place).unwrap() = value;
        assert_says(&refusal(parse(&file.to_string())), &[says]);
    }
    assert_says(&refusal(parse(&VERSION_1[..VERSION_1.len() / 2])), &["not a sound world file"]);
}

#[test]
fn sites_from_before_a_revision_must_be_in_order_too() {
    let mut file: Value = serde_json::from_str(VERSION_1).unwrap();
    let sites = file.pointer_mut("/regions/0/sites").unwrap().as_array_mut().unwrap();
    sites.reverse();
    assert_says(&refusal(parse(&file.to_string())), &["not those that its seed and rules give"]);
}

#[test]
fn the_picture_shows_each_site_in_its_colour() {
    let mut world = World::new(3, Rules::default());
    let shows = |world: &World, site: &str| {
        picture(world)
            .pixels()
            .cells()
            .iter()
            .filter(|&&pixel| pixel == quell::io::world::site_colour(world, site).0)
            .count()
            > 150
    };
    assert!(!shows(&world, "herbs"));
    world.travel("south", 1000.0).unwrap();
    assert!(shows(&world, "herbs") && !shows(&world, "plains"));
}

#[test]
fn the_same_request_gives_the_same_bytes() {
    let mut stepped = world(5, &Rules::default(), 3200.0);
    stepped = parse(std::str::from_utf8(&to_json(&stepped)).unwrap()).unwrap();
    stepped.extend(42_000.5).unwrap();
    assert_eq!(to_json(&stepped), to_json(&world(5, &Rules::default(), 42_000.5)));
}
