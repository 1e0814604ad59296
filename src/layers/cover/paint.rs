//! Applying the rules, to a run of points at a time so that each step runs in vector lanes.

use std::array::from_fn;
use std::ops::Range;

use multiversion::multiversion;

use super::{Condition, Cover, Covered, Factor, Layer};
use crate::layers::detail::{FLOW_DOUBLING, Relief, Trait};
use crate::{Raster, random};

const RUN: usize = 256;
type Run = [f32; RUN];

/// The drainage area for each metre of contour on an ordinary slope, as a base-2 logarithm, and the doublings more that
/// make a wetness of 1.
const USUAL_FLOW: f32 = 7.0;
const WET_FLOW: f32 = 4.0;

/// Water this deep has half its deep colour.
const MURKY_M: f32 = 4.0;

/// Adding this leaves a small number's nearest whole one in the lowest bits. Unlike a cast, that runs in vector lanes.
const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
fn nearest(value: f32) -> u32 {
    (value + ROUNDER).to_bits()
}

#[inline(always)]
fn unit(value: f32) -> f32 {
    let above = if value > 0.0 { value } else { 0.0 };
    if above < 1.0 { above } else { 1.0 }
}

pub fn paint(cover: &Cover, relief: &Relief, laid: &[(Layer, Raster<u8>)]) -> Covered {
    let (width, height) = relief.heights_m.size();
    let mut covered = Covered {
        weights: from_fn(|_| Raster::filled(width, height, 0)),
        colours: Raster::filled(width, height, [0; 3]),
    };
    let mut factors = [[0.0; RUN]; Factor::ALL.len()];
    for first in (0..width * height).step_by(RUN) {
        let points = first..(first + RUN).min(width * height);
        survey(cover, relief, points.clone(), &mut factors);
        paint_run(cover, relief, laid, &factors, points, &mut covered);
    }
    covered
}

/// Smooth noise along one axis, from −1 to 1, with a sharp change between beds.
#[inline(always)]
fn band(key: u32, place: f32) -> f32 {
    let bed = nearest(place);
    let shade = |bed: u32| random::hash(key, bed) as i32 as f32 / 2_147_483_648.0;
    let past = place - (f32::from_bits(bed) - ROUNDER);
    shade(bed) + (shade(bed.wrapping_add(1)) - shade(bed)) * unit(0.5 + 2.0 * past)
}

#[multiversion(targets = "simd")]
fn survey(cover: &Cover, relief: &Relief, points: Range<usize>, factors: &mut [Run; Factor::ALL.len()]) {
    let count = points.len().min(RUN);
    let [heights_m, beds_m] =
        [&relief.heights_m, &relief.beds_m].map(|cells| &cells.cells()[points.start..][..count]);
    let [land, face] = relief.traits.each_ref().map(|words| &words.cells()[points.start..][..count]);
    let (rises, water) =
        (&relief.rises.cells()[points.start..][..count], &relief.water.cells()[points.start..][..count]);
    let (cell_m, per_bed) = (relief.cell_m() as f32, cover.bed_m.recip());
    for i in 0..count {
        let signed = |number: Trait| (number.of([land[i], face[i]][number.word()]) - 128) as f32 / 127.0;
        let (slope, place) = (rises[i].length(), (heights_m[i] + beds_m[i]) * per_bed);
        // A band fades out before it is too thin for the points to show.
        let shown = |bands: f32| unit(1.5 - 1.5 * bands * per_bed * cell_m * slope);
        let bed = 0.6 * band(cover.key, 0.31 * place)
            + 0.5 * band(!cover.key, 1.3 * place) * shown(1.3)
            + 0.35 * band(cover.key ^ 1, 5.3 * place) * shown(5.3);
        let mut set = |factor: Factor, value: f32| factors[factor as usize][i] = value;
        set(Factor::One, 1.0);
        set(Factor::Height, heights_m[i]);
        set(Factor::Slope, slope);
        set(Factor::Sun, -1.5 * rises[i].y / (1.0 + slope));
        set(Factor::Sediment, Trait::Loose.of(land[i]) as f32 / 255.0);
        set(Factor::Hardness, signed(Trait::Hardness));
        set(Factor::Wetness, (Trait::Flow.of(face[i]) as f32 / FLOW_DOUBLING - USUAL_FLOW) / WET_FLOW);
        // On a cliff, whatever varies from point to point would run down it in streaks.
        let unless_sheer = unit(1.7 - 0.7 * slope);
        set(Factor::Hollow, unless_sheer * signed(Trait::Hollow));
        set(Factor::Bed, cover.colours.banding * bed);
        set(Factor::Mottle, signed(Trait::Mottle));
        set(Factor::Patches, signed(Trait::Crags));
        set(Factor::Specks, unless_sheer * signed(Trait::Gullies));
    }
    for (strand, water) in factors[Factor::Strand as usize].iter_mut().zip(water) {
        *strand = f32::from(water.strand) / 255.0;
    }
}

