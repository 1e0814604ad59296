//! The `weather` preset keeps the shape of the ground that it is given, and erodes it.

use quell::erosion::{Inputs, Region};
use quell::pipeline::board::Board;
use quell::{Raster, Settings, fixed, random};

use crate::{eroded, quantile};

/// Ground of some cells a side, from a formula in metres.
fn formula(side: usize, metres: impl Fn(f64, f64) -> f64 + Sync) -> Raster<f64> {
    Raster::from_fn(side, side, |x, y| fixed::to_metres(fixed::or_nodata(metres(x as f64, y as f64))))
}

fn settings(cell_m: f64, knobs: &str) -> Settings {
    let mut settings = Settings::preset("weather").unwrap();
    settings.region.cell_m = cell_m;
    knobs.split_whitespace().for_each(|knob| settings.assign(knob).unwrap());
    settings
}

fn weathered(ground: &Raster<f64>, cell_m: f64, knobs: &str) -> (Region, Raster<f64>) {
    let inputs =
        Inputs { heights: Some(ground.map(|&metres| fixed::or_nodata(metres))), ..Inputs::default() };
    let region = Region::clone(&eroded(0, &settings(cell_m, knobs), &inputs));
    let heights_m = region.heights.map(|&height| fixed::to_metres(height));
    (region, heights_m)
}

/// Rough at every scale, as real ground is, and within about ±1.
fn fractal(x: f64, y: f64) -> f64 {
    (0..6)
        .map(|octave| {
            random::noise(octave, x / f64::from(64 >> octave), y / f64::from(64 >> octave))
                * 0.52f64.powi(octave as i32)
        })
        .sum()
}

fn cells(ground: &Raster<f64>) -> impl Iterator<Item = (usize, usize)> + use<> {
    let side = ground.width();
    (0..side * side).map(move |at| (at % side, at / side))
}

fn median_slope(ground: &Raster<f64>) -> f64 {
    let at = |x: usize, y: usize, dx, dy| ground.clamped(x as isize + dx, y as isize + dy);
    quantile(
        cells(ground)
            .map(|(x, y)| (at(x, y, 1, 0) - at(x, y, -1, 0)).hypot(at(x, y, 0, 1) - at(x, y, 0, -1))),
        0.5,
    )
}

/// The greatest mean change over any square of some cells a side.
fn broad_change(before: &Raster<f64>, after: &Raster<f64>, side: usize) -> f64 {
    let corners = cells(before).filter(|&(x, y)| x % 4 + y % 4 == 0 && x.max(y) + side <= before.width());
    let mean = |(x, y): (usize, usize)| {
        (0..side * side)
            .map(|at| (x + at % side, y + at / side))
            .map(|cell| after[cell] - before[cell])
            .sum::<f64>()
            / (side * side) as f64
    };
    corners.map(mean).fold(0.0, |most, change| most.max(change.abs()))
}

fn rms_change(before: &Raster<f64>, after: &Raster<f64>) -> f64 {
    (cells(before).map(|cell| (after[cell] - before[cell]).powi(2)).sum::<f64>()
        / before.cells().len() as f64)
        .sqrt()
}

#[test]
fn a_marsh_and_the_alps_keep_their_shape_and_get_ravines() {
    for (cell_m, relief_m) in [(1.0, 2.0), (30.0, 2000.0), (600.0, 400.0)] {
        let before = formula(128, |x, y| relief_m * (1.0 + 0.5 * fractal(x, y)));
        let (_, after) = weathered(&before, cell_m, "");
        assert!(broad_change(&before, &after, 16) < 0.01 * relief_m);
        assert!((0.8..1.4).contains(&(median_slope(&after) / median_slope(&before))));
        assert!(rms_change(&before, &after) > 0.004 * relief_m);
        let border_step =
            |ground: &Raster<f64>| (0..128).map(|y| (ground[(0, y)] - ground[(1, y)]).abs()).sum::<f64>();
        assert!(
            (0..128).all(|y| after[(0, y)] == before[(0, y)])
                && border_step(&after) < 1.1 * border_step(&before)
        );
    }
}

#[test]
fn strength_deepens_the_cut_and_keep_widens_it() {
    let before = formula(128, |x, y| 900.0 + 500.0 * fractal(x, y));
    let [weak, usual, strong, wide] =
        ["weather.strength=0.4", "", "weather.strength=2", "weather.keep_m=1500"]
            .map(|knobs| weathered(&before, 30.0, knobs).1);
    let [weak_m, usual_m, strong_m] = [&weak, &usual, &strong].map(|after| rms_change(&before, after));
    assert!(1.5 * weak_m < usual_m && 1.3 * usual_m < strong_m);
    assert!(broad_change(&before, &wide, 12) > 3.0 * broad_change(&before, &usual, 12));
}

/// A volcano with a crater 150 m deep and a pad at 320 m, on a plain that runs into the sea, in steps of some metres.
fn blockout(step_m: f64) -> Raster<f64> {
    formula(256, |x, y| {
        let (from_peak, from_pad) = (libm::hypot(x - 80.0, y - 80.0), libm::hypot(x - 195.0, y - 110.0));
        let volcano = (1100.0 - 14.0 * from_peak).min(750.0 + 0.75 * from_peak * from_peak);
        let metres = (130.0 - 0.6 * y).max(volcano).max((320.0 - 16.0 * (from_pad - 28.0)).min(320.0));
        (metres / step_m).round() * step_m
    })
}

