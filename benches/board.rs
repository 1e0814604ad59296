//! Boards: each step on the default board, and on one with ten times the tiles and nodes.
//!
//! Each sample takes the next of several seeds, so the slowest is the worst seed's time.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use divan::{Bencher, black_box};
use glam::DVec2;
use quell::erosion::{Model, Region};
use quell::ground::{Ground, rank_windows};
use quell::io::Project;
use quell::io::board::{RegionFrame, SavedBoard, picture};
use quell::layers::detail;
use quell::layout::{Kind, Regeneration};
use quell::pipeline::board::Board;
use quell::pipeline::{Backend, Eroder, Request};
use quell::{Result, Settings};

const TIMES: [u32; 2] = [1, 10];

struct Case {
    region: Arc<Region>,
    saved: SavedBoard,
}

fn main() {
    divan::main();
}

fn case(seed: u64, times: u32) -> Case {
    let mut settings = Settings::default();
    if times > 1 {
        (settings.board.columns, settings.board.rows, settings.layout.nodes) = (63, 63, 130);
        (settings.region.width, settings.region.height, settings.layout.crossings) = (300, 300, 20);
    }
    let project = Project { request: Request::new(seed, settings), ..Project::default() };
    let region = erode(&project.request.model().unwrap()).unwrap();
    let board = Board::from_region(&region, seed, &project.request.settings).unwrap();
    Case {
        region,
        saved: SavedBoard { generator: quell::GENERATOR, board, region: RegionFrame::of(&project) },
    }
}

/// Gives each seed's case in turn.
fn cases(times: u32) -> impl Fn() -> &'static Case + Sync {
    static CASES: [OnceLock<Vec<Case>>; 2] = [const { OnceLock::new() }; 2];
    let seeds = if times > 1 { 5 } else { 50 };
    let cases =
        CASES[usize::from(times > 1)].get_or_init(|| (0..seeds).map(|seed| case(seed, times)).collect());
    let turn = AtomicUsize::new(0);
    move || &cases[turn.fetch_add(1, Ordering::Relaxed) % cases.len()]
}

fn each<T>(bencher: Bencher, times: u32, work: impl Fn(&Region, &SavedBoard) -> T + Sync) {
    bencher.with_inputs(cases(times)).bench_values(|case| work(&case.region, &case.saved));
}

fn regenerate(board: &Board, kind: Regeneration) -> Board {
    board.regenerate(board.layout.nodes_of(Kind::Bench).next().unwrap().tile, kind, &[]).unwrap()
}

#[divan::bench(args = TIMES)]
fn rank(bencher: Bencher, times: u32) {
    each(bencher, times, |region, SavedBoard { board, .. }| {
        rank_windows(region, board.seed, board.settings())
    });
}

#[divan::bench(args = TIMES)]
fn ground(bencher: Bencher, times: u32) {
    each(bencher, times, |region, SavedBoard { board, .. }| {
        Ground::sample(region, board.ground.window(), board.settings())
    });
}

/// With the bench scores, which the first layout on some ground works out.
#[divan::bench(args = TIMES)]
fn first_layout(bencher: Bencher, times: u32) {
    let next = cases(times);
    let fresh = || {
        let Case { region, saved: SavedBoard { board, .. } } = next();
        (Ground::sample(region, board.ground.window(), board.settings()).unwrap(), board.seed)
    };
    bencher.with_inputs(fresh).bench_values(|(ground, seed)| Board::on_ground(Arc::new(ground), seed));
}

#[divan::bench(args = TIMES)]
fn fear(bencher: Bencher, times: u32) {
    each(bencher, times, |_, saved| regenerate(&saved.board, Regeneration::Fear));
}

#[divan::bench(args = TIMES)]
fn partial(bencher: Bencher, times: u32) {
    each(bencher, times, |_, saved| regenerate(&saved.board, Regeneration::Partial));
}

#[divan::bench(args = TIMES)]
fn layers_at_10000_points(bencher: Bencher, times: u32) {
    each(bencher, times, |_, SavedBoard { board, .. }| {
        let (layers, [first, last]) = (board.layers(), board.ground.bounds());
        for step in 0..10_000 {
            let point =
                first + (last - first) * DVec2::new(f64::from(step % 100), f64::from(step / 100)) / 100.0;
            black_box((layers.height_m(point), layers.trail(point), layers.woodland(point)));
        }
    });
}

fn erode(model: &Model) -> Result<Arc<Region>> {
    Ok(Eroder::new(Backend::Cpu).erode_model(model)?.region)
}

#[divan::bench(args = TIMES, sample_count = 10)]
fn board_detail_3(bencher: Bencher, times: u32) {
    each(bencher, times, |_, SavedBoard { board, .. }| {
        detail::board(board.seed, &board.layers(), 3, &mut erode).map(drop)
    });
}

/// On the default region, and on one with ten times its cells.
#[divan::bench(args = [(151, 174), (478, 550)], sample_count = 5)]
fn region_detail_3(bencher: Bencher, size: (u32, u32)) {
    let mut request = Request::new(7, Settings::default());
    (request.settings.region.width, request.settings.region.height) = size;
    let region = erode(&request.model().unwrap()).unwrap();
    bencher
        .bench(|| detail::region(request.seed, &request.settings, &request.inputs, &region, 3, &mut erode));
}

/// One of the viewer's finest tiles, with its cover, somewhere new each time.
#[divan::bench(args = ["kansas", "alpine", "island"], sample_count = 100)]
fn close_up_tile(bencher: Bencher, preset: &str) {
    let request = Request::new(7, Settings::preset(preset).unwrap());
    let region = erode(&request.model().unwrap()).unwrap();
    let fine = detail::Detail::new(request.seed, &request.settings, &request.inputs, &region).unwrap();
    let (cover, mut count) = (quell::layers::cover::Cover::new(request.seed, &request.settings), 0);
    bencher.bench_local(|| {
        count += 1;
        let [x, y] =
            [0, 1].map(|key| (quell::random::hash(key, count) as usize % (fine.size(6).0 - 260)) as i32);
        let relief = fine.relief(6, quell::Window { x, y, width: 260, height: 260 }).unwrap();
        cover.trees(&relief, &cover.over(&relief))
    });
}

#[divan::bench(args = TIMES, sample_count = 20)]
fn map_png(bencher: Bencher, times: u32) {
    each(bencher, times, |_, SavedBoard { board, .. }| picture(board, &board.walks().unwrap().stats()).png());
}

#[divan::bench(args = TIMES, sample_count = 20)]
fn json_round_trip(bencher: Bencher, times: u32) {
    each(bencher, times, |_, saved| SavedBoard::parse(str::from_utf8(&saved.to_json()?).unwrap()));
}
