//! Route coordinates, and the dimensions that the knobs set.
//!
//! A stage is designed as (along, lateral) from the map's centre, in units of 1/128 of the map's
//! side: metres, at the default size. Along points from the start pen to the goal.

use glam::DVec2;

use super::Plan;
use crate::error::{Result, refuse};
use crate::settings;

/// Route units from the map's centre to the middle of an edge.
pub const HALF_MAP: f64 = 64.0;

/// No pen's centre and no bend of the corridor lies more route units than this from the centre.
pub const HALF_ROUTE: f64 = 48.0;

/// Cells of safe ground beyond the corridor and pens. A position rounded to a cell, and that
/// cell's slope taken from its neighbours, still meet only safe ground.
const GRID_MARGIN: f64 = 3.0;

/// How much further a pen's fence stands from its centre than the corridor's edge does.
const PEN_ROOM_M: f64 = 2.5;

/// Where the route lies on the map, and how wide it is.
pub struct Route {
    /// Cells on a side of the map.
    pub cells: usize,
    pub cell_m: f64,
    /// Metres in a route unit.
    pub unit_m: f64,
    pub corridor_width_m: f64,
    pub pen_radius_m: f64,
    /// [`GRID_MARGIN`] in metres.
    pub margin_m: f64,
    centre: DVec2,
    /// One route unit along, in metres on the map.
    forward: DVec2,
    /// One metre east, in route units.
    east: DVec2,
}

impl Route {
    pub fn new(plan: &Plan, knobs: &settings::Stage) -> Result<Self> {
        let unit_m = knobs.size_m / (2.0 * HALF_MAP);
        let corridor_width_m = knobs.flock_width + 2.0 * knobs.verge_m;
        let (pen_radius_m, margin_m) = (corridor_width_m / 2.0 + PEN_ROOM_M, GRID_MARGIN * knobs.cell);
        let least_size_m = (pen_radius_m + margin_m) * 2.0 * HALF_MAP / (HALF_MAP - HALF_ROUTE);
        if knobs.size_m < least_size_m {
            refuse!(
                "with stage.flock_width {}, stage.verge_m {} and stage.cell {}, the pens do not fit on the \
                 map: lower one of them, or raise stage.size_m from {} to at least {}",
                knobs.flock_width,
                knobs.verge_m,
                knobs.cell,
                knobs.size_m,
                least_size_m.ceil()
            );
        }
        let steps = (knobs.size_m / knobs.cell).ceil();
        let heading = DVec2::from_angle((plan.direction_deg - 90.0).to_radians());
        Ok(Self {
            cells: steps as usize + 1,
            cell_m: knobs.cell,
            unit_m,
            corridor_width_m,
            pen_radius_m,
            margin_m,
            centre: DVec2::splat(steps * knobs.cell / 2.0),
            forward: heading * unit_m,
            east: DVec2::new(heading.x, -heading.y) / unit_m,
        })
    }

    /// Metres on the map, of route coordinates.
    pub fn to_map(&self, at: DVec2) -> DVec2 {
        self.centre + self.forward.rotate(at)
    }

    /// The route coordinates of a cell.
    #[inline]
    pub fn at_cell(&self, x: usize, y: usize) -> DVec2 {
        self.east.rotate(self.cell_on_map(x, y) - self.centre)
    }

    /// Metres on the map, of a cell.
    #[inline]
    pub fn cell_on_map(&self, x: usize, y: usize) -> DVec2 {
        DVec2::new(f64::from(x as u32), f64::from(y as u32)) * self.cell_m
    }

    /// The cell nearest to a position in metres, or `None` off the map.
    pub fn cell_at(&self, on_map: DVec2) -> Option<(usize, usize)> {
        let cell = on_map / self.cell_m + 0.5;
        let inside = on_map.min_element() >= 0.0 && on_map.max_element() <= 2.0 * self.centre.x;
        inside.then_some((cell.x as usize, cell.y as usize))
    }

    /// The columns and rows within `reach_m` of the box between two positions in metres.
    pub fn cells_near(&self, a: DVec2, b: DVec2, reach_m: f64) -> [std::ops::Range<usize>; 2] {
        let (first, last) = ((a.min(b) - reach_m) / self.cell_m, (a.max(b) + reach_m) / self.cell_m);
        [0, 1].map(|axis| (first[axis] as usize).min(self.cells)..(last[axis] as usize + 1).min(self.cells))
    }
}
