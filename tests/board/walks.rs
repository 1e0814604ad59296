//! What a game asks at run time.

use glam::DVec2;
use quell::hex::Tile;
use quell::layout::{Kind, Travel};

use crate::checker::Checker;
use crate::common::board;

fn assert_near(a: f64, b: f64) {
    assert!((a - b).abs() < 2e-3, "{a} is not {b}");
}

#[test]
fn walks_and_figures_agree_with_the_checker() {
    let board = board(2, &[]);
    let (walks, checker) = (board.walks().unwrap(), Checker::new(&board));
    let mut nearest = 0.0;
    for from in &board.layout.nodes {
        let (expected, field) =
            (checker.minutes_from(from.id), walks.minutes_from(from.tile, Travel::Trail).unwrap());
        for to in &board.layout.nodes {
            let walk = walks.walk(from.tile, to.tile, Travel::Trail).unwrap();
            assert_near(walk.minutes, expected[&to.id]);
            assert_near(field.to_tile(to.tile).unwrap(), walk.minutes);
            assert!(from.tile.corners().contains(&walk.corners[0]));
            assert!(
                walk.corners
                    .windows(2)
                    .all(|step| (step[0].position().distance(step[1].position()) - 1.0).abs() < 1e-9)
            );
            assert!(walks.walk(from.tile, to.tile, Travel::Country).unwrap().minutes <= walk.minutes);
        }
        nearest +=
            expected.iter().filter(|(id, _)| **id != from.id).map(|(_, &time)| time).fold(f64::MAX, f64::min);
    }
    let stats = walks.stats();
    assert_near(stats.nearest_node_min, nearest / board.layout.nodes.len() as f64);
    assert_near(
        stats.farthest_node_min,
        checker.minutes_from(checker.spawn().id).into_values().fold(0.0, f64::max),
    );
    assert_near(stats.walk_all_min, checker.walk_all_minutes());
    assert_near(stats.trail_km, board.layout.trails.len() as f64 * 0.028_578_8);
}

#[test]
fn every_home_tile_can_be_walked_to_and_no_other() {
    let board = board(4, &["layout.crossings=0"]);
    let (walks, checker) = (board.walks().unwrap(), Checker::new(&board));
    for travel in [Travel::Trail, Travel::Country] {
        let field = walks.minutes_from(checker.spawn().tile, travel).unwrap();
        for tile in board.ground.grid().tiles() {
            assert_eq!(field.to_tile(tile).is_some(), checker.is_home((tile.q, tile.r)), "{tile}");
        }
    }
    assert_eq!(walks.walk(checker.spawn().tile, Tile::new(-2, 0), Travel::Country), None);
}

#[test]
fn the_device_points_to_the_nearest_node() {
    let board = board(1, &[]);
    let node = *board.layout.nodes_of(Kind::Bench).next().unwrap();
    for (offset, degrees) in [(DVec2::Y, 0.0), (DVec2::NEG_X, 90.0), (DVec2::NEG_Y, 180.0), (DVec2::X, 270.0)]
    {
        let from = board.ground.centre(node.tile) + 50.0 * offset;
        let bearing = board.layout.nearest_node(&board.ground, from).unwrap();
        assert_eq!(bearing.node, node);
        assert_near(bearing.distance_m, 50.0);
        assert_near(bearing.degrees, degrees);
    }
}

#[test]
fn a_tease_is_visible_from_its_viewer_and_a_vista_is_cut_only_where_needed() {
    let mut vistas = 0;
    for board in (0..6).map(|seed| board(seed, &["woodland.density=3"])) {
        let uncut = quell::layout::Layout { teases: Vec::new(), ..board.layout.clone() };
        for tease in &board.layout.teases {
            let [viewer, target] = board.layout.ends(tease).unwrap();
            let from = board.ground.centre(viewer.tile);
            assert!(board.layout.visible_nodes(&board.ground, from).contains(target));
            assert_eq!(uncut.visible_nodes(&board.ground, from).contains(target), !tease.vista);
            vistas += usize::from(tease.vista);
        }
    }
    assert!(vistas > 0);
}
