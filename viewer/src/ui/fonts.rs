//! The system's fonts, for the letters that egui's own lack. They are the ones that map pictures use.

use std::sync::Arc;

use egui::epaint::text::{FallbackRequest, FontData, FontInsert};
use quell::io::canvas::Font;

pub fn install(context: &egui::Context) {
    context.set_font_providers(vec![Arc::new(|request: &FallbackRequest| {
        let Font { name, file, index } = Font::installed_for(request.cluster.chars().next()?)?;
        Some(FontInsert::new(&name, FontData::from_blob(file, index), Vec::new()))
    })]);
}
