//! The broad shape of the starting ground: branching valleys that climb from the outlets.
//!
//! Erosion deepens the drainage that it finds, so an even rise from the edges ends as parallel
//! gullies, and plain noise as filled lakes. Here a point's height is that of the lowest climb to it
//! from an outlet, which leaves no pit. The first climb crosses patchy slopes, so that its paths
//! wander and merge. Later ones find gentler slopes where more paths ran, as rivers do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::lattice::fractal;
use super::plane::Plane;
use crate::erosion::flow::{FIRST_DIAGONAL, STEPS};
use crate::{Raster, random, settings};

/// The distance between lattice points in cells, unless `region.valleys_m` gives it. Finer valleys are left to erosion.
const LEAST_STEP: usize = 12;

/// A larger region spreads this many lattice points along a side, which bounds the searches.
const MOST_POINTS: usize = 192;

/// The natural logarithm of how far slopes vary in patches: in the first climb, and in the others.
const PATCHINESS: [f32; 2] = [4.0, 0.3];

/// The share of an inland region's side, in from its border, that valleys shun.
const RIM_SHARE: f32 = 0.18;

/// A valley's slope falls as this power of its drainage area.
const CONCAVITY: f32 = 0.35;

/// Heights whose mean is the mean distance to the nearest outlet, in cells.
pub struct Valleys {
    heights: Raster<f32>,
    /// The plain distance to the nearest outlet.
    distances: Raster<f32>,
    /// Cells between lattice points, east and south.
    step: [f64; 2],
    plane: Plane,
    key: u32,
}

impl Valleys {
    /// The height at a position in cells.
    pub fn at(&self, x: f64, y: f64) -> f64 {
        self.sample(&self.heights, x, y)
    }

    /// How far a position is from the nearest outlet, with no regard to valleys.
    pub fn distance(&self, x: f64, y: f64) -> f64 {
        self.sample(&self.distances, x, y)
    }

    fn sample(&self, points: &Raster<f32>, x: f64, y: f64) -> f64 {
        let (mut i, mut j) = (x / self.step[0], y / self.step[1]);
        if self.plane.is_metric {
            // The lattice's valleys run in eight directions only, until they are bent.
            let bend = |key| 0.9 * self.plane.noise(key, (x, y), 4.0 * self.step[0], 1.9 * self.step[0], 0.6);
            (i, j) = (i + bend(self.key), j + bend(!self.key));
        }
        if !self.plane.wraps {
            return points.linear(i, j, |&height| height.into());
        }
        let corner = |di: f64, dj: f64| {
            let wrapped = |at: f64, side: usize| at.floor().rem_euclid(side as f64) as usize;
            let weight = (1.0 - di - (i - i.floor())).abs() * (1.0 - dj - (j - j.floor())).abs();
            weight * f64::from(points[(wrapped(i + di, points.width()), wrapped(j + dj, points.height()))])
        };
        corner(0.0, 0.0) + corner(1.0, 0.0) + corner(0.0, 1.0) + corner(1.0, 1.0)
    }

    /// The greatest height.
    pub fn highest(&self) -> f64 {
        self.heights.cells().iter().copied().fold(0.0, f32::max).into()
    }
}

pub fn generate(seed: u64, knobs: &settings::Region, plane: &Plane, outlets: &Raster<bool>) -> Valleys {
    let shores = Shores::new(knobs, plane, outlets);
    let (width, height) = shores.points.size();
    let (key, widest) = (random::key(seed, "valleys"), (width.min(height) as f64 / 4.0).max(2.0));
    let [east, south] = shores.step;
    let patch = |i, j| match plane.wraps {
        true => plane.periodic((i as f64 * east, j as f64 * south), |(x, y)| {
            fractal(key, (x / east, y / south), widest, 1.5, 1.0)
        }),
        false => fractal(key, (i as f64, j as f64), widest, 1.5, 1.0),
    };
    let patches = Raster::from_fn(width, height, |i, j| patch(i, j) as f32);
    // An inland region's valleys would run along its border, unless that were steep.
    let rim = |x: usize, y: usize| {
        let inward = x.min(width - 1 - x).min(y).min(height - 1 - y) as f32 / width.min(height) as f32;
        if plane.margin > 0 { (1.0 - inward / RIM_SHARE).max(0.0) } else { 0.0 }
    };
    let mut climb = shores.climb(&Raster::from_fn(width, height, |x, y| {
        libm::expf(PATCHINESS[0] * (patches[(x, y)] + rim(x, y)))
    }));
    for _ in 0..2 {
        let areas = climb.areas();
        climb = shores.climb(&Raster::from_fn(width, height, |x, y| {
            libm::expf(
                PATCHINESS[1] * (patches[(x, y)] + rim(x, y)) - CONCAVITY * libm::logf(areas[(x, y)] as f32),
            )
        }));
    }
    let total = |climb: &Climb| climb.heights.cells().iter().copied().map(f64::from).sum::<f64>();
    let even = shores.climb(&patches.map(|_| 1.0));
    let scale = (total(&even) / total(&climb).max(f64::MIN_POSITIVE)) as f32;
    Valleys {
        heights: climb.heights.map(|height| height * scale),
        distances: even.heights,
        step: shores.step,
        plane: *plane,
        key: random::key(seed, "bends"),
    }
}

/// The lattice points nearest to outlets.
struct Shores {
    step: [f64; 2],
    wraps: bool,
    points: Raster<bool>,
}

impl Shores {
    fn new(knobs: &settings::Region, plane: &Plane, outlets: &Raster<bool>) -> Self {
        let (sides, cells) =
            ([outlets.width(), outlets.height()].map(|side| side as f64), outlets.cells().len());
        let step = match plane.is_metric {
            true => (knobs.valleys_m / knobs.cell_m).max((cells as f64).sqrt() / MOST_POINTS as f64).max(1.0),
            false => (cells.isqrt() / MOST_POINTS).max(LEAST_STEP) as f64,
        };
        let nearest = |cell: f64, step: f64| ((cell + step / 2.0) / step) as usize;
        let counts = sides.map(|side| match (plane.wraps, plane.is_metric) {
            (true, _) => nearest(side, step).max(2),
            (_, true) => nearest(side, step) + 1,
            _ => nearest(side - 1.0, step) + 1,
        });
        let step = [0, 1].map(|axis| if plane.wraps { sides[axis] / counts[axis] as f64 } else { step });
        let mut points = Raster::filled(counts[0], counts[1], false);
        for y in 0..outlets.height() {
            for (x, _) in outlets.row(y).iter().enumerate().filter(|(_, outlet)| **outlet) {
                points[(nearest(x as f64, step[0]) % counts[0], nearest(y as f64, step[1]) % counts[1])] =
                    true;
            }
        }
        Self { step, wraps: plane.wraps, points }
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
                let (x, y) = if self.wraps {
                    (x.rem_euclid(width as isize), y.rem_euclid(height as isize))
                } else {
                    (x, y)
                };
                let Some(slope) = slopes.get(x, y) else { continue };
                let run = if direction < FIRST_DIAGONAL { 1.0 } else { std::f32::consts::SQRT_2 };
                let (next, reached) =
                    (y as usize * width + x as usize, level + slope * run * self.step[0] as f32);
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
