//! Sediment, rock, ice, rain, eras and edges against known answers.

use std::sync::Arc;

use quell::erosion::{Budget, CpuRun, Inputs, Region, Run, check_parity};
use quell::pipeline::Request;
use quell::{Error, Raster, fixed, random};

use crate::cases::{ground, job, one_outlet};
use crate::land::{self, FEATURES, mountains};
use crate::physics::{cells, erode, river, slope};

fn assert_near(found: f64, theory: f64, share: f64, what: impl std::fmt::Debug) {
    assert!((found / theory - 1.0).abs() <= share, "{what:?}: {found}, where theory gives {theory}");
}

fn budget_of(request: &Request) -> (Region, Budget) {
    let mut run = CpuRun::new(&request.model().unwrap()).unwrap();
    run.advance(request.settings.erosion.passes).unwrap();
    (run.finish().unwrap(), run.budget().unwrap().unwrap())
}

#[test]
fn each_feature_moves_the_ground() {
    let plain = erode(&mountains((41, 35), "rock.slope=10"));
    for (name, knobs) in FEATURES {
        let region = erode(&mountains((41, 35), &format!("rock.slope=10 {knobs}")));
        let moved =
            cells(&plain).filter(|&(x, y)| (region.height_m(x, y) - plain.height_m(x, y)).abs() > 0.5);
        assert!(moved.count() > 20, "{name}");
    }
}

/// Overflow checks are on in tests, so this also finds any knob that overflows.
#[test]
fn uplift_is_storage_and_export_and_load_to_the_unit_at_any_knobs() {
    let (mut balanced, mut finished) = (0, 0);
    for request in land::named().into_iter().map(|(_, request)| request).chain((0..300).map(land::random_job))
    {
        let mut check = || {
            let mut run = CpuRun::new(&request.model()?)?;
            for passes in [0, 1, request.settings.erosion.passes - 1] {
                run.advance(passes)?;
                if let Some(budget) = run.budget()? {
                    assert_eq!(
                        budget.uplift,
                        budget.storage + budget.export + budget.in_transit,
                        "seed {}",
                        request.seed
                    );
                    balanced += 1;
                }
            }
            run.finish()
        };
        match check() {
            Ok(region) => {
                let is_sound = |&height: &i32| height == fixed::NODATA || height.abs() <= fixed::LIMIT;
                assert!(region.heights.cells().iter().all(is_sound), "seed {}", request.seed);
                finished += 1;
            }
            Err(error) => assert!(matches!(error, Error::Input(_)), "{error}"),
        }
    }
    assert!(balanced > 400 && finished > 250, "{balanced}, {finished}");
}

#[test]
fn the_threads_and_the_strides_change_no_bit() {
    let all = FEATURES.map(|(_, knobs)| knobs).join(" ");
    for knobs in ["", "water.depressions=lakes", "region.edges=wrap water.depressions=lakes"] {
        let model = mountains((352, 320), &format!("{all} passes=5 {knobs}")).model().unwrap();
        let (mut alone, mut shared) =
            (CpuRun::on_threads(&model, 1).unwrap(), CpuRun::on_threads(&model, 5).unwrap());
        alone.advance(5).unwrap();
        (0..5).for_each(|_| shared.advance(1).and_then(|()| shared.snapshot()).map(drop).unwrap());
        check_parity(&mut alone, &mut shared, 5, 1).unwrap();
        assert_eq!(alone.budget().unwrap(), shared.budget().unwrap(), "{knobs}");
    }
}

#[test]
fn a_river_with_sediment_settles_to_its_graded_slope() {
    // One start is too steep, and is cut. The other is too gentle, and is filled from the range that rises at its head.
    let uplift = Some(Raster::from_fn(200, 1, |x, _| f32::from(x > 150)));
    for (start, slope_at_1_km2) in [(0.3, 0.02), (0.0, 0.005)] {
        let knobs = format!(
            "passes=1500 uplift_m=1 erodibility=0.2 sediment.share=1 sediment.slope={slope_at_1_km2}"
        );
        let region = erode(&river(
            &knobs,
            |x| 33.0 * start * x,
            Inputs { uplift: uplift.clone(), ..Inputs::default() },
        ));
        for x in 1..150 {
            let graded = slope_at_1_km2 * (region.area_m2(x, 0) / 1e6).powf(-0.35);
            assert_near(slope(&region, (x, 0)).unwrap(), graded, 0.03, (start, x));
        }
    }
}

