//! The broad shape of the starting ground: branching valleys that climb from the outlets.
//!
//! Erosion deepens the drainage that it finds, so an even rise from the edges ends as parallel
//! gullies, and plain noise as filled lakes. Here a point's height is that of the lowest climb to it
//! from an outlet, which leaves no pit. The first climb crosses patchy slopes, so that its paths
//! wander and merge. Later ones find gentler slopes where more paths ran, as rivers do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::lattice::{Lattice, fractal, nearest_point};
use crate::erosion::flow::{FIRST_DIAGONAL, STEPS};
use crate::{Raster, random};

/// The least distance between lattice points, in cells. Finer valleys are left to erosion.
const LEAST_STEP: usize = 12;

/// A larger region spreads this many lattice points along a side, which bounds the searches.
const MOST_POINTS: usize = 192;

/// The natural logarithm of how far slopes vary in patches: in the first climb, and in the others.
const PATCHINESS: [f32; 2] = [4.0, 0.3];

/// A valley's slope falls as this power of its drainage area.
const CONCAVITY: f32 = 0.35;

/// Heights whose mean is the mean distance to the nearest outlet, in cells.
pub fn generate(seed: u64, outlets: &Raster<bool>) -> Lattice {
    let shores = Shores::new(outlets);
    let (width, height) = shores.points.size();
    let (key, widest) = (random::key(seed, "valleys"), (width.min(height) as f64 / 4.0).max(2.0));
    let patch = |x, y| fractal(key, (x as f64, y as f64), widest, 1.5, 1.0) as f32;
    let patches = Raster::from_fn(width, height, patch);
    let mut climb = shores.climb(&patches.map(|patch| libm::expf(PATCHINESS[0] * patch)));
    for _ in 0..2 {
        let areas = climb.areas();
        climb = shores.climb(&Raster::from_fn(width, height, |x, y| {
            libm::expf(PATCHINESS[1] * patches[(x, y)] - CONCAVITY * libm::logf(areas[(x, y)] as f32))
        }));
    }
    let total = |climb: &Climb| climb.heights.cells().iter().copied().map(f64::from).sum::<f64>();
    let even = shores.climb(&patches.map(|_| 1.0));
    let scale = (total(&even) / total(&climb).max(f64::MIN_POSITIVE)) as f32;
    Lattice { step: shores.step, points: climb.heights.map(|height| height * scale) }
}

/// The lattice points nearest to outlets.
struct Shores {
    step: usize,
    points: Raster<bool>,
}

impl Shores {
    fn new(outlets: &Raster<bool>) -> Self {
        let step = (outlets.cells().len().isqrt() / MOST_POINTS).max(LEAST_STEP);
        let mut points = Lattice::from_fn(outlets.size(), step, |_, _| 0.0).points.map(|_| false);
        for y in 0..outlets.height() {
            for (x, _) in outlets.row(y).iter().enumerate().filter(|(_, outlet)| **outlet) {
                points[(nearest_point(x, step), nearest_point(y, step))] = true;
            }
        }
        Self { step, points }
    }

    /// Dijkstra's search from the shores. Stepping onto a point rises by its slope.
    fn climb(&self, slopes: &Raster<f32>) -> Climb {
        let (width, height) = slopes.size();
        let mut heights = self.points.map(|&shore| if shore { 0.0 } else { f32::INFINITY });
        let mut below = vec![None; width * height];
        let mut links = Vec::with_capacity(width * height);
        // The bits of a positive float sort as it does.
        let entry = |level: f32, at: usize| Reverse(u64::from(level.to_bits()) << 32 | at as u64);
        let shores = (0..width * height).filter(|&at| self.points.cells()[at]);
        let mut heap: BinaryHeap<_> = shores.map(|at| entry(0.0, at)).collect();
        while let Some(Reverse(packed)) = heap.pop() {
            let (level, at) = (f32::from_bits((packed >> 32) as u32), packed as u32 as usize);
            if level > heights.cells()[at] {
                continue;
            }
            links.extend(below[at].map(|below| (at, below)));
            for (direction, (dx, dy)) in (0..).zip(STEPS) {
                let (x, y) = ((at % width) as isize + dx, (at / width) as isize + dy);
                let Some(slope) = slopes.get(x, y) else { continue };
                let run = if direction < FIRST_DIAGONAL { 1.0 } else { std::f32::consts::SQRT_2 };
                let (next, reached) =
                    (y as usize * width + x as usize, level + slope * run * self.step as f32);
                if reached < heights.cells()[next] {
                    (heights.cells_mut()[next], below[next]) = (reached, Some(at));
                    heap.push(entry(reached, next));
                }
            }
        }
        Climb { heights, links }
    }
}

struct Climb {
    heights: Raster<f32>,
    /// Each point with the one that it was reached from, lowest first.
    links: Vec<(usize, usize)>,
}

impl Climb {
    /// How many points are reached through each point, itself included.
    fn areas(&self) -> Raster<u32> {
        let mut areas = self.heights.map(|_| 1);
        for &(at, below) in self.links.iter().rev() {
            areas.cells_mut()[below] += areas.cells()[at];
        }
        areas
    }
}
