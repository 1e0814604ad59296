//! Windows, creeks, pace and sight.

use glam::DVec2;
use quell::Settings;
use quell::ground::{Ground, LANDMARK_M, Sight, Vista, Window, minutes_from_ms, rank_windows, walk_ms};
use quell::hex::Tile;

use crate::common::{self, assert_refused, settings};

/// The board square in the middle of some given ground, 2,310 m a side.
fn ground_on(changes: &[&str], height_m: impl Fn(f64, f64) -> f64 + Sync) -> Ground {
    let window = Window { centre_m: [1140.0; 2], angle_rad: 0.0 };
    Ground::sample(&common::shaped((70, 70), 33.0, height_m), window, &settings(changes)).unwrap()
}

/// A straight valley that falls southward.
fn valley(x: f64, y: f64) -> f64 {
    0.02 * (x - 1155.0).abs() + 0.002 * (2310.0 - y)
}

#[test]
fn the_flat_takes_11_9_minutes_a_kilometre() {
    assert!((minutes_from_ms(walk_ms(1000.0, 0.0).into()) - 11.91).abs() < 0.01);
    assert_eq!(walk_ms(30.0, 9.0), walk_ms(30.0, -9.0));
}

#[test]
fn a_turned_window_samples_the_region_where_it_says() {
    let plane = |x: f64, y: f64| 100.0 + 0.03 * x - 0.01 * y;
    let window = Window { centre_m: [1700.0, 1500.0], angle_rad: 0.7 };
    let ground =
        Ground::sample(&common::shaped((100, 100), 33.0, plane), window, &Settings::default()).unwrap();
    for tile in ground.grid().playable() {
        let at = ground.to_region_m(ground.centre(tile));
        assert!((ground.tile_height_m(tile) - plane(at.x, at.y)).abs() < 1e-3);
    }
    let north = ground.to_region_m(DVec2::NEG_Y) - ground.to_region_m(DVec2::ZERO);
    assert!((north.x.atan2(-north.y) - 0.7).abs() < 1e-9);
}

#[test]
fn creeks_are_a_clean_forest_on_the_regions_channels() {
    for seed in 0..common::REGIONS {
        let region = common::region(seed);
        for candidate in &rank_windows(region, seed, &Settings::default()).unwrap()[..20] {
            let ground = Ground::sample(region, candidate.window, &Settings::default()).unwrap();
            let (creeks, grid) = (ground.creeks(), ground.grid());
            assert_eq!(creeks.playable().count() as u32, candidate.features.creek_tiles);
            for creek in creeks.all() {
                let cell = ground.to_region_m(ground.centre(creek.tile)) / region.cell_m;
                let near = (-2..=2).flat_map(|dx| (-2..=2).map(move |dy| (dx, dy)));
                let areas = near.map(|(dx, dy)| {
                    *region.areas.clamped(cell.x.round() as isize + dx, cell.y.round() as isize + dy)
                });
                assert!(
                    f64::from(areas.max().unwrap()) * 33.0 * 33.0 >= 40e4,
                    "{creek:?} is off its channel"
                );
                let Some(next) = creek.downstream.and_then(|tile| creeks.get(tile)) else {
                    assert!(grid.inset(creek.tile) <= -5, "{creek:?} ends inland");
                    continue;
                };
                assert!(next.area_ha >= creek.area_ha && next.tile.distance(creek.tile) == 1);
                assert!(
                    next.downstream.is_none_or(|after| after.distance(creek.tile) == 2),
                    "{creek:?} zig-zags"
                );
                let is_head = creeks.upstream(creek.tile).count() == 0;
                let stub = is_head && creeks.upstream(next.tile).any(|other| other.area_ha > creek.area_ha);
                assert!(!(stub && grid.is_playable(creek.tile)), "{creek:?} is a stub");
            }
            for ford in ground.ford_sites() {
                assert!(creeks.is_main(creeks.get(ford).unwrap()) && ground.bank_m(ford) <= 3.0);
            }
        }
    }
}

#[test]
fn windows_are_ranked_by_the_ground_alone() {
    let rank = |changes: &[&str]| rank_windows(common::region(1), 1, &settings(changes)).unwrap();
    let ranked = rank(&[]);
    assert_eq!(ranked.len(), 60);
    assert!(ranked.is_sorted_by(|a, b| a.score >= b.score) && ranked[0].score > ranked[59].score);
    assert_eq!(ranked, rank(&["woodland.density=7", "layout.nodes=5", "layout.tease_drop_m=1"]));
    assert_eq!(common::board(1, &["board.window=9"]).ground.window(), ranked[8].window);
    assert!(rank(&["board.river_ha=41"])[0].score < ranked[0].score);
    assert_refused(Ground::choose(common::region(1), 1, &settings(&["board.window=61"])), "only 60");
}

#[test]
fn a_window_lies_wholly_on_data() {
    let ragged = |x: f64, y: f64| if x + y < 2500.0 { f64::NAN } else { valley(x, y) + 50.0 };
    let region = common::shaped((130, 130), 33.0, ragged);
    for candidate in rank_windows(&region, 0, &Settings::default()).unwrap() {
        let ground = Ground::sample(&region, candidate.window, &Settings::default()).unwrap();
        assert!(ground.heights().cells().iter().all(|&height| quell::fixed::to_metres(height) < 130.0));
    }
    let window = Window { centre_m: [1200.0; 2], angle_rad: 0.0 };
    assert_refused(Ground::sample(&region, window, &Settings::default()), "wholly on");
}

