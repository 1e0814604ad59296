//! A checked erosion job, in the integer form that both back ends take.

use std::sync::Arc;

use super::flow::{OUTLET, OUTSIDE, STEPS};
use super::rates::{FACTOR_BITS, Rates, travel_times};
use super::{Inputs, MAX_FACTOR, start};
use crate::error::{Error, Result, refuse};
use crate::fixed::{LIMIT, LIMIT_M, NODATA};
use crate::{Raster, Settings, raster};

/// The role of a cell that erodes. The others are [`OUTLET`] and [`OUTSIDE`].
pub(super) const UNROUTED: u8 = 10;

/// A checked job: starting ground, outlets, maps and rates. Clones share their rasters.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) cell_m: f64,
    pub(super) passes: u32,
    pub(super) rates: Rates,
    pub(super) travel_times: Arc<[[u32; 2]]>,
    pub(super) start: Arc<Raster<i32>>,
    pub(super) roles: Arc<Raster<u8>>,
    /// Uplift factor in the low half and hardness in the high half, if there is either map.
    pub(super) factors: Option<Arc<Raster<u32>>>,
}

impl Model {
    /// Checks a job and generates whatever `inputs` leaves out.
    pub fn new(seed: u64, settings: &Settings, inputs: &Inputs) -> Result<Self> {
        settings.validate()?;
        let region = &settings.region;
        let size =
            inputs.heights.as_ref().map_or((region.width as usize, region.height as usize), Raster::size);
        raster::check_size(size.0, size.1)?;
        let rates = Rates::new(seed, &settings.erosion, region.cell_m)?;
        let factors = factors(size, inputs)?;
        let outlets = outlets(size, inputs)?;
        let start = match &inputs.heights {
            Some(heights) => checked_heights(heights)?.clone(),
            None => start::heights(seed, region, &outlets)?,
        };
        Ok(Self {
            cell_m: region.cell_m,
            passes: settings.erosion.passes,
            rates,
            travel_times: travel_times(&settings.erosion, region.cell_m, (size.0 * size.1) as u32).into(),
            roles: Arc::new(roles(&start, &outlets)),
            start: Arc::new(start),
            factors: factors.map(Arc::new),
        })
    }

    /// Columns and rows.
    pub fn size(&self) -> (usize, usize) {
        self.start.size()
    }

    /// The side of one cell.
    pub fn cell_m(&self) -> f64 {
        self.cell_m
    }

    /// The passes that the settings ask for.
    pub fn passes(&self) -> u32 {
        self.passes
    }

    /// The heights before the first pass.
    pub fn start(&self) -> &Raster<i32> {
        &self.start
    }

    /// Whether a cell is an outlet.
    pub fn is_outlet(&self, x: usize, y: usize) -> bool {
        self.roles[(x, y)] == OUTLET
    }

    /// Refuses to take over a run of `other` unless the same cells have data.
    pub(super) fn check_replaces(&self, other: &Self) -> Result<()> {
        let outside = |model: &Self| model.roles.map(|&role| role == OUTSIDE);
        if !Arc::ptr_eq(&self.roles, &other.roles) && outside(self) != outside(other) {
            refuse!("a run cannot change its size or its nodata cells: start a new one");
        }
        Ok(())
    }
}

/// The error for ground that stands too high after the flood that follows `passes_done` passes.
pub(super) fn too_high(passes_done: u32) -> Error {
    Error::Input(format!(
        "the ground rises past the limit of {LIMIT_M} m after {passes_done} passes: \
         lower erosion.uplift_m or erosion.passes, or raise erosion.erodibility"
    ))
}

fn check_same_size<T>(name: &str, map: &Raster<T>, (width, height): (usize, usize)) -> Result<()> {
    if map.size() != (width, height) {
        refuse!("the {name} is {}x{} cells, but the region is {width}x{height}", map.width(), map.height());
    }
    Ok(())
}

fn checked_heights(heights: &Raster<i32>) -> Result<&Raster<i32>> {
    let wild = |&height: &i32| height != NODATA && !(-LIMIT..=LIMIT).contains(&height);
    if let Some(at) = heights.cells().iter().position(wild) {
        let (x, y) = (at % heights.width(), at / heights.width());
        refuse!("the starting height at column {x}, row {y} is beyond ±{LIMIT_M} m");
    }
    if heights.cells().iter().all(|&height| height == NODATA) {
        refuse!("the starting heights hold no data");
    }
    Ok(heights)
}

fn outlets((width, height): (usize, usize), inputs: &Inputs) -> Result<Raster<bool>> {
    let Some(mask) = &inputs.outlets else {
        return Ok(Raster::from_fn(width, height, |x, y| {
            x == 0 || y == 0 || x == width - 1 || y == height - 1
        }));
    };
    check_same_size("outlet mask", mask, (width, height))?;
    if !mask.cells().contains(&true) {
        refuse!("the outlet mask marks no cell, so water has nowhere to leave");
    }
    Ok(mask.clone())
}

fn roles(start: &Raster<i32>, outlets: &Raster<bool>) -> Raster<u8> {
    let ragged = start.cells().contains(&NODATA);
    Raster::from_fn(start.width(), start.height(), |x, y| {
        let outside =
            |&(dx, dy): &(isize, isize)| start.get(x as isize + dx, y as isize + dy) == Some(&NODATA);
        if start[(x, y)] == NODATA {
            OUTSIDE
        } else if outlets[(x, y)] || (ragged && STEPS.iter().any(outside)) {
            OUTLET
        } else {
            UNROUTED
        }
    })
}

fn factors(size: (usize, usize), inputs: &Inputs) -> Result<Option<Raster<u32>>> {
    let maps = [("uplift map", &inputs.uplift), ("hardness map", &inputs.hardness)];
    for (name, map) in maps {
        let Some(map) = map else { continue };
        check_same_size(name, map, size)?;
        if let Some(at) = map.cells().iter().position(|factor| !(0.0..=MAX_FACTOR).contains(factor)) {
            let (x, y, factor) = (at % size.0, at / size.0, map.cells()[at]);
            refuse!("the {name} is {factor} at column {x}, row {y}, but must be from 0 to {MAX_FACTOR}");
        }
    }
    let packed = |x, y| {
        let [uplift, hardness] = maps.map(|(_, map)| {
            (map.as_ref().map_or(1.0, |map| map[(x, y)]) * (1 << FACTOR_BITS) as f32 + 0.5) as u32
        });
        uplift | hardness << 16
    };
    Ok(maps.iter().any(|(_, map)| map.is_some()).then(|| Raster::from_fn(size.0, size.1, packed)))
}
