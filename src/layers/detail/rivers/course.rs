//! The line of one link: a cubic through its nodes, with meanders along it.

use std::f64::consts::PI;

use glam::{DVec2, FloatExt};

use super::{Channel, Node, Rivers, Station};
use crate::random;

/// The most pieces that a link is drawn in.
const MOST_PIECES: f64 = 400.0;

/// How far a river strays from its smoothed line, as a share of a cell, over lengths of about a cell.
const WANDER: f64 = 0.16;

/// A bend swings at most this many times as far as is usual.
const WIDEST_BEND: f64 = 2.0;

impl Channel {
    pub(super) fn toward(self, other: Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        Self {
            level_m: mix(self.level_m, other.level_m).max(other.level_m.min(self.level_m)),
            half_width_m: mix(self.half_width_m, other.half_width_m),
            depth_m: mix(self.depth_m, other.depth_m),
            bank_m: mix(self.bank_m, other.bank_m),
            area_ha: mix(self.area_ha, other.area_ha),
            runoff_ha: mix(self.runoff_ha, other.runoff_ha),
        }
    }
}

impl Rivers {
    /// The way that the line runs at a node, about a link long.
    fn heading(&self, node: &Node) -> DVec2 {
        match [node.above, node.below].map(|other| self.nodes.get(other as usize)) {
            [Some(above), Some(below)] => 0.5 * (below.point - above.point),
            [above, below] => below.unwrap_or(node).point - above.unwrap_or(node).point,
        }
    }

    /// A meander's offset, with a swing of 1. No two bends are alike, and the wider ones bulge like horseshoes.
    fn bend(&self, bends: f64, heading: DVec2) -> DVec2 {
        let noise = |purpose: u32, every: f64| random::noise(self.key ^ purpose, bends / every, 0.3);
        let (sin, cos) = libm::sincos(PI * (bends + 1.1 * noise(1, 2.7)));
        let size = (0.85 + 1.1 * noise(2, 1.9)).clamp(0.15, 1.5);
        let across = size * sin + 0.7 * noise(3, 3.3).clamp(-0.7, 0.7);
        heading.normalize_or_zero().rotate(DVec2::new(0.85 * size * sin * cos, across))
    }

    /// How far meanders move the line at a node.
    pub(super) fn offset_m(&self, number: u32) -> DVec2 {
        let node = self.node(number);
        node.drag_m.as_dvec2() + f64::from(node.swing_m) * self.bend(node.bends, self.heading(node))
    }

    /// Corners of a box that holds a link's water and banks.
    pub(super) fn bounds(&self, link: u32) -> [DVec2; 2] {
        let (from, to) = (self.node(link), self.node(self.node(link).below));
        let reach = |node: &Node| {
            WIDEST_BEND as f32 * 1.1 * node.swing_m + node.drag_m.length() + 4.0 * node.channel.half_width_m
        };
        let reach_m = f64::from(reach(from).max(reach(to))) + 0.75 * self.cell_m;
        [from.point.min(to.point) - reach_m, from.point.max(to.point) + reach_m]
    }

    /// A link's line from end to end, fine enough for cells of some side.
    pub(super) fn stations(&self, link: u32, cell_m: f64) -> impl Iterator<Item = Station> {
        let (from, to) = (self.node(link), self.node(self.node(link).below));
        let chord = to.point - from.point;
        let headings = [self.heading(from), if to.above == link { self.heading(to) } else { chord }];
        // A tributary keeps its own size to its mouth, which goes where the larger river's meander takes it.
        let (end, end_swing_m, end_drag_m) = if to.above == link {
            (to.channel, to.swing_m, to.drag_m.as_dvec2())
        } else {
            (Channel { level_m: to.channel.level_m, ..from.channel }, 0.0, self.offset_m(from.below))
        };
        let piece_m = f64::from(0.7 * from.channel.half_width_m).max(1.2 * cell_m);
        let pieces = (chord.length() / piece_m).ceil().clamp(1.0, MOST_PIECES);
        (0..=pieces as u32).map(move |piece| {
            let t = f64::from(piece) / pieces;
            let [early, late] = [headings[0] - chord, headings[1] - chord];
            let smooth = from.point + t * chord + t * (1.0 - t) * ((1.0 - t) * early - t * late);
            let bends = from.bends - t * f64::from(from.link_bends);
            let swing_m = f64::from(from.swing_m).lerp(end_swing_m.into(), t);
            let bend = self.bend(bends, headings[0].lerp(headings[1], t));
            let point = smooth + from.drag_m.as_dvec2().lerp(end_drag_m, t) + swing_m * bend;
            let mut channel = from.channel.toward(end, t as f32);
            let at = point / self.cell_m;
            let noise = |key: u32| {
                (random::noise(key, 0.8 * at.x, 0.8 * at.y)
                    + 0.35 * random::noise(!key, 2.9 * at.x, 2.9 * at.y))
                .clamp(-1.5, 1.5)
            };
            let wander_m =
                WANDER * self.cell_m / (1.0 + 4.0 * f64::from(channel.half_width_m) / self.cell_m).powi(2);
            channel.half_width_m *= 1.0 + 0.25 * random::noise(self.key ^ 4, 0.9 * bends, 0.3) as f32;
            Station {
                point: point + wander_m * DVec2::new(noise(self.key ^ 5), noise(self.key ^ 6)),
                channel,
            }
        })
    }
}
