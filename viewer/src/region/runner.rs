//! The erosion thread's job: bring a run to the pass that is wanted, and show it on the way.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quell::erosion::gpu::{Gpu, GpuRun};
use quell::erosion::{CpuRun, Inputs, Model, Region, Run, Work};
use quell::io::Project;
use quell::pipeline::{Backend, Eroder, Request, gpu_is_faster};
use quell::{Error, Raster, Result};

use super::brush::{Stroke, Tool};
use super::frame::{self, Numbers};
use crate::graphics::Graphics;
use crate::render::{Drainage, Ground, Shared};
use crate::worker::Hatch;

/// Passes are done in batches of about this long, between looks at what is wanted.
const BATCH: Duration = Duration::from_millis(30);

/// A run that takes longer than this is shown as it goes.
const PATIENCE: Duration = Duration::from_millis(120);

/// Finished runs are remembered up to this many cells in all.
const REMEMBERED_CELLS: usize = 1 << 23;

#[derive(Clone, PartialEq)]
pub struct Want {
    pub project: Shared<Project>,
    pub backend: Backend,
    pub gpu: Option<Shared<Gpu>>,
    /// Passes past the last mean the finished region, unless a stroke keeps the run going.
    pub pass: u32,
    pub stroke: Option<Shared<Stroke>>,
    /// The map to draw.
    pub map: Option<Tool>,
    /// Whether anything looks at the numbers of a GPU run that is under way.
    pub numbers: bool,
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
    /// A stroke, and the inputs with it painted in.
    pub painted: Option<(Shared<Stroke>, Arc<Inputs>)>,
}

/// A map as the run uses it.
#[derive(Clone)]
pub struct Map {
    pub tool: Tool,
    pub values: Shared<Raster<f32>>,
    pub cells: wgpu::Buffer,
}

enum Engine {
    Cpu(Box<CpuRun>),
    Gpu(Box<GpuRun>, Shared<Gpu>),
}

/// Heights, wherever the run keeps them.
enum Heights {
    Host(Raster<i32>),
    Device(wgpu::Buffer),
}

/// A run that has not settled.
struct Live {
    project: Shared<Project>,
    /// The back end that was asked for, and the kernels that there were to choose.
    offered: (Backend, Option<Shared<Gpu>>),
    engine: Engine,
    /// Passes that were done before this run took over the ground.
    first_pass: u32,
    painted: Option<(Shared<Stroke>, Arc<Inputs>)>,
    /// Whether its cells can be drawn as they are, straight from the device.
    drawable: bool,
    profiled: bool,
    spent: Duration,
    /// The last copy in main memory, and when another may be made.
    numbers: Option<(Shared<Numbers>, Instant)>,
    before: Option<Heights>,
}

impl Live {
    fn run(&mut self) -> &mut dyn Run {
        match &mut self.engine {
            Engine::Cpu(run) => run.as_mut(),
            Engine::Gpu(run, _) => run.as_mut(),
        }
    }

    fn gpu(&self) -> Option<Shared<Gpu>> {
        match &self.engine {
            Engine::Cpu(_) => None,
            Engine::Gpu(_, gpu) => Some(gpu.clone()),
        }
    }

    fn pass(&mut self) -> u32 {
        self.first_pass + self.run().pass()
    }

    fn timed(&mut self, step: impl FnOnce(&mut dyn Run) -> Result<()>) -> Result<()> {
        let started = Instant::now();
        let done = step(self.run());
        self.spent += started.elapsed();
        done
    }

    /// Does one pass, and keeps the heights from before it.
    fn last_pass(&mut self, graphics: &Graphics, on_host: bool) -> Result<()> {
        self.before = Some(match &self.engine {
            Engine::Gpu(run, _) if self.drawable && !on_host => {
                Heights::Device(graphics.copy(&run.buffers().heights))
            }
            _ => Heights::Host(self.run().snapshot()?.region.heights),
        });
        self.timed(|run| run.advance(1))
    }

    /// Whether the next frame copies the run's state into main memory.
    fn reads_back(&self, want: &Want) -> bool {
        let stale = |(_, due): &(_, Instant)| want.numbers && Instant::now() > *due;
        !self.drawable || self.numbers.as_ref().is_none_or(stale)
    }

