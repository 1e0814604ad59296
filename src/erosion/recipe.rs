//! From parts that are known to be sound to a [`Model`].

use std::sync::Arc;

use super::flow::{OUTLET, OUTSIDE, STEPS};
use super::model::{Task, UNROUTED};
use super::process::{BEFORE_DRAINAGE, SCHEDULE};
use super::routing::Routing;
use super::units::{FACTOR_BITS, ONE, travel_times};
use super::{Field, Findings, Keeping, Model};
use crate::error::{Result, refuse};
use crate::fixed::{NODATA, UNITS_PER_M};
use crate::{Raster, settings};

/// Upstream sums stay under this, to share a word with a direction.
const SUM_LIMIT: u64 = 1 << 28;

/// The parts of a job.
pub(crate) struct Recipe<'a> {
    pub seed: u64,
    pub knobs: settings::Erosion,
    pub cell_m: f64,
    pub start: Arc<Raster<i32>>,
    pub outlets: &'a Raster<bool>,
    /// The fields that it holds from the start, as [`Model::words`] gives them. Rain is a factor here.
    pub words: [Option<Arc<Raster<i32>>>; Field::COUNT],
    /// Whether depressions hold lakes, and are not filled.
    pub lakes: bool,
    /// The most cells that a river's profile moves upstream in a pass.
    pub top_speed_cells: f64,
    pub keeping: Option<Keeping>,
}

impl<'a> Recipe<'a> {
    /// A job with no maps, that fills its depressions.
    pub fn new(
        seed: u64,
        knobs: settings::Erosion,
        cell_m: f64,
        start: impl Into<Arc<Raster<i32>>>,
        outlets: &'a Raster<bool>,
    ) -> Self {
        let (start, words) = (start.into(), Default::default());
        Self {
            seed,
            knobs,
            cell_m,
            start,
            outlets,
            words,
            lakes: false,
            top_speed_cells: f64::INFINITY,
            keeping: None,
        }
    }

    /// With a map of factors, if there is one.
    pub fn with_map(mut self, field: Field, map: Option<&Raster<f32>>) -> Self {
        self.words[field as usize] = map.map(|map| Arc::new(factor_words(map)));
        self
    }

    pub fn model(self) -> Result<Model> {
        let Self { seed, knobs, cell_m, start, outlets, mut words, lakes, top_speed_cells, keeping } = self;
        let mut sums = (1, start.cells().len() as u32);
        if let Some(rain) = &mut words[Field::Rain as usize] {
            let (weights, unit, total) = rain_weights(rain)?;
            (*rain, sums) = (Arc::new(weights), (unit, total));
        }
        let is_even = words[Field::Uplift as usize].is_none();
        let lake_rise = if is_even { (knobs.uplift_m * f64::from(UNITS_PER_M)).round() as i32 } else { 0 };
        let mut model = Model {
            cell_m,
            routing: Routing::new(seed, lakes, knobs.wander, lake_rise),
            unit_weight: sums.0,
            top_speed_cells,
            travel_times: travel_times(&knobs, cell_m, sums, top_speed_cells).into(),
            roles: Arc::new(roles(&start, outlets)),
            knobs,
            start,
            words,
            keeping,
            plans: Arc::default(),
            tasks: Arc::default(),
            water: None,
            findings: Findings::default(),
        };
        model.plans = SCHEDULE.iter().map(|process| (process.plan)(&model)).collect::<Result<_>>()?;
        let tasks = |processes: std::ops::Range<usize>| {
            let steps = |process: usize| model.plans[process].steps.iter().map(move |step| (process, step));
            let tasks = processes.flat_map(steps);
            tasks
                .map(|(process, step)| Task { process, kernel_index: step.kernel, reach: step.reach })
                .collect()
        };
        model.tasks = Arc::new([0..BEFORE_DRAINAGE, BEFORE_DRAINAGE..SCHEDULE.len()].map(tasks));
        Ok(model)
    }
}

/// A map's factors in 1024ths.
pub(super) fn factor_words(map: &Raster<f32>) -> Raster<i32> {
    map.par_map(|factor| (factor * ONE as f32 + 0.5) as i32)
}

/// Each cell's weight in an upstream sum, that of ordinary rain, and their total. Ordinary rain weighs 256,
/// or the greatest power of two that keeps the total within [`SUM_LIMIT`].
fn rain_weights(factors: &Raster<i32>) -> Result<(Raster<i32>, u32, u32)> {
    for unit in (0..=8).rev().map(|bits| 1 << bits) {
        let weight = |&factor: &i32| (factor * unit + ONE / 2) >> FACTOR_BITS;
        let total: u64 = factors.cells().iter().map(|factor| weight(factor) as u64).sum();
        if total < SUM_LIMIT {
            return Ok((factors.par_map(weight), unit as u32, total as u32));
        }
    }
    refuse!(
        "the rain map's factors add up to over {SUM_LIMIT}: lower them, and raise erosion.erodibility instead"
    )
}

/// Each cell's role. A cell that touches nodata is an outlet too.
pub(super) fn roles(start: &Raster<i32>, outlets: &Raster<bool>) -> Raster<u8> {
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
