//! The generated ground, maps and sea.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quell::erosion::{Inputs, Model, Region};
use quell::settings::Edges;
use quell::{Raster, Settings, fixed, settings};

use crate::{cells, eroded, first_release, mean, preset, quantile};

/// The relief of windows of 1.0 × 1.15 km, clear of the edges by a board's margin.
fn window_reliefs_m(region: &Region) -> Vec<f64> {
    let corners = (12..109).step_by(8).flat_map(|left| (12..127).step_by(8).map(move |top| (left, top)));
    let relief = |(left, top)| {
        let heights = || cells((30, 35)).map(|(x, y)| region.height_m(left + x, top + y));
        heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min)
    };
    corners.map(relief).collect()
}

#[test]
fn default_regions_have_a_boards_relief_and_rivers_on_every_side() {
    for seed in 0..6 {
        let region = eroded(seed, &Settings::default(), &Inputs::default());
        let relief_m = quantile(window_reliefs_m(&region), 0.5);
        assert!((16.0..=26.0).contains(&relief_m), "seed {seed}: {relief_m} m");
        let (width, height) = region.heights.size();
        let sides = |(x, y)| [x == 0, x == width - 1, y == 0, y == height - 1];
        for side in 0..4 {
            let mouths = cells((width, height)).filter(|&cell| sides(cell)[side]);
            let largest_ha = mouths.map(|(x, y)| region.area_m2(x, y) / 1e4).fold(0.0, f64::max);
            assert!(largest_ha >= 80.0, "seed {seed}, side {side}: {largest_ha} ha");
        }
    }
}

#[test]
fn a_large_region_gathers_into_a_few_great_rivers() {
    let mut settings = preset("kansas", 768, 768);
    settings.erosion.passes = 0;
    let largest_eight = |inputs: &Inputs| {
        let region = eroded(1, &settings, inputs);
        let mouths = cells((768, 768)).filter(|&(x, y)| region.receiver(x, y).is_none());
        let mut areas: Vec<u32> = mouths.map(|cell| region.areas[cell]).collect();
        areas.sort_unstable();
        f64::from(areas.iter().rev().take(8).sum::<u32>()) / (768.0 * 768.0)
    };
    let pyramid = Raster::from_fn(768, 768, |x, y| {
        let rough = quell::random::hash_cell(1, x as i32, y as i32) >> 16;
        (x.min(y).min(767 - x).min(767 - y) as u32 * 4325 + rough) as i32
    });
    assert!(largest_eight(&Inputs { heights: Some(pyramid), ..Inputs::default() }) < 0.35);
    assert!(largest_eight(&Inputs::default()) > 0.45);
}

#[test]
fn the_start_rises_by_the_fall_on_average_and_stops_at_the_crest() {
    let mut settings = preset("kansas", 481, 481);
    (settings.region.rolling_m, settings.region.roughness_m) = (0.0, 0.0);
    let heights_m = |settings: &Settings| {
        let model = Model::new(3, settings, &Inputs::default()).unwrap();
        model.start().map(|&height| fixed::to_metres(height)).into_cells()
    };
    let pyramid_m = 0.002 * 33.0 * 480.0 / 6.0;
    assert!((mean(heights_m(&settings)) / pyramid_m - 1.0).abs() < 0.05);
    settings.region.crest_m = 5.0;
    assert!((4.5..=5.0).contains(&quantile(heights_m(&settings), 1.0)));
}

#[test]
fn ground_climbs_from_a_painted_outlet() {
    let outlets = Some(Raster::from_fn(200, 100, |x, y| (x, y) == (0, 50)));
    let model = Model::new(1, &preset("kansas", 200, 100), &Inputs { outlets, ..Inputs::default() }).unwrap();
    let column_m = |x| mean((0..100).map(|y| fixed::to_metres(model.start()[(x, y)])));
    assert_eq!(model.start()[(0, 50)], 0);
    assert!(column_m(199) > column_m(5) + 3.0);
}

