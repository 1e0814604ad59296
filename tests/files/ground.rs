//! From heightmaps and maps to the inputs of erosion.

use png::ColorType;
use quell::io::import::Fit;
use quell::io::{Place, Project};
use quell::{Raster, fixed};

use crate::{Desk, assert_close, read, slope};

fn metres(heights: &Raster<i32>) -> Raster<f64> {
    heights.map(|&height| fixed::to_metres(height))
}

#[test]
fn oblong_cells_become_square_without_moving_the_ground() {
    let plane = |east: f64, south: f64| 50.0 + 0.1 * east - 0.03 * south;
    let stored = Raster::from_fn(30, 20, |x, y| plane((x as f64 + 0.5) * 10.0, (y as f64 + 0.5) * 25.0));
    let place = Place { corner: [7000.0, 9000.0], step: [10.0, 25.0], crs: None };
    let desk = Desk::new();
    let path = desk.write_tiff("a.tif", &stored, &place);
    for (fit, cell_m, (width, height)) in [
        (Fit::Stored, 10.0, (30, 50)),
        (Fit::Cell(50.0), 50.0, (6, 10)),
        (Fit::Within(100, 100), 5.0, (60, 100)),
    ] {
        let ground = read(&path).to_ground(fit).unwrap();
        let expected = Raster::from_fn(width, height, |x, y| {
            plane((x as f64 + 0.5) * cell_m, (y as f64 + 0.5) * cell_m)
        });
        assert_close(&metres(&ground.heights), &expected, 1e-3);
        assert_eq!(
            (ground.cell_m, ground.place),
            (cell_m, Some(Place { step: [cell_m; 2], ..place.clone() }))
        );
    }
}

#[test]
fn inner_voids_are_filled_and_the_outside_stays_nodata() {
    let plane = Raster::from_fn(30, 20, |x, y| if x + y < 6 { f64::NAN } else { (3 * x + 2 * y) as f64 });
    let void = |x: usize, y: usize| x.abs_diff(17) + 2 * y.abs_diff(10) < 9 && (x, y) != (17, 10);
    let holed = Raster::from_fn(30, 20, |x, y| if void(x, y) { f64::NAN } else { plane[(x, y)] });
    let ground = read(&Desk::new().write_tiff("a.tif", &holed, &Place::local(5.0, 20)))
        .to_ground(Fit::Stored)
        .unwrap();
    assert_close(&metres(&ground.heights), &plane, 1e-4);
}

#[test]
fn only_a_flag_resamples_a_heightmap() {
    let desk = Desk::new();
    desk.write_tiff("a.tif", &slope(), &Place::local(10.0, 24));
    desk.write("knobs.toml", desk.command("knobs").output().unwrap().stdout);
    let shape = |flags: &str| {
        let outcome = desk.run(&format!("erode --input a.tif --set erosion.passes=0 {flags}"));
        ["width", "height", "cell_m"].map(|name| outcome[name].as_f64().unwrap())
    };
    assert_eq!(shape("--config knobs.toml"), [40.0, 24.0, 10.0]);
    assert_eq!(shape("--size 80x80"), [80.0, 48.0, 5.0]);
    assert_eq!(shape("--set region.cell_m=20"), [20.0, 12.0, 20.0]);
    assert_eq!(shape("--cell-m 7"), [40.0, 24.0, 7.0]);
}

#[test]
fn maps_are_scaled_and_stretched_over_the_region() {
    let desk = Desk::new();
    let halves = Raster::from_fn(200, 200, |x, _| if x < 100 { 0 } else { 255 });
    desk.write_png("halves.png", (200, 200), ColorType::Grayscale, halves.cells());
    let line = Raster::from_fn(200, 200, |_, y| if y == 31 { 255 } else { 0 });
    desk.write_png("line.png", (200, 200), ColorType::Grayscale, line.cells());
    desk.run(
        "erode --size 20x20 --uplift-map halves.png --hardness-map halves.png --hardness-range 0.5:8 --outlet-map line.png",
    );
    let inputs = Project::open(&desk.path("out/region")).unwrap().request.inputs;
    let ends = |map: &Option<Raster<f32>>| map.as_ref().map(|map| [map[(2, 9)], map[(17, 9)]]);
    assert_eq!((ends(&inputs.uplift), ends(&inputs.hardness)), (Some([0.0, 1.0]), Some([0.5, 8.0])));
    assert_eq!(inputs.outlets, Some(Raster::from_fn(20, 20, |_, y| y == 3)));
}

#[test]
fn a_heightmap_is_a_map_of_factors_only_with_a_range() {
    let desk = Desk::new();
    desk.write_tiff("a.tif", &slope(), &Place::local(10.0, 24));
    desk.refuses("erode --uplift-map a.tif", "--uplift-range");
    desk.run("erode --size 40x24 --uplift-map a.tif --uplift-range 0.5:2");
    let uplift = read(&desk.path("out/region/uplift.tif")).summary();
    assert_eq!((uplift.min_m, uplift.max_m), (0.5, 2.0));
}

#[test]
fn knobs_that_are_areas_follow_a_far_different_cell_unless_typed() {
    let desk = Desk::new();
    desk.write_tiff("a.tif", &slope(), &Place::local(10.0, 24));
    let areas = |flags: &str| {
        desk.run(&format!("erode --input a.tif --preset kansas --set erosion.passes=0 {flags}"));
        let erosion = Project::open(&desk.path("out/region")).unwrap().request.settings.erosion;
        [erosion.channel_ha, erosion.creep_m2]
    };
    assert_eq!(areas("--cell-m 25"), [2.0, 44.0]);
    assert_eq!(areas("--cell-m 660"), [200.0, 4400.0]);
    assert_eq!(areas("--cell-m 660 --set erosion.creep_m2=44"), [200.0, 44.0]);
}

#[test]
fn heights_round_to_the_nearest_unit_with_halves_away_from_zero() {
    let unit = f64::from(fixed::UNITS_PER_M);
    for half in [0.5_f64, 1.5, 2.5, 1023.5, 1_000_000_000.5] {
        for units in [half.next_down(), half, half.next_up()].into_iter().flat_map(|units| [units, -units]) {
            assert_eq!(fixed::from_metres(units / unit), Some(units.round() as i32), "{units}");
        }
    }
}
