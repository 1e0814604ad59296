//! Shaded relief. Heights are spread over the pixels by a cubic B-spline, whose slopes are smooth, so
//! the light shows no grid.

use glam::DVec2;
use rayon::prelude::*;

use super::shader::Shader;
use super::{Canvas, Tint};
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
