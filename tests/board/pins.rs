//! Each kind of pin, and the refusal of those that contradict.

use quell::hex::{Side, Tile};
use quell::layout::{Kind, Node, Pass, Pins, Regeneration, layout};
use quell::pipeline::board::Board;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::checker::Checker;
use crate::common::{self, assert_refused, board, settings};

const DRY: &[&str] = &["board.creek_ha=100000"];

fn poi(id: u32, column: i32, row: i32) -> Node {
    Node { id, kind: Kind::Poi, tile: Tile::from_offset(column, row), key: false }
}

fn first_of(board: &Board, kind: Kind) -> Node {
    *board.layout.nodes_of(kind).next().unwrap()
}

#[test]
fn a_layout_depends_only_on_its_ground_pins_and_seed() {
    let ground = board(2, &[]).ground;
    let lay = |seed| layout(&ground, &Pins::default(), seed).unwrap();
    assert_eq!(lay(5), lay(5));
    assert_ne!(lay(5).nodes, lay(6).nodes);
}

#[test]
fn all_five_kinds_of_pin_are_kept_at_once() {
    let before = board(1, DRY);
    let (stood_on, fixed, movable) = (poi(40, 5, 5), poi(41, 14, 3), poi(42, 10, 14));
    let trail = Tile::from_offset(17, 17).sides()[0];
    let pins = Pins {
        player: Some(stood_on.tile),
        standing_on: Some(stood_on),
        fixed: vec![fixed],
        movable: vec![movable],
        trails: vec![trail],
        ..Pins::default()
    };
    let after = before.regenerate_pinned(&pins).unwrap();
    Checker::new(&after).check().unwrap();
    assert_eq!(first_of(&after, Kind::Spawn).tile, stood_on.tile);
    assert_eq!([after.layout.node(40), after.layout.node(41)], [Some(&stood_on), Some(&fixed)]);
    assert!((2..=4).contains(&after.layout.node(42).unwrap().tile.distance(movable.tile)));
    assert!(after.layout.trails.iter().any(|kept| kept.side == trail && kept.pass == Pass::Pinned));
    assert!(after.layout.trails.iter().any(|trail| trail.pass == Pass::Port));
}

#[test]
fn a_kept_node_stays_through_a_fear() {
    let before = board(3, &[]);
    let (player, bench) = (first_of(&before, Kind::Spawn).tile, first_of(&before, Kind::Bench));
    let fear = |keep: &[u32]| before.regenerate(player, Regeneration::Fear, keep);
    assert_eq!(fear(&[bench.id]).unwrap().layout.node(bench.id), Some(&bench));
    assert_ne!(fear(&[]).unwrap().layout.node(bench.id), Some(&bench));
    assert_refused(fear(&[99]), "no node 99");
    assert_refused(fear(&[0]), "spawn moves");
}

#[test]
fn each_regeneration_has_a_seed_of_its_own() {
    let first = board(3, &[]);
    let player = first_of(&first, Kind::Spawn).tile;
    let fear = |board: &Board| board.regenerate(player, Regeneration::Fear, &[]).map(|after| after.layout);
    assert_eq!(fear(&first).unwrap(), fear(&first).unwrap());
    assert_ne!(fear(&first).unwrap(), fear(&Board { count: 1, ..first.clone() }).unwrap());
    assert_refused(fear(&Board { count: u32::MAX, ..first.clone() }), "limit");
}

#[test]
fn pins_that_contradict_are_named() {
    let wet = board(0, &[]);
    let (crossing, spawn) = (first_of(&wet, Kind::Crossing), first_of(&wet, Kind::Spawn));
    let creek = *wet.ground.creeks().get(crossing.tile).unwrap();
    let closed = Side::between(creek.tile, creek.downstream.unwrap()).unwrap();
    let lay = |pins: Pins| layout(&wet.ground, &pins, 0);
    let fixed = |fixed: &[Node]| Pins { fixed: fixed.to_vec(), ..Pins::default() };
    assert_refused(lay(fixed(&[Node { kind: Kind::Poi, ..crossing }])), "is on a creek");
    assert_refused(lay(fixed(&[Node { kind: Kind::Crossing, ..spawn }])), "is not on a creek");
    assert_refused(lay(Pins { movable: vec![crossing], ..Pins::default() }), "crossings never move");
    assert_refused(lay(Pins { player: Some(crossing.tile), ..fixed(&[crossing]) }), "on a crossing");
    assert_refused(
        lay(Pins { player: Some(spawn.tile), trails: vec![closed], ..Pins::default() }),
        "crosses a creek",
    );

    let dry = board(0, DRY);
    let lay = |pins: Pins| layout(&dry.ground, &pins, 0);
    let (a, b) = (poi(1, 5, 5), poi(2, 6, 6));
    assert_refused(
        lay(fixed(&[a, b])),
        "node 1 (the poi at 5,3) and node 2 (the poi at 6,3) are less than 3",
    );
    assert_refused(lay(fixed(&[a, poi(1, 15, 15)])), "same id");
    assert_refused(lay(Pins { movable: vec![a], ..fixed(&[a]) }), "same id");
    assert_refused(lay(fixed(&[poi(1, 20, 0)])), "node 1's tile 20,-10 is not playable");
    assert_refused(lay(fixed(&[spawn, Node { id: 9, ..spawn }])), "both the spawn");
    assert_refused(
        lay(Pins { player: Some(b.tile), standing_on: Some(a), ..Pins::default() }),
        "not on its tile",
    );
    assert_refused(
        lay(Pins { player: Some(a.tile), ..fixed(&[Node { kind: Kind::Spawn, ..b }]) }),
        "must move",
    );
    assert_refused(
        lay(Pins { trails: vec![Tile::new(-3, 0).sides()[0]], ..Pins::default() }),
        "not on a playable",
    );
    assert_refused(dry.regenerate(Tile::new(-1, 0), Regeneration::Fear, &[]), "not playable");
    let crowd: Vec<Node> = (0..500).map(|id| poi(id, 5, 5)).collect();
    assert_refused(lay(fixed(&crowd)), "501 nodes, but the limit is 500");
}

