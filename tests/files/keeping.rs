//! Quell replaces only its own unchanged files, and sets aside work that no command can make again.

use std::fs;

use png::ColorType;
use quell::io::board::SavedBoard;
use quell::io::{Output, Place, Project};
use quell::{Raster, io};

use crate::projects::painted;
use crate::{Desk, assert_says, fixture, read, refusal};

#[test]
fn a_file_of_the_users_in_the_way_is_refused_by_name_and_nothing_is_written() {
    let desk = Desk::new();
    let lines = [
        ("export a --to unreal", "height.png"),
        ("export a --to unity", "holes.png"),
        ("export a --to gltf", "import.json"),
        ("erode", "area.tif"),
        ("board", "board.png"),
        ("stage", "stage.json"),
        ("stage --sheet 2", "campaign.png"),
        ("world", "world.png"),
        ("sweep --seeds 0..1", "sweep.csv"),
    ];
    desk.run("erode --size 20x30 --out a");
    for (turn, (line, name)) in lines.into_iter().enumerate() {
        fs::create_dir(desk.path(&format!("{turn}"))).unwrap();
        desk.write(&format!("{turn}/{name}"), "the user's own");
        desk.refuses(&format!("{line} --out {turn}"), &format!("{name} is not a file that Quell wrote"));
        assert_eq!(fs::read_dir(desk.path(&format!("{turn}"))).unwrap().count(), 1, "{line}");
        assert_eq!(desk.files(&format!("{turn}"))[name], b"the user's own");
    }
}

#[test]
fn every_file_of_every_export_is_checked_before_any_detail_is_made() {
    use quell::io::export::{Options, Subject, Target, export};
    let desk = Desk::new();
    let mut project = painted();
    project.inputs_mut().rain = Some(Raster::filled(40, 24, 2.0));
    (project.request.settings.water.sea, project.request.settings.region.sea_level_m) = (true, 150.0);
    project.save(None, Output::new(desk.path("region"))).unwrap();
    desk.run("erode --project region --out region");
    desk.run("board --out board");
    desk.run("stage --out stage");
    let (project, region) = Project::open_with_region(&desk.path("region")).unwrap();
    let (board, stage) =
        (SavedBoard::read(&desk.path("board")).unwrap(), io::stage::read(&desk.path("stage")).unwrap());
    let subjects = [
        ("region", Subject::Region(&project, region.as_ref().unwrap()), 1),
        ("board", Subject::Board(&board), 1),
        ("stage", Subject::Stage(&stage), 0),
    ];
    for (folder, subject, detail) in subjects {
        for target in Target::ALL.into_iter().filter(|&target| target != Target::Tiled || folder == "board") {
            let size = target.sides().map_or(40, |sides| sides[0]);
            let size = Some(size).filter(|_| ![Target::Tiled, Target::Geojson].contains(&target));
            let flag = size.map_or(String::new(), |size| format!(" --size {size}"));
            let import = desk.run(&format!("export {folder} --to {}{flag}", target.name()));
            for name in import["files"].as_array().unwrap() {
                let (art, name) = (Desk::new(), name.as_str().unwrap());
                art.write(name, "the user's own");
                let options = Options { detail, size, ..Options::new(target) };
                let mut erode = |_: &_| panic!("{name} of {target:?} was not checked");
                assert_says(&refusal(export(subject, &options, &mut erode, Output::new(art.path("")))), name);
            }
        }
    }
}

#[test]
fn an_edited_export_is_not_replaced() {
    let desk = Desk::new();
    desk.run("erode --size 20 --out a");
    desk.run("export a --to unreal");
    desk.run("export a --to unreal --size 253");
    assert!(!desk.path("a/unreal/replaced-1").exists());
    desk.write("a/unreal/slope.png", "painted over");
    let before = desk.files("a/unreal");
    desk.refuses("export a --to unreal", "slope.png has been changed since Quell wrote it");
    assert_eq!(desk.files("a/unreal"), before);
}

/// No user can make a file there, not even root.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_written_is_refused() {
    for line in ["erode --size 16384", "board", "stage", "world", "sweep"] {
        Desk::new().refuses(&format!("{line} --out /proc/quell"), "/proc/quell cannot be written in");
    }
}

#[test]
fn a_painted_project_is_set_aside_whole() {
    let desk = Desk::new();
    painted().save(None, Output::new(desk.path("out/region"))).unwrap();
    desk.run("erode --project out/region --set erosion.passes=5");
    assert!(!desk.path("out/region/replaced-1").exists(), "the new result has the same maps");
    let before = desk.files("out/region");
    assert_says(&desk.said("erode --size 20"), "replaced-1");
    assert_eq!(desk.files("out/region/replaced-1"), before);
    assert!(!desk.path("out/region/uplift.tif").exists());
    desk.run("export out/region/replaced-1 --to unity");
    assert!(!desk.said("erode --size 30").contains("replaced"), "a command can make that one again");
}

