//! Brushes for the uplift and hardness maps and the outlets.

use egui::{Color32, Key, Slider, Ui};
use glam::{Vec2, Vec3, Vec3Swizzles};
use quell::erosion::Inputs;
use quell::pipeline::Request;
use quell::{Raster, Result};

use super::frame::Numbers;
use crate::document::Document;
use crate::render::{Scale, Shared, lifted};
use crate::ui::legend::Legend;
use crate::ui::{pressed, theme};
use crate::ui::viewport::Picture;

/// The largest factor that a brush paints.
const MOST: f32 = 8.0;

/// A brush's radius, in percent of the region's longer side.
const SIZES: std::ops::RangeInclusive<f32> = 0.5..=30.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Uplift,
    Hardness,
    Outlets,
}

impl Tool {
    pub const ALL: [Self; 3] = [Self::Uplift, Self::Hardness, Self::Outlets];

    pub fn name(self) -> &'static str {
        ["Uplift", "Hardness", "Outlets"][self as usize]
    }

    /// Its map among some effective inputs. An outlet is 1.
    pub fn values(self, effective: Inputs) -> Raster<f32> {
        let map = match self {
            Self::Uplift => effective.uplift,
            Self::Hardness => effective.hardness,
            Self::Outlets => effective.outlets.map(|outlets| outlets.map(|&outlet| outlet.into())),
        };
        map.expect("effective inputs have every map")
    }

    fn is_given(self, inputs: &Inputs) -> bool {
        [inputs.uplift.is_some(), inputs.hardness.is_some(), inputs.outlets.is_some()][self as usize]
    }

    /// Some inputs with its map replaced, or left to the knobs.
    fn with(self, inputs: &Inputs, values: Option<Raster<f32>>) -> Inputs {
        let mut inputs = inputs.clone();
        match self {
            Self::Uplift => inputs.uplift = values,
            Self::Hardness => inputs.hardness = values,
            Self::Outlets => inputs.outlets = values.map(|values| values.map(|&value| value > 0.5)),
        }
        inputs
    }

    pub fn scale_and_legend(self) -> (Scale, Legend) {
        if self == Self::Outlets {
            let scale = Scale::new(colorous::BLUES, [0.15, 0.85], [0.0, 1.0]);
            let legend = Legend::new("Outlets")
                .key(scale.colour(1.0), "Water leaves here")
                .key(scale.colour(0.0), "Land");
            return (scale, legend);
        }
        let gradient = if self == Self::Uplift { colorous::RED_BLUE } else { colorous::PURPLE_GREEN };
        // The gradient's pale middle falls on a factor of 1.
        let scale = Scale::new(gradient, [2.0 / 3.0, 0.0], [0.0, 4.0]);
        let legend = Legend::new(format!("{} factor", self.name())).bar(&scale, |factor| factor);
        (scale, legend)
    }
}

/// One drag of a brush, in columns and rows.
#[derive(Clone, Debug)]
pub struct Stroke {
    tool: Tool,
    radius: f32,
    /// What the map is drawn towards.
    value: f32,
    dabs: Vec<Vec2>,
}

impl Stroke {
    /// A request's inputs with the stroke painted in.
    pub fn paint(&self, request: &Request) -> Result<Inputs> {
        let mut map = self.tool.values(request.inputs.effective(request.seed, &request.settings)?);
        for &dab in &self.dabs {
            let span = |at: f32, cells: usize| {
                (at - self.radius).ceil() as usize..((at + self.radius + 1.0) as usize).min(cells)
            };
            let (columns, rows) = (span(dab.x, map.width()), span(dab.y, map.height()));
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                let inside = (1.0
                    - dab.distance_squared(Vec2::new(x as f32, y as f32)) / self.radius.powi(2))
                .max(0.0);
                let share = if self.tool == Tool::Outlets { inside.ceil() } else { 0.6 * inside * inside };
                map[(x, y)] = egui::lerp(map[(x, y)]..=self.value, share);
            }
        }
        Ok(self.tool.with(&request.inputs, Some(map)))
    }

    /// Carries the stroke on to a place, with a dab every third of a radius. Says whether it grew.
    fn extend(&mut self, to: Vec2) -> bool {
        let (from, spacing) = (self.dabs[self.dabs.len() - 1], self.radius / 3.0);
        let dabs = (from.distance(to) / spacing) as u32;
        self.dabs.extend((1..=dabs).map(|dab| from.move_towards(to, dab as f32 * spacing)));
        dabs > 0
    }
}

