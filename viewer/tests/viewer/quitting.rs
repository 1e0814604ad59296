//! Quitting with unsaved painting.

use egui::accesskit::Role;
use egui::{Key, Modifiers};

use crate::files::{SMALL, paint};
use crate::session::Session;

fn quit(session: &mut Session) {
    session.harness.key_press_modifiers(Modifiers::COMMAND, Key::Q);
    session.settle();
}

pub fn the_shortcut_asks_about_painting_even_from_a_dialog() {
    let mut session = Session::new(&SMALL);
    paint(&mut session, "Uplift");
    session.click("Export…");
    session.control(Role::TextInput, "Folder").focus();
    session.settle();
    quit(&mut session);
    assert!(session.shows("Save your painting?") && !session.app().closed());
    session.click("Discard it");
    assert!(session.app().closed());

    let mut unpainted = Session::new(&SMALL);
    quit(&mut unpainted);
    assert!(unpainted.app().closed());
}

pub fn the_first_stroke_is_asked_about_before_it_is_painted_in() {
    let mut session = Session::new(&SMALL);
    session.control(Role::Button, "Uplift").click();
    session.settle();
    let middle = session.rect("Picture").center();
    session.hover(middle);
    session.press(middle, true);
    session.app_mut().ask_to_close();
    session.press(middle, false);
    session.settle();
    assert!(session.shows("Save your painting?") && !session.app().closed());
}
