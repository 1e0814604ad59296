//! One doubling on the CPU. `shaders/doubling.wgsl` is its twin.
//!
//! Every step is a stencil in integers, with hashes of whole-level coordinates, so a cell depends only on the cells within
//! [`HALO`] of it. A step runs over the window as one long row. What it makes near the border is wrong, and is cut off.
//!
//! Heights are compared in *steps*, of which a cell's side has 4096 to 8192, so that one set of constants suits any
//! cell. Shares are in 256ths, and so are slopes.

use std::array::from_fn;

use multiversion::multiversion;

use super::level::{Level, Trait, byte, mixed, packed};
use super::rates::Rates;
use super::rates::constants::*;
use crate::erosion::flow::STEPS;
use crate::{Raster, Window, random};

/// How many cells water is followed for.
pub const GATHERINGS: usize = 5;

/// How far the steps reach in all: interpolating, sharpening, routing, gathering and settling.
pub const HALO: usize = 3 + 2 + 1 + GATHERINGS + 1;

/// The cells of a plane that a step works on, and their neighbours.
#[derive(Clone, Copy)]
struct Span {
    width: usize,
    first: usize,
    count: usize,
}

impl Span {
    #[inline(always)]
    fn at<T>(self, plane: &[T], (dx, dy): (isize, isize)) -> &[T] {
        &plane[self.first.wrapping_add_signed(dy * self.width as isize + dx)..][..self.count]
    }

    #[inline(always)]
    fn here<T>(self, plane: &[T]) -> &[T] {
        self.at(plane, (0, 0))
    }

    #[inline(always)]
    fn here_mut<T>(self, plane: &mut [T]) -> &mut [T] {
        &mut plane[self.first..][..self.count]
    }
}

impl Rates {
    /// How many steps one height stands above another.
    #[inline(always)]
    fn above(&self, height: i32, other: i32) -> i32 {
        ((height - other + self.half_step) >> self.step_bits).clamp(-MOST_STEPS, MOST_STEPS)
    }

    #[inline(always)]
    fn raised(&self, height: i32, steps: i32) -> i32 {
        let steps = steps.max(-self.most_move).min(self.most_move);
        (height + (steps << self.step_bits)).max(self.lowest).min(self.highest)
    }

    /// The slope of ground that rises by some steps over two cells eastward, and by others southward.
    #[inline(always)]
    fn slope(&self, east: i32, south: i32) -> i32 {
        let (long, short) = (east.abs().max(south.abs()), east.abs().min(south.abs()));
        (long.max((7 * long + 4 * short) >> 3).min(MOST_STEPS) * self.per_step) >> 16
    }
}

/// `value × share`.
#[inline(always)]
fn part(value: i32, share: i32) -> i32 {
    (value * share + 128) >> 8
}

#[inline(always)]
fn share(value: i32) -> i32 {
    value.clamp(0, 256)
}

#[inline(always)]
fn signed(word: u32, number: Trait) -> i32 {
    2 * number.of(word) - 256
}

/// The cells of `wanted`, from the level above.
pub fn double(rates: &Rates, coarse: &Level, wanted: Window) -> Level {
    let window = wanted.grown(HALO);
    let (width, cells) = (window.width, window.width * window.height);
    let span = |rows: usize| Span { width, first: rows * (width + 1), count: cells - 2 * rows * (width + 1) };
    let (zeros, words) = (|| vec![0; cells], || vec![0_u32; cells]);
    let (mut heights, mut spare, mut beds) = (zeros(), zeros(), zeros());
    let [mut land, mut face, mut noise, mut tools, mut ways] = from_fn(|_| words());

    spread(&coarse.beds, coarse.window, window, &mut spare);
    draw(rates.key, window, &mut ways);
    blend_beds(span(1), &ways, &spare, &mut beds);
    blend(span(1), &ways, &ways, &mut noise);
    for (traits, fine) in coarse.traits.iter().zip([&mut land, &mut face]) {
        spread(traits, coarse.window, window, &mut tools);
        blend(span(1), &ways, &tools, fine);
    }
    vary(rates, &noise, &mut land, &mut face);
    spread(&coarse.heights, coarse.window, window, &mut heights);
    interpolate(rates, span(3), &heights, &ways, &noise, &land, &mut spare);
    sharpen(rates, span(5), &spare, &noise, &land, &mut heights, &mut tools);
    let (mut sums, mut next) = (noise, words());
    route(rates, span(6), &heights, &tools, &mut ways, &mut sums);
    for gathering in 0..GATHERINGS {
        gather(span(7 + gathering), &ways, &tools, &sums, &mut next);
        (sums, next) = (next, sums);
    }
    carve(rates, span(HALO - 1), [&heights, &beds], [&tools, &sums], &mut spare, &mut land, &mut face);
    settle(rates, span(HALO), &spare, &land, &mut heights, &mut face);

    let (heights, beds) =
        (Raster::new(width, window.height, heights), Raster::new(width, window.height, beds));
    Level {
        window,
        heights,
        beds,
        traits: [land, face].map(|words| Raster::new(width, window.height, words)),
    }
    .cut(wanted)
}

