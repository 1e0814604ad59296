//! A region's channels as smooth lines, for its map and its exports.

use std::collections::HashMap;

use glam::DVec2;

use crate::erosion::Region;
use crate::erosion::flow::STEPS;

/// A creek from its source to where it joins a larger one or leaves: positions in cells from the centre
/// of the first, each with the cells that drain through it.
pub(in crate::io) type Reach = Vec<(DVec2, u32)>;

/// Every creek that drains at least `least_cells`, largest first.
pub(in crate::io) fn reaches(region: &Region, least_cells: u32) -> Vec<Reach> {
    let width = region.areas.width();
    let is_creek = |cell: (usize, usize)| region.areas[cell] >= least_cells;
    let donors = |(x, y): (usize, usize)| {
        let around = STEPS.into_iter().map(move |(dx, dy)| (x as isize + dx, y as isize + dy));
        let inside =
            around.filter(|&(x, y)| region.areas.get(x, y).is_some()).map(|(x, y)| (x as usize, y as usize));
        inside.filter(move |&from| is_creek(from) && region.receiver(from.0, from.1) == Some((x, y)))
    };
    let largest_donor = |cell| donors(cell).max_by_key(|&donor| region.areas[donor]);

    // A reach ends at an outlet, or just before a cell that a larger creek also feeds.
    let creeks = region.areas.cells().iter().enumerate().filter(|&(_, &cells)| cells >= least_cells);
    let mut mouths: Vec<_> = (creeks.map(|(at, _)| (at % width, at / width)))
        .filter(|&(x, y)| region.receiver(x, y).is_none_or(|to| largest_donor(to) != Some((x, y))))
        .collect();
    mouths.sort_by_key(|&mouth| std::cmp::Reverse(region.areas[mouth]));

    // Larger creeks are smoothed first, so that a tributary can end on the smoothed line.
    let mut moved: HashMap<(usize, usize), DVec2> = HashMap::new();
    let centre = |(x, y): (usize, usize)| DVec2::new(x as f64, y as f64);
    let mut reaches = Vec::new();
    for mouth in mouths {
        let mut cells: Vec<_> = std::iter::successors(Some(mouth), |&cell| largest_donor(cell)).collect();
        cells.reverse();
        let mut reach: Reach = cells.iter().map(|&cell| (centre(cell), region.areas[cell])).collect();
        let junction = region.receiver(mouth.0, mouth.1);
        reach.extend(junction.map(|to| (moved.get(&to).copied().unwrap_or(centre(to)), region.areas[mouth])));
        smooth(&mut reach);
        moved.extend(cells.into_iter().zip(reach.iter().map(|&(at, _)| at)));
        // A reach of a cell or two only looks like a burr.
        if reach.len() > 3 {
            reaches.push(reach);
        }
    }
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
