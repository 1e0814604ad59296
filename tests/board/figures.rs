//! The figures of default boards. The long runs print the tables of `docs/boards.md`:
//! `cargo test --release --test board figures -- --ignored --nocapture`.

use std::collections::BTreeMap;
use std::sync::Arc;

use quell::Settings;
use quell::layout::{Rule, Stats};
use quell::pipeline::Request;
use quell::pipeline::board::Board;
use rayon::prelude::*;

use crate::common::{self, settings};
use crate::rules;

fn fresh_board(seed: u64) -> Board {
    let request = Request::new(seed, Settings::default());
    Board::from_region(&common::erode(&request), seed, &request.settings).unwrap()
}

fn check_medians(boards: &[Board]) {
    type Figure = (&'static str, fn(&Stats) -> f64, f64, f64);
    let figures: [Figure; 5] = [
        ("relief_m", |stats| stats.relief_m, 16.0, 26.0),
        ("trail_km", |stats| stats.trail_km, 4.0, 5.5),
        ("walk_all_min", |stats| stats.walk_all_min, 45.0, 65.0),
        ("nearest_node_min", |stats| stats.nearest_node_min, 2.0, 3.0),
        ("farthest_node_min", |stats| stats.farthest_node_min, 10.0, 25.0),
    ];
    let stats: Vec<Stats> = boards.iter().map(|board| board.walks().unwrap().stats()).collect();
    for (name, figure, least, most) in figures {
        let mut values: Vec<f64> = stats.iter().map(figure).collect();
        values.sort_by(f64::total_cmp);
        let [low, median, high] = [1, 5, 9].map(|tenths| values[values.len() * tenths / 10]);
        println!("{name}: median {median:.2}, 10th percentile {low:.2}, 90th {high:.2}");
        assert!((least..=most).contains(&median), "the median {name} is {median}");
    }
}

/// The mean teases and vistas of boards laid out again under some knobs.
fn mean_teases(boards: &[Board], changes: &[&str]) -> [f64; 2] {
    let knobs = settings(changes);
    let lay =
        |board: &Board| Board::on_ground(Arc::new(board.ground.with_knobs(&knobs).unwrap()), board.seed);
    let teases: Vec<_> = boards.par_iter().flat_map(|board| lay(board).unwrap().layout.teases).collect();
    let means = [teases.len(), teases.iter().filter(|tease| tease.vista).count()];
    let means = means.map(|count| count as f64 / boards.len() as f64);
    println!("{changes:?}: {:.2} teases, {:.2} of them by vistas", means[0], means[1]);
    means
}

fn check_teases(boards: &[Board]) {
    let [open, vistas] = mean_teases(boards, &["woodland.density=0"]);
    assert!(open >= 1.9 && vistas == 0.0);
    for density in ["woodland.density=1", "woodland.density=3", "woodland.density=7"] {
        let [teases, vistas] = mean_teases(boards, &[density]);
        let [uncut, none] = mean_teases(boards, &[density, "woodland.vistas=false"]);
        let [_, winter_vistas] = mean_teases(boards, &[density, "woodland.leaf_off=true"]);
        assert!(teases >= 1.5 && uncut <= teases && none == 0.0 && winter_vistas <= vistas, "{density}");
        if density.ends_with('7') {
            assert!(uncut < 1.0 && winter_vistas < vistas, "dense woods need vistas");
        }
    }
}

#[test]
fn medians_and_teases_hold_over_48_boards() {
    let boards: Vec<Board> = (0..48).into_par_iter().map(|seed| common::board(seed, &[])).collect();
    check_medians(&boards);
    check_teases(&boards);
}

#[test]
#[ignore = "erodes 200 regions"]
fn medians_and_teases_hold_over_200_seeds() {
    let boards: Vec<Board> = (0..200).into_par_iter().map(fresh_board).collect();
    check_medians(&boards);
    check_teases(&boards);
    let chains: Vec<Vec<Board>> = boards.into_par_iter().map(|board| rules::chain(board, 20)).collect();
    for (name, steps) in [("first layouts", 0..1), ("regenerations", 1..21)] {
        let boards: Vec<&Board> = chains.iter().flat_map(|chain| &chain[steps.clone()]).collect();
        let mut rules: BTreeMap<Rule, u32> = BTreeMap::new();
        for &rule in boards.iter().flat_map(|board| &board.layout.gave_way) {
            *rules.entry(rule).or_default() += 1;
        }
        let clean = boards.iter().filter(|board| board.layout.gave_way.is_empty()).count();
        println!("{name}: nothing gave way on {clean} of {}; {rules:?}", boards.len());
        assert!(clean * 100 >= boards.len() * 95);
    }
}

#[test]
#[ignore = "takes minutes"]
fn every_rule_holds_on_5000_boards() {
    let on_region = |region_seed: u64| {
        let region = common::erode(&Request::new(region_seed, Settings::default()));
        let fits = |&seed: &u64| {
            let knobs = if seed % 4 == 0 { Settings::default() } else { rules::varied(seed) };
            rules::chain_if_it_fits(&region, seed, &knobs, if seed % 10 == 0 { 20 } else { 2 })
        };
        (20 * region_seed..20 * region_seed + 20).filter(fits).count()
    };
    let boards: usize = (1000..1320).into_par_iter().map(on_region).sum();
    println!("{boards} first layouts held, each with its regenerations");
    assert!(boards >= 5000);
}
