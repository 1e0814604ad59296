//! Level 0: a region's heights, and the traits of its land, read from its fields.

use glam::{DVec2, FloatExt};

use super::level::{BED_BITS, FLOW_DOUBLING, Level, byte, mixed, packed};
use crate::erosion::flow::STEPS;
use crate::erosion::{Inputs, Region};
use crate::fixed::{self, LIMIT, NODATA, UNITS_PER_M};
use crate::settings::Edges;
use crate::{Raster, Result, Settings, Window, random};

/// Sediment this deep hides the rock.
const BURIED_M: f32 = 3.0;

/// How steeply the partings dip in rock that has no beds. Level ones would make every ledge a contour line.
const PARTING_DIP: f64 = 0.3;

/// How many times the noise of the traits is doubled. Its widest patches are 2 to this power of cells across.
const OCTAVES: u32 = 5;

/// The level that the first doubling starts from. `heights` are the region's, as [`without_gaps`] gives them.
pub fn level(
    seed: u64,
    settings: &Settings,
    inputs: &Inputs,
    region: &Region,
    heights: Raster<i32>,
) -> Result<Level> {
    let (width, height) = heights.size();
    let wraps = settings.region.edges == Edges::Wrap;
    // A wrapped region may have its first column and row again at its end.
    let period = [width, height].map(|side| (side + if wraps { 0 } else { 31 }) >> OCTAVES << OCTAVES);
    let plane = Plane { size: [width, height], period, wraps };
    let noise = noise(random::key(seed, "traits"), period);
    let hardness = if region.rock.is_some() { None } else { inputs.hardness_map(seed, settings)? };
    let hardness = region.rock.as_ref().or(hardness.as_ref());
    let land = Raster::from_fn(width, height, |x, y| {
        let own = |map: &Raster<f32>| map[(x % map.width(), y % map.height())];
        let sediment_m =
            region.sediment.as_ref().map_or(0.0, |depths| depths[(x, y)] as f32 / UNITS_PER_M as f32);
        let is_wet = region.water.as_ref().is_some_and(|depths| depths[(x, y)] > 0);
        let loose =
            (sediment_m / BURIED_M).max(is_wet.into()).max(inputs.protection.as_ref().map_or(0.0, own));
        let hard = hardness.map_or(0.0, |map| log2(own(map)) / 1.5);
        packed([(255.0 * loose) as i32, (128.0 + 127.0 * hard) as i32, 0, 0])
            | noise[(x % period[0], y % period[1])] & 0xffff_0000
    });

    let heights_m = heights.par_map(|&height| height as f32 / UNITS_PER_M as f32);
    let cell_m = region.cell_m as f32;
    let flows = Raster::from_fn(width, height, |x, y| {
        let area_m2 =
            region.runoff.as_ref().map_or(region.areas[(x, y)] as f32 * cell_m * cell_m, |it| it[(x, y)]);
        log2(area_m2.max(0.1 * cell_m * cell_m) / cell_m)
    });
    let face = Raster::from_rows(width, height, |y, row| {
        let (flows, smooth_m) = (plane.blurred_row(&flows, y), plane.blurred_row(&heights_m, y));
        let sky = plane.sky_row(&heights_m, y, cell_m);
        for (x, word) in row.iter_mut().enumerate() {
            let hollow = 128.0 + 768.0 * (smooth_m[x] - heights_m[(x, y)]) / cell_m;
            let mottle = byte(noise[(x % period[0], y % period[1])], 0);
            *word = packed([
                (FLOW_DOUBLING * flows[x]) as i32,
                (hollow + 0.5) as i32,
                (255.0 * sky[x]) as i32,
                mottle,
            ]);
        }
    });

    let shifts_m = inputs.bed_shifts_m(seed, settings)?;
    let dip = DVec2::from_angle(3.0 * random::signed_unit(random::key(seed, "partings")))
        * PARTING_DIP
        * region.cell_m;
    let beds = Raster::from_fn(width, height, |x, y| {
        let shift_m = match &shifts_m {
            Some(shifts_m) => shifts_m[(x % shifts_m.width(), y % shifts_m.height())].into(),
            None if wraps => 0.0,
            None => dip.dot(DVec2::new(x as f64, y as f64)),
        };
        ((shift_m % 32_768.0) * f64::from(1 << BED_BITS)) as i32
    });
    Ok(Level { window: Window::whole((width, height)), heights, beds, traits: [land, face] })
}