#[test]
fn shrinking_a_project_keeps_its_maps_at_their_own_size() {
    let desk = Desk::new();
    desk.write_png(
        "map.png",
        (64, 64),
        ColorType::Grayscale,
        Raster::from_fn(64, 64, |x, y| (x * y) as u8).cells(),
    );
    desk.run("erode --size 64 --uplift-map map.png --out p");
    let whole = desk.files("p")["uplift.tif"].clone();
    for (size, aside) in [(32, "replaced-1"), (16, "replaced-2")] {
        assert_says(&desk.said(&format!("erode --project p --size {size} --out p")), aside);
    }
    assert_eq!(desk.files("p/replaced-1")["uplift.tif"], whole);
}

#[test]
fn edited_maps_and_settings_are_set_aside() {
    let desk = Desk::new();
    painted().save(None, Output::new(desk.path("p"))).unwrap();
    let edited =
        fs::read_to_string(desk.path("p/region.json")).unwrap().replace("\"passes\": 20", "\"passes\": 3");
    desk.write("p/region.json", &edited);
    assert_eq!(desk.run("erode --project p --out p")["passes"], 3);
    assert_eq!(desk.files("p/replaced-1")["region.json"], edited.as_bytes());

    desk.write_tiff("p/uplift.tif", &Raster::filled(40, 24, 7.0), &Place::local(10.0, 24));
    fs::remove_file(desk.path("p/region.json")).unwrap();
    desk.run("erode --size 20 --out p");
    assert_eq!(read(&desk.path("p/replaced-2/uplift.tif")).heights[(0, 0)], 7.0);
    assert!(desk.path("p/replaced-2/hardness.tif").exists());
}

#[test]
fn a_regenerated_board_and_a_travelled_world_are_set_aside() {
    let desk = Desk::new();
    let spawn = desk.run("board --seed 7")["nodes"][0]["tile"].clone();
    let regen = format!("regen out/board --fear --at={},{}", spawn[0], spawn[1]);
    for line in ["board --seed 7", &regen, &regen, "world", "world --resume out/world --travel north 900"] {
        assert!(!desk.said(line).contains("replaced"), "{line}");
    }
    assert_says(&desk.said("board --seed 7"), "replaced-1");
    assert_eq!(SavedBoard::read(&desk.path("out/board/replaced-1")).unwrap().board.count, 2);

    let travelled = desk.files("out/world");
    assert_says(&desk.said("world --resume out/world --reset"), "replaced-1");
    assert_eq!(desk.files("out/world/replaced-1"), travelled);
}

#[test]
fn what_version_0_1_saved_is_set_aside_as_it_cannot_be_checked() {
    let desk = Desk::new();
    desk.run("erode --size 20 --out a");
    let samples = [
        ("region-1", "erode --size 20"),
        ("import-1", "export a --to unity"),
        ("../../stage/fixtures/v1", "stage"),
    ];
    for (turn, (sample, line)) in samples.into_iter().enumerate() {
        fs::create_dir(desk.path(&format!("{turn}"))).unwrap();
        for file in fs::read_dir(fixture(sample)).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), desk.path(&format!("{turn}")).join(file.file_name())).unwrap();
        }
        let before = desk.files(&format!("{turn}"));
        assert_says(&desk.said(&format!("{line} --out {turn}")), "replaced-1");
        assert_eq!(desk.files(&format!("{turn}/replaced-1")), before);
    }
}

#[test]
fn exports_that_share_a_folder_each_keep_their_scale() {
    let desk = Desk::new();
    desk.run("erode --size 20x30 --out a");
    desk.run("export a --to unreal --out art");
    let heights = |path: &str| {
        let heightmap = read(&desk.path(path));
        (heightmap.summary(), heightmap.cell_m, heightmap.missing)
    };
    let unreal = heights("art/height.png");
    for target in ["gltf", "geotiff", "gltf", "geojson"] {
        desk.run(&format!("export a --to {target} --out art"));
        assert_eq!(
            (heights("art/height.png"), &desk.json("art/import.json")["target"]),
            (unreal.clone(), &target.into())
        );
    }
    assert!(desk.path("art/region.glb").exists() && !desk.path("art/replaced-1").exists());

    // Unity's masks have the names of Unreal's.
    desk.run("export a --to unity --out art");
    assert_eq!(heights("art/replaced-1/height.png"), unreal);
    let sidecars = Vec::from_iter(desk.files("art").into_keys().filter(|name| name.starts_with("import")));
    let listed = sidecars
        .iter()
        .flat_map(|name| desk.json(&format!("art/{name}"))["files"].as_array().unwrap().clone());
    let mut described =
        Vec::from_iter(listed.map(|name| name.as_str().unwrap().to_owned()).chain(sidecars.clone()));
    described.sort();
    assert_eq!(described, Vec::from_iter(desk.files("art").into_keys()));
}

#[test]
fn a_listing_cannot_reach_outside_its_folder() {
    let desk = Desk::new();
    desk.run("erode --size 20 --out a");
    desk.run("export a --to gltf");
    let listing = fs::read_to_string(desk.path("a/gltf/import.json")).unwrap();
    fs::create_dir(desk.path("a/other")).unwrap();
    desk.write("a/other/import.json", listing.replace("\"region.glb\"", "\"../height.tif\", \"..\""));
    let before = desk.files("a");
    desk.run("export a --to gltf --out a/other");
    assert_eq!(desk.files("a"), before);
}
