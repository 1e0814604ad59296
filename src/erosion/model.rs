//! A checked erosion job, in the integer form that both back ends take.

use std::sync::Arc;

use super::Inputs;
use super::flow::{OUTLET, OUTSIDE, STEPS};
use super::rates::{FACTOR_BITS, PASS_TIME, Rates, travel_times};
use super::start::Start;
use crate::error::{Error, Result, refuse};
use crate::fixed::{LIMIT_M, NODATA};
use crate::{Raster, Settings, settings};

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
    /// The memory of a job and of the region that it gives, on either back end.
    pub(crate) const LEAST_BYTES_A_CELL: usize = 14;

    /// Checks a job and generates whatever `inputs` leaves out.
    pub fn new(seed: u64, settings: &Settings, inputs: &Inputs) -> Result<Self> {
        let start = Start::new(seed, settings, inputs)?;
        let (uplift, hardness) = (start.uplift(), start.hardness());
        let maps = [uplift.as_deref(), hardness.as_deref()];
        Self::from_parts(
            seed,
            &settings.erosion,
            settings.region.cell_m,
            start.heights(),
            &start.outlets,
            maps,
        )
    }

    /// A job that only finds how some ground drains.
    pub(crate) fn draining(
        seed: u64,
        mut settings: Settings,
        cell_m: f64,
        heights: Raster<i32>,
    ) -> Result<Self> {
        (settings.region.cell_m, settings.erosion.passes, settings.erosion.creep_m2) = (cell_m, 0, 0.0);
        Self::new(seed, &settings, &Inputs { heights: Some(heights), ..Inputs::default() })
    }

    /// A job from parts that are known to be sound. The maps are those of uplift and hardness.
    pub(crate) fn from_parts(
        seed: u64,
        knobs: &settings::Erosion,
        cell_m: f64,
        start: Raster<i32>,
        outlets: &Raster<bool>,
        maps: [Option<&Raster<f32>>; 2],
    ) -> Result<Self> {
        let factors = factors(maps);
        let top_factor = factors.iter().flat_map(Raster::cells).map(|both| both & 0xffff).max();
        Ok(Self {
            cell_m,
            passes: knobs.passes,
            rates: Rates::new(seed, knobs, cell_m, top_factor.unwrap_or(1 << FACTOR_BITS))?,
            travel_times: travel_times(knobs, cell_m, start.cells().len() as u32).into(),
            roles: Arc::new(roles(&start, outlets)),
            start: Arc::new(start),
            factors: factors.map(Arc::new),
        })
    }

    /// The same job, with no river's profile moving upstream by more than some cells a pass.
    pub(crate) fn with_top_speed(self, cells: f64) -> Self {
        let least = [1.0, std::f64::consts::SQRT_2].map(|link| (link / cells * f64::from(PASS_TIME)) as u32);
        let slowed = |[side, diagonal]: &[u32; 2]| [least[0].max(*side), least[1].max(*diagonal)];
        Self { travel_times: self.travel_times.iter().map(slowed).collect(), ..self }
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

    /// Rounds of sliding and creep in a pass.
    pub(crate) fn creep_rounds(&self) -> u32 {
        self.rates.creep_rounds()
    }

    /// A cell's flow word before the first routing.
    #[inline(always)]
    pub(super) fn unrouted_flow(&self, x: usize, y: usize) -> u32 {
        u32::from(self.roles[(x, y)]) | self.rates.cell_bits(x, y)
    }

    /// Whether a run of `other` can keep its flow words under this model.
    pub(super) fn drains_like(&self, other: &Self) -> bool {
        self.rates.step_key == other.rates.step_key && self.roles == other.roles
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

fn roles(start: &Raster<i32>, outlets: &Raster<bool>) -> Raster<u8> {
    if !start.cells().contains(&NODATA) {
        return outlets.map(|&outlet| if outlet { OUTLET } else { UNROUTED });
    }
    Raster::from_fn(start.width(), start.height(), |x, y| {
        let outside =
            |&(dx, dy): &(isize, isize)| start.get(x as isize + dx, y as isize + dy) == Some(&NODATA);
        if start[(x, y)] == NODATA {
            OUTSIDE
        } else if outlets[(x, y)] || STEPS.iter().any(outside) {
            OUTLET
        } else {
            UNROUTED
        }
    })
}

fn factors(maps: [Option<&Raster<f32>>; 2]) -> Option<Raster<u32>> {
    let (width, height) = maps[0].or(maps[1])?.size();
    Some(Raster::from_fn(width, height, |x, y| {
        let [uplift, hardness] =
            maps.map(|map| (map.map_or(1.0, |map| map[(x, y)]) * (1 << FACTOR_BITS) as f32 + 0.5) as u32);
        uplift | hardness << 16
    }))
}
