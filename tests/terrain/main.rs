//! How the land looks: the generated start, the presets and fine detail.

mod board_detail;
mod close_ups;
mod detail;
mod presets;
mod start;
mod weather;

use std::sync::Arc;

use quell::erosion::{Inputs, Model, Region};
use quell::pipeline::{Backend, Eroder};
use quell::{Result, Settings};

fn erode(model: &Model) -> Result<Arc<Region>> {
    Ok(Eroder::new(Backend::Cpu).erode_model(model)?.region)
}

fn eroded(seed: u64, settings: &Settings, inputs: &Inputs) -> Arc<Region> {
    erode(&Model::new(seed, settings, inputs).unwrap()).unwrap()
}

fn preset(name: &str, width: u32, height: u32) -> Settings {
    let mut settings = Settings::preset(name).unwrap();
    (settings.region.width, settings.region.height) = (width, height);
    settings
}

/// A preset of version 0.1.
fn first_release(name: &str) -> Settings {
    let path = format!("{}/examples/presets-0.1/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    let mut settings = Settings::default();
    settings.apply_toml(&std::fs::read_to_string(path).unwrap()).unwrap();
    settings
}

fn cells((width, height): (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
    (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
}

fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let at = (share * (values.len() - 1) as f64) as usize;
    *values.select_nth_unstable_by(at, f64::total_cmp).1
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The slope down to its receiver of every cell that has one.
fn slopes(region: &Region) -> impl Iterator<Item = f64> {
    cells(region.heights.size()).filter_map(|(x, y)| {
        let (to_x, to_y) = region.receiver(x, y)?;
        let run_m = region.cell_m * ((x.abs_diff(to_x) + y.abs_diff(to_y)) as f64).sqrt();
        Some((region.height_m(x, y) - region.height_m(to_x, to_y)) / run_m)
    })
}
