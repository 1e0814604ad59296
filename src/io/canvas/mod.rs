//! Map pictures: shaded relief, lines, marks and text, and the sheet with a legend round them.
//!
//! Positions are in the ground's own units, `x` east and `y` south. Widths, radii and text sizes are
//! in pixels.
//!
//! ```
//! use quell::io::canvas::{Canvas, Colour, Relief, Sheet, Symbol};
//! let hill = quell::Raster::from_fn(40, 30, |x, y| (x * y) as f32 / 20.0);
//! let mut map = Canvas::showing([0.0, 0.0], [390.0, 290.0], 600);
//! let relief = Relief::new(10.0, 0.0, 57.0);
//! map.relief(&hill, |&metres| metres, &relief);
//! map.line([[20.0, 20.0], [300.0, 200.0]], 2.0, Colour::TRAIL);
//! let sheet = Sheet::new("A hill", "seed 7").heights(&relief).key(Symbol::Line(2.0, Colour::TRAIL), "Trail");
//! let png = sheet.around(&map).png();
//! ```

mod colour;
mod relief;
mod shader;
mod sheet;
mod stroke;
mod text;

use glam::{DVec2, Vec2};
use rayon::prelude::*;
use tiny_skia::{FillRule, Paint, PathBuilder, PixmapMut, Transform};

pub use self::{
    colour::{Colour, Tint},
    relief::Relief,
    sheet::{Sheet, Symbol},
    text::{Align, Font, Text},
};
pub(super) use self::{shader::ROUNDER, sheet::rounded, stroke::cover};
use crate::Raster;

/// An opaque picture, and the ground that it shows.
#[derive(Clone, Debug)]
pub struct Canvas {
    pixels: Raster<[u8; 4]>,
    /// The position of the picture's north-west corner.
    corner: DVec2,
    px_per_unit: f64,
    /// How much of each pixel the stroke in hand covers. It is all zero between strokes.
    coverage: Raster<u8>,
}

/// The shape of a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A circle.
    Circle,
    /// A square, standing on a side.
    Square,
    /// A square, standing on a corner.
    Diamond,
    /// A triangle that points north.
    Triangle,
    /// A flat-topped hexagon.
    Hexagon,
    /// A star of five points.
    Star,
}

impl Canvas {
    /// Blank paper, whose units are pixels.
    pub fn new(width_px: usize, height_px: usize) -> Self {
        let pixels = Raster::filled(width_px.max(1), height_px.max(1), Colour::PAPER.0);
        Self { pixels, corner: DVec2::ZERO, px_per_unit: 1.0, coverage: Raster::filled(0, 0, 0) }
    }