#[test]
fn steady_slopes_follow_the_slope_exponent_the_rock_and_the_rain() {
    let band = |factor: f32| {
        Some(Raster::from_fn(200, 1, |x, _| if (120..150).contains(&x) { factor } else { 1.0 }))
    };
    let maps = [(None, 1.0), (band(3.0), 1.0), (None, 2.0)];
    for (exponent, erodibility) in [(0.7, 0.02), (1.0, 0.04), (2.0, 0.5)] {
        for (hardness, rain) in maps.clone() {
            let inputs = Inputs {
                hardness: hardness.clone(),
                rain: Some(Raster::filled(200, 1, rain)),
                ..Inputs::default()
            };
            let knobs = format!(
                "passes=12000 uplift_m=0.5 erodibility={erodibility} slope_exponent={exponent} rock.slope=10"
            );
            let region = erode(&river(&knobs, |x| x * 0.01, inputs));
            for x in 1..200 {
                let hard = hardness.as_ref().map_or(1.0, |map| map[(x, 0)]);
                let power = erodibility / f64::from(hard) * (f64::from(rain) * region.area_m2(x, 0)).sqrt();
                assert_near(
                    slope(&region, (x, 0)).unwrap(),
                    (0.5 / power).powf(1.0 / exponent),
                    0.03,
                    (exponent, hard, rain, x),
                );
            }
        }
    }
}

#[test]
fn a_delta_holds_the_coarse_share_of_what_its_river_wore_off() {
    let size = (120, 41);
    let coast = |x: f64, y: f64| {
        if x < 70.0 && y % 40.0 > 0.0 { -60.0 } else { 6.0 * (x - 69.0).max(1.0) + 2.0 * (y - 20.0).abs() }
    };
    let knobs = "passes=400 uplift_m=0 creep_m2=0 channel_ha=0 erodibility=0.02 sediment.share=0.25 sediment.slope=0.004 \
                 water.sea=true water.depressions=lakes region.outlet_edges=west";
    let request = job(size, knobs, ground(size, coast));
    let (region, budget) = budget_of(&request);
    let loose = region.sediment.as_ref().unwrap();
    let gained = |(x, y): (usize, usize)| region.height_m(x, y) - coast(x as f64, y as f64);
    let was_sea = |&(x, y): &(usize, usize)| coast(x as f64, y as f64) < 0.0;
    let delta: f64 = cells(&region).filter(was_sea).map(gained).sum();
    let land = || cells(&region).filter(|cell| !was_sea(cell));
    let on_land: f64 = land().map(|cell| fixed::to_metres(loose[cell])).sum();
    let worn_rock = on_land - land().map(gained).sum::<f64>();
    let in_transit = budget.in_transit as f64 / f64::from(fixed::UNITS_PER_M);
    assert_near(delta, 0.25 * worn_rock - on_land - in_transit, 0.02, "the delta");
    let new_land = cells(&region).filter(was_sea).filter(|&(x, y)| region.height_m(x, y) >= 0.0).count();
    assert!(new_land > 50 && delta > 0.8 * 0.25 * worn_rock, "{new_land} cells of {delta} m");
}

