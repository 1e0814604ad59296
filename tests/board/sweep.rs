//! Sweeps over seeds and knobs.

use std::ops::{ControlFlow, Range};

use quell::pipeline::board::Board;
use quell::pipeline::sweep::{Axis, Row, Seeds, Shard, Sweep, Swept};
use quell::pipeline::{Backend, Eroder, Request};

use crate::common::{self, assert_refused, settings};

fn sweep(seeds: Range<u64>, axes: &[&str]) -> Sweep {
    let small = settings(&["region.width=80", "region.height=80", "erosion.passes=40", "board.candidates=5"]);
    let axes = axes.iter().map(|axis| axis.parse().unwrap()).collect();
    Sweep { request: Request::new(0, small), seeds, axes, rank_by: 0, keep: 3 }
}

fn run(sweep: &Sweep) -> quell::Result<Swept> {
    sweep.run(&mut Eroder::new(Backend::Cpu), &|_, _| ControlFlow::Continue(()))
}

fn score(row: &Row) -> f64 {
    row.figures.as_ref().unwrap()[0]
}

#[test]
fn a_region_is_eroded_once_for_all_its_layouts_and_each_board_can_be_made_again() {
    let sweep =
        sweep(3..5, &["layout.nodes=6,9", "erosion.passes=20,40", "board.window=1..2", "board.margin=2,6"]);
    let swept = run(&sweep).unwrap();
    assert_eq!((swept.rows.len(), swept.regions, swept.best.len()), (32, 4, 3));
    assert!(swept.rows.is_sorted_by(|a, b| score(a) >= score(b)));
    for ((row, board), ranked) in swept.best.iter().zip(&swept.rows) {
        let mut request = Request::new(row.seed, sweep.request.settings.clone());
        for (axis, &value) in sweep.axes.iter().zip(&row.values) {
            request.settings.set(axis.knob().key, value).unwrap();
        }
        assert_eq!(row, ranked);
        assert_eq!(
            *board,
            Board::from_region(&common::erode(&request), row.seed, &request.settings).unwrap()
        );
    }
}

#[test]
fn shards_make_the_whole_between_them() {
    let whole = run(&sweep(2..9, &[])).unwrap().rows;
    for count in [3, 9] {
        let shard = |index| format!("{index}/{count}").parse::<Shard>().unwrap().of(&(2..9));
        let mut joined: Vec<Row> =
            (0..count).flat_map(|index| run(&sweep(shard(index), &[])).unwrap().rows).collect();
        joined.sort_by(|a, b| score(b).total_cmp(&score(a)));
        assert_eq!(joined, whole);
    }
}

#[test]
fn a_refused_board_costs_only_its_row() {
    let swept = run(&sweep(0..1, &["layout.nodes=400,5"])).unwrap();
    assert!(swept.rows[0].figures.is_ok() && swept.rows[1].figures.as_ref().unwrap_err().contains("fit"));
    assert_refused(run(&sweep(0..2, &["layout.nodes=400"])), "no board could be made: layout.nodes is 400");
    let cancelled = sweep(0..2, &[]).run(&mut Eroder::new(Backend::Cpu), &|_, _| ControlFlow::Break(()));
    assert!(matches!(cancelled, Err(quell::Error::Cancelled)));
}

#[test]
fn knobs_that_can_give_no_board_are_refused_before_any_erosion() {
    let unwatched = |axes| sweep(0..2, axes).run(&mut Eroder::new(Backend::Cpu), &|_, _| unreachable!());
    assert_refused(unwatched(&["board.columns=100,200"]), "no window fits");
    assert_refused(unwatched(&["board.window=6,7"]), "board.candidates is only 5");
    assert_eq!(run(&sweep(0..1, &["board.columns=100,20"])).unwrap().best.len(), 1);
}

#[test]
fn ranges_are_read_as_typed() {
    let seeds = |text: &str| text.parse::<Seeds>().map(|seeds| seeds.0);
    assert_eq!([seeds("3..6").unwrap(), seeds("3..=5").unwrap(), seeds("3").unwrap()], [3..6, 3..6, 3..4]);
    assert_refused(seeds("5..5"), "no seed");
    assert_refused(seeds("0..99999999999999999"), "give seeds");
    assert_refused("8/8".parse::<Shard>(), "I/N");
    let values = |text: &str| text.parse::<Axis>().map(|axis| axis.values().to_vec());
    assert_eq!(values("woodland.density=0.1..0.4:0.1").unwrap(), [0.1, 0.2, 0.3, 0.4]);
    assert_eq!(values("Layout.Nodes = 4..6").unwrap(), [4.0, 5.0, 6.0]);
    assert_eq!(values("woodland.leaf_off=false, true").unwrap(), [0.0, 1.0]);
    assert_refused(values("woodland.density=0..3"), "a step");
    assert_refused(values("woodland.density=0..3:0.000001"), "1 to 1000 values");
    assert_refused(values("layout.nodes=4..6:0.5"), "whole number");
    assert_refused(values("layout.nodes=4,4"), "twice");
    assert_refused(values("layout.node=4"), "did you mean layout.nodes");
    assert_refused(run(&sweep(0..1, &["layout.nodes=4", "layout.nodes=5"])), "varied twice");
    assert_refused(run(&sweep(0..600_000, &["layout.nodes=4,5"])), "limit is 1000000");
}
