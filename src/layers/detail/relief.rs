//! The ground and its water at the points of a window, as ground cover and exports read them.

use glam::{DVec2, Vec2};

use super::level::{FLOW_DOUBLING, Trait, mixed};
use crate::grid::Grid;
use crate::resample::{Frame, Part};
use crate::{Raster, Window};

/// The ground and its water at evenly spaced points.
#[derive(Clone, Debug, PartialEq)]
pub struct Relief {
    pub(crate) grid: Grid,
    pub(crate) window: Window,
    /// The height of the ground, under any water. It is NaN where there is no data.
    pub heights_m: Raster<f32>,
    /// The rise in a metre eastward and southward. Beside nodata or the border it looks one way only.
    pub rises: Raster<Vec2>,
    /// What to add to a height to find its place in the column of the rock's beds.
    pub beds_m: Raster<f32>,
    /// The water at each point.
    pub water: Raster<Water>,
    pub(crate) traits: [Raster<u32>; 2],
}

/// The water at a point. Shares are in 255ths of the ground round the point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// How far its surface lies above the ground. It is negative on a bank or a shore, and 0 far from any.
    pub depth_m: f32,
    /// The depth that it looks, which is more where its bed is unknown.
    pub(crate) seeming_depth_m: f32,
    /// The drainage area of a channel here, or 0.
    pub(crate) channel_ha: f32,
    /// The share that any water covers.
    pub share: u8,
    /// The shares that are sea or lake, and that are a channel's bed, wet or dry.
    pub(crate) standing: u8,
    pub(crate) channel: u8,
    /// The share that waves or floods keep bare.
    pub(crate) strand: u8,
    /// The share that is white with rapids or surf.
    pub(crate) foam: u8,
    /// The way that it runs, east and south, in 127ths.
    pub(crate) heading: [i8; 2],
}

impl Relief {
    /// Dry ground with no traits. The heights have a margin of one point round the window.
    pub(crate) fn new(grid: Grid, window: Window, heights_m: &Raster<f32>) -> Self {
        let (width, height) = window.size();
        let or = |rise: f32, other: f32| if rise.is_nan() { other } else { rise };
        let per_m = (grid.cell_m as f32).recip();
        let rise = |before: f32, here: f32, after: f32| {
            per_m * or(0.5 * (after - before), or(after - here, or(here - before, 0.0)))
        };
        let mut rises = Vec::with_capacity(width * height);
        for y in 0..height {
            let columns = heights_m.row(y)[1..].iter().zip(&heights_m.row(y + 2)[1..]);
            rises.extend(heights_m.row(y + 1).array_windows().zip(columns).map(
                |(&[west, here, east], (&north, &south))| {
                    Vec2::new(rise(west, here, east), rise(north, here, south))
                },
            ));
        }
        Self {
            grid,
            window,
            heights_m: window.grown(1).cut(heights_m, window),
            rises: Raster::new(width, height, rises),
            beds_m: Raster::filled(0, 0, 0.0),
            water: Raster::filled(width, height, Water::default()),
            traits: [0, 1].map(|_| Raster::filled(0, 0, 0)),
        }
    }

    /// The distance between two points.
    pub fn cell_m(&self) -> f64 {
        self.grid.cell_m
    }

    /// Where a point lies, in metres east and south of the region's outer north-west corner.
    pub fn point(&self, x: usize, y: usize) -> DVec2 {
        self.grid.point_in(self.window, x, y)
    }

    /// How much of the sky each point sees, in 255ths.
    pub fn openness(&self) -> Raster<u8> {
        self.bytes(Trait::Sky)
    }

    pub(crate) fn bytes(&self, number: Trait) -> Raster<u8> {
        self.traits[number.word()].map(|&word| number.of(word) as u8)
    }

    /// The base-2 logarithm of the square metres that drain through a cell of some side, at the point with an index.
    #[cfg_attr(not(feature = "io"), allow(dead_code))]
    #[inline]
    pub(crate) fn log_area(&self, index: usize, log_cell_m: f32) -> f32 {
        let on_slopes = (Trait::Flow.of(self.traits[1].cells()[index]) as f32 / FLOW_DOUBLING)
            .max(log_cell_m)
            + log_cell_m;
        match self.water.cells()[index].channel_ha {
            0.0 => on_slopes,
            area_ha => on_slopes.max(super::base::log2(1e4 * area_ha)),
        }
    }
}

/// What can be interpolated.
pub(super) trait Mix: Copy + Default {
    /// Moved toward another by some 256ths.
    fn toward(self, other: Self, share: u32) -> Self;
}

impl Mix for u32 {
    #[inline(always)]
    fn toward(self, other: Self, share: u32) -> Self {
        mixed(self, other, share)
    }
}

impl Mix for f32 {
    #[inline(always)]
    fn toward(self, other: Self, share: u32) -> Self {
        self + (other - self) * (share as f32 / 256.0)
    }
}

/// A window of bilinear samples. The part must hold the window's [source](Frame::source_of).
pub(super) fn bilinear<T: Mix>(part: Part<T>, frame: &Frame, window: Window) -> Raster<T> {
    let taps = |axis: usize, index: i32, cells: usize, origin: i32| {
        let at = (frame.place(axis, index, cells).clamp(0.0, cells as f64 - 1.0) * 256.0 + 0.5) as usize;
        ((at >> 8) - origin as usize, ((at >> 8) + 1).min(cells - 1) - origin as usize, at as u32 & 255)
    };
    let columns =
        Vec::from_iter((window.x..).take(window.width).map(|x| taps(0, x, part.of.0, part.window.x)));
    let (left, right) = (columns[0].0, columns[window.width - 1].1);
    let (mut samples, mut line) = (Vec::with_capacity(window.width * window.height), Vec::new());
    for y in (window.y..).take(window.height) {
        let (north, south, share) = taps(1, y, part.of.1, part.window.y);
        let pairs = part.cells.row(north)[left..=right].iter().zip(&part.cells.row(south)[left..]);
        line.clear();
        line.extend(pairs.map(|(&north, &south)| north.toward(south, share)));
        samples.extend(
            columns.iter().map(|&(west, east, share)| line[west - left].toward(line[east - left], share)),
        );
    }
    Raster::new(window.width, window.height, samples)
}
