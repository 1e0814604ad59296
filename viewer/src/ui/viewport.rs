//! The mouse, trackpad and keys that move a picture's camera, and what is under the cursor.

use egui::{Align2, Key, PointerButton, Rect, Response, Ui};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::aim::Aim;
use super::legend;
use super::picture::Picture;
use crate::app::Desk;
use crate::camera::{Orbit, Pose};
use crate::render::{Block, Scene};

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

/// An orbit camera, and where it is heading.
pub struct Viewport {
    /// The part of the ground that is framed at first, if not all: its north-west and south-east corners.
    pub subject: Option<[Vec2; 2]>,
    /// How near the camera may come, if nearer than a few cells.
    pub nearest_m: Option<f32>,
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
        Self {
            subject: None,
            nearest_m: None,
            dip,
            most_exaggeration,
            orbit: Orbit::default(),
            goal: None,
            explored: None,
        }
    }

    /// Glides to a place, and no farther from it than `distance_m`.
    pub fn focus(&mut self, place: Vec3, distance_m: f32) {
        self.goal =
            Some(Orbit { target: place, distance_m: distance_m.min(self.orbit.distance_m), ..self.orbit });
    }

    /// Where the camera looks, or would at first, and how far up from level a walker who starts there should look.
    pub fn looked_at(&self, aim: Aim, block: &Block, height_m: &dyn Fn(Vec2) -> f32) -> (Orbit, f32) {
        match self.explored {
            Some(_) => (self.goal.unwrap_or(self.orbit), 0.0),
            None => (aim.orbit(self.dip, block, 1.0, 1.5, height_m), -aim.dip.unwrap_or(0.0)),
        }
    }

    fn nearest_m(&self, block: &Block) -> f32 {
        let few_cells_m = 4.0 * block.cell_m.min(block.extent_m().length() / 20.0);
        self.nearest_m.map_or(few_cells_m, |nearest_m| nearest_m.min(few_cells_m))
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
        // Ground that rises under a brush must not move the camera, or change the exaggeration.
        let painting = pointer == Pointer::Paints && ui.input(|input| input.pointer.primary_down());
        if !painting {
            desk.look.suit(&block, self.most_exaggeration);
        }
        let exaggeration = desk.look.exaggeration();
        let (aim, bare, mut hovered) = (desk.aim, desk.bare, None);
        let picture = Picture::new(ui, desk, scene, |ui, response| {
            let (rect, aspect) = (response.rect, response.rect.aspect_ratio());
            if !painting
                && self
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
                self.orbit.zoom(factor, hovered.unwrap_or(self.orbit.target), block, self.nearest_m(block));
            }
        }
        let slide = slide / response.rect.size() * 2.0;
        self.orbit.slide(pose, Vec2::new(slide.x, -slide.y));
        if self.orbit != before {
            self.goal = None;
        }
        match hovered {
            Some(place) if response.double_clicked() && pointer != Pointer::Paints => {
                self.focus(place, (self.orbit.distance_m / 2.5).max(self.nearest_m(block)));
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
