//! Drainage on the CPU: the flood, routing, and the upstream sum of any weight.
//!
//! Little changes between passes, so the flood starts from the last pass's drainage tree, and only
//! the cells that change receiver move any of the sum.

mod accumulate;
mod carry;
mod flood;
mod flood_cells;
mod flood_tiles;
mod link;
mod meet;
mod route;
mod torus;

use std::iter::repeat_with;

pub use self::flood::{BandFlood, Unchanged};
pub use self::flood_cells::DRY;
use self::flood_cells::Rising;
pub use self::link::Link;
use self::meet::Moves;
use self::route::{Reroute, Router};
use self::torus::Torus;
use super::cells::Cells;
use super::clock::Clock;
use super::grid::{BLOCK, Grid, erodes};
use super::marks::mark;
use crate::erosion::Model;
use crate::erosion::flow::OUTSIDE;
use crate::erosion::routing::Routing;
use crate::erosion::stages::{ACCUMULATE, FLOOD};

pub struct Drainage {
    grid: Grid,
    pub routing: Routing,
    /// The flooded heights. Where depressions fill, they are the ground too.
    pub surface: Cells<i32>,
    /// No cell of the surface is above this.
    pub ceiling: i32,
    /// The ground under each cell that the last flood raised, or [`DRY`].
    pub beds: Cells<i32>,
    /// Whether more beds are wet than `bands` and `seams` list.
    beds_unlisted: bool,
    /// Each cell's direction and flood step: see [`grid`](super::grid).
    pub flow: Cells<u8>,
    pub links: Cells<Link>,
    router: Router<Cells<u16>>,
    /// A mark for each block that must be routed again.
    stale: Vec<u8>,
    bands: Vec<Band>,
    seams: Rising,
    /// One for each stripe.
    moves: Vec<Moves>,
    /// Whether a cell that erodes lies on the border.
    pub walled: bool,
    /// Whether `flow` is a tree that drains to the present outlets, from which the bands can begin a flood.
    pub routed: bool,
    pub torus: Torus,
}

/// What the start of a flood leaves in a band. Its alignment keeps threads off each other's cache lines.
#[derive(Default)]
#[repr(align(128))]
struct Band {
    rising: Rising,
    /// The changes of receiver on the band's own water. The rest of the flood may undo some.
    reroutes: Vec<Reroute>,
}

impl Drainage {
    /// Drainage in which no cell is routed yet.
    pub fn new(grid: Grid, model: &Model, surface: Cells<i32>) -> Self {
        let (routing, (width, height)) = (model.routing, model.size());
        let border = (0..width).flat_map(|x| [(x, 0), (x, height - 1)]);
        let mut border = border.chain((0..height).flat_map(|y| [(0, y), (width - 1, y)]));
        let mut drainage = Self {
            grid,
            routing,
            surface,
            ceiling: i32::MAX,
            beds: Cells::zeroed(grid.len()),
            beds_unlisted: false,
            flow: grid.pad(OUTSIDE, |x, y| model.roles[(x, y)] | routing.step_and_crag(x, y) as u8),
            links: grid
                .pad(Link::alone(0, OUTSIDE), |x, y| Link::alone(model.weight(x, y), model.roles[(x, y)])),
            router: Router::new(&grid, routing),
            stale: vec![mark(false); grid.len() / BLOCK],
            bands: repeat_with(Band::default).take(grid.band_count()).collect(),
            seams: Rising::default(),
            moves: repeat_with(Moves::default).take(grid.threads).collect(),
            walled: border.any(|cell| erodes(model.roles[cell])),
            routed: false,
            torus: Torus::new(&grid),
        };
        drainage.dry_everywhere();
        drainage
    }

    /// Ends the flood, which each band has begun if there is a tree, and then routes and sums. It does
    /// neither, and says so, if the surface is out of the range of heights.
    pub fn finish(&mut self, weights: &[i32], clock: &mut Clock) -> bool {
        if self.grid.wraps() {
            self.flood_torus();
        } else if self.routed {
            self.finish_flood();
        } else {
            self.flood_from_outlets();
        }
        let in_range = self.is_in_range();
        clock.lap(FLOOD);
        if in_range && self.grid.wraps() {
            self.route_torus(weights);
            clock.lap(ACCUMULATE);
        } else if in_range {
            self.route_and_accumulate(weights, clock);
            self.routed = true;
        }
        in_range
    }
}
