//! The plane that a job's start is generated on: its cells, its grain, and whether it wraps.

use super::lattice::{Lattice, fractal};
use crate::error::{Result, refuse};
use crate::raster::MAX_SIDE;
use crate::settings::{self, Edges};
use crate::{Raster, random};

/// The margin round an inland region, as a share of its shorter side.
const MARGIN_SHARE: f64 = 1.0 / 16.0;

/// A wrapped region's sides are multiples of the largest GPU tile, and at most this long.
const WRAP_MULTIPLE: usize = 32;
const MOST_WRAPPED: usize = 8192;

/// Cells between the lattice points of smooth maps, at most.
const SMOOTH_STEP: usize = 8;

#[derive(Clone, Copy)]
pub struct Plane {
    /// Columns and rows, with the margin.
    pub size: (usize, usize),
    /// Cells on every side that erode with the region, and are then cut off.
    pub margin: usize,
    pub wraps: bool,
    /// Whether its features are measured in metres alone, so that other cells give the same land.
    pub is_metric: bool,
    pub smooth_step: usize,
    /// The sine and cosine of the bearing along which ranges and folds run, and how much longer they are than wide.
    pub strike: (f64, f64),
    grain: f64,
}

impl Plane {
    pub fn new(seed: u64, knobs: &settings::Region, (width, height): (usize, usize)) -> Result<Self> {
        let wraps = knobs.edges == Edges::Wrap;
        if wraps && (width % WRAP_MULTIPLE + height % WRAP_MULTIPLE > 0 || width.max(height) > MOST_WRAPPED) {
            let [columns, rows] =
                [width, height].map(|side| side.next_multiple_of(WRAP_MULTIPLE).min(MOST_WRAPPED));
            refuse!(
                "a region that wraps has sides that are multiples of {WRAP_MULTIPLE}, up to {MOST_WRAPPED}, but this is \
                 {width}x{height}: make it {columns}x{rows}"
            );
        }
        let wanted = (width.min(height) as f64 * MARGIN_SHARE).ceil() as usize;
        let margin =
            if knobs.edges == Edges::Inland { wanted.min((MAX_SIDE - width.max(height)) / 2) } else { 0 };
        let is_metric = knobs.valleys_m > 0.0;
        let fine = (knobs.valleys_m / knobs.cell_m / 4.0).clamp(1.0, SMOOTH_STEP as f64) as usize;
        let bearing = std::f64::consts::PI * random::signed_unit(random::key(seed, "strike"));
        Ok(Self {
            size: (width + 2 * margin, height + 2 * margin),
            margin,
            wraps,
            is_metric,
            smooth_step: if is_metric { 1 << fine.ilog2() } else { SMOOTH_STEP },
            strike: libm::sincos(bearing),
            grain: knobs.grain,
        })
    }

    /// The lattice of a smooth function of a position in cells.
    pub fn smooth(&self, step: usize, value: impl Fn(f64, f64) -> f64 + Sync) -> Lattice {
        let (width, height) = if self.wraps { (self.size.0 + 1, self.size.1 + 1) } else { self.size };
        Lattice { wraps: self.wraps, ..Lattice::from_fn((width, height), step, value) }
    }

    /// [`fractal`] noise, which wraps if the plane does.
    pub fn noise(&self, key: u32, at: (f64, f64), widest: f64, finest: f64, gain: f64) -> f64 {
        self.periodic(at, |at| fractal(key, at, widest, finest, gain))
    }

    /// As [`Self::noise`], drawn out along the grain.
    pub fn grained_noise(&self, key: u32, at: (f64, f64), widest: f64, finest: f64, gain: f64) -> f64 {
        if self.grain == 1.0 {
            return self.noise(key, at, widest, finest, gain);
        }
        let (sin, cos) = self.strike;
        self.periodic(at, |(x, y)| {
            fractal(key, ((x * sin - y * cos) / self.grain, x * cos + y * sin), widest, finest, gain)
        })
    }

    /// Noise of mean 0, blended with itself a width and a height away so that it wraps and keeps its strength.
    pub fn periodic(&self, (x, y): (f64, f64), noise: impl Fn((f64, f64)) -> f64) -> f64 {
        if !self.wraps {
            return noise((x, y));
        }
        let copies = |at: f64, side: usize| {
            let at = at.rem_euclid(side as f64);
            let (sin, cos) = libm::sincos(at / side as f64 * std::f64::consts::FRAC_PI_2);
            [(at, cos), (at - side as f64, sin)]
        };
        let along =
            |(y, down): (f64, f64)| copies(x, self.size.0).map(|(x, across)| across * down * noise((x, y)));
        copies(y, self.size.1).map(along).as_flattened().iter().sum()
    }

    /// A region's raster with the margin round it, which is `outside` or else the region's mirror image.
    pub fn extend<T: Copy + Default + Send + Sync>(
        &self,
        region: &Raster<T>,
        outside: Option<&Raster<T>>,
    ) -> Raster<T> {
        let mirrored = |at: usize, side: usize| {
            let at = (at + 2 * side - self.margin % (2 * side)) % (2 * side);
            at.min(2 * side - 1 - at)
        };
        Raster::from_fn(self.size.0, self.size.1, |x, y| {
            let inside = region.get(x as isize - self.margin as isize, y as isize - self.margin as isize);
            *inside
                .or(outside.map(|outside| &outside[(x, y)]))
                .unwrap_or_else(|| &region[(mirrored(x, region.width()), mirrored(y, region.height()))])
        })
    }
}
