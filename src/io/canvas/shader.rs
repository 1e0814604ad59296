//! From rows of heights to pixels: a tint by height, light from the north-west, contours and water.
//!
//! A contour is drawn where a pixel's height, over its slope, is near a level. The loops have no
//! branch or call, so they run in vector lanes, with the same result on every processor.

use multiversion::multiversion;

use super::{Colour, Relief};

const TINTS: usize = 512;

/// Adding 1.5 × 2²³ rounds a float, and leaves the whole number in its low bits.
pub(in crate::io) const ROUNDER: f32 = 12_582_912.0;

pub(super) struct Shader<'a> {
    look: &'a Relief,
    tints: [u32; TINTS],
    /// Turns a rise from pixel to pixel into the slope that is lit.
    steepen: f32,
}

impl<'a> Shader<'a> {
    pub fn new(look: &'a Relief, typical_rise_a_px: f32, px_per_unit: f32) -> Self {
        /// Ground is lit as if its mean slope were this.
        const TYPICAL_SLOPE: f32 = 0.36;
        let tint = |step| u32::from_le_bytes(look.tint.at(step as f32 / (TINTS - 1) as f32).0);
        let exaggeration = (TYPICAL_SLOPE / (typical_rise_a_px * px_per_unit)).clamp(0.5, 40.0);
        Self { look, tints: std::array::from_fn(tint), steepen: exaggeration * px_per_unit * look.shading }
    }

    /// Paints the middle one of three rows, each of which reaches a pixel further at both ends.
    pub fn paint(&self, rows: &[Vec<f32>; 3], pixels: &mut [[u8; 4]]) {
        let heights = &rows[1][1..];
        let (low, tints_a_unit) = (self.look.low, (self.look.high - self.look.low).max(1e-6).recip());
        let step =
            |height: f32| (unit((height - low) * tints_a_unit) * (TINTS - 1) as f32 + ROUNDER).to_bits();
        let mut colours: Vec<u32> = heights.iter().map(|&height| step(height)).collect();
        colours.iter_mut().for_each(|step| *step = self.tints[*step as usize % TINTS]);
        light(self.look, self.steepen, rows, &mut colours[..pixels.len()]);
        for ((pixel, colour), height) in pixels.iter_mut().zip(colours).zip(heights) {
            *pixel = if height.is_nan() { *pixel } else { colour.to_le_bytes() };
        }
    }
}

/// Lays light, contours and water over a row of tints.
#[multiversion(targets = "simd")]
fn light(look: &Relief, steepen: f32, [north, here, south]: &[Vec<f32>; 3], colours: &mut [u32]) {
    const SUN: [f32; 3] = [255.0, 250.0, 228.0];
    // What full shade leaves of each channel: it is cool, as under a blue sky.
    const SHADE: [f32; 3] = [0.27, 0.31, 0.43];
    const SHALLOW: [f32; 3] = [166.0, 208.0, 226.0];
    const DEEP: [f32; 3] = [98.0, 160.0, 204.0];
    let count = colours.len();
    let (west, heights, east) = (&here[..count], &here[1..][..count], &here[2..][..count]);
    let (north, south) = (&north[1..][..count], &south[1..][..count]);
    let levels_a_unit = if look.contour > 0.0 { look.contour.recip() } else { 0.0 };
    let (water_level, half_deep) = (look.water_level.unwrap_or(-1e9), 0.1 * (look.high - look.low) + 1e-6);

    for x in 0..count {
        let known = |rise: f32| if rise.is_nan() { 0.0 } else { 0.5 * rise };
        let (to_east, to_south) = (known(east[x] - west[x]), known(south[x] - north[x]));
        let rise = (to_east * to_east + to_south * to_south).sqrt();
        let slope = rise * steepen;
        let light = (1.0 + (0.75 * to_east + 0.66 * to_south) * steepen) / (1.0 + slope * slope).sqrt() - 1.0;
        let (sun, shade) = (unit(1.1 * light), unit(-0.85 * light));

        let (level, levels_a_px) = (heights[x] * levels_a_unit, rise * levels_a_unit);
        let ink = 0.2
            * (line_at_whole(level, levels_a_px, 1.1) + line_at_whole(0.2 * level, 0.2 * levels_a_px, 1.35));

        let depth = water_level - heights[x];
        let from_shore_px = depth / (rise + 1e-9);
        let (wet, shore) = (unit(from_shore_px + 0.5), 0.7 * unit(1.0 - from_shore_px.abs()));
        let deep = unit(depth / (depth.abs() + half_deep));

        let mut colour = 0xff00_0000;
        for channel in 0..3 {
            let lit = mix((colours[x] >> (8 * channel) & 0xff) as f32, SUN[channel], sun);
            let ground = mix(mix(lit, lit * SHADE[channel], shade), Colour::CONTOUR.0[channel].into(), ink);
            let flooded = mix(ground, mix(SHALLOW[channel], DEEP[channel], deep), wet);
            let value = mix(flooded, Colour::WATER.0[channel].into(), shore);
            colour |= ((value + ROUNDER).to_bits() & 0xff) << (8 * channel);
        }
        colours[x] = colour;
    }
}

/// How much of a pixel is covered by lines at whole values of `level`. Crowded lines fade out.
#[inline(always)]
fn line_at_whole(level: f32, levels_a_px: f32, reach_px: f32) -> f32 {
    // The small offset keeps a flat that lies exactly on a level from being inked all over.
    let away_px = ((level - ((level + ROUNDER) - ROUNDER)).abs() + 1e-4) / levels_a_px;
    unit(reach_px - away_px) * unit(2.0 - 5.0 * levels_a_px)
}

/// A value held between 0 and 1. NaN is 0.
#[inline(always)]
fn unit(value: f32) -> f32 {
    let value = if value > 0.0 { value } else { 0.0 };
    if value < 1.0 { value } else { 1.0 }
}

#[inline(always)]
fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
