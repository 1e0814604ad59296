//! Faults that users of other terrain tools report.

use std::collections::BTreeSet;
use std::fs;

use quell::io::import::{Heightmap, Hints, Missing};
use quell::io::{Output, Place, Project};
use quell::pipeline::{Backend, Eroder};
use quell::settings::knobs;
use quell::{Raster, fixed};

use crate::{Desk, assert_close, fixture, height_at, read, slope};

/// Saves heights as a region in `folder`, with no erosion. They must drain already.
fn save(desk: &Desk, folder: &str, heights: &Raster<f64>, place: &Place) {
    desk.write_tiff("input.tif", heights, place);
    desk.run(&format!("erode --input input.tif --set erosion.passes=0 --out {folder}"));
}

fn number(import: &serde_json::Value, pointer: &str) -> f64 {
    import.pointer(pointer).unwrap().as_f64().unwrap()
}

/// The heights that Unity makes of an export, north row first.
fn in_unity(desk: &Desk, folder: &str) -> Raster<f64> {
    let import = desk.run(&format!("export {folder} --to unity"));
    let bytes = fs::read(desk.path(&format!("{folder}/unity/height.raw"))).unwrap();
    let side = number(&import, "/importer/resolution") as usize;
    assert_eq!(bytes.len(), 2 * side * side);
    Raster::from_fn(side, side, |x, y| {
        let value = f64::from(u16::from_le_bytes(bytes.as_chunks().0[(side - 1 - y) * side + x]));
        number(&import, "/importer/position_y")
            + value / 65536.0 * number(&import, "/importer/terrain_size/1")
    })
}

#[test]
fn a_gentle_slope_has_no_terraces() {
    let desk = Desk::new();
    save(
        &desk,
        "a",
        &Raster::from_fn(127, 127, |x, y| (x + 127 * y) as f64 / 1000.0),
        &Place::local(10.0, 127),
    );
    desk.run("export a --to unreal");
    let (bits, steps) = desk.png("a/unreal/height.png", 0);
    assert_eq!(bits, 16);
    assert_eq!(steps.cells().iter().map(|&step| step as u16).collect::<BTreeSet<_>>().len(), 127 * 127);
}

#[test]
fn no_engine_gets_a_mirror_image() {
    let desk = Desk::new();
    let heights = Raster::from_fn(33, 33, height_at);
    save(&desk, "a", &heights, &Place::local(10.0, 33));
    assert_close(&in_unity(&desk, "a"), &heights, 0.003);

    desk.run("export a --to godot");
    let exr = desk.exr("a/godot/height.exr");
    assert_eq!(Raster::from_fn(33, 33, |x, y| exr[(x, y)]), heights.map(|&height| [height as f32; 3]));

    let heights = Raster::from_fn(127, 127, height_at);
    save(&desk, "b", &heights, &Place::local(10.0, 127));
    let import = desk.run("export b --to unreal");
    let (location_cm, scale) =
        (number(&import, "/importer/location_z"), number(&import, "/importer/scale_z"));
    let in_unreal = desk
        .png("b/unreal/height.png", 0)
        .1
        .map(|step| (location_cm + (step - 32768.0) / 128.0 * scale) / 100.0);
    assert_close(&in_unreal, &heights, 0.01);
    assert_eq!(number(&import, "/importer/scale_x"), 1000.0);
}

#[test]
fn tiles_that_share_a_column_still_share_it() {
    let desk = Desk::new();
    for (folder, left) in [("west", 0), ("east", 49)] {
        save(&desk, folder, &Raster::from_fn(50, 50, |x, y| height_at(left + x, y)), &Place::local(10.0, 50));
    }
    let (west, east) = (in_unity(&desk, "west"), in_unity(&desk, "east"));
    assert_eq!(west.size(), (65, 65));
    assert_close(
        &Raster::from_fn(1, 65, |_, y| west[(64, y)]),
        &Raster::from_fn(1, 65, |_, y| east[(0, y)]),
        0.01,
    );
}

