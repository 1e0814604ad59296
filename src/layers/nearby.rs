//! Things filed by the squares of the board that they reach, so that a point looks only at its own.

use glam::DVec2;

use crate::ground::{Ground, distance_to_segment};

#[derive(Clone, Debug)]
pub(super) struct Nearby<T> {
    origin: DVec2,
    squares_per_m: f64,
    columns: usize,
    rows: usize,
    /// Where each square's things start in `things`, and then their count.
    starts: Vec<u32>,
    things: Vec<T>,
}

impl<T: Copy> Nearby<T> {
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
                    filed.push((y * columns + x, thing));
                }
            }
        }
        filed.sort_by_key(|&(square, _)| square);
        for (place, &(square, thing)) in filed.iter().enumerate() {
            nearby.starts.resize(square + 1, place as u32);
            nearby.things.push(thing);
        }
        nearby.starts.resize(columns * rows + 1, filed.len() as u32);
        nearby
    }

    #[inline]
    fn square(&self, point: DVec2) -> (usize, usize) {
        let at = (point - self.origin) * self.squares_per_m;
        ((at.x as usize).min(self.columns - 1), (at.y as usize).min(self.rows - 1))
    }

    /// Everything that may reach a point.
    #[inline]
    pub fn at(&self, point: DVec2) -> &[T] {
        let (x, y) = self.square(point);
        let square = y * self.columns + x;
        &self.things[self.starts[square] as usize..self.starts[square + 1] as usize]
    }
}
