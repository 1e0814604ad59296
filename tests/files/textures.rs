//! What goes with an export's heights: colours, weights, water, points and a textured mesh.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use quell::Raster;
use quell::io::Place;
use serde_json::Value;

use crate::{Desk, read};

const LAYERS: [&str; 8] = ["rock", "scree", "soil", "grass", "forest", "sand", "snow", "wetland"];

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn layer<'a>(collection: &'a Value, name: &'a str) -> impl Iterator<Item = &'a Value> {
    collection["features"]
        .as_array()
        .unwrap()
        .iter()
        .filter(move |feature| feature["properties"]["layer"] == name)
}

#[test]
fn weights_sum_to_255_in_each_engines_own_form() {
    let desk = Desk::new();
    for (make, folder) in
        [("erode --preset alpine --size 64x50", "region"), ("board", "board"), ("stage", "stage")]
    {
        desk.run(&format!("{make} --out {folder}"));
        let import = desk.run(&format!("export {folder} --to unity --size 129 --out b"));
        assert_eq!(import["importer"]["layers"], serde_json::json!(LAYERS));
        let weights = LAYERS.map(|layer| desk.png(&format!("b/weight_{layer}.png"), 0).1);
        assert!(
            (0..129 * 129).all(|at| weights.iter().map(|layer| layer.cells()[at]).sum::<f64>() == 255.0),
            "{make}"
        );
        assert!(
            weights.iter().filter(|layer| layer.cells().iter().any(|&weight| weight > 60.0)).count() >= 2,
            "{make}"
        );
        assert!(
            (0..8).all(|layer| desk.png(&format!("b/splat{}.png", layer / 4), layer % 4).1 == weights[layer])
        );
    }

    desk.run("export region --to godot --out c");
    let weights = LAYERS.map(|layer| desk.png(&format!("c/weight_{layer}.png"), 0).1);
    for (at, pixel) in desk.exr("c/control.exr").cells().iter().enumerate() {
        let (word, mut sorted) =
            (pixel[0].to_bits() as usize, weights.each_ref().map(|layer| layer.cells()[at]));
        sorted.sort_by(|a, b| b.total_cmp(a));
        assert_eq!(weights[word >> 27].cells()[at], sorted[0]);
        assert!(sorted[1] == 0.0 || weights[word >> 22 & 31].cells()[at] == sorted[1]);
        assert_eq!(word >> 14 & 255, (255.0 * sorted[1] / (sorted[0] + sorted[1])) as usize);
    }
}

#[test]
fn cover_knobs_are_saved_and_can_be_set_for_one_export() {
    let desk = Desk::new();
    assert!(!desk.said("erode --size 40 --set cover.snowline_m=-1000 --out a").contains("no effect"));
    let snow = |flags: &str| {
        desk.run(&format!("export a --to png{flags}"));
        (
            desk.png("a/png/weight_snow.png", 0).1[(20, 20)],
            desk.png("a/png/colour.png", 2).1[(20, 20)] > 200.0,
        )
    };
    assert_eq!(
        [snow(""), snow(" --set cover.snowline_m=3000"), snow("")],
        [(255.0, true), (0.0, false), (255.0, true)]
    );
    desk.refuses("export a --to png --set erosion.passes=3", "make the result again");
    desk.refuses("export a --to png --set cover.forest=2", "from 0 to 1");
}

