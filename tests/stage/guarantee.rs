//! Every stage can be finished, and the checker that says so can say no.

use glam::DVec2;
use quell::stage::{Archetype, FORD_STAGE, Plan, Stage};
use quell::{Error, Settings, random, settings};
use rand::RngExt;
use rayon::prelude::*;

use crate::checker::Field;
use crate::{build, every_kind, plan};

/// Trial `number`: a kind of stage, any direction, and knobs that are at their defaults in one trial
/// in four, and otherwise each at its least, at its greatest, between them, or at its default.
fn trial(number: u64, most_cells: f64) -> (Plan, Settings) {
    let stream = &mut random::stream(number, "trial");
    let plan =
        Plan { direction_deg: stream.random_range(0.0..360.0), ..every_kind(number)[(number % 7) as usize] };
    let mut settings = Settings::default();
    for knob in settings::knobs().filter(|knob| knob.key.starts_with("stage.")) {
        let between = stream.random_range(knob.min..knob.max);
        let between = if knob.kind == settings::Kind::Real { between } else { between.round() };
        let value = [knob.min, knob.max, between, knob.get(&settings).items()[0]]
            [stream.random_range(0..4u32) as usize];
        if !number.is_multiple_of(4) || knob.key == "stage.weathering" {
            knob.set(&mut settings, value).unwrap();
        }
    }
    // A flock too wide for its map becomes the widest that is accepted.
    let knobs = &mut settings.stage;
    knobs.size_m = knobs.size_m.min(knobs.cell * most_cells).max(8.0 * (2.76 + 3.0 * knobs.cell)).max(64.0);
    let room_m = knobs.size_m / 8.0 - 2.5 - 3.0 * knobs.cell - 1e-9;
    knobs.flock_width = knobs.flock_width.min(2.0 * room_m);
    knobs.verge_m = knobs.verge_m.min((room_m - knobs.flock_width / 2.0).max(0.0));
    (plan, settings)
}

fn check_trials(numbers: std::ops::Range<u64>, most_cells: f64) {
    numbers.into_par_iter().for_each(|number| {
        let (plan, settings) = trial(number, most_cells);
        let stage = Stage::build(&plan, &settings).unwrap();
        assert!(Field::of(&stage).can_be_crossed(), "trial {number}: {plan:?} {:?}", settings.stage);
    });
}

#[test]
fn a_flock_can_cross_every_kind_of_stage_with_any_knobs() {
    check_trials(0..168, 256.0);
}

#[test]
#[ignore = "takes minutes"]
fn a_flock_can_cross_ten_thousand_stages() {
    check_trials(1000..11_000, 256.0);
}

#[test]
#[ignore = "takes minutes"]
fn a_flock_can_cross_stages_of_any_size() {
    check_trials(20_000..20_028, f64::INFINITY);
}

#[test]
fn the_hazards_block_the_straight_line_on_all_but_the_fords() {
    let straight = |&index: &u32| Field::of(&build(Plan::campaign(3, index), &[])).can_be_crossed_straight();
    assert_eq!((0..48).into_par_iter().filter(straight).collect::<Vec<_>>(), [8, 20, 32, 44]);
}

/// A stage's field, and the middle of its first pass or its ford.
fn field_and_gap(plan: Plan) -> (Field, DVec2) {
    let stage = build(plan, &[]);
    let field = Field::of(&stage);
    assert!(field.can_be_crossed());
    (field, stage.corridor.gateways[1].at.into())
}

#[test]
fn the_checker_fails_a_pass_that_is_blocked_by_a_rock_a_pond_or_a_step() {
    for archetype in [Archetype::Pass, Archetype::Turn, Archetype::DoublePass, Archetype::Basin] {
        let (field, gap) = field_and_gap(plan(5, archetype));
        let mut rock = field.clone();
        rock.obstacles.push((gap, 2.5));
        assert!(!rock.can_be_crossed(), "{archetype:?}");
        for change_m in [-20.0, 0.7] {
            let mut changed = field.clone();
            field.around(gap, 4.0, |cell| changed.heights[cell] += change_m);
            assert!(!changed.can_be_crossed(), "{archetype:?} {change_m}");
        }
    }
}

#[test]
fn the_checker_fails_a_gap_that_one_sheep_could_pass() {
    let (mut field, gap) = field_and_gap(plan(5, Archetype::Pass));
    let across = (field.goal - field.start).normalize().perp();
    field.obstacles.extend([(gap + across * 4.5, 3.0), (gap - across * 4.5, 3.0)]);
    assert!(!field.can_be_crossed());
    field.flock_width = 1.0;
    assert!(field.can_be_crossed());
}

#[test]
fn the_ford_is_the_only_way_over_the_river() {
    for seed in 0..12 {
        let (mut field, ford) = field_and_gap(Plan::campaign(seed, FORD_STAGE));
        (field.flock_width, field.max_slope, field.obstacles) = (0.0, f64::INFINITY, vec![(ford, 7.0)]);
        assert!(!field.can_be_crossed(), "seed {seed}");
    }
}

#[test]
fn knobs_that_could_not_keep_the_guarantee_are_refused_by_name() {
    let refusal = |change: fn(&mut settings::Stage)| {
        let mut settings = Settings::default();
        change(&mut settings.stage);
        match Stage::build(&Plan::campaign(0, 0), &settings) {
            Err(Error::Input(message)) => message,
            other => panic!("{:?} gave {:?}", settings.stage, other.map(|stage| stage.plan)),
        }
    };
    let wide = refusal(|knobs| knobs.flock_width = 30.0);
    assert!(
        wide.contains("stage.flock_width 30") && wide.contains("stage.size_m from 128 to at least 156"),
        "{wide}"
    );
    assert!(
        Field::of(&build(Plan::campaign(0, 0), &[("flock_width", 30.0), ("size_m", 156.0)])).can_be_crossed()
    );
    assert!(refusal(|knobs| knobs.verge_m = 16.0).contains("stage.verge_m 16"));
    assert!(refusal(|knobs| knobs.max_slope = 0.0).contains("stage.max_slope"));
    assert!(refusal(|knobs| knobs.ford_height_m = 0.0).contains("stage.ford_height_m"));
    assert!(refusal(|knobs| knobs.weathering = f64::NAN).contains("stage.weathering"));
}

#[test]
fn a_plan_that_makes_no_sense_is_refused() {
    let ford = Plan::campaign(0, FORD_STAGE);
    for plan in [Plan { direction_deg: f64::NAN, ..ford }, Plan { archetype: Archetype::Maze, ..ford }] {
        assert!(matches!(Stage::build(&plan, &Settings::default()), Err(Error::Input(_))));
    }
}
