//! Where the water of an inland region leaves, and the course of a river that crosses it.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::plane::Plane;
use crate::settings::{self, Edge};
use crate::{Raster, random};

/// The length of a meander, in units of `region.valleys_m`.
const MEANDER: f64 = 9.0;

/// A point some share of the way along an edge, clockwise.
fn on_edge((width, height): (usize, usize), edge: Edge, share: f64) -> DVec2 {
    let (east, south) = ((width - 1) as f64, (height - 1) as f64);
    match edge {
        Edge::North => DVec2::new(share * east, 0.0),
        Edge::East => DVec2::new(east, share * south),
        Edge::South => DVec2::new((1.0 - share) * east, south),
        Edge::West => DVec2::new(0.0, (1.0 - share) * south),
    }
}

/// Marks a cell of the border for each `region.gates_m` of the open edges, at least one if `needs_one`.
pub fn open(
    seed: u64,
    knobs: &settings::Region,
    edges: &[Edge],
    needs_one: bool,
    outlets: &mut Raster<bool>,
) {
    let size = outlets.size();
    let length = |&edge: &Edge| on_edge(size, edge, 0.0).distance(on_edge(size, edge, 1.0));
    let (total, key) = (edges.iter().map(length).sum::<f64>(), random::key(seed, "gates"));
    let draw = |number: usize| 0.5 + 0.5 * random::signed_unit(random::hash(key, number as u32));
    let count =
        ((total * knobs.cell_m / knobs.gates_m).min(total / 2.0).round() as usize).max(needs_one.into());
    for gate in 0..count {
        let mut along = (draw(0) + (gate as f64 + 0.7 * draw(gate + 1)) / count as f64).fract() * total;
        for edge in edges {
            if (0.0..=length(edge)).contains(&along) {
                let at = on_edge(size, *edge, along / length(edge).max(1.0)).round();
                outlets[(at.x as usize, at.y as usize)] = true;
            }
            along -= length(edge);
        }
    }
}

/// The points of a meandering river from an edge to the opposite one, under a cell apart. Its heading swings as a
/// sine of the distance run (Langbein and Leopold, 1966), by an angle that itself comes and goes.
pub fn through_river(seed: u64, knobs: &settings::Region, plane: &Plane, edge: Edge) -> Vec<DVec2> {
    let key = random::key(seed, "through river");
    let share = |number| 0.5 + 0.25 * random::signed_unit(random::hash(key, number));
    let opposite = [Edge::South, Edge::West, Edge::North, Edge::East][edge as usize];
    let (source, mouth) = (on_edge(plane.size, edge, share(0)), on_edge(plane.size, opposite, share(1)));
    let last = DVec2::new((plane.size.0 - 1) as f64, (plane.size.1 - 1) as f64);
    let meander =
        MEANDER * if plane.is_metric { (knobs.valleys_m / knobs.cell_m).clamp(2.0, 1000.0) } else { 12.0 };
    let (mut at, mut points, stride) = (source, vec![source], meander / 100.0);
    for step in 0..1 << 22 {
        let (run, ahead) = (f64::from(step) / 100.0, mouth - at);
        if ahead.length() <= stride {
            break;
        }
        let wobble =
            |purpose, across: f64| random::noise(random::hash(key, purpose), run / across + 0.3, 0.5);
        let swing = (1.05 + 0.9 * wobble(2, 1.7)) * libm::sin(TAU * (run + 0.5 * wobble(3, 1.3)))
            + 0.9 * wobble(4, 2.5);
        // The meanders die away at both ends, so that the river keeps off the border.
        let calm = (ahead.length().min(at.distance(source)) / meander * 4.0).min(1.0);
        let (sin, cos) = libm::sincos((calm * swing).clamp(-0.6 * PI, 0.6 * PI));
        let next = (at + stride * ahead.normalize().rotate(DVec2::new(cos, sin))).clamp(DVec2::ZERO, last);
        let parts = (2.0 * stride).ceil();
        points.extend((1..=parts as usize).map(|part| at.lerp(next, part as f64 / parts)));
        at = next;
    }
    points.push(mouth);
    points
}

/// Lowers a V-shaped trench along a river, from `source` high to 0 at its mouth. Heights are in metres.
pub fn cut_trench(
    river: &[DVec2],
    source_m: f32,
    rise_a_cell_m: f32,
    reach: isize,
    heights_m: &mut Raster<f32>,
) {
    for (place, point) in river.iter().enumerate() {
        let level_m = source_m * (1.0 - place as f32 / river.len() as f32);
        let (column, row) = (point.x.round() as isize, point.y.round() as isize);
        for (x, y) in (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| (column + dx, row + dy)))
        {
            if heights_m.get(x, y).is_some() {
                let (cell, away) = (
                    &mut heights_m[(x as usize, y as usize)],
                    point.distance(DVec2::new(x as f64, y as f64)),
                );
                *cell = cell.min(level_m + rise_a_cell_m * (away as f32 - 0.7).max(0.0));
            }
        }
    }
}
