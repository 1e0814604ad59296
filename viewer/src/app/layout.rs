//! The parts of the window: the bar, the panel and the view.

use egui::{Align, Align2, Button, Key, KeyboardShortcut, Layout, Modifiers, RichText, Ui};

use super::{App, Modes};
use crate::files::{self, Dialog};
use crate::ui::{eras, knobs, legend, theme};
use crate::{Mode, View};

impl App {
    pub(super) fn shortcuts(&mut self, ui: &Ui) {
        let typed = |modifiers, key| {
            ui.input_mut(|input| input.consume_shortcut(&KeyboardShortcut::new(modifiers, key)))
        };
        if typed(Modifiers::COMMAND, Key::Q) {
            self.ask_to_close();
        }
        if self.desk.dialog.is_some() || ui.ctx().egui_wants_keyboard_input() {
            return;
        }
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

    pub(super) fn bar(&mut self, ui: &mut Ui) {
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

    pub(super) fn panel(&mut self, ui: &mut Ui) {
        let desk = &mut self.desk;
        let mode = desk.view.mode();
        ui.add_space(8.0);
        if mode == Mode::World {
            return self.world.panel(ui, desk);
        }
        if mode != Mode::Stage {
            ui.scope(|ui| view_buttons(ui, &mut desk.view));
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
                if desk.document.request().settings.weather.strength > 0.0 {
                    &["weather", "water", "erosion", "region", "detail", "cover", "board"]
                } else {
                    &["erosion", "region", "water", "weather", "detail", "cover", "board"]
                }
            }
            Mode::Board => {
                self.modes.board.panel(ui, desk);
                &["layout", "woodland", "board", "cover", "erosion"]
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
        if mode == Mode::Region {
            theme::section(ui, "More processes", false, |ui| {
                for name in ["sediment", "floors", "rock", "ice", "rain"] {
                    knobs::section(ui, &mut desk.document, name, false);
                }
            });
            eras::section(ui, &mut desk.document);
        }
        desk.look.panel(ui);
        ui.add_space(8.0);
    }

    pub(super) fn view(&mut self, ui: &mut Ui) {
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

/// A button for each view of the mode.
fn view_buttons(ui: &mut Ui, current: &mut View) {
    ui.spacing_mut().button_padding.x = 1.0;
    egui::Grid::new("views").spacing([4.0, 4.0]).min_col_width(0.0).show(ui, |ui| {
        for (count, view) in (1u32..).zip(current.mode().views()) {
            let button = Button::new(view.label()).selected(*current == view);
            if ui.add_sized([63.0, 22.0], button).on_hover_text(theme::help(view)).clicked() {
                *current = view;
            }
            if count.is_multiple_of(5) {
                ui.end_row();
            }
        }
    });
}