/// A logarithm that is true to 0.01, and has the same bits everywhere.
#[inline(always)]
pub fn log2(value: f32) -> f32 {
    let bits = value.to_bits() as i32;
    let fraction = (bits & 0x7f_ffff) as f32 / 8_388_608.0;
    ((bits >> 23) - 127) as f32 + fraction + 0.346 * fraction * (1.0 - fraction)
}

/// Which cell stands beyond the border: the nearest, or on a wrapped region that of the far side.
struct Plane {
    size: [usize; 2],
    period: [usize; 2],
    wraps: bool,
}

impl Plane {
    fn index(&self, axis: usize, at: isize) -> usize {
        if self.wraps {
            at.rem_euclid(self.period[axis] as isize)
        } else {
            at.clamp(0, self.size[axis] as isize - 1)
        }
        .cast_unsigned()
    }

    /// Calls `add` with each cell of `sums` and the value some way from that cell of a row.
    fn add_row(
        &self,
        cells: &Raster<f32>,
        y: usize,
        (dx, dy): (isize, isize),
        sums: &mut [f32],
        add: impl Fn(&mut f32, f32),
    ) {
        let (row, edge) =
            (cells.row(self.index(1, y as isize + dy)), dx.unsigned_abs().min(sums.len().div_ceil(2)));
        let (first, inner) = (edge, sums.len().saturating_sub(2 * edge));
        if inner > 0 {
            let others = &row[first.wrapping_add_signed(dx)..];
            sums[first..][..inner].iter_mut().zip(others).for_each(|(sum, &other)| add(sum, other));
        }
        for x in (0..first).chain(first + inner..sums.len()) {
            add(&mut sums[x], row[self.index(0, x as isize + dx)]);
        }
    }

    fn blurred_row(&self, cells: &Raster<f32>, y: usize) -> Vec<f32> {
        let mut sums = Vec::from_iter(cells.row(y).iter().map(|own| own / 4.0));
        for (way, step) in STEPS.into_iter().enumerate() {
            let weight = if way < 4 { 0.125 } else { 0.0625 };
            self.add_row(cells, y, step, &mut sums, |sum, other| *sum += weight * other);
        }
        sums
    }

    /// The share of an even sky's light that reaches level ground, under the horizon in eight directions.
    fn sky_row(&self, heights_m: &Raster<f32>, y: usize, cell_m: f32) -> Vec<f32> {
        let own = heights_m.row(y);
        let (mut sky, mut horizon, mut others) =
            (vec![0.0; own.len()], vec![0.0; own.len()], vec![0.0; own.len()]);
        for (way, (dx, dy)) in STEPS.into_iter().enumerate() {
            horizon.fill(0.0_f32);
            for reach in [1, 3, 7, 16] {
                let per_m =
                    if way < 4 { 1.0 } else { std::f32::consts::FRAC_1_SQRT_2 } / (cell_m * reach as f32);
                self.add_row(heights_m, y, (dx * reach, dy * reach), &mut others, |slot, other| {
                    *slot = other
                });
                for (horizon, (other, own)) in horizon.iter_mut().zip(others.iter().zip(own)) {
                    *horizon = horizon.max((other - own) * per_m);
                }
            }
            sky.iter_mut().zip(&horizon).for_each(|(sky, rise)| *sky += 0.125 / (1.0 + rise * rise));
        }
        sky
    }
}

/// Four bytes of fractal noise about 128, which repeats with its size.
fn noise(key: u32, period: [usize; 2]) -> Raster<u32> {
    let mut noise = Raster::filled(period[0] >> OCTAVES, period[1] >> OCTAVES, 0x8080_8080);
    for octave in 0..OCTAVES {
        let ((width, height), key) = (noise.size(), random::hash(key, octave));
        let rough = Raster::from_fn(width, height, |x, y| {
            let (draw, word) = (random::hash_cell(key, x as i32, y as i32), noise[(x, y)]);
            packed([0, 1, 2, 3].map(|number| {
                let (kept, added) = if number < 2 { (256, 84 - 6 * octave as i32) } else { (225, 110) };
                128 + (((byte(word, number) - 128) * kept + (byte(draw, number) - 128) * added + 128) >> 8)
            }))
        });
        noise = Raster::from_fn(2 * width, 2 * height, |x, y| {
            let other = |at: usize, side: usize| (at / 2 + side - 1 + 2 * (at % 2)) % side;
            let along = |y: usize| mixed(rough[(x / 2, y)], rough[(other(x, width), y)], 64);
            mixed(along(y / 2), along(other(y, height)), 64)
        });
    }
    noise
}

