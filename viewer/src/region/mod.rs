//! The region: erosion as it runs, its data views, brushes and plots.

mod brush;
mod close_up;
mod drawing;
mod fields;
mod frame;
mod kernels;
mod live;
mod on_foot;
mod panel;
mod playhead;
mod plots;
mod runner;
mod sheet;
mod stroke;
mod views;
mod windows;

use egui::Ui;
use quell::Result;
use quell::erosion::Field;
use quell::erosion::gpu::Gpu;
use quell::pipeline::Backend;

use self::{
    brush::Brush,
    close_up::CloseUps,
    drawing::Drawing,
    kernels::Kernels,
    playhead::Playhead,
    plots::Plots,
    runner::{Outcome, Runner},
    sheet::Sheet,
};
pub use self::{
    frame::Numbers,
    runner::{Frame, erode_while_wanted, eroder},
};
use crate::app::Desk;
use crate::board::Laid;
use crate::cells::Cell;
use crate::render::Segment;
use crate::shared::Shared;
use crate::ui::viewport::Viewport;
use crate::walk::Walker;
use crate::worker::Worker;
use crate::{Args, View};

pub struct RegionMode {
    runs: Worker<runner::Want, Frame>,
    close_ups: CloseUps,
    kernels: Kernels,
    /// The kernels that work may use now.
    gpu: Option<Shared<Gpu>>,
    playhead: Playhead,
    /// The last run that finished.
    finished: Option<Frame>,
    /// How that run's job went on the CPU and on the GPU.
    outcomes: [Option<Outcome>; 2],
    /// The result to compare with, and whether it is shown in place of the present one.
    pinned: Option<Frame>,
    show_pinned: bool,
    brush: Brush,
    drawing: Drawing,
    sheet: Option<Sheet>,
    /// What the Fields view shows, once the user has chosen.
    field: Option<Field>,
    show_plots: bool,
    plots: Option<Plots>,
    /// A cell of the river whose profile is plotted.
    river: Option<Cell>,
    show_board: bool,
    board_strokes: Option<(Shared<Laid>, Shared<Vec<Segment>>)>,
    viewport: Viewport,
    /// Whoever is on foot, while that view is shown.
    walker: Option<Walker>,
    pointer_over: bool,
}

impl RegionMode {
    pub fn new(desk: &Desk, args: &Args) -> Result<Self> {
        let mut runner = Runner::new(&desk.graphics);
        Ok(Self {
            runs: Worker::spawn(&desk.context, move |want, hatch| runner.make(want, hatch)),
            close_ups: CloseUps::new(&desk.context),
            kernels: Kernels::new(&desk.graphics, &desk.context, args.shaders.clone())?,
            gpu: None,
            playhead: Playhead::default(),
            finished: None,
            outcomes: [None, None],
            pinned: None,
            show_pinned: false,
            brush: Brush::default(),
            drawing: Drawing::new(&desk.context),
            sheet: None,
            field: None,
            show_plots: args.plots,
            plots: None,
            river: None,
            show_board: args.board && !args.no_board,
            board_strokes: None,
            viewport: Viewport::new(0.68, 6.0),
            walker: None,
            pointer_over: false,
        })
    }

    /// The moment of the run that is shown.
    pub fn frame(&self) -> Option<&Frame> {
        self.runs.latest.as_ref()
    }

    /// The pass that is shown.
    pub fn pass(&self) -> u32 {
        self.frame().map_or(0, |frame| frame.pass)
    }

    /// The last run that finished, which may be of earlier settings.
    pub fn finished(&self) -> Option<&Frame> {
        self.finished.as_ref()
    }

    /// The finished region of the document as it is now.
    pub fn current(&self, desk: &Desk) -> Option<&Frame> {
        self.finished().filter(|frame| frame.project == desk.document.state.project)
    }

    pub fn gpu(&self) -> Option<Shared<Gpu>> {
        self.gpu.clone()
    }

    pub fn busy(&self) -> bool {
        self.runs.busy()
            || self.close_ups.busy()
            || self.kernels.busy()
            || self.drawing.busy()
            || self.sheet.as_ref().is_some_and(Sheet::busy)
            || self.brush.stroke.is_some()
            || self.playhead.playing
    }

    pub fn lags_the_brush(&self) -> bool {
        let shown = self.frame().and_then(|frame| Some(&frame.painted.as_ref()?.stroke));
        self.brush.stroke.as_ref().is_some_and(|stroke| shown != Some(stroke))
    }

    /// Why there is no region.
    pub fn failure(&self) -> Option<&String> {
        self.runs.failure.as_ref()
    }

