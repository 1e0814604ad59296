//! The reference's water: which parts of a flood are lakes, and when a fill is kept.

use quell::erosion::Region;
use quell::erosion::flow::STEPS;
use quell::{Raster, settings};

type Cell = (usize, usize);

/// The groups of cells with some depth that touch by a side or a corner.
fn groups(depths: &Raster<i32>) -> Vec<Vec<Cell>> {
    let (mut unseen, mut groups) = (depths.map(|&depth| depth > 0), Vec::new());
    for first in (0..depths.height()).flat_map(|y| (0..depths.width()).map(move |x| (x, y))) {
        let (mut front, mut group) = (vec![(first.0 as isize, first.1 as isize)], Vec::new());
        while let Some((x, y)) = front.pop() {
            if unseen.get(x, y) == Some(&true) {
                unseen[(x as usize, y as usize)] = false;
                group.push((x as usize, y as usize));
                front.extend(STEPS.map(|(dx, dy)| (x + dx, y + dy)));
            }
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}

/// Gives a region the water and the beds of `start`, and the lakes of a flood that stands `flood` deep on it.
pub fn add_water(region: &mut Region, start: &Region, flood: &Raster<i32>, knobs: &settings::Water) {
    let Some(standing) = &start.water else { return };
    let mut water = flood.map(|_| 0);
    for group in groups(flood).into_iter().filter(|group| group.iter().all(|&cell| standing[cell] == 0)) {
        let level = group.iter().map(|&cell| region.heights[cell] + flood[cell]).min().unwrap();
        group.iter().for_each(|&cell| water[cell] = (level - region.heights[cell]).max(0));
    }
    for group in groups(&water) {
        let mean_m =
            group.iter().map(|&cell| f64::from(water[cell])).sum::<f64>() / 65_536.0 / group.len() as f64;
        if group.len() < knobs.least_lake_cells as usize || mean_m < knobs.least_lake_depth_m {
            group.iter().for_each(|&cell| water[cell] = 0);
        }
    }
    for cell in groups(standing).concat() {
        water[cell] = standing[cell];
        if region.receiver(cell.0, cell.1).is_none() {
            region.heights[cell] = start.heights[cell];
        }
    }
    region.water = Some(water);
}