#[test]
fn a_canyon_builds_a_round_fan_out_from_its_mouth() {
    let size = (101, 100);
    let ground = ground(size, |x, y| {
        0.1 * (100.0 - y) + if y < 50.0 { 4.0 * (50.0 - y + (x - 50.0).abs()) } else { 0.0 }
    });
    // The range's front stands, so that all its sediment comes by the canyon.
    let hardness =
        Raster::from_fn(
            101,
            100,
            |x, y| if (44..50).contains(&y) && x.abs_diff(50) > 1 { 60.0 } else { 1.0 },
        );
    let uplift = Raster::from_fn(101, 100, |_, y| f32::from(y < 50));
    let knobs = "passes=120 uplift_m=1 erodibility=0.03 channel_ha=0 creep_m2=0 wander=0.8 region.outlet_edges=south \
                 sediment.share=0.05 sediment.slope=0.1 sediment.concavity=0.1 sediment.fan_slope=0.1";
    let region =
        erode(&job(size, knobs, Inputs { uplift: Some(uplift), hardness: Some(hardness), ..ground }));
    let depth = |cell| fixed::to_metres(region.sediment.as_ref().unwrap()[cell]);
    let (apex, arc, beyond) = (
        depth((50, 51)),
        [(44, 56), (50, 58), (56, 56)].map(depth),
        [(15, 56), (50, 85), (85, 56)].map(depth),
    );
    assert!(arc.iter().all(|depth| (0.25 * apex..0.75 * apex).contains(depth)), "{apex}, {arc:?}");
    assert!(apex > 20.0 && beyond.iter().all(|&depth| depth < 0.05 * apex), "{apex}, {beyond:?}");
}

#[test]
fn a_failing_cone_comes_to_rest_round_and_at_its_rocks_slope() {
    let (size, from_middle) = ((81, 81), |x: f64, y: f64| libm::hypot(x - 40.0, y - 40.0));
    for (hardness, stands) in [(1.0, 0.5), (4.0, 1.0)] {
        let tower = ground(size, |x, y| if from_middle(x, y) < 35.0 { 3000.0 } else { 0.0 });
        let inputs = Inputs { hardness: Some(Raster::filled(81, 81, hardness)), ..tower };
        let region =
            erode(&job(size, "passes=900 uplift_m=0 erodibility=0 creep_m2=0 rock.slope=0.5", inputs));
        for (x, y) in cells(&region).filter(|&(x, y)| (14.0..22.0).contains(&from_middle(x as f64, y as f64)))
        {
            assert_near(
                region.height_m(x, y),
                stands * 33.0 * (35.3 - from_middle(x as f64, y as f64)),
                0.06,
                (x, y),
            );
        }
    }
}

/// A straight V-shaped valley that drains west, with its river in row 30.
fn valley(knobs: &str) -> Region {
    let size = (160, 61);
    let inputs = Inputs {
        outlets: one_outlet(size, (0, 30)),
        ..ground(size, |x, y| 1.0 * x + 20.0 * (y - 30.0).abs())
    };
    erode(&job(size, &format!("passes=150 uplift_m=0 creep_m2=0 channel_ha=20 {knobs}"), inputs))
}

#[test]
fn a_valley_floor_widens_downstream_and_has_a_channel() {
    let region = valley("floors.width_m=200 floors.channel_m=2 erodibility=0.3");
    let width = |x| (0..61).filter(|&y| region.height_m(x, y) < region.height_m(x, 30) + 10.0).count();
    assert!(width(20) >= width(130) + 4 && width(130) > 3, "{} and {}", width(20), width(130));
    assert!((0..61).all(|y| y == 30 || region.height_m(20, y) > region.height_m(20, 30) + 1.0));
}

#[test]
fn a_glacier_cuts_a_u_and_a_basin_below_the_sea_of_its_outlet() {
    let knobs = "erodibility=0 water.depressions=lakes ice.erodibility=0.002 ice.snowline_m=100 ice.scour_m=1.5 ice.basin_m=50";
    let region = valley(knobs);
    let above_bed = |away: usize| region.height_m(40, 30 + away) - region.height_m(40, 30);
    assert!(above_bed(4) < 0.25 * above_bed(12), "{} and {}", above_bed(4), above_bed(12));
    assert!(region.height_m(40, 30) < -30.0 && region.water.unwrap()[(40, 30)] > 0);
}

