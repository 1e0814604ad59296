//! The dialog that saves a result as the command would, or exports it for an engine.

use std::path::{Path, PathBuf};

use egui::{Slider, Ui};
use quell::io::export::{Options, Subject, Target, export};
use quell::io::{self, Output, Project};
use quell::settings::Edges;
use quell::stage::Stage;
use quell::world::World;
use quell::{Error, Result};

use super::{Answer, Dialog, Draft, Results, buttons, text_row};
use crate::Mode;
use crate::app::Desk;
use crate::board::Laid;
use crate::region::{self, Numbers};
use crate::shared::Shared;
use crate::tasks::Change;
use crate::ui::theme;

/// A result, as it was when the user said to write it.
enum Made {
    /// A project can be saved while its region is still eroding.
    Region(Shared<Project>, Option<Shared<Numbers>>),
    Board(Shared<Laid>),
    Stage(Shared<Stage>),
    World(Shared<World>),
}

impl Made {
    fn save(&self, output: Output) -> Result<Vec<PathBuf>> {
        match self {
            Self::Region(project, numbers) => {
                project.save(numbers.as_ref().map(|numbers| &*numbers.region), output)
            }
            Self::Board(laid) => laid.saved.add_files(output)?.commit(),
            Self::Stage(stage) => io::stage::add_files(output, stage).commit(),
            Self::World(world) => io::world::add_files(output, world).commit(),
        }
    }

    fn subject(&self) -> Option<Subject<'_>> {
        match self {
            Self::Region(project, numbers) => Some(Subject::Region(project, &numbers.as_ref()?.region)),
            Self::Board(laid) => Some(Subject::Board(&laid.saved)),
            Self::Stage(stage) => Some(Subject::Stage(stage)),
            Self::World(_) => None,
        }
    }
}

pub struct Saving {
    mode: Mode,
    folder: String,
    /// With none, it saves.
    export: Option<Options>,
    /// What to do once it is saved.
    then: Option<Change>,
}

impl Dialog {
    pub fn save(desk: &Desk, mode: Mode, then: Option<Change>) -> Self {
        let folder = desk.folders.saved[mode as usize].clone().unwrap_or(Path::new("out").join(mode.name()));
        Self::Save(Saving { mode, folder: folder.display().to_string(), export: None, then })
    }

    /// It starts with the detail that is on screen, or for a region as much of that as an engine's usual size can hold.
    pub fn export(desk: &Desk) -> Self {
        const MOST_CELLS: usize = 5760;
        let (mode, project) = (desk.view.mode(), &desk.document.state.project);
        let (side, wraps) =
            (project.size().0.max(project.size().1), project.request.settings.region.edges == Edges::Wrap);
        let fitting = if wraps { 0 } else { (MOST_CELLS / side).max(1).ilog2() };
        let detail = if mode == Mode::Region { desk.detail().min(fitting) } else { desk.detail() };
        let folder = Path::new("out").join("export").display().to_string();
        Self::Save(Saving {
            mode,
            folder,
            export: Some(Options { detail, ..Options::new(Target::Unreal) }),
            then: None,
        })
    }
}

impl Saving {
    /// Returns itself while it stays open.
    pub(super) fn show(mut self, ui: &mut Ui, desk: &mut Desk, results: &Results) -> Option<Self> {
        let verb = if self.export.is_some() { "Export" } else { "Save" };
        ui.heading(format!("{verb} the {}", self.mode.name()));
        if let Some(options) = &mut self.export {
            export_options(ui, options, self.mode);
        }
        text_row(ui, "Folder", &mut self.folder, "", |ui| {
            if ui.button("Browse…").clicked() {
                browse(desk);
            }
        });
        let folder = PathBuf::from(self.folder.trim());
        let made = self.made(desk, results);
        let marker =
            if self.export.is_some() { "import.json".into() } else { format!("{}.json", self.mode.name()) };
        let replaces = folder.join(&marker).exists();
        if replaces {
            ui.colored_label(theme::ACCENT, format!("This folder already holds {marker}."));
        }
        if made.is_none() {
            theme::hint(ui, &format!("There is no finished {} yet.", self.mode.name()));
        }
        match (
            buttons(
                ui,
                if replaces { "Replace" } else { verb },
                made.is_some() && !self.folder.trim().is_empty(),
                |_| (),
            ),
            made,
        ) {
            (Answer::Accept, Some(made)) => self.write(desk, folder, made, results),
            (Answer::Cancel, _) => {}
            _ => return Some(self),
        }
        None
    }

