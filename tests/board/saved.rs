//! `board.json`.

use glam::DVec2;
use quell::io::board::{RegionFrame, SavedBoard};
use quell::io::{Place, Project};
use quell::layout::{Kind, Regeneration};
use serde_json::{Value, json};

use crate::checker::Checker;
use crate::common::{assert_refused, board};

fn saved() -> SavedBoard {
    SavedBoard {
        generator: quell::GENERATOR,
        board: board(0, &[]),
        region: RegionFrame::of(&Project::default()),
    }
}

fn text(saved: &SavedBoard) -> String {
    String::from_utf8(saved.to_json().unwrap()).unwrap()
}

#[test]
fn a_board_reads_back_exactly() {
    for board in crate::rules::chain(saved().board, 4) {
        let saved =
            SavedBoard { generator: quell::GENERATOR, board, region: RegionFrame::of(&Project::default()) };
        assert_eq!(SavedBoard::parse(&text(&saved)).unwrap(), saved);
    }
}

#[test]
fn the_fields_that_scripts_read_have_their_shapes() {
    let saved = saved();
    let file: Value = serde_json::from_str(&text(&saved)).unwrap();
    assert_eq!(
        [&file["format"], &file["edge_m"], &file["count"]],
        [&json!("quell-board"), &json!(33.0), &json!(0)]
    );
    let (spawn, [a, b]) = (saved.board.layout.nodes[0].tile, saved.board.layout.trails[0].side.tiles());
    assert_eq!(file["nodes"][0], json!({"id": 0, "kind": "spawn", "tile": [spawn.q, spawn.r], "key": false}));
    assert_eq!(file["trails"][0], json!([[a.q, a.r], [b.q, b.r]]));
    let tiles = file["tiles"].as_array().unwrap();
    assert_eq!((tiles.len(), tiles.iter().filter(|tile| tile["playable"] == true).count()), (1024, 400));
    assert!(file["creeks"].as_array().unwrap().iter().any(|creek| creek["downstream"].is_null()));
    for number in
        ["/tiles/0/height_m", "/creeks/0/area_ha", "/teases/0/viewer", "/teases/0/target", "/stats/trail_km"]
    {
        assert!(file.pointer(number).unwrap().is_number());
    }
}

#[test]
fn each_versions_sample_still_reads_and_regenerates() {
    for sample in [include_str!("board-v1.json"), include_str!("board-v2.json")] {
        let board = SavedBoard::parse(sample).unwrap().board;
        let player = board.layout.nodes_of(Kind::Poi).next().unwrap().tile;
        let after = board.regenerate(player, Regeneration::Fear, &[]).unwrap();
        Checker::new(&after).check().unwrap();
    }
}

