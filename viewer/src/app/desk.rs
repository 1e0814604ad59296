//! What the modes share.

use egui::Ui;
use quell::pipeline::Backend;

use crate::args::{MOST_BOARD_DETAIL, MOST_DETAIL};
use crate::document::Document;
use crate::files::{Dialog, Folders};
use crate::render::Shot;
use crate::tasks::{Change, Tasks};
use crate::ui::{aim::Aim, look::Look, theme};
use crate::{Graphics, Mode, View};

/// Unless the user chooses, a region is doubled until its cells are this small.
const FINEST_M: f64 = 0.7;

/// What every mode works with. All of it but `graphics`, `context` and `shot` outlives a device.
pub struct Desk {
    pub graphics: Graphics,
    pub context: egui::Context,
    pub document: Document,
    pub view: View,
    pub backend: Backend,
    /// Each mode's doublings of detail, if the user has chosen.
    pub details: [Option<u32>; Mode::ALL.len()],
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

    /// The mode's doublings of detail: the user's choice, or about as many as a window can show.
    pub fn detail(&self) -> u32 {
        let (project, mode) = (&self.document.state.project, self.view.mode());
        let settings = &project.request.settings;
        let usual = match mode {
            Mode::Region => (0..MOST_DETAIL)
                .filter(|levels| settings.region.cell_m / f64::from(1 << levels) > FINEST_M)
                .count(),
            Mode::Board => (1..=3)
                .filter(|levels| quell::ground::grid(settings).tile_count() << (2 * levels) <= 150_000)
                .count(),
            Mode::Stage | Mode::World => return 0,
        };
        self.details[mode as usize].unwrap_or(usual as u32).min(self.most_detail())
    }

    fn most_detail(&self) -> u32 {
        if self.view.mode() == Mode::Region { MOST_DETAIL } else { MOST_BOARD_DETAIL }
    }

    pub fn detail_slider(&mut self, ui: &mut Ui) {
        let mut levels = self.detail();
        if theme::slider(
            ui,
            "Detail",
            egui::Slider::new(&mut levels, 0..=self.most_detail()).custom_formatter(theme::doublings),
        ) {
            self.details[self.view.mode() as usize] = Some(levels);
        }
    }
}
