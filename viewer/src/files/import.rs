//! The dialog that reads a raster as starting ground or as a map.

use std::path::PathBuf;

use clap::Parser;
use egui::Ui;
use quell::erosion::Field;
use quell::flags::Reading;
use quell::io::import::{self, Fit, Heightmap, Hints};
use quell::io::{self, Project};
use quell::{Error, Result, Settings, settings};

use super::{Answer, Dialog, buttons, text_row};
use crate::View;
use crate::app::Desk;
use crate::ui::theme;

/// What a file may leave unsaid: a label, the command's flag for it, and an example.
const FIELDS: [(&str, &str, &str); 7] = [
    ("Range", "--range", "black and white, such as 0:850"),
    ("Cell size (m)", "--cell-m", "such as 30"),
    ("Cell unit", "--cell-unit", "metres, feet or degrees"),
    ("Height unit", "--height-unit", "metres or feet"),
    ("No data", "--nodata", "such as -9999"),
    ("RAW size", "--raw-size", "such as 1025x513"),
    ("Colour code", "--encoding", "terrain-rgb, terrarium or gsi"),
];

type Edit = Box<dyn FnOnce(&mut Project) + Send>;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Ground,
    Map(Field),
}

/// The fields are read as the command reads its flags.
#[derive(Parser)]
struct Fields {
    #[command(flatten)]
    reading: Reading,
}

pub struct Import {
    /// One file, or adjacent tiles.
    paths: Vec<PathBuf>,
    role: Role,
    fields: Vec<String>,
    south_first: bool,
    is_big_endian: Option<bool>,
    is_signed: Option<bool>,
    erode: bool,
    /// Why the last try failed.
    failure: Option<String>,
}

impl Import {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self {
            paths,
            role: Role::Ground,
            fields: vec![String::new(); FIELDS.len()],
            south_first: false,
            is_big_endian: None,
            is_signed: None,
            erode: false,
            failure: None,
        }
    }

    /// How many of the fields the role uses.
    fn field_count(&self) -> usize {
        match self.role {
            Role::Ground => FIELDS.len(),
            Role::Map(field) => usize::from(field.spec().map.is_some_and(|map| !map.is_mask)),
        }
    }

    /// Returns itself while it stays open.
    pub(super) fn show(mut self, ui: &mut Ui, desk: &mut Desk) -> Option<Self> {
        ui.heading(match &self.paths[..] {
            [path] => format!("Import {}", path.file_name().unwrap_or_default().display()),
            tiles => format!("Import {} tiles", tiles.len()),
        });
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.role, Role::Ground, "Starting ground");
            for (field, map) in Field::maps().filter(|_| self.paths.len() == 1) {
                let label =
                    if map.is_mask { format!("{} mask", map.flag) } else { format!("{} map", field.name()) };
                ui.selectable_value(&mut self.role, Role::Map(field), theme::capitalised(&label));
            }
        });
        let count = self.field_count();
        for ((name, flag, example), text) in FIELDS.iter().zip(&mut self.fields).take(count) {
            text_row(ui, name, text, example, |ui| theme::hint(ui, flag));
        }
        if self.role == Role::Ground {
            if self.paths.iter().any(|path| import::is_raw(path)) {
                either(ui, "Byte order", &mut self.is_big_endian, ["Little-endian", "Big-endian"]);
                either(ui, "Samples", &mut self.is_signed, ["Unsigned", "Signed"]);
            }
            theme::hint(ui, "Leave a field empty to take it from the file.");
            ui.checkbox(&mut self.south_first, "The first row is the southernmost");
            ui.checkbox(&mut self.erode, "Erode it now")
                .on_hover_text("Otherwise the passes are set to 0, which shows it as it is");
        }
        if let Some(failure) = &self.failure {
            ui.colored_label(theme::BAD, failure);
        }
        match buttons(ui, "Import", true, |_| ()) {
            Answer::Nothing => return Some(self),
            Answer::Cancel => return None,
            Answer::Accept => {}
        }
        let project = desk.document.state.project.clone();
        desk.tasks.start("Importing", move || {
            let read = self.read(&project);
            Ok(move |desk: &mut Desk| match read {
                Ok(edit) => {
                    desk.document.edit_project(edit);
                    desk.folders.inputs.extend(self.paths);
                    desk.view = View::Region;
                }
                Err(error) => {
                    desk.dialog = Some(Dialog::Import(Self { failure: Some(error.to_string()), ..self }))
                }
            })
        });
        None
    }

    fn hints(&self) -> Result<Hints> {
        let filled = FIELDS
            .iter()
            .zip(&self.fields)
            .take(self.field_count())
            .filter(|(_, text)| !text.trim().is_empty());
        let flags = filled.map(|((_, flag, _), text)| format!("{flag}={}", text.trim()));
        let first_line = |error: clap::Error| {
            Error::Input(error.to_string().lines().next().unwrap_or_default().replace("error: ", ""))
        };
        let fields = Fields::try_parse_from([String::new()].into_iter().chain(flags)).map_err(first_line)?;
        let Self { south_first, is_big_endian, is_signed, .. } = *self;
        Ok(Hints { south_first, is_big_endian, is_signed, ..fields.reading.hints() })
    }

    /// Reads the file, and returns the edit that puts it in a project.
    fn read(&self, project: &Project) -> Result<Edit> {
        let (path, hints, erode) = (&self.paths[0], self.hints()?, self.erode);
        if let Role::Map(field) = self.role {
            let numbers = project.read_map(path, field, hints.range_m)?;
            return Ok(Box::new(move |project| {
                project.inputs_mut().set(field, Some(&numbers));
                project.fit_maps();
            }));
        }
        let heightmap = Heightmap::read_tiles(&self.paths, &hints)?;
        let ground = io::in_file(path, || heightmap.to_ground(Fit::Stored))?;
        let for_imports = Settings::preset(settings::FOR_IMPORTS)?;
        Ok(Box::new(move |project| {
            // Knobs that were set for generated ground would destroy this; those set for an earlier import stay.
            if project.request.inputs.heights.is_none() {
                project.request.settings.take_region_knobs(&for_imports);
            }
            project.set_ground(ground);
            project.request.settings.erosion.passes *= u32::from(erode);
        }))
    }
}

/// A choice of two names, for false and true, that may be left open.
fn either(ui: &mut Ui, name: &str, choice: &mut Option<bool>, names: [&str; 2]) {
    theme::row(ui, name, |ui, _| {
        ui.selectable_value(choice, None, "Usual");
        ui.selectable_value(choice, Some(false), names[0]);
        ui.selectable_value(choice, Some(true), names[1]);
    });
}
