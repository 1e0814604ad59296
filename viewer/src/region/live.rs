//! A run under way on either back end, and the frames that show it.
//!
//! A GPU run's buffers are copied on the device and drawn from there. Its state comes back to main
//! memory only now and then, for the read-out, the plots and the range of the colours.

use std::time::{Duration, Instant};

use quell::erosion::gpu::{Gpu, GpuRun};
use quell::erosion::{CpuRun, Model, Run};
use quell::io::Project;
use quell::pipeline::{Backend, Speeds};
use quell::{Raster, Result};

use super::frame::{self, Numbers};
use super::runner::{Frame, PATIENCE, Want};
use super::stroke::{Painted, Stroke};
use crate::graphics::Graphics;
use crate::render::{Drainage, Ground};
use crate::shared::Shared;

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
pub struct Live {
    project: Shared<Project>,
    /// The back end that was asked for, and the kernels that there were to choose.
    offered: (Backend, Option<Shared<Gpu>>),
    engine: Engine,
    /// Passes that were done before this run took over the ground.
    first_pass: u32,
    pub painted: Option<Painted>,
    /// Whether its cells can be drawn as they are, straight from the device.
    drawable: bool,
    profiled: bool,
    pub spent: Duration,
    /// The last copy in main memory, and when another may be made.
    numbers: Option<(Shared<Numbers>, Instant)>,
    before: Option<Heights>,
}

impl Live {
    pub fn start(graphics: &Graphics, want: &Want, model: &Model, first_pass: u32) -> Result<Self> {
        let gpu = want
            .gpu
            .as_ref()
            .filter(|_| want.backend == Backend::Gpu || Speeds::default().gpu_is_faster(model, 1, true));
        let engine = match gpu {
            Some(gpu) => {
                let mut run = GpuRun::new(gpu, model)?;
                if want.profile {
                    run.profile();
                }
                Engine::Gpu(Box::new(run), gpu.clone())
            }
            None => Engine::Cpu(Box::new(CpuRun::new(model)?)),
        };
        Ok(Self {
            project: want.project.clone(),
            offered: (want.backend, want.gpu.clone()),
            engine,
            first_pass,
            painted: None,
            drawable: gpu.is_some() && frame::stride(model.start(), graphics.most_cells) == 1,
            profiled: want.profile,
            spent: Duration::ZERO,
            numbers: None,
            before: None,
        })
    }

    /// Whether it is the job that is wanted, on the back end that is wanted.
    pub fn suits(&self, want: &Want) -> bool {
        let timed = self.profiled || !want.profile || self.gpu().is_none();
        timed
            && self.offered == (want.backend, want.gpu.clone())
            && self.project.request.erodes_like(&want.project.request)
    }

    pub fn run(&mut self) -> &mut dyn Run {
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

    pub fn pass(&mut self) -> u32 {
        self.first_pass + self.run().pass()
    }

    pub fn timed(&mut self, step: impl FnOnce(&mut dyn Run) -> Result<()>) -> Result<()> {
        let started = Instant::now();
        let done = step(self.run());
        self.spent += started.elapsed();
        done
    }

    /// Goes on with a stroke painted into the maps.
    pub fn paint(&mut self, stroke: &Shared<Stroke>) -> Result<()> {
        if self.painted.as_ref().is_some_and(|painted| painted.stroke == *stroke) {
            return Ok(());
        }
        let request = &self.project.request;
        let painted = Painted::new(request, stroke, self.painted.take())?;
        let model = Model::new(request.seed, &request.settings, &painted.inputs)?;
        self.painted = Some(painted);
        self.run().repaint(&model)
    }

    /// Does one pass, and keeps the heights from before it.
    pub fn last_pass(&mut self, graphics: &Graphics, on_host: bool) -> Result<()> {
        self.before = Some(match &self.engine {
            Engine::Gpu(run, _) if self.drawable && !on_host => {
                Heights::Device(graphics.copy(&run.buffers().heights))
            }
            _ => Heights::Host(self.run().snapshot()?.region.heights),
        });
        self.timed(|run| run.advance(1))
    }

    /// Whether the next frame copies the run's state into main memory.
    pub fn reads_back(&self, want: &Want) -> bool {
        let stale = |(_, due): &(_, Instant)| want.numbers && Instant::now() > *due;
        !self.drawable || self.numbers.as_ref().is_none_or(stale)
    }

    pub fn frame(&mut self, graphics: &Graphics, read_back: bool) -> Result<Frame> {
        let (host_before, before) = match &self.before {
            Some(Heights::Host(heights)) => (Some(heights.clone()), Some(frame::upload(graphics, heights))),
            Some(Heights::Device(cells)) => (None, Some(cells.clone())),
            None => (None, None),
        };
        let numbers = match &self.numbers {
            Some((numbers, _)) if !read_back => numbers.clone(),
            _ => {
                let started = Instant::now();
                let numbers =
                    Shared::from(Numbers::new(self.run().snapshot()?, host_before, graphics.most_cells));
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
