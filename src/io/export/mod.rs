//! Exports for engines and GIS tools.
//!
//! A region, board or stage becomes a `Scene`, which can be sampled on any grid. Each [`Target`] picks
//! the grid, row order and scale that its importer expects, and `import.json` gives the numbers to type.

mod board;
mod earlier;
mod engines;
mod geojson;
mod geotiff;
mod gltf;
mod godot;
mod masks;
mod region;
mod scene;
mod stage;
mod target;
mod tiled;

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use self::board::BoardScene;
use self::earlier::Newcomer;
use self::region::RegionScene;
use self::scene::{Samples, Scene};
use self::stage::StageScene;
pub use self::target::{Options, Overlay, Target};
use super::board::SavedBoard;
use super::canvas::rounded;
use super::sidecar::Sidecar;
use super::{Output, Project};
use crate::erosion::{Model, Region};
use crate::error::{Result, refuse};
use crate::layers::detail::{self, Erode};
use crate::pipeline::Request;
use crate::raster;
use crate::settings::Edges;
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
    match subject {
        Subject::Region(project, coarse) => {
            // An engine's samples are corners, which tiles share. Those of other targets are cells.
            let has_corners = matches!(options.target, Target::Unreal | Target::Unity | Target::Gltf);
            let shared = (has_corners && project.request.settings.region.edges == Edges::Wrap)
                .then(|| coarse.with_shared_edges());
            let coarse = shared.as_ref().unwrap_or(coarse);
            check_output(&RegionScene::new(project, coarse), options, &output)?;
            let fine = (options.detail > 0)
                .then(|| with_detail(&project.request, coarse, options.detail, erode))
                .transpose()?;
            let scene =
                RegionScene { coarse, ..RegionScene::new(project, fine.as_deref().unwrap_or(coarse)) };
            write(&scene, options, erode, output)
        }
        Subject::Board(saved) => {
            let layers = saved.board.layers();
            let mut scene = BoardScene { saved, layers: &layers, fine: None };
            check_output(&scene, options, &output)?;
            if options.detail > 0 {
                scene.fine = Some(detail::board(saved.board.seed, &layers, options.detail, erode)?);
            }
            write(&scene, options, erode, output)
        }
        Subject::Stage(_) if options.detail > 0 => {
            refuse!(
                "a stage takes no --detail, which could block its corridor: set stage.weathering or stage.cell"
            )
        }
        Subject::Stage(stage) => {
            check_output(&StageScene(stage), options, &output)?;
            write(&StageScene(stage), options, erode, output)
        }
    }
}

/// Refuses a folder in which something is in the way of a scene's files, before any of them is made.
fn check_output(scene: &dyn Scene, options: &Options, output: &Output) -> Result<()> {
    let (subject, target) = (scene.identity().0, options.target);
    let with_masks = |heightmap: &str, ending: &str| {
        let masks = scene.mask_names().into_iter().chain(["slope"]).map(|mask| format!("{mask}.{ending}"));
        Vec::from_iter(masks.chain([heightmap.into()]))
    };
    let files = match target {
        Target::Gltf => vec![format!("{subject}.glb")],
        Target::Geojson => vec![format!("{subject}.geojson")],
        Target::Tiled => tiled::FILE_NAMES.map(String::from).into(),
        Target::Geotiff => with_masks(geotiff::HEIGHTS, "tif"),
        engine => {
            let mut files = with_masks(engines::heightmap(engine), "png");
            files.push(engines::NORMALS.into());
            if scene.has_nodata() || options.grid(scene).1 == "padded" {
                files.push(Sidecar::HOLES.into());
                files.extend((engine == Target::Godot).then(|| godot::CONTROL.into()));
            }
            files
        }
    };
    let names = Vec::from_iter(files.iter().cloned().chain([Sidecar::FORMAT.file_name()]));
    output.check_as(&Newcomer { subject, target: target.name(), files }.succession(), &names)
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
    let (grid, fit) = options.grid(scene);
    raster::check_memory(grid.size, options.target.least_bytes_a_sample())?;
    let samples = Samples::new(scene, grid)?;
    let Package { output, sidecar, importer } = match options.target {
        Target::Gltf => gltf::package(scene, &samples, output)?,
        Target::Tiled => tiled::package(scene, &samples, output),
        Target::Geojson => geojson::package(scene, &samples, output),
        Target::Geotiff => geotiff::package(scene, &samples, options.like.as_ref(), erode, output)?,
        engine => engines::package(engine, scene, &samples, erode, output)?,
    };

    let files: Vec<String> = output.names().map(String::from).collect();
    let (subject, seed, settings) = scene.identity();
    let output = Newcomer { subject, target: options.target.name(), files: files.clone() }.settle(output);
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
            "padded" if self.target == Target::Godot.name() => ", padded with holes to whole regions",
            "padded" => ", padded to that shape (--crop cuts instead)",
            "cropped" => ", cropped to that shape",
            _ => "",
        };
        let numbers = self.importer.as_object().into_iter().flatten();
        let numbers: String =
            numbers.map(|(name, value)| format!("\n  {name}: {}", to_type(value))).collect();
        let model = self.importer.get("units_per_m").map_or(String::new(), |scale| {
            format!(
                "\nThe engine cannot hold it at its true size, so these numbers make a metre {scale} units"
            )
        });
        format!(
            "Exported the {} to {}: {width}x{height} at {cell_m:.3} m{fit}, {min_m:.2} to {max_m:.2} m high{numbers}{model}",
            self.subject, self.target
        )
    }
}
