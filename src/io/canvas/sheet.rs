//! The sheet round a map: title, frame, scale bar, height key and legend.

use glam::DVec2;

use super::relief::round_below;
use super::{Align, Canvas, Colour, Relief, Shape, Text};

const MARGIN: f64 = 24.0;
const HEADER: f64 = 58.0;
const SCALES: f64 = 56.0;
const LINE: f64 = 24.0;
const MIN_WIDTH: f64 = 600.0;
const SYMBOL: f64 = 26.0;
const SMALL: Text = Text::new(14.0);
const FIGURE: Text = Text { align: Align::Centre, ..SMALL };
const KEY: Text = Text::new(15.0);

/// What stands beside a name in the legend. Widths are in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    /// A line of some width.
    Line(f32, Colour),
    /// A dashed line of some width.
    Dashed(f32, Colour),
    /// A line that widens, as a creek does.
    Tapered(Colour),
    /// A mark with its fill and outline.
    Mark(Shape, Colour, Colour),
    /// A patch of colour.
    Area(Colour),
}

/// What is printed round a map.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sheet {
    title: String,
    subtitle: String,
    unit: Option<&'static str>,
    relief: Option<Relief>,
    keys: Vec<(Symbol, String)>,
}

impl Sheet {
    /// A sheet for a map in metres.
    pub fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            subtitle: subtitle.into(),
            unit: Some("m"),
            relief: None,
            keys: Vec::new(),
        }
    }

    /// Names the map's unit. With none there is no scale bar or frame, as suits a contact sheet.
    pub fn unit(self, unit: Option<&'static str>) -> Self {
        Self { unit, ..self }
    }

    /// Adds the key to a relief's tint and contours.
    pub fn heights(self, relief: &Relief) -> Self {
        let sheet = Self { relief: Some(relief.clone()), ..self };
        if relief.contour <= 0.0 {
            return sheet;
        }
        let name = format!("Contours every {} {}", rounded(relief.contour.into()), sheet.unit.unwrap_or(""));
        sheet.key(Symbol::Line(1.0, Colour::CONTOUR.alpha(0.6)), name)
    }

    /// Adds an entry to the legend.
    pub fn key(mut self, symbol: Symbol, name: impl Into<String>) -> Self {
        self.keys.push((symbol, name.into()));
        self
    }

    /// The finished picture.
    pub fn around(&self, map: &Canvas) -> Canvas {
        let size = DVec2::new(map.size().0 as f64, map.size().1 as f64);
        let (title, subtitle) =
            (Text { bold: true, ..Text::new(26.0) }, Text { colour: Colour::FAINT_INK, ..KEY });
        let subtitle_x = f64::from(title.width_px(&self.title)).ceil() + 16.0;
        let heading = subtitle_x + f64::from(subtitle.width_px(&self.subtitle)).ceil();
        let width = size.x.max(MIN_WIDTH).max(heading);
        let keys = self.flow_keys(width);
        let scales_y = HEADER + size.y + 20.0;
        let has_scales = self.unit.is_some() || self.relief.is_some();
        let keys_y = scales_y + if has_scales { SCALES } else { 0.0 };
        let height = keys_y + keys.last().map_or(0.0, |at| at.y + LINE);

        let mut sheet = Canvas::new((width + 2.0 * MARGIN) as usize, height as usize);
        sheet.text([MARGIN, 31.0], &self.title, title);
        sheet.text([MARGIN + subtitle_x, 34.0], &self.subtitle, subtitle);
        let corner = DVec2::new(MARGIN + ((width - size.x) / 2.0).floor(), HEADER);
        sheet.paste(map, corner.x as usize, corner.y as usize);
        if let Some(unit) = self.unit {
            let (low, high) = (corner - 0.5, corner + size + 0.5);
            sheet.line([low, low.with_x(high.x), high, low.with_y(high.y), low], 1.0, Colour::INK);
            sheet.scale_bar(DVec2::new(MARGIN, scales_y), map.px_per_unit, unit);
        }
        if let Some(relief) = &self.relief {
            sheet.tint_bar(DVec2::new(MARGIN + width, scales_y), relief, self.unit.unwrap_or(""));
        }
        for ((symbol, name), at) in self.keys.iter().zip(keys) {
            let at = at + DVec2::new(MARGIN, keys_y - 4.0);
            sheet.symbol(at, *symbol);
            sheet.text(at + DVec2::new(SYMBOL + 7.0, 0.0), name, KEY);
        }
        sheet
    }

    /// Where each entry of the legend starts, in lines of some width.
    fn flow_keys(&self, width: f64) -> Vec<DVec2> {
        let mut next = DVec2::ZERO;
        let place = |(_, name): &(Symbol, String)| {
            let length = SYMBOL + 7.0 + f64::from(KEY.width_px(name)).ceil();
            let at =
                if next.x > 0.0 && next.x + length > width { DVec2::new(0.0, next.y + LINE) } else { next };
            next = at + DVec2::new(length + 20.0, 0.0);
            at
        };
        self.keys.iter().map(place).collect()
    }
}

