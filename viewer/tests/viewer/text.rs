//! Names in scripts that egui's own fonts lack. These need fonts such as Noto's.

use egui::accesskit::Role;
use egui::{Key, Shape};

use crate::files::SMALL;
use crate::session::Session;

/// The letters that are drawn for a text, from left to right.
fn drawn(session: &Session, text: &str) -> String {
    let galley = session.harness.output().shapes.iter().find_map(|clipped| match &clipped.shape {
        Shape::Text(shape) if shape.galley.text() == text => Some(&shape.galley),
        _ => None,
    });
    let row = &galley.unwrap_or_else(|| panic!("{text} is not shown")).rows[0];
    let mut glyphs: Vec<_> = row.glyphs.iter().filter(|glyph| !glyph.uv_rect.is_nothing()).collect();
    let left =
        |glyph: &egui::epaint::text::Glyph| row.visuals.mesh.vertices[glyph.first_vertex as usize].pos.x;
    glyphs.sort_by(|a, b| left(a).total_cmp(&left(b)));
    glyphs.iter().map(|glyph| glyph.chr).collect()
}

/// The harness panics at any letter that it would draw as a box.
pub fn names_in_any_script_are_drawn_in_reading_order() {
    let folder = tempfile::tempdir().unwrap();
    let rules = folder.path().join("rules.toml");
    let regions = r#"regions = ["北の森", "서울", "पहाड़ी क्षेत्र", "Việt", "אב 12 גד", "Go אב גד 7", "باب ١٢"]"#;
    std::fs::write(&rules, format!("{regions}\n[[rule]]\nsite = \"hill\"\ndistance_m = 500\n")).unwrap();
    let mut session = Session::new(&SMALL);
    session.drop_file(&rules);
    assert_eq!(drawn(&session, "北の森"), "北の森");
    assert_eq!(drawn(&session, "אב 12 גד"), "דג12בא");
    assert_eq!(drawn(&session, "Go אב גד 7"), "Go7דגבא");
    assert_eq!(drawn(&session, "باب ١٢"), "١٢باب");

    session.click("Save…");
    session.fill("Folder", "out/אב גד");
    session.control(Role::TextInput, "Folder").focus();
    session.settle();
    session.harness.key_press(Key::End);
    session.control(Role::TextInput, "Folder").type_text("ה");
    session.settle();
    assert_eq!(drawn(&session, "out/אב גדה"), "out/הדגבא");
}
