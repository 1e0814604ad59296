//! Turning a line of text into glyphs, from left to right.
//!
//! A line that the built-in font covers is set letter by letter, the same on every machine. Any other is put in
//! order by the Unicode Bidirectional Algorithm (UAX #9), cut into runs of one font and script, and shaped by
//! HarfRust, which joins Arabic, forms Devanagari's conjuncts and places marks.

use std::sync::LazyLock;

use ab_glyph::{Font as _, FontRef, GlyphId, PxScale, ScaleFont};
use glam::{Vec2, vec2};
use harfrust::Direction::{LeftToRight, RightToLeft};
use unicode_bidi::ParagraphBidiInfo;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_script::{Script, UnicodeScript};

use super::fonts::{BUILT_IN, Font};

static FACE: LazyLock<FontRef> = LazyLock::new(|| BUILT_IN.face());

/// Glyphs of one font, each with its place from the start of the line's baseline.
pub struct Run {
    pub font: Font,
    pub scale: PxScale,
    pub glyphs: Vec<(GlyphId, Vec2)>,
}

/// A line that is set.
#[derive(Default)]
pub struct Line {
    pub runs: Vec<Run>,
    pub width_px: f32,
}

/// Letters that are shaped together.
struct Piece {
    font: Font,
    script: Script,
    text: String,
}

impl Line {
    /// `size_px` is the built-in font's height, and `spacing_px` is added between letters that do not join.
    pub fn new(text: &str, size_px: f32, spacing_px: f32) -> Self {
        let (mut line, text) = (Self::default(), String::from_iter(text.nfc()));
        if text.chars().all(|letter| is_built_in(letter) || is_invisible(letter)) {
            line.add_plain(&text, size_px, spacing_px);
            return line;
        }
        // A word with Latin letters from two fonts looks broken, so one font takes them all.
        let lacking = text.chars().find(|&letter| letter.script() == Script::Latin && !is_built_in(letter));
        let usual = lacking.and_then(Font::installed_for).unwrap_or(BUILT_IN.clone());
        let (levels, ranges) = ParagraphBidiInfo::new(&text, None).visual_runs(0..text.len());
        for range in ranges {
            let backwards = levels[range.start].is_rtl();
            let mut pieces = pieces(&text[range], &usual);
            if backwards {
                pieces.reverse();
            }
            pieces.into_iter().for_each(|piece| line.add_shaped(piece, backwards, size_px, spacing_px));
        }
        line
    }

    fn add_plain(&mut self, text: &str, size_px: f32, spacing_px: f32) {
        let face = FACE.as_scaled(size_px);
        let glyphs = text.chars().filter(|&letter| !is_invisible(letter)).map(|letter| {
            let (glyph, x) = (face.glyph_id(letter), self.width_px);
            self.width_px += face.h_advance(glyph) + spacing_px;
            (glyph, vec2(x, 0.0))
        });
        self.runs.push(Run { font: BUILT_IN.clone(), scale: face.scale, glyphs: glyphs.collect() });
    }

    fn add_shaped(&mut self, piece: Piece, backwards: bool, size_px: f32, spacing_px: f32) {
        let Piece { font, script, text } = piece;
        let Some(shaper) = harfrust::Font::new(harfrust::font::Blob::from(font.file.clone()), font.index)
        else {
            return;
        };
        let mut buffer = harfrust::Buffer::new();
        buffer.push_str(&text);
        buffer.set_direction(if backwards { RightToLeft } else { LeftToRight });
        buffer.guess_segment_properties();
        if harfrust::shape(&harfrust::ShaperFont::new(&shaper), &mut buffer, Default::default()).is_err() {
            return;
        }
        // Every font gets the built-in one's em, since their line heights differ widely.
        let (face, units_per_em) = (font.face(), |face: &FontRef| face.units_per_em().unwrap_or(1000.0));
        let px_a_unit = size_px / FACE.height_unscaled() * units_per_em(&FACE) / units_per_em(&face);
        let scale = PxScale::from(px_a_unit * face.height_unscaled());
        let spacing_px = if matches!(script, Script::Latin | Script::Common) { spacing_px } else { 0.0 };
        let glyphs = buffer.glyph_infos().iter().zip(buffer.glyph_positions()).map(|(glyph, place)| {
            let at =
                vec2(self.width_px, 0.0) + vec2(place.x_offset as f32, -place.y_offset as f32) * px_a_unit;
            if place.x_advance != 0 {
                self.width_px += place.x_advance as f32 * px_a_unit + spacing_px;
            }
            (GlyphId(glyph.glyph_id as u16), at)
        });
        self.runs.push(Run { font, scale, glyphs: glyphs.collect() });
    }
}

/// Cuts text of one direction wherever its font or script changes. A letter that no font has stays with the usual
/// one, which draws a box.
fn pieces(text: &str, usual: &Font) -> Vec<Piece> {
    let (mut pieces, usual_face) = (Vec::<Piece>::new(), usual.face());
    for letter in text.chars() {
        if let Some(last) = pieces.last_mut()
            && (is_invisible(letter) || (is_combining_mark(letter) && has(&last.font.face(), letter)))
        {
            last.text.push(letter);
            continue;
        }
        let installed =
            if has(&usual_face, letter) || is_invisible(letter) { None } else { Font::installed_for(letter) };
        let (font, script) = (installed.unwrap_or(usual.clone()), letter.script());
        match pieces.last_mut() {
            Some(last) if last.font.name == font.name && [last.script, Script::Common].contains(&script) => {
                last.text.push(letter);
            }
            _ => pieces.push(Piece { font, script, text: letter.into() }),
        }
    }
    pieces
}

fn has(face: &FontRef, letter: char) -> bool {
    face.glyph_id(letter).0 != 0
}

fn is_built_in(letter: char) -> bool {
    has(&FACE, letter)
}

/// Controls, joiners, marks of direction and variation selectors, which have no glyph to look for.
fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FE00}'..='\u{FE0F}')
}
