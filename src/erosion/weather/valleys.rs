//! Wide valleys for smooth ground, by weathering it on coarser grids first.
//!
//! On one grid, water runs down a smooth slope in close parallel lines, like bark. A coarse grid's ravines
//! are the next one's valleys, whose sides turn its water toward them, so the valleys branch. Schott and
//! others (2024) amplify terrain in the same way. These runs are small, and are always the CPU's.

use std::sync::Arc;

use super::{BLURS, add_rates, verge};
use crate::erosion::flow::{OUTLET, OUTSIDE};
use crate::erosion::{CpuRun, Field, Keeping, Recipe, Run, recipe};
use crate::fixed::{LIMIT, NODATA, UNITS_PER_M};
use crate::{Raster, Result, random, settings};

/// The passes on each coarser grid.
const PASSES: u32 = 8;

/// Each grid is cut this much harder than the next finer one, up to a limit.
const GAIN: f64 = 1.4;
const MOST_GAIN: f64 = 2.6;

/// The height of the bumps that turn the water aside, as a share of the rise across one cell.
const ROUGHNESS: f64 = 0.55;

/// No grid has fewer cells a side.
const LEAST_SIDE: usize = 8;

/// No new ground rises above this, which leaves room for a flood.
const CEILING: i32 = LIMIT - 16 * UNITS_PER_M;

/// How many times a grid can be halved.
pub fn most_levels((width, height): (usize, usize)) -> u32 {
    (width.min(height) / LEAST_SIDE).max(1).ilog2()
}

/// Some ground with valleys cut on `octaves` coarser grids, of which the coarsest may count in part. With
/// none it is `None`. `job` gives the seed, the outlets and the maps.
pub fn carve(job: &Recipe, ground: &Raster<i32>, octaves: f64, strength: f64) -> Result<Option<Raster<i32>>> {
    if octaves <= 0.0 {
        return Ok(None);
    }
    let roles = recipe::roles(ground, job.outlets);
    let [protection, hardness] =
        [Field::Protection, Field::Hardness].map(|field| job.words[field as usize].as_deref());
    let level =
        Level::halving(ground, &roles, protection.expect("weathering protects the outlets"), hardness);
    let cut = level.cut(job, 1, octaves, strength)?;
    Ok(Some(roughened(job.seed, 0, &added(ground, &cut), strength * octaves.min(1.0))))
}

/// One of the coarser grids.
struct Level {
    ground: Raster<i32>,
    outlets: Raster<bool>,
    protection: Raster<i32>,
    hardness: Option<Raster<i32>>,
}

impl Level {
    fn halving(
        ground: &Raster<i32>,
        roles: &Raster<u8>,
        protection: &Raster<i32>,
        hardness: Option<&Raster<i32>>,
    ) -> Self {
        let (width, height) = (ground.width().div_ceil(2), ground.height().div_ceil(2));
        let four = |x: usize, y: usize| {
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| ((2 * x + i) as isize, (2 * y + j) as isize))
        };
        let mean = |words: &Raster<i32>| {
            Raster::from_fn(width, height, |x, y| {
                let known =
                    four(x, y).into_iter().map(|(x, y)| *words.clamped(x, y)).filter(|&word| word != NODATA);
                let (sum, count) =
                    known.fold((0, 0), |(sum, count), word| (sum + i64::from(word), count + 1));
                if count == 0 { NODATA } else { (sum / count) as i32 }
            })
        };
        let is_outlet = |x, y| four(x, y).into_iter().any(|(x, y)| *roles.clamped(x, y) == OUTLET);
        Self {
            ground: mean(ground),
            outlets: Raster::from_fn(width, height, is_outlet),
            protection: mean(protection),
            hardness: hardness.map(mean),
        }
    }

    /// How far this grid, which is `level` halvings from the job's, and those coarser still move the ground.
    fn cut(self, job: &Recipe, level: u32, octaves: f64, strength: f64) -> Result<Raster<f32>> {
        let Self { ground, outlets, mut protection, hardness } = self;
        let roles = recipe::roles(&ground, &outlets);
        let above = (octaves > f64::from(level))
            .then(|| Self::halving(&ground, &roles, &protection, hardness.as_ref()));
        let above = above.map(|above| above.cut(job, level + 1, octaves, strength)).transpose()?;
        let verge = verge::round(&roles.map(|&role| role == OUTLET || role == OUTSIDE), 2.5);
        super::protect_at_least(&mut protection, &verge);
        let shape = match above {
            Some(cut) => super::blended(&ground, added(&ground, &cut), &protection, -LIMIT),
            None => ground.clone(),
        };

        let share = (octaves - f64::from(level - 1)).min(1.0);
        let strength = strength * share * libm::pow(GAIN, level.into()).min(MOST_GAIN);
        let start = super::blended(&shape, roughened(job.seed, level, &shape, strength), &protection, -LIMIT);
        let knobs = settings::Erosion {
            passes: PASSES,
            uplift_m: 0.0,
            erodibility: 0.0,
            channel_ha: 0.0,
            creep_m2: 0.0,
            wander: job.knobs.wander,
            ..Default::default()
        };
        let mut recipe =
            Recipe::new(random::derive_seed(job.seed, "weather", level.into()), knobs, 1.0, start, &outlets);
        add_rates(
            &mut recipe,
            strength,
            0.0,
            Keeping { blurs: BLURS, floor: job.keeping.map_or(-LIMIT, |keeping| keeping.floor) },
        );
        // Valleys should be deeper than the finest ravines, but no rounder, and may gather larger rivers.
        (recipe.knobs.creep_m2, recipe.top_speed_cells, recipe.lakes) =
            (super::CREEP_CELLS2, 2.0 * recipe.top_speed_cells, true);
        for (field, words) in
            [(Field::Shape, Some(shape)), (Field::Protection, Some(protection)), (Field::Hardness, hardness)]
        {
            recipe.words[field as usize] = words.map(Arc::new);
        }
        let mut run = CpuRun::new(&recipe.model()?)?;
        run.advance(PASSES)?;
        let eroded = run.heights();
        Ok(Raster::from_fn(ground.width(), ground.height(), |x, y| (eroded[(x, y)] - ground[(x, y)]) as f32))
    }
}

