//! The application: its modes, and the order of work in a frame.

mod desk;
mod layout;

use std::path::Path;

use egui::{Key, Ui};
use quell::pipeline::Backend;
use quell::{Error, Result};

pub use self::desk::Desk;
use crate::board::BoardMode;
use crate::files::{self, Folders, Results};
use crate::region::RegionMode;
use crate::render::Renderer;
use crate::stage::StageMode;
use crate::tasks::Tasks;
use crate::ui::{look::Look, pressed, theme};
use crate::worker::Worker;
use crate::world::WorldMode;
use crate::{Args, Graphics, Mode, View};

/// Everything that holds something on the device.
struct Modes {
    region: RegionMode,
    board: BoardMode,
    stage: StageMode,
    /// Its shaders can take a driver seconds, so the window and the erosion do not wait for them.
    renderer: Worker<(), Renderer>,
}

impl Modes {
    fn new(desk: &Desk, args: &Args) -> Result<Self> {
        theme::apply(&desk.context);
        let graphics = desk.graphics.clone();
        let mut renderer = Worker::spawn(&desk.context, move |(), _| Ok(Renderer::new(&graphics)));
        renderer.ask(());
        Ok(Self {
            region: RegionMode::new(desk, args)?,
            board: BoardMode::new(desk),
            stage: StageMode::new(desk),
            renderer,
        })
    }
}

/// The viewer, apart from its window.
pub struct App {
    pub(crate) desk: Desk,
    modes: Modes,
    world: WorldMode,
    args: Args,
    /// Whether a request to close is waiting for a stroke to end.
    closing: bool,
}

impl App {
    /// Opens whatever a command line names. `context` is woken whenever there is something new to show.
    pub fn new(args: &Args, graphics: &Graphics, context: &egui::Context) -> Result<Self> {
        let (document, view) = files::start(args)?;
        let watching = args.shaders.is_some() && args.common.backend == Backend::Auto;
        let desk = Desk {
            graphics: graphics.clone(),
            context: context.clone(),
            document,
            view: args.view.unwrap_or(view),
            backend: if watching { Backend::Gpu } else { args.common.backend },
            details: [args.detail; _],
            look: Look::default(),
            aim: args.camera.unwrap_or_default(),
            bare: args.bare,
            tasks: Tasks::new(context),
            dialog: None,
            folders: Folders::new(args),
            notice: None,
            shot: None,
            closed: false,
        };
        Ok(Self {
            modes: Modes::new(&desk, args)?,
            desk,
            world: WorldMode::default(),
            args: args.clone(),
            closing: false,
        })
    }

    /// Goes on with another device after a fault, from the same document. So that the fault does not
    /// come back, the device is spared the erosion, and draws a quarter as many cells at most.
    pub fn recover(&mut self, graphics: &Graphics, context: &egui::Context, fault: &str) -> Result<()> {
        let desk = &mut self.desk;
        let most_cells = desk.graphics.most_cells / 4;
        (desk.graphics, desk.context, desk.shot) = (graphics.clone(), context.clone(), None);
        (desk.backend, desk.graphics.most_cells) = (Backend::Cpu, most_cells);
        desk.tasks.move_to(context);
        desk.complain(format!(
            "The graphics were restarted, as {fault}. Your work is kept. Erosion is now on the CPU, and \
             regions over {0} × {0} cells are thinned for drawing.",
            most_cells.isqrt()
        ));
        self.modes = Modes::new(desk, &self.args)?;
        Ok(())
    }

    /// Saves the project when the window cannot go on, and adds where to the error.
    pub(crate) fn rescue(&self, error: Error) -> Error {
        Error::Gpu(format!("{error}\n{}", self.save_aside()))
    }

    /// Saves the project in the temporary folder. Says where, or why it could not.
    pub(crate) fn save_aside(&self) -> String {
        let folder = std::env::temp_dir().join(format!("quell-rescued-{}", std::process::id()));
        match self.desk.document.state.project.save(None, quell::io::Output::new(&folder)) {
            Ok(_) => format!("The project is saved in {}", folder.display()),
            Err(unsaved) => unsaved.to_string(),
        }
    }

    /// Whether there is painting that the user has neither saved nor chosen to discard.
    pub(crate) fn would_lose_painting(&self) -> bool {
        self.desk.document.state.unsaved_painting && !self.desk.closed
    }

    /// Closes, unless there is unsaved painting to ask about.
    pub fn ask_to_close(&mut self) {
        self.closing = true;
        self.close_between_strokes();
    }

    /// A stroke counts as painting only once the run has taken it in, which is a little after its release.
    fn close_between_strokes(&mut self) {
        let stroking = self.desk.view.mode() == Mode::Region && self.modes.region.has_stroke();
        if !stroking && std::mem::take(&mut self.closing) {
            self.desk.replace_project(|desk| desk.closed = true);
            self.desk.context.request_repaint();
        }
    }

    /// Whether it has closed, and has finished writing its files.
    pub fn closed(&self) -> bool {
        self.desk.closed && self.desk.tasks.doing().is_none()
    }

    /// Whether any work is under way, or its result is still to be shown.
    pub fn busy(&self) -> bool {
        let Modes { region, board, stage, renderer } = &self.modes;
        renderer.busy() || region.busy() || board.busy() || stage.busy() || self.desk.tasks.doing().is_some()
    }

