//! The orbit camera, and the pose that any camera comes down to.

use std::f32::consts::FRAC_PI_2;

use egui::{Pos2, Rect};
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use crate::render::{Block, lifted};

const ORBIT_FIELD: f32 = 0.56;
const STRAIGHT_DOWN: f32 = FRAC_PI_2 - 1e-3;

/// The direction of a bearing (clockwise from north) and an elevation, both in radians.
pub fn direction(bearing: f32, elevation: f32) -> Vec3 {
    Vec3::new(bearing.sin() * elevation.cos(), elevation.sin(), -bearing.cos() * elevation.cos())
}

/// A camera in drawn space, where heights are exaggerated. Its methods take and give true places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub eye: Vec3,
    pub forward: Vec3,
    /// The vertical field of view, in radians.
    pub field: f32,
    pub aspect: f32,
    /// How far away the subject is.
    pub focus_m: f32,
    pub exaggeration: f32,
    pub on_foot: bool,
}

impl Pose {
    /// A true place in drawn space.
    pub fn stretch(&self, place: Vec3) -> Vec3 {
        place * Vec3::new(1.0, self.exaggeration, 1.0)
    }

    pub fn view_projection(&self) -> Mat4 {
        directx::perspective_infinite_reverse(self.field, self.aspect, self.focus_m * 1e-3)
            * view::look_to_mat4(self.eye, self.forward, Vec3::Y)
    }

    /// What to add to `forward` to reach the right and the top edge of the picture.
    pub fn edges(&self) -> [Vec3; 2] {
        let (right, half) = (self.forward.cross(Vec3::Y).normalize(), (self.field / 2.0).tan());
        [right * half * self.aspect, right.cross(self.forward) * half]
    }

    /// A test of whether any of a box in drawn space, given by its low and high corners, may be in sight.
    pub fn frustum(&self) -> impl Fn(Vec3, Vec3) -> bool {
        let rows = self.view_projection().transpose();
        let (x, y, w) = (rows.x_axis, rows.y_axis, rows.w_axis);
        let planes = [w + x, w - x, w + y, w - y];
        move |low, high| {
            let farthest = |plane: &Vec4| Vec3::select(plane.xyz().cmpgt(Vec3::ZERO), high, low).extend(1.0);
            planes.iter().all(|plane| plane.dot(farthest(plane)) >= 0.0)
        }
    }

    /// Where a place appears, unless it is behind the eye.
    pub fn project(&self, place: Vec3, rect: Rect) -> Option<Pos2> {
        let clip = self.view_projection() * self.stretch(place).extend(1.0);
        (clip.w > 0.0).then(|| rect.center() + egui::vec2(clip.x, -clip.y) / clip.w * rect.size() / 2.0)
    }

    /// The eye, and the direction through a point of the picture.
    fn ray(&self, point: Pos2, rect: Rect) -> (Vec3, Vec3) {
        let (offset, [right, up]) = ((point - rect.center()) / rect.size() * 2.0, self.edges());
        let shrink = Vec3::new(1.0, 1.0 / self.exaggeration, 1.0);
        (self.eye * shrink, (self.forward + right * offset.x - up * offset.y) * shrink)
    }

    /// The place at some height under a point of the picture, unless that is behind the eye.
    pub fn on_level(&self, point: Pos2, rect: Rect, height_m: f32) -> Option<Vec3> {
        let (eye, direction) = self.ray(point, rect);
        let along = (height_m - eye.y) / direction.y;
        (along > 0.0 && along.is_finite()).then(|| eye + along * direction)
    }

    /// The ground under a point of the picture. `height_m` is NaN where there is none.
    pub fn pick(
        &self,
        point: Pos2,
        rect: Rect,
        block: &Block,
        height_m: impl Fn(Vec2) -> f32,
    ) -> Option<Vec3> {
        const STEPS: u32 = 600;
        let (eye, ray) = self.ray(point, rect);
        let corners = [
            lifted(block.origin, block.low_m - 1.0),
            lifted(block.origin + block.extent_m(), block.high_m + 1.0),
        ];
        let [a, b] = corners.map(|corner| (corner - eye) / ray);
        let (enter, leave) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        let under = |reach: f32| {
            let place = eye + ray * reach;
            let ground_m = height_m(place.xz());
            !ground_m.is_nan() && place.y <= block.water_m.map_or(ground_m, |water_m| water_m.max(ground_m))
        };
        let step = (leave - enter) / STEPS as f32;
        let mut far =
            (0..=STEPS).map(|i| enter + step * i as f32).find(|&reach| step > 0.0 && under(reach))?;
        for halving in 1..=12 {
            let nearer = far - step / (1 << halving) as f32;
            if under(nearer) {
                far = nearer;
            }
        }
        Some(eye + ray * far)
    }
}

/// A camera that circles a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    pub target: Vec3,
    /// Where it looks, in radians clockwise from north.
    pub bearing: f32,
    /// How far it looks down, in radians.
    pub dip: f32,
    pub distance_m: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { target: Vec3::ZERO, bearing: -0.42, dip: 0.62, distance_m: 1.0 }
    }
}

