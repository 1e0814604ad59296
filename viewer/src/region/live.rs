//! A run under way on either back end, and the frames that show it.
//!
//! A GPU run's buffers are copied on the device and drawn from there. Its state comes back to main
//! memory only now and then, for the read-out, the plots and the range of the colours.

use std::time::Instant;

use quell::erosion::gpu::{Buffers, Gpu};
use quell::erosion::{Model, Run};
use quell::io::Project;
use quell::pipeline::{Backend, Eroder, Session};
use quell::{Raster, Result};

use super::frame::{self, Numbers};
use super::runner::{Frame, PATIENCE, Want};
use super::stroke::{Painted, Stroke};
use crate::graphics::Graphics;
use crate::render::{Drainage, Ground};
use crate::shared::Shared;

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
    pub session: Session,
    /// Passes that were done before this run took over the ground.
    first_pass: u32,
    pub painted: Option<Painted>,
    /// Whether its cells are few enough to be drawn as they are.
    unthinned: bool,
    profiled: bool,
    /// The last copy in main memory, and when another may be made.
    numbers: Option<(Shared<Numbers>, Instant)>,
    before: Option<Heights>,
}

impl Live {
    pub fn start(graphics: &Graphics, want: &Want, model: &Model, first_pass: u32) -> Result<Self> {
        let eroder = want
            .gpu
            .as_ref()
            .map_or(Eroder::new(Backend::Cpu), |gpu| Eroder::with_gpu(want.backend, Gpu::clone(gpu)));
        let mut session = eroder.falling_back().start(model)?;
        if want.profile {
            session.profile();
        }
        Ok(Self {
            project: want.project.clone(),
            offered: (want.backend, want.gpu.clone()),
            session,
            first_pass,
            painted: None,
            unthinned: frame::stride(model.start(), graphics.most_cells) == 1,
            profiled: want.profile,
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

    fn gpu(&self) -> Option<Shared<Gpu>> {
        self.offered.1.clone().filter(|_| self.session.backend() == Backend::Gpu)
    }

    /// The run's buffers, if they can be drawn straight from the device.
    fn drawable(&self) -> Option<Buffers> {
        self.session.buffers().filter(|_| self.unthinned)
    }

    pub fn pass(&self) -> u32 {
        self.first_pass + self.session.pass()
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
        self.session.repaint(&model)
    }

    /// Does one pass, and keeps the heights from before it.
    pub fn last_pass(&mut self, graphics: &Graphics, on_host: bool) -> Result<()> {
        self.before = Some(match self.drawable() {
            Some(lent) if !on_host => Heights::Device(graphics.copy(&lent.heights)),
            _ => Heights::Host(self.session.snapshot()?.region.heights),
        });
        self.session.advance(1)
    }

    /// Whether the next frame copies the run's state into main memory.
    pub fn reads_back(&self, want: &Want) -> bool {
        let stale = |(_, due): &(_, Instant)| want.numbers && Instant::now() > *due;
        self.drawable().is_none() || self.numbers.as_ref().is_none_or(stale)
    }

    pub fn frame(&mut self, graphics: &Graphics, read_back: bool) -> Result<Frame> {
        let (host_before, before) = match &self.before {
            Some(Heights::Host(heights)) => (Some(heights.clone()), Some(frame::upload(graphics, heights))),
            Some(Heights::Device(cells)) => (None, Some(cells.clone())),
            None => (None, None),
        };
        let numbers = match &self.numbers {
            Some((numbers, _)) if !read_back && self.drawable().is_some() => numbers.clone(),
            _ => {
                let started = Instant::now();
                let numbers =
                    Shared::from(Numbers::new(self.session.snapshot()?, host_before, graphics.most_cells));
                self.numbers = Some((numbers.clone(), started + (10 * started.elapsed()).max(PATIENCE)));
                numbers
            }
        };
        let ground = match self.drawable() {
            Some(lent) => {
                let drainage = Drainage {
                    flow: graphics.copy(&lent.flow),
                    areas: graphics.copy(&lent.areas),
                    water: numbers.water(graphics),
                };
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
            fallback: self.session.fallback().map(String::from),
            work: self.session.work(),
            outcome: None,
            map: None,
            painted: self.painted.clone(),
        })
    }
}
