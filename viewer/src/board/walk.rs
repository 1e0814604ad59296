//! Walking the board at eye height and Tobler's pace.

use egui::{Align2, Color32, Key, Response, Ui, vec2};
use glam::{DVec2, Vec2, Vec3Swizzles};
use quell::ground::{EYE_M, speed_km_h};
use quell::hex::Tile;
use quell::layout::Kind;
use quell::pipeline::board::Board;

use super::scenery::Scenery;
use crate::camera::{Pose, direction};
use crate::render::lifted;
use crate::ui::picture::Picture;
use crate::ui::{legend, theme};

/// Strides are no longer than this, so that fast-forward follows the slope.
const STRIDE_M: f32 = 1.0;

#[derive(Clone, Debug, Default)]
pub struct Walker {
    pub at: Vec2,
    /// Radians clockwise from north.
    bearing: f32,
    elevation: f32,
    /// Time on foot, at the true pace.
    seconds: f32,
    walked_m: f32,
    speed_km_h: f32,
    /// What is in the way.
    obstacle: Option<&'static str>,
}

impl Walker {
    /// Goes to a tile. On a node's, it faces the trail from a spawn, a crossing's bridge, or what stands there.
    pub fn stand_on(&mut self, board: &Board, tile: Tile) {
        let (ground, centre) = (&board.ground, board.ground.centre(tile));
        let Some(node) = board.layout.nodes.iter().rfind(|node| node.tile == tile) else {
            self.at = centre.as_vec2();
            return;
        };
        let mut corners = board.layout.trails.iter().flat_map(|trail| trail.side.corners());
        let way_out = corners.find(|corner| corner.tiles().contains(&tile)).unwrap_or(tile.corners()[0]);
        let outward = ground.point(way_out) - centre;
        let bridged = tile.sides().into_iter().find(|&side| ground.creeks().closes(side));
        let (at, facing): (DVec2, DVec2) = match (node.kind, bridged) {
            (Kind::Crossing, Some(side)) => {
                let [from, to] = side.corners().map(|corner| ground.point(corner));
                (from.move_towards(centre, 0.1), to - from)
            }
            (Kind::Spawn, _) => (centre + 0.6 * outward, outward),
            (Kind::Bench, _) => (centre + 0.25 * outward, -outward),
            _ => (centre + 0.95 * outward, -outward),
        };
        (self.at, self.bearing) = (at.as_vec2(), facing.x.atan2(-facing.y) as f32);
        self.elevation = if node.key { 0.25 } else { 0.0 };
    }

    /// Follows the keys and the mouse.
    pub fn steer(&mut self, ui: &Ui, response: &Response, scenery: &Scenery, fast_forward: f32) -> Pose {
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
            self.walk(scenery, heading, if hurry { seconds * fast_forward } else { seconds });
        }
        if ahead != 0.0 || aside != 0.0 || turn != 0.0 {
            ui.ctx().request_repaint();
        }
        let underfoot_m =
            scenery.height_m(self.at).max(scenery.landmarks.deck_m(self.at).unwrap_or(f32::MIN));
        Pose {
            eye: lifted(self.at, underfoot_m + EYE_M as f32),
            forward: direction(self.bearing, self.elevation),
            field: 1.0,
            aspect: response.rect.aspect_ratio(),
            focus_m: 100.0,
            exaggeration: 1.0,
            on_foot: true,
        }
    }

    fn walk(&mut self, scenery: &Scenery, heading: Vec2, mut seconds: f32) {
        let ground = &scenery.laid.ground;
        while seconds > 1e-6 {
            let slope = (ground.height_m((self.at + heading * STRIDE_M).as_dvec2())
                - ground.height_m(self.at.as_dvec2()))
                / f64::from(STRIDE_M);
            let speed_m_s = speed_km_h(slope) as f32 / 3.6;
            let spent = seconds.min(STRIDE_M / speed_m_s);
            let to = self.at + heading * speed_m_s * spent;
            let off_board = !ground.grid().is_playable(ground.tile_at(to.as_dvec2()));
            self.obstacle = off_board
                .then_some("The board ends here")
                .or(scenery.landmarks.obstacle([self.at, to + heading]));
            if self.obstacle.is_some() {
                return;
            }
            (self.at, self.speed_km_h) = (to, 3.6 * speed_m_s);
            self.walked_m += speed_m_s * spent;
            self.seconds += spent;
            seconds -= spent;
        }
    }

    /// The pace, and while its key is held, the pointer to the nearest node.
    pub fn instruments(&self, ui: &Ui, picture: &Picture, scenery: &Scenery) {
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
        let asked = ui.input(|input| input.key_down(Key::Space)) && !ui.ctx().egui_wants_keyboard_input();
        let nearest = scenery.laid.layout.nearest_node(&scenery.laid.ground, self.at.as_dvec2());
        let Some(nearest) = nearest.filter(|_| asked) else { return };
        let turn = (nearest.degrees as f32).to_radians() - self.bearing;
        legend::card(ui, "pointer", picture.rect(), Align2::CENTER_BOTTOM, false, |ui| {
            let (dial, painter) = ui.allocate_painter(vec2(128.0, 96.0), egui::Sense::hover());
            let (centre, tip) = (dial.rect.center(), vec2(turn.sin(), -turn.cos()) * 38.0);
            painter.circle_stroke(centre, 44.0, egui::Stroke::new(1.5, theme::MUTED));
            for (end, colour) in [(tip, theme::ACCENT), (-0.6 * tip, Color32::GRAY)] {
                let needle = vec![centre + end, centre + 0.2 * tip.rot90(), centre - 0.2 * tip.rot90()];
                painter.add(egui::Shape::convex_polygon(needle, colour, egui::Stroke::NONE));
            }
            ui.label(format!("Nearest node: {}", theme::length(nearest.distance_m.round())));
        });
    }
}