impl Canvas {
    fn symbol(&mut self, left: DVec2, symbol: Symbol) {
        let left = left + 0.5;
        let right = left + DVec2::new(SYMBOL - 2.0, 0.0);
        match symbol {
            Symbol::Line(width_px, colour) => self.line([left, right], width_px, colour),
            Symbol::Dashed(width_px, colour) => self.dashed([left, right], width_px, 5.0, colour),
            Symbol::Tapered(colour) => self.tapered([[(left, 0.7), (right, 4.0)]], colour),
            Symbol::Mark(shape, fill, outline) => {
                self.mark(left.lerp(right, 0.65), shape, 6.0, fill, outline)
            }
            Symbol::Area(colour) => {
                self.rectangle(left + DVec2::new(4.5, -6.5), right + DVec2::new(0.5, 6.5), colour)
            }
        }
    }

    fn scale_bar(&mut self, left: DVec2, px_per_unit: f64, unit: &str) {
        let length = round_below(250.0 / px_per_unit);
        let length_px = (length * px_per_unit).round();
        let parts = if rounded(length).trim_start_matches(['0', '.']).starts_with('2') { 4 } else { 5 };
        self.rectangle(left, left + DVec2::new(length_px, 8.0), Colour::INK);
        for part in (1..parts).step_by(2) {
            let x = |part: i32| (length_px * f64::from(part) / f64::from(parts)).round().min(length_px - 1.0);
            self.rectangle(
                left + DVec2::new(x(part), 1.0),
                left + DVec2::new(x(part + 1), 7.0),
                Colour::PAPER,
            );
        }
        let (length, unit) =
            if unit == "m" && length >= 1000.0 { (length / 1000.0, "km") } else { (length, unit) };
        self.text(left + DVec2::new(0.0, 21.0), "0", SMALL);
        self.text(left + DVec2::new(length_px, 21.0), &format!("{} {unit}", rounded(length)), FIGURE);
    }

    fn tint_bar(&mut self, right: DVec2, relief: &Relief, unit: &str) {
        const LENGTH: usize = 260;
        let left = right - DVec2::new(LENGTH as f64 + 22.0, 0.0);
        let mut bar = Canvas::new(LENGTH, 9);
        bar.wash(|at| relief.tint.at(at.x as f32 / LENGTH as f32));
        self.paste(&bar, left.x as usize, left.y as usize);
        self.text(right + DVec2::new(0.0, 4.0), unit, Text { align: Align::Right, ..SMALL });
        let (low, span) = (f64::from(relief.low), f64::from(relief.high - relief.low).max(0.01));
        let step = round_below(span / 2.5);
        let ticks = (0..8).map(|tick| ((low / step).ceil() + f64::from(tick)) * step);
        for height in ticks.filter(|height| height - low <= span) {
            let top = left + DVec2::new(((height - low) / span * (LENGTH - 1) as f64).round() + 0.5, 9.0);
            self.line([top, top + DVec2::new(0.0, 3.0)], 1.0, Colour::INK);
            self.text(top + DVec2::new(0.0, 12.0), &rounded(height), FIGURE);
        }
    }
}

/// A figure to four decimals at most, without the noise of binary fractions.
pub(in crate::io) fn rounded(figure: f64) -> String {
    ((figure * 1e4).round() / 1e4 + 0.0).to_string()
}
