//! Walking anywhere on a region.

use egui::Ui;
use glam::{Vec2, Vec3Swizzles};

use super::RegionMode;
use crate::app::Desk;
use crate::render::{Block, Scene};
use crate::ui::picture::Picture;
use crate::walk::{Footing, Walker};

/// How many times faster than life a walker goes while Shift is held. A region is far wider than a board.
const FAST_FORWARD: f32 = 40.0;

struct Land<'a> {
    block: Block,
    height_m: &'a dyn Fn(Vec2) -> f32,
}

impl Footing for Land<'_> {
    fn height_m(&self, position: Vec2) -> f32 {
        (self.height_m)(position).max(self.block.low_m.min(self.block.deepest_m))
    }

    /// Crags would halt a walker who took them as they are.
    fn slope(&self, from: Vec2, to: Vec2) -> f32 {
        ((self.height_m(to) - self.height_m(from)) / from.distance(to)).clamp(-0.35, 0.35)
    }

    fn obstacle(&self, _: Vec2, to: Vec2, _: Vec2) -> Option<&'static str> {
        let is_inside =
            to.cmpge(self.block.origin).all() && to.cmple(self.block.origin + self.block.extent_m()).all();
        (!is_inside || (self.height_m)(to).is_nan()).then_some("The region ends here")
    }
}

impl RegionMode {
    /// Shows a scene from eye height. The walker starts where the orbit camera looks, and faces the same way.
    pub(super) fn walk(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk,
        scene: Scene,
        height_m: &dyn Fn(Vec2) -> f32,
    ) {
        let block = scene.ground.block;
        let is_on_it = |walker: &Walker| !height_m(walker.at).is_nan();
        let (orbit, elevation) = self.viewport.looked_at(desk.aim, &block, height_m);
        let start = orbit.target.xz().clamp(block.origin, block.origin + block.extent_m());
        let kept = self.walker.take().filter(is_on_it);
        let walker = self.walker.insert(kept.unwrap_or(Walker::new(start, orbit.bearing, elevation)));
        let picture = Picture::new(ui, desk, scene, |ui, response| {
            walker.steer(ui, response, &Land { block, height_m }, FAST_FORWARD)
        });
        if !desk.bare {
            walker.instruments(ui, &picture);
        }
    }
}