    /// Blank paper that shows the ground between two corners, with its longer side `long_px` long.
    pub fn showing(north_west: impl Into<DVec2>, south_east: impl Into<DVec2>, long_px: usize) -> Self {
        let corner = north_west.into();
        let extent = south_east.into() - corner;
        let px_per_unit = long_px as f64 / extent.max_element();
        let size = (extent * px_per_unit).round();
        Self { corner, px_per_unit, ..Self::new(size.x as usize, size.y as usize) }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> (usize, usize) {
        self.pixels.size()
    }

    /// Pixels to one unit of ground.
    pub fn px_per_unit(&self) -> f64 {
        self.px_per_unit
    }

    /// Every pixel, as red, green, blue and 255.
    pub fn pixels(&self) -> &Raster<[u8; 4]> {
        &self.pixels
    }

    /// Where a position falls in the picture.
    fn to_px(&self, at: impl Into<DVec2>) -> Vec2 {
        ((at.into() - self.corner) * self.px_per_unit).as_vec2()
    }

    /// Copies another canvas in, with its north-west corner at a pixel.
    pub fn paste(&mut self, other: &Self, left_px: usize, top_px: usize) {
        let width = self.pixels.width();
        let rows = self.pixels.cells_mut().chunks_mut(width).skip(top_px);
        for (row, source) in rows.zip(other.pixels.cells().chunks(other.pixels.width())) {
            let row = &mut row[left_px.min(width)..];
            let count = row.len().min(source.len());
            row[..count].copy_from_slice(&source[..count]);
        }
    }

    /// Lays `colour(position)` over every pixel.
    pub fn wash(&mut self, colour: impl Fn(DVec2) -> Colour + Sync) {
        let (width, corner, step) = (self.pixels.width(), self.corner, self.px_per_unit.recip());
        self.pixels.cells_mut().par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().enumerate() {
                colour(corner + DVec2::new(x as f64 + 0.5, y as f64 + 0.5) * step).lay_on(pixel, 255);
            }
        });
    }

    /// Fills a polygon.
    pub fn polygon(&mut self, corners: impl IntoIterator<Item = impl Into<DVec2>>, colour: Colour) {
        self.polygons([corners], colour);
    }

    /// Fills polygons as one shape, with no seams. One inside another is a hole.
    pub fn polygons(
        &mut self,
        polygons: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<DVec2>>>,
        colour: Colour,
    ) {
        let mut path = PathBuilder::new();
        for corners in polygons {
            trace(&mut path, corners.into_iter().map(|corner| self.to_px(corner)));
        }
        self.fill(path, colour);
    }

    /// Fills the rectangle between two corners.
    pub fn rectangle(&mut self, from: impl Into<DVec2>, to: impl Into<DVec2>, colour: Colour) {
        let (from, to) = (from.into(), to.into());
        self.polygon([from, from.with_x(to.x), to, from.with_y(to.y)], colour);
    }

    /// Fills a disc.
    pub fn disc(&mut self, at: impl Into<DVec2>, radius_px: f32, colour: Colour) {
        let at = at.into();
        self.line([at, at], 2.0 * radius_px, colour);
    }

    /// Draws a mark with a thin outline.
    pub fn mark(
        &mut self,
        at: impl Into<DVec2>,
        shape: Shape,
        radius_px: f32,
        fill: Colour,
        outline: Colour,
    ) {
        let at = at.into();
        // Corners, the turn to the first from north, and the reach of even and odd corners.
        let (count, turn, reach) = match shape {
            Shape::Circle => (24, 0.0, [1.0; 2]),
            Shape::Square => (4, 0.5, [1.25; 2]),
            Shape::Diamond => (4, 0.0, [1.25; 2]),
            Shape::Triangle => (3, 0.0, [1.35; 2]),
            Shape::Hexagon => (6, 0.5, [1.1; 2]),
            Shape::Star => (10, 0.0, [1.45, 0.65]),
        };
        let radius = f64::from(radius_px) / self.px_per_unit;
        let corners = (0..=count).map(|corner: usize| {
            let (sin, cos) = libm::sincos((corner as f64 + turn) / count as f64 * std::f64::consts::TAU);
            at + DVec2::new(sin, -cos) * radius * reach[corner % 2]
        });
        self.polygon(corners.clone(), fill);
        self.line(corners, 1.3, outline);
    }

    /// The picture as a PNG file. It favours speed over size.
    pub fn png(&self) -> Vec<u8> {
        // Each pixel's fourth byte is overwritten by the next pixel, so that every copy is one word.
        let mut rgb = vec![0; 3 * self.pixels.cells().len() + 1];
        for (index, pixel) in self.pixels.cells().iter().enumerate() {
            rgb[3 * index..][..4].copy_from_slice(pixel);
        }
        rgb.pop();
        let mut bytes = Vec::with_capacity(rgb.len());
        super::image::write_png(&mut bytes, self.size(), png::ColorType::Rgb, &rgb)
            .expect("memory takes any picture");
        bytes
    }

    fn fill(&mut self, path: PathBuilder, Colour([red, green, blue, alpha]): Colour) {
        let (width, height) = self.size();
        let bytes = self.pixels.cells_mut().as_flattened_mut();
        let pixmap = PixmapMut::from_bytes(bytes, width as u32, height as u32);
        if let Some((path, mut pixmap)) = path.finish().zip(pixmap) {
            let mut paint = Paint::default();
            paint.set_color_rgba8(red, green, blue, alpha);
            pixmap.fill_path(&path, &paint, FillRule::EvenOdd, Transform::identity(), None);
        }
    }
}

fn trace(path: &mut PathBuilder, mut corners: impl Iterator<Item = Vec2>) {
    if let Some(first) = corners.next() {
        path.move_to(first.x, first.y);
        corners.for_each(|corner| path.line_to(corner.x, corner.y));
        path.close();
    }
}
