//! Right-to-left text in its reading order.
//!
//! egui shapes each Arabic or Hebrew word from right to left, but sets the words of a line from left to right.
//! This moves the glyphs of each finished row to where the Unicode Bidirectional Algorithm (UAX #9) puts them.
//! Working on a frame's output covers every widget, and leaves the text as it is for wrapping and screen readers.

use std::sync::Arc;

use egui::epaint::text::{Glyph, Row};
use egui::{Context, FullOutput, Rect, Shape};
use unicode_bidi::{Direction, Level, ParagraphBidiInfo};

pub struct ReadingOrder;

impl egui::Plugin for ReadingOrder {
    fn debug_name(&self) -> &'static str {
        "reading order"
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        output.shapes.iter_mut().for_each(|clipped| reorder(&mut clipped.shape));
    }
}

fn reorder(shape: &mut Shape) {
    match shape {
        Shape::Vec(shapes) => shapes.iter_mut().for_each(reorder),
        Shape::Text(text) if text.galley.text().chars().any(is_shaped_backwards) => {
            let galley = Arc::make_mut(&mut text.galley);
            let backwards = unicode_bidi::get_base_direction(galley.text()) == Direction::Rtl;
            let level = if backwards { Level::rtl() } else { Level::ltr() };
            for placed in &mut galley.rows {
                reorder_row(Arc::make_mut(&mut placed.row), level, galley.pixels_per_point);
            }
        }
        _ => {}
    }
}

/// Whether a character is in the blocks of the right-to-left scripts, with their digits and punctuation.
fn is_shaped_backwards(letter: char) -> bool {
    matches!(letter as u32, 0x590..=0x8FF | 0xFB1D..=0xFDFF | 0xFE70..=0xFEFC | 0x10800..=0x10FFF | 0x1E800..=0x1EFFF)
}

fn reorder_row(row: &mut Row, level: Level, pixels_per_point: f32) {
    // Each glyph, with how far along the row it was set. egui pads words with empty glyphs, which are left out.
    let mut glyphs: Vec<(Glyph, f32)> = Vec::new();
    let mut pen = 0.0;
    for &glyph in &row.glyphs {
        let is_empty = glyph.advance_width == 0.0 && glyph.uv_rect.is_nothing();
        let is_joiner = matches!(glyph.chr, '\u{200C}' | '\u{200D}');
        if !(is_empty && (is_joiner || is_shaped_backwards(glyph.chr))) {
            glyphs.push((glyph, pen));
        }
        pen += glyph.advance_width;
    }
    // The algorithm starts from the order in which the text was typed.
    glyphs
        .chunk_by_mut(|(a, _), (b, _)| is_shaped_backwards(a.chr) && is_shaped_backwards(b.chr))
        .for_each(<[_]>::reverse);
    let typed: String = glyphs.iter().map(|(glyph, _)| glyph.chr).collect();
    if typed.is_empty() {
        return;
    }
    let levels = ParagraphBidiInfo::new(&typed, Some(level)).reordered_levels_per_char(0..typed.len());

    pen = 0.0;
    for index in ParagraphBidiInfo::reorder_visual(&levels) {
        let (glyph, was) = glyphs[index];
        let shift = ((pen - was) * pixels_per_point).round() / pixels_per_point;
        pen += glyph.advance_width;
        if glyph.uv_rect.is_nothing() {
            continue;
        }
        // A bracket faces the other way in right-to-left text.
        let mirrored = levels[index].is_rtl() && "()[]{}<>«»‹›".contains(glyph.chr);
        for corner in &mut row.visuals.mesh.vertices[glyph.first_vertex as usize..][..4] {
            if mirrored {
                let mirror = ((2.0 * glyph.pos.x + glyph.advance_width) * pixels_per_point).round();
                corner.pos.x = mirror / pixels_per_point - corner.pos.x;
            }
            corner.pos.x += shift;
        }
    }
    row.visuals.mesh_bounds = Rect::union(row.visuals.mesh_bounds, row.visuals.mesh.calc_bounds());
}
