//! `quell world`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::{assert_says, file};

/// Runs `quell world --json` in a folder: what it printed, or the message of its refusal.
fn run(folder: &Path, args: &[&str]) -> Result<Value, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quell"));
    let output = command.current_dir(folder).args(["world", "--json"]).args(args).output().unwrap();
    match output.status.code() {
        Some(0) => Ok(serde_json::from_slice(&output.stdout).unwrap()),
        Some(2) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{output:?}"),
    }
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn resuming_gives_the_files_of_one_go() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    run(here, &["--seed", "4", "--to", "3100"]).unwrap();
    run(here, &["--resume", "out/world/world.json", "--to", "50000"]).unwrap();
    run(here, &["--seed", "4", "--to", "50000", "--out", "whole"]).unwrap();
    assert_eq!(names(&here.join("whole")), [".quell", "world.json", "world.png"]);
    for name in [".quell/written.json", "world.json", "world.png"] {
        assert!(
            fs::read(here.join("whole").join(name)).unwrap()
                == fs::read(here.join("out/world").join(name)).unwrap()
        );
    }
    let saved: Value = serde_json::from_slice(&fs::read(here.join("whole/world.json")).unwrap()).unwrap();
    let herbs = &saved["regions"][0]["sites"][0];
    assert_eq!(
        [&saved["generated_to_m"], &saved["regions"][0]["name"], &herbs["site"]],
        [&json!(5e4), &json!("north"), &json!("herbs")]
    );
    assert!(herbs["distance_m"].is_number() && herbs["seed"].is_u64());
}

#[test]
fn progress_is_kept_until_a_reset_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    let first = run(here, &["--travel", "north", "600", "--travel", "east", "600"]).unwrap();
    assert_eq!(
        [&first["discoveries"][0]["unlocks"], &first["discoveries"][1]["unlocks"]],
        [&json!(["herbs"]), &json!([])]
    );
    let saved = fs::read(here.join("out/world/world.json")).unwrap();

    fs::write(here.join("late.toml"), file(&["site = 'well', distance_m = 5, group = 'exactly-one'"]))
        .unwrap();
    let refusals: [(&[&str], &str); 4] = [
        (&[], "progress"),
        (&["--resume", "out/world", "--rules", "late.toml"], "\"well\""),
        (&["--resume", "out/world", "--seed", "9"], "--seed"),
        (&["--resume", "out/world", "--travel", "west", "600", "--travel", "north", "1,5"], "\"1,5\""),
    ];
    for (args, says) in refusals {
        assert_says(&run(here, args).unwrap_err(), &[says]);
        assert!(fs::read(here.join("out/world/world.json")).unwrap() == saved);
    }
    let again = run(here, &["--resume", "out/world", "--travel", "north", "600"]).unwrap();
    assert_eq!([&again["discoveries"], &again["unlocked"]], [&json!([]), &json!(["herbs"])]);
    let reset = run(here, &["--resume", "out/world", "--reset", "--rules", "late.toml"]).unwrap();
    assert!(reset["seed"] != first["seed"] && reset["unlocked"] == json!([]) && reset["sites"] == 1);
}

#[test]
fn a_world_that_cannot_be_read_is_not_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let newer = r#"{"format": "quell-world", "version": 3}"#;
    fs::write(folder.path().join("world.json"), newer).unwrap();
    assert_says(&run(folder.path(), &["--out", "."]).unwrap_err(), &["newer Quell", "--out"]);
    assert_eq!(fs::read_to_string(folder.path().join("world.json")).unwrap(), newer);
}

#[test]
fn a_site_is_built_where_out_says_whatever_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path().join("a/b");
    fs::create_dir_all(&here).unwrap();
    let rules =
        file(&["site = '../../fold', distance_m = 5, terrain = 'stage'", "site = '../prés', distance_m = 9"]);
    fs::write(here.join("mes règles.toml"), format!("\u{feff}{}", rules.replace('\n', "\r\n"))).unwrap();
    run(&here, &["--rules", "mes règles.toml", "--out", "world"]).unwrap();
    let stage = run(&here, &["--resume", "world", "--site", "east", "../../fold", "--out", "stage"]).unwrap();
    let board = run(&here, &["--resume", "world", "--site", "east", "../prés", "--out", "board"]).unwrap();

    let world = quell::io::world::read(&here.join("world")).unwrap();
    let sites = world.region("east").unwrap().sites();
    assert_eq!([&stage["seed"], &board["seed"]], [&json!(sites[0].seed), &json!(sites[1].seed)]);
    assert_eq!([names(folder.path()), names(&folder.path().join("a"))], [["a"], ["b"]]);
    assert_eq!(names(&here), ["board", "mes règles.toml", "stage", "world"]);
    assert_eq!(names(&here.join("stage")), [".quell", "height.tif", "stage.json", "stage.png"]);
    assert_eq!(names(&here.join("board")), [".quell", "board.json", "board.png"]);
}

#[test]
fn a_survey_prints_rates_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let survey = run(folder.path(), &["--survey", "500"]).unwrap();
    assert_eq!(
        [&survey["sites"][3]["site"], &survey["sites"][3]["of_regions"]],
        [&json!("plains"), &json!(0.25)]
    );
    assert!(names(folder.path()).is_empty());
}