#[test]
fn a_round_trip_keeps_position_and_nodata() {
    let desk = Desk::new();
    let place = read(&fixture("point.tif")).place.unwrap();
    let targets = [
        ("geotiff", "tif", 40, 0.0),
        ("godot", "exr", 256, 0.0),
        ("png", "png", 40, 0.01),
        ("unity", "raw", 33, 0.003),
        ("unreal", "png", 127, 0.01),
    ];
    for (target, extension, side, tolerance) in targets {
        let heights =
            Raster::from_fn(side, side, |x, y| if 2 * x + y < 9 { f64::NAN } else { height_at(x, y) });
        save(&desk, "a", &heights, &place);
        desk.run(&format!("export a --to {target}"));
        for file in ["a/height.tif".into(), format!("a/{target}/height.{extension}")] {
            let back = read(&desk.path(&file));
            assert_close(&back.heights, &heights, tolerance);
            assert_eq!((back.place.as_ref(), back.cell_m), (Some(&place), Some([10.0; 2])), "{file}");
        }
    }
}

#[test]
fn predictor_3_gives_the_true_heights() {
    assert_eq!(read(&fixture("deflate-predictor3-tiles.tif")).heights, slope());
}

#[test]
fn an_exr_from_0_to_1_does_not_come_in_flat() {
    let desk = Desk::new();
    let path = desk.path("a.exr");
    exr::prelude::write_rgb_file(&path, 40, 24, |x, y| (height_at(x, y) as f32 / 512.0, 0.0_f32, 0.0_f32))
        .unwrap();
    assert!(read(&path).missing.contains(&Missing::Range));
    let hints = Hints { range_m: Some((0.0, 512.0)), ..Hints::default() };
    assert_eq!(Heightmap::read(&path, &hints).unwrap().heights, slope());
}

#[test]
fn a_square_raw_needs_no_size() {
    let desk = Desk::new();
    for side in [32, 33, 50] {
        let heights = Raster::from_fn(side, side, height_at);
        let bytes = heights.map(|&height| (height as u16).to_le_bytes()).into_cells().into_flattened();
        assert_eq!(read(&desk.write("a.raw", bytes)).heights, heights);
    }
}

#[test]
fn an_export_has_the_erosion_of_its_project() {
    let (desk, project) = (Desk::new(), crate::projects::painted());
    project.save(None, Output::new(desk.path("a"))).unwrap();
    desk.run("export a --to geotiff");
    let region = Eroder::new(Backend::Cpu).erode(&project.request).unwrap().region;
    assert_ne!(Some(&region.heights), project.request.inputs.heights.as_ref());
    assert_close(
        &read(&desk.path("a/geotiff/height.tif")).heights,
        &region.heights.map(|&height| fixed::to_metres(height)),
        1e-3,
    );
}

#[test]
fn every_knob_is_saved() {
    let (desk, mut project) = (Desk::new(), Project::default());
    for knob in knobs() {
        let other = if knob.get(&project.request.settings) == knob.max.into() { knob.min } else { knob.max };
        knob.set(&mut project.request.settings, other).unwrap();
    }
    project.save(None, Output::new(desk.path("a"))).unwrap();
    assert_eq!(Project::open(&desk.path("a")).unwrap(), project);
}

#[test]
fn water_wanders_across_a_filled_flat() {
    let desk = Desk::new();
    let rim = |x, y| (x % 119 == 0 || y % 79 == 0) && (x, y) != (0, 20);
    save(
        &desk,
        "a",
        &Raster::from_fn(120, 80, |x, y| if rim(x, y) { 50.0 } else { 10.0 }),
        &Place::local(10.0, 80),
    );
    let region = Project::open_with_region(&desk.path("a")).unwrap().1.unwrap();
    let straight = |from: (usize, usize)| {
        let path = std::iter::successors(Some(from), |&(x, y)| region.receiver(x, y));
        path.take_while(|&cell| region.receivers[cell] == region.receivers[from]).count()
    };
    let mut runs = Raster::from_fn(120, 80, |x, y| straight((x, y))).into_cells();
    runs.sort_unstable();
    assert!(
        runs[runs.len() / 2] <= 4 && runs[runs.len() - 1] < 40,
        "median {}, most {:?}",
        runs[runs.len() / 2],
        runs.last()
    );
}

/// Only on Linux can the drivers be hidden.
#[cfg(all(target_os = "linux", feature = "gpu"))]
#[test]
fn no_adapter_comes_with_a_remedy() {
    let desk = Desk::new();
    let run = |backend| {
        let mut command = desk.command(&format!("erode --size 20 --backend {backend}"));
        command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json").output().unwrap()
    };
    let failed = run("gpu");
    assert_eq!(failed.status.code(), Some(1));
    crate::assert_says(&String::from_utf8_lossy(&failed.stderr).to_lowercase(), "install");
    assert!(run("auto").status.success());
}