/// Some ground, moved as the next coarser grid was.
fn added(ground: &Raster<i32>, cut: &Raster<f32>) -> Raster<i32> {
    // A fine cell lies a quarter of the way from its coarse cell to the next. These are Catmull–Rom's weights there.
    const TAPS: [f32; 4] = [-0.070_312_5, 0.867_187_5, 0.226_562_5, -0.023_437_5];
    let blend = |[a, b, c, d]: [f32; 4]| (TAPS[0] * a + TAPS[1] * b) + (TAPS[2] * c + TAPS[3] * d);
    Raster::from_rows(ground.width(), ground.height(), |y, row| {
        let toward = if y.is_multiple_of(2) { -1 } else { 1 };
        let [a, b, c, d] = [-1, 0, 1, 2]
            .map(|tap| cut.row((y / 2).saturating_add_signed(toward * tap).min(cut.height() - 1)));
        let column = |x: usize| blend([a[x], b[x], c[x], d[x]]);
        let line =
            Vec::from_iter((0..cut.width() + 4).map(|x| column(x.saturating_sub(2).min(cut.width() - 1))));
        for ((new, old), &[a, b, c, d, e]) in
            row.chunks_mut(2).zip(ground.row(y).chunks(2)).zip(line.array_windows())
        {
            for ((new, &old), change) in
                new.iter_mut().zip(old).zip([blend([d, c, b, a]), blend([b, c, d, e])])
            {
                *new = moved(old, change);
            }
        }
    })
}

/// Some ground with bumps two or three cells across, as high as it is steep. They are white noise under a
/// 1-2-1 blur each way.
fn roughened(seed: u64, level: u32, ground: &Raster<i32>, strength: f64) -> Raster<i32> {
    let (key, (width, height)) = (random::hash(random::key(seed, "weather"), level), ground.size());
    // The blur's weights add up to 16, and a rise is measured across two cells.
    let scale = (ROUGHNESS * strength.min(MOST_GAIN)) as f32 / (16.0 * 2.0 * 2_147_483_648.0);
    Raster::from_rows(width, height, |y, row| {
        let noise = |x: i32, dy: i32| random::hash_cell(key, x, y as i32 + dy) as i32 as f32;
        let bumps =
            Vec::from_iter((-1..=width as i32).map(|x| noise(x, -1) + 2.0 * noise(x, 0) + noise(x, 1)));
        let [north, here, south] = [y.saturating_sub(1), y, (y + 1).min(height - 1)].map(|y| ground.row(y));
        for (x, (new, &[a, b, c])) in row.iter_mut().zip(bumps.array_windows()).enumerate() {
            let rise = |from: i32, to: i32| if from.max(to) == NODATA { 0.0 } else { (to - from) as f32 };
            let (east, down) =
                (rise(here[x.saturating_sub(1)], here[(x + 1).min(width - 1)]), rise(north[x], south[x]));
            *new = moved(here[x], scale * (east * east + down * down).sqrt() * (a + 2.0 * b + c));
        }
    })
}

fn moved(height: i32, change: f32) -> i32 {
    if height == NODATA {
        NODATA
    } else {
        height.saturating_add(change as i32).clamp(-LIMIT, CEILING.max(height))
    }
}
