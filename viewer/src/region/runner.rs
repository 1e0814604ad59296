//! The erosion thread's job: bring a run to the pass that is wanted, and show it on the way.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quell::erosion::gpu::Gpu;
use quell::erosion::{Inputs, Model, Region, Work};
use quell::io::Project;
use quell::pipeline::{Backend, Eroder, Request};
use quell::{Error, Raster, Result};

use super::frame::{self, Numbers};
use super::live::Live;
use super::stroke::{Painted, Stroke, Tool};
use crate::graphics::Graphics;
use crate::render::Ground;
use crate::shared::Shared;
use crate::worker::Hatch;

/// Passes are done in batches of about this long, between looks at what is wanted.
const BATCH: Duration = Duration::from_millis(30);

/// A run that takes longer than this is shown as it goes.
pub const PATIENCE: Duration = Duration::from_millis(120);

/// Finished runs are remembered up to this many cells in all.
const REMEMBERED_CELLS: usize = 1 << 23;

#[derive(Clone, PartialEq)]
pub struct Want {
    pub project: Shared<Project>,
    pub backend: Backend,
    pub gpu: Option<Shared<Gpu>>,
    /// Passes past the last mean the finished region, unless a stroke keeps the run going.
    pub pass: u32,
    /// Whether a run that is already past that pass may stay where it is.
    pub or_later: bool,
    pub stroke: Option<Shared<Stroke>>,
    /// The map to draw.
    pub map: Option<Tool>,
    /// Whether anything looks at the numbers of a GPU run that is under way.
    pub numbers: bool,
    /// Whether the run will rest at that pass, so that its numbers must be exact.
    pub stops: bool,
    pub profile: bool,
}

/// How a finished run went.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub seconds: f64,
    pub checksum: String,
}

#[derive(Clone)]
pub struct Frame {
    pub project: Shared<Project>,
    pub pass: u32,
    pub ground: Ground,
    /// The heights a pass earlier.
    pub before: wgpu::Buffer,
    /// While a GPU run is under way, these may be from an earlier pass.
    pub numbers: Shared<Numbers>,
    /// The kernels that made it, or none if the CPU did.
    pub gpu: Option<Shared<Gpu>>,
    /// Why the CPU took over.
    pub fallback: Option<String>,
    pub work: Work,
    pub outcome: Option<Outcome>,
    pub map: Option<Map>,
    pub painted: Option<Painted>,
}

/// A map as the run uses it.
#[derive(Clone)]
pub struct Map {
    pub tool: Tool,
    pub values: Shared<Raster<f32>>,
    pub cells: wgpu::Buffer,
}

pub struct Runner {
    graphics: Graphics,
    live: Option<Live>,
    /// Finished runs, the latest first.
    finished: VecDeque<Frame>,
    /// The last map that was drawn, and the request that it is of.
    map: Option<(Request, Map)>,
    /// A request that the GPU could not do, and why.
    refused: Option<(Shared<Project>, String)>,
}

impl Runner {
    pub fn new(graphics: &Graphics) -> Self {
        Self { graphics: graphics.clone(), live: None, finished: VecDeque::new(), map: None, refused: None }
    }

    /// Runs on the CPU whatever the GPU fails at.
    pub fn make(&mut self, mut want: Want, hatch: &Hatch<Want, Frame>) -> Result<Frame> {
        self.refused.take_if(|(project, _)| !project.request.erodes_like(&want.project.request));
        if self.refused.is_some() {
            (want.backend, want.gpu) = (Backend::Cpu, None);
        }
        let made = self.reach(&want, hatch).and_then(|frame| self.dressed(frame, &want));
        if made.as_ref().is_err_and(|error| !matches!(error, Error::Cancelled)) {
            self.live = None;
        }
        match made {
            Err(Error::Gpu(cause)) if want.gpu.is_some() => {
                self.refused = Some((want.project.clone(), cause));
                self.make(want, hatch)
            }
            made => made,
        }
    }

    fn remembered(&self, want: &Want) -> Option<Frame> {
        let suits = |frame: &&Frame| {
            let same_backend =
                frame.gpu == want.gpu || (want.backend == Backend::Auto && frame.gpu.is_none());
            let timed = !want.profile || frame.gpu.is_none() || frame.work.stage_seconds.is_some();
            same_backend && timed && frame.project.request.erodes_like(&want.project.request)
        };
        self.finished.iter().find(suits).cloned()
    }

    fn remember(&mut self, frame: &Frame) {
        self.finished.push_front(frame.clone());
        let mut cells = 0;
        self.finished.retain(|frame| {
            let first = cells == 0;
            cells += frame.numbers.flooded.cells().len().max(1 << 14);
            first || cells <= REMEMBERED_CELLS
        });
    }

