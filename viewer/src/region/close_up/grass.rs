//! Tufts of grass round a walker's feet.

use egui::Color32;
use glam::{IVec2, Vec2};
use quell::random;

use crate::render::{Prop, Shape, Tiles, lifted};

const SPACING_M: f32 = 0.3;
const REACH_M: f32 = 26.0;

/// The tufts are planted again each time that the walker has gone this far.
const STRIDE_M: f32 = 2.0;

/// The square that a walker stands in.
pub fn square(position: Vec2) -> IVec2 {
    (position / STRIDE_M).round().as_ivec2()
}

/// The tufts round a square, in the colours of the ground. They shrink to nothing with distance.
pub fn tufts(tiles: &Tiles, square: IVec2) -> Vec<Prop> {
    let centre = square.as_vec2() * STRIDE_M;
    let [first, last] = [-REACH_M, REACH_M].map(|reach_m| ((centre + reach_m) / SPACING_M).as_ivec2());
    let tuft = |(x, y): (i32, i32)| {
        let draw = |what: u32| {
            0.5 + 0.5 * random::signed_unit(random::hash_cell(random::hash(5, what), x, y)) as f32
        };
        let at = (Vec2::new(x as f32 + draw(0), y as f32 + draw(1))) * SPACING_M;
        let (tile, nearness) = (tiles.holding(at, 0.0)?, 1.0 - (at.distance(centre) / REACH_M).powi(2));
        let texel = ((at - tile.origin) / tile.cell_m).round().as_ivec2();
        let (column, row) = (texel.x as isize, texel.y as isize);
        let clumps = 0.75 + 0.7 * random::noise(6, f64::from(at.x) / 1.7, f64::from(at.y) / 1.7) as f32;
        if nearness < 0.1 || 255.0 * draw(2) >= f32::from(*tile.turf.get(column, row)?) * clumps.min(1.0) {
            return None;
        }
        let [r, g, b] = [0, 1, 2]
            .map(|it| (f32::from(tile.colours.clamped(column, row)[it]) * (1.05 + 0.3 * draw(3))) as u8);
        let size = Vec2::new(0.3, (0.1 + 0.22 * draw(4) * clumps) * nearness.sqrt());
        Some(Prop::new(
            Shape::Tuft,
            lifted(at, tiles.height_m(at)?),
            size,
            6.0 * draw(5),
            Color32::from_rgb(r, g, b),
        ))
    };
    (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))).filter_map(tuft).collect()
}
