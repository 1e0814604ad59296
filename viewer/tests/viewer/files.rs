//! Painting, saving, opening, importing and exporting.

use egui::vec2;
use egui_kittest::kittest::Queryable;
use quell::io::image::{ColorType, write_png};
use quell::io::{Project, board::SavedBoard};

use crate::session::{Session, checksum_of};

pub const SMALL: [&str; 4] = ["--size", "70x60", "--set", "erosion.passes=20"];

/// Drags a brush a little way across the middle of the picture.
pub fn paint(session: &mut Session, brush: &str) {
    let before = session.app().request().inputs.clone();
    session.harness.get_by_role_and_label(egui::accesskit::Role::Button, brush).click();
    session.settle();
    let (start, passes) = (session.rect("Picture").center(), session.app().pass());
    session.hover(start);
    session.press(start, true);
    let eye = session.app().eye();
    session.hover(start + vec2(40.0, 0.0));
    session.until(|session| session.app().pass() > passes + 2);
    assert_eq!(session.app().eye(), eye, "the camera holds still under a brush");
    assert!(session.app().request().inputs == before, "the stroke acts on the run until it is released");
    session.press(start + vec2(40.0, 0.0), false);
    session.until(|session| session.app().pass() < passes);
    session.settle();
}

pub fn painting_is_asked_about_saved_and_reopened() {
    let mut session = Session::new(&SMALL);
    let unpainted = session.checksum();
    paint(&mut session, "Uplift");
    let (painted, inputs) = (session.checksum(), session.app().request().inputs.clone());
    let uplift = inputs.uplift.as_ref().unwrap();
    assert!(uplift.cells().iter().any(|&factor| factor > 2.0) && uplift[(3, 3)] == 1.0);
    assert_ne!(painted, unpainted);

    session.app_mut().ask_to_close();
    session.settle();
    session.click("Cancel");
    assert!(!session.app().closed());
    session.app_mut().ask_to_close();
    session.settle();
    session.click("Save it…");
    let folder = tempfile::tempdir().unwrap();
    session.fill("Folder", folder.path().to_str().unwrap());
    session.click("Save");
    assert!(session.app().closed());

    assert_eq!(checksum_of(&Project::open(folder.path()).unwrap().request), painted);
    let mut other = Session::new(&["--size", "20x20"]);
    other.drop_file(&folder.path().join("region.json"));
    assert_eq!(other.checksum(), painted);
    other.app_mut().ask_to_close();
    assert!(other.app().closed());
}

pub fn a_heightmap_is_asked_about_imported_and_exported() {
    let folder = tempfile::tempdir().unwrap();
    let (image, damaged) = (folder.path().join("ramp.png"), folder.path().join("board.json"));
    let ramp: Vec<u8> = (0..32 * 16).map(|at| (at % 32 * 8) as u8).collect();
    write_png(std::fs::File::create(&image).unwrap(), (32, 16), ColorType::Grayscale, &ramp).unwrap();
    std::fs::write(&damaged, "{").unwrap();

    let mut session = Session::new(&SMALL);
    session.drop_file(&damaged);
    assert!(session.shows("board.json"));
    session.drop_file(&image);
    session.click("Import");
    assert!(session.shows("no cell size"));
    session.fill("Cell size (m)", "10");
    session.fill("Range", "0:255");
    session.click("Import");
    let region = session.app().region().unwrap();
    assert_eq!((region.heights.size(), region.cell_m), ((32, 16), 10.0));
    assert!((region.height_m(31, 4) - 248.0).abs() < 0.01);

    session.click("Export…");
    session.click("unity");
    session.fill("Folder", folder.path().join("unity").to_str().unwrap());
    session.click("Export");
    assert!(session.shows("Exported to") && folder.path().join("unity/import.json").exists());
}

pub fn a_saved_board_opens_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = Session::new(&["--view", "hex", "--seed", "3"]);
    session.click("Fear");
    session.click("Save…");
    session.fill("Folder", folder.path().to_str().unwrap());
    session.click("Save");
    let board = session.app().board().unwrap();
    assert_eq!((board.count, board), (1, &SavedBoard::read(folder.path()).unwrap().board));
    assert_eq!(Session::new(&[folder.path().to_str().unwrap(), "--view", "hex"]).app().board(), Some(board));
}

pub fn hardness_is_painted_and_a_map_is_imported_beside_it() {
    let mut session = Session::new(&SMALL);
    paint(&mut session, "Hardness");
    let folder = tempfile::tempdir().unwrap();
    let image = folder.path().join("east.png");
    write_png(std::fs::File::create(&image).unwrap(), (4, 1), ColorType::Grayscale, &[0, 0, 255, 255])
        .unwrap();
    session.drop_file(&image);
    session.click("Uplift map");
    session.click("Import");
    let inputs = session.app().request().inputs.clone();
    let (uplift, hardness) = (inputs.uplift.as_ref().unwrap(), inputs.hardness.as_ref().unwrap());
    assert!(hardness.cells().iter().any(|&factor| factor > 1.5) && hardness[(3, 3)] == 1.0);
    assert_eq!((uplift[(1, 30)], uplift[(68, 30)]), (0.0, 1.0));
    assert_eq!(session.checksum(), checksum_of(session.app().request()));
}

pub fn saving_sets_aside_another_painting_but_not_its_own_draft() {
    let folder = tempfile::tempdir().unwrap();
    let save = |session: &mut Session, button: &str| {
        session.click("Save…");
        session.fill("Folder", folder.path().to_str().unwrap());
        session.click(button);
    };
    let mut session = Session::new(&SMALL);
    paint(&mut session, "Uplift");
    save(&mut session, "Save");
    session.click("Clear the map");
    paint(&mut session, "Hardness");
    save(&mut session, "Replace");
    assert!(!folder.path().join("replaced-1").exists());

    let mut other = Session::new(&SMALL);
    save(&mut other, "Replace");
    assert!(other.shows("replaced-1"));
    assert_eq!(Project::open(&folder.path().join("replaced-1")).unwrap().request, *session.app().request());
}
