//! Widgets that several modes share.

pub mod aim;
mod bidi;
pub mod eras;
mod fonts;
pub mod knobs;
pub mod legend;
pub mod look;
pub mod picture;
pub mod plain;
pub mod theme;
pub mod viewport;

/// Whether a key was just pressed on its own, and not to type.
pub fn pressed(ui: &egui::Ui, key: egui::Key) -> bool {
    !ui.ctx().egui_wants_keyboard_input()
        && ui.input(|input| input.modifiers.is_none() && input.key_pressed(key))
}