#[test]
fn the_new_masks_follow_a_valley_with_a_lake() {
    let desk = Desk::new();
    let pit = |x: usize, y: usize| (30.0 - DVec2::new(x as f64 - 40.0, y as f64 - 80.0).length()).max(0.0);
    let valley = Raster::from_fn(127, 127, |x, y| {
        100.0 + 4.0 * x.abs_diff(40).min(60) as f64 + 0.2 * y as f64 - pit(x, y)
    });
    desk.write_tiff("in.tif", &valley, &Place::local(10.0, 127));
    desk.run("erode --input in.tif --set erosion.passes=0 --set water.evaporation=0 --out a");
    let import = desk.run("export a --to unreal");
    let at = |name: &str, channel, cell| desk.png(&format!("a/unreal/{name}.png"), channel).1[cell];
    assert!(
        at("curvature", 0, (40, 20)) < 60.0
            && at("curvature", 0, (70, 20)) == 128.0
            && at("curvature", 0, (100, 20)) > 160.0
    );
    assert!(at("occlusion", 0, (40, 20)) + 10.0 < at("occlusion", 0, (120, 20)));
    assert!(
        at("flow_map", 0, (70, 20)) < 90.0
            && at("flow_map", 1, (40, 20)) < 10.0
            && at("flow_map", 2, (40, 20)) == 255.0
    );
    assert_eq!([0, 1, 2].map(|channel| at("flow_map", channel, (40, 80))), [128.0, 128.0, 0.0]);

    let water = desk.json("a/unreal/water.geojson");
    let lake = layer(&water, "lake").next().unwrap();
    let (level_m, white_m) = (
        lake["properties"]["level_m"].as_f64().unwrap(),
        import["importer"]["water_depth_white_m"].as_f64().unwrap(),
    );
    assert!((level_m - 110.0).abs() < 0.01 && at("water_depth", 0, (70, 80)) == 0.0);
    assert!((at("water_depth", 0, (42, 85)) / 255.0 * white_m - (level_m - valley[(42, 85)])).abs() < 0.1);
    for corner in lake["geometry"]["coordinates"][0].as_array().unwrap().iter().map(numbers) {
        let shore_m = valley.linear(corner[0] / 10.0 - 0.5, 126.5 - corner[1] / 10.0, |&height| height);
        assert!((shore_m - level_m).abs() < 0.3, "{shore_m} m at {corner:?}");
    }
}

#[test]
fn every_river_runs_downhill_in_a_channel_under_its_water() {
    let desk = Desk::new();
    for preset in ["plains", "alpine", "island"] {
        desk.run(&format!("erode --preset {preset} --size 80 --set board.creek_ha=8 --set detail.channel_ha=8 --out {preset}"));
        desk.run(&format!("export {preset} --to geotiff --detail 4"));
        desk.run(&format!("export {preset} --to geojson --detail 4"));
        let ground = read(&desk.path(&format!("{preset}/geotiff/height.tif")));
        let (place, rivers) = (ground.place.unwrap(), desk.json(&format!("{preset}/geojson/region.geojson")));
        let (mut points, mut under_water) = (0, 0);
        for river in layer(&rivers, "creek") {
            let levels_m = numbers(&river["properties"]["level_m"]);
            assert!(levels_m.is_sorted_by(|above, below| above >= below), "{preset}");
            let line =
                Vec::from_iter(river["geometry"]["coordinates"].as_array().unwrap().iter().map(numbers));
            // Each point is held to the level of the one before it, which is as far upstream as its cell can be.
            for (point, level_m) in line[1..].iter().zip(levels_m) {
                let [x, y] = [point[0] - place.corner[0], place.corner[1] - point[1]]
                    .map(|metres| (metres / place.step[0]) as isize);
                (points, under_water) =
                    (points + 1, under_water + usize::from(*ground.heights.clamped(x, y) <= level_m + 0.01));
            }
        }
        assert!(
            points > 300 && under_water as f64 > 0.995 * points as f64,
            "{preset}: {under_water} of {points}"
        );
    }
}

#[test]
fn a_river_meanders_only_where_it_has_room_and_widens_with_its_flow() {
    let desk = Desk::new();
    let river = |floor_cells: usize, flags: &str| {
        let valley = Raster::from_fn(81, 200, |x, y| {
            0.05 * y as f64
                + 0.04 * x.abs_diff(40) as f64
                + 9.0 * x.abs_diff(40).saturating_sub(floor_cells) as f64
        });
        desk.write_tiff("in.tif", &valley, &Place::local(30.0, 200));
        desk.run("erode --input in.tif --set erosion.passes=0 --set erosion.wander=0 --set water.sea=false --out a");
        desk.run(&format!("export a --to geojson --detail 4{flags}"));
        let largest = layer(&desk.json("a/geojson/region.geojson"), "creek").next().unwrap().clone();
        let line = Vec::from_iter(
            largest["geometry"]["coordinates"]
                .as_array()
                .unwrap()
                .iter()
                .map(|point| DVec2::from_slice(&numbers(point))),
        );
        let length_m: f64 = line.array_windows().map(|[from, to]| from.distance(*to)).sum();
        (length_m / line[0].distance(line[line.len() - 1]), numbers(&largest["properties"]["width_m"]))
    };
    let ((open, widths_m), (confined, _), (straightened, _)) =
        (river(4, ""), river(0, ""), river(4, " --set detail.meanders=0"));
    assert!(open > 1.3 && confined < 1.1 && straightened < 1.1, "{open}, {confined}, {straightened}");
    // The mouth drains 14 km².
    let last_m = widths_m[widths_m.len() - 200..].iter().sum::<f64>() / 200.0;
    assert!(
        (last_m / (3.5 * 14_f64.powf(0.42)) - 1.0).abs() < 0.15 && widths_m[10] < 0.5 * last_m,
        "{last_m} m"
    );
}

