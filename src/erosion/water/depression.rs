//! The depressions of a job's starting ground, by one flood of it on the CPU.
//!
//! A large region is flooded in square blocks, each as low as its lowest cell. That keeps every gorge open,
//! so it finds no depression that is not there. Areas and cells are always the region's own.

use std::iter::successors;

use super::Found;
use super::lakes::wet_in;
use crate::erosion::flow::STEPS;
use crate::erosion::patches::{Patch, patches, place};
use crate::erosion::readout::Readout;
use crate::erosion::{CpuRun, Recipe};
use crate::fixed::NODATA;
use crate::{Raster, Result, fixed, settings};

/// The most blocks that are flooded.
const MOST_BLOCKS: usize = 1 << 22;

/// The blocks of an outflow channel: above its sill, and below.
const CHANNEL: (usize, usize) = (16, 64);

/// A rim is thin where lower ground lies within these many blocks beyond it.
const THIN: [isize; 4] = [4, 8, 16, 32];

/// How a region's blocks drain.
pub struct Survey {
    /// The region's columns and rows, and the cells on a side of a block.
    size: (usize, usize),
    side: usize,
    ground: Raster<i32>,
    depths: Raster<i32>,
    receivers: Raster<u8>,
    areas: Raster<u32>,
}

impl Survey {
    /// How some heights drain to the outlets found so far, unless they have none.
    pub fn new(found: &Found, heights: &Raster<i32>) -> Result<Option<Self>> {
        let (width, height) = heights.size();
        let side = (1..)
            .find(|side| width.div_ceil(*side) * height.div_ceil(*side) <= MOST_BLOCKS)
            .expect("one block fits");
        let (across, down) = (width.div_ceil(side), height.div_ceil(side));
        let rows = |y: usize| y * side..height.min((y + 1) * side);
        let ground = Raster::from_rows(across, down, |y, blocks| {
            blocks.fill(NODATA);
            for y in rows(y) {
                for (block, (beds, depths)) in
                    blocks.iter_mut().zip(heights.row(y).chunks(side).zip(found.depths.row(y).chunks(side)))
                {
                    let surface = beds.iter().zip(depths).map(|(&bed, &depth)| super::surface(bed, depth));
                    *block = surface.fold(*block, i32::min);
                }
            }
        });
        let outlets = Raster::from_rows(across, down, |y, blocks| {
            for y in rows(y) {
                blocks
                    .iter_mut()
                    .zip(found.outlets.row(y).chunks(side))
                    .for_each(|(block, cells)| *block |= cells.contains(&true));
            }
        });
        if !outlets.cells().contains(&true) && !ground.cells().contains(&NODATA) {
            return Ok(None);
        }
        let still = settings::Erosion { uplift_m: 0.0, creep_m2: 0.0, ..Default::default() };
        let model = Recipe { lakes: true, ..Recipe::new(0, still, 1.0, ground, &outlets) }.model()?;
        let Readout { heights: ground, receivers, sums: areas, depths, .. } =
            CpuRun::new(&model)?.into_readout()?;
        let depths = depths.expect("a flood with lakes gives its depths");
        Ok(Some(Self { size: (width, height), side, ground, depths, receivers, areas }))
    }

    /// Every depression of at least some cells.
    pub fn depressions(&self, least_cells: usize) -> impl Iterator<Item = Depression<'_>> {
        let patches =
            patches(self.depths.size(), least_cells.div_ceil(self.side * self.side), wet_in(&self.depths));
        patches.into_iter().map(|blocks| Depression { survey: self, blocks })
    }

    /// The region's cells in a block.
    fn cells_in(&self, block: u32) -> impl Iterator<Item = u32> {
        let ((x, y), (width, height), side) = (place(block, self.ground.width()), self.size, self.side);
        let span = move |at: isize, cells: usize| at as usize * side..cells.min((at as usize + 1) * side);
        span(y, height).flat_map(move |y| span(x, width).map(move |x| (y * width + x) as u32))
    }

    /// The block one step from a block, which may lie off the grid or wrap round it.
    fn beside(&self, block: u32, (dx, dy): (isize, isize)) -> u32 {
        block.wrapping_add_signed((dy * self.ground.width() as isize + dx) as i32)
    }

    /// The block that a block drains to, if it is on the grid and is no outlet.
    fn receiver(&self, block: u32) -> Option<u32> {
        let direction = *self.receivers.cells().get(block as usize)?;
        Some(self.beside(block, *STEPS.get(usize::from(direction))?))
    }

    fn area(&self, block: u32) -> usize {
        self.areas.cells()[block as usize] as usize * self.side * self.side
    }
}

