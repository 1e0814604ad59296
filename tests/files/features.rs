//! Drawn features through the command: the land that they give, and their file.

use glam::DVec2;
use quell::erosion::Region;
use quell::io::Project;
use serde_json::{Value, json};

use crate::{Desk, assert_says};

const VALLEY: &str = include_str!("../../examples/valley.geojson");

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("valley.geojson", VALLEY);
    desk
}

fn eroded(desk: &Desk, flags: &str) -> (Project, Region) {
    desk.run(&format!("erode {flags} --out a"));
    let (project, region) = Project::open_with_region(&desk.path("a")).unwrap();
    (project, region.unwrap())
}

fn one(properties: Value, shape: &str, coordinates: Value) -> String {
    json!({ "type": "Feature", "properties": properties, "geometry": { "type": shape, "coordinates": coordinates } }).to_string()
}

#[test]
fn the_land_is_as_it_was_drawn() {
    for seed in 0..3 {
        let (project, region) = eroded(&desk(), &format!("--features valley.geojson --seed {seed}"));
        let [ridge, _, _, river, _] = &project.request.inputs.features[..] else { panic!("five features") };
        let cell = |point: DVec2| ((point.x / 8.0) as usize, (point.y / 8.0) as usize);
        let depths = region.water_depths().unwrap();
        for (&point, drawn_m) in ridge.points.iter().zip(&ridge.heights_m) {
            let (x, y) = cell(point);
            assert!(
                (region.height_m(x, y) / drawn_m - 1.0).abs() < 0.05,
                "{} for {drawn_m}",
                region.height_m(x, y)
            );
        }

        let course = Vec::from_iter(std::iter::successors(Some(cell(river.points[0])), |&(x, y)| {
            region.receiver(x, y)
        }));
        for (x, y) in river.points.iter().map(|&point| cell(point)).filter(|&at| depths[at] == 0) {
            assert!(
                course.iter().any(|at| at.0.abs_diff(x).max(at.1.abs_diff(y)) <= 2),
                "seed {seed}: {x}, {y}"
            );
        }
        let level_m =
            |&(x, y): &(usize, usize)| region.height_m(x, y) + quell::fixed::to_metres(depths[(x, y)]);
        assert!(course.iter().filter(|&at| depths[*at] > 0 && (level_m(at) - 24.0).abs() < 0.5).count() > 50);
        assert_eq!((level_m(course.last().unwrap()), region.sea_level_m()), (0.0, Some(0.0)));

        for (x, y) in itertools::iproduct!(364..405, 295..329) {
            assert!(
                (region.height_m(x, y) - 52.0).abs() < 0.01 && depths[(x, y)] == 0,
                "the pad at {x}, {y}"
            );
        }
    }
}

#[test]
fn a_saved_project_gives_the_same_land_and_its_features_are_never_lost() {
    let desk = desk();
    let first = desk.run("erode --features valley.geojson --size 256 --set region.cell_m=16 --out a");
    assert_eq!(desk.run("erode --project a --out b")["checksum"], first["checksum"]);

    let saved = std::fs::read_to_string(desk.path("a/features.geojson")).unwrap();
    desk.write("a/features.geojson", saved.replace("620.0", "800.0"));
    let message = desk.refuses("erode --project a --out b", "does not match");
    let advice = message.split_once("run: quell ").unwrap().1.trim();
    assert_ne!(desk.run(advice)["checksum"], first["checksum"]);
    assert_eq!(Project::open(&desk.path("a")).unwrap().request.inputs.features[0].heights_m[1], 800.0);

    desk.run("erode --out b");
    assert_eq!(std::fs::read_to_string(desk.path("b/replaced-1/features.geojson")).unwrap(), saved);
}

