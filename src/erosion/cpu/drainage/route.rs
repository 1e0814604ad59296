//! Routing: each cell drains to its steepest neighbour (D8), or with wander to the steepest by its own weights.
//!
//! One look at the ground before the flood finds the few cells that may be dammed or may change receiver.
//! Only their blocks, and those that the flood then touches, are routed after it.

use std::ops::Range;

use multiversion::multiversion;

use super::flood_cells::DRY;
use crate::erosion::cpu::cells::Cells;
use crate::erosion::cpu::grid::{BLOCK, Grid, direction, erodes, step};
use crate::erosion::cpu::marks::{CHUNK, Marks, mark};
use crate::erosion::flow::{DIRECTION_MASK, FIRST_DIAGONAL, OUTLET};
use crate::erosion::routing::{DROP_SHIFT, FULL_WEIGHTS, OPEN_SLOPE, Routing, wander_digits};
use crate::erosion::units::DIAGONAL;
use crate::fixed::scale;

/// A cell that changed receiver, above its new direction.
#[derive(Clone, Copy)]
pub struct Reroute(u32);

impl Reroute {
    fn new(place: u32, direction: u8) -> Self {
        Self(place << DIRECTION_MASK.count_ones() | u32::from(direction))
    }

    /// The cell, counted from the start of its band.
    pub fn place(self) -> u32 {
        self.0 >> DIRECTION_MASK.count_ones()
    }
}

/// Gives a band's flow bytes their new directions.
pub fn redirect(flow: &mut [u8], reroutes: &[Reroute]) {
    for reroute in reroutes {
        let flow = &mut flow[reroute.place() as usize];
        *flow = *flow & !(DIRECTION_MASK as u8) | direction(reroute.0 as u8);
    }
}

/// Notes that a cell's block must be routed again, in an array of a mark a block.
#[inline(always)]
pub fn note_stale(stale: &mut [u8], cell: usize) {
    stale[cell / BLOCK] = mark(true);
}

/// The rise to a cell's steepest neighbour, and its direction.
#[inline(always)]
fn steepest(around: &[&[i32]; 8], here: i32, i: usize) -> (i32, u32) {
    let lowest = |from: usize| {
        let lower = |a: (i32, u32), b: (i32, u32)| if b.0 < a.0 { b } else { a };
        let at = |d: usize| (around[from + d][i], (from + d) as u32);
        let (height, direction) = lower(lower(at(0), at(1)), lower(at(2), at(3)));
        (height.wrapping_sub(here), direction)
    };
    let (side, diagonal) = (lowest(0), lowest(FIRST_DIAGONAL.into()));
    // The product rounds down, so this is exactly "the drop over √2 is the greater".
    if scale(diagonal.0, DIAGONAL) < side.0 { diagonal } else { side }
}

/// The rise to a cell's receiver, and its direction. `bits` fix its wander weights.
#[inline(always)]
fn wandering(around: &[&[i32]; 8], here: i32, i: usize, bits: u16, losses: [u32; 2]) -> (i32, u32) {
    let (digits, mut best, mut lower) = (wander_digits(bits), (0, 0, 0), 0);
    for (direction, neighbours) in (0..).zip(around) {
        let kind = usize::from(direction >= FIRST_DIAGONAL.into());
        let weight = FULL_WEIGHTS[kind] - (((digits >> (4 * direction) & 0xf) * losses[kind]) >> 4);
        let drop = here.wrapping_sub(neighbours[i]);
        let pull = (drop >> DROP_SHIFT).wrapping_mul(weight as i32);
        best = if pull > best.0 { (pull, drop, direction) } else { best };
        lower += u32::from(drop > 0);
    }
    let steepest = steepest(around, here, i);
    if (lower >= OPEN_SLOPE) & (best.0 > 0) { (best.1.wrapping_neg(), best.2) } else { steepest }
}

/// What routing reads besides the surface. `Bits` holds each cell's wander bits, or nothing without wander.
#[derive(Clone, Copy)]
pub struct Router<Bits> {
    losses: [u32; 2],
    bits: Bits,
}

impl Router<Cells<u16>> {
    pub fn new(grid: &Grid, routing: Routing) -> Self {
        let bits = routing.wanders().then(|| grid.pad(0, |x, y| routing.wander_bits(x, y)));
        Self { losses: routing.wander, bits: bits.unwrap_or_default() }
    }

    pub fn borrow(&self) -> Router<&[u16]> {
        Router { losses: self.losses, bits: &self.bits }
    }
}

impl Router<&[u16]> {
    /// The router of the cells from index `first` on.
    pub fn shifted(self, first: usize) -> Self {
        Self { bits: self.bits.get(first..).unwrap_or_default(), ..self }
    }

