//! Jobs with sediment, floors, rock, ice, rain, eras and edges. The two back ends are held to each other on them.

use std::sync::Arc;

use quell::erosion::Inputs;
use quell::pipeline::Request;
use quell::{Raster, random, settings};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::cases::{ground, job};

/// Each feature, as knobs under which it moves the ground of [`mountains`].
pub const FEATURES: [(&str, &str); 13] = [
    ("sediment", "sediment.share=0.6 sediment.slope=0.2"),
    ("floors", "floors.width_m=200"),
    ("channels", "floors.channel_m=9"),
    ("beds", "rock.contrast=5 rock.bed_m=20 rock.dip=0.3 rock.fold_m=90 rock.fold_across_m=900"),
    ("faults", "rock.faults=6 rock.fault_spacing_m=700 rock.joints=2"),
    ("failure", "rock.slope=0.2"),
    ("ice", "ice.erodibility=0.3 ice.snowline_m=60 ice.scour_m=4"),
    ("wind", "rain.wind=0.9 rain.rainout_m=100"),
    ("inflow", "rain.inflow_km2=30"),
    ("subsidence", "subsidence_m=3"),
    ("slope exponent", "slope_exponent=1.7"),
    ("eras", "era.calm.from=0.5 era.calm.erosion.uplift_m=1"),
    ("inland", "region.edges=inland"),
];

/// A small range under some more knobs.
pub fn mountains(size: (usize, usize), knobs: &str) -> Request {
    let range = "passes=8 uplift_m=6 channel_ha=0 wander=0.5 region.fall=0.1 region.rolling_m=90 \
                 region.rolling_across_m=500 region.ranges=0.8 region.ranges_across_m=700";
    job(size, &format!("{range} {knobs}"), Inputs::default())
}

/// Each feature alone, and all together over each kind of water and edge.
pub fn named() -> Vec<(String, Request)> {
    let all = FEATURES.map(|(_, knobs)| knobs).join(" ");
    let sea =
        "water.depressions=lakes water.sea=true region.sea=0.3 era.calm.region.sea_level_m=15 passes=36";
    let settings = [
        ("fills", (70, 67), ""),
        ("lakes", (70, 67), "water.depressions=lakes"),
        ("a sea that rises", (45, 38), sea),
        ("a wrapped fill", (64, 32), "region.edges=wrap"),
        ("a wrapped sea", (32, 96), &format!("{sea} region.edges=wrap")),
    ];
    let together = settings
        .map(|(name, size, knobs)| (format!("all, with {name}"), mountains(size, &format!("{all} {knobs}"))));
    FEATURES
        .map(|(name, knobs)| (name.into(), mountains((41, 35), knobs)))
        .into_iter()
        .chain(together)
        .collect()
}

/// A small job in which any knob of the land may be at a limit, at its default or in between.
pub fn random_job(seed: u64) -> Request {
    let mut rng = random::stream(seed, "test land");
    let edges = *["level", "level", "inland", "wrap"].choose(&mut rng).unwrap();
    let sides: &[usize] = if edges == "wrap" { &[32, 64] } else { &[3, 5, 17, 32, 33, 47, 65] };
    let size = (*sides.choose(&mut rng).unwrap(), *sides.choose(&mut rng).unwrap());
    let features = FEATURES.iter().filter(|_| rng.random_bool(0.6)).map(|(_, knobs)| *knobs);
    let mut request =
        mountains(size, &format!("{} region.edges={edges}", Vec::from_iter(features).join(" ")));
    request.seed = seed;
    let fixed = [
        "region.width",
        "region.height",
        "region.edges",
        "erosion.passes",
        "erosion.creep_m2",
        "weather.strength",
    ];
    let free =
        settings::knobs().filter(|knob| knob.shapes_region() && !knob.is_list && !fixed.contains(&knob.key));
    for knob in free.filter(|knob| knob.key != "region.cell_m") {
        let value = [knob.min, knob.max, (knob.min + 0.1 * (knob.max - knob.min)).ceil().min(knob.max)]
            [rng.random_range(0..3)];
        if rng.random_bool(0.15) {
            knob.set(&mut request.settings, value).unwrap();
        }
    }
    let (cell_m, creep_m2) = *[(33.0, 44.0), (33.0, 400.0), (0.01, 0.0), (2.0, 0.5), (100_000.0, 100_000.0)]
        .choose(&mut rng)
        .unwrap();
    (request.settings.region.cell_m, request.settings.erosion.creep_m2) = (cell_m, creep_m2);
    request.settings.rain.inflow_km2 = request.settings.rain.inflow_km2.min(100.0 * cell_m * cell_m);
    request.settings.set("water.depressions", rng.random_range(0..2).into()).unwrap();

    let (key, high_m): (u32, _) = (rng.random(), *[80.0, 15_000.0].choose(&mut rng).unwrap());
    let noise = |x: f64, y: f64| random::noise(key, x / 7.0, y / 7.0).clamp(-1.0, 1.0);
    let holed = |x, y| if noise(y + 50.0, x) > 0.6 { f64::NAN } else { high_m * noise(x, y) };
    let mut map = |values: [f32; 3]| {
        rng.random_bool(0.3).then(|| Raster::from_fn(size.0, size.1, |x, y| values[(x / 5 + y / 7) % 3]))
    };
    request.inputs = Arc::new(Inputs {
        uplift: map([0.0, 1.0, 9.0]),
        hardness: map([0.0, 1.0, 60.0]),
        rain: map([0.0, 1.0, 60.0]),
        protection: map([0.0, 0.3, 1.0]),
        ..if seed.is_multiple_of(3) { ground(size, holed) } else { Inputs::default() }
    });
    request
}
