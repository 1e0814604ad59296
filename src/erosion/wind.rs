//! Rain that a wind brings: it falls where the wind climbs, and little is left beyond a range.
//!
//! The air's moisture is exp(−lift / `rain.rainout_m`), where the lift is the highest ground that it has crossed,
//! which it slowly forgets. It is worked out on blocks of cells, from the ground as it stands every few passes.

use super::Model;
use crate::Raster;
use crate::fixed::{self, NODATA};

/// The side of a block, and the most blocks along a side of the region.
const BLOCK_M: f64 = 500.0;
const MOST_BLOCKS: usize = 256;

/// How fast the air forgets its lift as it moves on, in metres a metre.
const RECOVERY: f64 = 0.02;

/// How many times more rain falls on a windward slope of 1 than on the level.
const UPSLOPE: f64 = 8.0;

/// The most rain, as a multiple of the mean.
const MOST_RAIN: f32 = 8.0;

/// Each cell's rain, as a factor with a mean of about 1.
pub(super) fn rain(model: &Model, ground: &Raster<i32>) -> Raster<f32> {
    let (knobs, (width, height)) = (&model.plot.settings.rain, ground.size());
    let side = ((BLOCK_M / model.cell_m).round() as usize)
        .max(width.max(height).div_ceil(MOST_BLOCKS))
        .min(width.max(height));
    let floor_m = model.sea_level.map_or(f64::MIN, fixed::to_metres);
    let blocks = Raster::from_fn(width.div_ceil(side), height.div_ceil(side), |x, y| {
        let rows = (y * side..height.min((y + 1) * side))
            .map(|row| &ground.row(row)[x * side..width.min((x + 1) * side)]);
        let (sum, count) = rows
            .flatten()
            .filter(|&&cell| cell != NODATA)
            .fold((0, 0), |(sum, count), &cell| (sum + i64::from(cell), count + 1));
        (count > 0).then(|| fixed::to_metres((sum / count) as i32).max(floor_m))
    });
    let lowest_m = blocks.cells().iter().flatten().copied().fold(f64::MAX, f64::min);
    let heights_m = blocks.map(|block| block.map_or(0.0, |metres| metres - lowest_m));

    // One step upwind crosses a whole column or a whole row, which has been worked out before.
    let (sin, cos) = libm::sincos(knobs.wind_from_deg.to_radians());
    let (upwind, (columns, rows)) =
        ([sin, -cos].map(|part| part / sin.abs().max(cos.abs())), heights_m.size());
    let step_m = libm::hypot(upwind[0], upwind[1]) * side as f64 * model.cell_m;
    let mut order = Vec::from_iter((0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))));
    let lead = usize::from(cos.abs() > sin.abs());
    order.sort_by_key(|&(x, y)| [x, y][lead] as isize * -upwind[lead].signum() as isize);
    let (mut lifts_m, mut rain) = (heights_m.clone(), heights_m.clone());
    for (x, y) in order {
        let before = |metres: &Raster<f64>| {
            metres.linear(x as f64 + upwind[0], y as f64 + upwind[1], |&metres| metres)
        };
        let (here_m, lifted_m) = (heights_m[(x, y)], before(&lifts_m) - RECOVERY * step_m);
        lifts_m[(x, y)] = here_m.max(lifted_m);
        let climb = ((here_m - lifted_m.max(before(&heights_m))) / step_m).max(0.0);
        // Air that sinks beyond a crest warms, and holds its moisture.
        let sunk_m = lifts_m[(x, y)] - here_m;
        rain[(x, y)] = libm::exp(-(lifts_m[(x, y)] + sunk_m) / knobs.rainout_m) * (1.0 + UPSLOPE * climb);
    }
    let mean = (rain.cells().iter().sum::<f64>() / rain.cells().len() as f64).max(f64::MIN_POSITIVE);
    let at = |cell: usize| (cell as f64 + 0.5) / side as f64 - 0.5;
    Raster::from_fn(width, height, |x, y| {
        ((1.0 - knobs.wind + knobs.wind * rain.linear(at(x), at(y), |&rain| rain) / mean) as f32)
            .min(MOST_RAIN)
    })
}
