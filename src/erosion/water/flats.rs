//! Ground that a file stores as dead level: a lake's surface, a town's pad, a plain.
//!
//! A file of whole metres or 8-bit shades also has level terraces on every gentle slope. Those are no
//! flats: a terrace's width beyond one, the ground has moved only a step or two.

use rayon::prelude::*;

use crate::Raster;
use crate::erosion::flow::STEPS;
use crate::erosion::patches::{Patch, patches, place};
use crate::erosion::weather::height_step;
use crate::fixed::NODATA;

/// The fewest cells of a flat whose neighbours are all level with them: in exact heights, and in stepped ones.
const LEAST_CORE: [usize; 2] = [16, 64];

/// A lake has higher ground along at least this share of its shore. A pad is cut into a slope, or stands proud.
const LEAST_BANKED: f64 = 0.7;

/// The ground soon moves away along at least this share of a flat's shore. A terrace at the foot of a slope
/// has that on one side only.
const LEAST_STEEP: f64 = 0.72;

/// A flat with more of its outline on the border than this is the plain that the rest stands on.
const MOST_ON_BORDER: f64 = 0.4;

pub struct Flat {
    pub cells: Patch,
    /// For a lake, the cells just beyond its shore.
    pub banks: Vec<u32>,
    pub is_lake: bool,
}

/// Every flat that is not among the outlets.
pub fn find(heights: &Raster<i32>, outlets: &Raster<bool>, least_lake_cells: usize) -> Vec<Flat> {
    let (step, (width, height)) = (height_step(heights), heights.size());
    let mark_cores = |y: usize, row: &mut [bool]| {
        if y == 0 || y + 1 == height || width < 3 {
            return;
        }
        let [north, here, south] = [y - 1, y, y + 1].map(|y| heights.row(y).array_windows());
        let cells = row[1..].iter_mut().zip(&outlets.row(y)[1..]);
        for ((core, &outlet), ((north, here), south)) in cells.zip(north.zip(here).zip(south)) {
            let differs = |&[a, b, c]: &[i32; 3]| (a ^ here[1]) | (b ^ here[1]) | (c ^ here[1]);
            *core = (differs(north) | differs(here) | differs(south) == 0) & (here[1] != NODATA) & !outlet;
        }
    };
    let cores = patches(heights.size(), LEAST_CORE[usize::from(step > 0)], mark_cores);
    let mut taken = Raster::filled(width, height, false);
    let flats: Vec<_> = cores.into_iter().filter_map(|core| grow(core, heights, &mut taken)).collect();
    let classify = |cells: Patch| {
        let shore = Shore::of(&cells, heights, step);
        let outline = (shore.sides.len() + shore.on_border) as f64;
        let is_lake = cells.len() >= least_lake_cells
            && shore.banked as f64 >= LEAST_BANKED * shore.sides.len() as f64
            && shore.on_border as f64 <= MOST_ON_BORDER * outline;
        (shore.steep as f64 >= LEAST_STEEP * shore.sides.len() as f64).then(|| {
            let banks =
                if is_lake { shore.banks(heights, heights.cells()[cells[0] as usize]) } else { Vec::new() };
            Flat { cells, banks, is_lake }
        })
    };
    flats.into_par_iter().filter_map(classify).collect()
}

/// A core with all the cells of its height that join it, unless another core has taken them.
fn grow(mut cells: Patch, heights: &Raster<i32>, taken: &mut Raster<bool>) -> Option<Patch> {
    let (level, width) = (heights.cells()[cells[0] as usize], heights.width());
    if taken.cells()[cells[0] as usize] {
        return None;
    }
    cells.iter().for_each(|&cell| taken.cells_mut()[cell as usize] = true);
    let mut next = 0;
    while let Some(&cell) = cells.get(next) {
        let (x, y) = place(cell, width);
        for (x, y) in STEPS[..4].iter().map(|(dx, dy)| (x + dx, y + dy)) {
            if taken.get(x, y) == Some(&false) && heights.get(x, y) == Some(&level) {
                taken[(x as usize, y as usize)] = true;
                cells.push((y as usize * width + x as usize) as u32);
            }
        }
        next += 1;
    }
    Some(cells)
}

/// A cell's column and row, and the step across one of its sides.
type Side = (isize, isize, isize, isize);

/// The cells' sides that lie on a flat's outline.
#[derive(Default)]
struct Shore {
    /// Those with other ground beyond them.
    sides: Vec<Side>,
    /// How many of `sides` have higher ground beyond them.
    banked: usize,
    /// At how many of `sides` the ground soon moves by more than two of the file's steps.
    steep: usize,
    /// How many have nothing beyond them.
    on_border: usize,
}

impl Shore {
    fn of(cells: &[u32], heights: &Raster<i32>, step: i32) -> Self {
        let level = heights.cells()[cells[0] as usize];
        let (mut shore, mut sides) = (Self::default(), Vec::new());
        for (x, y) in cells.iter().map(|&cell| place(cell, heights.width())) {
            for &(dx, dy) in &STEPS[..4] {
                match heights.get(x + dx, y + dy) {
                    None | Some(&NODATA) => shore.on_border += 1,
                    Some(&height) if height != level => {
                        shore.banked += usize::from(height > level);
                        sides.push((x, y, dx, dy));
                    }
                    Some(_) => {}
                }
            }
        }
        let across = (2 * cells.len() / sides.len().max(1)).clamp(2, 32) as isize;
        let is_steep = |&&(x, y, dx, dy): &&Side| {
            let beyond = *heights.clamped(x + across * dx, y + across * dy);
            step == 0 || i64::from(beyond.abs_diff(level)) > 5 * i64::from(step) / 2
        };
        let steep = sides.iter().filter(is_steep).count();
        Self { sides, steep, ..shore }
    }

    /// The cells within two of the flat, beyond it.
    fn banks(&self, heights: &Raster<i32>, level: i32) -> Vec<u32> {
        let near = |&(x, y, dx, dy): &Side| {
            STEPS.into_iter().chain([(0, 0)]).map(move |(i, j)| (x + dx + i, y + dy + j))
        };
        let banks = self
            .sides
            .iter()
            .flat_map(near)
            .filter(|&(x, y)| heights.get(x, y).is_some_and(|&height| height != level));
        banks.map(|(x, y)| (y * heights.width() as isize + x) as u32).collect()
    }
}
