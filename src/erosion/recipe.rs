//! From parts that are known to be sound to a [`Model`].

use std::sync::Arc;

use super::flow::{OUTLET, OUTSIDE, STEPS};
use super::model::{Task, UNROUTED};
use super::plot::Plot;
use super::process::{BEFORE_DRAINAGE, SCHEDULE, Tectonics};
use super::routing::Routing;
use super::units::{FACTOR_BITS, ONE, travel_times};
use super::water::OpenSea;
use super::{Field, Findings, Keeping, Model, wind};
use crate::error::{Result, refuse};
use crate::fixed::{self, NODATA};
use crate::settings::{self, Edges};
use crate::{Raster, Settings};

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
    /// The settings of the other processes, with their eras. `knobs` replaces their erosion knobs.
    pub settings: Settings,
    /// These are as in a [`Plot`].
    pub inlet: Option<(usize, usize)>,
    pub sea: Option<OpenSea>,
    pub margin: usize,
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
            settings: Settings::default(),
            inlet: None,
            sea: None,
            margin: 0,
        }
    }

    /// With a map of factors, if there is one.
    pub fn with_map(mut self, field: Field, map: Option<&Raster<f32>>) -> Self {
        self.words[field as usize] = map.map(|map| Arc::new(factor_words(map)));
        self
    }

    /// The model of the job's first era.
    pub fn model(self) -> Result<Model> {
        let Self { seed, knobs, cell_m, mut start, outlets, mut words, lakes, inlet, sea, margin, .. } = self;
        let settings = Settings { erosion: knobs, ..self.settings };
        let is_even = words[Field::Uplift as usize].is_none();
        let lake_rise = if is_even { Tectonics::of(&settings).uplift as i32 } else { 0 };
        let first = settings.at_pass(0);
        if let Some(sea) = &sea {
            let start = Arc::make_mut(&mut start).cells_mut();
            sea.surface(fixed::or_nodata(first.region.sea_level_m))
                .for_each(|(cell, level)| start[cell] = level);
        }
        let (routing, starts) =
            (Routing::new(seed, lakes, settings.erosion.wander, lake_rise), settings.era_starts());
        let has_sediment = settings.in_some_era(|now| now.sediment.share > 0.0);
        let plot = Plot {
            seed,
            rain: words[Field::Rain as usize].take(),
            inlet,
            sea,
            margin,
            wraps: settings.region.edges == Edges::Wrap,
            carves: settings.carves(),
            has_rock: has_sediment || words[Field::Structure as usize].is_some(),
            has_sediment,
            settings,
        };
        let mut job = Model {
            cell_m,
            plot: Arc::new(plot),
            span: 0..0,
            settings: Arc::new(first),
            wind: None,
            sea_level: None,
            rise_a_pass: 0,
            written: [false; Field::COUNT],
            routing,
            unit_weight: 1,
            top_speed_cells: self.top_speed_cells,
            travel_times: Arc::default(),
            roles: Arc::new(roles(&start, outlets)),
            start,
            words,
            keeping: self.keeping,
            plans: Arc::default(),
            tasks: Arc::default(),
            water: None,
            findings: Findings::default(),
        };
        // Every era is planned now, so that a fault in any is refused at once. The first is planned last.
        for pass in starts.into_iter().rev() {
            let wind = (pass == 0 && job.has_wind()).then(|| Arc::new(wind::rain(&job, &job.start)));
            job = job.at_pass(pass, wind)?;
        }
        Ok(job)
    }
}

impl Model {
    /// The job's model for a pass, under some pattern of wind-borne rain.
    pub(super) fn at_pass(&self, pass: u32, wind: Option<Arc<Raster<f32>>>) -> Result<Self> {
        let span = self.span_at(pass);
        let settings = Arc::new(self.plot.settings.at_pass(span.start.min(self.passes().saturating_sub(1))));
        let sea_level = self.plot.sea.as_ref().map(|_| fixed::or_nodata(settings.region.sea_level_m));
        let mut model = Self { span, settings, wind, sea_level, ..self.clone() };
        let mut total = model.start.cells().len() as u32;
        if model.plot.rain.is_some() || model.plot.inlet.is_some() || model.wind.is_some() {
            let weights;
            (weights, model.unit_weight, total) = model.rain_weights()?;
            model.words[Field::Rain as usize] = Some(Arc::new(weights));
        }
        if !model.plot.carves {
            let sums = (model.unit_weight, total);
            model.travel_times =
                travel_times(model.knobs(), model.cell_m, sums, model.top_speed_cells).into();
        }
        if model.plot.has_sediment {
            model.rise_a_pass = model.total_rise();
        }
        model.plans = SCHEDULE.iter().map(|process| (process.plan)(&model)).collect::<Result<_>>()?;
        let tasks = |processes: std::ops::Range<usize>| {
            let steps = |process: usize| model.plans[process].steps.iter().map(move |step| (process, step));
            let tasks = processes.flat_map(steps);
            tasks
                .map(|(process, step)| Task { process, kernel_index: step.kernel, reach: step.reach })
                .collect()
        };
        model.tasks = Arc::new([0..BEFORE_DRAINAGE, BEFORE_DRAINAGE..SCHEDULE.len()].map(tasks));
        for task in model.tasks.iter().flatten() {
            model.written[task.kernel().writes as usize] = true;
        }
        Ok(model)
    }

    /// Each cell's weight in an upstream sum, that of ordinary rain, and their total. Ordinary rain weighs 256,
    /// or the greatest power of two that keeps the total within [`SUM_LIMIT`].
    fn rain_weights(&self) -> Result<(Raster<i32>, u32, u32)> {
        let ((width, height), plot) = (self.size(), &self.plot);
        let factors = Raster::from_fn(width, height, |x, y| {
            let factor = plot.rain.as_ref().map_or(ONE, |rain| rain[(x, y)]);
            self.wind.as_ref().map_or(factor, |wind| (factor as f32 * wind[(x, y)] + 0.5) as i32)
        });
        let inflow_cells =
            plot.inlet.map_or(0.0, |_| plot.settings.rain.inflow_km2 * 1e6 / (self.cell_m * self.cell_m));
        for unit in (0..=8).rev().map(|bits| 1 << bits) {
            let (weight, inflow) = (
                |&factor: &i32| (factor * unit + ONE / 2) >> FACTOR_BITS,
                (inflow_cells * f64::from(unit)).round(),
            );
            let total = factors.cells().iter().map(|factor| weight(factor) as u64).sum::<u64>()
                + inflow.min(1e18) as u64;
            if total < SUM_LIMIT {
                let mut weights = factors.par_map(weight);
                plot.inlet.into_iter().for_each(|inlet| weights[inlet] += inflow as i32);
                return Ok((weights, unit as u32, total as u32));
            }
        }
        refuse!(
            "the rain's factors and the inflow's cells add up to over {SUM_LIMIT}: lower them, and raise erosion.erodibility instead"
        )
    }
}

/// A map's factors in 1024ths.
pub(super) fn factor_words(map: &Raster<f32>) -> Raster<i32> {
    map.par_map(|factor| (factor * ONE as f32 + 0.5) as i32)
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
