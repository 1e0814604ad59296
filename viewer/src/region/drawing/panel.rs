//! The drawing tools, and the numbers of the selected feature.

use egui::{Button, DragValue, Slider, Ui};
use quell::erosion::Region;
use quell::erosion::sketch::{Feature, Landform};

use super::{Drawing, Frame, Tool, edit, extent_m, lock};
use crate::app::Desk;
use crate::ui::theme;

impl Drawing {
    /// `land` is the document's finished region, and `shown` the one in the picture.
    pub fn panel(&mut self, ui: &mut Ui, desk: &mut Desk, land: Option<&Frame>, shown: Option<&Frame>) {
        ui.horizontal_wrapped(|ui| {
            let kinds = Landform::ALL.map(|kind| (Tool::Draw(kind), kind.name()));
            for (tool, name) in [(Tool::Edit, "edit")].into_iter().chain(kinds) {
                if ui.selectable_label(self.tool == Some(tool), theme::capitalised(name)).clicked() {
                    self.finish(desk);
                    self.points.clear();
                    self.tool = Some(tool).filter(|&tool| self.tool != Some(tool));
                }
            }
            let help = "Makes this land the starting ground. New features then change only the ground near them, \
                        and the present ones can no longer be edited.";
            if ui.add_enabled(land.is_some(), Button::new("Lock the land")).on_hover_text(help).clicked() {
                land.map(|land| lock(desk, land));
            }
        });
        match self.tool {
            None => {}
            Some(Tool::Edit) => {
                if let Some(((number, point), shown)) = self.selected.zip(shown) {
                    selection(ui, desk, number, point, &shown.numbers.region);
                }
                theme::hint(ui, "Drag a point to move it, and Alt-drag to orbit. Esc puts the tool down.");
            }
            Some(Tool::Draw(kind)) if kind.is_stroke() => {
                let width = Slider::new(&mut self.brush_percent, 1.0..=60.0).logarithmic(true);
                theme::slider(ui, "Brush width", width.max_decimals(0).suffix(" %"));
                theme::hint(ui, "Drag over the ground, and Alt-drag to orbit.");
            }
            Some(Tool::Draw(Landform::Peak | Landform::Volcano)) => theme::hint(ui, "Click the summit."),
            Some(Tool::Draw(kind)) => {
                let order = if kind == Landform::River { " from the source" } else { "" };
                theme::hint(ui, &format!("Click each point{order}, then double-click or press Enter."));
            }
        }
    }
}

fn selection(ui: &mut Ui, desk: &mut Desk, number: usize, point: usize, region: &Region) {
    let Some(mut feature) =
        desk.document.request().inputs.features.get(number).filter(|it| point < it.points.len()).cloned()
    else {
        return;
    };
    let side_m = extent_m(desk).max_element();
    if !matches!(feature.kind, Landform::Coast | Landform::Smooth) {
        height(ui, &mut feature, point, region, side_m);
    }
    if feature.kind == Landform::Coast && theme::row(ui, "Sea", |ui, _| ui.button("Swap its side").clicked())
    {
        feature.points.reverse();
    }
    let is_deleted = theme::row(ui, "Feature width", |ui, label| {
        let shown = |width_m: f64, _| if width_m == 0.0 { "auto".into() } else { format!("{width_m:.0}") };
        let width =
            DragValue::new(&mut feature.width_m).range(0.0..=2.0 * side_m).clamp_existing_to_range(false);
        ui.add(width.speed(side_m / 800.0).custom_formatter(shown).update_while_editing(false))
            .labelled_by(label.id);
        ui.label("m");
        ui.button(format!("Delete the {}", feature.kind.name())).clicked()
    });
    edit(desk, |features| if is_deleted { _ = features.remove(number) } else { features[number] = feature });
}

/// A feature that has no heights shows those that it was given, and takes them when one is changed.
fn height(ui: &mut Ui, feature: &mut Feature, point: usize, region: &Region, side_m: f64) {
    let is_step = matches!(feature.kind, Landform::Raise | Landform::Lower);
    let has_one = feature.kind.is_area() || feature.kind.is_stroke();
    let present_m = |at: usize| {
        let cell = (feature.points[at] / region.cell_m).as_i64vec2();
        let ground_m = quell::fixed::to_metres(*region.heights.clamped(cell.x as isize, cell.y as isize));
        feature.height_m(at).unwrap_or(if is_step || ground_m.is_nan() { 0.0 } else { ground_m.round() })
    };
    let mut heights_m = Vec::from_iter((0..if has_one { 1 } else { feature.points.len() }).map(present_m));
    let (at, limit_m) = (point.min(heights_m.len() - 1), f64::from(quell::fixed::LIMIT_M) - 1.0);
    theme::row(ui, "Feature height", |ui, label| {
        let number = DragValue::new(&mut heights_m[at]).range(-limit_m..=limit_m).speed(side_m / 4000.0);
        if ui.add(number.max_decimals(1).update_while_editing(false)).labelled_by(label.id).changed() {
            feature.heights_m = heights_m;
        }
        ui.label(if feature.heights_m.is_empty() { "m, auto" } else { "m" });
    });
}
