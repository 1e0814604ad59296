//! Walking at eye height and Tobler's pace.

use egui::{Align2, Key, Response, Ui};
use glam::{Vec2, Vec3Swizzles};
use quell::ground::{EYE_M, speed_km_h};

use crate::camera::{Pose, direction};
use crate::render::lifted;
use crate::ui::picture::Picture;
use crate::ui::{legend, theme};

/// What is walked on.
pub trait Footing {
    /// The height of what is underfoot.
    fn height_m(&self, position: Vec2) -> f32;

    /// The slope that sets the pace of a stride.
    fn slope(&self, from: Vec2, to: Vec2) -> f32;

    /// What is in the way of a step along a heading, in words.
    fn obstacle(&self, from: Vec2, to: Vec2, heading: Vec2) -> Option<&'static str>;
}

/// Strides are no longer than this, so that fast-forward follows the slope.
const STRIDE_M: f32 = 1.0;

#[derive(Clone, Debug, Default)]
pub struct Walker {
    pub at: Vec2,
    /// Radians clockwise from north.
    pub bearing: f32,
    pub elevation: f32,
    /// Time on foot, at the true pace.
    seconds: f32,
    walked_m: f32,
    speed_km_h: f32,
    /// What is in the way.
    obstacle: Option<&'static str>,
}

impl Walker {
    pub fn new(at: Vec2, bearing: f32, elevation: f32) -> Self {
        Self { at, bearing, elevation, ..Self::default() }
    }

    /// Follows the keys and the mouse.
    pub fn steer(&mut self, ui: &Ui, response: &Response, ground: &impl Footing, fast_forward: f32) -> Pose {
        let typing = ui.ctx().egui_wants_keyboard_input();
        let held = |keys: &[Key]| {
            f32::from(
                !typing
                    && ui.input(|input| {
                        !input.modifiers.command && keys.iter().any(|&key| input.key_down(key))
                    }),
            )
        };
        let ahead = held(&[Key::W, Key::ArrowUp]) - held(&[Key::S, Key::ArrowDown]);
        let aside = held(&[Key::D]) - held(&[Key::A]);
        let turn = held(&[Key::ArrowRight]) - held(&[Key::ArrowLeft]);
        let (seconds, hurry) = ui.input(|input| (input.stable_dt.min(0.5), input.modifiers.shift));
        self.bearing += 1.6 * turn * seconds + 0.004 * response.drag_delta().x;
        self.elevation = (self.elevation - 0.004 * response.drag_delta().y).clamp(-1.3, 1.3);

        let facing = direction(self.bearing, 0.0).xz();
        (self.speed_km_h, self.obstacle) = (0.0, None);
        if let Some(heading) = (facing * ahead + facing.perp() * aside).try_normalize() {
            self.walk(ground, heading, if hurry { seconds * fast_forward } else { seconds });
        }
        if ahead != 0.0 || aside != 0.0 || turn != 0.0 {
            ui.ctx().request_repaint();
        }
        Pose {
            eye: lifted(self.at, ground.height_m(self.at) + EYE_M as f32),
            forward: direction(self.bearing, self.elevation),
            field: 1.0,
            aspect: response.rect.aspect_ratio(),
            focus_m: 100.0,
            exaggeration: 1.0,
            on_foot: true,
        }
    }

    fn walk(&mut self, ground: &impl Footing, heading: Vec2, mut seconds: f32) {
        while seconds > 1e-6 {
            let speed_m_s =
                speed_km_h(ground.slope(self.at, self.at + heading * STRIDE_M).into()) as f32 / 3.6;
            let spent = seconds.min(STRIDE_M / speed_m_s);
            let to = self.at + heading * speed_m_s * spent;
            self.obstacle = ground.obstacle(self.at, to, heading);
            if self.obstacle.is_some() {
                return;
            }
            (self.at, self.speed_km_h) = (to, 3.6 * speed_m_s);
            self.walked_m += speed_m_s * spent;
            self.seconds += spent;
            seconds -= spent;
        }
    }

    /// The pace, and anything that is in the way.
    pub fn instruments(&self, ui: &Ui, picture: &Picture) {
        let time = format!("{}:{:02}", self.seconds as u32 / 60, self.seconds as u32 % 60);
        let pace = format!("{:.1} km/h", self.speed_km_h);
        legend::read_out(
            ui,
            picture.rect(),
            &[
                ("Pace", pace),
                ("Walked", theme::length(self.walked_m.round().into())),
                ("Time on foot", time),
            ],
        );
        if let Some(obstacle) = self.obstacle {
            picture.tag(picture.rect().center(), Align2::CENTER_CENTER, obstacle, theme::TEXT);
        }
    }
}
