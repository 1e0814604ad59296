//! From the region's channels to creeks on tiles. Ranking and the board both use this one tracer.
//!
//! Mapping each channel cell to its tile would leave zig-zags, stubs and two-tile cycles. Instead each
//! stem is walked downstream, largest first, with its bends cut, until it meets a creek already traced
//! or leaves the board. A walk only ever joins older tiles, so the result is a forest.

use std::collections::BinaryHeap;

use glam::DVec2;

use super::Creek;
use super::window::View;
use crate::erosion::flow::STEPS;
use crate::hex::Tile;

type Cell = (usize, usize);

struct Tracer<'a> {
    view: &'a View<'a>,
    /// The fewest cells that drain through a creek.
    threshold: u32,
    /// Wide enough to hold both ends of every link between cells that crosses the board.
    bounds: [DVec2; 2],
    /// Creek tiles, each after the one that it flows to.
    creeks: Vec<Creek>,
    /// For each tile, its place in `creeks`.
    places: Vec<Option<u32>>,
}

/// The creeks in a window.
pub(super) fn trace(view: &View, creek_ha: f64) -> Vec<Creek> {
    let region = view.region;
    let mut tracer = Tracer {
        view,
        threshold: ((creek_ha * 1e4 / (region.cell_m * region.cell_m)).ceil() as u32).max(1),
        bounds: view.grown_bounds(1.5),
        creeks: Vec::new(),
        places: vec![None; view.grid.tile_count()],
    };
    let mut mouths = tracer.mouths();
    while let Some((_, mouth)) = mouths.pop() {
        let head = tracer.climb(mouth, &mut mouths);
        tracer.descend(head, mouth);
    }
    tracer.add_up_flows();
    tracer.creeks
}

impl Tracer<'_> {
    fn holds(&self, cell: Cell) -> bool {
        let position = self.view.position(cell);
        position.cmpge(self.bounds[0]).all() && position.cmple(self.bounds[1]).all()
    }

    fn receiver(&self, (x, y): Cell) -> Option<Cell> {
        self.view.region.receiver(x, y).filter(|&next| self.holds(next))
    }

    fn place(&self, tile: Tile) -> Option<usize> {
        self.places[self.view.grid.index(tile)?].map(|place| place as usize)
    }

    /// The channel cells where water leaves the window, with their areas.
    fn mouths(&self) -> BinaryHeap<(u32, Cell)> {
        let mut mouths = BinaryHeap::new();
        for (y, columns) in self.view.rows(self.bounds) {
            for (x, &area) in columns.clone().zip(&self.view.region.areas.row(y)[columns]) {
                if area >= self.threshold && self.receiver((x, y)).is_none() {
                    mouths.push((area, (x, y)));
                }
            }
        }
        mouths
    }

    /// Follows the largest branch up to its head, and notes the mouths of the other branches.
    fn climb(&self, mut cell: Cell, mouths: &mut BinaryHeap<(u32, Cell)>) -> Cell {
        let region = self.view.region;
        loop {
            let mut largest: Option<(u32, Cell)> = None;
            for (dx, dy) in STEPS {
                let (x, y) = (cell.0 as isize + dx, cell.1 as isize + dy);
                let Some(&area) = region.areas.get(x, y).filter(|&&area| area >= self.threshold) else {
                    continue;
                };
                let donor = (x as usize, y as usize);
                if region.receiver(donor.0, donor.1) == Some(cell) && self.holds(donor) {
                    let branch = Some((area, donor));
                    mouths.extend(largest.min(branch));
                    largest = largest.max(branch);
                }
            }
            let Some((_, donor)) = largest else { return cell };
            cell = donor;
        }
    }

    /// Lays the stem from `head` to `mouth` on tiles, and goes on below it until it joins or leaves.
    fn descend(&mut self, head: Cell, mouth: Cell) {
        let (view, region) = (self.view, self.view.region);
        let stem_ha = region.area_m2(mouth.0, mouth.1) / 1e4;
        // Steps of half an edge never skip a tile.
        let steps = (3.0 * region.cell_m / view.edge_m).ceil();
        let mut run: Vec<(Tile, f64)> = Vec::new();
        let mut next = Some(head);
        while let Some(cell) = next {
            next = self.receiver(cell);
            let area_ha = region.area_m2(cell.0, cell.1) / 1e4;
            if area_ha > stem_ha && run.is_empty() {
                return;
            }
            let (from, to) = (view.position(cell), view.position(next.unwrap_or(cell)));
            for step in 0..steps as u32 {
                let tile = Tile::at(from.lerp(to, f64::from(step) / steps));
                if view.grid.index(tile).is_none() {
                    self.commit(&mut run, None);
                    continue;
                }
                extend(&mut run, tile, area_ha.min(stem_ha));
                if self.place(tile).is_some() {
                    run.pop();
                    return self.commit(&mut run, Some(tile));
                }
            }
        }
        self.commit(&mut run, None);
    }

    /// Makes a run of tiles a creek, unless it is a stub, and empties it.
    fn commit(&mut self, run: &mut Vec<(Tile, f64)>, mut downstream: Option<Tile>) {
        // A branch that runs beside the creek that it joins flows in where it first touches it.
        while let (Some(joined), [.., (before, _), _]) = (downstream, &run[..]) {
            let mut beside = joined.neighbours().into_iter().chain([joined]);
            let touched = beside.rfind(|&tile| tile.distance(*before) == 1 && self.place(tile).is_some());
            let Some(touched) = touched else { break };
            downstream = Some(touched);
            run.pop();
        }
        // It also skips a tile where the flow would double back past it.
        if let Some(&(last, _)) = run.last() {
            let below = |&tile: &Tile| {
                self.creeks[self.place(tile)?].downstream.filter(|next| next.distance(last) == 1)
            };
            downstream = std::iter::successors(downstream, below).last();
        }
        if run.len() > 1 {
            for &(tile, area_ha) in run.iter().rev() {
                let index = self.view.grid.index(tile).expect("runs stay on the grid");
                self.places[index] = Some(self.creeks.len() as u32);
                self.creeks.push(Creek { tile, downstream, area_ha });
                downstream = Some(tile);
            }
        }
        run.clear();
    }

    /// Raises each tile's flow to at least the sum of what flows into it.
    fn add_up_flows(&mut self) {
        let mut inflows_ha = vec![0.0; self.creeks.len()];
        for place in (0..self.creeks.len()).rev() {
            let creek = &mut self.creeks[place];
            creek.area_ha = creek.area_ha.max(inflows_ha[place]);
            let Creek { downstream, area_ha, .. } = *creek;
            if let Some(below) = downstream.and_then(|next| self.place(next)) {
                inflows_ha[below] += area_ha;
            }
        }
    }
}

/// Adds a tile to a run straight after the earliest tile that it touches, which cuts bends and rings.
fn extend(run: &mut Vec<(Tile, f64)>, tile: Tile, area_ha: f64) {
    if run.last().is_some_and(|&(last, _)| last == tile) {
        return;
    }
    // A run moves one hex a step, so from a tile n hexes away the next n − 2 cannot touch either.
    let mut place = 0;
    while let Some(&(earlier, _)) = run.get(place) {
        match earlier.distance(tile) as usize {
            hexes @ (0 | 1) => {
                run.truncate(place + hexes);
                break;
            }
            hexes => place += hexes - 1,
        }
    }
    run.push((tile, area_ha));
}
