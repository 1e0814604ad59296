//! Shaded relief: a tint by height, light from the north-west, and contours, in one pass.
//!
//! Heights are spread over the pixels by a cubic B-spline, whose slopes are smooth, so the light
//! shows no grid. A contour is drawn where a pixel's height, over its slope, is near a level.

use glam::{DVec2, Vec3A};
use rayon::prelude::*;

use super::{Canvas, Colour, Tint};
use crate::Raster;

/// How ground is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Relief {
    /// The side of one cell.
    pub cell: f64,
    /// The position of the centre of the first cell.
    pub origin: DVec2,
    /// The height at the bottom of the tint.
    pub low: f32,
    /// The height at its top.
    pub high: f32,
    /// The colours between them.
    pub tint: Tint,
    /// The height between contours, or 0 for none. Every fifth is heavier.
    pub contour: f32,
    /// Ground below this is drawn as water.
    pub water_level: Option<f32>,
    /// The strength of light and shade, usually 1. Gentle ground is exaggerated to reach it.
    pub shading: f32,
}

impl Relief {
    /// The usual look for ground between two heights, with its first cell at the origin.
    pub fn new(cell: f64, low: f32, high: f32) -> Self {
        Self {
            cell,
            origin: DVec2::ZERO,
            low,
            high,
            tint: if high - low > 600.0 { Tint::MOUNTAIN } else { Tint::LOWLAND },
            contour: round_below(f64::from(high - low).max(0.01) / 7.0) as f32,
            water_level: None,
            shading: 1.0,
        }
    }
}

/// The greatest of 1, 2 or 5 times a power of ten that is at most `value`.
pub(super) fn round_below(value: f64) -> f64 {
    let power = libm::exp10(libm::floor(libm::log10(value)));
    power * [5.0, 2.0].into_iter().find(|step| step * power <= value).unwrap_or(1.0)
}

impl Canvas {
    /// Paints the ground whose heights are `height(cell)`. NaN leaves the canvas as it is.
    pub fn relief<T: Sync>(&mut self, cells: &Raster<T>, height: impl Fn(&T) -> f32 + Sync, look: &Relief) {
        const BAND_ROWS: usize = 64;
        let field = Field::new(self, cells, height, look);
        let shader = Shader::new(look, field.typical_rise_a_px(), self.px_per_unit as f32);
        let width = self.pixels.width();
        self.pixels.cells_mut().par_chunks_mut(width * BAND_ROWS).enumerate().for_each(|(band, pixels)| {
            // The field's rows and columns start one pixel outside the picture.
            let top = band * BAND_ROWS;
            let mut rows = [field.row(top), field.row(top + 1), Vec::new()];
            for (y, pixels) in pixels.chunks_mut(width).enumerate() {
                rows[2] = field.row(top + y + 2);
                shader.paint(&rows, pixels);
                rows.rotate_left(1);
            }
        });
    }
}

/// Heights at about the picture's resolution or less, and the cells under each pixel.
struct Field {
    heights: Raster<f32>,
    has_gaps: bool,
    px_per_cell: f32,
    columns: Vec<Taps>,
    rows: Vec<Taps>,
}

/// The first of four cells, counted from three before the raster's edge, and their weights.
type Taps = (usize, [f32; 4]);
const PAD: usize = 3;

impl Field {
    fn new<T: Sync>(
        canvas: &Canvas,
        cells: &Raster<T>,
        height: impl Fn(&T) -> f32 + Sync,
        look: &Relief,
    ) -> Self {
        let block = ((look.cell * canvas.px_per_unit).recip() as usize).max(1);
        let (across, down) = (cells.width().div_ceil(block), cells.height().div_ceil(block));
        let heights = Raster::from_fn(across, down, |x, y| {
            let rows = (y * block..cells.height()).take(block);
            let values = rows.flat_map(|row| cells.row(row)[x * block..].iter().take(block)).map(&height);
            let known = values.filter(|value| !value.is_nan());
            let (sum, count) =
                known.fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
            (sum / count) as f32
        });
        let px_per_cell = look.cell * block as f64 * canvas.px_per_unit;
        let first_px = canvas.to_px(look.origin + 0.5 * look.cell * (block - 1) as f64);
        let taps = |pixels: usize, first_px: f32, cells: usize| {
            let at = |pixel| (pixel as f64 - 0.5 - f64::from(first_px)) / px_per_cell;
            (0..pixels + 2).map(|pixel| spline(at(pixel).clamp(-1.0, cells as f64))).collect()
        };
        Self {
            has_gaps: heights.cells().iter().any(|value| value.is_nan()),
            px_per_cell: px_per_cell as f32,
            columns: taps(canvas.size().0, first_px.x, across),
            rows: taps(canvas.size().1, first_px.y, down),
            heights,
        }
    }

