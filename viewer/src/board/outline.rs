//! A board as it is shown in its region.

use egui::Color32;
use glam::Vec2;

use super::{Laid, marks, scenery};
use crate::render::{Pen, Segment, lifted};
use crate::ui::picture::Picture;

/// A board's outline and trails, where they lie in its region.
pub fn in_region(laid: &Laid, step_m: f32) -> Vec<Segment> {
    let mut segments = Vec::new();
    let corners = laid.ground.window().outline_m(laid.settings());
    let outline: Vec<_> = (0..=4).map(|corner| corners[corner % 4].as_vec2()).collect();
    Pen::ink(Color32::WHITE, 1.6).drape(&outline, step_m, &mut segments);
    for line in scenery::trail_lines(&laid.ground, &laid.layout) {
        let line: Vec<_> = line.into_iter().map(|point| laid.ground.to_region_m(point).as_vec2()).collect();
        Pen { width_m: scenery::TRAIL.width_m, ..Pen::ink(Color32::from_rgb(250, 226, 180), 1.4) }.drape(
            &line,
            step_m,
            &mut segments,
        );
    }
    segments
}

/// A board's billboards, where they lie in its region.
pub fn mark_in_region(picture: &Picture, laid: &Laid, height_m: impl Fn(Vec2) -> f32) {
    let foot = |tile| laid.ground.to_region_m(laid.ground.centre(tile)).as_vec2();
    let nodes =
        laid.layout.nodes.iter().map(|node| (*node, lifted(foot(node.tile), height_m(foot(node.tile)))));
    let edge_px =
        laid.ground.edge_m() as f32 * picture.rect().height() / (picture.pose.field * picture.pose.focus_m);
    if edge_px > 2.5 {
        marks::billboards(picture, nodes.collect(), &[], (0.72 * edge_px).min(6.0));
    }
}
