//! `quell stage` and its files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use glam::dvec2;
use quell::stage::Plan;
use quell::{Error, Raster, io};
use serde_json::{Value, json};

use crate::build;
use crate::checker::Field;

fn run(out: &Path, args: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quell"));
    command.arg("stage").args(args.split_whitespace()).arg("--out").arg(out).output().unwrap()
}

/// `quell stage --seed 7 --index 8 --set stage.size_m=80 --set stage.cell=1.6 --set stage.woods=2`
fn version_1() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stage/fixtures/v1")
}

#[test]
fn the_files_alone_show_a_stage_that_can_be_crossed() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        run(folder.path(), "--seed 3 --index 15 --archetype turn --direction -30 --set stage.weathering=0.7")
            .status
            .success()
    );
    let file: Value = serde_json::from_slice(&fs::read(folder.path().join("stage.json")).unwrap()).unwrap();
    let mut tiff =
        tiff::decoder::Decoder::new(fs::File::open(folder.path().join("height.tif")).unwrap()).unwrap();
    let tiff::decoder::DecodingResult::F64(heights) = tiff.read_image().unwrap() else {
        panic!("not Float64")
    };
    let number = |value: &Value| value.as_f64().unwrap();
    let point = |value: &Value| dvec2(number(&value[0]), number(&value[1]));
    let obstacles = file["obstacles"].as_array().unwrap().iter();
    let field = Field {
        heights: Raster::new(257, 257, heights),
        cell: number(&file["cell"]),
        flock_width: number(&file["flock_width"]),
        max_slope: number(&file["max_slope"]),
        start: point(&file["start"]),
        goal: point(&file["goal"]),
        obstacles: obstacles.map(|obstacle| (point(&obstacle["at"]), number(&obstacle["radius"]))).collect(),
    };
    assert!(field.can_be_crossed() && !field.can_be_crossed_straight());
    assert!((field.goal - field.start).normalize().abs_diff_eq(dvec2(-0.5, -0.75f64.sqrt()), 1e-9));
    assert_eq!(
        [&file["archetype"], &file["ford"], &file["water_level"]],
        [&json!("turn"), &json!(null), &json!(0.0)]
    );
}

#[test]
fn a_saved_stage_reads_back_exactly_and_repeats_byte_for_byte() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for (folder, threads) in folders.iter().zip([1, 3]) {
        assert!(run(folder.path(), &format!("--seed 5 --index 20 --threads {threads}")).status.success());
    }
    for name in ["stage.json", "height.tif", "stage.png"] {
        assert!(
            fs::read(folders[0].path().join(name)).unwrap()
                == fs::read(folders[1].path().join(name)).unwrap()
        );
    }
    assert!(io::stage::read(folders[0].path()).unwrap() == build(Plan::campaign(5, 20), &[]));
}

#[test]
fn version_1_is_read_and_this_machine_builds_the_same_bits() {
    let stage = io::stage::read(&version_1()).unwrap();
    assert!(Field::of(&stage).can_be_crossed());
    let mut built = build(Plan::campaign(7, 8), &[("size_m", 80.0), ("cell", 1.6), ("woods", 2.0)]);
    // The sample keeps the layout knobs that it was saved with. No stage reads them.
    built.settings.layout = stage.settings.layout.clone();
    assert!(stage == built);
}

#[test]
fn version_2_of_the_same_stage_is_read() {
    let [old, new] =
        [version_1(), version_1().with_file_name("v2")].map(|sample| io::stage::read(&sample).unwrap());
    assert!(new.heights == old.heights && Field::of(&new).can_be_crossed());
}

#[test]
fn a_newer_or_edited_stage_is_refused() {
    let text = fs::read_to_string(version_1().join("stage.json")).unwrap();
    let heights = io::stage::read(&version_1()).unwrap().heights;
    let refusal = |text: &str, heights: &Raster<i32>| match io::stage::parse(text, heights.clone()) {
        Err(Error::Input(message)) => message,
        _ => panic!("accepted"),
    };
    let edits = [
        ("/version", json!(3), "newer Quell"),
        ("/obstacles/0/radius", json!(40), "changed"),
        ("/start", json!([1, 1]), "changed"),
        ("/settings/stage/flock_width", json!(9), "changed"),
        ("/archetype", json!("cliff"), "not a sound stage file"),
    ];
    for (place, value, says) in edits {
        let mut file: Value = serde_json::from_str(&text).unwrap();
        assert!(io::stage::parse(&file.to_string(), heights.clone()).is_ok());
        *file.pointer_mut(place).unwrap() = value;
        assert!(refusal(&file.to_string(), &heights).contains(says), "{place}");
    }
    let mut dug = heights;
    dug[(25, 25)] -= 1;
    assert!(refusal(&text, &dug).contains("height.tif"));
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("--set stage.flock_width=40", "stage.flock_width"),
        ("--archetype mace", "did you mean maze"),
        ("--direction 900", "direction"),
        ("--sheet 0", "1 to 480"),
        ("--size 512x512", "stage.size_m"),
    ];
    for (args, says) in cases {
        let output = run(folder.path(), args);
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(says),
            "{output:?}"
        );
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_contact_sheet_has_a_row_for_each_half_journey() {
    let settings = crate::settings(&[("cell", 2.0)]);
    let [one, two] = [6, 7].map(|count| io::stage::contact_sheet(0, &settings, count).unwrap().size());
    assert_eq!((two.0, two.1 - one.1), (one.0, 230));
}
