//! A pass as the GPU runs it: its steps, the buffers that each reads and writes, and the order of dispatches.
//!
//! A stencil cannot write the buffer that it reads, so a field that one writes has a second, spare buffer.
//! A "station" is a pipeline with one choice of those buffers bound. Station 0 drains.

use super::Gpu;
use super::layout::{STEP, StepWord, Turn};
use super::program::{COPY, FUSED, Program, kernel_number};
use crate::erosion::model::Task;
use crate::erosion::process::{SCHEDULE, Wgsl};
use crate::erosion::units::{FACTOR_BITS, ONE, PASS_TIME};
use crate::erosion::{Field, Model};

/// Loop turns that one invocation may spend on walks. Mesa's software driver silently ends loops
/// after 65,535.
const WALK_BUDGET: u32 = 60_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Station {
    pub program: Program,
    /// The field that its steps write, and whether they do so in place.
    pub writes: Option<(Field, bool)>,
    /// Which fields are in their spare buffers when it starts.
    pub in_spare: [bool; Field::COUNT],
}

pub struct Schedule {
    pub stations: Vec<Station>,
    pub steps: Vec<StepWord>,
    pub steps_before_drainage: usize,
    pub is_fused: bool,
}

impl Schedule {
    pub fn new(gpu: &Gpu, model: &Model) -> Self {
        let mut tasks = model.tasks.iter().flatten();
        let is_fused = gpu.can_fuse()
            && !model.routing.lakes
            && tasks.all(|task| FUSED.contains(&SCHEDULE[task.process].name));
        let program = if is_fused { Program::Fused } else { Program::Drainage };
        let stations = vec![Station { program, writes: None, in_spare: [false; Field::COUNT] }];
        let mut schedule = Self { stations, steps: Vec::new(), steps_before_drainage: 0, is_fused };
        let walk_rounds = walk_rounds(gpu, model);
        // The fused pipeline lifts as it begins a flood.
        if !is_fused {
            schedule.add(&model.tasks[0], walk_rounds);
        }
        schedule.steps_before_drainage = schedule.steps.len();
        schedule.add(&model.tasks[1], walk_rounds);
        schedule
    }

    /// Adds some steps, and copies that leave each lasting field in its own buffer after them.
    fn add(&mut self, tasks: &[Task], walk_rounds: u32) {
        let (mut in_spare, mut last_writers) = ([false; Field::COUNT], [0; Field::COUNT]);
        for task in tasks {
            let (in_place, rounds) = match task.kernel().gpu {
                Wgsl::Point(_) => (true, 1),
                Wgsl::Stencil(_) | Wgsl::Tile(_) => (false, 1),
                Wgsl::Walk(_) => (false, walk_rounds),
                Wgsl::Skipped => continue,
            };
            let (field, kernel) = (task.kernel().writes, kernel_number(task.process, task.kernel_index));
            let word = StepWord {
                kernel,
                process: task.process as u32,
                reach: task.reach as u32,
                rounds,
                ..StepWord::default()
            };
            self.push(word, (field, in_place), &mut in_spare);
            last_writers[field as usize] = word.process;
        }
        for field in Field::ALL.into_iter().filter(|field| field.spec().lasts) {
            if in_spare[field as usize] {
                let word = StepWord {
                    kernel: COPY,
                    process: last_writers[field as usize],
                    rounds: 1,
                    ..StepWord::default()
                };
                self.push(word, (field, false), &mut in_spare);
            }
        }
    }

    fn push(
        &mut self,
        mut word: StepWord,
        (field, in_place): (Field, bool),
        in_spare: &mut [bool; Field::COUNT],
    ) {
        word.from_spare = in_spare[field as usize].into();
        if !self.is_fused {
            let program = Program::Process(word.process as usize);
            let station = Station { program, writes: Some((field, in_place)), in_spare: *in_spare };
            let known = self.stations.iter().position(|known| *known == station);
            word.station = known.unwrap_or(self.stations.len()) as u32;
            self.stations.extend(known.is_none().then_some(station));
        }
        in_spare[field as usize] ^= !in_place;
        self.steps.push(word);
    }

    /// The dispatches that the steps of a pass take.
    pub fn step_dispatches(&self) -> usize {
        self.steps.iter().map(|step| step.rounds as usize).sum()
    }

    /// The stations to dispatch after the latest turn, without end. Each drainage gets `drains` dispatches,
    /// or `first_drains` if it is the one that is under way or next.
    pub fn order(
        &self,
        latest: Turn,
        settles: bool,
        first_drains: usize,
        drains: usize,
    ) -> impl Iterator<Item = usize> {
        let of = |steps: &[StepWord]| {
            Vec::from_iter(
                steps
                    .iter()
                    .flat_map(|step| std::iter::repeat_n(step.station as usize, step.rounds as usize)),
            )
        };
        let (before, after) = self.steps.split_at(self.steps_before_drainage);
        let (in_after, between) = (of(after).len(), [of(after), of(before)].concat());
        let done = match latest.phase {
            STEP => {
                let earlier = of(&self.steps[..latest.step_index as usize]).len();
                // `between` starts after drainage, and the steps' own list starts before it.
                let place = (earlier + in_after) % between.len();
                place + latest.round as usize + usize::from(latest.waits == 0)
            }
            super::layout::IDLE if !settles => in_after,
            _ => between.len(),
        };
        let first =
            Vec::from_iter(between[done..].iter().copied().chain(std::iter::repeat_n(0, first_drains)));
        first.into_iter().chain(between.into_iter().chain(std::iter::repeat_n(0, drains)).cycle())
    }
}

/// How many dispatches a step that walks needs, to keep each invocation within [`WALK_BUDGET`].
fn walk_rounds(gpu: &Gpu, model: &Model) -> u32 {
    let fastest = model.travel_times.iter().map(|times| times[0]).min().unwrap_or(PASS_TIME);
    let softest = model.words(Field::Hardness).and_then(|hardness| hardness.cells().iter().copied().min());
    let shortest = (u64::from(fastest) * softest.unwrap_or(ONE) as u64) >> FACTOR_BITS;
    let links = (u64::from(PASS_TIME) / shortest.max(1)).clamp(1, model.start.cells().len() as u64);
    gpu.tiling().owned().div_ceil(WALK_BUDGET / links as u32)
}