/// Gives each fine cell the value of the coarse one that it lies in.
fn spread<T: Copy>(coarse: &Raster<T>, from: Window, to: Window, fine: &mut [T]) {
    let is_odd = (to.x & 1) as usize;
    for (y, row) in (to.y..).zip(fine.chunks_mut(to.width)) {
        let source = &coarse.row(((y >> 1) - from.y) as usize)[((to.x >> 1) - from.x) as usize..];
        (row[0], row[to.width - 1]) = (source[0], source[(to.width - 1 + is_odd) / 2]);
        row[is_odd..]
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(&source[is_odd..])
            .for_each(|(pair, &cell)| *pair = [cell; 2]);
    }
}

/// Four random bytes for each coarse cell. The lowest bits of the first two say which of its fine cells this is.
#[multiversion(targets = "simd")]
fn draw(key: u32, window: Window, draws: &mut [u32]) {
    for (y, row) in (window.y..).zip(draws.chunks_mut(window.width)) {
        let key = random::hash(key, (y >> 1) as u32);
        for (x, draw) in (window.x..).zip(row) {
            *draw = random::hash(key, (x >> 1) as u32) & !0x101 | (x & 1 | (y & 1) << 8) as u32;
        }
    }
}

/// How far a fine cell lies from the coarse centre before it to the one after: eastward and southward.
#[inline(always)]
fn between(draw: u32) -> [u32; 2] {
    [192 - 128 * (draw & 1), 192 - 128 * (draw >> 8 & 1)]
}

const CORNERS: [(isize, isize); 4] = [(-1, -1), (1, -1), (-1, 1), (1, 1)];

/// Bilinear interpolation of each byte.
#[multiversion(targets = "simd")]
fn blend(span: Span, draws: &[u32], spread: &[u32], blended: &mut [u32]) {
    let ([a, b, c, d], draws) = (CORNERS.map(|step| span.at(spread, step)), span.here(draws));
    for (i, word) in span.here_mut(blended).iter_mut().enumerate() {
        let [east, south] = between(draws[i]);
        *word = mixed(mixed(a[i], b[i], east), mixed(c[i], d[i], east), south);
    }
}

#[multiversion(targets = "simd")]
fn blend_beds(span: Span, draws: &[u32], spread: &[i32], blended: &mut [i32]) {
    let ([a, b, c, d], draws) = (CORNERS.map(|step| span.at(spread, step)), span.here(draws));
    let mix = |from: i32, to: i32, share: u32| from + (((to - from) * (share >> 6) as i32) >> 2);
    for (i, bed) in span.here_mut(blended).iter_mut().enumerate() {
        let [east, south] = between(draws[i]);
        *bed = mix(mix(a[i], b[i], east), mix(c[i], d[i], east), south);
    }
}

/// Adds this level's octave to the traits that are noise.
#[multiversion(targets = "simd")]
fn vary(rates: &Rates, noise: &[u32], land: &mut [u32], face: &mut [u32]) {
    for ((&noise, land), face) in noise.iter().zip(land).zip(face) {
        let varied =
            |number: Trait| 128 + part(number.of(*land) - 128, 225) + part(number.of(noise) - 128, 102);
        *land = *land & 0xffff | packed([0, 0, varied(Trait::Crags), varied(Trait::Gullies)]);
        let mottle = Trait::Mottle.of(*face) + part(byte(noise, 0) - 128, rates.mottle);
        *face = *face & 0xff_ffff | packed([0, 0, 0, mottle]);
    }
}