#[test]
fn a_damaged_board_is_refused() {
    let sound: Value = serde_json::from_str(&text(&saved())).unwrap();
    assert_eq!(SavedBoard::parse(&sound.to_string()).unwrap(), saved());
    let creek = |field: &str| sound["creeks"][1][field].clone();
    let edits = [
        ("/version", json!(3), "newer Quell"),
        ("/edge_m", json!(30), "edge_m"),
        ("/settings/board/columns", json!(21), "this board needs"),
        ("/settings/layout/nodes", json!(0), "layout.nodes"),
        ("/tiles/7/height_m", json!(1), "tiles do not match"),
        ("/ground/checksum", json!("0"), "checksum"),
        ("/window/centre_m/0", json!(1e300), "outside its region"),
        ("/region/cell_m", json!(0), "region.cell_m"),
        ("/creeks/0/tile", json!([900, 0]), "off the board"),
        ("/creeks/0/tile", creek("tile"), "twice"),
        ("/creeks/1/downstream", json!([0, 30]), "not a creek tile next to it"),
        ("/creeks/1/area_ha", json!(1e9), "loses flow"),
        ("/nodes", json!([]), "needs a spawn"),
        ("/nodes/1/id", json!(0), "same id"),
        ("/nodes/1/id", json!(77), "order of their ids"),
        ("/nodes/0/key", json!(true), "only a landmark"),
        ("/gave_way", json!(["loop"]), "gave_way"),
        ("/gave_way", json!(["crossings"]), "gave_way"),
        ("/gave_way", json!(["move", "move"]), "gave_way"),
        ("/teases/1", sound["teases"][0].clone(), "tease twice"),
        ("/nodes/1/tile", json!([-1, 0]), "not playable"),
        ("/nodes/1/tile", json!([4_000_000_000u32, 0]), "not a sound board"),
        ("/trails", json!([]), "no trail leads from spawn"),
        ("/trails/0", json!([[0, 0], [5, 5]]), "not neighbours"),
        ("/trails/0", sound["trails"][1].clone(), "twice"),
        ("/trails/0", json!([creek("tile"), creek("downstream")]), "the trail between"),
        ("/trail_passes/0/1", json!(4_000_000_000u32), "trail_passes"),
        ("/stats/trail_km", json!(1), "stats"),
        ("/teases/0/viewer", json!(77), "missing"),
        ("/teases/0/target", json!(0), "is not one"),
        ("/seed", json!(1), "has been changed"),
        ("/count", json!(1), "has been changed"),
        ("/region/place/corner/0", json!(5.5), "has been changed"),
    ];
    for (pointer, value, words) in edits {
        let mut file = sound.clone();
        *file.pointer_mut(pointer).unwrap() = value;
        assert_refused(SavedBoard::parse(&file.to_string()), words);
    }
    let mut ring = sound.clone();
    ring["creeks"][0]["downstream"] = creek("tile");
    ring["creeks"][0]["area_ha"] = creek("area_ha");
    assert_refused(SavedBoard::parse(&ring.to_string()), "ring");
}

/// The pointer of every value in a file, but for the items of long lists after their first few.
fn pointers(value: &Value, at: String) -> Vec<String> {
    let inner: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), value)).collect(),
        Value::Array(items) => (0..12).map(|place| place.to_string()).zip(items).collect(),
        _ => Vec::new(),
    };
    inner
        .into_iter()
        .flat_map(|(name, value)| pointers(value, format!("{at}/{name}")))
        .chain([at.clone()])
        .collect()
}

#[test]
fn any_one_edit_is_refused_or_leaves_a_board_that_can_be_played() {
    let sound: Value = serde_json::from_str(include_str!("board-v1.json")).unwrap();
    let (mut refused, mut played) = (0, 0);
    for pointer in pointers(&sound, String::new()) {
        let edits = match sound.pointer(&pointer).unwrap() {
            Value::Array(items) if !items.is_empty() => {
                vec![json!(items[1..]), json!([&items[..], &items[..1]].concat()), Value::Null]
            }
            Value::Number(number) => {
                let whole = number.as_f64().unwrap() as i64;
                vec![json!(whole + 1), json!(whole - 1), json!(0), json!(32_767), json!(1e300)]
            }
            Value::Bool(flag) => vec![json!(!flag)],
            _ => vec![json!("spawn"), json!("crossing"), json!("poi"), json!([0, 0])],
        };
        for edit in edits {
            let mut file = sound.clone();
            *file.pointer_mut(&pointer).unwrap() = edit;
            let Ok(SavedBoard { board, .. }) = SavedBoard::parse(&file.to_string()) else {
                refused += 1;
                continue;
            };
            let checker = Checker::new(&board);
            let reached = checker.minutes_from(checker.spawn().id);
            assert_eq!(reached.len(), board.layout.nodes.len(), "{pointer}");
            if let Ok(after) = board.regenerate(checker.spawn().tile, Regeneration::Fear, &[]) {
                after.walks().and_then(|walks| walks.check_claims(&after.layout)).expect(&pointer);
                played += 1;
            }
        }
    }
    assert!(refused > 500 && played > 100, "{refused} refused, {played} played");
}

#[test]
fn a_board_keeps_its_place_on_earth() {
    let mut saved = saved();
    saved.region.place = Place { corner: [600_000.0, 250_000.0], step: [33.0; 2], crs: None };
    let [first, last] = saved.board.ground.bounds();
    let [east_m, south_m] = saved.board.ground.window().centre_m;
    let expected = DVec2::new(600_016.5 + east_m, 249_983.5 - south_m);
    assert!(DVec2::from(saved.locate(first.midpoint(last))).distance(expected) < 1e-6);
}