    /// Why the view cannot show what was asked for.
    pub fn failure(&self) -> Option<String> {
        let Modes { region, board, stage, renderer } = &self.modes;
        let failure = match self.desk.view.mode() {
            Mode::Region if self.desk.view != View::Windows => {
                region.failure().or(region.detail_failure(&self.desk))
            }
            Mode::Board if self.desk.document.state.board_is_opened => board.failure(),
            Mode::Region | Mode::Board => region.failure().or(board.failure()),
            Mode::Stage => stage.failure(),
            Mode::World => None,
        };
        failure
            .or(renderer.failure.as_ref())
            .cloned()
            .or(region.compile_error().map(|error| format!("the old kernels stay, as {error}")))
    }

    /// The seed, the knobs and the maps.
    pub fn request(&self) -> &quell::pipeline::Request {
        self.desk.document.request()
    }

    /// Changes a knob, as its slider does.
    pub fn set_knob(&mut self, key: &str, value: f64) -> Result<()> {
        self.desk.document.set_knob(quell::settings::knob(key)?, value);
        Ok(())
    }

    /// Opens a file in the background, as dropping it on the window does.
    pub fn open(&mut self, path: &Path) {
        files::open(&mut self.desk, vec![path.into()]);
    }

    /// Whether the region on show lacks some of the stroke that is being painted.
    pub fn lags_the_brush(&self) -> bool {
        self.modes.region.lags_the_brush()
    }

    /// The finished region of the present settings, once there is one.
    pub fn region(&self) -> Option<&quell::erosion::Region> {
        self.modes.region.current(&self.desk).map(|frame| &*frame.numbers.region)
    }

    /// The board of the present settings, once there is one.
    pub fn board(&self) -> Option<&quell::pipeline::board::Board> {
        self.modes.board.current(&self.desk).map(|laid| &laid.saved.board)
    }

    /// The pass that the region view shows.
    pub fn pass(&self) -> u32 {
        self.modes.region.pass()
    }

    /// Plays the erosion from its start, if the view shows it.
    pub(crate) fn replay(&mut self) -> bool {
        self.modes.region.replay();
        self.desk.view.mode() == Mode::Region
    }

    /// Where the camera is, in metres east, up and south.
    pub fn eye(&self) -> Option<[f32; 3]> {
        self.desk.shot.as_ref().map(|shot| shot.pose.eye.into())
    }

    pub(crate) fn title(&self) -> String {
        let unsaved = if self.desk.document.state.unsaved_painting { " (unsaved painting)" } else { "" };
        format!("Quell, seed {}{unsaved}", self.request().seed)
    }

    /// What a frame shows, in one line.
    pub(crate) fn summary(&self) -> String {
        let checksum = self.modes.region.current(&self.desk).and_then(|frame| frame.outcome.as_ref());
        let checksum = checksum.map_or("none", |outcome| &outcome.checksum);
        let state = if self.busy() { "working" } else { "idle" };
        format!(
            "{state}, pass {}, checksum {checksum}, eye {:.0?}",
            self.pass(),
            self.eye().unwrap_or_default()
        )
    }

    /// Draws the picture of the last frame that was laid out, unless it is unchanged. There is none
    /// until the shaders are compiled.
    pub fn draw(&mut self) -> Option<&wgpu::TextureView> {
        Some(self.modes.renderer.latest.as_mut()?.draw(self.desk.shot.as_ref()?))
    }

    /// Lays out one frame. It waits for nothing.
    pub fn ui(&mut self, ui: &mut Ui) {
        for ended in self.desk.tasks.collect() {
            match ended {
                Ok(change) => change(&mut self.desk),
                Err(failure) => self.desk.complain(failure),
            }
        }
        self.modes.renderer.collect();
        self.modes.region.collect();
        self.modes.board.collect();
        self.modes.stage.collect();
        let dropped =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        files::open(&mut self.desk, dropped);
        self.desk.bare ^= pressed(ui, Key::H);
        self.shortcuts(ui);
        if !self.desk.bare {
            egui::Panel::top("bar")
                .frame(egui::Frame::new().fill(theme::WELL).inner_margin(7))
                .show(ui, |ui| self.bar(ui));
            let side = egui::Panel::left("panel").resizable(false).exact_size(400.0);
            side.show(ui, |ui| egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.panel(ui)));
        }
        // An edit makes the detail again, so the look is written only once its slider is let go.
        let writes = self.desk.view.mode() == Mode::Region && !ui.input(|input| input.pointer.any_down());
        self.desk.look.agree_with(&mut self.desk.document, writes);
        self.modes.region.play(ui, &self.desk);
        self.ask(ui);
        egui::CentralPanel::no_frame().show(ui, |ui| self.view(ui));
        let Modes { region, board, stage, .. } = &self.modes;
        let results = Results { region, board, stage };
        files::dialog(ui, &mut self.desk, &results);
        // The picture and the dialogs make edits too.
        self.ask(ui);
        self.close_between_strokes();
        if !ui.input(|input| input.pointer.any_down()) {
            self.desk.document.settle();
        }
    }

    /// Tells the threads what the document now needs.
    fn ask(&mut self, ui: &Ui) {
        let Modes { region, board, stage, .. } = &mut self.modes;
        let needs_region = match self.desk.view.mode() {
            Mode::Region => true,
            Mode::Board => !self.desk.document.state.board_is_opened,
            Mode::Stage | Mode::World => false,
        };
        region.erode(ui, &mut self.desk, needs_region);
        board.lay(&self.desk, region);
        board.dress(&self.desk, region);
        stage.build(&self.desk);
    }
}
