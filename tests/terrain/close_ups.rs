//! Windows of detail, and the ground cover on them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quell::erosion::Inputs;
use quell::fixed::{self, NODATA};
use quell::layers::cover::{Cover, Covered, Layer};
use quell::layers::detail::{Detail, Relief};
use quell::settings::PRESETS;
use quell::{Raster, Settings, Window};

use crate::{cells, eroded, mean, preset, quantile};

fn detail_of(settings: &Settings, inputs: &Inputs) -> Detail {
    Detail::new(5, settings, inputs, &eroded(5, settings, inputs)).unwrap()
}

/// The detail of ground that no pass changes, on 30 m cells.
fn of_formula(side: usize, knobs: &str, height_m: impl Fn(f64, f64) -> f64 + Sync) -> (Settings, Detail) {
    let mut settings = Settings::default();
    settings.apply_toml(&format!("erosion.passes = 0\nregion.cell_m = 30\n{knobs}")).unwrap();
    let heights =
        Raster::from_fn(side, side, |x, y| fixed::or_nodata(height_m(30.0 * x as f64, 30.0 * y as f64)));
    let detail = detail_of(&settings, &Inputs { heights: Some(heights), ..Inputs::default() });
    (settings, detail)
}

fn whole(detail: &Detail, level: u32) -> Relief {
    detail.relief(level, Window::whole(detail.size(level))).unwrap()
}

fn slopes(relief: &Relief) -> impl Iterator<Item = f64> {
    relief.rises.cells().iter().map(|rise| rise.length().into())
}

fn share(covered: &Covered, layer: Layer) -> f64 {
    mean(covered.weights(layer).cells().iter().map(|&weight| f64::from(weight) / 255.0))
}

#[test]
fn any_window_has_the_bits_that_it_has_in_the_whole() {
    for name in ["island", "canyon", "marsh"] {
        let settings = preset(name, 48, 40);
        let (detail, cover) = (detail_of(&settings, &Inputs::default()), Cover::new(5, &settings));
        for level in [0, 1, 4] {
            let (all, (width, height)) = (whole(&detail, level), detail.size(level));
            let (heights, covered) =
                (detail.heights(level, Window::whole((width, height))).unwrap(), cover.over(&all));
            for (x, y, columns, rows) in
                [(0, 0, 1, 1), (width / 3, height / 2 + 1, 23, 17), (width - 9, height - 30, 9, 30)]
            {
                let window = Window { x: x as i32, y: y as i32, width: columns, height: rows };
                let (part, part_heights) =
                    (detail.relief(level, window).unwrap(), detail.heights(level, window).unwrap());
                let part_covered = cover.over(&part);
                for (i, j) in cells(window.size()) {
                    let (here, there) = ((i, j), (x + i, y + j));
                    assert_eq!(part_heights[here], heights[there], "{name}, level {level}, {there:?}");
                    assert_eq!((part.rises[here], part.water[here]), (all.rises[there], all.water[there]));
                    assert_eq!(part_covered.colours[here], covered.colours[there]);
                }
            }
        }
    }
}

#[test]
fn windows_past_65536_cells_agree_where_they_overlap() {
    let detail = detail_of(&preset("alpine", 48, 40), &Inputs::default());
    let at = |x, y| detail.heights(12, Window { x, y, width: 40, height: 40 }).unwrap();
    let (one, other) = (at(100_001, 90_000), at(100_014, 89_989));
    assert!(cells((27, 29)).all(|(x, y)| one[(x + 13, y)] == other[(x, y + 11)]));
    assert!(one.cells().iter().any(|&height| height != one[(0, 0)]));
    assert!(at(-40, 0).cells().iter().all(|&height| height == NODATA));
    assert!(detail.heights(13, Window::whole((1, 1))).unwrap_err().to_string().contains("0 to 12"));
}

#[test]
fn detail_raises_no_presets_median_slope_by_over_four_degrees() {
    for name in PRESETS.iter().map(|preset| preset.name).filter(|name| !["sketch", "weather"].contains(name))
    {
        let detail = detail_of(&preset(name, 128, 128), &Inputs::default());
        let [before, after] =
            [0, 3].map(|level| quantile(slopes(&whole(&detail, level)), 0.5).atan().to_degrees());
        assert!(after - before < 4.0, "{name}: from {before}° to {after}°");
    }
}