#[test]
fn points_stand_on_the_heightmap() {
    let desk = Desk::new();
    desk.run("erode --preset alpine --size 48 --set cover.treeline_m=3000 --out a");
    desk.run("export a --to png --detail 3");
    let heights = read(&desk.path("a/png/height.png")).heights;
    let text = std::fs::read_to_string(desk.path("a/png/points.csv")).unwrap();
    let lines = Vec::from_iter(text.lines().skip(1).map(|line| Vec::from_iter(line.split(','))));
    for line in &lines {
        let [x, column, row, height_m] = [2, 4, 5, 6].map(|field| line[field].parse::<f64>().unwrap());
        assert!(
            (x - (column + 0.5) * 62.5 / 8.0).abs() < 0.1
                && (heights.linear(column, row, |&it| it) - height_m).abs() < 6.0,
            "{line:?}"
        );
    }
    assert!(["tree", "boulder"].iter().all(|kind| lines.iter().filter(|line| line[0] == *kind).count() > 20));
}

#[test]
fn the_mesh_keeps_within_its_stated_error_and_its_texture_fits() {
    let desk = Desk::new();
    desk.run("erode --preset island --size 45x38 --seed 2 --out a");
    desk.run("export a --to geotiff --detail 2");
    desk.run("export a --to png --detail 2");
    let heights = read(&desk.path("a/geotiff/height.tif")).heights;
    let mut counts = Vec::new();
    for flags in [" --mesh-error 0", "", " --mesh-error 8"] {
        let error_m = desk.run(&format!("export a --to gltf --detail 2{flags}"))["importer"]["mesh_error_m"]
            .as_f64()
            .unwrap();
        let file = gltf::Gltf::open(desk.path("a/gltf/region.glb")).unwrap();
        assert_eq!(Vec::from_iter(file.nodes().map(|node| node.name().unwrap())), ["ground", "water"]);
        let primitive = file.nodes().next().unwrap().mesh().unwrap().primitives().next().unwrap();
        let reader = primitive.reader(|_| file.blob.as_deref());
        let positions = Vec::from_iter(reader.read_positions().unwrap().map(Vec3::from));
        for (position, uv) in positions.iter().zip(reader.read_tex_coords(0).unwrap().into_f32()) {
            assert!((Vec2::from(uv) * Vec2::new(1350.0, 1140.0)).distance(position.xz()) < 0.01);
        }
        let corners =
            Vec::from_iter(reader.read_indices().unwrap().into_u32().map(|index| positions[index as usize]));
        let (mut met, mut area) = (heights.map(|_| false), 0.0);
        for triangle in corners.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|corner| (corner.xz() / 7.5).as_ivec2());
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            area += f64::from((c - a).perp_dot(b - a)) / 2.0;
            for at in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| glam::IVec2::new(x, y))) {
                let weights =
                    [(c, b), (a, c), (b, a)].map(|(from, to)| f64::from((to - from).perp_dot(at - from)));
                if weights.iter().all(|&weight| weight >= 0.0) {
                    let mesh_m = (0..3).map(|it| weights[it] * f64::from(triangle[it].y)).sum::<f64>()
                        / weights.iter().sum::<f64>();
                    assert!((mesh_m - heights[at.as_usizevec2().into()]).abs() <= error_m + 1e-3);
                    met[at.as_usizevec2().into()] = true;
                }
            }
        }
        assert!(area == 179.0 * 151.0 && !met.cells().contains(&false));
        counts.push(corners.len());

        let texture = primitive.material().pbr_metallic_roughness().base_color_texture().unwrap().texture();
        let gltf::image::Source::View { view, .. } = texture.source().source() else {
            panic!("the texture is not inside")
        };
        desk.write("texture.png", &file.blob.as_ref().unwrap()[view.offset()..][..view.length()]);
        assert!(
            desk.png("texture.png", 1) == desk.png("a/png/colour.png", 1)
                && primitive.material().normal_texture().is_some()
        );
    }
    assert!(counts[0] > 2 * counts[1] && counts[1] > counts[2], "{counts:?}");
    desk.refuses("export a --to gltf --mesh-error -1", "from 0");
    desk.refuses("export a --to png --mesh-error 1", "--to gltf");
}