    /// The mean rise from one pixel to the next.
    fn typical_rise_a_px(&self) -> f32 {
        let (width, cells) = (self.heights.width(), self.heights.cells());
        let rises = (0..cells.len().saturating_sub(width + 1)).step_by(7).map(|at| {
            let (east, south) = (cells[at + 1] - cells[at], cells[at + width] - cells[at]);
            if (at + 1) % width == 0 { f32::NAN } else { (east * east + south * south).sqrt() }
        });
        let sloping = rises.filter(|&rise| rise > 0.0);
        let (sum, count) = sloping.fold((0.0, 0.0), |(sum, count), rise| (sum + rise, count + 1.0));
        sum / f32::max(count, 1.0) / self.px_per_cell
    }

    fn row(&self, y: usize) -> Vec<f32> {
        if !self.has_gaps {
            return self.spread(y, |value| value);
        }
        let mut sums = self.spread(y, |value| if value.is_nan() { 0.0 } else { value });
        for (sum, known) in sums.iter_mut().zip(self.spread(y, |value| f32::from(!value.is_nan()))) {
            *sum = if known > 0.4 { *sum / known } else { f32::NAN };
        }
        sums
    }

    fn spread(&self, y: usize, value: impl Fn(f32) -> f32) -> Vec<f32> {
        let (width, height) = self.heights.size();
        let (first, weights) = self.rows[y];
        let mut line = vec![0.0; width + 2 * PAD];
        for (tap, weight) in weights.into_iter().enumerate() {
            let cells = self.heights.row((first + tap).saturating_sub(PAD).min(height - 1));
            line[PAD..].iter_mut().zip(cells).for_each(|(sum, &cell)| *sum += weight * value(cell));
        }
        let (west, east) = (line[PAD], line[PAD + width - 1]);
        line[..PAD].fill(west);
        line[PAD + width..].fill(east);
        let blend = |&(first, weights): &Taps| glam::Vec4::from_slice(&line[first..]).dot(weights.into());
        self.columns.iter().map(blend).collect()
    }
}

fn spline(at: f64) -> Taps {
    let first = (at + (PAD - 1) as f64) as usize;
    let t = (at + (PAD - 1) as f64 - first as f64) as f32;
    let (outer, inner) = (|t: f32| t * t * t / 6.0, |t: f32| 2.0 / 3.0 + t * t * (0.5 * t - 1.0));
    (first, [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)])
}

struct Shader<'a> {
    look: &'a Relief,
    tints: Vec<Vec3A>,
    /// Turns a rise from pixel to pixel into the slope that is lit.
    steepen: f32,
}

const TINTS: usize = 512;

fn to_vector(Colour([red, green, blue, _]): Colour) -> Vec3A {
    Vec3A::new(red.into(), green.into(), blue.into())
}

impl<'a> Shader<'a> {
    fn new(look: &'a Relief, typical_rise_a_px: f32, px_per_unit: f32) -> Self {
        /// Ground is lit as if its mean slope were this.
        const TYPICAL_SLOPE: f32 = 0.36;
        let tints =
            (0..TINTS).map(|step| to_vector(look.tint.at(step as f32 / (TINTS - 1) as f32))).collect();
        let exaggeration = (TYPICAL_SLOPE / (typical_rise_a_px * px_per_unit)).clamp(0.5, 40.0);
        Self { look, tints, steepen: exaggeration * px_per_unit * look.shading }
    }

