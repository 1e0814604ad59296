//! The seed, the presets, and a slider for each row of the knob table.

use egui::{DragValue, Slider, Ui};
use quell::Settings;
use quell::random::{self, MAX_SEED};
use quell::settings::{self, Kind, Knob, PRESETS, Preset, Value};

use super::theme;
use crate::document::Document;

/// The preset that differs from some settings in the fewest knobs, with its own settings.
pub fn nearest_preset(settings: &Settings) -> (&'static Preset, Settings) {
    let presets = PRESETS.iter().filter_map(|preset| Some((preset, Settings::preset(preset.name).ok()?)));
    let differences =
        |other: &Settings| settings::knobs().filter(|knob| knob.get(other) != knob.get(settings)).count();
    presets.min_by_key(|(_, other)| differences(other)).expect("the default is a preset")
}

pub fn seed_picker(ui: &mut Ui, mut seed: u64) -> u64 {
    theme::row(ui, "Seed", |ui, label| {
        ui.add(DragValue::new(&mut seed).range(0..=MAX_SEED).speed(0.05).update_while_editing(false))
            .labelled_by(label.id);
        if ui.button("Next").clicked() {
            seed = (seed + 1) & MAX_SEED;
        }
        if ui.button("Random").clicked() {
            seed = random::derive_seed(seed, "viewer", ui.input(|input| input.time).to_bits()) % 1_000_000;
        }
    });
    seed
}

pub fn preset_picker(ui: &mut Ui, document: &mut Document) {
    let (nearest, its_settings) = nearest_preset(&document.request().settings);
    let changed = if its_settings == document.request().settings { "" } else { ", changed" };
    theme::row(ui, "Preset", |ui, label| {
        let presets = PRESETS.iter().map(|preset| (preset.name, preset.name.into(), preset.help));
        let chosen = theme::picker(ui, &label, &format!("{}{changed}", nearest.name), presets);
        if let Some(Ok(settings)) = chosen.map(Settings::preset) {
            document.adopt(settings);
        }
    });
}

/// The sliders of one section of the table. They reset to the nearest preset.
pub fn section(ui: &mut Ui, document: &mut Document, name: &str, open: bool) {
    theme::section(ui, &format!("{} knobs", theme::capitalised(name)), open, |ui| {
        let (_, defaults) = nearest_preset(&document.request().settings);
        let given_heights = document.request().inputs.heights.is_some();
        for knob in settings::knobs().filter(|knob| knob.section_and_name().0 == name) {
            let before = knob.get(&document.request().settings);
            let fixed =
                given_heights && matches!(knob.key, "region.width" | "region.height" | "region.cell_m");
            let idle =
                document.request().why_idle(knob).or(fixed.then_some("the starting heights are given"));
            let row = |ui: &mut Ui| {
                // A knob that cannot act yet may still be set, ready for when it can.
                ui.multiply_opacity(if idle.is_some() && !fixed { 0.5 } else { 1.0 });
                row(ui, knob, &label(knob), before.clone(), &knob.get(&defaults), idle)
            };
            let after = ui.add_enabled_ui(!fixed, row).inner;
            if after != before {
                document.set_knob(knob, after);
            }
        }
    });
}

/// A knob's name without its unit, such as "Rolling across".
pub(super) fn label(knob: &Knob) -> String {
    let name = knob.section_and_name().1;
    let bare = ["_m", "_m2", "_km2", "_ha", "_deg"].iter().find_map(|unit| name.strip_suffix(unit));
    theme::capitalised(&bare.unwrap_or(name).replace('_', " "))
}

