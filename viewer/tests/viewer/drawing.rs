//! Drawing features, the sheets of pictures, and the plain sliders.

use egui::accesskit::Role;
use egui::{Key, pos2};
use quell::erosion::sketch::Landform;
use quell::io::Project;

use crate::session::{Session, checksum_of};

pub fn features_are_drawn_dragged_undone_and_saved() {
    let mut session = Session::new(&["--size", "96", "--camera", "0,90"]);
    let (plain, ground) = (session.checksum(), session.app().region().unwrap().heights.clone());
    session.click("Ridge");
    let points = [pos2(560.0, 290.0), pos2(690.0, 270.0)];
    points.into_iter().for_each(|point| session.click_at(point));
    session.harness.key_press(Key::Enter);
    session.settle();
    let (drawn, ridge) = (session.checksum(), session.app().request().inputs.features[0].clone());
    assert_eq!((ridge.kind, ridge.points.len()), (Landform::Ridge, 2));
    assert!(drawn != plain && session.app().region().unwrap().heights.row(94) == ground.row(94));

    session.control(Role::SpinButton, "Feature height").set_value_accesskit(150.0);
    session.settle();
    assert_eq!(session.app().request().inputs.features[0].heights_m[0], 150.0);
    session.click("Undo");
    assert_eq!(session.checksum(), drawn);
    session.click("Undo");
    assert!(session.checksum() == plain && !session.app().request().is_drawn());

    let stroke = |session: &mut Session, from: egui::Pos2| {
        session.hover(from);
        session.press(from, true);
        (1..=4).for_each(|step| session.hover(from + egui::vec2(0.0, 15.0 * step as f32)));
        session.press(from + egui::vec2(0.0, 60.0), false);
        session.settle();
    };
    session.click("Lower");
    stroke(&mut session, points[0]);
    let before = session.app().request().inputs.features[0].clone();
    assert!(before.kind == Landform::Lower && before.points.len() > 2 && session.checksum() != plain);
    session.click("Edit");
    stroke(&mut session, points[0]);
    let after = &session.app().request().inputs.features[0];
    assert_eq!(
        after.points.iter().zip(&before.points).filter(|(now, then)| now.y > then.y + 100.0).count(),
        1
    );

    let (edited, folder) = (session.checksum(), tempfile::tempdir().unwrap());
    session.app_mut().ask_to_close();
    session.settle();
    session.click("Save it…");
    session.fill("Folder", folder.path().to_str().unwrap());
    session.click("Save");
    assert_eq!(checksum_of(&Project::open(folder.path()).unwrap().request), edited);
}

pub fn a_variation_is_picked_and_plain_sliders_scale_the_land() {
    let mut session = Session::new(&["--size", "48"]);
    session.click("Variations…");
    session.click("Seed 5");
    assert_eq!(session.app().request().seed, 5);
    let top = |session: &Session| *session.app().region().unwrap().heights.cells().iter().max().unwrap();
    let (low, first) = (top(&session), session.checksum());
    session.slide("Land height", 3.0);
    assert!(top(&session) > low / 2 * 3);
    session.click("Undo");
    for name in ["Ruggedness", "Wetness", "Age"] {
        session.slide(name, 2.0);
        assert_ne!(session.checksum(), first, "{name}");
        session.click("Undo");
    }
    assert_eq!(session.checksum(), first);
}
