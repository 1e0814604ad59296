//! Exports for engines and GIS tools.
//!
//! A region, board or stage becomes a `Scene`, which can be sampled on any grid. Each [`Target`] picks
//! the grid, row order and scale that its importer expects, and `import.json` gives the numbers to type.

mod board;
mod engines;
mod geojson;
mod geotiff;
mod gltf;
mod masks;
mod region;
mod scene;
mod stage;
mod target;
mod tiled;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::board::BoardScene;
use self::region::RegionScene;
use self::scene::{Samples, Scene};
use self::stage::StageScene;
pub use self::target::{Options, Target};
use super::board::SavedBoard;
use super::canvas::rounded;
use super::sidecar::Sidecar;
use super::{Output, Project};
use crate::erosion::{Model, Region};
use crate::error::{Result, refuse};
use crate::layers::detail::{self, Erode};
use crate::pipeline::Request;
use crate::raster;
use crate::stage::Stage;

/// What is exported.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// A region, with the project that made it.
    Region(&'a Project, &'a Region),
    /// A board.
    Board(&'a SavedBoard),
    /// A stage.
    Stage(&'a Stage),
}

/// What was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Exported {
    /// The files.
    pub files: Vec<PathBuf>,
    /// The fields of `import.json`, less those common to every saved file.
    pub import: Value,
    /// The size, any padding or cropping, and the importer's numbers, in words.
    pub summary: String,
}

/// Writes a target's files and `import.json`, whole or not at all. `erode` runs the detail's erosion.
pub fn export(subject: Subject, options: &Options, erode: &mut Erode, output: Output) -> Result<Exported> {
    options.check()?;
    if options.target == Target::Tiled && !matches!(subject, Subject::Board(_)) {
        refuse!("only a board has tiles: make one with quell board, or choose another target");
    }
    if options.target == Target::Geotiff {
        output.check(&["height.tif"])?;
    }
    match subject {
        Subject::Region(project, coarse) => {
            let fine = (options.detail > 0)
                .then(|| with_detail(&project.request, coarse, options.detail, erode))
                .transpose()?;
            let scene = RegionScene::new(project, fine.as_deref().unwrap_or(coarse));
            write(&scene, options, erode, output)
        }
        Subject::Board(saved) => {
            let layers = saved.board.layers();
            let fine =
                (options.detail > 0).then(|| detail::board(saved.board.seed, &layers, options.detail, erode));
            write(&BoardScene { saved, layers: &layers, fine: fine.transpose()? }, options, erode, output)
        }
        Subject::Stage(_) if options.detail > 0 => {
            refuse!(
                "a stage takes no --detail, which could block its corridor: set stage.weathering or stage.cell"
            )
        }
        Subject::Stage(stage) => write(&StageScene(stage), options, erode, output),
    }
}

fn with_detail(request: &Request, coarse: &Region, levels: u32, erode: &mut Erode) -> Result<Arc<Region>> {
    let (width, height) = coarse.heights.size();
    detail::check_levels((width, height), levels)?;
    raster::check_memory((width << levels, height << levels), Model::LEAST_BYTES_A_CELL)?;
    detail::region(request.seed, &request.settings, &request.inputs, coarse, levels, erode)
}

/// A target's files, and what `import.json` says of them.
struct Package<'a> {
    output: Output<'a>,
    sidecar: Sidecar,
    /// The numbers to type into the importer.
    importer: Value,
}

#[derive(Serialize)]
struct Import {
    target: &'static str,
    subject: &'static str,
    detail: u32,
    /// `whole`, `padded` or `cropped`.
    fit: &'static str,
    #[serde(flatten)]
    sidecar: Sidecar,
    importer: Value,
    files: Vec<String>,
}

