//! The jobs on which every back end must agree with the reference.

use std::sync::Arc;

use quell::erosion::{Inputs, Run, check_parity};
use quell::fixed::{self, NODATA};
use quell::pipeline::Request;
use quell::{Error, Raster, Settings, random, settings};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::reference::Reference;

/// Seeds, and the checksums of their default regions.
pub const PINNED: [(u64, &str); 3] =
    [(7, "69b0a91e9720e7e3"), (0, "f54c64013ffa929e"), (9_007_199_254_740_991, "47b50267239f986a")];

/// A request of one size, with some `KEY=VALUE` words. A key with no section is the erosion section's.
pub fn job((width, height): (usize, usize), knobs: &str, inputs: Inputs) -> Request {
    let mut settings = Settings::default();
    (settings.region.width, settings.region.height) = (width.max(3) as u32, height.max(3) as u32);
    for knob in knobs.split_whitespace() {
        let section = match knob.split_once('=').unwrap().0 {
            "cell_m" => "region.",
            key if key.contains('.') => "",
            _ => "erosion.",
        };
        settings.assign(&format!("{section}{knob}")).unwrap();
    }
    Request { seed: 7, settings, inputs: Arc::new(inputs) }
}

/// A request under `weather` or a preset of version 0.1, which have only what the reference has, with some words as [`job`] takes them.
pub fn preset_job(preset: &str, size: (usize, usize), knobs: &str, inputs: Inputs) -> Request {
    let (mut base, plain) = (Settings::default(), Settings::default());
    match preset {
        settings::FOR_IMPORTS => base = Settings::preset(preset).unwrap(),
        _ => {
            let path = format!("{}/examples/presets-0.1/{preset}.toml", env!("CARGO_MANIFEST_DIR"));
            base.apply_toml(&std::fs::read_to_string(path).unwrap()).unwrap();
        }
    }
    let changed = settings::knobs().filter(|knob| knob.get(&base) != knob.get(&plain));
    let changed = changed.filter(|knob| !["region.width", "region.height"].contains(&knob.key));
    let words: String =
        changed.map(|knob| format!("{}={} ", knob.key, knob.show(&knob.get(&base)))).collect();
    job(size, &(words + knobs), inputs)
}

/// Starting heights from a formula in metres; NaN is nodata.
pub fn ground((width, height): (usize, usize), metres: impl Fn(f64, f64) -> f64 + Sync) -> Inputs {
    let height_at = |x, y| fixed::from_metres(metres(x as f64, y as f64)).unwrap_or(NODATA);
    Inputs { heights: Some(Raster::from_fn(width, height, height_at)), ..Inputs::default() }
}

pub fn one_outlet((width, height): (usize, usize), at: (usize, usize)) -> Option<Raster<bool>> {
    Some(Raster::from_fn(width, height, |x, y| (x, y) == at))
}

/// A walled valley that winds in from the corner and slopes the wrong way, so all of it floods.
fn spiral(side: usize) -> Inputs {
    let mut valley = Raster::filled(side, side, 500.0);
    let (mut x, mut y, mut dx, mut dy, mut metres) = (0, 0, 1, 0, 400.0);
    let legs = [side - 1].into_iter().chain((1..side).rev().step_by(2).flat_map(|leg| [leg, leg]));
    for leg in legs {
        for _ in 0..leg {
            valley[(x as usize, y as usize)] = metres;
            (x, y, metres) = (x + dx, y + dy, metres - 0.01);
        }
        (dx, dy) = (-dy, dx);
    }
    let size = (side, side);
    Inputs { outlets: one_outlet(size, (0, 0)), ..ground(size, |x, y| valley[(x as usize, y as usize)]) }
}

