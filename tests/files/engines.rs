//! Exports stay within what each engine's importer takes.

use quell::Raster;
use quell::io::Place;
use serde_json::{Value, json};

use crate::{Desk, assert_close, height_at, read};

/// A desk with some ground saved as the region `a`, uneroded.
fn desk_with(heights: &Raster<f64>, cell_m: f64) -> Desk {
    let desk = Desk::new();
    desk.write_tiff("in.tif", heights, &Place::local(cell_m, heights.height()));
    desk.run("erode --input in.tif --set erosion.passes=0 --out a");
    desk
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn terrain3d_gets_whole_regions_with_holes_and_no_cliff() {
    let heights =
        Raster::from_fn(300, 24, |x, y| if x + y < 3 { f64::NAN } else { 3000.0 + height_at(x, y) });
    let desk = desk_with(&heights, 10.0);
    let import = desk.run("export a --to godot");
    assert_eq!([&import["width"], &import["height"], &import["importer"]["region_size"]], [512, 256, 256]);
    let expected =
        Raster::from_fn(512, 256, |x, y| *heights.get(x as isize, y as isize).unwrap_or(&f64::NAN));
    assert_close(&read(&desk.path("a/godot/height.exr")).heights, &expected, 0.0);

    let [in_engine, control] = ["height", "control"].map(|name| desk.exr(&format!("a/godot/{name}.exr")));
    for (x, y) in [(300, 5), (511, 5), (40, 24), (511, 255)] {
        assert_eq!(f64::from(in_engine[(x, y)][0]), heights[(x.min(299), y.min(23))]);
    }
    assert_eq!(
        control.map(|pixel| pixel[0].to_bits() & 0b111),
        expected.map(|height| if height.is_nan() { 0b100 } else { 0 })
    );
}

#[test]
fn terrain3d_gets_a_region_size_and_a_spacing_that_it_takes() {
    let desk = desk_with(&Raster::from_fn(4100, 3, height_at).map(|height| height / 10.0), 10.0);
    let importer = &desk.run("export a --to godot")["importer"];
    assert_eq!((&importer["region_size"], &importer["import_position"]), (&json!(512), &json!([0, 0])));

    let scales = |desk: &Desk, flags: &str| {
        let importer = &desk.run(&format!("export a --to godot{flags}"))["importer"];
        (
            number(&importer["vertex_spacing"]),
            number(&importer["import_scale"]),
            importer["units_per_m"].as_f64(),
        )
    };
    let wide = desk_with(&Raster::from_fn(9, 9, height_at), 240.0);
    assert_eq!(scales(&wide, ""), (80.0, 1.0, None));
    assert_eq!(scales(&wide, " --size 9"), (60.0, 0.25, Some(0.25)));
    assert_eq!(
        scales(&desk_with(&Raster::from_fn(9, 9, height_at), 0.5), " --size 33"),
        (0.25, 2.0, Some(2.0))
    );
}

#[test]
fn unity_gets_a_scale_model_of_ground_that_it_would_clamp() {
    for (cell_m, rise_m) in [(1000.0, 1.0), (100.0, 100.0)] {
        let desk = desk_with(&Raster::from_fn(129, 129, |x, _| 50.0 + rise_m * x as f64), cell_m);
        let importer = &desk.run("export a --to unity")["importer"];
        assert_eq!(
            [&importer["units_per_m"], &importer["position_y"], &importer["terrain_size"][0]].map(number),
            [0.5, 25.0, 64.0 * cell_m]
        );
        assert!((number(&importer["terrain_size"][1]) / (64.0 * rise_m) - 1.0).abs() < 1e-4);
    }
}

#[test]
fn plain_pictures_take_any_size() {
    let plane = |x: f64, y: f64| 10.0 + x + 2.0 * y;
    let heights = Raster::from_fn(41, 21, |x, y| plane(x as f64, y as f64));
    let desk = desk_with(&heights, 10.0);
    for target in ["png", "raw"] {
        let exported = |flags: &str| {
            let fit = desk.run(&format!("export a --to {target}{flags}"))["fit"].clone();
            (fit, read(&desk.path(&format!("a/{target}/height.{target}"))).heights)
        };
        assert_close(&exported("").1, &heights, 1e-3);
        let (fit, twice) = exported(" --size 81x41");
        assert_close(&twice, &Raster::from_fn(81, 41, |x, y| plane(x as f64 / 2.0, y as f64 / 2.0)), 1e-3);
        let (square_fit, square) = exported(" --size 64");
        assert_eq!((fit, square_fit, square.size()), ("whole".into(), "padded".into(), (64, 64)));
        assert_close(
            &exported(" --size 21 --crop").1,
            &Raster::from_fn(21, 21, |x, y| heights[(x + 10, y)]),
            1e-3,
        );
    }
    assert_eq!(desk.png("a/png/height.png", 0).0, 16);
    assert_eq!(
        desk.files("a/raw")["height.raw"][..2],
        [0, 0],
        "the lowest corner, the north-west, comes first"
    );
}

#[test]
fn one_slope_has_one_shade_in_every_export() {
    for steepest in [1.0, 9.0] {
        let desk = desk_with(
            &Raster::from_fn(40, 9, |x, _| {
                10.0 * (x.min(20) as f64 + steepest * x.saturating_sub(20) as f64)
            }),
            10.0,
        );
        assert_eq!(desk.run("export a --to png")["importer"]["slope_white_deg"], 90.0);
        assert!([127.0, 128.0].contains(&desk.png("a/png/slope.png", 0).1[(10, 4)]));
    }
}
