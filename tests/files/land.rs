//! Sediment, eras and edges through the command.

use crate::Desk;

const SMALL: &str = "--size 64 --set erosion.passes=20";

#[test]
fn a_run_with_sediment_reports_its_budget_saves_its_fields_and_runs_again_the_same() {
    let desk = Desk::new();
    let first = desk.run(&format!("erode --preset alpine {SMALL} --out a"));
    let part = |name: &str| first["budget_m3"][name].as_f64().unwrap();
    assert!(part("uplift") > 1e9 && part("export") > 0.0 && part("residual") == 0.0);
    assert!((part("storage") + part("export") + part("in_transit") - part("uplift")).abs() < 1.0);
    assert!(
        ["sediment", "floor", "ice", "rock"]
            .iter()
            .all(|field| desk.path(&format!("a/{field}.tif")).is_file())
    );
    assert_eq!(desk.run("erode --project a --out b")["checksum"], first["checksum"]);
    assert!(desk.run("erode --set erosion.passes=1 --out c")["budget_m3"].is_null());

    desk.run("export a --to png --detail 1");
    assert_eq!(desk.png("a/png/sediment.png", 0).1.size(), (128, 128));
}

#[test]
fn the_sea_is_reported_at_its_last_eras_level() {
    let water =
        &Desk::new().run(&format!("erode --preset fjords {SMALL} --set era.low.to=0.5 --set era.thaw.from=0.5 --set era.thaw.region.sea_level_m=100 --out a"))["water"];
    assert_eq!(water["sea_level_m"], 100.0);
    assert!(water["sea_share"].as_f64().unwrap() > 0.05);
}

#[test]
fn copies_of_a_wrapped_region_share_their_edges_in_an_engine() {
    let desk = Desk::new();
    desk.run(&format!("erode --preset alpine {SMALL} --set region.edges=wrap --out a"));
    desk.run("export a --to unreal");
    let heights = desk.png("a/unreal/height.png", 0).1;
    let last = heights.width() - 1;
    assert!(
        (0..=last)
            .all(|at| heights[(0, at)] == heights[(last, at)] && heights[(at, 0)] == heights[(at, last)])
    );
    assert!((0..=last).any(|at| heights[(0, at)] != heights[(1, at)]));

    desk.refuses("export a --to unreal --detail 1", "detail does not wrap");
    desk.refuses("erode --size 70x64 --set region.edges=wrap --out b", "make it 96x64");
    desk.run("erode --size 96x64 --set region.edges=wrap --set erosion.passes=3 --out b");
}
