//! Saved projects and regions.

use std::fs;

use quell::erosion::{Field, Region, Usage};
use quell::io::import::Fit;
use quell::io::{Kind, Output, Project, region};
use quell::pipeline::{Backend, Eroder};
use quell::{Raster, fixed};

use crate::{Desk, assert_close, assert_says, fixture, read, refusal};

/// A project with every kind of raster.
pub fn painted() -> Project {
    let mut project = Project::default();
    project.set_ground(read(&fixture("point.tif")).to_ground(Fit::Stored).unwrap());
    project.request.seed = quell::random::MAX_SEED;
    (project.request.settings.erosion.passes, project.request.settings.erosion.creep_m2) = (20, 0.1 + 0.2);
    let inputs = project.inputs_mut();
    inputs.heights.as_mut().unwrap()[(0, 0)] = fixed::NODATA;
    inputs.heights.as_mut().unwrap()[(9, 0)] = -9999 * fixed::UNITS_PER_M;
    inputs.uplift = Some(Raster::from_fn(40, 24, |x, y| (x + y) as f32 / 31.0));
    inputs.hardness = Some(Raster::from_fn(40, 24, |x, _| 1.0 + x as f32 / 7.0));
    inputs.outlets = Some(Raster::from_fn(40, 24, |_, y| y == 0));
    project
}

#[test]
fn a_project_reopens_equal_and_runs_through_the_command() {
    let (desk, project) = (Desk::new(), painted());
    project.save(None, Output::new(desk.path("saved"))).unwrap();
    assert_eq!(Project::open_with_region(&desk.path("saved")).unwrap(), (project.clone(), None));

    let region = Eroder::new(Backend::Cpu).erode(&project.request).unwrap().region;
    assert_eq!(desk.run("erode --project saved/region.json --out saved")["checksum"], region.checksum());
    let (reopened, saved) = Project::open_with_region(&desk.path("saved")).unwrap();
    assert_eq!((reopened, saved.as_ref()), (project, Some(&*region)));
}

#[test]
fn every_field_is_saved() {
    let (desk, mut project) = (Desk::new(), painted());
    let mut region = Region::clone(&Eroder::new(Backend::Cpu).erode(&project.request).unwrap().region);
    let numbers = Raster::from_fn(40, 24, |x, y| f64::from(x > y));
    for field in Field::ALL {
        match field.spec().usage {
            Usage::Input if field != Field::Start => project.inputs_mut().set(field, Some(&numbers)),
            Usage::State | Usage::Output if region.get(field).is_none() => region.set(field, &numbers),
            _ => {}
        }
    }
    let files = project.save(Some(&region), Output::new(desk.path("a"))).unwrap();
    assert_eq!(
        files.len(),
        2 + Field::ALL.iter().filter(|field| field.spec().usage != Usage::Working).count()
    );
    assert_eq!(Project::open_with_region(&desk.path("a")).unwrap(), (project, Some(region)));
}

#[test]
fn the_geotiffs_hold_every_bit() {
    let desk = Desk::new();
    desk.run("erode --size 30x20 --seed 3");
    let region = Project::open_with_region(&desk.path("out/region")).unwrap().1.unwrap();
    let [heights, areas] =
        ["height", "area"].map(|name| read(&desk.path(&format!("out/region/{name}.tif"))).heights);
    assert_close(&heights, &Raster::from_fn(30, 20, |x, y| region.height_m(x, y)), 0.0);
    assert_close(&areas, &Raster::from_fn(30, 20, |x, y| region.area_m2(x, y)), 0.0);
}

#[test]
fn the_same_request_gives_the_same_bytes() {
    let desk = Desk::new();
    desk.run("erode --size 90x70 --threads 1 --backend cpu --out one");
    desk.run("erode --size 90x70 --threads 3 --out other");
    assert_eq!(desk.files("one"), desk.files("other"));
}