    fn made(&self, desk: &Desk, results: &Results) -> Option<Made> {
        let state = &desk.document.state;
        let made = match self.mode {
            Mode::Region => Made::Region(
                state.project.clone(),
                results.region.current(desk).map(|frame| frame.numbers.clone()),
            ),
            Mode::Board => Made::Board(results.board.current(desk)?.clone()),
            Mode::Stage => Made::Stage(results.stage.current()?.clone()),
            Mode::World => Made::World(state.world.clone()),
        };
        (self.export.is_none() || made.subject().is_some()).then_some(made)
    }

    fn write(self, desk: &mut Desk, folder: PathBuf, made: Made, results: &Results) {
        let (inputs, gpu) = (desk.folders.inputs.clone(), results.region.gpu());
        let (draft, project) = (desk.folders.draft.clone(), desk.document.state.project.clone());
        desk.tasks.start(if self.export.is_some() { "Exporting" } else { "Saving" }, move || {
            let is_project = self.export.is_none() && self.mode == Mode::Region;
            let (tell, set_aside) = std::sync::mpsc::channel::<PathBuf>();
            let output = Output::new(&folder)
                .sparing(inputs)
                .revising(is_project && draft.is_some() && draft == Draft::at(&folder, &project))
                .on_set_aside(move |to| _ = tell.send(to.into()));
            let mut message = if let Some(options) = &self.export {
                let mut eroder = region::eroder(gpu.as_ref());
                let subject = made.subject().ok_or(Error::Cancelled)?;
                let exported =
                    export(subject, options, &mut |model| Ok(eroder.erode_model(model)?.region), output)?;
                format!("Exported to {}.\n{}", folder.display(), exported.summary)
            } else {
                made.save(output)?;
                format!("Saved the {} in {}.", self.mode.name(), folder.display())
            };
            message.extend(
                set_aside.try_iter().map(|to| format!("\nThe earlier files are now in {}.", to.display())),
            );
            let draft = Draft::at(&folder, &project);
            Ok(move |desk: &mut Desk| {
                desk.notice = Some((message, false));
                if self.export.is_none() {
                    desk.folders.saved[self.mode as usize] = Some(folder);
                    if let Made::Region(project, _) = made {
                        desk.document.saved(&project);
                        desk.folders.draft = draft;
                    }
                }
                self.then.into_iter().for_each(|change| change(desk));
            })
        });
    }
}

fn export_options(ui: &mut Ui, options: &mut Options, mode: Mode) {
    ui.horizontal_wrapped(|ui| {
        for target in Target::ALL.into_iter().filter(|&target| target != Target::Tiled || mode == Mode::Board)
        {
            if ui
                .selectable_label(options.target == target, target.name())
                .on_hover_text(theme::help(target))
                .clicked()
            {
                *options = Options { detail: options.detail, ..Options::new(target) };
            }
        }
    });
    if mode != Mode::Stage {
        theme::slider(
            ui,
            "Export detail",
            Slider::new(&mut options.detail, 0..=6).custom_formatter(theme::doublings),
        );
    }
    if options.target.takes_any_shape() {
        any_shape(ui, options);
    }
    let Some(sides) = options.target.sides() else { return };
    theme::row(ui, "Size", |ui, label| {
        let name =
            |size: Option<usize>| size.map_or("Keep every cell".into(), |side| format!("{side} × {side}"));
        let choices =
            [None].into_iter().chain(sides.iter().copied().map(Some)).map(|size| (size, name(size), ""));
        options.size = theme::picker(ui, &label, &name(options.size), choices).unwrap_or(options.size);
        ui.checkbox(&mut options.crop, "Crop, and do not pad");
    });
}

fn any_shape(ui: &mut Ui, options: &mut Options) {
    const USUAL_SIDE: usize = 4096;
    theme::row(ui, "Size", |ui, _| {
        let mut is_exact = options.size.is_some();
        if ui.checkbox(&mut is_exact, "Exactly").changed() {
            let side = is_exact.then_some(USUAL_SIDE);
            (options.size, options.rows, options.crop) = (side, side, false);
        }
        for side in options.size.iter_mut().chain(&mut options.rows) {
            ui.add(egui::DragValue::new(side).range(2..=quell::raster::MAX_SIDE));
        }
        ui.add_enabled(is_exact, egui::Checkbox::new(&mut options.crop, "Crop, and do not pad"));
    });
}

/// Asks the system for a folder, and puts it in the dialog.
fn browse(desk: &mut Desk) {
    let picked = rfd::AsyncFileDialog::new().set_can_create_directories(true).pick_folder();
    desk.tasks.start("Choosing a folder", move || {
        let picked = super::chosen(picked, "type the folder's name")?;
        Ok(move |desk: &mut Desk| {
            if let (Some(Dialog::Save(saving)), Some(folder)) = (&mut desk.dialog, picked) {
                saving.folder = folder.path().display().to_string();
            }
        })
    });
}
