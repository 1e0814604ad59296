//! Walking the board: what is underfoot and in the way, and the pointer.

use egui::{Align2, Color32, Key, Ui, vec2};
use glam::{DVec2, Vec2};
use quell::hex::Tile;
use quell::layout::Kind;
use quell::pipeline::board::Board;

use super::scenery::Scenery;
use crate::ui::picture::Picture;
use crate::ui::{legend, theme};
use crate::walk::{Footing, Walker};

impl Footing for Scenery {
    fn height_m(&self, position: Vec2) -> f32 {
        self.height_m(position).max(self.landmarks.deck_m(position).unwrap_or(f32::MIN))
    }

    fn slope(&self, from: Vec2, to: Vec2) -> f32 {
        let [from_m, to_m] = [from, to].map(|at| self.laid.ground.height_m(at.as_dvec2()));
        (to_m - from_m) as f32 / from.distance(to)
    }

    fn obstacle(&self, from: Vec2, to: Vec2, heading: Vec2) -> Option<&'static str> {
        let ground = &self.laid.ground;
        let off_board = !ground.grid().is_playable(ground.tile_at(to.as_dvec2()));
        off_board.then_some("The board ends here").or(self.landmarks.obstacle([from, to + heading]))
    }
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

    /// While its key is held, the pointer to the nearest node.
    pub fn pointer(&self, ui: &Ui, picture: &Picture, scenery: &Scenery) {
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
