//! A region's channels as smooth lines, for its map.

use std::collections::HashMap;

use glam::DVec2;
use rayon::prelude::*;

use crate::erosion::Region;
use crate::erosion::flow::STEPS;

/// A creek from its source to where it joins a larger one or leaves: positions in cells from the centre
/// of the first, each with the cells that drain through it.
pub(super) type Reach = Vec<(DVec2, u32)>;

/// Every creek that drains at least `least_cells`, largest first.
pub(super) fn reaches(region: &Region, least_cells: u32) -> Vec<Reach> {
    let (width, height) = region.areas.size();
    let is_creek = |&cell: &(usize, usize)| region.areas[cell] >= least_cells;
    let largest_donor = |(x, y): (usize, usize)| {
        let around =
            (0..).zip(STEPS).map(|(direction, (dx, dy))| (direction, x as isize + dx, y as isize + dy));
        let donors = around.filter(|&(direction, x, y)| region.receivers.get(x, y) == Some(&(direction ^ 1)));
        let cells = donors.map(|(_, x, y)| (x as usize, y as usize));
        cells.filter(is_creek).max_by_key(|&donor| region.areas[donor])
    };

    // A reach ends at an outlet, or just before a cell that a larger creek also feeds.
    let is_mouth = |&(x, y): &_| region.receiver(x, y).is_none_or(|to| largest_donor(to) != Some((x, y)));
    let in_row = |y| (0..width).map(move |x| (x, y)).filter(is_creek).filter(is_mouth);
    let mut mouths: Vec<_> = (0..height).into_par_iter().flat_map_iter(in_row).collect();
    mouths.sort_by_key(|&mouth| std::cmp::Reverse(region.areas[mouth]));
    let centre = |(x, y): (usize, usize)| DVec2::new(x as f64, y as f64);
    let upstream = |&mouth: &_| {
        let cells = std::iter::successors(Some(mouth), |&cell| largest_donor(cell));
        cells.map(|cell| (centre(cell), region.areas[cell])).collect::<Reach>()
    };
    let mut reaches: Vec<_> = mouths.par_iter().map(upstream).collect();

    // Larger creeks are smoothed first, so that a tributary can end on the smoothed line.
    let mut moved: HashMap<(usize, usize), DVec2> = HashMap::new();
    for (&mouth, reach) in mouths.iter().zip(&mut reaches) {
        reach.reverse();
        // Another creek joins wherever the area grows by a creek's worth.
        let joined = (1..reach.len()).filter(|&index| reach[index].1 - reach[index - 1].1 > least_cells);
        let joined: Vec<_> = joined.map(|index| (index, reach[index].0.as_usizevec2().into())).collect();
        let junction = region.receiver(mouth.0, mouth.1);
        reach.extend(junction.map(|to| (moved.get(&to).copied().unwrap_or(centre(to)), region.areas[mouth])));
        smooth(reach);
        moved.extend(joined.into_iter().map(|(index, cell)| (cell, reach[index].0)));
    }
    // A reach of a cell or two only looks like a burr.
    reaches.retain(|reach| reach.len() > 3);
    reaches
}

/// Rounds off the steps of the grid, and leaves the ends where they are.
fn smooth(reach: &mut Reach) {
    for _ in 0..2 {
        let mut before = reach[0].0;
        for index in 1..reach.len() - 1 {
            let here = reach[index].0;
            reach[index].0 = 0.5 * here + 0.25 * (before + reach[index + 1].0);
            before = here;
        }
    }
}
