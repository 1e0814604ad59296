//! Regions and boards that several tests use.

use std::sync::{Arc, OnceLock};

use quell::erosion::{Inputs, Region};
use quell::pipeline::board::Board;
use quell::pipeline::{Backend, Eroder, Request};
use quell::{Raster, Settings, fixed};

/// How many default regions the quick tests share.
pub const REGIONS: u64 = 6;

/// The defaults with some `KEY=VALUE` changes.
pub fn settings(changes: &[&str]) -> Settings {
    let mut settings = Settings::default();
    changes.iter().for_each(|change| settings.assign(change).unwrap());
    settings
}

pub fn erode(request: &Request) -> Arc<Region> {
    Eroder::new(Backend::Cpu).erode(request).unwrap().region
}

/// One of the shared default regions.
pub fn region(seed: u64) -> &'static Region {
    static ERODED: [OnceLock<Arc<Region>>; REGIONS as usize] = [const { OnceLock::new() }; _];
    let shared = &ERODED[(seed % REGIONS) as usize];
    // Erosion needs rayon's threads, so none of them may wait on a lock that is held while it runs.
    shared.get().unwrap_or_else(|| {
        let region = erode(&Request::new(seed % REGIONS, Settings::default()));
        shared.get_or_init(|| region)
    })
}

/// A board on a shared region. Seeds that share a region still have windows of their own.
pub fn board(seed: u64, changes: &[&str]) -> Board {
    Board::from_region(region(seed), seed, &settings(changes)).unwrap()
}

/// Given ground, drained but not eroded. Heights are by metres east and south; NaN has no data.
pub fn shaped(size: (usize, usize), cell_m: f64, height_m: impl Fn(f64, f64) -> f64 + Sync) -> Arc<Region> {
    let cell =
        |x, y| fixed::from_metres(height_m(x as f64 * cell_m, y as f64 * cell_m)).unwrap_or(fixed::NODATA);
    let inputs = Inputs { heights: Some(Raster::from_fn(size.0, size.1, cell)), ..Inputs::default() };
    let settings = settings(&["erosion.passes=0", &format!("region.cell_m={cell_m}")]);
    erode(&Request { seed: 0, settings, inputs: Arc::new(inputs) })
}

/// Rough mountains with about 900 m of relief and slopes past 1.
pub fn mountains(x: f64, y: f64) -> f64 {
    let octave = |n: u32| quell::random::noise(n, x / f64::from(2400 >> n), y / f64::from(2400 >> n)).abs();
    3000.0 + (0..5).map(|n| octave(n) * f64::from(900 >> n)).sum::<f64>()
}

/// The message of a refusal.
pub fn refusal<T>(outcome: quell::Result<T>) -> String {
    match outcome {
        Err(quell::Error::Input(message)) => message,
        Err(other) => panic!("not a refusal: {other}"),
        Ok(_) => panic!("it was not refused"),
    }
}

#[track_caller]
pub fn assert_refused<T>(outcome: quell::Result<T>, words: &str) {
    let message = refusal(outcome);
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}
