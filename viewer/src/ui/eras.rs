//! Eras: their bars under the time bar, and their knobs in the panel.

use egui::{Align2, DragValue, FontId, Rangef, Rect, Sense, Ui, vec2};
use quell::Settings;
use quell::settings::{self, Era};

use super::{knobs, theme};
use crate::document::Document;

const LANE_HEIGHT: f32 = 15.0;

/// The width of the grip at each end of a bar.
const GRIP: f32 = 10.0;

/// A bar for each era, over the part of `across` that it lasts. Either end can be dragged.
pub fn bars(ui: &mut Ui, document: &mut Document, across: Rangef) {
    let Settings { eras, erosion, .. } = document.request().settings.clone();
    let mut in_order = Vec::from_iter(eras);
    in_order.sort_by(|a, b| a.1.from.total_cmp(&b.1.from));
    // Eras that overlap go in lanes of their own. Each lane has its top, and where its last era ends.
    let mut lanes: Vec<(f32, f64)> = Vec::new();
    for (name, before) in in_order {
        let free = lanes.iter().position(|&(_, end)| end <= before.from).unwrap_or_else(|| {
            lanes.push((ui.allocate_space(vec2(0.0, LANE_HEIGHT)).1.top(), 0.0));
            lanes.len() - 1
        });
        lanes[free].1 = before.to;
        let [left, right] = [before.from, before.to].map(|share| egui::lerp(across, share as f32));
        let bar = Rect::from_x_y_ranges(left..=right, lanes[free].0..=lanes[free].0 + LANE_HEIGHT);
        let painter = ui.painter().with_clip_rect(bar.shrink2(vec2(0.5, 0.0)));
        painter.rect_filled(bar, 3.0, theme::BLUE.gamma_multiply(0.35));
        painter.text(
            bar.left_center() + vec2(4.0, 0.0),
            Align2::LEFT_CENTER,
            &name,
            FontId::proportional(11.0),
            theme::TEXT,
        );
        let changes = Vec::from_iter(
            before.knobs.iter().map(|(key, &value)| format!("{key} = {}", theme::short(value))),
        );
        ui.interact(bar, ui.scope_id().with(&name), Sense::hover())
            .on_hover_text(format!("{name}\n{}", changes.join("\n")));

        let mut era = before.clone();
        let ends = [
            ("start", left, &mut era.from, 0.0..=before.to),
            ("end", right - GRIP, &mut era.to, before.from..=1.0),
        ];
        for (end, x, share, range) in ends {
            let grip = ui.interact(
                Rect::from_x_y_ranges(x..=x + GRIP, bar.y_range()),
                ui.scope_id().with((&name, end)),
                Sense::drag(),
            );
            grip.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Slider, true, format!("The {end} of {name}"))
            });
            if let Some(pointer) = grip.interact_pointer_pos().filter(|_| grip.drag_delta().x != 0.0) {
                let passes = f64::from(erosion.passes.max(1));
                let nearest = (f64::from((pointer.x - across.min) / across.span()) * passes).round() / passes;
                *share = nearest.clamp(*range.start(), *range.end());
            }
            grip.on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
        }
        if era != before {
            document.edit_request(|request| _ = request.settings.eras.insert(name, era));
        }
    }
}

/// Each era's span and knobs, and the buttons that add and remove them.
pub fn section(ui: &mut Ui, document: &mut Document) {
    theme::section(ui, "Eras", false, |ui| {
        let settings = &document.request().settings;
        let mut eras = settings.eras.clone();
        eras.retain(|name, era| ui.push_id(name, |ui| controls(ui, name, era, settings)).inner);
        if ui.add_enabled(eras.len() < Era::MOST, egui::Button::new("Add an era")).clicked() {
            let unused = (1..).map(|number| format!("era-{number}")).find(|name| !eras.contains_key(name));
            eras.extend(unused.map(|name| (name, Era { from: 0.75, ..Era::default() })));
        }
        if eras != settings.eras {
            document.edit_request(|request| request.settings.eras = eras);
        }
    });
}

/// One era's controls. Says whether the era is kept. A knob that is reset leaves it.
fn controls(ui: &mut Ui, name: &str, era: &mut Era, outside: &Settings) -> bool {
    let is_kept = theme::row(ui, name, |ui, _| {
        let (from, to) = (era.from, era.to);
        ui.add(DragValue::new(&mut era.from).range(0.0..=to).speed(0.005).prefix("from "));
        ui.add(DragValue::new(&mut era.to).range(from..=1.0).speed(0.005).prefix("to "));
        !ui.button("Remove").clicked()
    });
    let changeable = || settings::knobs().filter(|knob| knob.can_change_in_eras());
    for knob in changeable() {
        let Some(&before) = era.knobs.get(knob.key) else { continue };
        let usual = knob.get(outside);
        let name = format!(
            "{} {}",
            theme::capitalised(knob.section_and_name().0),
            knobs::label(knob).to_lowercase()
        );
        let after = knobs::row(ui, knob, &name, before.into(), &usual, None);
        if after != before.into() {
            era.knobs.remove(knob.key);
            era.knobs.extend((after != usual).then(|| (knob.key.into(), after.items()[0])));
        }
    }
    let others = changeable().filter(|knob| !era.knobs.contains_key(knob.key));
    let choices = others.map(|knob| (knob, knob.key.into(), knob.help()));
    let added =
        theme::row(ui, "Also change", |ui, label| theme::picker(ui, &label, "Choose a knob", choices));
    era.knobs.extend(added.map(|knob| (knob.key.into(), knob.get(outside).items()[0])));
    ui.separator();
    is_kept
}
