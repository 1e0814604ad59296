//! Each target's files, for regions, boards and stages.

use std::fs;

use glam::{DVec2, Vec3};
use quell::Raster;
use quell::io::Place;
use quell::io::board::SavedBoard;
use serde_json::Value;

use crate::{Desk, fixture, read};

fn with_board() -> (Desk, SavedBoard) {
    let desk = Desk::new();
    desk.run("board --seed 7 --out a");
    let saved = SavedBoard::read(&desk.path("a")).unwrap();
    (desk, saved)
}

fn pair(value: &Value) -> DVec2 {
    DVec2::new(value[0].as_f64().unwrap(), value[1].as_f64().unwrap())
}

#[test]
fn a_square_target_pads_or_crops_but_never_stretches() {
    let desk = Desk::new();
    let plane = Raster::from_fn(65, 33, |x, y| (x + 2 * y) as f64);
    desk.write_tiff("in.tif", &plane, &Place::local(10.0, 33));
    desk.run("erode --input in.tif --set erosion.passes=0 --out a");

    assert_eq!(desk.run("export a --to unity")["fit"], "padded");
    let padded = Raster::from_fn(65, 65, |x, y| *plane.get(x as isize, y as isize - 16).unwrap_or(&f64::NAN));
    crate::assert_close(&read(&desk.path("a/unity/height.raw")).heights, &padded, 0.002);

    assert_eq!(desk.run("export a --to unity --crop --size 33")["fit"], "cropped");
    let cropped = Raster::from_fn(33, 33, |x, y| plane[(x + 16, y)]);
    crate::assert_close(&read(&desk.path("a/unity/height.raw")).heights, &cropped, 0.002);
    assert!(!desk.path("a/unity/holes.png").exists(), "the padded export's mask is gone");
}

#[test]
fn the_importers_numbers_are_printed_as_one_types_them() {
    let desk = Desk::new();
    desk.write_tiff("in.tif", &Raster::from_fn(4, 4, |x, _| 7.0 * x as f64), &Place::local(10.0, 4));
    desk.run("erode --input in.tif --set erosion.passes=0 --out a");
    let printed = String::from_utf8(desk.command("export a --to unity").output().unwrap().stderr).unwrap();
    for line in ["resolution: 33\n", "byte_order: Windows\n", "terrain_size: 30, 21.0003, 30\n"] {
        crate::assert_says(&printed, line);
    }
}

#[test]
fn masks_follow_the_ground() {
    let desk = Desk::new();
    let valley = Raster::from_fn(127, 127, |x, y| 4.0 * x.abs_diff(40) as f64 + y as f64);
    desk.write_tiff("in.tif", &valley, &Place::local(10.0, 127));
    desk.run("erode --input in.tif --set erosion.passes=0 --out a");
    let import = desk.run("export a --to unreal");
    desk.run("export a --to godot");
    let at = |name: &str, channel, x| desk.png(&format!("a/{name}.png"), channel).1[(x, 10)];

    assert_eq!((at("unreal/creeks", 0, 40), at("unreal/creeks", 0, 86)), (255.0, 0.0));
    assert!(at("unreal/flow", 0, 40) > 240.0 && at("unreal/flow", 0, 120) < 80.0);
    assert!(at("unreal/wear", 0, 40) > 2.0 * at("unreal/wear", 0, 120));
    let degrees = at("unreal/slope", 0, 86) / 255.0 * import["importer"]["slope_white_deg"].as_f64().unwrap();
    assert!(
        (degrees - 0.4_f64.hypot(0.1).atan().to_degrees()).abs() <= 90.0 / 255.0 / 2.0,
        "the nearest shade"
    );
    // This side of the valley faces west and north.
    assert!(
        at("unreal/normals", 0, 86) < 100.0
            && at("unreal/normals", 1, 86) < 120.0
            && at("godot/normals", 1, 86) > 135.0
    );
}

#[test]
fn detail_doubles_the_samples_over_the_same_ground() {
    let desk = Desk::new();
    desk.run("erode --size 40x30 --out a");
    desk.run("export a --to geotiff --detail 2");
    let (coarse, fine) = (read(&desk.path("a/height.tif")), read(&desk.path("a/geotiff/height.tif")));
    assert_eq!((fine.heights.size(), fine.cell_m), ((160, 120), Some([33.0 / 4.0; 2])));
    assert_eq!(fine.place.unwrap().corner, coarse.place.unwrap().corner);
}

