//! Lines with round ends, whose width may vary along them.
//!
//! A map has thousands of short tapered links. Covering each by its distance field is many times
//! quicker than outlining and filling a path, and where links overlap the colour is laid only once.

use std::ops::Range;

use glam::{DVec2, Vec2};

use super::{Canvas, Colour};
use crate::Raster;

/// A pixel position, and the line's half-width there.
type End = (Vec2, f32);

/// Links are cut into pieces about this long, so that a slanting one visits few pixels.
const PIECE_PX: f32 = 16.0;

impl Canvas {
    /// Draws a line through points.
    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = impl Into<DVec2>>,
        width_px: f32,
        colour: Colour,
    ) {
        self.lines([points], width_px, colour);
    }

    /// Draws lines as one stroke, so that a translucent colour stays even where they meet.
    pub fn lines(
        &mut self,
        lines: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<DVec2>>>,
        width_px: f32,
        colour: Colour,
    ) {
        self.tapered(lines.into_iter().map(|line| line.into_iter().map(move |at| (at, width_px))), colour);
    }

    /// Draws a line as dashes and gaps, each `dash_px` long.
    pub fn dashed(
        &mut self,
        points: impl IntoIterator<Item = impl Into<DVec2>>,
        width_px: f32,
        dash_px: f32,
        colour: Colour,
    ) {
        let points: Vec<DVec2> = points.into_iter().map(Into::into).collect();
        let dash = f64::from(dash_px.max(1.0)) / self.px_per_unit;
        let mut dashes = Vec::new();
        // How far into a dash and its gap the link starts.
        let mut phase = 0.0;
        for link in points.windows(2) {
            let length = link[0].distance(link[1]);
            let at = |along: f64| link[0].lerp(link[1], (along / length).clamp(0.0, 1.0));
            let starts = (0..).map(|index| f64::from(index) * 2.0 * dash - phase);
            let inside = starts.take_while(|&start| start < length).filter(|start| start + dash > 0.0);
            dashes.extend(inside.map(|start| [at(start), at(start + dash)]));
            phase = (phase + length) % (2.0 * dash);
        }
        self.lines(dashes, width_px, colour);
    }

    /// Draws lines through `(point, width in pixels)` as one stroke. Under a pixel, a line fades.
    pub fn tapered<P: Into<DVec2>>(
        &mut self,
        lines: impl IntoIterator<Item = impl IntoIterator<Item = (P, f32)>>,
        colour: Colour,
    ) {
        let (width, height) = self.size();
        if self.coverage.cells().is_empty() {
            self.coverage = Raster::filled(width, height, 0);
        }
        let (corner, scale) = (self.corner, self.px_per_unit);
        let in_pixels = |(at, width_px): (P, f32)| (((at.into() - corner) * scale).as_vec2(), width_px);
        let lines = lines.into_iter().map(|line| line.into_iter().map(in_pixels));
        let mut touched = Vec::new();
        cover(&mut self.coverage, lines, |columns, rows| touched.push((columns, rows)));
        let pixels = self.pixels.cells_mut();
        for (columns, rows) in touched {
            for span in rows.map(|y| y * width + columns.start..y * width + columns.end) {
                for (pixel, coverage) in
                    pixels[span.clone()].iter_mut().zip(&mut self.coverage.cells_mut()[span])
                {
                    if *coverage > 0 {
                        colour.lay_on(pixel, std::mem::take(coverage));
                    }
                }
            }
        }
    }
}

/// Raises a mask to how much of each pixel some lines through `(pixel position, width)` cover. `touch` is
/// told the columns and rows of each patch that may have changed.
pub(in crate::io) fn cover(
    mask: &mut Raster<u8>,
    lines: impl Iterator<Item = impl Iterator<Item = (Vec2, f32)>>,
    mut touch: impl FnMut(Range<usize>, Range<usize>),
) {
    for line in lines {
        let mut last = None;
        for end in line.map(|(at, width_px)| (at, 0.5 * width_px)) {
            if let Some(start) = last.replace(end) {
                cover_link(mask, start, end, &mut touch);
            }
        }
    }
}

fn cover_link(
    mask: &mut Raster<u8>,
    start: End,
    end: End,
    touch: &mut dyn FnMut(Range<usize>, Range<usize>),
) {
    let (width, height) = mask.size();
    let pieces = (start.0.distance(end.0) / PIECE_PX.max(2.0 * start.1)).min(4096.0) as usize + 1;
    let run = end.0 - start.0;
    let toward_end = run / run.length_squared().max(1e-6);
    let reach = start.1.max(end.1).max(0.5) + 0.5;
    for piece in 0..pieces {
        let [from, to] = [piece, piece + 1].map(|index| start.0 + run * (index as f32 / pieces as f32));
        let (low, high) = (from.min(to) - reach + 0.5, from.max(to) + reach + 0.5);
        let columns = (low.x as usize).min(width)..(high.x as usize).min(width);
        let rows = (low.y as usize).min(height)..(high.y as usize).min(height);
        for y in rows.clone() {
            let row = &mut mask.cells_mut()[y * width..][columns.clone()];
            for (coverage, x) in row.iter_mut().zip(columns.start as i32..) {
                let offset = Vec2::new(x as f32 + 0.5, y as f32 + 0.5) - start.0;
                let along = offset.dot(toward_end).clamp(0.0, 1.0);
                let away_squared = (offset - run * along).length_squared();
                if away_squared >= reach * reach {
                    continue;
                }
                let radius = start.1 + (end.1 - start.1) * along;
                let inside = radius.max(0.5) + 0.5 - away_squared.sqrt();
                let share = inside.min(1.0) * (2.0 * radius).min(1.0);
                *coverage = (*coverage).max((share * 255.0) as u8);
            }
        }
        touch(columns, rows);
    }
}