#[test]
fn the_lee_of_a_range_is_dry_whichever_way_the_wind_blows() {
    let size = (101, 101);
    let dome = ground(size, |x, y| 2000.0 - 28.0 * libm::hypot(x - 50.0, y - 50.0));
    let sides = [(0, (50, 30), (50, 70)), (90, (70, 50), (30, 50)), (225, (35, 65), (65, 35))];
    for (bearing, windward, lee) in sides {
        let region = erode(&job(
            size,
            &format!("passes=0 cell_m=250 rain.wind=1 rain.wind_from_deg={bearing}"),
            dome.clone(),
        ));
        let rain = |(x, y)| f64::from(region.runoff.as_ref().unwrap()[(x, y)]) / region.area_m2(x, y);
        assert!(rain(windward) > 3.0 * rain(lee), "{bearing}: {} and {}", rain(windward), rain(lee));
    }
}

#[test]
fn an_inflow_crosses_the_region_with_its_whole_area() {
    let region = erode(&job((60, 50), "passes=5 rain.inflow_km2=400 region.edges=inland", Inputs::default()));
    let carries = |&cell: &(usize, usize)| region.runoff.as_ref().unwrap()[cell] >= 4e8;
    assert!((0..60).all(|x| (0..50).any(|y| carries(&(x, y)))));
}

#[test]
fn an_era_is_a_repaint_at_its_pass() {
    let changed = "uplift_m=1 floors.width_m=90";
    let with_era = mountains(
        (41, 35),
        "passes=10 floors.width_m=30 era.late.from=0.6 era.late.erosion.uplift_m=1 era.late.floors.width_m=90",
    );
    let mut run = CpuRun::new(&mountains((41, 35), "floors.width_m=30").model().unwrap()).unwrap();
    run.advance(6).unwrap();
    run.repaint(&mountains((41, 35), changed).model().unwrap()).unwrap();
    run.advance(4).unwrap();
    assert!(run.finish().unwrap() == erode(&with_era));
}

#[test]
fn a_wrapped_run_shifted_by_half_is_the_same_land() {
    let (size, turn) = ((64, 96), std::f64::consts::TAU);
    let height = |x: f64, y: f64| {
        let (x, y) = (x.rem_euclid(64.0), y.rem_euclid(96.0));
        let rough = random::signed_unit(random::hash_cell(1, x as i32, y as i32));
        let from_sink =
            libm::hypot(libm::sin((x - 9.0) / 128.0 * turn), libm::sin((y - 20.0) / 192.0 * turn));
        900.0 * from_sink + 2.0 * rough
    };
    let knobs = "passes=12 uplift_m=3 channel_ha=0 creep_m2=150 region.edges=wrap floors.width_m=60 rock.slope=0.7 \
                 ice.erodibility=0.02 ice.snowline_m=800";
    let [plain, shifted] = [(0.0, 0.0), (32.0, 48.0)]
        .map(|(east, south)| erode(&job(size, knobs, ground(size, |x, y| height(x + east, y + south)))));
    for (x, y) in cells(&plain) {
        let there = ((x + 32) % 64, (y + 48) % 96);
        // A flood's steps are hashed from a cell's place, and differ by up to 31 units.
        assert!((shifted.heights[(x, y)] - plain.heights[there]).abs() < 2000, "{x}, {y}");
    }
}

#[test]
fn going_on_from_a_run_with_a_history_gives_the_unbroken_run() {
    let all = FEATURES.map(|(_, knobs)| knobs).join(" ");
    let [first, mut second, whole] =
        [6, 4, 10].map(|passes| mountains((41, 35), &format!("{all} passes={passes}")));
    let region = erode(&first);
    let mut changed = second.clone();
    second.go_on_from(&first, &region).unwrap();
    assert!(erode(&second) == erode(&whole));
    changed.settings.erosion.uplift_m = 0.0;
    changed.go_on_from(&first, &region).unwrap();
    assert_eq!(Arc::unwrap_or_clone(changed.inputs).heights.map(|heights| heights.size()), Some((41, 35)));
}