    fn reach(&mut self, want: &Want, hatch: &Hatch<Want, Frame>) -> Result<Frame> {
        let passes = want.project.request.settings.erosion.passes;
        let to_the_end = want.stroke.is_none() && want.pass >= passes;
        if to_the_end && let Some(frame) = self.remembered(want) {
            self.live = None;
            return Ok(frame);
        }
        let target = if to_the_end { passes } else { want.pass };
        let mut live = self.live_for(want, target)?;
        let stepped = self.step(&mut live, want, target, hatch);
        if stepped.is_err() || !to_the_end {
            let read_back = want.stops || live.reads_back(want);
            let live = self.live.insert(live);
            return stepped.and_then(|()| live.frame(&self.graphics, read_back));
        }
        live.timed(|run| run.settle())?;
        let mut frame = live.frame(&self.graphics, true)?;
        frame.outcome =
            Some(Outcome { seconds: live.spent.as_secs_f64(), checksum: frame.numbers.region.checksum() });
        self.remember(&frame);
        Ok(frame)
    }

    /// The run under way, if it can still reach the target, or else a new one.
    fn live_for(&mut self, want: &Want, target: u32) -> Result<Live> {
        let request = &want.project.request;
        let kept = self.live.take().and_then(|mut live| {
            let on_course =
                want.stroke.is_some() || (live.painted.is_none() && (want.or_later || live.pass() <= target));
            (on_course && live.suits(want)).then_some(live)
        });
        let past_the_end = want.stroke.is_some() && target >= request.settings.erosion.passes;
        let mut live = match (kept, self.remembered(want).filter(|_| past_the_end)) {
            (Some(live), _) => live,
            // A settled run cannot go on, so a brush starts a new one from its ground.
            (None, Some(frame)) => {
                let inputs =
                    Inputs { heights: Some(frame.numbers.region.heights.clone()), ..Inputs::default() };
                Live::start(
                    &self.graphics,
                    want,
                    &Model::new(request.seed, &request.settings, &inputs)?,
                    frame.pass,
                )?
            }
            (None, None) => Live::start(&self.graphics, want, &request.model()?, 0)?,
        };
        if let Some(stroke) = &want.stroke {
            live.paint(stroke)?;
        }
        Ok(live)
    }

    fn step(&mut self, live: &mut Live, want: &Want, target: u32, hatch: &Hatch<Want, Frame>) -> Result<()> {
        let (mut shown, mut patience) = (Instant::now(), PATIENCE);
        while live.pass() < target {
            let left = target - live.pass();
            let pass_time = live.spent.checked_div(live.run().pass());
            let batch = pass_time.map_or(1, |time| BATCH.div_duration_f64(time) as u32).max(1);
            if left > 1 && shown.elapsed() < patience {
                live.timed(|run| run.advance(batch.min(left - 1)))?;
            } else {
                let last = left == 1 && want.stops;
                let (started, read_back) = (Instant::now(), last || live.reads_back(want));
                live.last_pass(&self.graphics, read_back)?;
                if left > 1 {
                    hatch.show(self.dressed(live.frame(&self.graphics, read_back)?, want)?);
                    // Showing a large region must not take most of the run's time.
                    patience = (4 * started.elapsed()).max(BATCH);
                    shown = Instant::now();
                }
            }
            // A run that is nearly done ends, so that a dragged slider keeps showing results.
            if pass_time.is_some_and(|time| time * (target - live.pass()) > BATCH) && want.stroke.is_none() {
                hatch.still_wanted()?;
            }
        }
        Ok(())
    }

    /// Adds what a frame holds besides the run's state.
    fn dressed(&mut self, mut frame: Frame, want: &Want) -> Result<Frame> {
        frame.project = want.project.clone();
        frame.fallback = self.refused.as_ref().map(|(_, cause)| cause.clone());
        let Some(tool) = want.map else { return Ok(frame) };
        let mut request = want.project.request.clone();
        if let Some(painted) = &frame.painted {
            request.inputs = painted.inputs.clone();
        }
        if self.map.as_ref().is_none_or(|(of, map)| map.tool != tool || !of.erodes_like(&request)) {
            let values = tool.values(&request.inputs.effective(request.seed, &request.settings)?);
            self.map = Some((
                request,
                Map { tool, cells: frame::upload(&self.graphics, &values), values: values.into() },
            ));
        }
        Ok(Frame { map: self.map.as_ref().map(|(_, map)| map.clone()), ..frame })
    }
}

/// An eroder for detail and exports, on whichever back end is faster.
pub fn eroder(gpu: Option<&Shared<Gpu>>) -> Eroder {
    let hardware = gpu.filter(|gpu| !gpu.is_software());
    hardware.map_or(Eroder::new(Backend::Cpu), |gpu| Eroder::with_gpu(Backend::Auto, Gpu::clone(gpu)))
}

/// Erodes the jobs of some detail, until a worker wants something else.
pub fn erode_while_wanted<W, R>(
    gpu: Option<&Shared<Gpu>>,
    hatch: &Hatch<W, R>,
) -> impl FnMut(&Model) -> Result<Arc<Region>> {
    let mut eroder = eroder(gpu);
    move |model| {
        hatch.still_wanted()?;
        let mut watch = |_| hatch.still_wanted().map_or(ControlFlow::Break(()), ControlFlow::Continue);
        Ok(eroder.erode_model_watched(model, &mut watch)?.region)
    }
}
