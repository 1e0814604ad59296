//! What holds for a whole run, and how a run moves from one era's model to the next.

use std::sync::Arc;

use super::flow::OUTLET;
use super::model::UNROUTED;
use super::process::Tectonics;
use super::units::{LOAD_BITS, ONE};
use super::water::OpenSea;
use super::{Budget, Field, Model, wind};
use crate::{Raster, Result, Settings};

/// The passes for which one pattern of wind-borne rain holds.
const WIND_PASSES: u32 = 32;

/// What all the eras of a job share.
#[derive(Debug)]
pub(super) struct Plot {
    pub seed: u64,
    /// With its eras.
    pub settings: Settings,
    /// The rain map's factors, in 1024ths.
    pub rain: Option<Arc<Raster<i32>>>,
    /// The cell at which a river enters.
    pub inlet: Option<(usize, usize)>,
    pub sea: Option<OpenSea>,
    /// See [`Model::margin`].
    pub margin: usize,
    pub wraps: bool,
    /// Whether carving takes the place of incision.
    pub carves: bool,
    /// Whether the rock's hardness is worked out in each pass.
    pub has_rock: bool,
    pub has_sediment: bool,
}

/// What a back end gives of a run, for it to be taken through its eras.
pub(super) trait Engine {
    fn model(&self) -> &Model;
    fn passes_done(&self) -> u32;
    /// Goes on from the present ground under another model of the same cells.
    fn load(&mut self, model: &Model) -> Result<()>;
    /// Does some passes under the present model.
    fn step(&mut self, passes: u32) -> Result<()>;
    /// A field as it stands after the last pass.
    fn words(&mut self, field: Field) -> Result<Raster<i32>>;
    /// The sediment that has left the region, in height units times cells.
    fn exported(&mut self) -> i64;
    /// The uplift so far, less subsidence, in the same units.
    fn risen(&mut self) -> &mut i128;

    fn advance_through_eras(&mut self, passes: u32) -> Result<()> {
        let end = self.passes_done().saturating_add(passes);
        while self.passes_done() < end {
            let pass = self.passes_done();
            if pass >= self.model().span.end {
                let ground = self.model().has_wind().then(|| self.words(Field::Height)).transpose()?;
                let wind = ground.map(|ground| Arc::new(wind::rain(self.model(), &ground)));
                self.load(&self.model().at_pass(pass, wind)?)?;
            }
            let passes = end.min(self.model().span.end) - pass;
            self.step(passes)?;
            *self.risen() += i128::from(passes) * i128::from(self.model().rise_a_pass);
        }
        Ok(())
    }

    /// Takes over another job, in the era that the run has reached.
    fn repaint_in_era(&mut self, job: &Model) -> Result<()> {
        job.check_replaces(self.model())?;
        if job.span.contains(&self.passes_done()) && !job.has_wind() {
            return self.load(job);
        }
        let wind = self.model().wind.clone().filter(|_| job.has_wind()).or(job.wind.clone());
        // The present era is the last pass's until the next one begins, so that the rain changes when it would have.
        self.load(&job.at_pass(self.passes_done().saturating_sub(1), wind)?)
    }

    fn sediment_budget(&mut self) -> Result<Option<Budget>> {
        if !self.model().plot.has_sediment {
            return Ok(None);
        }
        let model = self.model().clone();
        let total = |words: &Raster<i32>, role: u8| -> i128 {
            let cells = words.cells().iter().zip(model.roles.cells());
            cells.map(|(&word, &own)| if own == role { i64::from(word) } else { 0 }).sum::<i64>().into()
        };
        let heights = total(&self.words(Field::Height)?, UNROUTED);
        let (datum, load) = (total(&self.words(Field::Datum)?, UNROUTED), self.words(Field::Load)?);
        Ok(Some(Budget {
            uplift: *self.risen(),
            storage: heights - total(&model.start, UNROUTED),
            export: i128::from(self.exported()) + (total(&load, OUTLET) << LOAD_BITS),
            // Ground that was laid since the datum is still to be taken from the load.
            in_transit: (total(&load, UNROUTED) << LOAD_BITS) + datum - heights,
        }))
    }
}

impl Model {
    pub(super) fn has_wind(&self) -> bool {
        self.plot.settings.rain.wind > 0.0
    }

    /// The passes round one for which the knobs and the rain stand still.
    pub(super) fn span_at(&self, pass: u32) -> std::ops::Range<u32> {
        let starts = self.plot.settings.era_starts();
        let start = starts.iter().copied().filter(|&start| start <= pass).max().unwrap_or(0);
        let end = starts.into_iter().find(|&start| start > pass).unwrap_or(u32::MAX);
        let gust = pass - pass % WIND_PASSES;
        if self.has_wind() { start.max(gust)..end.min(gust.saturating_add(WIND_PASSES)) } else { start..end }
    }

    /// The length and the settings of each era before a pass, or of as much of it as lies before.
    pub(super) fn eras_before(&self, pass: u32) -> Vec<(u32, Settings)> {
        let mut starts = self.plot.settings.era_starts();
        starts.retain(|&start| start < pass);
        starts.push(pass);
        Vec::from_iter(
            starts.array_windows().map(|&[start, end]| (end - start, self.plot.settings.at_pass(start))),
        )
    }

    /// The uplift of all the cells in one pass, less their subsidence.
    pub(super) fn total_rise(&self) -> i64 {
        let (tectonics, factors) = (Tectonics::of(&self.settings), self.words(Field::Uplift));
        let eroding = (0..).zip(self.roles.cells()).filter(|(_, role)| **role == UNROUTED);
        eroding
            .map(|(cell, _)| i64::from(tectonics.net(factors.map_or(ONE, |factors| factors.cells()[cell]))))
            .sum()
    }
}
