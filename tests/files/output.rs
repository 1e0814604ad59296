//! A result is written whole or not at all, and never over an input.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};

use quell::Error;
use quell::io::{Format, Output, Project};

use crate::Desk;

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
    assert_eq!(fs::read_dir(desk.path("out")).unwrap().count(), 2);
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
    assert_eq!(fs::read_dir(desk.path("out")).unwrap().count(), before.len(), "the debris is cleared away");
}

/// Leaves `out` as a writer does that is killed once the files of `new` are complete.
fn leave_unmoved(desk: &Desk) -> BTreeMap<String, Vec<u8>> {
    desk.copy("point.tif");
    desk.run("erode --input point.tif --preset kansas --seed 1 --out out");
    desk.run("erode --size 20 --seed 2 --out new");
    let expected = desk.files("new");
    for part in ["old", "gone"] {
        fs::create_dir_all(desk.path("out/.quell-finished").join(part)).unwrap();
    }
    desk.write("out/.quell-finished/gone/start.tif", "");
    fs::rename(desk.path("new"), desk.path("out/.quell-finished/new")).unwrap();
    expected
}

#[test]
fn the_next_reader_finishes_a_killed_writers_moves() {
    for has_links in [true, false] {
        let desk = Desk::new();
        let expected = leave_unmoved(&desk);
        if !has_links {
            // Each link is first made under this name.
            fs::create_dir(desk.path("out/.quell-finished/link")).unwrap();
        }
        assert_eq!(Project::open_with_region(&desk.path("out")).unwrap().0.request.seed, 2);
        assert_eq!(desk.files("out"), expected);
        assert!(!desk.path("out/.quell-finished").exists());
    }
}

#[test]
fn moves_that_stop_half_way_leave_no_mixture() {
    let desk = Desk::new();
    let expected = leave_unmoved(&desk);
    // No file can take a folder's place.
    fs::remove_file(desk.path("out/height.tif")).unwrap();
    fs::create_dir(desk.path("out/height.tif")).unwrap();
    let old = desk.files("out");
    assert!(
        matches!(Project::open(&desk.path("out")), Err(Error::Write { path, .. }) if path.ends_with("height.tif"))
    );
    let left = desk.files("out");
    assert!(!left.contains_key("region.json") && left.iter().all(|(name, bytes)| old[name] == *bytes));

    fs::remove_dir(desk.path("out/height.tif")).unwrap();
    Project::open(&desk.path("out")).unwrap();
    assert_eq!(desk.files("out"), expected);
}

#[cfg(unix)]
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
        for name in NAMES.iter().cycle().take_while(|_| !writer.is_finished()) {
            // A link may be replaced just as it is being followed.
            let Ok(bytes) = fs::read(desk.path(name)) else { continue };
            assert!(bytes[0] >= newest, "{name} is of turn {}, after a file of turn {newest}", bytes[0]);
            newest = bytes[0];
        }
    });
    assert!(NAMES.iter().all(|name| !desk.path(name).is_symlink()));
}

#[cfg(unix)]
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
    crate::assert_says(&write((1 << 20) + 1).unwrap_err().to_string(), "limit of 1 MiB");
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
    desk.refuses("stage --out out", "region.json");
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
