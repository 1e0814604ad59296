//! How the ground is lit and coloured. None of it changes a result.

use egui::{Slider, Ui};
use glam::Vec3;
use quell::settings;

use super::theme;
use crate::camera;
use crate::document::Document;
use crate::render::{Block, Scale};

#[derive(Clone, Debug)]
pub struct Look {
    /// As the panel has them, and as the document last had them.
    knobs: settings::Look,
    agreed: settings::Look,
    suited_exaggeration: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self { knobs: settings::Look::default(), agreed: settings::Look::default(), suited_exaggeration: 1.0 }
    }
}

impl Look {
    /// Takes the document's knobs if those have changed, and otherwise, if `writes`, gives it the panel's.
    pub fn agree_with(&mut self, document: &mut Document, writes: bool) {
        if document.request().settings.look != self.agreed {
            self.knobs = document.request().settings.look.clone();
        } else if writes && self.knobs != self.agreed {
            document.edit_request(|request| request.settings.look = self.knobs.clone());
        }
        self.agreed = document.request().settings.look.clone();
    }

    pub fn sun(&self) -> Vec3 {
        camera::direction(
            self.knobs.sun_bearing_deg.to_radians() as f32,
            self.knobs.sun_elevation_deg.to_radians() as f32,
        )
    }

    /// Finds the exaggeration, up to `most`, that suits a block.
    pub fn suit(&mut self, block: &Block, most: f32) {
        let relief = (block.high_m - block.low_m) / block.extent_m().max_element();
        self.suited_exaggeration = ((0.036 / relief).clamp(1.0, most) * 2.0).round() / 2.0;
    }

    pub fn exaggeration(&self) -> f32 {
        if self.knobs.exaggeration > 0.0 {
            (self.knobs.exaggeration as f32).max(1.0)
        } else {
            self.suited_exaggeration
        }
    }

    /// The false-colour scale, if it is chosen.
    pub fn false_colour(&self) -> Option<Scale> {
        self.knobs.false_colour.then(|| Scale::new(colorous::TURBO, [0.06, 1.0], [0.0, 120.0]))
    }

    pub fn panel(&mut self, ui: &mut Ui) {
        theme::section(ui, "Look", false, |ui| {
            theme::row(ui, "Colours", |ui, _| ui.checkbox(&mut self.knobs.false_colour, "False colour"));
            theme::slider(
                ui,
                "Sun bearing",
                Slider::new(&mut self.knobs.sun_bearing_deg, 0.0..=360.0).suffix("°"),
            );
            theme::slider(
                ui,
                "Sun elevation",
                Slider::new(&mut self.knobs.sun_elevation_deg, 4.0..=85.0).suffix("°"),
            );
            let mut exaggeration = self.exaggeration();
            if theme::slider(
                ui,
                "Exaggeration",
                Slider::new(&mut exaggeration, 1.0..=20.0).logarithmic(true).suffix("×"),
            ) {
                self.knobs.exaggeration = exaggeration.into();
            }
            if self.knobs.exaggeration > 0.0 && ui.button("Suit exaggeration to the land").clicked() {
                self.knobs.exaggeration = 0.0;
            }
        });
    }
}
