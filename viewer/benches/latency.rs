//! The time from a user's act to its result, through the window's own frames and threads, with drawing
//! left out. Each case has the default size, and ten times its cells and tiles.

use clap::Parser;
use divan::Bencher;
use egui::{Event, Key, Modifiers};
use quell_viewer::{Args, Graphics, Offscreen};

const SCALES: [u32; 2] = [1, 10];

fn main() {
    divan::main();
}

fn args(scale: u32, flags: &str) -> Args {
    let large = "--size 478x550 --set board.columns=77 --set board.rows=77 --set layout.nodes=130 \
                 --set stage.size_m=405";
    let flags = format!("quell-viewer --backend cpu {flags} {}", if scale == 1 { "" } else { large });
    Args::parse_from(flags.split_whitespace())
}

fn at_rest(scale: u32, flags: &str) -> Offscreen {
    let mut viewer = Offscreen::new(&args(scale, flags), &Graphics::headless().unwrap()).unwrap();
    settle(&mut viewer);
    viewer
}

fn settle(viewer: &mut Offscreen) {
    viewer.run_until(|_| false).unwrap();
}

fn frame(viewer: &mut Offscreen, event: Event) {
    viewer.events.push(event);
    viewer.run_until(|_| true).unwrap();
}

fn type_key(viewer: &mut Offscreen, modifiers: Modifiers, key: Key) {
    for pressed in [true, false] {
        frame(viewer, Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
    }
}

/// Every value is new, so nothing comes from a cache.
fn slide(bencher: Bencher, mut viewer: Offscreen, key: &str) {
    let mut value = quell::settings::knob(key).unwrap().get(&viewer.app.request().settings).items()[0];
    bencher.bench_local(|| {
        value *= 1.001;
        viewer.app.set_knob(key, value).unwrap();
        settle(&mut viewer);
    });
}

/// Saves in a temporary folder, where the dialog's `out/region` then lies.
fn saved(viewer: &mut Offscreen) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    type_key(viewer, Modifiers::COMMAND, Key::S);
    type_key(viewer, Modifiers::NONE, Key::Enter);
    settle(viewer);
    assert!(folder.path().join("out").exists());
    folder
}

#[divan::bench_group(sample_count = 12, sample_size = 1, max_time = 1.5)]
mod viewer {
    use super::*;

    /// From an open device.
    #[divan::bench(args = SCALES)]
    fn start_to_first_frame(bencher: Bencher, scale: u32) {
        bencher.with_inputs(|| Graphics::headless().unwrap()).bench_local_refs(|graphics| {
            let mut viewer = Offscreen::new(&args(scale, ""), graphics).unwrap();
            viewer.run_until(|_| true).unwrap();
            viewer
        });
    }

    #[divan::bench(args = SCALES)]
    fn start_to_rest(bencher: Bencher, scale: u32) {
        bencher.bench_local(|| at_rest(scale, ""));
    }

    #[divan::bench]
    fn compile_the_kernels(bencher: Bencher) {
        let adapter = quell::erosion::gpu::adapters().remove(0);
        bencher.bench_local(|| quell::erosion::gpu::Gpu::on_adapter(&adapter).unwrap());
    }

    #[divan::bench(args = SCALES)]
    fn lay_out_a_frame(bencher: Bencher, scale: u32) {
        let mut viewer = at_rest(scale, "--view slope");
        bencher.bench_local(|| frame(&mut viewer, Event::PointerMoved(egui::pos2(900.0, 450.0))));
    }

    #[divan::bench(args = SCALES)]
    fn erosion_knob_to_hexes(bencher: Bencher, scale: u32) {
        slide(bencher, at_rest(scale, "--view hex"), "erosion.uplift_m");
    }

    #[divan::bench(args = SCALES)]
    fn layout_knob_to_hexes(bencher: Bencher, scale: u32) {
        slide(bencher, at_rest(scale, "--view hex"), "layout.stretch");
    }

    #[divan::bench(args = SCALES)]
    fn erosion_knob_to_scenery(bencher: Bencher, scale: u32) {
        slide(bencher, at_rest(scale, "--view board"), "erosion.uplift_m");
    }

    #[divan::bench(args = SCALES)]
    fn layout_knob_to_scenery(bencher: Bencher, scale: u32) {
        slide(bencher, at_rest(scale, "--view board"), "layout.stretch");
    }

    #[divan::bench(args = SCALES)]
    fn stage_knob_to_stage(bencher: Bencher, scale: u32) {
        slide(bencher, at_rest(scale, "--index 8"), "stage.relief");
    }

    /// A move of the brush, late in a stroke that goes round and round.
    #[divan::bench(args = SCALES, sample_count = 40)]
    fn brush_to_ground(bencher: Bencher, scale: u32) {
        let mut viewer = at_rest(scale, "--no-board --camera 0,90");
        let mut places =
            (0..).map(|step| egui::pos2(900.0, 450.0) + 200.0 * egui::Vec2::angled(0.2 * step as f32));
        let (pos, button) = (places.next().unwrap(), egui::PointerButton::Primary);
        type_key(&mut viewer, Modifiers::NONE, Key::B);
        frame(&mut viewer, Event::PointerMoved(pos));
        frame(&mut viewer, Event::PointerButton { pos, button, pressed: true, modifiers: Modifiers::NONE });
        places.by_ref().take(100).for_each(|pos| frame(&mut viewer, Event::PointerMoved(pos)));
        viewer.run_until(|app| !app.lags_the_brush()).unwrap();
        bencher.bench_local(|| {
            frame(&mut viewer, Event::PointerMoved(places.next().unwrap()));
            assert!(viewer.app.busy());
            viewer.run_until(|app| !app.lags_the_brush()).unwrap();
        });
    }

    #[divan::bench(args = SCALES)]
    fn save_a_region(bencher: Bencher, scale: u32) {
        let mut viewer = at_rest(scale, "--detail 0");
        bencher.bench_local(|| saved(&mut viewer));
    }

    /// Into a viewer that has not eroded it.
    #[divan::bench(args = SCALES)]
    fn open_a_region(bencher: Bencher, scale: u32) {
        let folder = saved(&mut at_rest(scale, "--detail 0"));
        bencher.with_inputs(|| at_rest(1, "--detail 0 --seed 1")).bench_local_refs(|viewer| {
            viewer.app.open(&folder.path().join("out/region"));
            settle(viewer);
        });
    }

    #[divan::bench(args = SCALES)]
    fn open_a_board(bencher: Bencher, scale: u32) {
        let folder = saved(&mut at_rest(scale, "--view hex"));
        bencher.with_inputs(|| at_rest(1, "--view hex --seed 1")).bench_local_refs(|viewer| {
            viewer.app.open(&folder.path().join("out/board"));
            settle(viewer);
        });
    }
}