#[test]
fn generated_land_is_locked_and_changes_only_near_a_feature() {
    let (desk, flags) = (desk(), "--preset kansas --size 192 --set region.cell_m=8");
    let (_, before) = eroded(&desk, flags);
    for kind in ["peak", "volcano", "raise", "lower", "smooth", "flatten"] {
        desk.write(
            "one.geojson",
            one(json!({ "kind": kind, "height_m": 150, "width_m": 300 }), "Point", json!([500, 1036])),
        );
        let (_, after) = eroded(&desk, &format!("{flags} --features one.geojson"));
        let moved =
            itertools::iproduct!(0..192, 0..192).filter(|&at| after.heights[at] != before.heights[at]);
        let away_m = Vec::from_iter(moved.map(|(x, y)| 8.0 * libm::hypot(x as f64 - 62.0, y as f64 - 62.0)));
        assert!(
            away_m.len() > 100 && away_m.iter().all(|&away_m| away_m <= 300.0),
            "{kind}: {} moved",
            away_m.len()
        );
    }
}

#[test]
fn clashes_are_named_and_bad_features_are_refused() {
    let desk = desk();
    let uphill = json!({ "kind": " River", "height_m": [5, "60"] });
    desk.write(
        "up.geojson",
        format!("\u{feff}{}", one(uphill, "LineString", json!([[500, 10], [500, 900]]))),
    );
    let notes = desk.command("erode --size 128 --features up.geojson --out a").output().unwrap().stderr;
    assert_says(
        &String::from_utf8_lossy(&notes),
        "feature 1, a river, at 500, 10: this river was drawn uphill",
    );

    for (text, words) in [
        (one(json!({ "kind": "rige" }), "Point", json!([9, 9])), "ridge"),
        (one(json!({ "kind": "lake" }), "Point", json!([9, 9])), "a lake has 3 to"),
        (one(json!({ "kind": "peak", "height": 90 }), "Point", json!([9, 9])), "name it height_m"),
        (one(json!({ "kind": "peak", "height_m": 1e5 }), "Point", json!([9, 9])), "heights must be within"),
        (
            one(json!({ "kind": "ridge" }), "LineString", json!([[6.1, 49.6], [6.2, 49.7]])),
            "not in the region's coordinates",
        ),
        ("ridge".into(), "not GeoJSON"),
    ] {
        desk.write("bad.geojson", text);
        desk.refuses("erode --features bad.geojson --out b", words);
    }
}

#[test]
fn protected_ground_is_untouched_by_a_feature_and_stands_on_no_step() {
    let desk = desk();
    let mask = Vec::from_iter((0..128 * 128).map(|at| if at % 128 < 64 { 255 } else { 0 }));
    desk.write_png("west.png", (128, 128), png::ColorType::Grayscale, &mask);
    desk.write(
        "one.geojson",
        one(json!({ "kind": "raise", "height_m": 80, "width_m": 800 }), "Point", json!([512, 512])),
    );
    let (_, start) =
        eroded(&desk, "--preset sketch --size 128 --set erosion.passes=0 --protect-map west.png");
    let (_, after) = eroded(&desk, "--size 128 --features one.geojson --protect-map west.png");
    assert!((0..128).all(|y| after.heights.row(y)[..64] == start.heights.row(y)[..64]));
    let raised_m = |x| after.height_m(x, 64) - start.height_m(x, 64);
    assert!(raised_m(64) < 10.0 && raised_m(80) > 30.0, "{} and {}", raised_m(64), raised_m(80));
}

#[test]
fn a_lock_keeps_the_sea_and_the_lakes_that_the_border_cuts() {
    let desk = desk();
    desk.write("none.geojson", r#"{"type": "FeatureCollection", "features": []}"#);
    for flags in ["--preset highlands --seed 1", "--preset island --size 128", "--preset fjords --size 192"] {
        let (_, before) = eroded(&desk, flags);
        let (_, after) = eroded(&desk, &format!("{flags} --features none.geojson"));
        assert!(after.heights == before.heights, "{flags}");
        let [before, after] =
            [before, after].map(|region| region.water_depths().unwrap().map(|&depth| depth > 0));
        let wet = before.cells().iter().filter(|&&is_wet| is_wet).count();
        let changed = before.cells().iter().zip(after.cells()).filter(|(then, now)| then != now).count();
        assert!(changed < wet / 20, "{flags}: {changed} of {wet}");
    }
}
