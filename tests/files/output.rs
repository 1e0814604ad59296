//! A result is written whole or not at all, and never over an input.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};

use quell::Error;
use quell::io::{Format, Output, Project};

use crate::{Desk, assert_says};

#[test]
fn a_failed_write_leaves_every_old_file() {
    let desk = Desk::new();
    Output::new(desk.path("out")).bytes("a", "old").bytes("b", "old").commit().unwrap();
    let before = desk.files("out");
    let full =
        |file: &mut io::BufWriter<_>| file.write_all(b"ne").and(Err(io::ErrorKind::StorageFull.into()));
    let outcome = Output::new(desk.path("out")).bytes("a", "new").file("b", full).commit();
    assert!(matches!(outcome, Err(Error::Write { path, .. }) if path.ends_with("b")));
    assert_eq!(desk.files("out"), before);
    assert_eq!(
        fs::read_dir(desk.path("out")).unwrap().count(),
        3,
        "there are those, and the ledger's folder"
    );
}

#[cfg(unix)]
#[test]
fn a_kill_while_writing_leaves_the_old_result() {
    let desk = Desk::new();
    desk.run("erode --size 64 --out out");
    let before = desk.files("out");
    // The system kills a process that writes past this limit.
    let script = "ulimit -c 0; ulimit -f 40; exec \"$0\" erode --size 64 --seed 1 --out out";
    let mut shell = std::process::Command::new("sh");
    let killed =
        shell.args(["-c", script, env!("CARGO_BIN_EXE_quell")]).current_dir(desk.path("")).output().unwrap();
    assert!(!killed.status.success());
    assert_eq!(desk.files("out"), before);
    desk.run("erode --size 64 --out out");
    assert_eq!(
        fs::read_dir(desk.path("out")).unwrap().count(),
        before.len() + 1,
        "the debris is cleared away"
    );
}

/// Leaves `out` as a writer does that is killed once the files of `new` are complete, and has made some of its
/// moves: first the old files go, and then the new ones come.
fn leave_killed(desk: &Desk, moves: usize) -> BTreeMap<String, Vec<u8>> {
    desk.copy("point.tif");
    desk.run("erode --input point.tif --preset kansas --seed 1 --out out");
    desk.run("erode --size 20 --seed 2 --out new");
    let (old, new) = (desk.files("out"), desk.files("new"));
    fs::create_dir_all(desk.path("out/.quell-finished/gone")).unwrap();
    desk.write("out/.quell-finished/gone/start.tif", "");
    fs::rename(desk.path("new/.quell/written.json"), desk.path("out/.quell-finished/written.json")).unwrap();
    fs::remove_dir_all(desk.path("new/.quell")).unwrap();
    fs::rename(desk.path("new"), desk.path("out/.quell-finished/new")).unwrap();
    old.keys().take(moves).for_each(|name| fs::remove_file(desk.path("out").join(name)).unwrap());
    for name in new.keys().take(moves.saturating_sub(old.len())) {
        fs::rename(desk.path("out/.quell-finished/new").join(name), desk.path("out").join(name)).unwrap();
    }
    new
}

#[test]
fn a_killed_writers_result_reads_whole_with_no_write_and_the_next_writer_completes_it() {
    for moves in 0..=11 {
        let desk = Desk::new();
        let expected = leave_killed(&desk, moves);
        let state = || [desk.files("out"), desk.files("out/.quell-finished/new")];
        let before = state();
        assert_eq!(Project::open_with_region(&desk.path("out")).unwrap().0.request.seed, 2);
        assert_eq!(desk.run("inspect out/height.tif")["width"], 20);
        assert_eq!(desk.run("export out --to geojson --out elsewhere")["width"], 20);
        assert_eq!(state(), before);

        Output::new(desk.path("out")).commit().unwrap();
        assert_eq!(desk.files("out"), expected);
        assert_eq!(fs::read_dir(desk.path("out")).unwrap().count(), expected.len() + 1);
    }
}

