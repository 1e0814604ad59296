//! The application: the window's layout, and the modes that fill it.

use egui::{Align, Align2, Button, Key, KeyboardShortcut, Layout, Modifiers, RichText, Ui};
use quell::pipeline::Backend;
use quell::{Error, Result};

use crate::args::MOST_DETAIL;
use crate::board::BoardMode;
use crate::document::Document;
use crate::files::{self, Dialog, Folders, Results};
use crate::region::RegionMode;
use crate::render::{Renderer, Shot};
use crate::stage::StageMode;
use crate::tasks::{Change, Tasks};
use crate::ui::viewport::Aim;
use crate::ui::{knobs, legend, look::Look, pressed, theme};
use crate::world::WorldMode;
use crate::{Args, Graphics, Mode, View};

/// What every mode works with. All of it but `graphics`, `context` and `shot` outlives a device.
pub struct Desk {
    pub graphics: Graphics,
    pub context: egui::Context,
    pub document: Document,
    pub view: View,
    pub backend: Backend,
    /// Doublings of detail, if the user has chosen.
    pub detail: Option<u32>,
    pub look: Look,
    pub aim: Aim,
    /// Whether the panels are hidden.
    pub bare: bool,
    pub tasks: Tasks,
    pub dialog: Option<Dialog>,
    pub folders: Folders,
    /// The last message, and whether it is of a failure.
    pub notice: Option<(String, bool)>,
    /// What the picture should show.
    pub shot: Option<Shot>,
    pub closed: bool,
}

impl Desk {
    pub fn complain(&mut self, message: String) {
        self.notice = Some((message, true));
    }

    /// Makes a change that drops the project, but asks first if that has unsaved painting.
    pub fn replace_project(&mut self, change: impl FnOnce(&mut Self) + Send + 'static) {
        if self.document.state.unsaved_painting {
            self.dialog = Some(Dialog::Unsaved(Box::new(change) as Change));
        } else {
            change(self);
        }
    }

    pub fn detail_slider(&mut self, ui: &mut Ui, usual: u32) {
        let mut levels = self.detail.unwrap_or(usual);
        if theme::slider(ui, "Detail", egui::Slider::new(&mut levels, 0..=MOST_DETAIL).suffix(" doublings")) {
            self.detail = Some(levels);
        }
    }
}

/// Everything that holds something on the device.
struct Modes {
    region: RegionMode,
    board: BoardMode,
    stage: StageMode,
    renderer: Renderer,
}

impl Modes {
    fn new(desk: &Desk, args: &Args) -> Result<Self> {
        theme::apply(&desk.context);
        Ok(Self {
            region: RegionMode::new(desk, args.shaders.clone(), args.plots)?,
            board: BoardMode::new(desk),
            stage: StageMode::new(desk),
            renderer: Renderer::new(&desk.graphics),
        })
    }
}

