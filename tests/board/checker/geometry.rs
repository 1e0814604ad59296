//! The checker's own hexes, heights and pace.

use glam::DVec2;
use quell::pipeline::board::Board;

/// Axial coordinates.
pub type Hex = (i32, i32);
/// Two neighbouring hexes, in order.
pub type Side = [Hex; 2];
/// The sum of the three hexes that meet there.
pub type Corner = (i32, i32);

const AROUND: [Hex; 6] = [(0, -1), (-1, 0), (-1, 1), (0, 1), (1, 0), (1, -1)];

pub fn distance(a: Hex, b: Hex) -> i32 {
    let (dq, dr) = (a.0 - b.0, a.1 - b.1);
    dq.abs().max(dr.abs()).max((dq + dr).abs())
}

pub fn side(a: Hex, b: Hex) -> Side {
    [a.min(b), a.max(b)]
}

fn neighbours((q, r): Hex) -> [Hex; 6] {
    AROUND.map(|(dq, dr)| (q + dq, r + dr))
}

pub fn sides(tile: Hex) -> [Side; 6] {
    neighbours(tile).map(|other| side(tile, other))
}

pub fn corners(tile: Hex) -> [Corner; 6] {
    let near = neighbours(tile);
    std::array::from_fn(|i| {
        (tile.0 + near[i].0 + near[(i + 1) % 6].0, tile.1 + near[i].1 + near[(i + 1) % 6].1)
    })
}

pub fn ends([a, b]: Side) -> [Corner; 2] {
    let mut shared = neighbours(a).into_iter().filter(|&third| distance(third, b) == 1);
    [(); 2].map(|()| {
        shared.next().map(|c| (a.0 + b.0 + c.0, a.1 + b.1 + c.1)).expect("the hexes are neighbours")
    })
}

/// Tobler's time over an even slope, averaged over both directions.
pub fn minutes(run_m: f64, rise_m: f64) -> f64 {
    let one_way = |slope: f64| run_m / 100.0 * (3.5 * (slope + 0.05).abs()).exp();
    (one_way(rise_m / run_m) + one_way(-rise_m / run_m)) / 2.0
}

pub struct Terrain<'a> {
    board: &'a Board,
    pub edge_m: f64,
}

impl<'a> Terrain<'a> {
    pub fn new(board: &'a Board) -> Self {
        Self { board, edge_m: board.settings().board.edge_m }
    }

    pub fn playable(&self) -> impl Iterator<Item = Hex> {
        let knobs = &self.board.settings().board;
        (0..knobs.columns as i32).flat_map(|q| (0..knobs.rows as i32).map(move |row| (q, row - q / 2)))
    }

    pub fn is_playable(&self, (q, r): Hex) -> bool {
        let knobs = &self.board.settings().board;
        (0..knobs.columns as i32).contains(&q) && (0..knobs.rows as i32).contains(&(r + q / 2))
    }

    pub fn centre(&self, (q, r): Hex) -> DVec2 {
        DVec2::new(1.5 * f64::from(q), 3f64.sqrt() / 2.0 * f64::from(2 * r + q)) * self.edge_m
    }

    /// Cubic convolution over the raster.
    pub fn height_m(&self, point: DVec2) -> f64 {
        let kernel = |x: f64| match x.abs() {
            x if x < 1.0 => 1.5 * x.powi(3) - 2.5 * x * x + 1.0,
            x => -0.5 * x.powi(3) + 2.5 * x * x - 4.0 * x + 2.0,
        };
        let margin = f64::from(self.board.settings().board.margin);
        let at = 2.0 * (point / self.edge_m + DVec2::new(1.5 * margin + 1.0, 3f64.sqrt() * (margin + 0.5)));
        let taps = |at: f64| (-1..3).map(move |step| at.floor() + f64::from(step));
        let cell = |x: f64, y: f64| f64::from(*self.board.ground.heights().clamped(x as isize, y as isize));
        let row = |y: f64| taps(at.x).map(|x| cell(x, y) * kernel(x - at.x)).sum::<f64>();
        taps(at.y).map(|y| row(y) * kernel(y - at.y)).sum::<f64>() / 65_536.0
    }

    pub fn side_minutes(&self, ends: [Corner; 2]) -> f64 {
        let [a, b] = ends.map(|corner| self.height_m(self.centre(corner) / 3.0));
        minutes(self.edge_m * 3f64.sqrt() / 2.0, a - b)
    }
}
