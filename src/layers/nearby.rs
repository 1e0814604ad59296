//! Things filed by the squares of the board that they reach, so that a point looks only at its own.

use glam::DVec2;

use super::{least, pieces};
use crate::ground::{Ground, distance_to_segment};

#[derive(Clone, Debug)]
pub(super) struct Nearby<T> {
    origin: DVec2,
    squares_per_m: f64,
    columns: usize,
    rows: usize,
    /// Where each square's things start in `filed`, and then their count.
    starts: Vec<u32>,
    /// Places in `things`, square by square.
    filed: Vec<u32>,
    things: Vec<T>,
}

impl<T> Nearby<T> {
    /// Files each thing under the squares within its reach of its segment.
    pub fn new(ground: &Ground, things: impl Iterator<Item = ([DVec2; 2], f64, T)>) -> Self {
        let ([origin, last], square_m) = (ground.bounds(), ground.cell_m());
        let size = (last - origin) / square_m + 1.0;
        let (columns, rows) = (size.x as usize, size.y as usize);
        let mut nearby = Self {
            origin,
            squares_per_m: 1.0 / square_m,
            columns,
            rows,
            starts: Vec::new(),
            filed: Vec::new(),
            things: Vec::new(),
        };
        let mut filed = Vec::new();
        for ([a, b], reach_m, thing) in things {
            let (left, top) = nearby.square(a.min(b) - reach_m);
            let (right, bottom) = nearby.square(a.max(b) + reach_m);
            for (x, y) in (top..=bottom).flat_map(|y| (left..=right).map(move |x| (x, y))) {
                let middle = origin + (DVec2::new(x as f64, y as f64) + 0.5) * square_m;
                if distance_to_segment(middle, [a, b]) <= reach_m + std::f64::consts::FRAC_1_SQRT_2 * square_m
                {
                    filed.push((y * columns + x, nearby.things.len() as u32));
                }
            }
            nearby.things.push(thing);
        }
        // A counting sort: each square's end is found, and it is filled back to its start.
        nearby.starts = vec![0; columns * rows + 1];
        filed.iter().for_each(|&(square, _)| nearby.starts[square] += 1);
        (1..nearby.starts.len()).for_each(|square| nearby.starts[square] += nearby.starts[square - 1]);
        nearby.filed = vec![0; filed.len()];
        for &(square, thing) in filed.iter().rev() {
            nearby.starts[square] -= 1;
            nearby.filed[nearby.starts[square] as usize] = thing;
        }
        nearby
    }

    #[inline]
    fn square(&self, point: DVec2) -> (usize, usize) {
        let at = (point - self.origin) * self.squares_per_m;
        ((at.x as usize).min(self.columns - 1), (at.y as usize).min(self.rows - 1))
    }

    /// Everything that may reach a point.
    #[inline]
    pub fn at(&self, point: DVec2) -> impl Iterator<Item = &T> {
        let (x, y) = self.square(point);
        let square = y * self.columns + x;
        let filed = &self.filed[self.starts[square] as usize..self.starts[square + 1] as usize];
        filed.iter().map(|&thing| &self.things[thing as usize])
    }
}

impl Nearby<[DVec2; 2]> {
    /// Files the pieces of some lines.
    pub fn lines(ground: &Ground, lines: &[Vec<DVec2>], reach_m: f64) -> Self {
        Self::new(ground, lines.iter().flat_map(|line| pieces(line)).map(|piece| (piece, reach_m, piece)))
    }

    /// The distance to the nearest line. Beyond their reach it may be too great.
    #[inline]
    pub fn distance_m(&self, point: DVec2) -> f64 {
        least(self.at(point).map(|&piece| distance_to_segment(point, piece)))
    }
}
