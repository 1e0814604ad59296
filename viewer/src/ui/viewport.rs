//! The picture in the window: the mouse, trackpad and keys that move its camera, and what is under the cursor.

use egui::{Align2, Color32, Key, PointerButton, Pos2, Rect, Response, Sense, Ui};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{legend, theme};
use crate::app::Desk;
use crate::camera::{Orbit, Pose};
use crate::render::{Block, Scene, Shot};

/// The texture that the shell keeps the renderer's picture in.
pub const PICTURE: egui::TextureId = egui::TextureId::User(0);

/// What the main button does, besides orbiting.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointer {
    /// A click turns the camera to the place.
    Focuses,
    /// A click is the view's own.
    Picks,
    /// A drag is the view's own too.
    Paints,
}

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

/// An orbit camera, and where it is heading.
pub struct Viewport {
    /// The part of the ground that is framed at first, if not all: its north-west and south-east corners.
    pub subject: Option<[Vec2; 2]>,
    /// How the mode likes to be seen: how far down, and the most that low ground is raised unasked.
    dip: f32,
    most_exaggeration: f32,
    orbit: Orbit,
    goal: Option<Orbit>,
    /// The extent of the block that the user has moved round. Until then the camera keeps it framed.
    explored: Option<Vec2>,
}

impl Viewport {
    pub fn new(dip: f32, most_exaggeration: f32) -> Self {
        Self { subject: None, dip, most_exaggeration, orbit: Orbit::default(), goal: None, explored: None }
    }

    /// Glides to a place, and no farther from it than `distance_m`.
    pub fn focus(&mut self, place: Vec3, distance_m: f32) {
        self.goal =
            Some(Orbit { target: place, distance_m: distance_m.min(self.orbit.distance_m), ..self.orbit });
    }

    /// Shows a scene. `height_m` is the ground's height at a position, or NaN.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk,
        scene: Scene,
        pointer: Pointer,
        height_m: &dyn Fn(Vec2) -> f32,
    ) -> Picture {
        let block = scene.ground.block;
        let exaggeration = desk.look.exaggeration_of(&block, self.most_exaggeration);
        let (aim, bare, mut hovered) = (desk.aim, desk.bare, None);
        let picture = Picture::new(ui, desk, scene, |ui, response| {
            let (rect, aspect) = (response.rect, response.rect.aspect_ratio());
            if self
                .explored
                .is_none_or(|extent_m| extent_m.distance(block.extent_m()) > 0.1 * extent_m.length())
            {
                self.explored = None;
                let subject = self.subject.map_or(block, |corners| block.part(corners));
                self.orbit = aim.orbit(self.dip, &subject, exaggeration, aspect, height_m);
            }
            let pose = self.orbit.pose(exaggeration, aspect);
            let cursor = response.interact_pointer_pos().or(response.hover_pos());
            hovered = cursor.and_then(|cursor| pose.pick(cursor, rect, &block, height_m));

            let before = self.orbit;
            self.steer(ui, response, pointer, &pose, &block, hovered);
            if !bare {
                self.buttons(ui, rect, |orbit| orbit.framed(&block, exaggeration, aspect));
            }
            if self.orbit != before || self.goal.is_some() {
                self.explored = Some(block.extent_m());
            }
            self.glide(ui);
            let mut pose = self.orbit.pose(exaggeration, aspect);
            // `max` passes over the NaN beyond the block.
            pose.eye.y = pose.eye.y.max(height_m(pose.eye.xz()) * exaggeration + 0.02 * pose.focus_m);
            pose
        });
        Picture { hovered, ..picture }
    }

    fn steer(
        &mut self,
        ui: &Ui,
        response: &Response,
        pointer: Pointer,
        pose: &Pose,
        block: &Block,
        hovered: Option<Vec3>,
    ) {
        let (modifiers, scroll, pinch, twist) = ui.input(|input| {
            (input.modifiers, input.smooth_scroll_delta, input.zoom_delta(), input.rotation_delta())
        });
        let before = self.orbit;
        let mut slide = egui::Vec2::ZERO;
        if response.dragged_by(PointerButton::Primary) && !modifiers.shift {
            if pointer != Pointer::Paints || modifiers.alt {
                self.orbit.turn(response.drag_delta() * 0.006);
            }
        } else {
            slide = response.drag_delta();
        }
        if response.hovered() {
            self.orbit.turn(egui::vec2(-twist, 0.0));
            slide.x += scroll.x;
            let factor = pinch * (scroll.y * 0.003).exp();
            if factor != 1.0 {
                self.orbit.zoom(factor, hovered.unwrap_or(self.orbit.target), block);
            }
        }
        let slide = slide / response.rect.size() * 2.0;
        self.orbit.slide(pose, Vec2::new(slide.x, -slide.y));
        if self.orbit != before {
            self.goal = None;
        }
        match hovered {
            Some(place) if response.double_clicked() && pointer != Pointer::Paints => {
                self.focus(place, (self.orbit.distance_m / 2.5).max(4.0 * block.cell_m));
            }
            Some(place) if response.clicked() && pointer == Pointer::Focuses => self.focus(place, f32::MAX),
            _ => {}
        }
    }

    fn buttons(&mut self, ui: &Ui, rect: Rect, framed: impl Fn(Orbit) -> Orbit) {
        legend::card(ui, "camera", rect, Align2::RIGHT_TOP, true, |ui| {
            ui.horizontal(|ui| {
                let controls = "Key: F\n\nDrag to orbit, and right-drag or Shift-drag to pan. Scroll or pinch to zoom. \
                                Click to focus, and double-click to move in.";
                if ui.button("Frame all").on_hover_text(controls).clicked() || super::pressed(ui, Key::F) {
                    self.goal = Some(framed(Orbit { dip: self.dip, ..self.orbit }));
                }
                if ui.button("Top-down").on_hover_text("Key: T").clicked() || super::pressed(ui, Key::T) {
                    self.goal = Some(framed(self.orbit.top_down()));
                }
            });
        });
    }

    fn glide(&mut self, ui: &Ui) {
        let Some(goal) = self.goal else { return };
        self.orbit = self.orbit.towards(&goal, 1.0 - (-12.0 * ui.input(|input| input.stable_dt)).exp());
        let [here, there] = [self.orbit, goal].map(|orbit| orbit.pose(1.0, 1.0));
        if here.eye.distance(there.eye) < 1e-3 * goal.distance_m
            && here.forward.distance(there.forward) < 1e-3
        {
            (self.orbit, self.goal) = (goal, None);
        }
        ui.ctx().request_repaint();
    }
}

