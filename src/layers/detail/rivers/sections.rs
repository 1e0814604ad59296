//! The nearest river to each point of a window, and how it shapes the ground there.

use std::ops::Range;

use glam::{DVec2, FloatExt, Vec2};

use super::{Channel, NONE, Rivers, SQUARE_CELLS, Station};
use crate::Window;
use crate::grid::Grid;
use crate::ground::nearest_share;

/// How many cells beyond its banks a river grades the ground. What lies farther off was graded at a coarser level.
const APRON_CELLS: f32 = 2.5;

/// The steepest that a valley's side may rise from the top of a bank.
const WALL_SLOPE: f32 = 0.9;

/// A river as seen from a point near it.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    /// How far the point lies from the water; negative in it.
    pub outside_m: f32,
    pub channel: Channel,
    /// The way that the water runs, and how steeply.
    pub heading: Vec2,
    pub slope: f32,
}

/// The rivers near a window.
pub struct Sections {
    grid: Grid,
    window: Window,
    pieces: Vec<[Station; 2]>,
    /// Each point's nearest piece and its distance from the water, or nothing if no river is near.
    nearest: Vec<(u32, f32)>,
}

fn bank_width_m(half_width_m: f32, cell_m: f32) -> f32 {
    (0.35 * half_width_m + 0.6).max(cell_m)
}

/// How far from the water's edge a river has any effect.
fn reach_m(half_width_m: f32, cell_m: f32) -> f32 {
    bank_width_m(half_width_m, cell_m) + APRON_CELLS * cell_m
}

impl Rivers {
    pub(super) fn squares_in(&self, [low, high]: [DVec2; 2]) -> [Range<usize>; 2] {
        let [low, high] = [low, high].map(|corner| (corner / (SQUARE_CELLS * self.cell_m)).as_usizevec2());
        let (width, height) = self.squares.size();
        [low.x.min(width - 1)..high.x.min(width - 1) + 1, low.y.min(height - 1)..high.y.min(height - 1) + 1]
    }

    /// The rivers near a window of a grid, with lines fine enough for cells of `line_m`.
    pub fn near(&self, grid: &Grid, window: Window, line_m: f64) -> Sections {
        let (cell_m, last) = (grid.cell_m as f32, grid.point_in(window, window.width - 1, window.height - 1));
        let margin_m = f64::from(reach_m(0.0, cell_m));
        let [low, high] = [grid.point_in(window, 0, 0) - margin_m, last + margin_m];
        let [columns, rows] = self.squares_in([low, high]);
        let mut links = Vec::from_iter(
            itertools::iproduct!(columns, rows).flat_map(|square| &self.squares[square]).copied(),
        );
        links.sort_unstable();
        links.dedup();
        links.retain(|&link| {
            let [first, last] = self.bounds(link);
            first.cmple(high).all() && last.cmpge(low).all()
        });
        let mut sections = Sections { grid: *grid, window, pieces: Vec::new(), nearest: Vec::new() };
        for link in links {
            itertools::Itertools::tuple_windows(self.stations(link, line_m))
                .for_each(|(from, to)| sections.add([from, to]));
        }
        sections
    }
}

impl Sections {
    fn add(&mut self, piece @ [from, to]: [Station; 2]) {
        let (grid, window) = (self.grid, self.window);
        let widest_m = from.channel.half_width_m.max(to.channel.half_width_m);
        let reach_m = reach_m(widest_m, grid.cell_m as f32);
        let span = |axis: usize, first: i32, count: usize| {
            let place =
                |at_m: f64| ((at_m - grid.first[axis]) / grid.cell_m).floor() + 1.0 - f64::from(first);
            let (ends, radius_m) = ([from.point[axis], to.point[axis]], f64::from(widest_m + reach_m));
            place(ends[0].min(ends[1]) - radius_m) as usize
                ..(place(ends[0].max(ends[1]) + radius_m) as usize).min(count)
        };
        let (columns, rows) = (span(0, window.x, window.width), span(1, window.y, window.height));
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        self.nearest.resize(window.width * window.height, (NONE, f32::INFINITY));
        let (number, run) = (self.pieces.len() as u32, (to.point - from.point).as_vec2());
        let (per_run, widening_m) =
            (run / run.length_squared().max(1e-12), to.channel.half_width_m - from.channel.half_width_m);
        self.pieces.push(piece);
        for y in rows {
            for (x, nearest) in columns.clone().zip(&mut self.nearest[y * window.width + columns.start..]) {
                let offset = (grid.point_in(window, x, y) - from.point).as_vec2();
                let share = offset.dot(per_run).clamp(0.0, 1.0);
                let outside_m =
                    (offset - share * run).length() - (from.channel.half_width_m + share * widening_m);
                if outside_m < nearest.1.min(reach_m) {
                    *nearest = (number, outside_m);
                }
            }
        }
    }

    /// Each point that a river reaches, by its index in the window.
    pub fn iter(&self) -> impl Iterator<Item = (usize, Section)> {
        self.nearest.iter().enumerate().filter(|(_, nearest)| nearest.0 != NONE).map(
            |(index, &(piece, outside_m))| {
                let [from, to] = self.pieces[piece as usize];
                let point =
                    self.grid.point_in(self.window, index % self.window.width, index / self.window.width);
                let channel =
                    from.channel.toward(to.channel, nearest_share(point, [from.point, to.point]) as f32);
                let (heading, run_m) = (to.point - from.point).as_vec2().normalize_and_length();
                let slope = (from.channel.level_m - to.channel.level_m) / run_m.max(1e-3);
                (index, Section { outside_m, channel, heading, slope })
            },
        )
    }
}

impl Section {
    /// How strongly the river holds the ground: 1 to the top of its bank, and 0 at the end of its reach.
    pub fn hold(&self, cell_m: f32) -> f32 {
        let half_width_m = self.channel.half_width_m;
        1.0 - self.outside_m.smoothstep(bank_width_m(half_width_m, cell_m), reach_m(half_width_m, cell_m))
    }

    /// A height, graded so that the river neither cuts through a hill nor runs along an embankment.
    pub fn graded_m(&self, height_m: f32, cell_m: f32) -> f32 {
        let (top_m, beyond_m) =
            (self.channel.level_m + self.channel.bank_m, (self.outside_m - 0.5 * cell_m).max(0.0));
        let least_m = top_m - 0.6 * self.channel.bank_m - self.slope * beyond_m;
        let most_m = top_m + WALL_SLOPE * beyond_m * (1.0 + beyond_m / cell_m);
        height_m.lerp(height_m.max(least_m).min(most_m), self.hold(cell_m))
    }

    /// A graded height with the channel cut into it. A channel narrower than the cells is as much shallower as it is
    /// made wider, so that an unbroken line of cells lies under its water.
    pub fn cut_m(&self, height_m: f32, cell_m: f32) -> f32 {
        let Channel { level_m, half_width_m, depth_m, .. } = self.channel;
        let cut_half_m = half_width_m.max(0.72 * cell_m);
        let across = (self.outside_m + half_width_m) / cut_half_m;
        if across < 1.0 {
            return level_m - depth_m * half_width_m / cut_half_m * (1.0 - across * across);
        }
        let up_bank = ((across - 1.0) * cut_half_m / bank_width_m(half_width_m, 0.5 * cell_m)).min(1.0);
        level_m.lerp(height_m, up_bank * (2.0 - up_bank))
    }

    /// How far up the bank the point lies: 0 at the water, and 1 at the top.
    pub fn up_bank(&self) -> f32 {
        self.outside_m / bank_width_m(self.channel.half_width_m, 0.0)
    }
}