/// The share of any roughness that ground of some slope takes. On a cliff it would run from top to bottom, like wax.
#[inline(always)]
fn unless_sheer(slope: i32) -> i32 {
    (256 - ((slope - SHEER_SLOPE).max(0) >> 1)).max(SHEER_ROUGHNESS)
}

/// How gullied a cell is, were it not rock.
#[inline(always)]
fn gullied(rates: &Rates, land: u32) -> i32 {
    let patchy = (rates.gully_share - part(signed(land, Trait::Hardness), 80) - signed(land, Trait::Gullies))
        .clamp(12, 256);
    part(part(patchy, 256 - part(Trait::Loose.of(land), 230)), rates.gullies)
}

/// Weights in 1024ths of a cubic that lies between Catmull and Rom's, which rings, and the B-spline, which blurs.
#[inline(always)]
fn cubic(t: i32) -> [i32; 4] {
    let s = 256 - t;
    let (tt, ss) = (t * t, s * s);
    let outer = |near: i32, near2: i32, far: i32| {
        let (sharp, smooth) = (-((near2 * far) >> 15), (((near2 * near) >> 14) * 171) >> 10);
        sharp + part(smooth - sharp, SOFTNESS)
    };
    let (before, after) = (outer(s, ss, t), outer(t, tt, s));
    // The inner two make the weights sum to 1, and keep a plane a plane.
    [before, 4 * s - 2 * before + after, 4 * t + before - 2 * after, after]
}

/// Samples the coarse heights through a random warp, which roughens slopes, leaves level ground level and hides the grid.
#[multiversion(targets = "simd")]
fn interpolate(
    rates: &Rates,
    span: Span,
    spread: &[i32],
    draws: &[u32],
    noise: &[u32],
    land: &[u32],
    heights: &mut [i32],
) {
    let rows: [&[i32]; 4] =
        from_fn(|row| Span { count: span.count + 6, ..span }.at(spread, (-3, 2 * row as isize - 3)));
    let (own, draws, noise, land) = (span.here(spread), span.here(draws), span.here(noise), span.here(land));
    let heights = span.here_mut(heights);
    for i in 0..span.count {
        let slope = rates
            .slope(rates.above(rows[1][i + 4], rows[1][i + 2]), rates.above(rows[2][i + 2], rows[1][i + 2]));
        let warp = part(share(rates.warp + part(gullied(rates, land[i]), GULLY_WARP)), unless_sheer(slope));
        let [east, south] = between(draws[i]);
        let across = cubic(east as i32 + part(byte(noise[i], 0) - 128, warp));
        let down = cubic(south as i32 + part(byte(noise[i], 1) - 128, warp));
        let (mut sum, mut least, mut most) = (0, 0, 0);
        for v in 0..4 {
            let mut along = 0;
            for u in 0..4 {
                let steps = rates.above(rows[v][i + 2 * u], own[i]);
                along += across[u] * steps;
                if (1..3).contains(&u) && (1..3).contains(&v) {
                    (least, most) = (least.min(steps), most.max(steps));
                }
            }
            sum += down[v] * ((along + 512) >> 10);
        }
        // A cubic digs a moat at the foot of a cliff, and raises a lip on its brow.
        let steps = (sum + 512) >> 10;
        let kept = steps.max(least).min(most);
        heights[i] = rates.raised(own[i], kept + part(steps - kept, OVERSHOOT));
    }
}

/// Directions across which a crease is sought, each with 2 over its length.
pub const ACROSS: [((isize, isize), i32); 8] = [
    ((2, 0), 256),
    ((0, 2), 256),
    ((2, 1), 229),
    ((2, -1), 229),
    ((1, 2), 229),
    ((-1, 2), 229),
    ((1, 1), 362),
    ((1, -1), 362),
];

