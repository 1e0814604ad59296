//! The sea, lakes, closed basins, wander and rain do what they should.

use quell::erosion::flow::{FIRST_DIAGONAL, OUTLET};
use quell::erosion::{FILM, Inputs, Region};
use quell::pipeline::{Backend, Eroded, Eroder, Request};
use quell::{Raster, fixed, random};

use crate::cases::{ground, job, preset_job};

const SIZE: (usize, usize) = (96, 96);

fn erode(request: &Request) -> Eroded {
    Eroder::new(Backend::Cpu).erode(request).unwrap()
}

fn off_centre(x: f64, y: f64) -> f64 {
    libm::hypot(x - 48.0, y - 48.0)
}

fn cells() -> impl Iterator<Item = (usize, usize)> {
    (0..SIZE.1).flat_map(|y| (0..SIZE.0).map(move |x| (x, y)))
}

/// The level of the water over each wet cell.
fn levels_m(region: &Region) -> Vec<f64> {
    let water = region.water.as_ref().unwrap();
    cells()
        .filter(|&cell| water[cell] > 0)
        .map(|cell| fixed::to_metres(region.heights[cell] + water[cell]))
        .collect()
}

/// A bowl 100 m deep in a plain that falls westward, so that its sill is at about 215 m.
fn bowl() -> Inputs {
    ground(SIZE, |x, y| 200.0 + 0.5 * x - 100.0 * (1.0 - (off_centre(x, y) / 18.0).powi(2)).max(0.0))
}

#[test]
fn a_lake_is_level_at_its_sill_and_goes_only_as_that_is_cut() {
    let lake = |passes| {
        let knobs =
            format!("passes={passes} uplift_m=0 creep_m2=0 water.depressions=lakes water.evaporation=0");
        erode(&job(SIZE, &knobs, bowl())).region
    };
    let (first, later, start) = (lake(0), lake(12), bowl().heights.unwrap());
    assert!(first.heights == start);
    let [before_m, after_m] = [&first, &later].map(|region| levels_m(region));
    assert!(before_m.iter().all(|&level_m| level_m == before_m[0] && (level_m - 215.0).abs() < 0.01));
    assert!(
        after_m.iter().all(|&level_m| level_m == after_m[0]) && after_m[0] < 214.0 && after_m.len() > 500
    );
    let water = later.water.as_ref().unwrap();
    assert!(cells().all(|cell| water[cell] == 0 || later.heights[cell] == start[cell]), "the bed was cut");
}

#[test]
fn a_closed_basin_swallows_its_water_and_stands_in_balance() {
    let request = job(SIZE, "passes=0 uplift_m=0 water.depressions=lakes", bowl());
    let Eroded { region, findings, .. } = erode(&request);
    let sunk =
        cells().filter(|&(x, y)| region.receivers[(x, y)] == OUTLET && off_centre(x as f64, y as f64) < 18.0);
    let catchment: u32 = sunk.map(|cell| region.areas[cell]).sum();
    let levels_m = levels_m(&region);
    let ratio = f64::from(catchment) / levels_m.len() as f64;
    assert!(findings.closed_basins == 1 && (11.0..13.0).contains(&ratio), "{ratio}");
    assert!(levels_m.iter().all(|&level_m| level_m < 160.0));
    let mut longer = request.clone();
    longer.settings.erosion.passes = 20;
    assert_eq!(self::levels_m(&erode(&longer).region), levels_m);
}

#[test]
fn the_sea_keeps_its_floor_and_no_land_is_cut_below_it() {
    // The hollow in the middle lies below the sea, but does not join it.
    let island = || ground(SIZE, |x, y| (300.0 - 9.0 * off_centre(x, y)).min(50.0 * off_centre(x, y) - 90.0));
    let start = island().heights.unwrap();
    for knobs in
        ["passes=60 uplift_m=0 erodibility=1 water.sea=true", "passes=30 weather.strength=4 water.sea=true"]
    {
        let region = erode(&job(SIZE, &format!("{knobs} region.sea_level_m=20"), island())).region;
        let (water, level) = (region.water.as_ref().unwrap(), 20 * fixed::UNITS_PER_M);
        for cell @ (x, y) in cells() {
            if start[cell] <= level && off_centre(x as f64, y as f64) > 10.0 {
                assert_eq!(
                    (region.heights[cell], water[cell]),
                    (start[cell], (level - start[cell]).max(FILM))
                );
            } else {
                assert!(water[cell] == 0 && region.heights[cell] >= level, "{knobs}: {x}, {y}");
            }
        }
    }
}