impl Orbit {
    pub fn pose(&self, exaggeration: f32, aspect: f32) -> Pose {
        let forward = direction(self.bearing, -self.dip);
        let eye = self.target * Vec3::new(1.0, exaggeration, 1.0) - forward * self.distance_m;
        Pose {
            eye,
            forward,
            field: ORBIT_FIELD,
            aspect,
            focus_m: self.distance_m,
            exaggeration,
            on_foot: false,
        }
    }

    /// From the same side, as near as shows the whole block.
    pub fn framed(mut self, block: &Block, exaggeration: f32, aspect: f32) -> Self {
        const FILL: f32 = 0.95;
        let heights = [block.base_m(exaggeration), block.low_m.midpoint(block.high_m)];
        let corners =
            [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|at| block.origin + at * block.extent_m());
        let corners = heights.map(|height_m| corners.map(|corner| lifted(corner, height_m)));
        self.target = lifted(block.centre(), heights[1]);
        self.distance_m = 2.0 * (block.extent_m().length() + (block.high_m - block.low_m) * exaggeration);
        // Perspective makes the fit nonlinear, so centre and scale it a few times over.
        for _ in 0..12 {
            let pose = self.pose(exaggeration, aspect);
            let projection = pose.view_projection();
            let seen = corners
                .as_flattened()
                .iter()
                .map(|&corner| projection.project_point3(pose.stretch(corner)).xy());
            let (low, high) =
                seen.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
            self.slide(&pose, -low.midpoint(high) / 2.0);
            self.distance_m *= ((high - low).max_element() / 2.0 / FILL).sqrt();
        }
        self
    }

    /// Looks straight down, with north up.
    pub fn top_down(self) -> Self {
        Self { bearing: 0.0, dip: STRAIGHT_DOWN, ..self }
    }

    pub fn turn(&mut self, by: egui::Vec2) {
        self.bearing += by.x;
        self.dip = (self.dip + by.y).clamp(0.03, STRAIGHT_DOWN);
    }

    /// Drags the ground across the picture, in half pictures rightward and upward.
    pub fn slide(&mut self, pose: &Pose, by: Vec2) {
        let [right, up] = pose.edges();
        let ahead = direction(self.bearing, 0.0) * up.length() / self.dip.sin().max(0.25);
        self.target -= (right * by.x + ahead * by.y) * self.distance_m;
    }

    /// Moves nearer by a factor, and keeps `anchor` where it is in the picture.
    pub fn zoom(&mut self, factor: f32, anchor: Vec3, block: &Block, nearest_m: f32) {
        let across_m = block.extent_m().length();
        let distance_m = (self.distance_m / factor)
            .clamp(nearest_m.min(self.distance_m), (12.0 * across_m).max(self.distance_m));
        self.target = anchor.lerp(self.target, distance_m / self.distance_m);
        self.distance_m = distance_m;
    }

    /// Part of the way to another orbit.
    pub fn towards(&self, goal: &Self, share: f32) -> Self {
        let turn = Vec2::from_angle(self.bearing).angle_to(Vec2::from_angle(goal.bearing));
        Self {
            target: self.target.lerp(goal.target, share),
            bearing: self.bearing + turn * share,
            dip: egui::lerp(self.dip..=goal.dip, share),
            distance_m: self.distance_m * (goal.distance_m / self.distance_m).powf(share),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCK: Block = Block {
        size: [101, 51],
        cell_m: 10.0,
        origin: Vec2::ZERO,
        low_m: 0.0,
        high_m: 100.0,
        deepest_m: 0.0,
        water_m: None,
    };

    #[test]
    fn the_picked_place_stays_under_the_cursor_through_a_zoom() {
        let (rect, cursor) =
            (Rect::from_min_size(egui::pos2(30.0, 20.0), egui::vec2(600.0, 400.0)), egui::pos2(400.0, 200.0));
        let mut orbit = Orbit::default().framed(&BLOCK, 2.0, 1.5);
        let place = orbit.pose(2.0, 1.5).pick(cursor, rect, &BLOCK, |at| at.x / 10.0).unwrap();
        assert!((place.y - place.x / 10.0).abs() < 0.01);
        let before_m = orbit.distance_m;
        orbit.zoom(3.0, place, &BLOCK, 40.0);
        assert!((orbit.distance_m * 3.0 - before_m).abs() < 0.1);
        assert!(orbit.pose(2.0, 1.5).project(place, rect).unwrap().distance(cursor) < 0.1);
        assert_eq!(orbit.pose(2.0, 1.5).pick(cursor, rect, &BLOCK, |_| f32::NAN), None);
    }

    #[test]
    fn framing_fills_any_window_and_top_down_has_north_up() {
        for aspect in [0.5, 1.0, 2.5] {
            let rect = Rect::from_center_size(Pos2::ZERO, egui::vec2(2.0, 2.0));
            let pose = Orbit::default().top_down().framed(&BLOCK, 1.0, aspect).pose(1.0, aspect);
            let north_east = pose.project(Vec3::new(1000.0, 50.0, 0.0), rect).unwrap();
            assert!(north_east.x > 0.0 && north_east.y < 0.0);
            assert!((0.9..1.0).contains(&north_east.x.max(-north_east.y)));
        }
    }
}