#[test]
fn what_the_user_saves_after_a_kill_is_kept() {
    let desk = Desk::new();
    let mut expected = leave_killed(&desk, 0);
    desk.write("out/height.tif", "in the way");
    desk.write("out/start.tif", "not in the way");
    assert_says(&desk.said("world --out out"), "replaced-1");
    assert_eq!(desk.files("out/replaced-1"), [("height.tif".into(), b"in the way".into())].into());
    expected.insert("start.tif".into(), b"not in the way".into());
    assert!(expected.iter().all(|(name, bytes)| desk.files("out")[name] == *bytes));
}

#[test]
fn an_export_keeps_its_scale_while_a_killed_writer_has_yet_to_rename_it() {
    let desk = Desk::new();
    desk.run("erode --size 20 --out a");
    desk.run("export a --to unity --out art");
    let before = desk.run("inspect art/height.raw");
    desk.run("export a --to gltf --out art");
    fs::create_dir_all(desk.path("art/.quell-finished/new")).unwrap();
    for name in ["import.json", "import-region-unity.json", "region.glb"] {
        fs::rename(desk.path("art").join(name), desk.path("art/.quell-finished/new").join(name)).unwrap();
    }
    assert_eq!(desk.run("inspect art/height.raw"), before);
}

#[test]
fn another_program_never_finds_an_old_file_after_a_new_one() {
    const NAMES: [&str; 4] = ["a", "b", "c.json", "d"];
    let desk = Desk::new();
    let write = |turn: u8| {
        NAMES
            .iter()
            .fold(Output::new(desk.path("")), |output, name| output.bytes(name, [turn]))
            .commit()
            .unwrap();
    };
    write(0);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (1..=40).for_each(write));
        let mut newest = 0;
        for name in NAMES.iter().cycle() {
            let is_done = writer.is_finished();
            // Each name is missing for a moment, between its old file and its new.
            let Ok(bytes) = fs::read(desk.path(name)) else { continue };
            assert!(bytes[0] >= newest, "{name} is of turn {}, after a file of turn {newest}", bytes[0]);
            newest = bytes[0];
            if is_done {
                break;
            }
        }
        assert_eq!(newest, 40);
    });
}

#[test]
fn writers_of_one_folder_take_turns() {
    let desk = Desk::new();
    let start = |seed| {
        desk.command(&format!("erode --size 20 --seed {seed}")).stderr(std::process::Stdio::null()).spawn()
    };
    for mut writer in [1, 2, 3, 4].map(|seed| start(seed).unwrap()) {
        assert!(writer.wait().unwrap().success());
    }
    assert!(Project::open_with_region(&desk.path("out/region")).unwrap().1.is_some());
}

#[test]
fn a_file_too_long_to_be_read_again_is_not_written() {
    let desk = Desk::new();
    let format = Format { name: "a", version: 1, max_bytes: 1 << 20 };
    let write = |length| Output::new(desk.path("out")).saved(format, move || vec![b' '; length]).commit();
    write(1 << 20).unwrap();
    assert_says(&write((1 << 20) + 1).unwrap_err().to_string(), "limit of 1 MiB");
    assert_eq!(desk.files("out")["a.json"].len(), 1 << 20);
}

#[test]
fn no_input_is_overwritten() {
    let desk = Desk::new();
    desk.run("erode --size 20 --out out");
    let before = desk.files("out");
    desk.refuses("erode --input out/height.tif --out out/../out", "is an input");
    desk.refuses("erode --outlet-map out/area.tif --out out", "is an input");
    desk.refuses("export out --to geotiff --out out", "is an input");
    desk.refuses("stage --out out", "height.tif is part of the region there");
    desk.refuses("erode --out out/height.tif", "cannot be a folder");
    assert_eq!(desk.files("out"), before);

    fs::rename(desk.path("out/region.json"), desk.path("out/hills.json")).unwrap();
    desk.refuses("export out/hills.json --to geotiff --out out", "is an input");
    desk.write("out/board.json", "erosion.passes = 9");
    desk.refuses("board --config out/board.json --out out", "is an input");
}

#[test]
fn only_the_old_results_own_files_are_cleared_away() {
    let desk = Desk::new();
    desk.copy("point.tif");
    desk.run("erode --input point.tif --out out");
    desk.write("out/uplift.tif", "the user's own");
    desk.run("erode --size 20 --out out");
    assert!(!desk.path("out/start.tif").exists() && desk.path("out/uplift.tif").exists());
}
