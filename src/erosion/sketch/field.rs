//! Lines in cells, and the distance to one from every cell near it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use multiversion::multiversion;

use crate::{Raster, Window, random};

/// Points in columns and rows, each with a value.
pub type Line = Vec<Vec3>;

/// A Catmull–Rom curve through some points, in pieces of about `piece` cells, with each piece's place among the points.
/// Between them it strays by up to `wander` of their distance, as nature's lines do.
pub fn curve(points: &[Vec2], is_closed: bool, piece: f32, (key, wander): (u32, f32)) -> Vec<(Vec2, f32)> {
    let count = points.len() as isize;
    let at = |number: isize| {
        points[if is_closed { number.rem_euclid(count) } else { number.clamp(0, count - 1) } as usize]
    };
    let mut curve = Vec::new();
    for span in 0..count - isize::from(!is_closed) {
        let [before, from, to, after] = [-1, 0, 1, 2].map(|step| at(span + step));
        let (chord, length) = (to - from, from.distance(to));
        // A tangent no longer than its span makes no loop.
        let [early, late] =
            [to - before, after - from].map(|tangent| (0.5 * tangent).clamp_length_max(length) - chord);
        let pieces = (length / piece).ceil().clamp(1.0, 48.0);
        curve.extend((0..pieces as u32).map(|step| {
            let t = step as f32 / pieces;
            let noise = |times: f32| {
                random::noise(key, f64::from(times * (span as f32 + t)), f64::from(times) + 0.37) as f32
            };
            let stray = 4.0 * wander * (noise(2.3) + 0.5 * noise(5.9)) * chord.perp();
            (from + t * chord + t * (1.0 - t) * ((1.0 - t) * early - t * late + stray), span as f32 + t)
        }));
    }
    curve.push((at(count - isize::from(!is_closed)), (count - isize::from(!is_closed)) as f32));
    curve
}

/// For each cell of a window, its distance from a line in cells, and the line's value there.
pub struct Field {
    pub window: Window,
    pub cells: Raster<[f32; 2]>,
}

impl Field {
    /// Of the cells of a grid that lie within `reach` of a line. Inside one that `is_closed`, distances are negative.
    pub fn new(line: &[Vec3], is_closed: bool, reach: f32, (width, height): (usize, usize)) -> Self {
        let (low, high) =
            line.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at.xy()), high.max(at.xy())));
        let size = Vec2::new(width as f32, height as f32);
        let [first, end] =
            [low - reach, high + reach + 1.0].map(|corner| corner.clamp(Vec2::ZERO, size).as_uvec2());
        let window = Window {
            x: first.x as i32,
            y: first.y as i32,
            width: (end.x - first.x) as usize,
            height: (end.y - first.y) as usize,
        };
        let pieces = Vec::from_iter(
            (0..(line.len() - 1).max(1)).map(|at| [line[at], line[(at + 1).min(line.len() - 1)]]),
        );
        let cells = Raster::from_rows(window.width, window.height, |y, row| {
            let first = first.as_vec2() + y as f32 * Vec2::Y;
            measure(&pieces, first, reach, row);
            let crossings =
                pieces.iter().filter(|[from, to]| is_closed && (from.y <= first.y) != (to.y <= first.y));
            for [from, to] in crossings {
                let column = from.x + (first.y - from.y) / (to.y - from.y) * (to.x - from.x) - first.x;
                row.iter_mut().skip(column.ceil() as usize).for_each(|cell| cell[0] = -cell[0]);
            }
        });
        Self { window, cells }
    }
}

/// A cell's value is a blend of the pieces', the nearest by far the most, so that it has no step inside a bend.
#[multiversion(targets = "simd")]
fn measure(pieces: &[[Vec3; 2]], first: Vec2, reach: f32, row: &mut [[f32; 2]]) {
    let count = row.len();
    let (mut least, mut sums, mut weights) =
        (vec![reach * reach; count], vec![0.0; count], vec![1e-30_f32; count]);
    for &[from, to] in pieces
        .iter()
        .filter(|[from, to]| first.y > from.y.min(to.y) - reach && first.y < from.y.max(to.y) + reach)
    {
        let (run, offset) = ((to - from).xy(), first - from.xy());
        let per_run = run / run.length_squared().max(1e-9);
        for (column, ((least, sum), weight)) in (0..).zip(least.iter_mut().zip(&mut sums).zip(&mut weights)) {
            let east = offset.x + column as f32;
            let along = east * per_run.x + offset.y * per_run.y;
            let along = if along > 1.0 {
                1.0
            } else if along > 0.0 {
                along
            } else {
                0.0
            };
            let (dx, dy) = (east - along * run.x, offset.y - along * run.y);
            let squared = dx * dx + dy * dy;
            let nearness = 1.0 / ((squared + 0.05) * (squared + 0.05) * (squared + 0.05));
            *least = if squared < *least { squared } else { *least };
            (*sum, *weight) = (*sum + nearness * (from.z + along * (to.z - from.z)), *weight + nearness);
        }
    }
    for (cell, ((least, sum), weight)) in row.iter_mut().zip(least.iter().zip(sums).zip(weights)) {
        *cell = [least.sqrt(), sum / weight];
    }
}
