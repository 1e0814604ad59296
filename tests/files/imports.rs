//! Imported ground through the command: what it says, what it writes, and going on from a result.

use quell::io::{Place, Project};
use quell::{GENERATOR, Raster, random};

use crate::{Desk, assert_close, assert_says, read};

/// An island with a floor to its sea, and a crater.
fn island() -> Raster<f64> {
    Raster::from_fn(96, 96, |x, y| {
        let off = libm::hypot(x as f64 - 48.0, y as f64 - 48.0);
        let rough = 12.0 * random::noise(1, x as f64 / 3.0, y as f64 / 3.0);
        ((800.0 - 20.0 * off).min(200.0 + 1.3 * off * off) + rough).round()
    })
}

fn desk_with_island() -> Desk {
    let desk = Desk::new();
    desk.write_tiff("dem.tif", &island(), &Place::local(30.0, 96));
    desk
}

#[test]
fn an_import_is_weathered_and_the_command_says_what_it_found() {
    let desk = desk_with_island();
    let line = desk.said("erode --input dem.tif --out a");
    assert_says(&line, "Sea at 0 m over 46% of the region, no lakes, 1 closed basin; the ground moved");
    assert_eq!(desk.json("a/region.json")["settings"]["weather"]["strength"], 1.0);
    let [heights, water] = ["a/height.tif", "a/water.tif"].map(|name| read(&desk.path(name)).heights);
    assert_eq!((heights[(0, 0)], water[(0, 0)], water[(48, 20)]), (island()[(0, 0)], -island()[(0, 0)], 0.0));

    let still = desk.run("erode --input dem.tif --set erosion.passes=0 --out b");
    assert_close(&read(&desk.path("b/height.tif")).heights, &island(), 0.0);
    assert_eq!((&still["moved_m"]["most"], &still["water"]["closed_basins"]), (&0.0.into(), &1.into()));

    assert_says(&desk.said("erode --input dem.tif --preset kansas --out a"), "No sea and no lakes");
    assert!(!desk.path("a/water.tif").exists());
}

#[test]
fn exports_draw_the_sea_as_water() {
    let desk = desk_with_island();
    desk.run("erode --input dem.tif --out a");
    for detail in [0, 1] {
        desk.run(&format!("export a --to godot --detail {detail}"));
        let mask = desk.png("a/godot/water.png", 0).1;
        assert_eq!((mask[(1, 1)], mask[(48 << detail, 20 << detail)]), (255.0, 0.0));
    }
    desk.run("export a --to gltf");
    let model = gltf::Gltf::open(desk.path("a/gltf/region.glb")).unwrap();
    let water = model.meshes().find(|mesh| mesh.name() == Some("water")).unwrap();
    let bounds = water.primitives().next().unwrap().bounding_box();
    assert!(bounds.min[1] > -4.0 && bounds.max[1] < 0.01 && bounds.max[0] > 2800.0, "{bounds:?}");
}

#[test]
fn a_run_that_goes_on_from_its_own_result_equals_the_unbroken_one() {
    let desk = desk_with_island();
    let presets = ["kansas", "badlands", "highlands", "alpine", "island"];
    let generated = presets.map(|preset| format!("--preset {preset} --size 80 --seed 5"));
    let others = [
        "--preset kansas --size 80 --set water.depressions=lakes --set region.rolling_m=90",
        "--preset island --size 80 --set region.cell_m=7",
    ];
    let starts = generated.iter().map(|flags| (flags.as_str(), "")).chain(others.map(|flags| (flags, "")));
    for (flags, input) in
        starts.chain([("--seed 2", " --input dem.tif"), ("--set weather.keep_m=900", " --input dem.tif")])
    {
        let erode = |rest: String| desk.run(&format!("erode {rest}"))["checksum"].clone();
        let unbroken = erode(format!("{flags}{input} --set erosion.passes=9 --out whole"));
        erode(format!("{flags}{input} --set erosion.passes=3 --out a"));
        erode("--project a --input a/height.tif --out b".into());
        assert_eq!(
            erode(format!("{flags} --input b/height.tif --set erosion.passes=3 --out c")),
            unbroken,
            "{flags}"
        );
        assert_eq!(erode("--project c --out d".into()), unbroken, "{flags}");
    }
}

#[test]
fn a_knob_or_map_that_cannot_act_is_named() {
    let desk = desk_with_island();
    desk.write("knobs.toml", "region.fall = 0.1\nregion.width = 500\nerosion.wander = 0.9");
    for (line, words) in [
        (
            "erode --input dem.tif --set region.sea=0.5 --set region.fall=0.1",
            "region.fall, region.sea have no effect here, as the starting",
        ),
        ("erode --input dem.tif --config knobs.toml", "region.width has no effect here, as only --size"),
        (
            "erode --input dem.tif --uplift-map dem.tif --uplift-range 0:1",
            "the uplift map has no effect here, as erosion.uplift_m is 0",
        ),
        ("erode --size 20 --set region.sea_level_m=5", "as water.sea is false"),
        ("erode --size 20 --set layout.nodes=5", "as no board is made"),
        ("stage --set erosion.passes=5", "as a stage reads only the stage knobs"),
        (
            "sweep --seeds 0..1 --set erosion.passes=9 --vary weather.keep_m=1,2",
            "varying weather.keep_m has no effect",
        ),
    ] {
        assert_says(&desk.said(line), words);
    }
    assert!(
        !desk
            .said("erode --input dem.tif --set weather.keep_m=500 --set erosion.wander=0.5")
            .contains("no effect")
    );
    desk.refuses("erode --set erosion.uplift_m=2e-5", "would round by over 1%");
}

#[test]
fn another_generators_result_exports_as_it_is_and_keeps_its_stamp() {
    let desk = Desk::new();
    let restamp = |name: &str| {
        let text = std::fs::read_to_string(desk.path(name)).unwrap();
        desk.write(name, text.replacen(&format!("\"generator\": {GENERATOR}"), "\"generator\": 1", 1));
    };
    let checksum = desk.run("erode --size 30 --out a")["checksum"].clone();
    restamp("a/region.json");
    let (project, region) = Project::open_with_region(&desk.path("a")).unwrap();
    assert_eq!((project.made_by, checksum), (Some(1), region.unwrap().checksum().into()));
    assert!(!desk.said("export a --to geotiff").contains("generator"));
    assert_says(&desk.said("erode --project a --out b"), "the project was made by generator 1");
    assert_eq!(desk.json("b/region.json")["generator"], GENERATOR);

    let spawn = desk.run("board --seed 7")["nodes"][0]["tile"].clone();
    desk.run("world");
    let regen = format!("regen out/board --fear --at={},{}", spawn[0], spawn[1]);
    for (name, line) in [
        ("out/board/board.json", regen.as_str()),
        ("out/world/world.json", "world --resume out/world --to 20000"),
    ] {
        restamp(name);
        assert_says(&desk.said(line), "was made by generator 1");
        assert_eq!(desk.json(name)["generator"], 1);
    }
}
