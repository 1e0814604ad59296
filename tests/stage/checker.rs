//! Whether a flock can cross a stage, judged from what `stage.json` and `height.tif` promise alone.
//! It knows nothing of the corridor.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec2, dvec2};
use quell::stage::{Stage, WATER_LEVEL_M};
use quell::{Raster, fixed};

/// What a game is given.
#[derive(Clone)]
pub struct Field {
    pub heights: Raster<f64>,
    pub cell: f64,
    pub flock_width: f64,
    pub max_slope: f64,
    pub start: DVec2,
    pub goal: DVec2,
    /// Each obstacle's centre and radius.
    pub obstacles: Vec<(DVec2, f64)>,
}

impl Field {
    pub fn of(stage: &Stage) -> Self {
        Self {
            heights: stage.heights.map(|&height| fixed::to_metres(height)),
            cell: stage.cell_m(),
            flock_width: stage.settings.stage.flock_width,
            max_slope: stage.settings.stage.max_slope,
            start: stage.start.into(),
            goal: stage.goal.into(),
            obstacles: stage.obstacles.iter().map(|obstacle| (obstacle.at.into(), obstacle.radius)).collect(),
        }
    }

    /// Whether the disc can slide from pen to pen by any way.
    pub fn can_be_crossed(&self) -> bool {
        let mut open = self.standing_room();
        let mut waiting = vec![self.cell_at(self.start)];
        while let Some((x, y)) = waiting.pop() {
            if std::mem::take(&mut open[(x, y)]) {
                if (x, y) == self.cell_at(self.goal) {
                    return true;
                }
                waiting.extend([(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]);
            }
        }
        false
    }

    /// Whether the disc can slide along the straight line from pen to pen.
    pub fn can_be_crossed_straight(&self) -> bool {
        let open = self.standing_room();
        let steps = (self.start.distance(self.goal) / self.cell) as u32;
        (0..=steps)
            .all(|step| open[self.cell_at(self.start.lerp(self.goal, f64::from(step) / f64::from(steps)))])
    }

    /// The steepest slope of the ground between four cells, from the north-west one.
    pub fn slope(&self, x: usize, y: usize) -> f64 {
        let [nw, ne, sw, se] =
            [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|cell| self.heights[cell]);
        dvec2((ne - nw).abs().max((se - sw).abs()), (sw - nw).abs().max((se - ne).abs())).length() / self.cell
    }

    /// Calls `visit` with each cell within a radius of a position.
    pub fn around(&self, centre: DVec2, radius: f64, mut visit: impl FnMut((usize, usize))) {
        let (first, last) = ((centre - radius) / self.cell, (centre + radius) / self.cell);
        for y in first.y as usize..=(last.y as usize).min(self.heights.height() - 1) {
            for x in first.x as usize..=(last.x as usize).min(self.heights.width() - 1) {
                if (dvec2(x as f64, y as f64) * self.cell).distance_squared(centre) <= radius * radius {
                    visit((x, y));
                }
            }
        }
    }

    fn cell_at(&self, at: DVec2) -> (usize, usize) {
        let cell = (at / self.cell).round();
        (cell.x as usize, cell.y as usize)
    }

    /// The cells that the disc can be centred on. It is grown by half a cell's diagonal, so that it
    /// also fits at every position between two such cells.
    fn standing_room(&self) -> Raster<bool> {
        let (width, height) = self.heights.size();
        let radius = self.flock_width / 2.0 + self.cell * FRAC_1_SQRT_2;

        // A cell is bad if it is on the map's edge, or a corner of ground that is wet or too steep.
        let mut bad =
            Raster::from_fn(width, height, |x, y| x == 0 || y == 0 || x == width - 1 || y == height - 1);
        for y in 0..height - 1 {
            for x in 0..width - 1 {
                let corners = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)];
                if self.slope(x, y) > self.max_slope
                    || corners.iter().any(|&cell| self.heights[cell] <= WATER_LEVEL_M)
                {
                    corners.into_iter().for_each(|cell| bad[cell] = true);
                }
            }
        }

        // Each run of bad cells in a row shuts a span of each row near it.
        let mut open = Raster::filled(width, height, true);
        let reach = radius / self.cell;
        for y in 0..height {
            let mut first = 0;
            for run in bad.row(y).chunk_by(|a, b| a == b) {
                for row in
                    (y.saturating_sub(reach as usize)..height.min(y + reach as usize + 1)).filter(|_| run[0])
                {
                    let half = (reach * reach - (row.abs_diff(y) as f64).powi(2)).sqrt() as usize;
                    open.cells_mut()[row * width..]
                        [first.max(half) - half..width.min(first + run.len() + half)]
                        .fill(false);
                }
                first += run.len();
            }
        }
        for &(centre, own_radius) in &self.obstacles {
            self.around(centre, own_radius + radius, |cell| open[cell] = false);
        }
        open
    }
}
