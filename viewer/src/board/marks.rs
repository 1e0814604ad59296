//! Billboards: a marker over each node, shaped and coloured by its kind.

use std::f32::consts::TAU;

use egui::{Align2, Color32, Pos2, Shape, Stroke, vec2};
use glam::Vec3;
use quell::layout::{Kind, Node};

use crate::ui::legend::Legend;
use crate::ui::picture::Picture;
use crate::ui::theme;

const KINDS: [(Kind, &str); 4] =
    [(Kind::Spawn, "Spawn"), (Kind::Poi, "Landmark"), (Kind::Bench, "Bench"), (Kind::Crossing, "Crossing")];

pub fn colour(kind: Kind) -> Color32 {
    match kind {
        Kind::Spawn => Color32::from_rgb(255, 250, 240),
        Kind::Poi => Color32::from_rgb(244, 112, 84),
        Kind::Bench => Color32::from_rgb(250, 204, 84),
        Kind::Crossing => Color32::from_rgb(104, 200, 250),
    }
}

/// Such as "Landmark 5".
pub fn name(node: &Node) -> String {
    let kind = KINDS.iter().find(|(kind, _)| *kind == node.kind).map_or("", |(_, name)| name);
    format!("{} {}", if node.key { "Key landmark" } else { kind }, node.id)
}

pub fn keys(legend: Legend) -> Legend {
    KINDS.into_iter().fold(legend, |legend, (kind, name)| legend.key(colour(kind), name))
}

fn outline(node: &Node, centre: Pos2, radius: f32) -> Vec<Pos2> {
    let (corners, turn, radius) = match node.kind {
        Kind::Spawn => (20, 0.0, radius),
        Kind::Bench => (4, 0.5, 1.1 * radius),
        Kind::Poi => (3, 0.0, if node.key { 1.7 } else { 1.3 } * radius),
        Kind::Crossing => (4, 0.0, 1.2 * radius),
    };
    let angles = (0..corners).map(|corner| TAU * (corner as f32 + turn) / corners as f32);
    angles.map(|angle| centre + vec2(angle.sin(), -angle.cos()) * radius).collect()
}

/// Draws the nodes' billboards, the far ones first. Returns the node under the cursor.
pub fn billboards(
    picture: &Picture,
    mut nodes: Vec<(Node, Vec3)>,
    pinned: &[u32],
    radius: f32,
) -> Option<Node> {
    let range_m = |foot: Vec3| picture.pose.stretch(foot).distance(picture.pose.eye);
    nodes.sort_by(|a, b| range_m(b.1).total_cmp(&range_m(a.1)));
    let mut hovered = None;
    for (node, foot) in nodes {
        let Some(foot) = picture.project(foot) else { continue };
        let head = foot - vec2(0.0, 3.4 * radius * (1.0 - picture.pose.forward.y.powi(4)));
        picture.painter.line_segment([foot, head], Stroke::new(1.2, Color32::from_white_alpha(190)));
        picture.painter.add(Shape::convex_polygon(
            outline(&node, head, radius),
            colour(node.kind),
            Stroke::new(1.2, theme::WELL),
        ));
        if pinned.contains(&node.id) {
            picture.painter.circle_stroke(head, 2.0 * radius, Stroke::new(2.0, theme::ACCENT));
        }
        if picture.response.hover_pos().is_some_and(|cursor| cursor.distance(head) < 1.8 * radius) {
            hovered = Some((node, head));
        }
    }
    let (node, head) = hovered?;
    picture.tag(head - vec2(0.0, 2.2 * radius), Align2::CENTER_BOTTOM, &name(&node), theme::TEXT);
    Some(node)
}
