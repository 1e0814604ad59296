//! Pads, trail material, woodland and smoothed lines.

use glam::DVec2;
use quell::layers::Layers;
use quell::layout::{Kind, Layout};
use quell::pipeline::board::Board;

use crate::common::board;
use crate::rules;

/// Points all over a board, about 7 m apart.
fn points(board: &Board) -> impl Iterator<Item = DVec2> {
    let [first, last] = board.ground.bounds();
    (0..250 * 250).map(move |step| {
        first + (last - first) * DVec2::new(f64::from(step % 250), f64::from(step / 250)) / 249.0
    })
}

#[test]
fn a_pad_is_level_at_the_median_of_its_corners_and_graded_outward() {
    let board = board(0, &[]);
    let (ground, layers) = (&board.ground, board.layers());
    for node in &board.layout.nodes {
        let corners = node.tile.corners().map(|corner| ground.point(corner));
        let mut heights_m = corners.map(|corner| ground.height_m(corner));
        heights_m.sort_by(f64::total_cmp);
        let centre = ground.centre(node.tile);
        for corner in corners {
            let along = |share: f64| centre.lerp(corner, share);
            assert_eq!(layers.height_m(along(0.999)), (heights_m[2] + heights_m[3]) / 2.0);
            assert_eq!(layers.height_m(along(2.001)), ground.height_m(along(2.001)));
            let rise = |step: i32| {
                layers.height_m(along(f64::from(step + 1) / 100.0))
                    - layers.height_m(along(f64::from(step) / 100.0))
            };
            assert!((0..210).all(|step| rise(step).abs() < 0.25), "{node} has a step");
        }
        assert_eq!((layers.pad(centre), layers.woodland(centre)), (1.0, 0.0));
    }
}

#[test]
fn removing_a_location_restores_the_ground_exactly() {
    let board = board(1, &[]);
    let mut without = board.layout.clone();
    let gone = without.nodes.remove(3).tile;
    let (before, after) = (board.layers(), Layers::new(&board.ground, &without));
    let near = |point: &DVec2| point.distance(board.ground.centre(gone)) < 66.0;
    assert!(points(&board).filter(near).any(|point| before.height_m(point) != after.height_m(point)));
    for point in points(&board) {
        let expected_m = if near(&point) { board.ground.height_m(point) } else { before.height_m(point) };
        assert_eq!(after.height_m(point), expected_m);
    }
    let bare = Layers::new(&board.ground, &Layout::default());
    assert!(
        points(&board)
            .all(|point| bare.height_m(point) == board.ground.height_m(point) && bare.trail(point) == 0.0)
    );
}

#[test]
fn materials_lie_on_their_lines_and_nowhere_else() {
    let board = board(2, &["woodland.density=7"]);
    let layers = board.layers();
    let trail: Vec<DVec2> = layers.trail_lines().concat();
    assert!(trail.iter().all(|&point| layers.trail(point) == 1.0 && layers.woodland(point) == 0.0));
    for point in points(&board).filter(|&point| layers.trail(point) > 0.0) {
        assert!(trail.iter().any(|on| on.distance(point) < 15.0));
    }
    let water = layers.creek_lines().iter().flat_map(|line| &line.points);
    assert!(water.into_iter().all(|&point| layers.creek(point) == 1.0 && layers.woodland(point) == 0.0));
    let [from, to] = layers.vistas()[0].line;
    assert!((0..50).all(|step| layers.woodland(from.lerp(to, f64::from(step) / 50.0)) == 0.0));
    assert!(points(&board).filter(|&point| layers.woodland(point) == 1.0).count() > 45_000);
    let length_km =
        |line: &Vec<DVec2>| line.windows(2).map(|step| step[0].distance(step[1])).sum::<f64>() / 1000.0;
    let ratio =
        layers.trail_lines().iter().map(length_km).sum::<f64>() / board.walks().unwrap().stats().trail_km;
    assert!((0.9..1.05).contains(&ratio), "the lines are {ratio} of the trail's length");
}

#[test]
fn a_smoothed_trail_stays_out_of_the_water() {
    for board in (0..10).flat_map(|seed| rules::chain(board(seed, &["board.creek_ha=15"]), 3)) {
        let layers = board.layers();
        let at_crossing = |point: DVec2| {
            board
                .layout
                .nodes_of(Kind::Crossing)
                .any(|node| board.ground.centre(node.tile).distance(point) < 34.0)
        };
        for step in layers.trail_lines().iter().flat_map(|line| line.windows(2)) {
            let wet = (0..10)
                .map(|tenth| step[0].lerp(step[1], f64::from(tenth) / 10.0))
                .find(|&point| layers.creek(point) > 0.0);
            assert!(wet.is_none_or(at_crossing), "seed {}, count {}: {wet:?}", board.seed, board.count);
        }
    }
}