impl Condition {
    /// It is 0 where a factor is NaN.
    #[inline(always)]
    fn shares(&self, factors: &[Run]) -> Run {
        let mut sums = [0.5; RUN];
        for &(factor, weight) in &self.0 {
            sums.iter_mut().zip(&factors[factor as usize]).for_each(|(sum, value)| *sum += weight * value);
        }
        sums.iter_mut().for_each(|sum| *sum = unit(*sum));
        sums
    }
}

#[inline(always)]
fn lay(weights: &mut [Run], layer: Layer, shares: &Run) {
    for weights in weights.iter_mut() {
        weights.iter_mut().zip(shares).for_each(|(weight, share)| *weight *= 1.0 - share);
    }
    weights[layer as usize].iter_mut().zip(shares).for_each(|(weight, share)| *weight += share);
}

#[multiversion(targets = "simd")]
fn paint_run(
    cover: &Cover,
    relief: &Relief,
    laid: &[(Layer, Raster<u8>)],
    factors: &[Run; Factor::ALL.len()],
    points: Range<usize>,
    covered: &mut Covered,
) {
    let mut weights = [[0.0; RUN]; Layer::ALL.len()];
    weights[Layer::Soil as usize] = [1.0; RUN];
    for rule in &cover.rules {
        let mut shares = [1.0; RUN];
        for condition in &rule.conditions {
            shares.iter_mut().zip(&condition.shares(factors)).for_each(|(share, other)| *share *= other);
        }
        lay(&mut weights, rule.layer, &shares);
    }
    for (layer, bytes) in laid {
        let mut shares = [0.0; RUN];
        shares
            .iter_mut()
            .zip(&bytes.cells()[points.clone()])
            .for_each(|(share, &byte)| *share = f32::from(byte) / 255.0);
        lay(&mut weights, *layer, &shares);
    }
    let mut missing = factors[Factor::Height as usize];
    missing.iter_mut().for_each(|height| *height = f32::from(height.is_nan()));
    lay(&mut weights, Layer::Soil, &missing);

    // Rounding the running sum makes the bytes sum to 255.
    let (mut sums, mut given, mut colours) = ([0.0; RUN], [0_u8; RUN], [[0.0; RUN]; 3]);
    for (layer, weights) in weights.iter().enumerate() {
        if weights.iter().fold(true, |is_absent, &weight| is_absent & (weight == 0.0)) {
            continue;
        }
        let bytes = &mut covered.weights[layer].cells_mut()[points.clone()];
        for (((byte, given), sum), weight) in bytes.iter_mut().zip(&mut given).zip(&mut sums).zip(weights) {
            *sum += weight;
            let so_far = nearest(255.0 * *sum) as u8;
            (*byte, *given) = (so_far.wrapping_sub(*given), so_far);
        }
        let (tones, [first, second]) = (cover.tones[layer].shares(factors), cover.colours.layers[layer]);
        for (channel, colours) in colours.iter_mut().enumerate() {
            let (first, change) =
                (f32::from(first[channel]), f32::from(second[channel]) - f32::from(first[channel]));
            for i in 0..RUN {
                colours[i] += weights[i] * (first + change * tones[i]);
            }
        }
    }

    let [shallow, deep] = cover.colours.water.map(|colour| colour.map(f32::from));
    for (i, water) in
        relief.water.cells()[points.clone()].iter().enumerate().filter(|(_, water)| water.share > 0)
    {
        let depth_m = water.seeming_depth_m.max(0.0);
        let (murk, opaque) = (depth_m / (depth_m + MURKY_M), 1.0 - 0.5 / (1.0 + 4.0 * depth_m));
        for (channel, colours) in colours.iter_mut().enumerate() {
            let body = shallow[channel] + (deep[channel] - shallow[channel]) * murk;
            let seen = colours[i] + (body - colours[i]) * opaque;
            let frothed = seen + (225.0 - seen) * f32::from(water.foam) / 255.0;
            colours[i] += (frothed - colours[i]) * f32::from(water.share) / 255.0;
        }
    }
    for (i, colour) in covered.colours.cells_mut()[points].iter_mut().enumerate().take(RUN) {
        *colour = [0, 1, 2].map(|channel| nearest(colours[channel][i]) as u8);
    }
}
