//! The cards that float over the picture: a view's legend, and the read-out under the cursor.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};

use super::theme;
use crate::render::Scale;

/// What a view's colours mean.
#[derive(Clone, Debug, Default)]
pub struct Legend {
    title: String,
    bar: Option<(Scale, [String; 3])>,
    keys: Vec<(Color32, String)>,
}

impl Legend {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a colour bar, whose ends and middle are marked with `shown(value)`.
    pub fn bar(self, scale: &Scale, shown: impl Fn(f64) -> f64) -> Self {
        let [low, high] = scale.range.map(f64::from);
        let marks = [low, low.midpoint(high), high].map(|value| theme::short(shown(value)));
        Self { bar: Some((scale.clone(), marks)), ..self }
    }

    pub fn key(mut self, colour: Color32, meaning: impl Into<String>) -> Self {
        self.keys.push((colour, meaning.into()));
        self
    }

    pub fn note(self, text: impl Into<String>) -> Self {
        self.key(Color32::TRANSPARENT, text)
    }

    pub fn show(&self, ui: &Ui, picture: Rect) {
        card(ui, "legend", picture, Align2::RIGHT_BOTTOM, false, |ui| {
            ui.spacing_mut().interact_size.y = 14.0;
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.label(&self.title);
            if let Some((scale, marks)) = &self.bar {
                let (rect, _) = ui.allocate_exact_size(vec2(190.0, 27.0), Sense::hover());
                ui.painter().add(gradient(scale, rect.with_max_y(rect.top() + 10.0)));
                for (mark, align) in
                    marks.iter().zip([Align2::LEFT_BOTTOM, Align2::CENTER_BOTTOM, Align2::RIGHT_BOTTOM])
                {
                    ui.painter().text(
                        align.pos_in_rect(&rect),
                        align,
                        mark,
                        FontId::proportional(11.5),
                        theme::TEXT,
                    );
                }
            }
            for (colour, meaning) in &self.keys {
                ui.horizontal(|ui| {
                    if *colour != Color32::TRANSPARENT {
                        let (swatch, _) = ui.allocate_exact_size(vec2(14.0, 9.0), Sense::hover());
                        ui.painter().rect_filled(swatch, 2, *colour);
                    }
                    ui.small(meaning);
                });
            }
        });
    }
}

fn gradient(scale: &Scale, rect: Rect) -> egui::Mesh {
    let mut mesh = egui::Mesh::default();
    for (stop, &colour) in (0..).zip(&scale.stops) {
        let x = rect.left() + rect.width() * stop as f32 / (scale.stops.len() - 1) as f32;
        mesh.colored_vertex(pos2(x, rect.top()), colour);
        mesh.colored_vertex(pos2(x, rect.bottom()), colour);
        if stop > 0 {
            mesh.add_triangle(2 * stop - 2, 2 * stop - 1, 2 * stop);
            mesh.add_triangle(2 * stop - 1, 2 * stop, 2 * stop + 1);
        }
    }
    mesh
}

/// The figures of the place under the cursor.
pub fn read_out(ui: &Ui, picture: Rect, figures: &[(&str, String)]) {
    card(ui, "read-out", picture, Align2::LEFT_BOTTOM, false, |ui| theme::figures(ui, "read-out", figures));
}

/// A card at one side or corner of the picture.
pub fn card(ui: &Ui, id: &str, picture: Rect, at: Align2, interactable: bool, body: impl FnOnce(&mut Ui)) {
    let inside = picture.shrink(10.0);
    let area = egui::Area::new(egui::Id::unique(id))
        .pivot(at)
        .fixed_pos(at.pos_in_rect(&inside))
        .constrain_to(inside);
    area.interactable(interactable).fade_in(false).show(ui.ctx(), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        theme::card().show(ui, body)
    });
}