    /// Why the region is drawn without the detail that was asked for.
    pub fn detail_failure(&self, desk: &Desk) -> Option<&String> {
        self.close_ups.failure().filter(|_| matches!(desk.view, View::Region | View::Foot))
    }

    pub fn compile_error(&self) -> Option<&str> {
        self.kernels.compile_error()
    }

    /// Plays the run from its start.
    pub fn replay(&mut self) {
        self.playhead.seek(Some(0));
        self.playhead.playing = true;
    }

    /// Takes in what the threads have made.
    pub fn collect(&mut self) {
        self.kernels.collect();
        self.close_ups.collect();
        if self.runs.collect()
            && let Some(frame @ Frame { outcome: Some(outcome), .. }) = &self.runs.latest
        {
            if !self
                .finished
                .as_ref()
                .is_some_and(|last| last.project.request.erodes_like(&frame.project.request))
            {
                self.outcomes = [None, None];
            }
            self.outcomes[usize::from(frame.gpu.is_some())] = Some(outcome.clone());
            self.finished = Some(frame.clone());
        }
    }

    /// Asks for the pass that should be shown.
    pub fn erode(&mut self, ui: &Ui, desk: &mut Desk, needed: bool) {
        if desk.view.mode() != crate::Mode::Region {
            self.playhead.seek(None);
        }
        if self.brush.stroke.is_some() {
            self.playhead.pass = self.playhead.pass.or(Some(self.pass() as f32));
            self.brush.released |= !ui.input(|input| input.pointer.primary_down());
        }
        self.end_stroke(desk);
        let land = self.current(desk).cloned();
        self.drawing.keep_up(desk, land.as_ref());
        if !needed {
            return;
        }
        let wanted =
            desk.backend == Backend::Gpu || (desk.backend == Backend::Auto && !desk.graphics.is_software());
        self.gpu = if wanted { self.kernels.get() } else { None };
        if desk.backend == Backend::Gpu && self.kernels.busy() {
            return;
        }
        let stops = !self.playhead.playing && self.brush.stroke.is_none();
        self.runs.ask(runner::Want {
            project: desk.document.state.project.clone(),
            backend: desk.backend,
            gpu: self.gpu(),
            pass: self.playhead.pass.map_or(u32::MAX, |pass| pass as u32),
            or_later: self.playhead.paused,
            stroke: self.brush.stroke.clone(),
            saved: desk.document.state.saved_region.clone(),
            map: match desk.view {
                View::Region => self.brush.tool.filter(|_| self.brush.show_map),
                View::Fields => Some(self.shown_field()),
                _ => None,
            },
            numbers: stops
                || self.finished.is_none()
                || self.show_plots
                || self.pointer_over
                || matches!(desk.view, View::Change | View::Fields),
            stops,
            profile: self.show_plots,
        });
    }

    /// The fields that the Fields view can show: the region's own, and every map.
    fn showable_fields(&self) -> impl Iterator<Item = Field> {
        let own =
            self.frame().into_iter().flat_map(|frame| frame.numbers.region.layers().map(|(field, _)| field));
        own.chain(Field::maps().map(|(field, _)| field))
    }

    fn shown_field(&self) -> Field {
        let is_on = |field: &Field| self.showable_fields().any(|showable| showable == *field);
        self.field.into_iter().chain([Field::Water]).find(is_on).unwrap_or(Field::Height)
    }

    /// Whether a stroke is under way, or is still to be put in the document.
    pub fn has_stroke(&self) -> bool {
        self.brush.stroke.is_some()
    }

    pub fn play(&mut self, ui: &Ui, desk: &Desk) {
        self.playhead.playing &= self.runs.failure.is_none();
        let passes = desk.document.request().settings.erosion.passes;
        self.playhead.advance(ui, self.pass(), passes, self.brush.stroke.is_some());
    }

    /// Once a released stroke is painted in, makes it the document's, and starts the run again.
    fn end_stroke(&mut self, desk: &mut Desk) {
        if self.brush.stroke.is_some()
            && let Some(failure) = self.runs.failure.take()
        {
            desk.complain(failure);
        } else if let Some(painted) = self.frame().and_then(|frame| frame.painted.clone())
            && self.brush.released
            && self.brush.stroke.as_ref() == Some(&painted.stroke)
        {
            desk.document.edit_project(|project| painted.keep(project.inputs_mut()));
            desk.document.state.unsaved_painting = true;
        } else {
            return;
        }
        (self.brush.stroke, self.brush.released) = (None, false);
        self.replay();
    }
}