#[test]
fn ground_that_is_all_below_the_sea_or_only_rimmed_by_it_has_none() {
    let rimmed = erode(&job(SIZE, "passes=9", Inputs::default())).region.heights.clone();
    for inputs in [ground(SIZE, |x, _| x - 4000.0), Inputs { heights: Some(rimmed), ..Inputs::default() }] {
        assert!(levels_m(&erode(&preset_job("weather", SIZE, "", inputs)).region).is_empty());
    }
}

#[test]
fn wander_takes_the_spokes_out_of_a_cone() {
    let harmonics = |wander: f64| {
        let cone = || ground(SIZE, |x, y| 1000.0 - 15.0 * off_centre(x, y));
        let knobs = format!("passes=12 uplift_m=0 creep_m2=10 erodibility=0.03 channel_ha=0 wander={wander}");
        let (region, start) = (erode(&job(SIZE, &knobs, cone())).region, cone().heights.unwrap());
        let ring = || cells().filter(|&(x, y)| (10.0..44.0).contains(&off_centre(x as f64, y as f64)));
        let cut = |cell| f64::from(start[cell] - region.heights[cell]);
        let wave = |folds: f64| {
            ring()
                .map(|(x, y)| cut((x, y)) * (folds * (y as f64 - 48.0).atan2(x as f64 - 48.0)).cos())
                .sum::<f64>()
        };
        2.0 * wave(4.0).hypot(wave(8.0)) / ring().map(cut).sum::<f64>()
    };
    let (without, with) = (harmonics(0.0), harmonics(0.9));
    assert!(without > 0.3 && with < 0.2 * without, "{without} without, {with} with");
}

#[test]
fn large_rivers_do_not_zig_zag_with_wander() {
    let sharp_turns = |wander: f64| {
        let region = erode(&job(SIZE, &format!("passes=120 wander={wander}"), Inputs::default())).region;
        let step = |cell: (usize, usize)| {
            quell::erosion::flow::STEPS.get(usize::from(region.receivers[cell])).copied()
        };
        let turn = |(x, y)| Some((step((x, y))?, step(region.receiver(x, y)?)?));
        let turns = Vec::from_iter(cells().filter(|&cell| region.areas[cell] > 150).filter_map(turn));
        assert!(region.receivers.cells().contains(&FIRST_DIAGONAL) && turns.len() > 200);
        turns.iter().filter(|(a, b)| a.0 * b.0 + a.1 * b.1 <= 0).count() as f64 / turns.len() as f64
    };
    let (without, with) = (sharp_turns(0.0), sharp_turns(0.9));
    assert!(with < without + 0.03, "{without} without, {with} with");
}

#[test]
fn rain_weights_the_upstream_sum() {
    let rain =
        Raster::from_fn(SIZE.0, SIZE.1, |x, y| (random::hash_cell(1, x as i32, y as i32) % 9) as f32 / 4.0);
    let region =
        erode(&job(SIZE, "passes=9", Inputs { rain: Some(rain.clone()), ..Inputs::default() })).region;
    let outlets = || cells().filter(|&cell| region.receivers[cell] == OUTLET);
    let runoff_m2: f64 = outlets().map(|cell| f64::from(region.runoff.as_ref().unwrap()[cell])).sum();
    let rain_m2: f64 = rain.cells().iter().map(|&factor| f64::from(factor) * 33.0 * 33.0).sum();
    assert!((runoff_m2 / rain_m2 - 1.0).abs() < 1e-6);
    assert_eq!(outlets().map(|cell| region.areas[cell]).sum::<u32>(), 96 * 96);

    // At an area exponent of ½, four times the rain cuts as twice the erodibility does.
    let mean_m = |knobs, rain| {
        let region = erode(&job(SIZE, knobs, Inputs { rain, ..Inputs::default() })).region;
        cells().map(|(x, y)| region.height_m(x, y)).sum::<f64>() / (96.0 * 96.0)
    };
    let wet_m = mean_m("channel_ha=0", Some(Raster::filled(96, 96, 4.0)));
    assert!((wet_m / mean_m("channel_ha=0 erodibility=0.18", None) - 1.0).abs() < 0.02);
}
