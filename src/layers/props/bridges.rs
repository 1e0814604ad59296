//! The footbridges at a board's crossings.

use glam::{DVec2, FloatExt, Vec2};

use super::{Prop, Shape};
use crate::hex::Tile;
use crate::layers::Layers;

/// The planks of a bridge along each side of a crossing's tile that a creek runs under.
pub fn bridges(layers: &Layers, crossing: Tile, height_m: impl Fn(DVec2) -> f64) -> Vec<Prop> {
    let mut planks = Vec::new();
    for side in crossing.sides() {
        let [from, to] = side.corners().map(|corner| layers.ground().point(corner));
        let mut pieces = layers.creek_lines().iter().flat_map(|line| line.points.array_windows());
        let Some(middle) = pieces.find_map(|&piece| meeting([from, to], piece)) else { continue };
        let (along, half_m) = ((to - from).normalize(), (0.3 * from.distance(to)).ceil().min(40.0));
        let [first_m, last_m] = [-half_m, half_m].map(|offset_m| height_m(middle + along * offset_m));
        planks.extend((-half_m as i32..=half_m as i32).map(|offset_m| {
            let share = f64::from(offset_m) / half_m;
            Prop {
                shape: Shape::Bridge,
                point: middle + along * f64::from(offset_m),
                height_m: (first_m.lerp(last_m, 0.5 + 0.5 * share) + 0.1 + 0.6 * (1.0 - share * share))
                    as f32,
                size: Vec2::ONE,
                turn: along.to_angle() as f32,
                colour: [255; 3],
            }
        }));
    }
    planks
}

/// Where two straight pieces of line cross, if they do.
pub fn meeting([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> Option<DVec2> {
    let shares = DVec2::new((c - a).perp_dot(d - c), (c - a).perp_dot(b - a)) / (b - a).perp_dot(d - c);
    (shares.cmpge(DVec2::ZERO) & shares.cmple(DVec2::ONE)).all().then(|| a.lerp(b, shares.x))
}
