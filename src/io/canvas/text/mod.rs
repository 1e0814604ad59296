//! Lettering.

mod fonts;
mod shaping;

use ab_glyph::{Font as _, point};
use glam::DVec2;

pub use self::fonts::Font;
use self::shaping::Line;
use super::{Canvas, Colour};

/// Which part of a line of text lies at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// Its start.
    Left,
    /// Its middle.
    Centre,
    /// Its end.
    Right,
}

/// How text is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text {
    /// The line's height.
    pub size_px: f32,
    /// The letters' colour.
    pub colour: Colour,
    /// Which part of the line lies at its position. Vertically, it is the middle of a capital.
    pub align: Align,
    /// Heavier strokes.
    pub bold: bool,
    /// A pale rim, which keeps a label legible over a map.
    pub halo: bool,
}

impl Text {
    /// Plain ink, from the left.
    pub const fn new(size_px: f32) -> Self {
        Self { size_px, colour: Colour::INK, align: Align::Left, bold: false, halo: false }
    }

    /// A centred label with a halo.
    pub const fn label(size_px: f32) -> Self {
        Self { align: Align::Centre, bold: true, halo: true, ..Self::new(size_px) }
    }

    /// The width of a line.
    pub fn width_px(&self, text: &str) -> f32 {
        self.set(text).width_px
    }

    fn set(&self, text: &str) -> Line {
        Line::new(text, self.size_px, self.spread_px())
    }

    /// The built-in font has one light weight, so each glyph is struck twice, this far apart.
    fn spread_px(&self) -> f32 {
        self.size_px * if self.bold { 0.04 } else { 0.01 }
    }
}

impl Canvas {
    /// Writes one line of text. Letters that the built-in font lacks come from the system's fonts.
    pub fn text(&mut self, at: impl Into<DVec2>, text: &str, style: Text) {
        let Line { runs, width_px } = style.set(text);
        let at = self.to_px(at);
        let left = (at.x - width_px * 0.5 * f32::from(style.align as u8)).round();
        let baseline = (at.y + 0.31 * style.size_px).round();
        let mut inked = Vec::new();
        for run in runs {
            let face = run.font.face();
            for (&(glyph, place), shift) in itertools::iproduct!(&run.glyphs, [0.0, style.spread_px()]) {
                let position = point(left + place.x + shift, baseline + place.y);
                let glyph = glyph.with_scale_and_position(run.scale, position);
                let Some(outline) = face.outline_glyph(glyph) else { continue };
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, share| {
                    if share > 0.02 {
                        inked.push((corner.x + x as f32, corner.y + y as f32, (share * 255.0) as u8));
                    }
                });
            }
        }
        if style.halo {
            let solid = inked.iter().filter(|&&(.., coverage)| coverage > 90);
            let (corner, scale) = (self.corner, self.px_per_unit);
            let dots = solid.map(|&(x, y, _)| [corner + (DVec2::new(x.into(), y.into()) + 0.5) / scale; 2]);
            self.lines(dots, 4.0, Colour::PAPER.alpha(0.8));
        }
        for (x, y, coverage) in inked {
            if self.pixels.get(x as isize, y as isize).is_some() {
                style.colour.lay_on(&mut self.pixels[(x as usize, y as usize)], coverage);
            }
        }
    }
}