#[test]
fn a_boards_pads_are_level_and_its_masks_line_up() {
    let (desk, saved) = with_board();
    let import = desk.run("export a --to godot --size 700 --detail 1");
    let (ground, layers) = (&saved.board.ground, saved.board.layers());
    let cell = |point: DVec2| {
        let at = ((point - ground.bounds()[0]) / import["cell_m"].as_f64().unwrap()).round();
        (at.x as usize, at.y as usize)
    };
    let heights = read(&desk.path("a/godot/height.exr")).heights;
    let [pads, trails, woodland] =
        ["pads", "trails", "woodland"].map(|name| desk.png(&format!("a/godot/{name}.png"), 0).1);
    // A crossing's pad has the creek's channel through it.
    for pad in layers.pads().iter().filter(|pad| ground.creeks().get(pad.tile).is_none()) {
        let at = cell(ground.centre(pad.tile) + 9.0);
        assert_eq!((heights[at] as f32, pads[at], woodland[at]), (pad.level_m as f32, 255.0, 0.0));
    }
    let points: Vec<_> = layers.trail_lines().iter().flatten().collect();
    assert!(points.iter().filter(|&&&point| trails[cell(point)] > 0.0).count() > points.len() * 9 / 10);
}

/// Each node's name, position and triangles, as another crate reads them.
fn model(desk: &Desk, name: &str) -> Vec<(String, Vec3, Vec<[Vec3; 3]>)> {
    let file = gltf::Gltf::from_slice(&fs::read(desk.path(name)).unwrap()).unwrap();
    let node = |node: gltf::Node| {
        let primitive = node.mesh().unwrap().primitives().next().unwrap();
        let reader = primitive.reader(|_| file.blob.as_deref());
        let positions: Vec<Vec3> = reader.read_positions().unwrap().map(Vec3::from).collect();
        let corners: Vec<Vec3> =
            reader.read_indices().unwrap().into_u32().map(|index| positions[index as usize]).collect();
        (node.name().unwrap().into(), node.transform().decomposed().0.into(), corners.as_chunks().0.to_vec())
    };
    file.nodes().map(node).collect()
}

#[test]
fn a_boards_model_has_upward_faces_and_named_nodes() {
    let (desk, saved) = with_board();
    desk.run("export a --to gltf --size 200");
    let (nodes, layers) = (model(&desk, "a/gltf/board.glb"), saved.board.layers());
    let named = |name: &str| nodes.iter().find(|node| node.0 == name).unwrap();
    let normal = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a);
    for name in ["ground", "water", "trails"] {
        let faces = &named(name).2;
        assert!(faces.iter().filter(|face| normal(face).y > 0.0).count() > faces.len() * 98 / 100, "{name}");
    }
    for corner in named("ground").2.as_flattened().iter().step_by(97) {
        assert!(
            (layers.height_m(DVec2::new(corner.x.into(), corner.z.into())) - f64::from(corner.y)).abs()
                < 1e-3
        );
    }
    for (prefix, least) in [("tree-", 500), ("bridge-", 10)] {
        let props = Vec::from_iter(nodes.iter().filter(|node| node.0.starts_with(prefix)));
        let above_m = |at: Vec3| f64::from(at.y) - layers.height_m(DVec2::new(at.x.into(), at.z.into()));
        assert!(props.len() > least && props.iter().all(|prop| above_m(prop.1).abs() < 2.0), "{prefix}");
    }
    for node in &saved.board.layout.nodes {
        let (_, at, faces) = named(&format!("{}-{}", node.kind.name(), node.id));
        assert!(saved.board.ground.centre(node.tile).distance(DVec2::new(at.x.into(), at.z.into())) < 1e-3);
        assert!(faces.iter().all(|face| normal(face).dot(face[0].with_y(0.0)) > 0.0), "faces point outward");
    }
}

#[test]
fn tiled_puts_each_node_on_its_hex() {
    for margin in [6, 5] {
        let desk = Desk::new();
        desk.run(&format!("board --set board.margin={margin} --out a"));
        desk.run("export a --to tiled");
        let (map, board) = (desk.json("a/tiled/board.tmj"), desk.json("a/board.json"));
        let layer = |name: &str| {
            map["layers"].as_array().unwrap().iter().find(|layer| layer["name"] == name).unwrap()
        };
        assert_eq!(
            layer("ground")["data"].as_array().unwrap().len(),
            board["tiles"].as_array().unwrap().len()
        );
        assert!(layer("trails")["objects"][0]["polyline"].is_array());
        for node in board["nodes"].as_array().unwrap() {
            let [q, r] = pair(&node["tile"]).as_ivec2().to_array();
            let (column, row) = (q + margin, r + (q >> 1) + margin);
            let lowered = (column % 2 == 1) == (map["staggerindex"] == "odd");
            let centre =
                DVec2::new((48 * column + 32).into(), (56 * row + 28 + 28 * i32::from(lowered)).into());
            let name = format!("{}-{}", node["kind"].as_str().unwrap(), node["id"]);
            let object = layer("nodes")["objects"]
                .as_array()
                .unwrap()
                .iter()
                .find(|object| object["name"] == name)
                .unwrap();
            assert!(centre.distance(pair(&serde_json::json!([object["x"], object["y"]]))) < 0.1, "{name}");
        }
    }
}