#[test]
fn flags_apply_in_order() {
    let desk = Desk::new();
    desk.write("a.toml", "\u{feff}[Erosion]\r\npasses = 7\r\n\r\nuplift_m = 0.5\r\n");
    let knobs = desk.run(
        "knobs --preset alpine --config a.toml --size 50x60 --set erosion.passes=8 --set erosion.passes=9",
    );
    let value = |key: &str| knobs[key]["value"].as_f64().unwrap();
    assert_eq!(["erosion.passes", "erosion.uplift_m", "region.height"].map(value), [9.0, 0.5, 60.0]);
    assert_eq!(value("region.cell_m"), quell::Settings::preset("alpine").unwrap().region.cell_m);
}

#[test]
fn version_1_stays_readable() {
    let (project, region) = Project::open_with_region(&fixture("region-1")).unwrap();
    assert_eq!((project.size(), project.request.seed), ((8, 5), 5));
    assert!(project.request.inputs.heights.is_some() && region.is_some());
    let exported = read(&fixture("import-1/height.raw"));
    assert_eq!((exported.heights.size(), exported.missing), ((33, 33), vec![]));
}

#[test]
fn version_2_stays_readable() {
    let (project, region) = Project::open_with_region(&fixture("region-2")).unwrap();
    assert!(project.request.inputs.rain.is_some() && project.request.settings.water.sea);
    assert_eq!(region.unwrap().checksum(), "cbfac02d20eb4be6");
    let exported = read(&fixture("import-2/height.raw"));
    assert_eq!((exported.heights.size(), exported.missing), ((33, 33), vec![]));
}

#[test]
fn a_newer_damaged_or_mixed_project_is_refused() {
    let desk = Desk::new();
    desk.run("erode --size 20 --out out");
    let text = fs::read_to_string(desk.path("out/region.json")).unwrap();
    let edits = [
        ("\"version\": 2", "\"version\": 3", "newer Quell"),
        ("quell-region", "quell-board", "quell-board"),
        ("\"passes\": 250", "\"passes\": 9999999", "erosion.passes"),
        ("\"width\": 20", "\"width\": 21", "does not match"),
        ("\"seed\": 0", "\"seed\": -1", "not a sound region file"),
        ("\"receivers.tif\"", "\"../other.tif\"", "not the region"),
    ];
    for (from, to, words) in edits {
        let path = desk.write("out/region.json", text.replace(from, to));
        assert_says(&refusal(Project::open_with_region(&path)), words);
    }
    desk.write("out/region.json", text);
    desk.run("erode --size 20 --seed 1 --out other");
    fs::copy(desk.path("other/height.tif"), desk.path("out/height.tif")).unwrap();
    desk.refuses("export out --to unity", "height.tif does not match");
}

#[test]
fn a_file_past_its_limit_is_refused() {
    let desk = Desk::new();
    fs::File::create(desk.path("region.json")).unwrap().set_len(region::FORMAT.max_bytes + 1).unwrap();
    desk.refuses("erode --project region.json", "over the limit");
}

#[test]
fn files_are_told_apart() {
    let desk = Desk::new();
    desk.run("erode --size 20 --out out");
    fs::copy(desk.path("out/region.json"), desk.path("renamed.json")).unwrap();
    desk.write("knobs.toml", "[erosion]\npasses = 3");
    desk.write("rules.toml", "[[rule]]\nsite = \"hills\"");
    let kinds = ["out", "renamed.json", "out/height.tif", "knobs.toml", "rules.toml"]
        .map(|name| Kind::of(&desk.path(name)).unwrap());
    assert_eq!(kinds, [Kind::Project, Kind::Project, Kind::Heightmap, Kind::Settings, Kind::Rules]);
    desk.run("world --to 100 --out out");
    assert_says(&refusal(Kind::of(&desk.path("out"))), "region.json and world.json");
}

#[test]
fn a_packed_raster_is_exact_and_checked() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Holder(#[serde(with = "quell::io::packed")] Raster<i32>);
    let holder = Holder(Raster::new(3, 1, vec![1, i32::MIN, -2]));
    let text = serde_json::to_string(&holder).unwrap();
    assert_eq!(serde_json::from_str::<Holder>(&text).unwrap(), holder);
    for (from, to) in [("\"AQAA", "\"AgAA"), ("\"width\":3", "\"width\":2")] {
        assert!(serde_json::from_str::<Holder>(&text.replace(from, to)).is_err(), "{to}");
    }
}
