//! The time from a slider's move to the new board, through the window's own frames and threads, with
//! drawing left out. Every value is new, so nothing comes from a cache.

use clap::Parser;
use quell_viewer::{Args, Graphics, Offscreen};

fn main() {
    divan::main();
}

#[divan::bench(args = [("erosion.uplift_m", 0.11), ("layout.stretch", 2.0)], sample_count = 40, sample_size = 1)]
fn slider_to_board(bencher: divan::Bencher, (key, mut value): (&str, f64)) {
    let args = Args::parse_from(["quell-viewer", "--view", "hex"]);
    let mut viewer = Offscreen::new(&args, &Graphics::headless().unwrap()).unwrap();
    viewer.run_until(|_| false).unwrap();
    bencher.bench_local(|| {
        value *= 1.001;
        viewer.app.set_knob(key, value).unwrap();
        viewer.run_until(|app| app.board().is_some()).unwrap();
        assert!(viewer.app.board().is_some());
    });
}