/// Ground that is hard on one stage or another.
pub fn named() -> Vec<(&'static str, Request)> {
    let size = (70, 67);
    let peaks = |x: f64, y: f64| 4000.0 + 4000.0 * random::noise(3, x / 5.0, y / 5.0).clamp(-1.0, 1.0);
    let off_centre = |x: f64, y: f64| libm::hypot(x - 35.0, y - 33.0);
    let ragged = |x: f64, y: f64| {
        if off_centre(x, y) > 28.0 + 8.0 * random::noise(5, x / 6.0, y / 6.0) {
            f64::NAN
        } else {
            peaks(x, y) / 50.0
        }
    };
    let spikes = |x: f64, y: f64| if (x + y) % 2.0 == 0.0 { 15_990.0 } else { -16_000.0 };
    let cliffs = |x: f64, _| if x % 3.0 == 0.0 { -16_000.0 } else { 15_990.0 };
    let lone = Inputs { outlets: one_outlet(size, (40, 66)), ..Inputs::default() };
    let hills = |x: f64, y: f64| {
        60.0 + 90.0 * random::noise(3, x / 17.0, y / 17.0) + 9.0 * random::noise(4, x / 3.0, y / 3.0)
    };
    let lake = |x: f64, y: f64| (0.3 * off_centre(x, y).powi(2) + 0.5 * x).min(100.0 + x);
    let lakes = "water.depressions=lakes water.evaporation=0 passes=9";
    let patchy = |values: [f32; 3]| Some(Raster::from_fn(70, 67, |x, y| values[(x / 9 + y / 13) % 3]));
    let rainy =
        Inputs { rain: patchy([0.0, 1.0, 60.0]), protection: patchy([0.0, 0.3, 1.0]), ..ground(size, hills) };
    vec![
        ("generated maps", preset_job("highlands", size, "passes=6", Inputs::default())),
        ("a generated sea", preset_job("island", size, "passes=6", Inputs::default())),
        ("wander", job(size, "passes=9 wander=0.9", ground(size, |x, y| 900.0 - 20.0 * off_centre(x, y)))),
        ("a lake that drains", job(size, lakes, ground(size, lake))),
        ("a still lake", job(size, &format!("{lakes} erodibility=0 creep_m2=0"), ground(size, lake))),
        ("lakes under uneven uplift", preset_job("alpine", size, lakes, ground(size, hills))),
        ("rain and protection", job(size, "passes=7 infill=0.5 region.outlet_edges=south", rainy)),
        (
            "weathered hills",
            preset_job("weather", size, "passes=5 water.least_lake_cells=9", ground(size, hills)),
        ),
        (
            "a weathered outline",
            preset_job("weather", size, "passes=4 weather.keep_m=900", ground(size, ragged)),
        ),
        (
            "weathered spikes",
            preset_job("weather", (35, 34), "passes=3 weather.strength=4", ground((35, 34), spikes)),
        ),
        ("default knobs", job(size, "passes=40", Inputs::default())),
        ("no passes", job(size, "passes=0", Inputs::default())),
        ("3x3", job((3, 3), "passes=5", Inputs::default())),
        ("one cell", job((1, 1), "passes=2", ground((1, 1), |_, _| 5.0))),
        (
            "one row",
            job(
                (90, 1),
                "passes=9",
                Inputs { outlets: one_outlet((90, 1), (3, 0)), ..ground((90, 1), peaks) },
            ),
        ),
        ("flat", job(size, "passes=8", ground(size, |_, _| 10.0))),
        ("still flat", job(size, "passes=4 uplift_m=0", ground(size, |_, _| -3.0))),
        ("deep bowl", job(size, "passes=8", ground(size, |x, y| off_centre(x, y).powi(2) - 900.0))),
        ("spiral", job((67, 67), "passes=5 creep_m2=0.5 erodibility=1", spiral(67))),
        ("mountains", job(size, "passes=12 uplift_m=20 creep_m2=400 infill=0.3", ground(size, peaks))),
        ("faces", job(size, "passes=12 uplift_m=9 max_slope=0.7", ground(size, peaks))),
        ("spikes", job((35, 34), "passes=3 creep_m2=217.8 infill=0.99", ground((35, 34), spikes))),
        ("cliffs", job((35, 34), "passes=3 channel_ha=0 max_slope=10 cell_m=2000", ground((35, 34), cliffs))),
        ("ragged outline", job(size, "passes=12", ground(size, ragged))),
        ("one outlet", job(size, "passes=12 erodibility=10 area_exponent=1", lone)),
        ("fine cells", job((40, 33), "passes=3 cell_m=2 channel_ha=0.002", Inputs::default())),
        ("too high by uplift", job(size, "passes=9 uplift_m=50", ground(size, |x, _| 15_700.0 + x))),
        ("too high by flood", job(size, "passes=2 uplift_m=0", ground(size, |_, _| 16_000.0))),
    ]
}

/// A small job with a random size, knobs at and between their limits, and random maps.
pub fn random_job(seed: u64) -> Request {
    let mut rng = random::stream(seed, "test size");
    let sides = [3, 4, 5, 17, 31, 32, 33, 47, 64, 65, 97];
    random_job_of((*sides.choose(&mut rng).unwrap(), *sides.choose(&mut rng).unwrap()), seed)
}

