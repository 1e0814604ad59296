//! Features in the picture: their lines and points, and what the pointer does to them.

use egui::{Align2, Color32, Key, Stroke, Ui};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use quell::erosion::sketch::{Landform, MOST_POINTS};

use super::{Drawing, Tool, edit, extent_m};
use crate::app::Desk;
use crate::region::{Numbers, brush};
use crate::render::lifted;
use crate::ui::picture::Picture;
use crate::ui::{pressed, theme};

/// How near a point the pointer must be to take hold of it.
const GRIP_PX: f32 = 12.0;

impl Drawing {
    /// Follows the pointer and the keys, and draws the features.
    pub fn follow(&mut self, ui: &Ui, desk: &mut Desk, picture: &Picture, numbers: &Numbers) {
        let is_down = ui.input(|input| input.pointer.primary_down() && input.modifiers.is_none())
            && picture.response.is_pointer_button_down_on();
        let here = picture.hovered.map(|place| point_of(numbers, place));
        match self.tool {
            Some(Tool::Draw(kind)) if kind.is_stroke() => {
                let width_m = self.brush_m(desk);
                picture
                    .hovered
                    .inspect(|&centre| brush::ring(picture, numbers, centre, 0.5 * width_m as f32));
                if is_down { self.add(here, 0.1 * width_m) } else { self.finish(desk) }
            }
            Some(Tool::Draw(kind)) => {
                let count = self.points.len();
                self.add(picture.clicked().and(here), 2.0 * numbers.region.cell_m);
                let is_repeated = picture.response.double_clicked() && count == self.points.len();
                if kind.least_points() == 1 || is_repeated || pressed(ui, Key::Enter) {
                    self.finish(desk);
                }
            }
            _ if is_down || picture.response.clicked() => self.drag(ui, desk, picture, numbers),
            _ => self.held_m = None,
        }
        if pressed(ui, Key::Escape) && desk.dialog.is_none() && std::mem::take(&mut self.points).is_empty() {
            self.tool = None;
        }
        self.draw(ui, desk, picture, numbers);
    }

    fn add(&mut self, point: Option<DVec2>, apart_m: f64) {
        let is_new = |point: &DVec2| self.points.last().is_none_or(|last| last.distance(*point) > apart_m);
        let point = point.filter(|point| is_new(point) && self.points.len() < MOST_POINTS);
        self.points.extend(point);
    }

    fn drag(&mut self, ui: &Ui, desk: &mut Desk, picture: &Picture, numbers: &Numbers) {
        let Some(cursor) = picture.response.interact_pointer_pos() else { return };
        if ui.input(|input| input.pointer.primary_pressed()) {
            let features = desk.document.request().inputs.features.iter().enumerate();
            let points = features.flat_map(|(number, feature)| {
                (0..).zip(&feature.points).map(move |(at, &point)| ((number, at), point))
            });
            let near = points.filter_map(|(which, point)| {
                let place = place_of(numbers, point);
                Some((picture.project(place)?.distance(cursor), which, place.y))
            });
            let nearest = near.filter(|near| near.0 < GRIP_PX).min_by(|a, b| a.0.total_cmp(&b.0));
            (self.selected, self.held_m) = nearest.map(|(_, which, height_m)| (which, height_m)).unzip();
        }
        // The point slides on a level plane, as the ground under the pointer moves with it.
        if let (Some((number, point)), Some(held_m), Some(shot)) = (self.selected, self.held_m, &desk.shot)
            && picture.response.dragged()
            && let Some(place) = shot.pose.on_level(cursor, picture.rect(), held_m)
        {
            let far = extent_m(desk);
            edit(desk, |features| {
                features[number].points[point] = point_of(numbers, place).clamp(DVec2::ZERO, far)
            });
        }
    }

    fn draw(&self, ui: &Ui, desk: &Desk, picture: &Picture, numbers: &Numbers) {
        let painter = ui.painter_at(picture.rect());
        let dot = |point: DVec2, radius, colour| {
            let at = picture.project(place_of(numbers, point));
            at.map(|at| painter.circle(at, radius, colour, Stroke::new(1.5, Color32::BLACK)));
        };
        let outline = |kind: Landform, points: &[DVec2], colour| {
            let ends =
                Vec::from_iter(points.iter().chain(points.first().filter(|_| kind.is_area())).copied());
            let steps =
                |&[from, to]: &[DVec2; 2]| (0..=12).map(move |step| from.lerp(to, f64::from(step) / 12.0));
            picture.trace(
                ends.array_windows().flat_map(steps).map(|point| place_of(numbers, point)),
                Stroke::new(2.0, colour),
            );
            points.iter().for_each(|&point| dot(point, if kind.is_stroke() { 2.5 } else { 4.5 }, colour));
        };
        let features = &desk.document.request().inputs.features;
        for feature in
            features.iter().filter(|feature| !feature.kind.is_stroke() || self.tool == Some(Tool::Edit))
        {
            let is_water = matches!(feature.kind, Landform::River | Landform::Lake | Landform::Coast);
            outline(feature.kind, &feature.points, if is_water { theme::BLUE } else { Color32::WHITE });
        }
        match (self.tool, self.selected) {
            (Some(Tool::Draw(kind)), _) => outline(kind, &self.points, theme::ACCENT),
            (_, Some((number, at))) => {
                features
                    .get(number)
                    .and_then(|feature| feature.points.get(at))
                    .inspect(|&&point| dot(point, 6.5, theme::ACCENT));
            }
            _ => {}
        }
        for clash in self.clashes.latest.iter().flatten().filter(|_| self.held_m.is_none()) {
            if let Some(at) = picture.project(place_of(numbers, clash.point)) {
                picture.tag(
                    at - egui::vec2(0.0, 10.0),
                    Align2::CENTER_BOTTOM,
                    &theme::capitalised(clash.message),
                    theme::BAD,
                );
            }
        }
    }
}

/// A feature's point at a place in the picture.
fn point_of(numbers: &Numbers, place: Vec3) -> DVec2 {
    (100.0 * (numbers.grid_at(place.xz()).as_dvec2() + 0.5) * numbers.region.cell_m).round() / 100.0
}

/// The place of a feature's point, on the ground or the water.
fn place_of(numbers: &Numbers, point: DVec2) -> Vec3 {
    let at: Vec2 = numbers.block.origin + (point - 0.5 * numbers.region.cell_m).as_vec2();
    lifted(at, numbers.surface_m(at).max(numbers.block.low_m))
}