    fn paint(&self, [north, here, south]: &[Vec<f32>; 3], pixels: &mut [[u8; 4]]) {
        const SUN: Vec3A = Vec3A::new(255.0, 250.0, 228.0);
        // What full shade leaves of each channel: it is cool, as under a blue sky.
        const SHADE: Vec3A = Vec3A::new(0.27, 0.31, 0.43);
        let look = self.look;
        let count = pixels.len();
        let (west, heights, east) = (&here[..count], &here[1..][..count], &here[2..][..count]);
        let (north, south) = (&north[1..][..count], &south[1..][..count]);
        let levels_a_unit = if look.contour > 0.0 { look.contour.recip() } else { 0.0 };

        // This loop has no branch or look-up, so it runs in vector lanes.
        let (mut lights, mut inks, mut rises) = (vec![0.0; count], vec![0.0; count], vec![0.0; count]);
        for x in 0..count {
            let known = |rise: f32| if rise.is_nan() { 0.0 } else { 0.5 * rise };
            let (to_east, to_south) = (known(east[x] - west[x]), known(south[x] - north[x]));
            let rise = (to_east * to_east + to_south * to_south).sqrt();
            let slope = rise * self.steepen;
            let facing = (0.75 * to_east + 0.66 * to_south) * self.steepen;
            lights[x] = (1.0 + facing) / (1.0 + slope * slope).sqrt() - 1.0;
            let (level, levels_a_px) = (heights[x] * levels_a_unit, rise * levels_a_unit);
            let plain = 0.2 * line_at_whole(level, levels_a_px, 0.85);
            inks[x] = plain + 0.2 * line_at_whole(0.2 * level, 0.2 * levels_a_px, 1.1);
            rises[x] = rise;
        }

        let tints_a_unit = (TINTS - 1) as f32 / (look.high - look.low).max(1e-6);
        let contour = to_vector(Colour::CONTOUR);
        for (x, pixel) in pixels.iter_mut().enumerate().filter(|&(x, _)| !heights[x].is_nan()) {
            let tint = self.tints[(((heights[x] - look.low) * tints_a_unit) as u16 as usize).min(TINTS - 1)];
            let lit = tint + (SUN - tint) * (1.1 * lights[x]).max(0.0);
            let shaded = lit + (lit * SHADE - lit) * (-0.85 * lights[x]).clamp(0.0, 1.0);
            let mut colour = shaded + (contour - shaded) * inks[x];
            if let Some(depth) = look.water_level.map(|level| level - heights[x]).filter(|&d| d > -rises[x]) {
                colour = self.flooded(colour, depth, rises[x]);
            }
            *pixel = [colour.x as u8, colour.y as u8, colour.z as u8, 255];
        }
    }

    fn flooded(&self, ground: Vec3A, depth: f32, rise_a_px: f32) -> Vec3A {
        const SHALLOW: Vec3A = Vec3A::new(166.0, 208.0, 226.0);
        const DEEP: Vec3A = Vec3A::new(98.0, 160.0, 204.0);
        let from_shore_px = depth / rise_a_px.max(1e-9);
        let water = SHALLOW
            .lerp(DEEP, depth.max(0.0) / (depth.abs() + 0.1 * (self.look.high - self.look.low) + 1e-6));
        let wet = ground.lerp(water, (from_shore_px + 0.5).clamp(0.0, 1.0));
        wet.lerp(to_vector(Colour::WATER), 0.7 * (1.0 - from_shore_px.abs()).max(0.0))
    }
}

/// How much of a pixel is covered by lines at whole values of `level`. Crowded lines fade out.
#[inline(always)]
fn line_at_whole(level: f32, levels_a_px: f32, reach_px: f32) -> f32 {
    // Adding and taking away 1.5 × 2²³ rounds to a whole number, with no call in a portable build.
    const ROUNDER: f32 = 12_582_912.0;
    let unit = |value: f32| {
        if value > 1.0 {
            1.0
        } else if value > 0.0 {
            value
        } else {
            0.0
        }
    };
    // The small offset keeps a flat that lies exactly on a level from being inked all over.
    let away_px = ((level - ((level + ROUNDER) - ROUNDER)).abs() + 1e-4) / levels_a_px;
    unit(reach_px + 0.25 - away_px) * unit(2.0 - 5.0 * levels_a_px)
}
