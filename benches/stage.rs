//! Building, weathering, drawing and saving stages.

use divan::Bencher;
use quell::Settings;
use quell::io;
use quell::stage::{Plan, Stage};

/// The first journey's pass, turn, ridgeline, double pass, maze, basin and ford.
const KINDS: [u32; 7] = [0, 1, 2, 3, 4, 5, 8];

/// The default map, and one with ten times its area.
const SIZES_M: [u32; 2] = [128, 405];

fn main() {
    divan::main();
}

fn stage(index: u32, size_m: u32, weathering: f64) -> Stage {
    let mut settings = Settings::default();
    (settings.stage.size_m, settings.stage.weathering) = (size_m.into(), weathering);
    Stage::build(&Plan::campaign(41, index), &settings).expect("the knobs are in range")
}

#[divan::bench(args = KINDS)]
fn build(index: u32) -> Stage {
    stage(index, SIZES_M[0], 0.0)
}

#[divan::bench(args = KINDS, sample_count = 10)]
fn build_large(index: u32) -> Stage {
    stage(index, SIZES_M[1], 0.0)
}

#[divan::bench(args = SIZES_M, sample_count = 10)]
fn build_weathered(size_m: u32) -> Stage {
    stage(5, size_m, 1.0)
}

#[divan::bench(args = SIZES_M, sample_count = 10)]
fn draw_a_maze(bencher: Bencher, size_m: u32) {
    let stage = stage(4, size_m, 0.0);
    bencher.bench(|| io::stage::picture(&stage).png());
}

#[divan::bench(args = SIZES_M, sample_count = 10)]
fn save_a_maze(bencher: Bencher, size_m: u32) {
    let stage = stage(4, size_m, 0.0);
    bencher.bench(|| io::stage::to_json(&stage));
}