/// Makes ridges and ravines sharp again, and breaks steep rock into crags. Real slopes are flat faces between creases,
/// and interpolation rounds those off. `tools` gets how rocky and how gullied each cell is.
#[multiversion(targets = "simd")]
fn sharpen(
    rates: &Rates,
    span: Span,
    rounded: &[i32],
    noise: &[u32],
    land: &[u32],
    heights: &mut [i32],
    tools: &mut [u32],
) {
    let ahead: [_; 8] = from_fn(|way| span.at(rounded, ACROSS[way].0));
    let behind: [_; 8] = from_fn(|way| span.at(rounded, (-ACROSS[way].0.0, -ACROSS[way].0.1)));
    let (own, noise, land) = (span.here(rounded), span.here(noise), span.here(land));
    let (heights, tools) = (span.here_mut(heights), span.here_mut(tools));
    for i in 0..span.count {
        let (mut ridge, mut ravine, mut bulge, mut drop, mut rises) = (0, 0, 0, 0, [0; 2]);
        for way in 0..8 {
            let a = part(rates.above(own[i], ahead[way][i]), ACROSS[way].1);
            let b = part(rates.above(own[i], behind[way][i]), ACROSS[way].1);
            (ridge, ravine) = (ridge.max(a.min(b)), ravine.min(a.max(b)));
            (bulge, drop) = (bulge + a + b, drop.max(a.max(b)));
            if way < 2 {
                rises[way] = (b - a) >> 1;
            }
        }
        let solid = 255 - Trait::Loose.of(land[i]);
        let slope = rates.slope(rises[0], rises[1]);
        let (steep, taken) = (share((slope - ROCKY_SLOPE) * 2), unless_sheer(slope));
        let sound = 180 + ((signed(land[i], Trait::Hardness) + signed(land[i], Trait::Crags)) >> 1);
        let rocky = part(share(part(steep, sound)), solid);
        let (craggy, runs_off) = (part(rocky, rates.crags), share(256 + 4 * (slope - rates.gully_slope)));
        let gullied = part(part(gullied(rates, land[i]), 256 - (rocky >> 1)), 32 + part(runs_off, 224));
        let edge = part(
            share(part(rates.edges, 64 + part(runs_off, 192)) + craggy + (gullied >> 1)),
            64 + part(solid, 192),
        );
        // A ravine deepens only as fast as it falls, so that floors stay level and it gains no pits.
        let crease =
            part(ridge + ravine.max(-drop), CREASE) - part(bulge >> 4, FLATTENING - part(craggy, CRAG_BULGE));
        let bump = part(part(drop.min(3 * rates.cell), byte(noise[i], 2) - 128), part(craggy, CRAG_BUMP));
        heights[i] = rates.raised(own[i], part(part(crease, edge) + bump, taken));
        tools[i] = packed([rocky, part(gullied, taken), 0, 0]);
    }
}

/// A cell's own share of a sum: its area, and above that the debris that it sheds, both in 16ths.
#[inline(always)]
fn own_share(tools: u32) -> u32 {
    16 | (byte(tools, 0) as u32 >> 4) << 16
}

/// Splits each cell's water between the two neighbours that flank its downhill direction (Tarboton's D∞). `ways` gets
/// the 16ths that go in each of [`STEPS`], of which 15 at most leave, four bits to a direction.
#[multiversion(targets = "simd")]
fn route(rates: &Rates, span: Span, heights: &[i32], tools: &[u32], ways: &mut [u32], sums: &mut [u32]) {
    let [west, east, north, south]: [_; 4] = from_fn(|way| span.at(heights, STEPS[way]));
    let (tools, ways, sums) = (span.here(tools), span.here_mut(ways), span.here_mut(sums));
    for i in 0..span.count {
        let (eastward, southward) = (rates.above(west[i], east[i]), rates.above(north[i], south[i]));
        let (long, mut rest) = (eastward.abs().max(southward.abs()), eastward.abs().min(southward.abs()));
        let mut diagonal = 0;
        for _ in 0..4 {
            let fits = 2 * rest >= long;
            (diagonal, rest) = (2 * diagonal + u32::from(fits), 2 * rest - if fits { long } else { 0 });
        }
        let (is_east, is_south) = (u32::from(eastward > 0), u32::from(southward > 0));
        let side = if eastward.abs() > southward.abs() { is_east } else { 2 + is_south };
        let corner = 4 + 2 * (is_east ^ is_south) + is_south;
        ways[i] = if long == 0 { 0 } else { (15 - diagonal) << (4 * side) | diagonal << (4 * corner) };
        sums[i] = own_share(tools[i]);
    }
}

/// Moves the water and the debris one cell on.
#[multiversion(targets = "simd")]
fn gather(span: Span, ways: &[u32], tools: &[u32], sums: &[u32], next: &mut [u32]) {
    let ways: [_; 8] = from_fn(|way| span.at(ways, STEPS[way ^ 1]));
    let sums: [_; 8] = from_fn(|way| span.at(sums, STEPS[way ^ 1]));
    let (tools, next) = (span.here(tools), span.here_mut(next));
    for i in 0..span.count {
        let mut sum = 0;
        for way in 0..8 {
            sum += (ways[way][i] >> (4 * way) & 15) * sums[way][i];
        }
        next[i] = (sum >> 4 & 0x0fff_0fff) + own_share(tools[i]);
    }
}