pub struct Brush {
    pub tool: Option<Tool>,
    size_percent: f32,
    factor: f32,
    erase: bool,
    pub show_map: bool,
    /// The stroke under way. It stays after release, until the run has painted it in.
    pub stroke: Option<Shared<Stroke>>,
    pub released: bool,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            tool: None,
            size_percent: 7.0,
            factor: 3.0,
            erase: false,
            show_map: true,
            stroke: None,
            released: false,
        }
    }
}

impl Brush {
    pub fn panel(&mut self, ui: &mut Ui, document: &mut Document) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tool, None, "No brush");
            for tool in Tool::ALL {
                ui.selectable_value(&mut self.tool, Some(tool), tool.name());
            }
        });
        let Some(tool) = self.tool else { return };
        theme::slider(
            ui,
            "Brush radius",
            Slider::new(&mut self.size_percent, SIZES).logarithmic(true).max_decimals(1).suffix(" %"),
        );
        if tool != Tool::Outlets {
            theme::slider(ui, "Brush factor", Slider::new(&mut self.factor, 0.0..=MOST).suffix("×"));
        }
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.erase, "Erase");
            ui.checkbox(&mut self.show_map, "Show the map");
            if ui
                .add_enabled(tool.is_given(&document.request().inputs), egui::Button::new("Clear the map"))
                .clicked()
            {
                document.edit_request(|request| request.inputs = tool.with(&request.inputs, None).into());
            }
        });
        theme::hint(
            ui,
            "Drag to paint while it erodes, and Alt-drag to orbit. On release the run starts again from pass 0. \
             B takes the next brush, and [ and ] size it.",
        );
    }

    /// B takes the next brush, and the brackets size it.
    pub fn shortcuts(&mut self, ui: &Ui) {
        if pressed(ui, Key::B) && self.stroke.is_none() {
            self.tool = Tool::ALL.get(self.tool.map_or(0, |tool| tool as usize + 1)).copied();
        }
        let steps = i32::from(pressed(ui, Key::CloseBracket)) - i32::from(pressed(ui, Key::OpenBracket));
        self.size_percent = (self.size_percent * 1.25f32.powi(steps)).clamp(*SIZES.start(), *SIZES.end());
    }

    /// Draws the brush's ring, and follows a drag.
    pub fn follow(&mut self, ui: &Ui, picture: &Picture, numbers: &Numbers) {
        let held = ui.input(|input| input.pointer.primary_down() && input.modifiers.is_none());
        let down = held && picture.response.is_pointer_button_down_on();
        let (Some(tool), Some(place)) = (self.tool, picture.hovered) else { return };
        let (width, height) = numbers.region.heights.size();
        let radius = (self.size_percent / 100.0 * width.max(height) as f32).max(1.0);
        ring(picture, numbers, place, radius * numbers.region.cell_m as f32);
        if !down || self.released {
            return;
        }
        let at = numbers.grid_at(place.xz());
        if let Some(stroke) = &self.stroke {
            let mut stroke = Stroke::clone(stroke);
            if stroke.extend(at) {
                self.stroke = Some(stroke.into());
            }
        } else {
            let value = match (tool, self.erase) {
                (Tool::Outlets, erase) => f32::from(!erase),
                (_, true) => 1.0,
                (_, false) => self.factor,
            };
            self.stroke = Some(Stroke { tool, radius, value, dabs: vec![at] }.into());
        }
    }
}

fn ring(picture: &Picture, numbers: &Numbers, centre: Vec3, radius_m: f32) {
    let round = (0..=64).map(|step| {
        let at = centre.xz() + Vec2::from_angle(step as f32 / 64.0 * std::f32::consts::TAU) * radius_m;
        lifted(at, numbers.height_m(at).max(numbers.block.low_m))
    });
    picture.trace(round.clone(), egui::Stroke::new(3.5, Color32::from_black_alpha(120)));
    picture.trace(round, egui::Stroke::new(1.5, Color32::WHITE));
}