#[test]
fn any_pins_are_refused_or_strand_nobody() {
    let mut laid = 0;
    for seed in 0..4 {
        let before =
            board(seed, &["board.creek_ha=10", "board.columns=14", "board.rows=12", "layout.nodes=4"]);
        let (grid, stream) = (before.ground.grid(), &mut quell::random::stream(seed, "pins"));
        let (tiles, sides): (Vec<Tile>, Vec<Side>) = (grid.playable().collect(), grid.sides().collect());
        for _ in 0..300 {
            let player = stream.random_bool(0.7).then(|| *tiles.choose(stream).unwrap());
            let mut pins =
                Pins { player, clear_hexes: *[0, 4, u32::MAX].choose(stream).unwrap(), ..Pins::default() };
            for id in 0..stream.random_range(0..5) {
                let tile = *tiles.choose(stream).unwrap();
                let kind = match before.ground.creeks().get(tile) {
                    _ if id == 1 => Kind::Spawn,
                    Some(_) => Kind::Crossing,
                    None => Kind::Poi,
                };
                let list = if stream.random() { &mut pins.fixed } else { &mut pins.movable };
                list.push(Node { id, kind, tile, key: false });
            }
            pins.trails = (0..stream.random_range(0..3u32)).map(|_| *sides.choose(stream).unwrap()).collect();
            let Ok(after) = before.regenerate_pinned(&pins) else { continue };
            let checked = after.walks().and_then(|walks| walks.check_claims(&after.layout));
            checked.unwrap_or_else(|fault| panic!("{fault}: seed {seed}, {pins:?}"));
            laid += 1;
        }
    }
    assert!(laid > 150, "only {laid} sets of pins were taken");
}

#[test]
fn more_nodes_than_fit_are_refused_with_the_number_that_do() {
    let lay =
        |nodes: u32| Board::from_region(common::region(0), 0, &settings(&[&format!("layout.nodes={nodes}")]));
    let message = common::refusal(lay(200));
    let fit: u32 = message.strip_prefix("layout.nodes is 200, but only ").unwrap()[..2].parse().unwrap();
    Checker::new(&lay(fit).unwrap()).check().unwrap();
    assert_refused(lay(fit + 1), &format!("only {fit} fit"));
}

#[test]
fn crossings_join_the_banks_first_and_then_spread_along_the_main_creek() {
    // One creek runs the length of the board, and cuts it in two.
    let valley = |x: f64, y: f64| 0.02 * (x - 825.0).abs() + 0.002 * (2000.0 - y);
    let region = common::shaped((51, 58), 33.0, valley);
    let lay = |crossings: u32| {
        let knobs =
            settings(&[&format!("layout.crossings={crossings}"), "layout.nodes=8", "board.creek_ha=15"]);
        Board::from_region(&region, 0, &knobs).unwrap()
    };
    let home = |board: &Board| {
        let walks = board.walks().unwrap();
        board.ground.grid().playable().filter(|&tile| walks.is_home(tile)).count()
    };
    assert!(home(&lay(0)) < 250 && home(&lay(1)) == 400);
    let three = lay(3);
    let crossings: Vec<Tile> = three.layout.nodes_of(Kind::Crossing).map(|node| node.tile).collect();
    let (creeks, ground) = (three.ground.creeks(), &three.ground);
    let mut inner = creeks.playable().filter(|creek| ground.grid().inset(creek.tile) >= 1);
    assert!(inner.all(|creek| ground.bank_m(creek.tile) >= ground.bank_m(crossings[0])));
    assert!(crossings[1..].iter().all(|&tile| creeks.is_main(creeks.get(tile).unwrap())));
    assert!(crossings.len() == 3 && crossings[0].distance(crossings[1]) >= 7);
}
