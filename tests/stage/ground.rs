//! What the ground of a stage is like.

use glam::{DVec2, dvec2};
use quell::stage::{Archetype, FORD_STAGE, ObstacleKind, Plan, Stage};

use crate::checker::Field;
use crate::{build, every_kind, plan};

fn wet_cells(stage: &Stage) -> usize {
    stage.heights.cells().iter().filter(|&&height| height <= 0).count()
}

/// The lowest and highest ground within a radius of a position.
fn span(field: &Field, centre: DVec2, radius: f64) -> (f64, f64) {
    let mut span = (f64::MAX, f64::MIN);
    field.around(centre, radius, |cell| {
        span = (span.0.min(field.heights[cell]), span.1.max(field.heights[cell]))
    });
    span
}

#[test]
fn all_water_is_deliberate() {
    for archetype in Archetype::ALL {
        let wild = [("lakes", 0.0), ("rolling", 4.0), ("weathering", 1.0)];
        assert_eq!(wet_cells(&build(plan(2, archetype), &wild)), 0, "{archetype:?}");
        assert!(wet_cells(&build(plan(2, archetype), &[])) > 100, "{archetype:?}");
    }
}

#[test]
fn pens_are_level_and_clear_and_so_are_gateways() {
    for stage in every_kind(4).into_iter().map(|plan| build(plan, &[("woods", 40.0), ("weathering", 1.0)])) {
        let field = Field::of(&stage);
        let pens = [field.start, field.goal].map(|pen| (pen, stage.pen_radius_m));
        for (pen, radius) in pens {
            let (low, high) = span(&field, pen, radius);
            assert!(low > 0.0 && low == high, "{:?}", stage.plan);
        }
        for (centre, radius) in
            stage.corridor.gateways.iter().map(|way| (way.at.into(), way.radius)).chain(pens)
        {
            assert!(field.obstacles.iter().all(|&(at, own)| at.distance(centre) > radius + own));
        }
    }
}

#[test]
fn the_causeway_has_its_set_height_and_width_whatever_the_ground_does() {
    for (seed, height_m, flock_width) in [(0, 0.5, 4.0), (1, 0.125, 9.0), (2, 2.0, 1.0)] {
        let knobs = [
            ("ford_height_m", height_m),
            ("flock_width", flock_width),
            ("rolling", 4.0),
            ("weathering", 1.0),
        ];
        let stage = build(Plan::campaign(seed, FORD_STAGE), &knobs);
        let (field, ford) = (Field::of(&stage), DVec2::from(stage.ford.unwrap()));
        let along = (field.goal - field.start).normalize();
        for step in [-4.0, 0.0, 4.0] {
            assert_eq!(span(&field, ford + along * step, flock_width / 2.0 + 0.5), (height_m, height_m));
        }
        for side in [-1.0, 1.0] {
            assert!(stage.height_m((ford + along.perp() * side * (flock_width / 2.0 + 5.5)).into()) < 0.0);
        }
    }
}

#[test]
fn the_ford_stage_is_straight_and_nearly_flat() {
    let stage = build(Plan::campaign(6, FORD_STAGE), &[]);
    let field = Field::of(&stage);
    assert!((stage.corridor.length_m() - field.start.distance(field.goal)).abs() < 1e-9);
    assert!(span(&field, field.start, 200.0).1 < 2.5);
}

#[test]
fn the_route_points_where_it_is_told_and_takes_the_stage_with_it() {
    let facing = |direction_deg| build(Plan { direction_deg, ..plan(1, Archetype::DoublePass) }, &[]);
    let (north, east) = (facing(0.0), facing(90.0));
    assert!((DVec2::from(north.goal) - DVec2::from(north.start)).abs_diff_eq(dvec2(0.0, -96.0), 1e-9));
    assert!((DVec2::from(east.goal) - DVec2::from(east.start)).abs_diff_eq(dvec2(96.0, 0.0), 1e-9));
    for (x, y) in (0..257).flat_map(|y| (0..257).map(move |x| (x, y))) {
        assert!((north.heights[(x, y)] - east.heights[(256 - y, x)]).abs() < 100, "column {x}, row {y}");
    }
    assert_eq!(north.obstacles.len(), east.obstacles.len());
}

#[test]
fn each_archetype_has_its_own_shape() {
    for seed in 0..3 {
        let [pass, turn, ridgeline, double_pass, maze, basin] =
            Archetype::ALL.map(|kind| build(plan(seed, kind), &[]));
        let walls_on_straight_line = |stage: &Stage| {
            let on_line = |step| DVec2::from(stage.start).lerp(stage.goal.into(), f64::from(step) / 40.0);
            let high: Vec<_> = (0..=40).map(|step| stage.height_m(on_line(step).into()) > 8.0).collect();
            high.windows(2).filter(|pair| !pair[0] && pair[1]).count()
        };
        assert_eq!([&pass, &turn, &double_pass, &maze, &basin].map(walls_on_straight_line), [1, 1, 2, 0, 1]);
        assert!(turn.corridor.length_m() > 1.25 * pass.corridor.length_m());
        assert!(ridgeline.corridor.line.iter().all(|&at| ridgeline.height_m(at) > 11.0));
        assert!(maze.obstacles.len() > 900 && pass.obstacles.len() < 900);
        assert!(basin.height_m(basin.start) > basin.height_m(basin.goal) + 2.5);
        for kind in [ObstacleKind::Tree, ObstacleKind::Rock] {
            assert!(pass.obstacles.iter().any(|obstacle| obstacle.kind == kind));
        }
    }
}

#[test]
fn weathering_cuts_gullies_and_leaves_the_corridor_and_the_water() {
    for archetype in [Archetype::Pass, Archetype::Ridgeline, Archetype::Basin] {
        let [fresh, worn] =
            [0.0, 1.0].map(|weathering| build(plan(8, archetype), &[("weathering", weathering)]));
        let (before, after) = (Field::of(&fresh), Field::of(&worn));
        // A gully's floor is a cell well below the mean of two opposite neighbours.
        let gullies = |field: &Field| {
            let cells = field.heights.cells();
            (2..cells.len() - 2)
                .filter(|&at| {
                    at % 257 > 2 && at % 257 < 254 && cells[at - 2].midpoint(cells[at + 2]) - cells[at] > 0.4
                })
                .count()
        };
        assert!(
            gullies(&after) > 3 * gullies(&before) + 100,
            "{archetype:?}: {} to {}",
            gullies(&before),
            gullies(&after)
        );
        for &at in &fresh.corridor.line {
            before.around(at.into(), fresh.corridor.width / 2.0, |cell| {
                assert_eq!(before.heights[cell], after.heights[cell])
            });
        }
        assert!(wet_cells(&worn).abs_diff(wet_cells(&fresh)) < 10);
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| build(Plan::campaign(1, 5), &[("size_m", 300.0), ("weathering", 0.5)]))
    };
    assert!(on_threads(1) == on_threads(3));
}
