//! Detail on regions.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quell::erosion::flow::OUTLET;
use quell::erosion::{Inputs, Region};
use quell::fixed::{LIMIT, NODATA};
use quell::layers::detail;
use quell::{Raster, Settings, random};

use crate::{cells, erode, eroded, first_release, mean, preset, slopes};

/// A region before and after detail.
fn detailed(settings: &Settings, inputs: &Inputs, levels: u32) -> (Arc<Region>, Arc<Region>) {
    let coarse = eroded(5, settings, inputs);
    let fine = detail::region(5, settings, inputs, &coarse, levels, &mut erode).unwrap();
    (coarse, fine)
}

/// Settings that leave given heights as they are.
fn unworn() -> Settings {
    let mut settings = Settings::default();
    settings.erosion.passes = 0;
    settings
}

fn given(heights: Raster<i32>) -> Inputs {
    Inputs { heights: Some(heights), ..Inputs::default() }
}

/// A cone with a slope of 0.3 on 33 m cells.
fn cone(side: usize) -> Raster<i32> {
    let from_middle = |at: usize| at as f64 - (side - 1) as f64 / 2.0;
    Raster::from_fn(side, side, |x, y| (-650_000.0 * from_middle(x).hypot(from_middle(y))) as i32)
}

/// How far a cell lies below the mean of its four neighbours, in metres.
fn hollow_m(region: &Region, (x, y): (usize, usize)) -> f64 {
    let sides = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
    mean(sides.map(|(x, y)| region.height_m(x, y))) - region.height_m(x, y)
}

fn inner(region: &Region) -> impl Iterator<Item = (usize, usize)> + use<> {
    cells((region.heights.width() - 16, region.heights.height() - 16)).map(|(x, y)| (x + 8, y + 8))
}

#[test]
fn detail_keeps_the_previews_heights_and_valleys() {
    for name in ["kansas", "badlands", "alpine", "island"] {
        let (coarse, fine) = detailed(&preset(name, 90, 70), &Inputs::default(), 3);
        assert_eq!((fine.heights.size(), fine.cell_m), ((720, 560), coarse.cell_m / 8.0));
        let off_m = mean(cells((90, 70)).map(|(x, y)| {
            (mean(cells((8, 8)).map(|(i, j)| fine.height_m(8 * x + i, 8 * y + j))) - coarse.height_m(x, y))
                .abs()
        }));
        let step_m = mean(slopes(&coarse)) * coarse.cell_m;
        assert!(off_m < 0.6 * step_m, "{name}: {off_m} m off, where a cell drops {step_m} m");

        // An inland region's own areas include ground beyond its border.
        let mut areas = Raster::filled(90, 70, 0);
        for cell in cells((90, 70)) {
            std::iter::successors(Some(cell), |&(x, y)| coarse.receiver(x, y))
                .for_each(|below| areas[below] += 1);
        }
        let rivers = cells((90, 70)).filter(|&cell| areas[cell] >= 100);
        let kept = mean(rivers.map(|(x, y)| {
            let near = cells((24, 24))
                .map(|(i, j)| *fine.areas.clamped((8 * x + i) as isize - 8, (8 * y + j) as isize - 8));
            f64::from(near.max().unwrap() >= 32 * areas[(x, y)])
        }));
        assert!(kept > 0.97, "{name}: {kept} of the rivers kept");
    }
}

#[test]
fn a_smooth_cone_gains_ravines_that_favour_no_direction_and_no_cell() {
    // Gullies everywhere, so that no sector is rougher for its patches.
    let mut settings = unworn();
    settings.detail.gullies = 2.0;
    let (_, fine) = detailed(&settings, &given(cone(96)), 3);
    let roughness = |keep: &dyn Fn((usize, usize)) -> bool| {
        mean(inner(&fine).filter(|&cell| keep(cell)).map(|cell| hollow_m(&fine, cell).abs()))
    };
    let all_m = roughness(&|_| true);
    assert!(all_m > 0.05, "a blur: {all_m} m");
    let streams = inner(&fine).filter(|&cell| fine.areas[cell] > 500);
    let depth = mean(streams.map(|cell| hollow_m(&fine, cell))) / all_m;
    assert!(depth > 2.0, "streams lie in ravines: {depth}");
    for phase in 0..8 {
        let share = roughness(&|(x, _)| x % 8 == phase) / all_m;
        assert!((0.9..1.1).contains(&share), "column {phase} of each coarse cell: {share}");
    }
    for sector in 0..4 {
        let sector_of = |(x, y): (usize, usize)| {
            let (across, down) = ((x as f64 - 383.5).abs(), (y as f64 - 383.5).abs());
            (across.min(down).atan2(across.max(down)).to_degrees() / 11.26) as usize
        };
        let share = roughness(&|cell| sector_of(cell) == sector) / all_m;
        assert!((0.8..1.2).contains(&share), "sector {sector} from the axes: {share}");
    }
}

