//! The model against what theory says, since two twins can share a mistake.

use std::f64::consts::SQRT_2;

use quell::Raster;
use quell::erosion::flow::{FIRST_DIAGONAL, OUTLET, OUTSIDE};
use quell::erosion::{CpuRun, Inputs, Region, Run, Snapshot};
use quell::pipeline::{Backend, Eroder, Request};
use quell::settings::Depressions;

use crate::cases::{ground, job, named, one_outlet, random_job};

pub fn erode(request: &Request) -> Region {
    (*Eroder::new(Backend::Cpu).erode(request).unwrap().region).clone()
}

pub fn cells(region: &Region) -> impl Iterator<Item = (usize, usize)> + use<> {
    let (width, height) = region.heights.size();
    (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
}

pub fn slope(region: &Region, (x, y): (usize, usize)) -> Option<f64> {
    let below = region.receiver(x, y)?;
    let run = if region.receivers[(x, y)] < FIRST_DIAGONAL { 1.0 } else { SQRT_2 };
    Some((region.height_m(x, y) - region.height_m(below.0, below.1)) / (run * region.cell_m))
}

#[test]
fn every_cell_drains_and_the_outlets_gather_the_whole_region() {
    let requests = named().into_iter().map(|(_, request)| request).chain((0..60).map(random_job));
    let settled = |request: Request| {
        let mut run = CpuRun::new(&request.model().unwrap()).unwrap();
        let Snapshot { region, flooded } = run
            .advance(request.settings.erosion.passes)
            .and_then(|()| run.settle())
            .and_then(|()| run.snapshot())
            .ok()?;
        let has_lakes = request.settings.water.depressions == Depressions::Lakes;
        Some((region, flooded.map(|&flooded| flooded && has_lakes)))
    };
    let regions: Vec<_> = requests.filter_map(settled).collect();
    assert!(regions.len() > 65);
    for (region, flooded) in &regions {
        let role = |role| cells(region).filter(move |&cell| region.receivers[cell] == role);
        let valid = cells(region).count() - role(OUTSIDE).count();
        // Under a lake the bed may climb, though the water does not.
        let drains = |&cell: &_| slope(region, cell).is_some_and(|slope| slope > 0.0 || flooded[cell]);
        assert_eq!(cells(region).filter(drains).count(), valid - role(OUTLET).count());
        assert_eq!(role(OUTLET).map(|cell| region.areas[cell] as usize).sum::<usize>(), valid);
    }
}

#[test]
fn steady_channels_have_the_slope_that_theory_gives() {
    for (erodibility, exponent) in [(0.09, 0.5), (0.6, 0.35), (0.002, 0.8)] {
        let knobs =
            format!("passes=2500 creep_m2=0 channel_ha=0 erodibility={erodibility} area_exponent={exponent}");
        let region = erode(&job((48, 41), &knobs, Inputs::default()));
        for (x, y) in cells(&region).filter(|&cell| region.receivers[cell] < OUTLET) {
            let theory = 0.11 / (erodibility * region.area_m2(x, y).powf(exponent));
            let ratio = slope(&region, (x, y)).unwrap() / theory;
            assert!((ratio - 1.0).abs() < 0.01, "{knobs}: {ratio} at {x}, {y}");
        }
    }
}

/// One river, 200 cells long, that leaves in the west.
pub fn river(knobs: &str, metres: impl Fn(f64) -> f64 + Sync, inputs: Inputs) -> Request {
    let heights = ground((200, 1), |x, _| metres(x)).heights;
    job(
        (200, 1),
        &format!("creep_m2=0 channel_ha=0 {knobs}"),
        Inputs { heights, outlets: one_outlet((200, 1), (0, 0)), ..inputs },
    )
}

#[test]
fn bands_of_faster_uplift_and_harder_rock_steepen_just_their_own_reach() {
    let band = |from: usize, factor: f32| {
        Raster::from_fn(200, 1, |x, _| if (from..from + 30).contains(&x) { factor } else { 1.0 })
    };
    let (uplift, hardness) = (band(60, 3.0), band(120, 2.0));
    let maps = Inputs { uplift: Some(uplift.clone()), hardness: Some(hardness.clone()), ..Inputs::default() };
    // On the fast river a walk crosses several cells, and each pass's uplift dams it.
    for erodibility in [0.04, 0.4] {
        let region =
            erode(&river(&format!("passes=4000 erodibility={erodibility}"), |x| x * 0.01, maps.clone()));
        for x in 1..200 {
            let speed = erodibility / f64::from(hardness[(x, 0)]) * region.area_m2(x, 0).sqrt();
            let ratio = slope(&region, (x, 0)).unwrap() / (0.11 * f64::from(uplift[(x, 0)]) / speed);
            assert!((ratio - 1.0).abs() < 0.01, "{ratio} at {x}, with erodibility {erodibility}");
        }
    }
}

#[test]
fn a_knickpoint_travels_upstream_at_the_predicted_speed() {
    let start = |x: f64| x * 0.01 + if x > 10.0 { 50.0 } else { 0.0 };
    let region = erode(&river("passes=60 uplift_m=0 erodibility=0.15", start, Inputs::default()));
    let found = (0..200).find(|&x| region.height_m(x, 0) > 25.0).unwrap() as f64 - 0.5;
    // The speed is K √A, with A = (200 − x) cells, so √(200 − x) falls by K / 2 each pass.
    let predicted = 200.0 - ((200.0f64 - 10.5).sqrt() - 60.0 * 0.15 / 2.0).powi(2);
    assert!((found - predicted).abs() < 1.5, "at {found}, not {predicted}");
}

#[test]
fn a_bump_decays_as_the_heat_equation_says() {
    for (creep_m2, passes) in [(44.0, 200), (900.0, 30)] {
        let bump = |x: f64, y: f64, variance: f64| {
            100.0 * 36.0 / variance * (-((x - 50.0).powi(2) + (y - 50.0).powi(2)) / (2.0 * variance)).exp()
        };
        // A plane does not creep, and this one keeps the flood away.
        let tilted = ground((101, 101), |x, y| 12.0 * x + bump(x, y, 36.0));
        let knobs = format!("passes={passes} creep_m2={creep_m2} uplift_m=0 erodibility=0");
        let region = erode(&job((101, 101), &knobs, tilted));
        let variance = 36.0 + 2.0 * creep_m2 * f64::from(passes) / (33.0 * 33.0);
        for (x, y) in cells(&region) {
            let error = region.height_m(x, y) - 12.0 * x as f64 - bump(x as f64, y as f64, variance);
            assert!(error.abs() < 0.15, "{error} m at {x}, {y}");
        }
    }
}

#[test]
fn no_slope_stands_much_over_the_limit() {
    let steepest = |knobs: &str| {
        let region = erode(&job(
            (40, 40),
            &format!("passes=150 uplift_m=1 erodibility=0.001 creep_m2=0 {knobs}"),
            Inputs::default(),
        ));
        cells(&region).filter_map(|cell| slope(&region, cell)).fold(0.0, f64::max)
    };
    assert!(steepest("") > 2.0);
    let limited = steepest("max_slope=0.4");
    assert!((0.4..=0.4 * 1.25 + 1.0 / 33.0).contains(&limited), "{limited}");
}

#[test]
fn outlets_never_move() {
    let request = named().into_iter().find(|(name, _)| *name == "ragged outline").unwrap().1;
    let model = request.model().unwrap();
    let mut run = CpuRun::new(&model).unwrap();
    run.advance(20).unwrap();
    let region = run.finish().unwrap();
    let outlets: Vec<_> = cells(&region).filter(|&(x, y)| model.is_outlet(x, y)).collect();
    assert!(outlets.len() > 200);
    assert!(outlets.iter().all(|&cell| region.heights[cell] == model.start()[cell]));
}
