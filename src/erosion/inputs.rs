//! The rasters that a caller may give in place of the generated ones.

use std::borrow::Cow;

use super::start::Start;
use crate::error::{Result, refuse};
use crate::fixed::{LIMIT, LIMIT_M, NODATA};
use crate::{Raster, Settings, raster, settings};

/// The largest value in an uplift or hardness map.
pub const MAX_FACTOR: f32 = 60.0;

/// Optional rasters of a job. Each has the region's size, and replaces the one that the `region`
/// knobs would generate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    /// Starting heights in [`fixed`](crate::fixed) units. Their size replaces `region.width` and
    /// `region.height`. [`NODATA`](crate::fixed::NODATA) cells are outside the region, and the
    /// cells that touch them are outlets, so interpolate inner voids first.
    pub heights: Option<Raster<i32>>,
    /// Multiplies `erosion.uplift_m`: 0 to [`MAX_FACTOR`], in steps of 1/1024.
    pub uplift: Option<Raster<f32>>,
    /// Divides `erosion.erodibility`: 0 to [`MAX_FACTOR`], in steps of 1/1024.
    pub hardness: Option<Raster<f32>>,
    /// Where water leaves, in place of the four edges and a generated sea. Outlets never move.
    pub outlets: Option<Raster<bool>>,
}

impl Inputs {
    /// A copy with both maps and the outlets filled in as a job would use them: where painting starts.
    /// It gives the same result as `self`.
    pub fn effective(&self, seed: u64, settings: &Settings) -> Result<Self> {
        let start = Start::new(seed, settings, self)?;
        let (width, height) = start.outlets.size();
        let or_even =
            |map: Option<Cow<_>>| map.map_or_else(|| Raster::filled(width, height, 1.0), Cow::into_owned);
        Ok(Self {
            heights: self.heights.clone(),
            uplift: Some(or_even(start.uplift())),
            hardness: Some(or_even(start.hardness())),
            outlets: Some(start.outlets.into_owned()),
        })
    }

    /// The given or generated hardness map, unless the rock is even.
    pub(crate) fn hardness_map(&self, seed: u64, settings: &Settings) -> Result<Option<Raster<f32>>> {
        Ok(Start::new(seed, settings, self)?.hardness().map(Cow::into_owned))
    }

    /// The region's columns and rows: those of any starting heights, or else the knobs'.
    pub(crate) fn size(&self, knobs: &settings::Region) -> (usize, usize) {
        self.heights.as_ref().map_or((knobs.width as usize, knobs.height as usize), Raster::size)
    }

    /// The region's size, once every raster is found to have it and to hold sound values.
    pub(super) fn checked_size(&self, knobs: &settings::Region) -> Result<(usize, usize)> {
        let size = self.size(knobs);
        raster::check_size(size.0, size.1)?;
        self.heights.iter().try_for_each(check_heights)?;
        self.uplift.iter().try_for_each(|map| check_factors("uplift map", map, size))?;
        self.hardness.iter().try_for_each(|map| check_factors("hardness map", map, size))?;
        self.outlets.iter().try_for_each(|mask| check_outlets(mask, size))?;
        Ok(size)
    }
}

fn check_same_size<T>(name: &str, map: &Raster<T>, (width, height): (usize, usize)) -> Result<()> {
    if map.size() != (width, height) {
        refuse!("the {name} is {}x{} cells, but the region is {width}x{height}", map.width(), map.height());
    }
    Ok(())
}

fn check_heights(heights: &Raster<i32>) -> Result<()> {
    let wild = |&height: &i32| height != NODATA && !(-LIMIT..=LIMIT).contains(&height);
    if let Some(at) = heights.cells().iter().position(wild) {
        let (x, y) = (at % heights.width(), at / heights.width());
        refuse!("the starting height at column {x}, row {y} is beyond ±{LIMIT_M} m");
    }
    if heights.cells().iter().all(|&height| height == NODATA) {
        refuse!("the starting heights hold no data");
    }
    Ok(())
}

fn check_factors(name: &str, map: &Raster<f32>, size: (usize, usize)) -> Result<()> {
    check_same_size(name, map, size)?;
    if let Some(at) = map.cells().iter().position(|factor| !(0.0..=MAX_FACTOR).contains(factor)) {
        let (x, y, factor) = (at % size.0, at / size.0, map.cells()[at]);
        refuse!("the {name} is {factor} at column {x}, row {y}, but must be from 0 to {MAX_FACTOR}");
    }
    Ok(())
}

fn check_outlets(mask: &Raster<bool>, size: (usize, usize)) -> Result<()> {
    check_same_size("outlet mask", mask, size)?;
    if !mask.cells().contains(&true) {
        refuse!("the outlet mask marks no cell, so water has nowhere to leave");
    }
    Ok(())
}
