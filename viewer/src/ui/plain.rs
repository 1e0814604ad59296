//! Four plain sliders, each of which scales a few knobs from their preset's values.

use egui::{Slider, Ui};
use quell::settings::{self, Kind};

use super::{knobs, theme};
use crate::document::Document;

/// Knobs, with the power of the slider's factor that each is scaled by. The slider reads its place from the first.
type Scaled = &'static [(&'static str, f64)];

const WETNESS: Scaled = &[("detail.channel_ha", -1.0), ("cover.forest", 0.7), ("erosion.erodibility", 0.3)];

/// Each slider's name, and its knobs on land that is raised and on land that is weathered.
const SLIDERS: [(&str, Scaled, Scaled); 4] = [
    ("Land height", &[("erosion.uplift_m", 1.0)], &[("region.rolling_m", 1.0), ("region.crest_m", 1.0)]),
    ("Ruggedness", &[("erosion.creep_m2", -1.5)], &[("weather.strength", 1.0)]),
    ("Wetness", WETNESS, WETNESS),
    ("Age", &[("erosion.passes", 1.0)], &[("weather.keep_m", 0.5)]),
];

pub fn sliders(ui: &mut Ui, document: &mut Document) {
    let (_, preset) = knobs::nearest_preset(&document.request().settings);
    let knob = |key| settings::knob(key).expect("the sliders name knobs");
    for (name, raised, weathered) in SLIDERS {
        let request = document.request();
        let (scaled, number) =
            (if request.keeps_shape() { weathered } else { raised }, |key, of| knob(key).get(of).items()[0]);
        let (first, power) = scaled[0];
        let before = (number(first, &request.settings) / number(first, &preset)).powf(1.0 / power);
        let acts = before.is_normal() && request.why_idle(knob(first)).is_none();
        let mut factor = if acts { before } else { 1.0 };
        let slider = Slider::new(&mut factor, 0.25..=4.0).logarithmic(true).max_decimals(2).suffix("×");
        if !ui.add_enabled_ui(acts, |ui| theme::slider(ui, name, slider)).inner {
            continue;
        }
        document.edit_request(|request| {
            for &(key, power) in scaled {
                let knob = knob(key);
                let scale = |value: f64| (value * (factor / before).powf(power)).clamp(knob.min, knob.max);
                let value = scale(knob.get(&request.settings).items()[0]);
                _ = knob
                    .set(&mut request.settings, if knob.kind == Kind::Whole { value.round() } else { value });
                let in_eras = request.settings.eras.values_mut().filter_map(|era| era.knobs.get_mut(key));
                in_eras.for_each(|value| *value = scale(*value));
            }
        });
    }
}
