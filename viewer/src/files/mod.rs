//! Opening, importing, saving and exporting, and the dialogs that ask about them.

mod draft;
mod import;
mod open;
mod save;

use std::path::PathBuf;

use egui::{Key, Ui};

pub use self::open::{browse, open, start};
use self::{draft::Draft, import::Import, save::Saving};
use crate::app::Desk;
use crate::board::BoardMode;
use crate::region::RegionMode;
use crate::stage::StageMode;
use crate::tasks::Change;
use crate::ui::theme;
use crate::{Args, Mode};

/// The paths that the window remembers.
pub struct Folders {
    /// Where each mode's result was last saved or opened.
    saved: [Option<PathBuf>; Mode::ALL.len()],
    draft: Option<Draft>,
    /// The heightmaps and maps that were read, which are never written over.
    inputs: Vec<PathBuf>,
}

impl Folders {
    pub fn new(args: &Args) -> Self {
        let heightmap = args
            .file
            .as_deref()
            .filter(|path| quell::io::Kind::of(path).is_ok_and(|kind| kind == quell::io::Kind::Heightmap));
        Self {
            saved: Default::default(),
            draft: None,
            inputs: args.sources.files().chain(heightmap).map(Into::into).collect(),
        }
    }
}

/// Where the things to save are.
pub struct Results<'a> {
    pub region: &'a RegionMode,
    pub board: &'a BoardMode,
    pub stage: &'a StageMode,
}

pub enum Dialog {
    /// Whether to save the painting before a change that drops it.
    Unsaved(Change),
    Save(Saving),
    Import(Import),
}

/// What the user did with a dialog.
enum Answer {
    Nothing,
    Accept,
    Cancel,
}

/// Waits for the system's file chooser. One that does not exist answers as if it were cancelled, but sooner than anyone could.
fn chosen<T>(chooser: impl Future<Output = Option<T>>, instead: &str) -> quell::Result<Option<T>> {
    let started = std::time::Instant::now();
    match pollster::block_on(chooser) {
        None if started.elapsed().as_millis() < 400 => Err(quell::Error::Input(format!(
            "No file chooser opened. On Linux, install xdg-desktop-portal or zenity, or {instead}."
        ))),
        picked => Ok(picked),
    }
}

/// Shows the open dialog, if there is one.
pub fn dialog(ui: &Ui, desk: &mut Desk, results: &Results) {
    let Some(dialog) = desk.dialog.take() else { return };
    let modal =
        egui::Modal::new(egui::Id::unique("dialog")).frame(egui::Frame::window(ui.style()).inner_margin(16));
    let shown = modal.show(ui.ctx(), |ui| {
        ui.set_width(440.0);
        match dialog {
            Dialog::Unsaved(change) => unsaved(ui, desk, change),
            Dialog::Save(saving) => saving.show(ui, desk, results).map(Dialog::Save),
            Dialog::Import(import) => import.show(ui, desk).map(Dialog::Import),
        }
    });
    desk.dialog = shown.inner;
}

fn unsaved(ui: &mut Ui, desk: &mut Desk, change: Change) -> Option<Dialog> {
    ui.heading("Save your painting?");
    ui.label("The maps and features that you made are not saved.");
    let mut discard = false;
    match buttons(ui, "Save it…", true, |ui| discard = ui.button("Discard it").clicked()) {
        Answer::Accept => Some(Dialog::save(desk, Mode::Region, Some(change))),
        Answer::Nothing if !discard => Some(Dialog::Unsaved(change)),
        Answer::Nothing => {
            change(desk);
            None
        }
        Answer::Cancel => None,
    }
}

/// A dialog's last row. Enter accepts, and Escape cancels.
fn buttons(ui: &mut Ui, accept: &str, enabled: bool, others: impl FnOnce(&mut Ui)) -> Answer {
    ui.add_space(10.0);
    let row = ui.horizontal(|ui| {
        let accept = ui.add_enabled(enabled, egui::Button::new(accept).selected(true));
        others(ui);
        if ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
            Answer::Cancel
        } else if accept.clicked() || (enabled && ui.input(|input| input.key_pressed(Key::Enter))) {
            Answer::Accept
        } else {
            Answer::Nothing
        }
    });
    row.inner
}

fn text_row(ui: &mut Ui, name: &str, text: &mut String, hint: &str, beside: impl FnOnce(&mut Ui)) {
    theme::row(ui, name, |ui, label| {
        ui.add(egui::TextEdit::singleline(text).hint_text(hint).desired_width(236.0)).labelled_by(label.id);
        beside(ui);
    });
}