/// A knob's control. `idle` says why it cannot act now.
pub(super) fn row(
    ui: &mut Ui,
    knob: &Knob,
    name: &str,
    mut value: Value,
    default: &Value,
    idle: Option<&str>,
) -> Value {
    theme::row(ui, name, |ui, label| {
        let idle = idle.map_or(String::new(), |reason| format!("\n\nIt has no effect now, as {reason}."));
        let help = format!("{}\n\n{} takes {}.{idle}", knob.help(), knob.key, knob.range());
        let label = label.on_hover_text(&help);
        match (&mut value, knob.kind) {
            (Value::List(items), _) => list(ui, knob, items),
            (Value::One(chosen), Kind::Choice(names)) => {
                let choices = (0..).zip(names).map(|(place, &name)| (f64::from(place), name.into(), ""));
                *chosen = theme::picker(ui, &label, names[*chosen as usize], choices).unwrap_or(*chosen);
            }
            (Value::One(switch), Kind::Switch) => {
                let mut on = *switch != 0.0;
                ui.add(egui::Checkbox::without_text(&mut on)).labelled_by(label.id).on_hover_text(&help);
                *switch = on.into();
            }
            (Value::One(number), _) => *number = slider(ui, knob, *number, default.items()[0], &label, &help),
        }
        if value != *default
            && reset_button(ui, name).on_hover_text(format!("Reset to {}", knob.show(default))).clicked()
        {
            value = default.clone();
        }
    });
    value
}

/// A list of choices as a button for each, and any other list as the text that `--set` takes.
fn list(ui: &mut Ui, knob: &Knob, items: &mut Vec<f64>) {
    let Kind::Choice(names) = knob.kind else {
        ui.label(knob.show(&Value::List(items.clone())));
        return;
    };
    ui.spacing_mut().item_spacing.x = 2.0;
    for (place, name) in (0..).map(f64::from).zip(names) {
        let had = items.contains(&place);
        if ui.selectable_label(had, *name).clicked() {
            items.retain(|&item| item != place);
            items.extend((!had).then_some(place));
            items.sort_by(f64::total_cmp);
        }
    }
}

fn slider(ui: &mut Ui, knob: &Knob, mut value: f64, default: f64, label: &egui::Response, help: &str) -> f64 {
    let whole = knob.kind == Kind::Whole;
    let usual = if default > 0.0 { default } else { knob.max / 100.0 };
    // The slider of a rate spans a tenth to ten times its usual value. The number beside it takes any.
    let is_rate = !whole && default > 0.0 && knob.min >= 0.0 && knob.max >= 20.0 * default;
    let range = if is_rate { knob.min.max(0.1 * default)..=10.0 * default } else { knob.min..=knob.max };
    let slider = Slider::new(&mut value, range)
        .clamping(egui::SliderClamping::Edits)
        .logarithmic(
            is_rate
                || knob.min >= 0.0 && knob.max >= 20.0 * usual && knob.max != 100.0 * usual
                || knob.max > 500.0,
        )
        .smallest_positive(if whole { 1.0 } else { usual / 30.0 })
        .show_value(false);
    ui.add(if whole { slider.step_by(1.0) } else { slider }).labelled_by(label.id).on_hover_text(help);
    // The names of counted things would only repeat the label.
    let unit = if whole || knob.unit.is_empty() { String::new() } else { format!(" {}", knob.unit) };
    let speed = value.abs().max(usual) / 200.0;
    let number = DragValue::new(&mut value)
        .range(knob.min..=knob.max)
        .speed(speed)
        .suffix(unit)
        .custom_formatter(|value, _| if whole { value.to_string() } else { theme::short(value) })
        .update_while_editing(false);
    ui.add_sized([84.0, ui.spacing().interact_size.y], if whole { number.max_decimals(0) } else { number })
        .labelled_by(label.id);
    value
}

/// A dot that marks a changed knob.
fn reset_button(ui: &mut Ui, name: &str) -> egui::Response {
    let response = ui.add(egui::Button::new("").frame(false).min_size(egui::vec2(12.0, 18.0)));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(format!("Reset {name}")));
    ui.painter().circle_filled(
        response.rect.center(),
        if response.hovered() { 5.0 } else { 3.5 },
        theme::ACCENT,
    );
    response
}
