//! Exports in tiles.

use quell::Raster;
use serde_json::Value;

use crate::{Desk, read};

fn with_island() -> Desk {
    let desk = Desk::new();
    desk.run("erode --preset island --size 50x41 --seed 2 --out a");
    desk
}

/// Asserts that each tile is its part of a whole, and that together they cover it. Returns how many samples they have.
fn assert_parts(import: &Value, whole: &Raster<f64>, tile: impl Fn(&str) -> Raster<f64>) -> usize {
    let (mut seen, mut samples) = (whole.map(|_| false), 0);
    for listed in import["tiles"].as_array().unwrap() {
        let part = tile(listed["heightmap"].as_str().unwrap());
        let [column, row] = ["column", "row"].map(|key| listed[key].as_u64().unwrap() as usize);
        for (at, value) in part.cells().iter().enumerate() {
            let there = (column + at % part.width(), row + at / part.width());
            assert_eq!(value.to_bits(), whole[there].to_bits(), "{listed} at {there:?}");
            seen[there] = true;
        }
        samples += part.cells().len();
    }
    assert!(!seen.cells().contains(&false));
    samples
}

#[test]
fn tiles_are_the_whole_to_the_bit_and_share_their_edges() {
    let desk = with_island();
    for flags in ["--detail 3", "--detail 3 --size 333", "--size 77"] {
        desk.run(&format!("export a --to geotiff {flags} --out whole"));
        let import = desk.run(&format!("export a --to geotiff {flags} --tiles 3 --out tiles"));
        for name in ["height", "flow", "weight_forest", "water_depth", "creeks", "curvature"] {
            let cells = |path: String| {
                let hints = quell::io::import::Hints::default();
                quell::io::import::Heightmap::read(&desk.path(&path), &hints).unwrap().heights
            };
            let whole = cells(format!("whole/{name}.tif"));
            let samples = assert_parts(&import, &whole, |file| {
                cells(format!("tiles/{}", file.replace("height", name)))
            });
            assert_eq!(samples, (whole.width() + 2) * (whole.height() + 2));
        }
    }
    let (whole, tile) = (read(&desk.path("whole/height.tif")), read(&desk.path("tiles/height_x0_y1.tif")));
    let (whole, tile) = (whole.place.unwrap(), tile.place.unwrap());
    assert_eq!(tile.corner, whole.locate(glam::DVec2::new(0.0, 21.0)));
}

#[test]
fn each_engine_gets_the_names_sizes_and_edges_that_it_expects() {
    let desk = with_island();
    desk.run("export a --to unreal --detail 2 --size 253 --tiles 1 --out whole");
    let import = desk.run("export a --to unreal --detail 2 --size 127 --tiles 2");
    for (name, channel) in [("height", 0), ("colour", 1), ("normals", 0)] {
        let tile = |file: &str| desk.png(&format!("a/unreal/{}", file.replace("height", name)), channel).1;
        assert_eq!(
            assert_parts(&import, &desk.png(&format!("whole/{name}_x0_y0.png"), channel).1, tile),
            4 * 127 * 127
        );
    }
    let [east_cm, cell_cm] = [&import["tiles"][1]["importer"]["location_x"], &import["importer"]["scale_x"]]
        .map(|it| it.as_f64().unwrap());
    assert!((east_cm - 126.0 * cell_cm).abs() < 1e-6);
    let points =
        |file: &str| String::from_utf8(std::fs::read(desk.path(file)).unwrap()).unwrap().lines().count() - 1;
    let in_tiles: usize = ["x0_y0", "x1_y0", "x0_y1", "x1_y1"]
        .map(|tile| points(&format!("a/unreal/points_{tile}.csv")))
        .iter()
        .sum();
    assert!(in_tiles > 20 && in_tiles == points("whole/points_x0_y0.csv"));

    let import = desk.run("export a --to unreal --detail 2 --size 127 --tiles 2 --abut");
    assert!(
        import["tiles"].as_array().unwrap().iter().all(|tile| tile["width"] == 126 && tile["height"] == 126)
    );

    let north_west = &desk.run("export a --to unity --size 33 --tiles 2")["tiles"][0];
    assert!(
        north_west["heightmap"] == "height_0_1.raw"
            && north_west["importer"]["position_z"].as_f64().unwrap() > 700.0
    );
    let [north, south] =
        [1, 0].map(|z| std::fs::read(desk.path(&format!("a/unity/height_0_{z}.raw"))).unwrap());
    assert_eq!(north[..66], south[32 * 66..], "the south row of one is the north row of the other");

    let import = desk.run("export a --to godot --detail 2 --tiles 2");
    assert_eq!(
        (&import["importer"]["region_size"], &import["tiles"][1]["importer"]["import_position"]),
        (&128.into(), &serde_json::json!([128, 0]))
    );
    assert_eq!(desk.exr("a/godot/control_x1_y1.exr").size(), (128, 128));
}

#[test]
fn shards_in_one_folder_make_the_files_of_one_run() {
    let desk = with_island();
    desk.run("export a --to png --detail 1 --tiles 3 --out all");
    for shard in [1, 0, 2, 1] {
        assert_eq!(desk.run(&format!("export a --to png --detail 1 --tiles 3 --shard {shard}/3 --out parts"))["tiles"].as_array().unwrap().len(), 3);
    }
    let [mut all, mut parts] = ["all", "parts"].map(|folder| desk.files(folder));
    assert!((0..3).all(|shard| parts.remove(&format!("import-region-png-{shard}-of-3.json")).is_some()));
    assert!(all.remove("import.json").is_some() && parts.remove("import.json").is_some() && all == parts);
}

#[test]
fn a_tile_can_lie_past_the_limit_of_one_raster() {
    let desk = with_island();
    let import = desk.run("export a --to geotiff --detail 9 --tiles 64 --shard 2080/4096");
    assert_eq!(
        (&import["width"], &import["tiles"][0]["heightmap"]),
        (&25_600.into(), &"height_x32_y32.tif".into())
    );
    assert_eq!(read(&desk.path("a/geotiff/height_x32_y32.tif")).heights.size(), (401, 329));
}

#[test]
fn tiles_that_cannot_be_made_are_refused() {
    let desk = with_island();
    desk.refuses("export a --to png --detail 9", "or more with --tiles");
    desk.refuses("export a --to png --detail 9 --tiles 2", "--tiles 4 or more");
    desk.refuses("export a --to unity --detail 9 --tiles 2", "needs --tiles 5");
    desk.refuses("export a --to png --detail 13 --tiles 64", "12 is the most");
    desk.refuses("export a --to godot --detail 11 --tiles 64", "65536");
    desk.refuses("export a --to png --tiles 0", "1 to 64");
    desk.refuses("export a --to png --tiles 41", "too few");
    desk.refuses("export a --to gltf --tiles 2", "no heightmap");
    desk.refuses("export a --to png --shard 0/2", "--tiles N");
    desk.refuses("export a --to unity --tiles 2 --abut", "must share");
}