fn write(scene: &dyn Scene, options: &Options, erode: &mut Erode, output: Output) -> Result<Exported> {
    let natural = scene.grid();
    let long = natural.size.0.max(natural.size.1);
    let (grid, fit) = match options.target.sides() {
        Some(sides) => {
            // A region's finest detail looks better shrunk than stretched. Other cells are all kept, or nearly.
            let least =
                if options.detail > 0 && scene.board().is_none() { 7 * long / 10 } else { 19 * long / 20 };
            let enough = sides.iter().find(|&&side| side >= least).unwrap_or(&sides[sides.len() - 1]);
            let fit = if options.crop { "cropped" } else { "padded" };
            let square = natural.size.0 == natural.size.1;
            (
                natural.square(options.size.unwrap_or(*enough), options.crop),
                if square { "whole" } else { fit },
            )
        }
        None if matches!(options.target, Target::Gltf | Target::Tiled | Target::Geojson) => {
            (natural.resized(options.size.unwrap_or(scene.mesh_side())), "whole")
        }
        None => (natural.resized(options.size.unwrap_or(long)), "whole"),
    };
    raster::check_memory(grid.size, options.target.least_bytes_a_sample())?;
    let samples = Samples::new(scene, grid)?;
    let Package { output, sidecar, importer } = match options.target {
        Target::Unreal | Target::Unity | Target::Godot => {
            engines::package(options.target, scene, &samples, erode, output)?
        }
        Target::Gltf => gltf::package(scene, &samples, output)?,
        Target::Tiled => tiled::package(scene, &samples, output),
        Target::Geojson => geojson::package(scene, &samples, output),
        Target::Geotiff => geotiff::package(scene, &samples, erode, output)?,
    };

    let files: Vec<String> = output.names().map(String::from).collect();
    let output =
        stale_files(output.folder(), &files).iter().fold(output, |output, name| output.dropping(name));
    let (subject, seed, settings) = scene.identity();
    let import = Import {
        target: options.target.name(),
        subject,
        detail: options.detail,
        fit,
        sidecar,
        importer,
        files,
    };
    let json = Sidecar::FORMAT.to_json(seed, settings, &import);
    let files = output.bytes(&Sidecar::FORMAT.file_name(), json).commit()?;
    Ok(Exported { files, summary: import.summary(), import: serde_json::json!(import) })
}

/// The files of an earlier export to the same folder that this one does not replace.
fn stale_files(folder: &Path, fresh: &[String]) -> Vec<String> {
    #[derive(Deserialize)]
    struct Listing {
        files: Vec<String>,
    }
    let listed = Sidecar::FORMAT.read::<Listing>(folder).map_or(Vec::new(), |saved| saved.body.files);
    // Masks only: they would not match the new heights, while another target's own files still stand alone.
    let is_mask = |name: &str| {
        name.split_once('.')
            .is_some_and(|(stem, ending)| masks::is_name(stem) && ["png", "tif"].contains(&ending))
    };
    let masks_are_replaced = fresh.iter().any(|name| is_mask(name));
    listed.into_iter().filter(|name| masks_are_replaced && is_mask(name) && !fresh.contains(name)).collect()
}

/// A value as one would type it into a form.
fn to_type(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(to_type).collect::<Vec<_>>().join(", "),
        Value::String(text) => text.clone(),
        other => other.as_f64().map_or_else(|| other.to_string(), rounded),
    }
}

impl Import {
    fn summary(&self) -> String {
        let Sidecar { width, height, cell_m, min_m, max_m, .. } = self.sidecar;
        let fit = match self.fit {
            "padded" => ", padded to a square (--crop cuts instead)",
            "cropped" => ", cropped to a square",
            _ => "",
        };
        let numbers = self.importer.as_object().into_iter().flatten();
        let numbers: String =
            numbers.map(|(name, value)| format!("\n  {name}: {}", to_type(value))).collect();
        format!(
            "Exported the {} to {}: {width}x{height} at {cell_m:.3} m{fit}, {min_m:.2} to {max_m:.2} m high{numbers}",
            self.subject, self.target
        )
    }
}
