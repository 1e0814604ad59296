//! A checked erosion job, in the integer form that both back ends take.

use std::ops::Range;
use std::sync::Arc;

use super::flow::{OUTLET, OUTSIDE};
use super::plot::Plot;
use super::process::{Kernel, Plan, SCHEDULE};
use super::routing::Routing;
use super::water::StandingWater;
use super::{Field, Findings, Usage, stages};
use crate::error::{Error, Result, refuse};
use crate::fixed::LIMIT_M;
use crate::{Raster, Settings, settings};

/// The role of a cell that erodes. The others are [`OUTLET`] and [`OUTSIDE`].
pub(super) const UNROUTED: u8 = 10;

/// A checked job: starting ground, outlets, maps and rates. Clones share their rasters.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) cell_m: f64,
    pub(super) plot: Arc<Plot>,
    /// The passes that this model is for, and the settings that hold in them.
    pub(super) span: Range<u32>,
    pub(super) settings: Arc<Settings>,
    /// Each cell's share of the wind's rain in those passes.
    pub(super) wind: Option<Arc<Raster<f32>>>,
    /// The level of an open sea.
    pub(super) sea_level: Option<i32>,
    /// With sediment, the uplift of all cells in a pass, less their subsidence.
    pub(super) rise_a_pass: i64,
    /// Whether some step of some era writes each field.
    pub(super) written: [bool; Field::COUNT],
    pub(super) routing: Routing,
    /// What a cell under ordinary rain adds to an upstream sum.
    pub(super) unit_weight: u32,
    pub(super) top_speed_cells: f64,
    pub(super) travel_times: Arc<[[u32; 2]]>,
    pub(super) start: Arc<Raster<i32>>,
    pub(super) roles: Arc<Raster<u8>>,
    /// See [`Self::words`].
    pub(super) words: [Option<Arc<Raster<i32>>>; Field::COUNT],
    pub(super) keeping: Option<Keeping>,
    /// One for each process of the schedule.
    pub(super) plans: Arc<[Plan]>,
    /// The steps of a pass before drainage, and those after it.
    pub(super) tasks: Arc<[Vec<Task>; 2]>,
    /// With a sea or lakes, the water that stands from the start.
    pub(super) water: Option<Arc<StandingWater>>,
    pub(super) findings: Findings,
}

/// How a job keeps the shape of its ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keeping {
    /// Steps of blur, whose taps lie 1, 2, 4 … cells apart.
    pub blurs: u32,
    /// The height below which it lowers no cell, in [`fixed`](crate::fixed) units.
    pub floor: i32,
}

/// A step of a pass, with the process that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Task {
    /// A place in the schedule.
    pub process: usize,
    /// A place among that process's kernels.
    pub kernel_index: usize,
    pub reach: usize,
}

impl Task {
    pub fn kernel(&self) -> &'static Kernel {
        &SCHEDULE[self.process].kernels[self.kernel_index]
    }

    pub fn stage(&self) -> usize {
        stages::of_process(self.process)
    }
}

impl Model {
    /// The memory of a job and of the region that it gives, on either back end.
    pub(crate) const LEAST_BYTES_A_CELL: usize = 14;

    /// Columns and rows, with the [margin](Self::margin).
    pub fn size(&self) -> (usize, usize) {
        self.start.size()
    }

    /// The cells on each side of an inland region that erode with it, and are cut off from its result.
    pub fn margin(&self) -> usize {
        self.plot.margin
    }

    /// The side of one cell.
    pub fn cell_m(&self) -> f64 {
        self.cell_m
    }

    /// The passes that the settings ask for.
    pub fn passes(&self) -> u32 {
        self.knobs().passes
    }

    /// The erosion knobs as the job uses them, with what weathering adds.
    pub fn knobs(&self) -> &settings::Erosion {
        &self.settings.erosion
    }

    /// The most cells that a river's profile moves upstream in a pass. It is infinite but for weathering.
    pub fn top_speed_cells(&self) -> f64 {
        self.top_speed_cells
    }

    /// The heights before the first pass. Over the sea and a closed basin's lake they are the water's.
    pub fn start(&self) -> &Raster<i32> {
        &self.start
    }

    /// Whether a cell is an outlet.
    pub fn is_outlet(&self, x: usize, y: usize) -> bool {
        self.roles[(x, y)] == OUTLET
    }

