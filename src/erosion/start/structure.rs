//! What lies under the ground: the dip, folds and faults that shift the beds, and soft rock along the faults.

use super::plane::Plane;
use crate::erosion::logarithm::{DOUBLING, log2};
use crate::erosion::units::{FACTOR_BITS, ONE, STRUCTURE_BITS, STRUCTURE_LOG_BITS};
use crate::{Raster, Settings, random};

/// The width of a fault's soft rock, as a share of the spacing of faults.
const FAULT_WIDTH: f32 = 0.035;

/// A set of nearly parallel faults.
struct Faults {
    key: u32,
    /// Fault spacings to a cell, east and south.
    across: [f32; 2],
    /// After how many faults they repeat.
    period: i32,
    /// How far they stray from straight lines, in spacings, and how active they are, from 0 to 1.
    bend: Raster<f32>,
    activity: Raster<f32>,
}

impl Faults {
    fn new(key: u32, plane: &Plane, (sin, cos): (f64, f64), spacing: f64) -> Self {
        let (mut across, mut period) = ([cos / spacing, sin / spacing], i32::MAX);
        if plane.wraps {
            // A whole number of periods must fit each way.
            let (sides, whole) = (
                [plane.size.0, plane.size.1].map(|side| side as f64),
                [cos, sin].map(|part| (1.6 * part).round()),
            );
            period =
                (sides[0].min(sides[1]) / spacing / libm::hypot(whole[0], whole[1])).round().max(1.0) as i32;
            across = [0, 1].map(|axis| whole[axis] * f64::from(period) / sides[axis]);
        }
        let smooth = |purpose, value: &(dyn Fn(f64) -> f64 + Sync), widest: f64| {
            let noise =
                |x, y| value(plane.noise(random::hash(key, purpose), (x, y), widest, widest / 8.0, 0.4));
            plane.smooth(plane.smooth_step, noise).raster(plane.size, |_, _, value| value)
        };
        let bend = smooth(0, &|noise| 0.3 * noise, 3.0 * spacing);
        let activity = smooth(1, &|noise| (0.5 + 1.5 * noise).clamp(0.0, 1.0), 1.5 * spacing);
        Self { key, across: across.map(|part| part as f32), period, bend, activity }
    }

    /// How far the block at a cell is thrown, from −1 to 1, and how much of a fault's softness it has.
    fn at(&self, x: usize, y: usize) -> (f32, f32) {
        let place = self.across[0] * x as f32 + self.across[1] * y as f32 + self.bend[(x, y)];
        let draw = |number: i32, key: u32| {
            random::signed_unit(random::hash(key, number.rem_euclid(self.period) as u32)) as f32
        };
        let number = place.floor() as i32;
        let beyond = place - number as f32 - (0.5 + 0.4 * draw(number, self.key));
        let softness = (1.0 - beyond.abs() / FAULT_WIDTH).max(0.0) * self.activity[(x, y)];
        (draw(number + i32::from(beyond > 0.0), !self.key), softness)
    }
}

/// The logarithm of the hardness of blocks, the largest of which are some cells across.
fn blocks(seed: u64, contrast: f64, across: f64, plane: &Plane) -> Raster<f32> {
    let (key, most) = (random::key(seed, "joints"), libm::log2(contrast) * f64::from(DOUBLING));
    let step = 1 << ((across / 8.0) as usize).clamp(1, 8).ilog2();
    // The rock is far more broken in some places than in others.
    let strength = |x, y| {
        most * (0.7 + plane.grained_noise(!key, (x, y), 9.0 * across, 4.0 * across, 0.6)).clamp(0.15, 1.0)
    };
    let strengths = plane.smooth(8, strength).raster(plane.size, |_, _, strength| strength);
    let noise = |x, y| (1.6 * plane.noise(key, (x, y), across, across / 4.0, 1.1)).clamp(-1.0, 1.0);
    plane.smooth(step, noise).raster(plane.size, |x, y, noise| noise * strengths[(x, y)])
}

/// The words of [`Field::Structure`](crate::erosion::Field::Structure).
pub fn words(seed: u64, settings: &Settings, plane: &Plane, hardness: Option<&Raster<f32>>) -> Raster<i32> {
    let (knobs, cell_m, (sin, cos)) = (&settings.rock, settings.region.cell_m, plane.strike);
    let (key, across) = (random::key(seed, "folds"), knobs.fold_across_m / cell_m);
    let dip = if plane.wraps { 0.0 } else { knobs.dip * cell_m };
    let folded = plane.smooth(plane.smooth_step, |x, y| {
        dip * (x * cos + y * sin)
            + knobs.fold_m * plane.grained_noise(key, (x, y), across, across / 16.0, 0.42)
    });
    let set = |number: u32| {
        let key = random::hash(random::key(seed, "faults"), number);
        // One set runs nearly along the grain, and the other across it.
        let turn = libm::sincos(1.2 * f64::from(number) + 0.35 * random::signed_unit(key));
        Faults::new(
            key,
            plane,
            (sin * turn.1 + cos * turn.0, cos * turn.1 - sin * turn.0),
            knobs.fault_spacing_m / cell_m,
        )
    };
    let sets = Vec::from_iter((0..if knobs.faults > 1.0 { 2 } else { 0 }).map(set));
    let (weakness, throw_m) = ((libm::log2(knobs.faults) * f64::from(DOUBLING)) as f32, knobs.throw_m as f32);
    let blocks = (knobs.joints > 1.0).then(|| blocks(seed, knobs.joints, knobs.block_m / cell_m, plane));
    folded.raster(plane.size, |x, y, folded_m| {
        let (throw, softness) = sets
            .iter()
            .map(|set| set.at(x, y))
            .fold((0.0, 0.0_f32), |all, one| (all.0 + one.0, all.1.max(one.1)));
        let patch = hardness
            .map_or(0, |map| log2((map[(x, y)] * ONE as f32 + 0.5) as i32) - FACTOR_BITS as i32 * DOUBLING);
        let block = blocks.as_ref().map_or(0.0, |blocks| blocks[(x, y)]);
        let most = 1 << (STRUCTURE_LOG_BITS - 1);
        let half_log = ((patch + (block - softness * weakness) as i32) >> 1).clamp(-most, most - 1);
        let shift = ((folded_m + throw * throw_m) * (1 << STRUCTURE_BITS) as f32) as i64 as i32;
        shift << STRUCTURE_LOG_BITS | half_log & (2 * most - 1)
    })
}