/// As [`random_job`], at one size.
pub fn random_job_of(size: (usize, usize), seed: u64) -> Request {
    let mut rng = random::stream(seed, "test job");
    let mut map = |values: &[f32]| {
        let (key, across) = (rng.random(), rng.random_range(1..20));
        let pick = |x, y| {
            values[random::hash_cell(key, x as i32 / across, y as i32 / across) as usize % values.len()]
        };
        rng.random_bool(0.4).then(|| Raster::from_fn(size.0, size.1, pick))
    };
    let (uplift, hardness) = (map(&[0.0, 0.3, 1.0, 2.5, 60.0]), map(&[0.0, 0.01, 1.0, 7.7, 60.0]));
    let outlets = map(&[0.0, 0.0, 0.0, 0.0, 0.0, 1.0]).map(|mut mask| {
        mask[(1, 1)] = 1.0;
        mask.map(|&value| value > 0.0)
    });
    let mut request = job(size, "", Inputs { uplift, hardness, outlets, ..Inputs::default() });
    request.seed = seed;
    let choices: [(&str, &[f64]); 9] = [
        ("erosion.passes", &[1.0, 4.0, 9.0]),
        ("erosion.uplift_m", &[0.0, 0.11, 0.11, 3.0, 50.0]),
        ("erosion.erodibility", &[0.0, 1e-6, 0.09, 0.09, 1.0, 10.0]),
        ("erosion.area_exponent", &[0.0, 0.35, 0.5, 1.0]),
        ("erosion.channel_ha", &[0.0, 0.5, 2.0, 10_000.0]),
        ("erosion.creep_m2", &[0.0, 1e-4, 44.0, 44.0, 250.0, 500.0]),
        ("erosion.infill", &[0.0, 0.4, 1.0]),
        ("erosion.max_slope", &[0.0, 0.0, 0.01, 10.0]),
        ("region.cell_m", &[20.0, 33.0, 33.0, 100_000.0]),
    ];
    for (key, values) in choices {
        request.settings.set(key, *values.choose(&mut rng).unwrap()).unwrap();
    }
    if seed % 2 == 1 {
        add_water_and_weather(&mut request, size);
    }
    request
}

/// Turns on some of what `kansas` leaves off, over rolling ground that may be generated or given.
fn add_water_and_weather(request: &mut Request, size: (usize, usize)) {
    let mut rng = random::stream(request.seed, "test water");
    let choices: [(&str, &[f64]); 10] = [
        ("erosion.wander", &[0.0, 0.3, 1.0]),
        ("water.sea", &[0.0, 1.0]),
        ("region.sea_level_m", &[0.0, 20.0]),
        ("water.depressions", &[0.0, 1.0, 1.0]),
        ("water.evaporation", &[0.0, 0.0, 12.0]),
        ("water.least_lake_cells", &[1.0, 12.0]),
        ("weather.strength", &[0.0, 0.0, 1.0, 4.0]),
        ("weather.keep_m", &[0.0, 100.0, 1500.0]),
        ("region.rolling_m", &[4.0, 200.0]),
        ("region.rolling_across_m", &[200.0, 600.0]),
    ];
    for (key, values) in choices {
        request.settings.set(key, *values.choose(&mut rng).unwrap()).unwrap();
    }
    let (key, inputs) = (rng.random(), Arc::make_mut(&mut request.inputs));
    let noise = |x: f64, y: f64| random::noise(key, x / 11.0, y / 11.0);
    let shares =
        Raster::from_fn(size.0, size.1, |x, y| (2.0 * noise(y as f64, x as f64) as f32).clamp(0.0, 1.0));
    inputs.heights =
        ground(size, |x, y| (30.0 + 80.0 * noise(x, y)).round().max(-9.0)).heights.filter(|_| rng.random());
    inputs.rain = rng.random_bool(0.3).then(|| shares.map(|share| 5.0 * share));
    inputs.protection = rng.random_bool(0.3).then_some(shares);
}

/// Holds a run to the reference, `stride` passes at a time. Both may refuse alike; says if they did.
pub fn agrees(name: &str, request: &Request, run: &mut dyn Run, stride: u32) -> bool {
    match check_parity(&mut Reference::new(request), run, request.settings.erosion.passes, stride) {
        Ok(()) => true,
        Err(Error::Input(message)) if message.contains("rises past the limit") => false,
        Err(error) => panic!("{name}: {error}\n{:?}", request.settings.erosion),
    }
}