#[test]
fn a_region_too_small_is_refused_with_the_size_needed() {
    let choose = |size| Ground::choose(&common::shaped(size, 33.0, valley), 0, &Settings::default());
    assert_refused(choose((48, 200)), "1601 x 1858 m (49 x 57 cells)");
    assert!(choose((49, 57)).is_ok() && choose((57, 49)).is_ok());
}

/// How far east one sees over level, dry woodland.
fn reach_m(changes: &[&str], tall_m: f64, vistas: Vec<Vista>) -> f64 {
    let ground = ground_on(&[changes, &["board.creek_ha=100000"]].concat(), |_, _| 0.0);
    let sight = Sight::new(&ground, vistas);
    f64::from(
        (1..500).take_while(|&m| sight.sees(DVec2::ZERO, DVec2::X * f64::from(m), tall_m)).count() as u32
    )
}

#[test]
fn the_sight_budget_buys_what_it_should() {
    let budget_m = 6.0 * 3f64.sqrt() * 33.0;
    for density in [0.0, 1.0, 3.0, 7.0] {
        let expected_m = (budget_m + 66.0 * density) / (1.0 + density);
        assert_eq!(
            reach_m(&[&format!("woodland.density={density}")], LANDMARK_M, vec![]),
            expected_m.floor()
        );
    }
    let dense = ["woodland.density=3"];
    assert_eq!(
        reach_m(&[dense[0], "woodland.leaf_off=true"], LANDMARK_M, vec![]),
        reach_m(&[], LANDMARK_M, vec![])
    );
    assert!(reach_m(&dense, 24.0, vec![]) > reach_m(&dense, LANDMARK_M, vec![]) + 15.0);
    let vista = Vista { line: [DVec2::ZERO, DVec2::X * 400.0], half_width_m: 8.0 };
    assert_eq!(reach_m(&dense, LANDMARK_M, vec![vista]), budget_m.floor());
}

#[test]
fn a_creek_is_an_open_view_and_a_ridge_is_not() {
    let ground = ground_on(&["woodland.density=7"], valley);
    let sight = Sight::new(&ground, Vec::new());
    let from = ground.creeks().playable().find(|creek| ground.grid().inset(creek.tile) > 6).unwrap().tile;
    let down = |from: Tile| Tile::new(from.q, from.r + 5);
    let bank = Tile::new(from.q + 2, from.r);
    assert!(sight.sees_tile(from, down(from), LANDMARK_M) && !sight.sees_tile(bank, down(bank), LANDMARK_M));

    let ridge = ground_on(&[], |x, _| (12.0 - 0.1 * (x - 1155.0).abs()).max(0.0));
    let [west, east] = [Tile::new(7, 5), Tile::new(13, 2)];
    assert!(
        !Sight::open(&ridge).sees_tile(west, east, LANDMARK_M)
            && Sight::open(&ridge).sees_tile(west, east, 40.0)
    );
    let visible = Sight::open(&ridge).visible_tiles(ridge.centre(west));
    assert!(
        visible.contains(&Tile::new(7, 11))
            && !visible.contains(&Tile::new(7, 12))
            && !visible.contains(&east)
    );
}

#[test]
fn benches_seek_level_ground_or_a_view() {
    // A plateau in the west, a scarp, and a plain in the east.
    let scarp = |x: f64, _| (0.1 * (1300.0 - x)).clamp(0.0, 20.0);
    let [level, brink, slope, plain] = [2, 9, 11, 18].map(|column| Tile::from_offset(column, 10));
    let quiet = ground_on(&["layout.view=0"], scarp);
    assert!(quiet.bench_score(slope) < 0.01 && quiet.bench_score(level) > 10.0 * quiet.bench_score(slope));
    let view = ground_on(&["layout.view=1"], scarp);
    assert!(view.bench_score(brink) == 1.0 && view.bench_score(plain) < 0.5);
}

#[test]
fn other_knobs_on_the_same_ground_give_the_bench_scores_of_a_fresh_one() {
    let ground = common::board(1, &[]).ground;
    let scores =
        |ground: &Ground| Vec::from_iter(ground.grid().playable().map(|tile| ground.bench_score(tile)));
    for (change, matters) in
        [("layout.nodes=5", false), ("layout.view=1", true), ("woodland.density=7", true)]
    {
        let knobs = settings(&[change]);
        let fresh = scores(&Ground::sample(common::region(1), ground.window(), &knobs).unwrap());
        assert_eq!(scores(&ground.with_knobs(&knobs).unwrap()), fresh, "{change}");
        assert_eq!(scores(&ground) != fresh, matters, "{change}");
    }
}

#[test]
fn in_mountains_the_gentler_ground_wins() {
    let foothills = |x: f64, y: f64| (common::mountains(x, y) - 3000.0) * (x / 6000.0).powi(2).max(0.04);
    let ranked = rank_windows(&common::shaped((200, 100), 33.0, foothills), 0, &Settings::default()).unwrap();
    assert!(ranked[0].features.relief_m < 80.0 && ranked[59].features.relief_m > 200.0);
}
