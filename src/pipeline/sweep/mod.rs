//! Many boards, over a range of seeds and the values of some knobs.
//!
//! Knobs are nested by the first step that they change, so no step is done twice with the same knobs.

mod figures;
mod ranges;

use std::cmp::Ordering;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::board::Board;
use super::{Eroded, Eroder, Request};
use crate::error::{Error, Result, refuse};
use crate::ground::{Candidate, Ground, pick_window, rank_windows};
use crate::layout::Rule;
use crate::settings::{Knob, Settings};
pub use figures::{FIGURES, Figure};
pub use ranges::{Axis, Seeds, Shard};

/// The most boards in one sweep.
pub const MAX_BOARDS: u64 = 1_000_000;

/// About how many cells are eroded in one batch.
const BATCH_CELLS: usize = 4 << 20;

/// The steps from a seed to a board, in order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Erode,
    Rank,
    Sample,
    Lay,
}

impl Step {
    /// The first that a knob changes.
    fn of(knob: &Knob) -> Self {
        match knob.section_and_name() {
            _ if knob.shapes_region() => Self::Erode,
            ("board", "window") => Self::Sample,
            ("board", _) => Self::Rank,
            _ => Self::Lay,
        }
    }
}

/// What to sweep.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// The settings and inputs that every board starts from. Its seed is not used.
    pub request: Request,
    /// The seeds.
    pub seeds: Range<u64>,
    /// The knobs that vary. Every combination of their values is laid out on every seed.
    pub axes: Vec<Axis>,
    /// The place in [`FIGURES`] of the one to rank by, highest first.
    pub rank_by: usize,
    /// How many of the best boards to keep.
    pub keep: usize,
}

/// One board of a sweep.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Its seed.
    pub seed: u64,
    /// Its value on each axis.
    pub values: Vec<f64>,
    /// Its [`FIGURES`], or why these knobs give no board on this seed.
    pub figures: Result<[f64; FIGURES.len()], String>,
    /// The rules that gave way.
    pub gave_way: Vec<Rule>,
}

/// A finished sweep.
#[derive(Clone, Debug, Default)]
pub struct Swept {
    /// Every board's row, best first. Ties go by seed, then by value; those with no board come last.
    pub rows: Vec<Row>,
    /// The best boards, with their rows.
    pub best: Vec<(Row, Board)>,
    /// How many regions were eroded.
    pub regions: u64,
}

/// Counts finished boards for a watcher.
struct Tally<'a> {
    done: AtomicU64,
    total: u64,
    watch: &'a (dyn Fn(u64, u64) -> ControlFlow<()> + Sync),
}

impl Tally<'_> {
    fn count_one(&self) -> Result<()> {
        match (self.watch)(self.done.fetch_add(1, Relaxed) + 1, self.total) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}

impl Sweep {
    /// Makes every board on all cores, and calls `watch(done, total)` after each. A `Break` cancels.
    /// A board that is refused gets a row that says why, unless all are.
    pub fn run(
        &self,
        eroder: &mut Eroder,
        watch: &(dyn Fn(u64, u64) -> ControlFlow<()> + Sync),
    ) -> Result<Swept> {
        let tally = Tally { done: AtomicU64::new(0), total: self.check()?, watch };
        let mut swept = Swept::default();
        let mut requests = self.requests();
        while let batch = next_batch(&mut requests)
            && !batch.is_empty()
        {
            let regions = batch.par_iter().zip(eroder.erode_many(&batch));
            let boards = regions.map(|(request, eroded)| self.on_region(request, eroded, &tally));
            swept = self.merge(swept, self.gather(boards)?);
            swept.regions += batch.len() as u64;
        }
        swept.rows.par_sort_by(|a, b| self.order(a, b));
        match swept.rows.first().map(|row| &row.figures) {
            Some(Err(cause)) => refuse!("no board could be made: {cause}"),
            _ => Ok(swept),
        }
    }