/// The viewer, apart from its window.
pub struct App {
    pub(crate) desk: Desk,
    modes: Modes,
    world: WorldMode,
    args: Args,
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
            detail: args.detail,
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
        Ok(Self { modes: Modes::new(&desk, args)?, desk, world: WorldMode::default(), args: args.clone() })
    }

    /// Goes on with another device after a fault, from the same document.
    pub fn recover(&mut self, graphics: &Graphics, context: &egui::Context, fault: &str) -> Result<()> {
        let desk = &mut self.desk;
        (desk.graphics, desk.context, desk.shot) = (graphics.clone(), context.clone(), None);
        desk.tasks.move_to(context);
        desk.complain(format!("The graphics were restarted, and your work is kept. The cause: {fault}"));
        self.modes = Modes::new(desk, &self.args)?;
        Ok(())
    }

    /// Saves the project when the window cannot go on, and adds where to the error.
    pub(crate) fn rescue(&self, error: Error) -> Error {
        let folder = std::env::temp_dir().join(format!("quell-rescued-{}", std::process::id()));
        match self.desk.document.state.project.save(None, quell::io::Output::new(&folder)) {
            Ok(_) => Error::Gpu(format!("{error}\nThe project is saved in {}", folder.display())),
            Err(unsaved) => Error::Gpu(format!("{error}\n{unsaved}")),
        }
    }

    /// Closes, unless there is unsaved painting to ask about.
    pub fn ask_to_close(&mut self) {
        self.desk.replace_project(|desk| desk.closed = true);
    }

    /// Whether it has closed, and has finished writing its files.
    pub fn closed(&self) -> bool {
        self.desk.closed && self.desk.tasks.doing().is_none()
    }

    /// Whether any work is under way, or its result is still to be shown.
    pub fn busy(&self) -> bool {
        let Modes { region, board, stage, .. } = &self.modes;
        region.busy() || board.busy() || stage.busy() || self.desk.tasks.doing().is_some()
    }

    /// Why the view cannot show what was asked for.
    pub fn failure(&self) -> Option<String> {
        let Modes { region, board, stage, .. } = &self.modes;
        let failure = match self.desk.view.mode() {
            Mode::Region if self.desk.view != View::Windows => {
                region.failure().or(region.detail_failure(&self.desk))
            }
            Mode::Board if self.desk.document.state.board_is_opened => board.failure(),
            Mode::Region | Mode::Board => region.failure().or(board.failure()),
            Mode::Stage => stage.failure(),
            Mode::World => None,
        };
        failure.cloned().or(region.compile_error().map(|error| format!("the old kernels stay, as {error}")))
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
        self.modes.region.frame().map_or(0, |frame| frame.pass)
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

    /// Draws the picture of the last frame that was laid out, unless it is unchanged.
    pub fn draw(&mut self) -> &wgpu::TextureView {
        if let Some(shot) = &self.desk.shot {
            self.modes.renderer.draw(shot);
        }
        self.modes.renderer.picture()
    }

    /// Lays out one frame. It waits for nothing.
    pub fn ui(&mut self, ui: &mut Ui) {
        for ended in self.desk.tasks.collect() {
            match ended {
                Ok(change) => change(&mut self.desk),
                Err(failure) => self.desk.complain(failure),
            }
        }
        self.modes.region.collect();
        self.modes.board.collect();
        self.modes.stage.collect();
        if let Some(path) =
            ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()))
        {
            files::open(&mut self.desk, path);
        }
        self.desk.bare ^= pressed(ui, Key::H);
        self.shortcuts(ui);
        if !self.desk.bare {
            egui::Panel::top("bar")
                .frame(egui::Frame::new().fill(theme::WELL).inner_margin(7))
                .show(ui, |ui| self.bar(ui));
            let side = egui::Panel::left("panel").resizable(false).exact_size(350.0);
            side.show(ui, |ui| egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.panel(ui)));
        }
        self.modes.region.play(ui, &self.desk);
        self.ask(ui);
        egui::CentralPanel::no_frame().show(ui, |ui| self.view(ui));
        let Modes { region, board, stage, .. } = &self.modes;
        let results = Results { region, board, stage };
        files::dialog(ui, &mut self.desk, &results);
        // The picture and the dialogs make edits too.
        self.ask(ui);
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

    fn shortcuts(&mut self, ui: &Ui) {
        if self.desk.dialog.is_some() || ui.ctx().egui_wants_keyboard_input() {
            return;
        }
        let typed = |modifiers, key| {
            ui.input_mut(|input| input.consume_shortcut(&KeyboardShortcut::new(modifiers, key)))
        };
        if typed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || typed(Modifiers::COMMAND, Key::Y) {
            self.desk.document.redo();
        } else if typed(Modifiers::COMMAND, Key::Z) {
            self.desk.document.undo();
        } else if typed(Modifiers::COMMAND, Key::O) {
            files::browse(&mut self.desk);
        } else if typed(Modifiers::COMMAND, Key::S) {
            self.desk.dialog = Some(Dialog::save(&self.desk, self.desk.view.mode(), None));
        }
    }

    fn bar(&mut self, ui: &mut Ui) {
        let (busy, desk) = (self.busy(), &mut self.desk);
        ui.horizontal(|ui| {
            ui.add_space(4.0);
            ui.label(RichText::new("Quell").size(19.0).color(theme::ACCENT));
            ui.add_space(12.0);
            for mode in Mode::ALL {
                let tab = Button::selectable(desk.view.mode() == mode, RichText::new(theme::capitalised(mode.name())).size(14.0));
                if ui.add(tab).clicked() {
                    desk.view = mode.views().next().expect("every mode has a view");
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let mode = desk.view.mode();
                if ui.add_enabled(mode != Mode::World, Button::new("Export…")).on_hover_text("For an engine or a GIS").clicked() {
                    desk.dialog = Some(Dialog::export(desk));
                }
                if ui.button("Save…").on_hover_text(format!("Saves the {}, as the command does", mode.name())).clicked() {
                    desk.dialog = Some(Dialog::save(desk, mode, None));
                }
                if ui.button("Open…").on_hover_text("A saved result, a heightmap or map, or knobs or rules. Dropping a file opens it too.").clicked() {
                    files::browse(desk);
                }
                ui.add_space(8.0);
                if ui.add_enabled(desk.document.can_redo(), Button::new("Redo")).clicked() {
                    desk.document.redo();
                }
                if ui.add_enabled(desk.document.can_undo(), Button::new("Undo")).clicked() {
                    desk.document.undo();
                }
                if busy {
                    ui.add(egui::Label::new(RichText::new(format!("{}…  ", desk.tasks.doing().unwrap_or("Working"))).weak()).truncate());
                }
            });
        });
    }

    fn panel(&mut self, ui: &mut Ui) {
        let desk = &mut self.desk;
        let mode = desk.view.mode();
        ui.add_space(8.0);
        if mode == Mode::World {
            return self.world.panel(ui, desk);
        }
        if mode != Mode::Stage {
            ui.scope(|ui| {
                ui.spacing_mut().button_padding.x = 1.0;
                egui::Grid::new("views").spacing([4.0, 4.0]).min_col_width(0.0).show(ui, |ui| {
                    for (count, view) in (1u32..).zip(mode.views()) {
                        if ui
                            .add_sized([63.0, 22.0], Button::new(view.label()).selected(desk.view == view))
                            .on_hover_text(view.help())
                            .clicked()
                        {
                            desk.view = view;
                        }
                        if count.is_multiple_of(5) {
                            ui.end_row();
                        }
                    }
                });
            });
            ui.separator();
            knobs::preset_picker(ui, &mut desk.document);
        }
        let seed = knobs::seed_picker(ui, desk.document.request().seed);
        if seed != desk.document.request().seed {
            desk.document.edit_request(|request| request.seed = seed);
        }
        let sections: &[_] = match mode {
            Mode::Region => {
                self.modes.region.panel(ui, desk, self.modes.board.failure());
                &["erosion", "region", "board"]
            }
            Mode::Board => {
                self.modes.board.panel(ui, desk);
                &["layout", "woodland", "board", "erosion"]
            }
            _ => {
                self.modes.stage.panel(ui, desk);
                &["stage"]
            }
        };
        ui.push_id(mode.name(), |ui| {
            sections
                .iter()
                .for_each(|name| knobs::section(ui, &mut desk.document, name, *name == sections[0]))
        });
        desk.look.panel(ui);
        ui.add_space(8.0);
    }

    fn view(&mut self, ui: &mut Ui) {
        let (Modes { region, board, stage, .. }, desk, rect) =
            (&mut self.modes, &mut self.desk, ui.max_rect());
        desk.shot = None;
        ui.painter().rect_filled(rect, 0, theme::WELL);
        match desk.view.mode() {
            Mode::Region => region.view(ui, desk, board.laid()),
            Mode::Board => board.view(ui, desk),
            Mode::Stage => stage.view(ui, desk),
            Mode::World => self.world.view(ui, desk),
        }
        let failure = self.failure();
        if failure.is_none() && self.desk.notice.is_none() {
            return;
        }
        legend::card(ui, "messages", rect, Align2::LEFT_TOP, true, |ui| {
            ui.set_max_width((rect.width() - 220.0).clamp(200.0, 720.0));
            let message = |ui: &mut Ui, text: &str, failed| {
                let text = RichText::new(text).color(if failed { theme::BAD } else { theme::GOOD });
                // A compiler's message points at its line with spaces.
                ui.add(
                    egui::Label::new(if text.text().contains('│') { text.monospace() } else { text })
                        .wrap()
                        .selectable(true),
                );
            };
            failure.inspect(|failure| message(ui, failure, true));
            if let Some((notice, failed)) = &self.desk.notice {
                message(ui, notice, *failed);
                if ui.button("Dismiss").clicked() {
                    self.desk.notice = None;
                }
            }
        });
    }
}
