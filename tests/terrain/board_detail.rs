//! Detail on boards.

use glam::DVec2;
use quell::erosion::Inputs;
use quell::layers::Layers;
use quell::layers::detail::{self, BoardDetail, Ravines};
use quell::layout::Regeneration;
use quell::pipeline::board::Board;

use crate::{cells, erode, eroded, mean, preset};

/// Runs a check on boards of gentle ground and of steep.
fn on_boards(check: impl Fn(&str, &Layers, &BoardDetail)) {
    for (name, seed) in [("kansas", 1), ("kansas", 2), ("kansas", 3), ("alpine", 1)] {
        let settings = preset(name, 151, 174);
        let board =
            Board::from_region(&eroded(seed, &settings, &Inputs::default()), seed, &settings).unwrap();
        let layers = board.layers();
        check(name, &layers, &detail::board(seed, &layers, 2, &mut erode).unwrap());
    }
}

#[test]
fn pads_and_trails_keep_their_heights_and_the_rest_gains_ravines() {
    on_boards(|_, layers, fine| {
        let ground = layers.ground();
        for pad in layers.pads() {
            let centre = ground.centre(pad.tile);
            let inside = |share| pad.tile.corners().map(|corner| centre.lerp(ground.point(corner), share));
            let crossing = ground.creeks().get(pad.tile).is_some();
            let points = [0.0, 0.5, 0.999].into_iter().flat_map(inside);
            for point in points.filter(|&point| !crossing || fine.water_m(point).is_none()) {
                assert_eq!(fine.height_m(point), pad.level_m);
            }
        }
        for &point in layers.trail_lines().iter().flatten() {
            assert_eq!(fine.height_m(point), layers.height_m(point));
        }
        let points = cells((100, 100)).map(|(x, y)| 7.0 * DVec2::new(x as f64, y as f64));
        let dry = points.filter(|&point| fine.water_m(point).is_none());
        assert!(mean(dry.map(|point| (fine.height_m(point) - layers.height_m(point)).abs())) > 0.05);
    });
}

#[test]
fn kept_ravines_give_way_to_the_trails_of_a_regeneration() {
    let settings = preset("kansas", 80, 80);
    let before = Board::from_region(&eroded(1, &settings, &Inputs::default()), 1, &settings).unwrap();
    let after = before.regenerate(before.layout.nodes[0].tile, Regeneration::Fear, &[]).unwrap();
    let ravines = Ravines::new(1, &before.ground, 1, &mut erode).unwrap();
    let (old, new) = (before.layers(), after.layers());
    let keeps_new_trails = |fine: BoardDetail| {
        new.trail_lines().iter().flatten().all(|&point| fine.height_m(point) == new.height_m(point))
    };
    assert!(keeps_new_trails(ravines.under(&new)) && !keeps_new_trails(ravines.under(&old)));
}

#[test]
fn creeks_run_downhill_in_channels_two_to_five_metres_deep() {
    on_boards(|name, layers, fine| {
        let (mut below_banks_m, mut below_heightmap_m) = (Vec::new(), Vec::new());
        for line in layers.creek_lines() {
            let water_m: Vec<f64> = line.points.iter().map(|&point| fine.water_m(point).unwrap()).collect();
            let wet = |(&point, &water_m): (&DVec2, &f64)| fine.height_m(point) < water_m;
            assert!(line.points.iter().zip(&water_m).all(wet), "{name}: a dam");
            let rise_m = water_m.array_windows().map(|[above, below]| below - above).fold(0.0, f64::max);
            assert!(rise_m < 0.05, "{name}: the water climbs {rise_m} m");
            for &[point, next] in line.points.array_windows() {
                // A bank's top is the last ground that has the creek's water under it.
                let tops = [0.1, -0.1].map(|step_m| {
                    let step = (next - point).perp().normalize() * step_m;
                    let across = (0..).map(|steps| point + step * f64::from(steps));
                    across.take_while(|&at| fine.water_m(at).is_some()).last().unwrap()
                });
                if tops.iter().chain([&point]).all(|&at| layers.grading(at).weight == 0.0) {
                    below_banks_m.extend(tops.map(|top| fine.height_m(top) - fine.height_m(point)));
                    below_heightmap_m.push(layers.height_m(point) - fine.height_m(point));
                }
            }
        }
        let in_range =
            |depths_m: &[f64]| mean(depths_m.iter().map(|depth_m| f64::from((2.0..=5.0).contains(depth_m))));
        let shares = [in_range(&below_banks_m), in_range(&below_heightmap_m)];
        // In mountains the bed may cut far below the heightmap, so that the water never climbs.
        assert!(shares[0] > 0.95 && (shares[1] > 0.95 || name == "alpine"), "{name}: {shares:?}");
    });
}

#[test]
fn the_ground_has_no_step_round_a_creek() {
    on_boards(|name, layers, fine| {
        let steepest = if name == "kansas" { 4.0 } else { 25.0 };
        for &start in layers.creek_lines().iter().flat_map(|line| &line.points).step_by(5) {
            let along =
                (-400..400).map(|step| fine.height_m(start + f64::from(step) * DVec2::new(0.08, 0.06)));
            let heights_m: Vec<f64> = along.collect();
            let slope = heights_m.array_windows().map(|[a, b]| (a - b).abs() / 0.1).fold(0.0, f64::max);
            assert!(slope < steepest, "{name}: a slope of {slope} near {start}");
        }
    });
}