    /// The knobs that are varied and cannot act, each with why. One that another axis brings to life is not among them.
    pub fn idle_axes(&self) -> impl Iterator<Item = (&'static Knob, &'static str)> {
        let with = |knob: &Knob, value: f64| {
            let mut request = self.request.clone();
            knob.set(&mut request.settings, value).is_ok().then_some(request)
        };
        self.axes.iter().filter_map(move |axis| {
            let mut others = self
                .axes
                .iter()
                .flat_map(|other| other.values().iter().filter_map(|&value| with(other.knob(), value)));
            let reason = self.request.why_idle(axis.knob())?;
            others.all(|request| request.why_idle(axis.knob()).is_some()).then_some((axis.knob(), reason))
        })
    }

    /// The number of boards, or a refusal.
    fn check(&self) -> Result<u64> {
        self.request.settings.validate()?;
        if self.rank_by >= FIGURES.len() {
            refuse!("there is no figure number {} to rank by", self.rank_by);
        }
        for (place, axis) in self.axes.iter().enumerate() {
            let key = axis.knob().key;
            if self.axes[..place].iter().any(|other| other.knob().key == key) {
                refuse!("{key} is varied twice");
            }
            let sizes = ["region.width", "region.height", "region.cell_m"].contains(&key);
            if sizes && self.request.inputs.heights.is_some() {
                refuse!("{key} cannot vary, as the heightmap fixes it");
            }
        }
        let seeds = self.seeds.end.saturating_sub(self.seeds.start);
        let boards = self
            .axes
            .iter()
            .fold(seeds.max(1), |boards, axis| boards.saturating_mul(axis.values().len() as u64));
        if boards > MAX_BOARDS {
            refuse!(
                "this sweep is {boards} boards, but the limit is {MAX_BOARDS}: share it out with --shard"
            );
        }
        // Only if no combination of knobs has room for a board is the whole sweep refused.
        let steps = [Step::Erode, Step::Rank, Step::Sample];
        let check = |number| {
            let settings = self.variant(&self.request.settings, &steps, number);
            Board::check_request(&Request { settings, ..self.request.clone() })
        };
        if !self.variants(&steps).any(|number| check(number).is_ok()) {
            check(0)?;
        }
        Ok(if seeds == 0 { 0 } else { boards })
    }

    fn axes_of(&self, steps: &[Step]) -> impl Iterator<Item = &Axis> {
        self.axes.iter().filter(|axis| steps.contains(&Step::of(axis.knob())))
    }

    /// The combinations of the axes of some steps, by number.
    fn variants(&self, steps: &[Step]) -> Range<usize> {
        0..self.axes_of(steps).map(|axis| axis.values().len()).product()
    }

    /// Some settings with one of those combinations.
    fn variant(&self, settings: &Settings, steps: &[Step], mut number: usize) -> Settings {
        let mut settings = settings.clone();
        for axis in self.axes_of(steps) {
            let values = axis.values();
            axis.knob().set(&mut settings, values[number % values.len()]).expect("an axis checks its values");
            number /= values.len();
        }
        settings
    }

    /// Every region to erode.
    fn requests(&self) -> impl Iterator<Item = Request> {
        self.variants(&[Step::Erode]).flat_map(move |number| {
            let settings = self.variant(&self.request.settings, &[Step::Erode], number);
            let inputs = &self.request.inputs;
            self.seeds.clone().map(move |seed| Request {
                seed,
                settings: settings.clone(),
                inputs: inputs.clone(),
            })
        })
    }

    /// Gathers the boards of every combination of one step's knobs.
    fn each(
        &self,
        step: Step,
        settings: &Settings,
        boards: impl Fn(&Settings) -> Result<Swept> + Sync,
    ) -> Result<Swept> {
        let numbers = self.variants(&[step]).into_par_iter();
        self.gather(numbers.map(|number| boards(&self.variant(settings, &[step], number))))
    }

