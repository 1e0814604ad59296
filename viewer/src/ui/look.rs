//! How the ground is lit and coloured. None of it changes a result.

use egui::{Slider, Ui};
use glam::Vec3;
use quell::Settings;

use super::{knobs, theme};
use crate::camera;
use crate::render::{Block, Palette, Scale};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Colours {
    /// The palette that suits the preset and the relief.
    #[default]
    Suited,
    /// One of [`Palette::ALL`].
    Palette(usize),
    /// Absolute height, from 0 to 120 m.
    FalseColour,
}

impl Colours {
    fn name(self) -> &'static str {
        match self {
            Self::Suited => "To suit the land",
            Self::Palette(index) => Palette::ALL[index].0,
            Self::FalseColour => "False colour",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Look {
    colours: Colours,
    sun_bearing_deg: f32,
    sun_elevation_deg: f32,
    /// Multiplies heights. With none, low ground is raised until it can be read.
    exaggeration: Option<f32>,
    suited_exaggeration: f32,
}

impl Default for Look {
    fn default() -> Self {
        let colours = Colours::default();
        Self {
            colours,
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

    pub fn chosen_palette(&self) -> Option<Palette> {
        if let Colours::Palette(index) = self.colours { Some(Palette::ALL[index].1) } else { None }
    }

    pub fn palette(&self, settings: &Settings, block: &Block) -> Palette {
        if let Some(chosen) = self.chosen_palette() {
            return chosen;
        }
        match (knobs::nearest_preset(settings).0.name, block.high_m - block.low_m) {
            ("badlands" | "canyon" | "basin", _) => Palette::DESERT,
            ("island", _) => Palette::TROPICAL,
            ("highlands", _) => Palette::MOOR,
            ("fjords", _) | (_, 1200.0..) => Palette::ALPINE,
            (_, 350.0..) => Palette::MOOR,
            _ => Palette::PRAIRIE,
        }
    }

    /// The false-colour scale, if it is chosen.
    pub fn false_colour(&self) -> Option<Scale> {
        (self.colours == Colours::FalseColour).then(|| Scale::new(colorous::TURBO, [0.06, 1.0], [0.0, 120.0]))
    }

    pub fn panel(&mut self, ui: &mut Ui) {
        theme::section(ui, "Look", false, |ui| {
            theme::row(ui, "Colours", |ui, label| {
                let palettes = (0..Palette::ALL.len()).map(Colours::Palette);
                let all = [Colours::Suited].into_iter().chain(palettes).chain([Colours::FalseColour]);
                let choices = all.map(|colours| (colours, colours.name().into(), ""));
                self.colours =
                    theme::picker(ui, &label, self.colours.name(), choices).unwrap_or(self.colours);
            });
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