/// Ground from which no path leads downhill to an outlet.
pub struct Depression<'a> {
    survey: &'a Survey,
    blocks: Patch,
}

impl Depression<'_> {
    pub fn cells(&self) -> impl Iterator<Item = u32> {
        self.blocks.iter().flat_map(|&block| self.survey.cells_in(block))
    }

    /// About how many cells it has.
    pub fn area(&self) -> usize {
        self.blocks.len() * self.survey.side * self.survey.side
    }

    /// About how many cells drain through it.
    pub fn catchment(&self) -> usize {
        self.exits().map(|block| self.survey.area(block)).sum()
    }

    fn beds(&self) -> impl Iterator<Item = i32> {
        self.blocks.iter().map(|&block| self.survey.ground.cells()[block as usize])
    }

    /// The height at which it overflows.
    pub fn sill(&self) -> i32 {
        let depths = self.blocks.iter().map(|&block| self.survey.depths.cells()[block as usize]);
        self.beds().zip(depths).map(|(bed, depth)| bed + depth).min().expect("a patch has cells")
    }

    /// The mean depth of water that stands in it up to a level.
    pub fn mean_depth_m(&self, level: i32) -> f64 {
        let depths = self.beds().filter(|&bed| bed <= level).map(|bed| i64::from(level - bed));
        let (blocks, total) = depths.fold((0, 0), |(blocks, total), depth| (blocks + 1, total + depth));
        total as f64 / f64::from(blocks) / f64::from(fixed::UNITS_PER_M)
    }

    /// The level of a lake over about some of its lowest cells, which are fewer than it has.
    pub fn level_covering(&self, cells: usize) -> i32 {
        *Vec::from_iter(self.beds()).select_nth_unstable(cells / (self.survey.side * self.survey.side)).1
    }

    /// Its blocks whose water leaves it.
    fn exits(&self) -> impl Iterator<Item = u32> {
        let is_dry = |block: u32| self.survey.depths.cells()[block as usize] == 0;
        self.blocks.iter().copied().filter(move |&block| self.survey.receiver(block).is_some_and(is_dry))
    }

    /// The cells of its largest outflow, on both sides of the sill.
    pub fn outflow_channel(&self) -> impl Iterator<Item = u32> {
        let survey = self.survey;
        let largest_donor = move |&block: &u32| {
            let around = STEPS.into_iter().map(|step| survey.beside(block, step));
            around
                .filter(|&donor| survey.receiver(donor) == Some(block))
                .max_by_key(|&donor| survey.area(donor))
        };
        let exit = self.exits().max_by_key(|&block| survey.area(block));
        let below = successors(exit, move |&block| survey.receiver(block)).take(CHANNEL.1);
        successors(exit, largest_donor)
            .take(CHANNEL.0)
            .chain(below)
            .flat_map(move |block| survey.cells_in(block))
    }

    /// The cells round it, where a valley from outside could soon break in.
    pub fn thin_rim(&self) -> Vec<u32> {
        let (Survey { ground, depths, .. }, sill) = (self.survey, self.sill());
        let is_lower = |x, y| depths.get(x, y).is_some_and(|depth| ground.clamped(x, y) + depth < sill);
        let mut rim = Vec::new();
        for &block in &self.blocks {
            let (x, y) = place(block, ground.width());
            for (dx, dy) in STEPS.into_iter().filter(|(dx, dy)| depths.get(x + dx, y + dy) == Some(&0)) {
                if THIN.iter().any(|far| is_lower(x + far * dx, y + far * dy)) {
                    rim.extend(self.survey.cells_in(self.survey.beside(block, (dx, dy))));
                }
            }
        }
        rim
    }
}
