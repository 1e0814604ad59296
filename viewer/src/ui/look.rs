//! How the ground is lit and coloured. None of it changes a result.

use egui::{Slider, Ui};
use glam::Vec3;

use super::theme;
use crate::camera;
use crate::render::{Block, Scale};

#[derive(Clone, Debug)]
pub struct Look {
    /// Whether the ground is coloured by its height, from 0 to 120 m, in place of its cover.
    is_false_colour: bool,
    sun_bearing_deg: f32,
    sun_elevation_deg: f32,
    /// Multiplies heights. With none, low ground is raised until it can be read.
    exaggeration: Option<f32>,
    suited_exaggeration: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            is_false_colour: false,
            sun_bearing_deg: 250.0,
            sun_elevation_deg: 30.0,
            exaggeration: None,
            suited_exaggeration: 1.0,
        }
    }
}

impl Look {
    pub fn sun(&self) -> Vec3 {
        camera::direction(self.sun_bearing_deg.to_radians(), self.sun_elevation_deg.to_radians())
    }

    /// Finds the exaggeration, up to `most`, that suits a block.
    pub fn suit(&mut self, block: &Block, most: f32) {
        let relief = (block.high_m - block.low_m) / block.extent_m().max_element();
        self.suited_exaggeration = ((0.036 / relief).clamp(1.0, most) * 2.0).round() / 2.0;
    }

    pub fn exaggeration(&self) -> f32 {
        self.exaggeration.unwrap_or(self.suited_exaggeration)
    }

    /// The false-colour scale, if it is chosen.
    pub fn false_colour(&self) -> Option<Scale> {
        self.is_false_colour.then(|| Scale::new(colorous::TURBO, [0.06, 1.0], [0.0, 120.0]))
    }

    pub fn panel(&mut self, ui: &mut Ui) {
        theme::section(ui, "Look", false, |ui| {
            theme::row(ui, "Colours", |ui, _| ui.checkbox(&mut self.is_false_colour, "False colour"));
            theme::slider(ui, "Sun bearing", Slider::new(&mut self.sun_bearing_deg, 0.0..=360.0).suffix("°"));
            theme::slider(
                ui,
                "Sun elevation",
                Slider::new(&mut self.sun_elevation_deg, 4.0..=85.0).suffix("°"),
            );
            let mut exaggeration = self.exaggeration();
            if theme::slider(
                ui,
                "Exaggeration",
                Slider::new(&mut exaggeration, 1.0..=20.0).logarithmic(true).suffix("×"),
            ) {
                self.exaggeration = Some(exaggeration);
            }
            if self.exaggeration.is_some() && ui.button("Suit exaggeration to the land").clicked() {
                self.exaggeration = None;
            }
        });
    }
}