#[test]
fn hard_rock_gets_shallower_ravines() {
    let hardness = Some(Raster::from_fn(64, 64, |x, _| if x < 32 { 20.0 } else { 1.0 }));
    let (_, fine) = detailed(&unworn(), &Inputs { hardness, ..given(cone(64)) }, 2);
    let depth_m = |hard: bool| {
        let streams = inner(&fine).filter(|&cell| (cell.0 < 128) == hard && fine.areas[cell] > 200);
        mean(streams.map(|cell| hollow_m(&fine, cell)))
    };
    assert!(depth_m(true) < 0.6 * depth_m(false), "{} m and {} m", depth_m(true), depth_m(false));
}

#[test]
fn a_lake_stays_level_and_keeps_its_size() {
    let lake = Raster::from_fn(50, 50, |x, y| x.abs_diff(25).pow(2) + y.abs_diff(22).pow(2) < 100);
    let heights = Raster::from_fn(50, 50, |x, y| (400 + if lake[(x, y)] { 0 } else { 5 + x as i32 }) << 16);
    let (coarse, fine) = detailed(&unworn(), &Inputs { outlets: Some(lake), ..given(heights) }, 3);
    let share = |region: &Region| mean(region.sea().cells().iter().map(|&wet| f64::from(wet)));
    assert!((share(&fine) / share(&coarse) - 1.0).abs() < 0.03);
    let sea = fine.sea();
    assert!(cells(sea.size()).all(|cell| sea[cell] == (fine.heights[cell] == 400 << 16)));
}

#[test]
fn no_levels_change_nothing_and_too_many_are_refused_before_any_work() {
    let (coarse, same) = detailed(&preset("kansas", 40, 30), &Inputs::default(), 0);
    assert!(coarse == same);
    for levels in [9, u32::MAX] {
        let (settings, inputs) = (preset("kansas", 40, 30), Inputs::default());
        let error =
            detail::region(5, &settings, &inputs, &coarse, levels, &mut |_| unreachable!()).unwrap_err();
        assert!(error.to_string().ends_with("the most that fits is 8"), "{error}");
    }
}

#[test]
fn the_start_and_detail_have_the_same_bits_on_any_machine_and_thread_count() {
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut settings = first_release("island");
        (settings.region.width, settings.region.height) = (150, 130);
        (settings.region.rock_contrast, settings.region.scarp_m, settings.erosion.passes) = (2.0, 40.0, 5);
        let (_, fine) = pool.install(|| detailed(&settings, &Inputs::default(), 2));
        assert_eq!(fine.checksum(), "91c4b4fab7c7d163");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_outline_and_outlets_keep_their_nodata_and_drain(
        key: u32,
        (width, height) in (1..14usize, 1..14usize),
        gaps in 0..4u32,
        masked in prop::option::of(0..8u32),
        span in prop_oneof![Just(1), Just(1 << 20), Just(LIMIT - (1 << 16))],
    ) {
        let bits = |purpose, x: usize, y: usize| random::hash_cell(random::hash(key, purpose), x as i32, y as i32);
        let first = |x, y| (x, y) == (width / 2, height / 2);
        let heights = Raster::from_fn(width, height, |x, y| {
            if bits(0, x, y) % 16 < gaps && !first(x, y) { NODATA } else { bits(1, x, y) as i32 % span }
        });
        let outlets = masked.map(|share| Raster::from_fn(width, height, |x, y| bits(2, x, y) % 16 < share || first(x, y)));
        let (coarse, fine) = detailed(&unworn(), &Inputs { outlets, ..given(heights) }, 2);
        for (x, y) in cells(fine.heights.size()) {
            let outside = coarse.heights[(x / 4, y / 4)] == NODATA;
            prop_assert_eq!(fine.heights[(x, y)] == NODATA, outside);
            let falls = fine.receiver(x, y).is_some_and(|below| fine.heights[below] < fine.heights[(x, y)]);
            prop_assert!(outside || falls || fine.receivers[(x, y)] == OUTLET);
        }
        prop_assert!(coarse.sea().cells().contains(&true) || !fine.sea().cells().contains(&true));
    }
}
