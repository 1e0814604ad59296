//! The ground of the corridor, pens and causeway: the dry land, pressed flatter if it is too steep.
//!
//! Pressing scales every slope by one factor, so the limit is met in one step. It pulls toward a dry
//! height, so the bed stays dry, and what was level stays level.

use glam::FloatExt;

use super::Sketch;
use crate::Raster;

/// The share of `stage.max_slope` that the corridor's ground may use.
const SLOPE_SHARE: f64 = 0.9;

/// Route units over which the set ground eases into what lies beside it.
const BANK_WIDTH: f64 = 3.5;

pub struct Bed {
    /// A cell's index, its height, and how much of that height it takes: all, except on the banks.
    cells: Vec<(usize, f64, f64)>,
}

impl Bed {
    pub fn new(sketch: &Sketch, land: &Raster<f64>) -> Self {
        let (side, clearance, land) = (sketch.route.cells, sketch.clearance.cells(), land.cells());
        let bank_m = BANK_WIDTH * sketch.route.unit_m;
        let near: Vec<_> = (0..land.len()).filter(|&cell| f64::from(clearance[cell]) < bank_m).collect();

        let (mut steepest_squared, mut lowest, mut highest) = (0.0f64, f64::MAX, f64::MIN);
        for &cell in &near {
            let square = [cell, cell + 1, cell + side, cell + side + 1];
            if square.iter().all(|&corner| clearance.get(corner) == Some(&0.0)) {
                let [nw, ne, sw, se] = square.map(|corner| land[corner]);
                let east = (ne - nw).abs().max((se - sw).abs());
                let south = (sw - nw).abs().max((se - ne).abs());
                steepest_squared = steepest_squared.max(east * east + south * south);
                (lowest, highest) = (lowest.min(nw), highest.max(nw));
            }
        }
        let allowed_m = SLOPE_SHARE * sketch.knobs.max_slope * sketch.route.cell_m;
        let press = (allowed_m / steepest_squared.sqrt()).min(1.0);
        let pivot = if sketch.plan.coast { sketch.knobs.ford_height_m } else { lowest.midpoint(highest) };
        let cell = |cell: usize| {
            let share = 1.0 - f64::from(clearance[cell]).smoothstep(0.0, bank_m);
            (cell, pivot + (land[cell] - pivot) * press, share)
        };
        Self { cells: near.into_iter().map(cell).collect() }
    }

    /// Sets the ground, whatever water and weather have made of it.
    pub fn set(&self, heights: &mut Raster<f64>) {
        let heights = heights.cells_mut();
        for &(cell, height, share) in &self.cells {
            heights[cell] = heights[cell].lerp(height, share);
        }
    }
}