    fn on_region(&self, request: &Request, eroded: Result<Eroded>, tally: &Tally) -> Result<Swept> {
        let (seed, region) = (request.seed, refusal(eroded)?.map(|eroded| eroded.region));
        self.each(Step::Rank, &request.settings, |settings| {
            let ranked = unless_refused(&region, |region| {
                Ok((rank_windows(region, seed, settings)?, Arc::clone(region)))
            })?;
            self.each(Step::Sample, settings, |settings| {
                let ground = unless_refused(&ranked, |(ranked, region)| {
                    let chosen = pick_window(ranked, settings)?;
                    Ok((chosen, Ground::sample(region, chosen.window, settings)?))
                })?;
                self.each(Step::Lay, settings, |settings| {
                    let swept = self.one(seed, settings, &ground)?;
                    tally.count_one().map(|()| swept)
                })
            })
        })
    }

    fn one(
        &self,
        seed: u64,
        settings: &Settings,
        ground: &Result<(Candidate, Ground), String>,
    ) -> Result<Swept> {
        let lay = |(window, ground): &(Candidate, Ground)| {
            let board = Board::on_ground(Arc::new(ground.with_knobs(settings)?), seed)?;
            Ok((figures::measure(&board, window)?, board))
        };
        let (figures, board) = match unless_refused(ground, lay)? {
            Ok((figures, board)) => (Ok(figures), Some(board)),
            Err(cause) => (Err(cause), None),
        };
        let values = self.axes.iter().map(|axis| axis.knob().get(settings).items()[0]).collect();
        let gave_way = board.as_ref().map_or(Vec::new(), |board| board.layout.gave_way.clone());
        let row = Row { seed, values, figures, gave_way };
        Ok(Swept {
            best: board.map(|board| (row.clone(), board)).into_iter().collect(),
            rows: vec![row],
            regions: 0,
        })
    }

    fn gather(&self, parts: impl ParallelIterator<Item = Result<Swept>>) -> Result<Swept> {
        parts.try_reduce(Swept::default, |a, b| Ok(self.merge(a, b)))
    }

    fn merge(&self, mut swept: Swept, other: Swept) -> Swept {
        swept.rows.extend(other.rows);
        swept.best.extend(other.best);
        swept.best.sort_by(|a, b| self.order(&a.0, &b.0));
        swept.best.truncate(self.keep);
        swept
    }

    fn order(&self, a: &Row, b: &Row) -> Ordering {
        let figure =
            |row: &Row| row.figures.as_ref().map_or(f64::NEG_INFINITY, |figures| figures[self.rank_by]);
        let by_values = || a.values.partial_cmp(&b.values).expect("knobs are never NaN");
        figure(b).total_cmp(&figure(a)).then(a.seed.cmp(&b.seed)).then_with(by_values)
    }
}

/// The next requests, up to about [`BATCH_CELLS`].
fn next_batch(requests: impl Iterator<Item = Request>) -> Vec<Request> {
    let (mut batch, mut cells) = (Vec::new(), 0);
    for request in requests {
        let (width, height) = request.size();
        cells += width * height;
        batch.push(request);
        if cells >= BATCH_CELLS {
            break;
        }
    }
    batch
}

/// Parts a refusal, which costs one board, from any other failure, which ends the sweep.
fn refusal<T>(outcome: Result<T>) -> Result<Result<T, String>> {
    match outcome {
        Ok(value) => Ok(Ok(value)),
        Err(Error::Input(cause)) => Ok(Err(cause)),
        Err(failure) => Err(failure),
    }
}

/// Takes the next step toward a board, or passes on the refusal of an earlier one.
fn unless_refused<T, U>(
    earlier: &Result<T, String>,
    step: impl Fn(&T) -> Result<U>,
) -> Result<Result<U, String>> {
    match earlier {
        Ok(value) => refusal(step(value)),
        Err(cause) => Ok(Err(cause.clone())),
    }
}
