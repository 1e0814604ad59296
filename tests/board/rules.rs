//! Every rule, on first layouts and through chains of regenerations.

use quell::erosion::Region;
use quell::hex::Tile;
use quell::layout::{Kind, Regeneration, Rule, Trail};
use quell::pipeline::Request;
use quell::pipeline::board::Board;
use quell::{Settings, random};
use rand::RngExt;
use rayon::prelude::*;

use crate::checker::{Checker, hex};
use crate::common::{self, board, refusal, settings};

/// Checks a board and a chain of mixed regenerations from it, and returns them all. A third of the
/// player's tiles are on creeks and a sixth on the rim.
pub fn chain(first: Board, steps: usize) -> Vec<Board> {
    let (grid, seed) = (first.ground.grid(), first.seed);
    let mut stream = random::stream(seed, "chain");
    let anywhere: Vec<Tile> = grid.playable().collect();
    let creeks: Vec<Tile> = first.ground.creeks().playable().map(|creek| creek.tile).collect();
    let rim: Vec<Tile> = grid.playable().filter(|&tile| grid.inset(tile) == 0).collect();
    let context =
        |board: &Board| format!("seed {seed}, count {}, {:?}", board.count, board.settings().layout);
    let start = Checker::new(&first);
    start.check().unwrap_or_else(|fault| panic!("{fault}: {}", context(&first)));
    let mut boards = vec![first.clone()];
    while boards.len() <= steps {
        let before = &boards[boards.len() - 1];
        let nodes: Vec<Tile> = before.layout.nodes.iter().map(|node| node.tile).collect();
        let tiles =
            [&creeks, &creeks, &rim, &nodes, &anywhere, &anywhere][stream.random_range(0..6u32) as usize];
        let Some(&player) = tiles.get(stream.random::<u32>() as usize % tiles.len().max(1)) else { continue };
        let kind = if stream.random() { Regeneration::Fear } else { Regeneration::Partial };
        let outcome = before.regenerate(player, kind, &[]);
        if before.layout.nodes_of(Kind::Crossing).any(|node| node.tile == player) {
            assert!(refusal(outcome).contains("no regeneration on a crossing"));
        } else if !start.is_home(hex(player)) {
            assert!(refusal(outcome).contains("outside the home ground"));
        } else {
            let after = outcome.unwrap_or_else(|error| panic!("{error}: {}", context(before)));
            let checker = Checker::new(&after);
            assert_eq!(checker.home, start.home, "the home ground changed");
            let verdict = checker.check().and_then(|()| checker.check_follows(before, player, kind));
            verdict.unwrap_or_else(|fault| panic!("{fault}: {kind:?} at {player}, {}", context(&after)));
            after.walks().and_then(|walks| walks.check_claims(&after.layout)).unwrap();
            boards.push(after);
        }
    }
    boards
}

/// Random knobs: 0 to 5 crossings, 2 to 30 nodes, and other sizes and woods.
pub fn varied(seed: u64) -> Settings {
    let mut stream = random::stream(seed, "knobs");
    let mut knobs = Settings::default();
    knobs.layout.crossings = stream.random_range(0..=5);
    knobs.layout.nodes = stream.random_range(2..=30);
    knobs.layout.teases = stream.random_range(0..=4);
    knobs.woodland.density = [0.0, 1.0, 3.0, 7.0][stream.random_range(0..4u32) as usize];
    knobs.woodland.leaf_off = stream.random();
    knobs.board.candidates = 4;
    knobs.board.creek_ha = [8.0, 40.0, 40.0][stream.random_range(0..3u32) as usize];
    if stream.random() {
        (knobs.board.columns, knobs.board.rows) = (stream.random_range(4..=31), stream.random_range(4..=31));
        knobs.board.margin = stream.random_range(1..=6);
        knobs.layout.pin_radius = stream.random_range(0..=8);
    }
    knobs
}

/// Checks a chain, unless its nodes do not fit, and says whether they did.
pub fn chain_if_it_fits(region: &Region, seed: u64, knobs: &Settings, steps: usize) -> bool {
    match Board::from_region(region, seed, knobs) {
        Ok(first) => {
            chain(first, steps);
            true
        }
        Err(error) => {
            assert!(error.to_string().contains("fit 3 hexes apart"), "seed {seed}: {error}");
            false
        }
    }
}

#[test]
fn default_boards_hold_through_chains_of_twenty() {
    let boards: Vec<Board> = (0..12).into_par_iter().flat_map(|seed| chain(board(seed, &[]), 20)).collect();
    let clean = boards.iter().filter(|board| board.layout.gave_way.is_empty()).count();
    assert!(clean * 100 >= boards.len() * 95, "nothing gave way on only {clean} of {}", boards.len());
}

#[test]
fn varied_boards_hold() {
    let fits = |&seed: &u64| chain_if_it_fits(common::region(seed), seed, &varied(seed), 6);
    assert!((0..90).into_par_iter().filter(fits).count() > 55);
}