/// Cuts gullies where water gathers, steps rock along its beds, and lays scree where debris comes to rest.
#[multiversion(targets = "simd")]
fn carve(
    rates: &Rates,
    span: Span,
    [rough, beds]: [&[i32]; 2],
    [tools, sums]: [&[u32]; 2],
    heights: &mut [i32],
    land: &mut [u32],
    face: &mut [u32],
) {
    let around: [_; 8] = from_fn(|way| span.at(rough, STEPS[way]));
    let (own, beds, tools, sums) = (span.here(rough), span.here(beds), span.here(tools), span.here(sums));
    let (heights, land, face) = (span.here_mut(heights), span.here_mut(land), span.here_mut(face));
    for i in 0..span.count {
        let mut drop = 0;
        for (way, heights) in around.iter().enumerate() {
            drop = drop.max(part(rates.above(own[i], heights[i]), if way < 4 { 256 } else { 181 }));
        }
        let (slope, rocky, gullied) = (rates.slope(2 * drop, 0), byte(tools[i], 0), byte(tools[i], 1));
        let (area, debris) = ((sums[i] & 0xffff) as i32, (sums[i] >> 16) as i32);
        // About the logarithm of how much more water this cell has than one on an even slope.
        let excess = (7 * (area - 76)).min(3 * (area - 76) + 20).min(area + 150).min(640);
        let cut =
            part(part(drop.min(rates.cell), excess + (excess.abs() >> 2) - 28), part(gullied, GULLY_CUT));

        let place = (((own[i] >> 6) + beds[i]) as u32).wrapping_mul(rates.per_bed as u32) >> 12;
        let place = place.wrapping_add(part(signed(land[i], Trait::Gullies), BED_WOBBLE) as u32);
        let (within, strength) =
            ((place & 255) as i32, random::hash(rates.key, place >> 8 & 0xfff) as i32 >> 23);
        let stair = share(128 + part(within - 128, RISER)) - within;
        let stepped = share(part(part(rocky, share(strength + LEDGE_STRENGTH)), rates.ledges))
            .min(share(LEDGE_SLOPE - slope));
        heights[i] = rates.raised(own[i], part(part(rates.bed, stair), stepped.min(230)) - cut);

        let resting = part(share((debris * 256 - area * rocky) >> 5), share((225 - slope) * 4));
        let loose = Trait::Loose.of(land[i]) + part(resting, SCREE) - (share(slope - 256) >> 1);
        land[i] = land[i] & !0xff | packed([loose, 0, 0, 0]);
        face[i] = face[i] & !0xff | packed([Trait::Flow.of(face[i]) + part(excess, rates.veins), 0, 0, 0]);
    }
}

/// Lets the ground creep, loose ground most, and notes how hollow and how open to the sky each cell has become.
#[multiversion(targets = "simd")]
fn settle(rates: &Rates, span: Span, carved: &[i32], land: &[u32], heights: &mut [i32], face: &mut [u32]) {
    let around: [_; 8] = from_fn(|way| span.at(carved, STEPS[way]));
    let (own, land, heights, face) =
        (span.here(carved), span.here(land), span.here_mut(heights), span.here_mut(face));
    for i in 0..span.count {
        let mut sum = 0;
        for (way, heights) in around.iter().enumerate() {
            sum += rates.above(heights[i], own[i]) * if way < 4 { 2 } else { 1 };
        }
        let hollow = (sum + 8) >> 4;
        heights[i] =
            rates.raised(own[i], part(hollow, share(CREEP + part(Trait::Loose.of(land[i]), LOOSE_CREEP))));
        let bend = (hollow.clamp(-rates.cell, rates.cell) * rates.per_step) >> 13;
        let traits = [
            Trait::Flow.of(face[i]),
            128 + part(Trait::Hollow.of(face[i]) - 128, 170) + (bend >> 1),
            Trait::Sky.of(face[i]) - part(bend.max(bend >> 1), 48),
            Trait::Mottle.of(face[i]),
        ];
        face[i] = packed(traits);
    }
}
