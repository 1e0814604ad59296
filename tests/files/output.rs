//! A result is written whole or not at all, and never over an input.

use std::fs;
use std::io::{self, Write};

use quell::Error;
use quell::io::{Output, Project};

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

#[test]
fn a_kill_between_two_moves_is_finished_by_the_next_reader() {
    let desk = Desk::new();
    desk.run("erode --size 20 --seed 1 --out out");
    desk.run("erode --size 20 --seed 2 --out new");
    let expected = desk.files("new");
    fs::rename(desk.path("new/height.tif"), desk.path("out/height.tif")).unwrap();
    fs::rename(desk.path("new"), desk.path("out/.quell-finished")).unwrap();
    assert_eq!(Project::open_with_region(&desk.path("out")).unwrap().0.request.seed, 2);
    assert_eq!(desk.files("out"), expected);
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
fn no_input_is_overwritten() {
    let desk = Desk::new();
    desk.run("erode --size 20 --out out");
    let before = desk.files("out");
    desk.refuses("erode --input out/height.tif --out out/../out", "is an input");
    desk.refuses("erode --outlet-map out/area.tif --out out", "is an input");
    desk.refuses("export out --to geotiff --out out", "region.json");
    desk.refuses("stage --out out", "region.json");
    desk.refuses("erode --out out/height.tif", "cannot be a folder");
    assert_eq!(desk.files("out"), before);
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