#[test]
fn two_and_thirty_nodes_hold_with_any_crossings() {
    for (crossings, nodes) in (0..=5).flat_map(|crossings| [(crossings, 2), (crossings, 30)]) {
        let knobs = settings(&[&format!("layout.crossings={crossings}"), &format!("layout.nodes={nodes}")]);
        let fitted = chain_if_it_fits(common::region(crossings), crossings, &knobs, 3);
        assert!(fitted || (nodes == 30 && crossings < 2), "{nodes} nodes with {crossings} crossings");
    }
}

#[test]
fn ground_with_no_creek_has_no_crossings() {
    for board in chain(board(1, &["board.creek_ha=100000"]), 5) {
        assert!(board.ground.creeks().all().is_empty());
        assert_eq!(board.layout.nodes.len(), 13);
    }
}

#[test]
fn level_ground_has_no_teases_and_says_so() {
    let plain = common::shaped((70, 70), 33.0, |_, _| 5.0);
    for board in chain(Board::from_region(&plain, 3, &Settings::default()).unwrap(), 3) {
        assert!(board.layout.teases.is_empty() && board.layout.gave_way.contains(&Rule::Teases));
    }
}

#[test]
fn mountains_hold_at_any_cell_size() {
    for (cells, cell_m) in [(400, 6.0), (160, 25.0), (50, 90.0), (12, 600.0)] {
        let region = common::shaped((cells, cells), cell_m, common::mountains);
        let boards = chain(Board::from_region(&region, 1, &Settings::default()).unwrap(), 6);
        assert!(boards[0].ground.span().relief_m() > 100.0);
    }
}

#[test]
fn every_preset_has_a_board() {
    for preset in quell::settings::PRESETS {
        let mut knobs = Settings::preset(preset.name).unwrap();
        knobs.erosion.passes = knobs.erosion.passes.min(20);
        let region = common::erode(&Request::new(2, knobs.clone()));
        assert!(chain_if_it_fits(&region, 2, &knobs, 2), "{}", preset.name);
    }
}

#[test]
fn the_checker_catches_each_kind_of_fault() {
    let sound = board(0, &[]);
    let fault = |spoil: &dyn Fn(&mut Board)| {
        let mut board = sound.clone();
        spoil(&mut board);
        Checker::new(&board).check().unwrap_err()
    };
    let mut creeks = sound.ground.creeks().playable();
    let far = |tile: Tile| sound.layout.nodes.iter().all(|node| node.tile.distance(tile) > 1);
    let wet = creeks.find(|creek| far(creek.tile)).unwrap();
    let side = quell::hex::Side::between(wet.tile, wet.downstream.unwrap()).unwrap();
    let ford = Trail { side, ..sound.layout.trails[0] };
    assert!(fault(&|board| board.layout.trails.push(ford)).contains("crosses a creek"));
    assert!(fault(&|board| board.layout.trails.clear()).contains("cannot be reached"));
    let last = fault(&|board| board.layout.trails.truncate(sound.layout.trails.len() - 1));
    assert!(last.contains("dead end") || last.contains("cannot be reached"), "{last}");
    assert!(fault(&|board| board.layout.gave_way.push(Rule::Loop)).contains("loop"));
    assert!(fault(&|board| board.layout.gave_way.push(Rule::Crossings)).contains("crossings"));
    assert!(fault(&|board| board.layout.teases[0].viewer = board.layout.teases[0].target).contains("range"));
}

#[test]
fn a_seed_gives_the_same_board_on_any_number_of_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let region = common::region(4);
        pool.install(|| Board::from_region(region, 4, &Settings::default()).unwrap())
    };
    assert_eq!(on(1), on(5));
}

/// A change to this value changes the boards of shipped seeds, and must raise `GENERATOR`.
#[test]
fn a_seed_gives_the_same_boards_on_every_machine() {
    let hills = common::shaped((100, 100), 33.0, |x, y| common::mountains(x, y) / 20.0);
    let boards = chain(Board::from_region(&hills, 7, &Settings::default()).unwrap(), 4);
    let text = |board: &Board| format!("{:?} {:?}", board.layout, board.walks().unwrap().stats());
    let digest = xxhash_rust::xxh3::xxh3_64(boards.iter().map(text).collect::<String>().as_bytes());
    assert_eq!(format!("{digest:016x}"), "0aed0b5e588cab2a");
}

#[test]
fn teases_stay_true_among_cliffs() {
    let cliffs = common::shaped((120, 120), 20.0, |x, y| common::mountains(4.0 * x, 4.0 * y));
    let knobs = settings(&["board.candidates=1", "layout.tease_ratio_cap=100", "layout.nodes=20"]);
    let boards =
        (0..8).into_par_iter().flat_map(|seed| chain(Board::from_region(&cliffs, seed, &knobs).unwrap(), 5));
    assert!(boards.map(|board| board.layout.teases.len()).sum::<usize>() > 0);
}