    fn frame(&mut self, graphics: &Graphics, read_back: bool) -> Result<Frame> {
        let (host_before, before) = match &self.before {
            Some(Heights::Host(heights)) => (Some(heights.clone()), Some(frame::upload(graphics, heights))),
            Some(Heights::Device(cells)) => (None, Some(cells.clone())),
            None => (None, None),
        };
        let numbers = match &self.numbers {
            Some((numbers, _)) if !read_back => numbers.clone(),
            _ => {
                let started = Instant::now();
                let numbers = Shared::from(Numbers::new(self.run().snapshot()?, host_before));
                self.numbers = Some((numbers.clone(), started + (10 * started.elapsed()).max(PATIENCE)));
                numbers
            }
        };
        let ground = match &self.engine {
            Engine::Gpu(run, _) if self.drawable => {
                let lent = run.buffers();
                let drainage =
                    Drainage { flow: graphics.copy(&lent.flow), areas: graphics.copy(&lent.areas) };
                Ground {
                    block: numbers.block,
                    heights: graphics.copy(&lent.heights),
                    drainage: Some(drainage),
                }
            }
            _ => numbers.upload(graphics),
        };
        Ok(Frame {
            project: self.project.clone(),
            pass: self.pass(),
            before: before.unwrap_or_else(|| ground.heights.clone()),
            ground,
            numbers,
            gpu: self.gpu(),
            fallback: None,
            work: self.run().work(),
            outcome: None,
            map: None,
            painted: self.painted.clone(),
        })
    }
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
            return Ok(frame);
        }
        let target = if to_the_end { passes } else { want.pass };
        let mut live = self.live_for(want, target)?;
        let stepped = self.step(&mut live, want, target, hatch);
        if stepped.is_err() || !to_the_end {
            let read_back = live.reads_back(want);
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
            let on_course = want.stroke.is_some() || (live.painted.is_none() && live.pass() <= target);
            let same_backend = live.offered == (want.backend, want.gpu.clone())
                && (live.profiled || !want.profile || live.gpu().is_none());
            (on_course && same_backend && live.project.request.erodes_like(request)).then_some(live)
        });
        let mut live = match (
            kept,
            self.remembered(want)
                .filter(|_| want.stroke.is_some() && target >= request.settings.erosion.passes),
        ) {
            (Some(live), _) => live,
            // A settled run cannot go on, so a brush starts a new one from its ground.
            (None, Some(frame)) => {
                let inputs =
                    Inputs { heights: Some(frame.numbers.region.heights.clone()), ..Inputs::default() };
                Live {
                    first_pass: frame.pass,
                    ..start(want, &Model::new(request.seed, &request.settings, &inputs)?)?
                }
            }
            (None, None) => start(want, &request.model()?)?,
        };
        if let Some(stroke) = &want.stroke
            && live.painted.as_ref().is_none_or(|(painted, _)| painted != stroke)
        {
            let inputs = stroke.paint(request)?;
            live.run().repaint(&Model::new(request.seed, &request.settings, &inputs)?)?;
            live.painted = Some((stroke.clone(), Arc::new(inputs)));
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
                let last = left == 1 && target == want.project.request.settings.erosion.passes;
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
            if pass_time.is_some_and(|time| time * left > BATCH) && want.stroke.is_none() {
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
        if let Some((_, inputs)) = &frame.painted {
            request.inputs = inputs.clone();
        }
        if self.map.as_ref().is_none_or(|(of, map)| map.tool != tool || !of.erodes_like(&request)) {
            let values = tool.values(request.inputs.effective(request.seed, &request.settings)?);
            self.map = Some((
                request,
                Map { tool, cells: frame::upload(&self.graphics, &values), values: values.into() },
            ));
        }
        Ok(Frame { map: self.map.as_ref().map(|(_, map)| map.clone()), ..frame })
    }
}

fn start(want: &Want, model: &Model) -> Result<Live> {
    let gpu = want.gpu.as_ref().filter(|_| want.backend == Backend::Gpu || gpu_is_faster(model, 1, true));
    let engine = match gpu {
        Some(gpu) => {
            let mut run = GpuRun::new(gpu, model)?;
            if want.profile {
                run.profile();
            }
            Engine::Gpu(Box::new(run), gpu.clone())
        }
        None => Engine::Cpu(Box::new(CpuRun::new(model))),
    };
    Ok(Live {
        project: want.project.clone(),
        offered: (want.backend, want.gpu.clone()),
        engine,
        first_pass: 0,
        painted: None,
        drawable: gpu.is_some() && frame::stride(model.start()) == 1,
        profiled: want.profile,
        spent: Duration::ZERO,
        numbers: None,
        before: None,
    })
}

/// An eroder for detail and exports, on whichever back end is faster.
pub fn eroder(gpu: Option<&Shared<Gpu>>) -> Eroder {
    gpu.map_or(Eroder::new(Backend::Cpu), |gpu| Eroder::with_gpu(Backend::Auto, Gpu::clone(gpu)))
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