    /// Lists the cells that would change receiver, or stand less than a step above their receivers.
    /// Given the `beds` of lakes, it lists those that no longer meet the flood equation in place of the latter.
    pub fn find_outdated(
        self,
        grid: &Grid,
        (surface, beds): (&[i32], Option<&[i32]>),
        flow: &[u8],
        cells: Range<usize>,
    ) -> Vec<u32> {
        // Tested inside the loop, either choice would double its time.
        let find = match (self.bits.is_empty(), beds.is_some()) {
            (true, false) => find_outdated::<false, false>,
            (true, true) => find_outdated::<false, true>,
            (false, false) => find_outdated::<true, false>,
            (false, true) => find_outdated::<true, true>,
        };
        find(self, grid, (surface, beds.unwrap_or_default()), flow, cells)
    }

    /// Routes the stale blocks among some cells of a band, clears their marks, and lists the cells that
    /// change receiver. The band begins at the index that comes with the surface.
    pub fn route_stale(
        self,
        grid: &Grid,
        surface: (&[i32], usize),
        flow: &[u8],
        stale: &mut [u8],
        within: Range<usize>,
        reroutes: &mut Vec<Reroute>,
    ) {
        let route = if self.bits.is_empty() { route_stale::<false> } else { route_stale::<true> };
        route(self, grid, surface, flow, stale, within, reroutes);
    }
}

#[multiversion(targets = "simd")]
fn find_outdated<const WANDERS: bool, const LAKES: bool>(
    router: Router<&[u16]>,
    grid: &Grid,
    (surface, beds): (&[i32], &[i32]),
    flow: &[u8],
    cells: Range<usize>,
) -> Vec<u32> {
    let (mut marks, mut outdated) = (Marks::NONE, Vec::with_capacity(cells.len() / 64));
    for first in cells.clone().step_by(CHUNK) {
        let len = CHUNK.min(cells.end - first);
        let (around, here) = (grid.around(surface, first, len), &surface[first..][..len]);
        let flow = &flow[first..][..len];
        let bits = if WANDERS { &router.bits[first..][..len] } else { &[] };
        for i in 0..len {
            let (rise, heading) = if WANDERS {
                wandering(&around, here[i], i, bits[i], router.losses)
            } else {
                steepest(&around, here[i], i)
            };
            let old = u32::from(direction(flow[i]));
            let is_dammed = !LAKES & (rise > -step(flow[i]));
            marks[i] = mark((old < OUTLET.into()) & ((heading != old) | is_dammed));
        }
        if LAKES {
            let beds = &beds[first..][..len];
            for i in 0..len {
                let lowest = around.iter().fold(i32::MAX, |lowest, neighbours| lowest.min(neighbours[i]));
                let enough = lowest + step(flow[i]);
                marks[i] |=
                    mark(erodes(flow[i]) & ((here[i] < enough) | ((beds[i] != DRY) & (here[i] > enough))));
            }
        }
        outdated.extend(marks.list(len, first));
    }
    outdated
}

#[multiversion(targets = "simd")]
fn route_stale<const WANDERS: bool>(
    router: Router<&[u16]>,
    grid: &Grid,
    (surface, first): (&[i32], usize),
    flow: &[u8],
    stale: &mut [u8],
    within: Range<usize>,
    reroutes: &mut Vec<Reroute>,
) {
    let (mut blocks, mut listed) = (Vec::with_capacity(CHUNK), Marks::NONE);
    let first_block = within.start / BLOCK;
    for (stale, offset) in
        stale[first_block..within.end / BLOCK].chunks_mut(CHUNK).zip((first_block..).step_by(CHUNK))
    {
        listed[..stale.len()].copy_from_slice(stale);
        stale.fill(mark(false));
        blocks.extend(listed.list(stale.len(), offset));
    }
    let mut routed = [0; CHUNK];
    for blocks in blocks.chunks(CHUNK / BLOCK) {
        let results = routed.as_chunks_mut::<BLOCK>().0.iter_mut().zip(listed.as_chunks_mut::<BLOCK>().0);
        for (&block, (routed, marks)) in blocks.iter().zip(results) {
            let place = block as usize * BLOCK;
            let (around, here) =
                (grid.around(surface, first + place, BLOCK), &surface[first + place..][..BLOCK]);
            let flow = &flow[place..][..BLOCK];
            let bits = if WANDERS { &router.bits[place..][..BLOCK] } else { &[] };
            for i in 0..BLOCK {
                let (_, heading) = if WANDERS {
                    wandering(&around, here[i], i, bits[i], router.losses)
                } else {
                    steepest(&around, here[i], i)
                };
                routed[i] = heading as u8;
                marks[i] = mark(erodes(flow[i]) & (routed[i] != direction(flow[i])));
            }
        }
        reroutes.extend(listed.list(blocks.len() * BLOCK, 0).map(|i| {
            let (block, lane) = (blocks[i as usize / BLOCK], i % BLOCK as u32);
            Reroute::new(block * BLOCK as u32 + lane, routed[i as usize])
        }));
    }
}