/// The camera that each mode starts with, as `--camera` gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    bearing: f32,
    /// With none, the mode chooses.
    dip: Option<f32>,
    zoom: f32,
    /// The target, in shares of the block from its north-west corner.
    target: Option<Vec2>,
}

impl Default for Aim {
    fn default() -> Self {
        Self { bearing: Orbit::default().bearing, dip: None, zoom: 1.0, target: None }
    }
}

impl std::str::FromStr for Aim {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split(',')
            .map(|number| number.trim().parse().ok().filter(|number: &f32| number.is_finite()));
        let (bearing, dip, zoom, target) = match numbers.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[bearing, dip]) => (bearing, dip, 1.0, None),
            Some(&[bearing, dip, zoom]) => (bearing, dip, zoom, None),
            Some(&[bearing, dip, zoom, x, y]) => (bearing, dip, zoom, Some(Vec2::new(x, y))),
            _ => return Err("give 2, 3 or 5 numbers, such as 330,25,2"),
        };
        if !(0.1..=1000.0).contains(&zoom) {
            return Err("the zoom must be from 0.1 to 1000");
        }
        Ok(Self { bearing: bearing.to_radians(), dip: Some(dip.to_radians()), zoom, target })
    }
}

impl Aim {
    /// The same aim, turned by some radians.
    pub fn turned(self, by: f32) -> Self {
        Self { bearing: self.bearing + by, ..self }
    }

    fn orbit(
        self,
        usual_dip: f32,
        block: &Block,
        exaggeration: f32,
        aspect: f32,
        height_m: &dyn Fn(Vec2) -> f32,
    ) -> Orbit {
        let mut orbit = Orbit { bearing: self.bearing, dip: 0.0, ..Orbit::default() };
        orbit.turn(egui::vec2(0.0, self.dip.unwrap_or(usual_dip)));
        orbit = orbit.framed(block, exaggeration, aspect);
        orbit.distance_m /= self.zoom;
        if let Some(share) = self.target {
            let at = block.origin + share.clamp(Vec2::ZERO, Vec2::ONE) * block.extent_m();
            orbit.target = crate::render::lifted(at, height_m(at).max(block.low_m));
        }
        orbit
    }
}