#[test]
fn each_knob_of_character_roughens_its_own_ground() {
    let roughness = |slope: f64, knobs: &str| {
        let relief =
            whole(&of_formula(24, &format!("detail.channel_ha = 1e6\n{knobs}"), |x, _| slope * x).1, 3);
        mean(cells((128, 128)).map(|(x, y)| {
            f64::from((relief.rises[(x + 32, y + 32)] - glam::Vec2::X * slope as f32).length())
        })) / slope
    };
    assert!(roughness(1.2, "detail.strength = 0") < 0.01);
    assert!(roughness(0.3, "detail.gullies = 2") > 1.5 * roughness(0.3, "detail.gullies = 0"));
    assert!(roughness(0.3, "") > 1.3 * roughness(0.3, "detail.gully_slope = 1"));
    for knob in ["crags", "ledges"] {
        let with = |slope, value: u32| roughness(slope, &format!("detail.{knob} = {value}"));
        assert!(with(1.2, 2) > 1.1 * with(1.2, 0), "{knob} on a cliff");
        assert!((with(0.2, 2) / with(0.2, 0) - 1.0).abs() < 0.001, "{knob} on a gentle slope");
    }
}

#[test]
fn sediment_stays_smoother_than_rock_of_the_same_slope() {
    let mut settings = Settings::default();
    settings.apply_toml("erosion.passes = 0\ndetail.channel_ha = 1e6").unwrap();
    let inputs =
        Inputs { heights: Some(Raster::from_fn(32, 32, |x, _| (x as i32 * 18) << 16)), ..Inputs::default() };
    let mut region = (*eroded(5, &settings, &inputs)).clone();
    region.sediment = Some(Raster::from_fn(32, 32, |_, y| if y < 16 { 10 << 16 } else { 0 }));
    let relief = whole(&Detail::new(5, &settings, &inputs, &region).unwrap(), 3);
    let bumps = |top: usize| {
        mean(cells((200, 90)).map(|(x, y)| {
            f64::from(relief.rises[(x + 24, y + top)].distance(relief.rises[(x + 24, y + top + 1)]))
        }))
    };
    assert!(bumps(20) < 0.4 * bumps(150), "{} and {}", bumps(20), bumps(150));
}

#[test]
fn standing_water_keeps_its_levels() {
    for name in ["island", "marsh", "highlands"] {
        let settings = preset(name, 96, 96);
        let region = eroded(5, &settings, &Inputs::default());
        let depths = region.water.as_ref().unwrap();
        let mut levels_m = Vec::from_iter(
            cells((96, 96))
                .filter(|&cell| depths[cell] > 0)
                .map(|cell| fixed::to_metres(region.heights[cell] + depths[cell])),
        );
        let coarse_share = levels_m.len() as f64 / (96.0 * 96.0);
        levels_m.dedup();
        let mut without_rivers = settings.clone();
        without_rivers.detail.channel_ha = 1e6;
        let relief = whole(&Detail::new(5, &without_rivers, &Inputs::default(), &region).unwrap(), 2);
        let wet = Vec::from_iter(cells((384, 384)).filter(|&cell| relief.water[cell].share > 127));
        for &cell in &wet {
            let level_m = f64::from(relief.heights_m[cell] + relief.water[cell].depth_m);
            assert!(
                levels_m.iter().any(|known_m| (known_m - level_m).abs() < 1e-3),
                "{name}: {level_m} m at {cell:?}"
            );
        }
        let ratio = wet.len() as f64 / (384.0 * 384.0) / coarse_share;
        assert!((0.85..1.25).contains(&ratio), "{name}: {ratio} times as much water");
    }
}

#[test]
fn cover_goes_by_height_in_metres_whatever_the_summit() {
    let knobs = "cover.snowline_m = 1500\ncover.treeline_m = 600\ncover.forest = 1";
    let covered = |summit_m: f64| {
        let spike = |x: f64, y: f64| if (x, y) == (150.0, 4500.0) { summit_m } else { 0.0 };
        let (settings, detail) = of_formula(160, knobs, |x, y| 0.5 * x + spike(x, y));
        let band = |x| {
            Cover::new(5, &settings)
                .over(&detail.relief(1, Window { x, y: 20, width: 20, height: 150 }).unwrap())
        };
        [20, 110, 280].map(band)
    };
    let [low, middle, high] = covered(0.0);
    assert!(share(&low, Layer::Forest) > 0.8 && share(&low, Layer::Snow) == 0.0);
    assert!(share(&middle, Layer::Forest) == 0.0 && share(&middle, Layer::Grass) > 0.4);
    assert!(share(&high, Layer::Snow) > 0.95);
    assert!(covered(5000.0) == [low, middle, high]);
}

