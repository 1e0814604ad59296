//! `quell board`, `quell regen` and `quell sweep`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use quell::io::board::SavedBoard;
use quell::layout::{Kind, Regeneration};

use crate::checker::Checker;

fn quell(folder: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_quell")).current_dir(folder).args(arguments.split(' ')).output().unwrap()
}

#[track_caller]
fn succeed(folder: &Path, arguments: &str) -> Vec<u8> {
    let output = quell(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[track_caller]
fn refuse(folder: &Path, arguments: &str, words: &str) {
    let output = quell(folder, arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains(words), "{message}");
}

#[test]
fn a_board_is_the_same_bytes_again_and_regenerates_from_its_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (here, read) = (folder.path(), |name: &str| fs::read(folder.path().join(name)).unwrap());
    let outcome: serde_json::Value = serde_json::from_slice(&succeed(here, "board --seed 3 --json")).unwrap();
    succeed(here, "board --seed 3 --threads 1 --backend cpu --out again");
    assert!(read("out/board/board.json") == read("again/board.json"));
    assert!(read("out/board/board.png") == read("again/board.png"));
    let before = SavedBoard::read(&here.join("again")).unwrap().board;
    assert_eq!(before, crate::common::board(3, &[]));
    assert_eq!(outcome["stats"]["trail_km"], before.walks().unwrap().stats().trail_km);

    let [bench, crossing] =
        [Kind::Bench, Kind::Crossing].map(|kind| before.layout.nodes_of(kind).next().unwrap().tile);
    refuse(here, &format!("regen again --at {crossing} --fear"), "on a crossing");
    refuse(here, "regen again --at -1,0 --fear", "not playable");
    refuse(here, "regen again --at 3,3", "--fear");
    refuse(here, "regen again --at 3,3 --fear --partial", "cannot be used with");
    fs::copy(here.join("again/board.json"), here.join("again/copy.json")).unwrap();
    refuse(here, &format!("regen again/copy.json --at {bench} --fear"), "--out");
    assert!(read("out/board/board.json") == read("again/board.json"));

    succeed(&here.join("again"), &format!("regen board.json --at {bench} --partial"));
    let after = SavedBoard::read(&here.join("again/board.json")).unwrap().board;
    assert_eq!(after, before.regenerate(bench, Regeneration::Partial, &[]).unwrap());
    Checker::new(&after).check_follows(&before, bench, Regeneration::Partial).unwrap();
    assert!(read("out/board/board.png") != read("again/board.png"));
}

#[test]
fn a_board_is_laid_on_a_heightmap_or_refused_with_the_size_needed() {
    let folder = tempfile::tempdir().unwrap();
    let height =
        |cell: i32| crate::common::mountains(f64::from(cell % 60) * 50.0, f64::from(cell / 60) * 50.0);
    let cells: Vec<String> = (0..60 * 60).map(|cell| format!("{:.1}", height(cell))).collect();
    let header = "ncols 60\nnrows 60\nxllcorner 5000\nyllcorner 9000\ncellsize 50\n";
    fs::write(folder.path().join("alps.asc"), format!("{header}{}", cells.join(" "))).unwrap();
    let board = "board --input alps.asc --set erosion.passes=0";
    succeed(folder.path(), board);
    let saved = SavedBoard::read(&folder.path().join("out/board")).unwrap();
    Checker::new(&saved.board).check().unwrap();
    let [east, north] = saved.locate(glam::DVec2::ZERO);
    assert!((5000.0..8000.0).contains(&east) && (9000.0..12_000.0).contains(&north));
    refuse(folder.path(), &format!("{board} --set board.edge_m=100"), "4850 x 5630 m");
}

#[test]
fn a_sweep_writes_a_ranked_table_and_a_contact_sheet() {
    let folder = tempfile::tempdir().unwrap();
    let sweep =
        "sweep --size 80 --set erosion.passes=30 --seeds 0..4 --vary layout.nodes=6,400 --rank-by trail_km";
    succeed(folder.path(), &format!("{sweep} --shard 1/2"));
    let table = fs::read_to_string(folder.path().join("out/sweep/2..4/sweep.csv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(
        (rows.len(), &rows[0][..5]),
        (5, &["seed", "layout.nodes", "score", "relief_m", "trail_km"][..])
    );
    assert!(rows[1][4].parse::<f64>().unwrap() >= rows[2][4].parse().unwrap());
    assert_eq!([&rows[3][..3], &rows[4][..3]], [["2", "400", ""], ["3", "400", ""]]);
    assert!(fs::read(folder.path().join("out/sweep/2..4/sweep.png")).unwrap().starts_with(b"\x89PNG"));
    // More jobs than seeds leaves some with nothing to do.
    succeed(folder.path(), &format!("{sweep} --shard 0/9"));
}
