//! The brush's controls, and its ring on the ground.

use egui::{Color32, Key, Slider, Ui};
use glam::{Vec2, Vec3, Vec3Swizzles};
use quell::erosion::Field;

use super::frame::Numbers;
use super::stroke::{Stroke, Tip};
use crate::document::Document;
use crate::render::lifted;
use crate::shared::Shared;
use crate::ui::picture::Picture;
use crate::ui::{pressed, theme};

/// The largest factor that a brush paints.
const MOST: f32 = 8.0;

/// A brush's radius, in percent of the region's longer side.
const SIZES: std::ops::RangeInclusive<f32> = 0.5..=30.0;

pub struct Brush {
    /// The map that it paints.
    pub tool: Option<Field>,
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
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.tool, None, "No brush");
            for (field, _) in Field::maps() {
                ui.selectable_value(&mut self.tool, Some(field), theme::capitalised(field.name()));
            }
        });
        let Some(tool) = self.tool else { return };
        theme::slider(
            ui,
            "Brush radius",
            Slider::new(&mut self.size_percent, SIZES).logarithmic(true).max_decimals(1).suffix(" %"),
        );
        if tool.spec().map.is_some_and(|map| map.most > 1.0) {
            theme::slider(ui, "Brush factor", Slider::new(&mut self.factor, 0.0..=MOST).suffix("×"));
        }
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.erase, "Erase");
            ui.checkbox(&mut self.show_map, "Show the map");
            if ui
                .add_enabled(
                    document.request().inputs.get(tool).is_some(),
                    egui::Button::new("Clear the map"),
                )
                .clicked()
            {
                document.edit_project(|project| project.inputs_mut().set(tool, None));
            }
        });
        if let Some(reason) = document.request().why_map_idle(tool) {
            ui.colored_label(theme::ACCENT, format!("This map has no effect now, as {reason}."));
        }
        theme::hint(
            ui,
            "Drag to paint while it erodes, and Alt-drag to orbit. On release the run starts again from pass 0. \
             B takes the next brush, and [ and ] size it.",
        );
    }

    /// B takes the next brush, and the brackets size it.
    pub fn shortcuts(&mut self, ui: &Ui) {
        if pressed(ui, Key::B) && self.stroke.is_none() {
            self.tool = Field::maps().map(|(field, _)| field).find(|&field| Some(field) > self.tool);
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
            if let Some(longer) = stroke.extended(at) {
                self.stroke = Some(longer.into());
            }
        } else {
            let map = tool.spec().map.expect("a brush paints a map");
            let value = if self.erase {
                map.neutral
            } else if map.most > 1.0 {
                self.factor
            } else {
                map.most
            };
            self.stroke = Some(Stroke::new(Tip { field: tool, radius, value }, at).into());
        }
    }
}

pub fn ring(picture: &Picture, numbers: &Numbers, centre: Vec3, radius_m: f32) {
    let round = (0..=64).map(|step| {
        let at = centre.xz() + Vec2::from_angle(step as f32 / 64.0 * std::f32::consts::TAU) * radius_m;
        lifted(at, numbers.height_m(at).max(numbers.block.low_m))
    });
    picture.trace(round.clone(), egui::Stroke::new(3.5, Color32::from_black_alpha(120)));
    picture.trace(round, egui::Stroke::new(1.5, Color32::WHITE));
}