#[test]
fn effective_maps_give_the_same_result_as_none() {
    for name in settings::PRESETS.iter().map(|preset| preset.name) {
        let settings = preset(name, 70, 60);
        let effective = Inputs::default().effective(4, &settings).unwrap();
        assert!(effective.uplift.is_some() && effective.hardness.is_some());
        // An inland region's gates lie in its margin.
        assert_eq!(
            effective.outlets.is_some(),
            settings.region.edges != Edges::Inland || settings.region.sea > 0.0,
            "{name}"
        );
        assert!(eroded(4, &settings, &effective) == eroded(4, &settings, &Inputs::default()), "{name}");
    }
}

#[test]
fn a_given_map_replaces_its_own_kind_only() {
    let mut settings = preset("island", 90, 80);
    settings.region.rock_contrast = 3.0;
    let generated = Inputs::default().effective(2, &settings).unwrap();
    let uplift = Some(Raster::filled(90, 80, 0.5));
    let mixed = Inputs { uplift: uplift.clone(), ..Inputs::default() }.effective(2, &settings).unwrap();
    assert!(generated.uplift != uplift && mixed == Inputs { uplift, ..generated });
}

#[test]
fn an_island_has_its_share_of_sea_all_round_and_below_zero() {
    for (seed, share) in [(1, 0.3), (2, 0.58), (3, 0.9)] {
        let mut settings = preset("island", 160, 120);
        (settings.region.sea, settings.erosion.passes) = (share, 10);
        let region = eroded(seed, &settings, &Inputs::default());
        let sea = region.sea();
        assert!((mean(sea.cells().iter().map(|&wet| f64::from(wet))) - share).abs() < 0.03);
        for (x, y) in cells(sea.size()) {
            assert!(sea[(x, y)] || (x % 159 != 0 && y % 119 != 0), "land on the border");
            assert!(!sea[(x, y)] || region.heights[(x, y)] < 0);
        }
    }
}

#[test]
fn borders_rims_and_given_heights_have_no_sea_but_a_masked_lake_does() {
    let heights = Raster::from_fn(40, 30, |x, y| if x + y < 12 { fixed::NODATA } else { (x as i32) << 16 });
    let mut inputs = Inputs { heights: Some(heights), ..Inputs::default() };
    let settings = first_release("island");
    assert!(!eroded(1, &settings, &inputs).sea().cells().contains(&true));
    inputs.outlets = Some(Raster::from_fn(40, 30, |x, y| x > 30 && (10..20).contains(&y)));
    assert_eq!(Some(eroded(1, &settings, &inputs).sea()), inputs.outlets);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_region_knobs_give_a_sound_start(
        seed in 0..1000u64,
        size in (3..70u32, 3..70u32),
        shares in prop::collection::vec(prop::option::of(prop_oneof![Just(0.0), Just(1.0), 0.0..1.0]), 30),
    ) {
        let mut settings = Settings::default();
        let knobs = settings::knobs().filter(|knob| knob.key.starts_with("region."));
        for (knob, share) in knobs.zip(shares) {
            let Some(share) = share else { continue };
            let value: f64 = knob.min * (1.0 - share) + knob.max * share;
            knob.set(&mut settings, if knob.kind == settings::Kind::Real { value } else { value.round() }).unwrap();
        }
        let side = |cells: u32| if settings.region.edges == Edges::Wrap { cells.next_multiple_of(32) } else { cells };
        (settings.region.width, settings.region.height, settings.erosion.creep_m2) = (side(size.0), side(size.1), 0.0);
        let model = Model::new(seed, &settings, &Inputs::default()).unwrap();
        let (margin, (width, height)) = (model.margin(), model.size());
        let start = Raster::from_fn(width - 2 * margin, height - 2 * margin, |x, y| model.start()[(x + margin, y + margin)]);
        // Given back as a user's rasters, they pass every check.
        let inputs = Inputs { heights: Some(start.clone()), ..Inputs::default().effective(seed, &settings).unwrap() };
        prop_assert!(Model::new(seed, &settings, &inputs).is_ok() && !start.cells().contains(&fixed::NODATA));
    }
}
