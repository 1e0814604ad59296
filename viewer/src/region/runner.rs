//! The erosion thread's job: bring a run to the pass that is wanted, and show it on the way.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quell::erosion::gpu::Gpu;
use quell::erosion::{Field, Model, Region, Run, Snapshot, Work};
use quell::io::Project;
use quell::pipeline::{Backend, Cache, Eroder, Request};
use quell::{Error, Raster, Result};

use super::frame::{self, Numbers};
use super::live::Live;
use super::stroke::{Painted, Stroke, values};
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
    /// The region that another generator saved for the project, to show in place of the finished run.
    pub saved: Option<Shared<Region>>,
    /// The field to draw.
    pub map: Option<Field>,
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

/// A field of a region, or a map as the run uses it.
#[derive(Clone)]
pub struct Map {
    pub field: Field,
    pub values: Shared<Raster<f32>>,
    pub cells: wgpu::Buffer,
}

pub struct Runner {
    graphics: Graphics,
    live: Option<Live>,
    finished: Cache<Frame>,
    /// The last input map that was drawn, and the request that it is of.
    map: Option<(Request, Map)>,
}

impl Runner {
    pub fn new(graphics: &Graphics) -> Self {
        Self { graphics: graphics.clone(), live: None, finished: Cache::new(REMEMBERED_CELLS), map: None }
    }

    pub fn make(&mut self, want: Want, hatch: &Hatch<Want, Frame>) -> Result<Frame> {
        let made = self.reach(&want, hatch).and_then(|frame| self.dressed(frame, &want));
        if made.as_ref().is_err_and(|error| !matches!(error, Error::Cancelled)) {
            self.live = None;
        }
        made
    }

    fn remembered(&mut self, want: &Want) -> Option<Frame> {
        if let Some(region) = &want.saved {
            return Some(self.saved_frame(want, region));
        }
        self.finished.find(&want.project.request, |frame| {
            let cpu_will_do =
                want.backend == Backend::Auto || (frame.fallback.is_some() && want.gpu.is_some());
            let timed = !want.profile || frame.gpu.is_none() || frame.work.stage_seconds.is_some();
            frame.project.made_by.is_none()
                && (frame.gpu == want.gpu || (frame.gpu.is_none() && cpu_will_do))
                && timed
        })
    }

    /// A frame that shows a region as it was saved.
    fn saved_frame(&mut self, want: &Want, region: &Region) -> Frame {
        let is_it = |frame: &Frame| frame.project.made_by.is_some() && *frame.numbers.region == *region;
        self.finished.find(&want.project.request, is_it).unwrap_or_else(|| {
            let snapshot = Snapshot { region: region.clone(), flooded: region.heights.map(|_| false) };
            let numbers = Numbers::new(snapshot, None, self.graphics.most_cells);
            let ground = numbers.upload(&self.graphics);
            let frame = Frame {
                project: want.project.clone(),
                pass: want.project.request.settings.erosion.passes,
                before: ground.heights.clone(),
                ground,
                numbers: numbers.into(),
                gpu: None,
                fallback: None,
                work: Work::default(),
                outcome: Some(Outcome { seconds: 0.0, checksum: region.checksum() }),
                map: None,
                painted: None,
            };
            self.finished.insert(&want.project.request, frame.clone(), true);
            frame
        })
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
        live.session.settle()?;
        let mut frame = live.frame(&self.graphics, true)?;
        frame.outcome = Some(Outcome {
            seconds: live.session.spent().as_secs_f64(),
            checksum: frame.numbers.region.checksum(),
        });
        self.finished.insert(&want.project.request, frame.clone(), true);
        Ok(frame)
    }

    /// The run under way, if it can still reach the target, or else a new one.
    fn live_for(&mut self, want: &Want, target: u32) -> Result<Live> {
        let request = &want.project.request;
        let kept = self.live.take().and_then(|live| {
            let on_course =
                want.stroke.is_some() || (live.painted.is_none() && (want.or_later || live.pass() <= target));
            (on_course && live.suits(want)).then_some(live)
        });
        let past_the_end = want.stroke.is_some() && target >= request.settings.erosion.passes;
        let mut live = match (kept, self.remembered(want).filter(|_| past_the_end)) {
            (Some(live), _) => live,
            // A settled run cannot go on, so a brush does it again, or starts a new one from its ground.
            (None, Some(frame)) if request.settings.has_history() => {
                let mut live = Live::start(&self.graphics, want, &request.model()?, 0)?;
                live.session.advance(frame.pass)?;
                live
            }
            (None, Some(frame)) => {
                let mut going_on = request.clone();
                going_on.go_on_from(request, &frame.numbers.region)?;
                Live::start(&self.graphics, want, &going_on.model()?, frame.pass)?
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
            let batch = live.session.passes_within(BATCH);
            if left > 1 && shown.elapsed() < patience {
                live.session.advance(batch.min(left - 1))?;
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
            if target - live.pass() > live.session.passes_within(BATCH) && want.stroke.is_none() {
                hatch.still_wanted()?;
            }
        }
        Ok(())
    }

    /// Adds what a frame holds besides the run's state.
    fn dressed(&mut self, mut frame: Frame, want: &Want) -> Result<Frame> {
        frame.project = want.project.clone();
        let Some(field) = want.map else { return Ok(frame) };
        let drawn = |values: Raster<f32>| Map {
            field,
            cells: frame::upload(&self.graphics, &values),
            values: values.into(),
        };
        if field.spec().map.is_none() {
            let region = &frame.numbers.region;
            let map = region
                .get(field)
                .map(|layer| drawn(super::fields::drawn_values(field, layer, region.cell_m)));
            return Ok(Frame { map, ..frame });
        }
        let mut request = want.project.request.clone();
        if let Some(painted) = &frame.painted {
            request.inputs = painted.inputs.clone();
        }
        if self.map.as_ref().is_none_or(|(of, map)| map.field != field || !of.erodes_like(&request)) {
            let map = drawn(values(
                field,
                &request.inputs.effective(request.seed, &request.settings)?,
                request.size(),
            ));
            self.map = Some((request, map));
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