    /// A field that the job holds from its start, if it is on. Heights are in [`fixed`](crate::fixed)
    /// units and factors in 1024ths. Rain is what each cell adds to an upstream sum.
    pub fn words(&self, field: Field) -> Option<&Raster<i32>> {
        self.words[field as usize].as_deref()
    }

    /// How the job keeps its shape, if it weathers.
    pub fn keeping(&self) -> Option<Keeping> {
        self.keeping
    }

    /// What the job found in its starting ground.
    pub fn findings(&self) -> Findings {
        self.findings
    }

    /// The steps of a pass, besides drainage.
    pub(crate) fn step_count(&self) -> usize {
        self.tasks.iter().map(Vec::len).sum()
    }

    /// Whether some step writes a field.
    pub(super) fn writes(&self, field: Field) -> bool {
        self.written[field as usize]
    }

    /// Whether the job holds a field from its start, or some step writes it.
    pub(super) fn is_on(&self, field: Field) -> bool {
        self.words(field).is_some() || self.writes(field)
    }

    /// A field that the job holds from its start, unless an earlier model shares it.
    pub(super) fn new_words(&self, field: Field, earlier: Option<&Self>) -> Option<&Raster<i32>> {
        let held = earlier.and_then(|earlier| earlier.words(field));
        self.words(field).filter(|&words| !held.is_some_and(|held| std::ptr::eq(held, words)))
    }

    /// The fields that a region is made from, besides the heights and the drainage: the states that are on, and
    /// the datum.
    pub(super) fn other_states(&self) -> impl Iterator<Item = Field> {
        let is_state = |field: &Field| {
            (field.spec().usage == Usage::State && *field != Field::Height) || *field == Field::Datum
        };
        Field::ALL.into_iter().filter(is_state).filter(|&field| self.writes(field))
    }

    /// The most that the highest ground can rise in a pass.
    pub(super) fn most_gain(&self) -> i32 {
        self.active_plans().map(|plan| plan.most_gain).fold(0, i32::saturating_add)
    }

    /// The plans of the processes that are on.
    pub(super) fn active_plans(&self) -> impl Iterator<Item = &Plan> {
        self.plans.iter().filter(|plan| !plan.steps.is_empty())
    }

    /// What a cell with data adds to an upstream sum.
    #[inline(always)]
    pub(super) fn weight(&self, x: usize, y: usize) -> u32 {
        self.words(Field::Rain).map_or(1, |rain| rain[(x, y)] as u32)
    }

    /// The area that each unit of an upstream sum stands for.
    pub(super) fn unit_m2(&self) -> f64 {
        self.cell_m * self.cell_m / f64::from(self.unit_weight)
    }

    /// The outlets that the sea has moved since an earlier model of the run, with their heights.
    pub(super) fn moved_outlets(&self, earlier: &Self) -> Vec<(usize, i32)> {
        let sea = self.plot.sea.as_ref().zip(self.sea_level).filter(|_| self.sea_level != earlier.sea_level);
        sea.map_or(Vec::new(), |(sea, level)| sea.surface(level).collect())
    }

    /// The upstream sum from which a cell is a channel.
    pub(super) fn channel_sum(&self) -> u32 {
        let cells = self.knobs().channel_ha * 1e4 / (self.cell_m * self.cell_m);
        ((cells * f64::from(self.unit_weight)).ceil() as u32).max(1)
    }

    /// Whether a run of `other` can keep its drainage under this model.
    pub(super) fn drains_like(&self, other: &Self) -> bool {
        (self.routing.key, self.routing.wander) == (other.routing.key, other.routing.wander)
            && self.roles == other.roles
            && self.words(Field::Rain) == other.words(Field::Rain)
    }

    /// Refuses to take over a run of `other` unless the same cells have data, under the same kind of flood.
    pub(super) fn check_replaces(&self, other: &Self) -> Result<()> {
        let outside = |model: &Self| model.roles.map(|&role| role == OUTSIDE);
        if !Arc::ptr_eq(&self.roles, &other.roles) && outside(self) != outside(other) {
            refuse!("a run cannot change its size or its nodata cells: start a new one");
        }
        let kind = |model: &Self| (model.routing.lakes, model.plot.wraps, model.plot.has_sediment);
        if kind(self) != kind(other) {
            refuse!(
                "a run cannot change water.depressions or region.edges, or turn sediment on or off: start a new one"
            );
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