#[test]
fn a_blockout_gets_wide_valleys_and_keeps_its_crater_pad_and_shore() {
    let results = [1e-3, 4.0].map(|step_m| {
        let before = blockout(step_m);
        assert!(weathered(&before, 16.0, "erosion.passes=0").1 == before);
        let (region, after) = weathered(&before, 16.0, "");
        let water = region.water.as_ref().unwrap();
        for cell @ (x, y) in cells(&before) {
            assert_eq!(water[cell] > 0 && y > 150, before[cell] <= 0.0, "{x}, {y}");
            let from_pad = libm::hypot(x as f64 - 195.0, y as f64 - 110.0);
            assert!(after[cell] == before[cell] || (before[cell] > 0.0 && from_pad > 28.0), "{x}, {y}");
        }
        let ring = |radius: f64| {
            (0..360)
                .map(move |degree| glam::DVec2::from_angle(f64::from(degree).to_radians()) * radius + 80.0)
        };
        let along =
            |radius| Vec::from_iter(ring(radius).map(|at| after.linear(at.x, at.y, |&metres| metres)));
        let rim_m = along(14.0).into_iter().fold(f64::MAX, f64::min);
        assert!(rim_m - after[(80, 80)] > 130.0, "the crater is {} m deep", rim_m - after[(80, 80)]);
        // Bark would be many shallow grooves. Valleys are deep, and there is room for few.
        let flank = along(40.0);
        let mean_m = flank.iter().sum::<f64>() / 360.0;
        let valleys = flank.array_windows().filter(|[a, b]| *a >= mean_m && *b < mean_m).count();
        let depth_m = quantile(flank.clone(), 0.9) - quantile(flank, 0.1);
        assert!(valleys < 30 && depth_m > 40.0, "{valleys} valleys, {depth_m} m deep");
        after
    });
    assert!(
        rms_change(&results[0], &results[1]) < 0.6 * rms_change(&blockout(1e-3), &results[0]),
        "the two should look alike"
    );
}

#[test]
fn the_all_but_level_floor_of_a_crater_grows_no_ridges() {
    let from_peak = |x: f64, y: f64| libm::hypot(x - 128.0, y - 128.0);
    let before = formula(256, |x, y| {
        let bowl = 750.0 - 0.1 * y + 0.7 * (from_peak(x, y) - 10.0).max(0.0).powi(2);
        (1200.0 - 12.0 * from_peak(x, y)).min(bowl).max(130.0 - 0.3 * y)
    });
    let (_, after) = weathered(&before, 16.0, "");
    assert!(
        cells(&before).all(|(x, y)| from_peak(x as f64, y as f64) > 10.0 || after[(x, y)] == before[(x, y)])
    );
}

#[test]
fn pinned_ground_gives_its_checksums() {
    let grounds = [formula(128, |x, y| 900.0 + 500.0 * fractal(x, y)), blockout(4.0), valley_with_a_lake()];
    assert_eq!(
        grounds.map(|ground| weathered(&ground, 16.0, "").0.checksum()),
        ["4e4a018c8812baff", "9218b14a002d3c81", "03def5adbc26390a"],
        "if this is meant, raise quell::GENERATOR"
    );
}

/// A valley in whole metres, with a lake stored as a flat at 300 m.
fn valley_with_a_lake() -> Raster<f64> {
    formula(160, |x, y| (318.0 - 0.25 * x + 1.6 * (y - 80.0).abs() + 14.0 * fractal(x, y)).round())
        .map(|&metres| metres.max(300.0))
}

#[test]
fn a_stored_lake_stays_level_and_boards_and_detail_keep_off_it() {
    let before = valley_with_a_lake();
    let (region, after) = weathered(&before, 30.0, "");
    let water = region.water.as_ref().unwrap();
    let wet = Vec::from_iter(cells(&before).filter(|&cell| water[cell] > 0));
    assert!(
        wet.len() > 800 && wet.iter().all(|&cell| before[cell] == 300.0 && after[cell] == 300.0),
        "{}",
        wet.len()
    );

    let settings = settings(30.0, "board.candidates=200");
    for candidate in quell::ground::rank_windows(&region, 0, &settings).unwrap() {
        let outline = candidate.window.outline_m(&settings);
        let is_inside = |point: glam::DVec2| {
            (0..4).all(|side| (outline[(side + 1) % 4] - outline[side]).perp_dot(point - outline[side]) > 0.0)
        };
        assert!(!wet.iter().any(|&(x, y)| is_inside(glam::dvec2(x as f64, y as f64) * 30.0)));
    }
    Board::from_region(&region, 0, &settings).unwrap();

    let erode = &mut |model: &_| Ok(quell::pipeline::Eroder::default().erode_model(model)?.region);
    let inputs = Inputs { heights: Some(region.heights.clone()), ..Inputs::default() };
    let fine = quell::layers::detail::region(0, &settings, &inputs, &region, 1, erode).unwrap();
    let beds = fine.heights.cells().iter().zip(fine.water.as_ref().unwrap().cells());
    let beds_m = Vec::from_iter(beds.filter(|(_, depth)| **depth > 0).map(|(&bed, _)| fixed::to_metres(bed)));
    assert!(
        beds_m.iter().all(|&bed_m| bed_m == 300.0)
            && (3.6..4.4).contains(&(beds_m.len() as f64 / wet.len() as f64))
    );
}

#[test]
fn the_terraces_of_whole_metres_are_neither_lakes_nor_pads() {
    let before = formula(128, |x, y| (100.0 + 0.09 * y + 0.02 * x).round());
    let (region, after) = weathered(&before, 30.0, "");
    assert!(region.water_depths().is_none());
    assert!(cells(&before).filter(|&cell| after[cell] == before[cell]).count() < 128 * 128 / 10);
}