#[test]
fn a_board_on_real_ground_keeps_its_place_on_earth() {
    let desk = Desk::new();
    let place = Place { step: [30.0; 2], ..read(&fixture("point.tif")).place.unwrap() };
    let plane = |cells: DVec2| 0.4 * cells.x + 0.9 * cells.y;
    desk.write_tiff(
        "in.tif",
        &Raster::from_fn(130, 120, |x, y| plane(DVec2::new(x as f64, y as f64) + 0.5)),
        &place,
    );
    desk.run("board --input in.tif --preset kansas --set erosion.passes=0 --out a");
    let expected = |world: DVec2| plane((world - DVec2::from(place.corner)) / DVec2::new(30.0, -30.0));

    desk.run("export a --to geojson");
    let collection = desk.json("a/geojson/board.geojson");
    assert_eq!(collection["crs"]["properties"]["name"], "urn:ogc:def:crs:EPSG::32632");
    let tile = &collection["features"][0];
    let ring = &tile["geometry"]["coordinates"][0];
    assert!(
        (expected((pair(&ring[0]) + pair(&ring[3])) / 2.0)
            - tile["properties"]["height_m"].as_f64().unwrap())
        .abs()
            < 0.01
    );
    assert!(
        ring[0] == ring[6]
            && (pair(&ring[1]) - pair(&ring[0])).perp_dot(pair(&ring[2]) - pair(&ring[1])) > 0.0
    );

    desk.run("export a --to geotiff --size 100");
    let exported = read(&desk.path("a/geotiff/height.tif"));
    let (heights, found) = (exported.heights, exported.place.unwrap());
    assert_eq!(found.crs, place.crs);
    let error =
        |x, y| (heights[(x, y)] - expected(found.locate(DVec2::new(x as f64, y as f64) + 0.5).into())).abs();
    let mut errors = Raster::from_fn(heights.width(), heights.height(), error).into_cells();
    errors.retain(|error| !error.is_nan());
    // Pads are levelled, and the rim is extended.
    assert!(errors.iter().filter(|&&error| error < 0.01).count() > errors.len() * 9 / 10);
}

#[test]
fn a_stage_exports_with_its_obstacles() {
    let desk = Desk::new();
    desk.run("stage --index 8 --out a");
    let stage = quell::io::stage::read(&desk.path("a")).unwrap();
    assert_eq!(desk.run("export a --to unity")["fit"], "whole");
    crate::assert_close(
        &read(&desk.path("a/unity/height.raw")).heights,
        &read(&desk.path("a/height.tif")).heights,
        0.001,
    );
    let pen = stage.goal.map(|metres| (metres / stage.cell_m()) as usize).into();
    assert_eq!(
        ["pens", "water"].map(|name| desk.png(&format!("a/unity/{name}.png"), 0).1[pen]),
        [255.0, 0.0]
    );

    desk.run("export a --to gltf");
    assert_eq!(
        model(&desk, "a/gltf/stage.glb").len(),
        stage.obstacles.len() + 5,
        "ground, water, pens and ford"
    );
    desk.run("export a --to geojson");
    assert_eq!(
        desk.json("a/geojson/stage.geojson")["features"].as_array().unwrap().len(),
        stage.obstacles.len() + 4
    );
    desk.refuses("export a --to unreal --detail 1", "corridor");
}

#[test]
fn what_a_target_cannot_take_is_refused() {
    let desk = Desk::new();
    desk.run("erode --size 20 --out a");
    desk.refuses("export a --to tiled", "only a board");
    desk.refuses("export a --to unreal --size 1024", "1009");
    desk.refuses("export a --to gltf --size 9000", "4097");
    desk.refuses("export a --to godot --detail 40", "16384");
    desk.refuses("export a --to godot --seed 1", "seed");
    desk.refuses("export a/height.tif --to unity", "quell erode --input");
    desk.refuses("inspect a", "quell export");
    desk.refuses("export nowhere --to unity", "nowhere");
    desk.run("erode --size 3x400 --out thin");
    desk.refuses("export thin --to gltf --size 10", "no mesh");
}

#[test]
fn level_and_tiny_ground_exports_everywhere() {
    let desk = Desk::new();
    desk.write_tiff("in.tif", &Raster::filled(3, 3, 12.0), &Place::local(1.0, 3));
    desk.run("erode --input in.tif --set erosion.passes=0 --set erosion.creep_m2=0 --out a");
    for target in ["unreal", "unity", "godot", "gltf", "geojson", "geotiff"] {
        let import = desk.run(&format!("export a --to {target}"));
        assert!((import["min_m"].as_f64().unwrap() - 12.0).abs() < 0.01, "{target}");
        assert!(!import["importer"].to_string().contains("null"), "{target}");
    }
}
