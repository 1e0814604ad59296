//! The scene's place in the window, and what is drawn over it.

use egui::{Align2, Color32, Pos2, Rect, Response, Sense, Ui};
use glam::Vec3;

use super::theme;
use crate::app::Desk;
use crate::camera::Pose;
use crate::render::{Scene, Shot};

/// The texture that the shell keeps the renderer's picture in.
pub const PICTURE: egui::TextureId = egui::TextureId::User(0);

/// A picture that was just laid out.
pub struct Picture {
    pub pose: Pose,
    pub response: Response,
    pub painter: egui::Painter,
    /// The ground under the cursor.
    pub hovered: Option<Vec3>,
}

impl Picture {
    /// Takes the rest of the window, and has the scene drawn there from the pose that `camera` gives.
    pub fn new(
        ui: &mut Ui,
        desk: &mut Desk,
        scene: Scene,
        camera: impl FnOnce(&Ui, &Response) -> Pose,
    ) -> Self {
        let (response, painter) =
            ui.allocate_painter(ui.available_size().max(egui::Vec2::splat(8.0)), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Picture"));
        let pose = camera(ui, &response);
        let pixels = (response.rect.size() * ui.pixels_per_point()).round();
        desk.shot =
            Some(Shot { scene, pose, sun: desk.look.sun(), size: [pixels.x as u32, pixels.y as u32] });
        painter.image(
            PICTURE,
            response.rect,
            Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0)),
            Color32::WHITE,
        );
        Self { pose, response, painter, hovered: None }
    }

    pub fn rect(&self) -> Rect {
        self.response.rect
    }

    pub fn project(&self, place: Vec3) -> Option<Pos2> {
        self.pose.project(place, self.rect())
    }

    /// The ground that was just clicked.
    pub fn clicked(&self) -> Option<Vec3> {
        self.hovered.filter(|_| self.response.clicked())
    }

    /// A line over the picture, which nothing hides.
    pub fn trace(&self, places: impl IntoIterator<Item = Vec3>, stroke: egui::Stroke) {
        if let Some(points) = places.into_iter().map(|place| self.project(place)).collect() {
            self.painter.line(points, stroke);
        }
    }

    /// Some text on a small plate. Returns the plate.
    pub fn tag(&self, at: Pos2, align: Align2, text: &str, colour: Color32) -> Rect {
        let galley = self.painter.layout_no_wrap(text.into(), egui::FontId::proportional(12.0), colour);
        let plate = align.anchor_size(at, galley.size() + egui::vec2(10.0, 4.0));
        self.painter.rect_filled(plate, 4, theme::WELL.gamma_multiply(0.82));
        self.painter.galley(plate.center() - galley.size() / 2.0, galley, colour);
        plate
    }
}