#[test]
fn each_layer_is_where_its_rule_says() {
    let of = |knobs: &str, slope: f64| {
        let (settings, detail) = of_formula(48, knobs, |x, _| slope * x);
        Cover::new(5, &settings).over(&whole(&detail, 1))
    };
    assert!(share(&of("", 1.5), Layer::Rock) > 0.7 && share(&of("", 0.2), Layer::Rock) == 0.0);
    assert!(share(&of("cover.moisture = 0\ncover.forest = 0", 0.2), Layer::Soil) > 0.9);
    assert!(share(&of("cover.moisture = 1\ncover.forest = 0", 0.002), Layer::Wetland) > 0.5);
    assert!(share(&of("cover.treeline_m = -2000", 0.3), Layer::Scree) > 0.9);

    let settings = preset("island", 96, 96);
    let relief = whole(&detail_of(&settings, &Inputs::default()), 2);
    let (cover, is_wet) = (Cover::new(5, &settings), |cell| relief.water[cell].share > 0);
    let covered = cover.over(&relief);
    let beach = cells((384, 384))
        .filter(|&cell| (0.0..0.7).contains(&relief.heights_m[cell]) && relief.rises[cell].length() < 0.15);
    assert!(mean(beach.map(|cell| covered.weights(Layer::Sand)[cell].into())) > 200.0);
    let trees = cover.trees(&relief, &covered);
    let under = |point: glam::DVec2| (point / relief.cell_m()).as_usizevec2().into();
    assert!(trees.len() > 1000 && !trees.iter().any(|tree| is_wet(under(tree.point))));
    assert!(mean(trees.iter().map(|tree| covered.weights(Layer::Forest)[under(tree.point)].into())) > 200.0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

    #[test]
    fn any_ground_and_knobs_stay_in_range_with_weights_that_sum_to_255(
        key: u32,
        (width, height) in (1..20usize, 1..20usize),
        cell_m in prop_oneof![Just(0.05), Just(30.0), Just(5000.0)],
        span in prop_oneof![Just(1), Just(1 << 22), Just(fixed::LIMIT - (1 << 16))],
        level in 0..=12u32,
    ) {
        let bits = |purpose, x: usize, y: usize| quell::random::hash_cell(quell::random::hash(key, purpose), x as i32, y as i32);
        let mut settings = Settings::preset("weather").unwrap();
        (settings.erosion.passes, settings.region.cell_m, settings.water.least_lake_cells) = (0, cell_m, 1);
        for (number, knob) in quell::settings::knobs().filter(|knob| knob.is_for_looks()).enumerate() {
            match bits(0, number, 0) % 3 {
                0 => {}
                end => knob.set(&mut settings, [knob.min, knob.max][end as usize - 1]).unwrap(),
            }
        }
        let is_gap = |x, y| bits(1, x, y) % 16 == 0 && x + y > 0;
        let heights = Raster::from_fn(width, height, |x, y| if is_gap(x, y) { NODATA } else { bits(2, x, y) as i32 % span });
        let detail = detail_of(&settings, &Inputs { heights: Some(heights), ..Inputs::default() });
        let [x, y] = [(3, width), (4, height)].map(|(purpose, side)| (bits(purpose, 0, 0) as usize % (side << level)) as i32 - 8);
        let relief = detail.relief(level, Window { x, y, width: 24, height: 24 }).unwrap();
        let (covered, [low_m, high_m]) = (Cover::new(5, &settings).over(&relief), detail.range_m().map(|it| it as f32));
        for cell in cells((24, 24)) {
            prop_assert!(relief.heights_m[cell].is_nan() || (low_m..=high_m).contains(&relief.heights_m[cell]));
            prop_assert_eq!(Layer::ALL.map(|layer| u32::from(covered.weights(layer)[cell])).iter().sum::<u32>(), 255);
        }
    }
}