/// A region's heights with something to go on in its nodata: that of the nearest cell, near enough.
pub fn without_gaps(heights: &Raster<i32>) -> Raster<i32> {
    if !heights.cells().contains(&NODATA) {
        return heights.clone();
    }
    if heights.cells().len() == 1 {
        return Raster::filled(1, 1, 0);
    }
    let halved = Raster::from_fn(heights.width().div_ceil(2), heights.height().div_ceil(2), |x, y| {
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(dx, dy)| *heights.clamped(2 * x as isize + dx, 2 * y as isize + dy));
        let known = || four.into_iter().filter(|&height| height != NODATA).map(i64::from);
        known().sum::<i64>().checked_div(known().count() as i64).map_or(NODATA, |mean| mean as i32)
    });
    let halved = without_gaps(&halved);
    Raster::from_fn(heights.width(), heights.height(), |x, y| match heights[(x, y)] {
        NODATA => halved.linear(x as f64 / 2.0 - 0.25, y as f64 / 2.0 - 0.25, |&height| height.into()) as i32,
        height => height,
    })
}

/// Fills the trench, a cell wide, that `floors.channel_m` cuts along each river. Detail gives the river a channel of its own.
pub fn fill_trenches(heights: &mut Raster<i32>, region: &Region, settings: &Settings, least_cells: u32) {
    if settings.floors.channel_m == 0.0 {
        return;
    }
    let deepest = fixed::or_nodata(8.0 * settings.floors.channel_m);
    let filled = Raster::from_fn(heights.width(), heights.height(), |x, y| {
        let (own, area) = (heights[(x, y)], region.areas[(x, y)]);
        let is_wet = region.water.as_ref().is_some_and(|depths| depths[(x, y)] > 0);
        let around = STEPS.iter().map(|(dx, dy)| (x as isize + dx, y as isize + dy));
        let banks = around.filter(|&(x, y)| *region.areas.clamped(x, y) < least_cells.min(area / 4));
        let lowest =
            banks.map(|(x, y)| *heights.clamped(x, y)).min().filter(|_| area >= least_cells && !is_wet);
        lowest.map_or(own, |bank| bank.clamp(own, own.saturating_add(deepest)))
    });
    *heights = filled;
}

/// A window of level 0. Past the border the ground goes on at its last slope, which eases off.
pub fn window_of(base: &Level, window: Window) -> Level {
    fn clamped<T: Copy>(cells: &Raster<T>, window: Window, beyond: impl Fn(isize, isize) -> T) -> Raster<T> {
        let mut kept = Vec::with_capacity(window.width * window.height);
        for y in (window.y as isize..).take(window.height) {
            let columns = (window.x as isize..).take(window.width);
            kept.extend(columns.map(|x| cells.get(x, y).copied().unwrap_or_else(|| beyond(x, y))));
        }
        Raster::new(window.width, window.height, kept)
    }
    let going_on = |x: isize, y: isize| {
        let last = DVec2::new(base.heights.width() as f64, base.heights.height() as f64) - 1.0;
        let at = DVec2::new(x as f64, y as f64);
        let edge = at.clamp(DVec2::ZERO, last);
        let inner = edge - (at - edge).clamp(DVec2::splat(-2.0), DVec2::splat(2.0));
        let [edge, inner] =
            [edge, inner].map(|at| f64::from(*base.heights.clamped(at.x as isize, at.y as isize)));
        (inner.lerp(edge, 2.0) as i32).clamp(-LIMIT, LIMIT)
    };
    Level {
        window,
        heights: clamped(&base.heights, window, going_on),
        beds: clamped(&base.beds, window, |x, y| *base.beds.clamped(x, y)),
        traits: base.traits.each_ref().map(|words| clamped(words, window, |x, y| *words.clamped(x, y))),
    }
}
