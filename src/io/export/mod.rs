//! Exports for engines and GIS tools.
//!
//! A region, board or stage becomes a `Scene`, which can be sampled in any window of any grid. Each [`Target`] picks
//! the grid, row order and scale that its importer expects, and `import.json` gives the numbers to type.

mod bake;
mod board;
mod earlier;
mod engines;
mod geojson;
mod geotiff;
mod gltf;
mod godot;
mod masks;
mod pictures;
mod points;
mod region;
mod samples;
mod scene;
mod stage;
mod target;
mod tiled;
mod tiling;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use self::bake::Bake;
use self::board::BoardScene;
use self::earlier::Newcomer;
use self::region::RegionScene;
use self::samples::Samples;
use self::scene::{Outline, Scene};
use self::stage::StageScene;
pub use self::target::{Options, Overlay, Target};
use self::tiling::Tiling;
use super::board::SavedBoard;
use super::canvas::rounded;
use super::sidecar::Sidecar;
use super::{Output, Project};
use crate::erosion::{Model, Region};
use crate::error::{Result, refuse};
use crate::layers::detail::{self, Detail, Erode};
use crate::pipeline::Eroder;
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

/// Writes a target's files and `import.json`, whole or not at all. `erode` finds the drainage of a board or a stage.
pub fn export(subject: Subject, options: &Options, erode: &mut Erode, output: Output) -> Result<Exported> {
    export_by(subject, options, Means::Closure(erode), output, &mut |_, _| ())
}

/// As [`export`], on an eroder's back end. `watch` is told how many rows are done, and how many there are.
pub fn export_watched(
    subject: Subject,
    options: &Options,
    eroder: &mut Eroder,
    output: Output,
    watch: &mut dyn FnMut(u64, u64),
) -> Result<Exported> {
    export_by(subject, options, Means::Eroder(eroder), output, watch)
}

/// What an export's heavy work is given to.
enum Means<'a, 'b> {
    Closure(&'a mut Erode<'b>),
    Eroder(&'a mut Eroder),
}

impl Means<'_, '_> {
    fn erode(&mut self, model: &Model) -> Result<Arc<Region>> {
        match self {
            Self::Closure(erode) => erode(model),
            Self::Eroder(eroder) => Ok(eroder.erode_model(model)?.region),
        }
    }

    fn place(&mut self, detail: Detail) -> Result<Detail> {
        match self {
            Self::Closure(_) => Ok(detail),
            Self::Eroder(eroder) => eroder.place_detail(detail),
        }
    }
}

fn export_by(
    subject: Subject,
    options: &Options,
    mut means: Means,
    output: Output,
    watch: &mut dyn FnMut(u64, u64),
) -> Result<Exported> {
    options.check()?;
    if options.target == Target::Tiled && !matches!(subject, Subject::Board(_)) {
        refuse!("only a board has tiles: make one with quell board, or choose another target");
    }
    let levels = options.detail;
    match subject {
        Subject::Region(project, region) => {
            detail::check_seamless(&project.request.settings, levels)?;
            check_levels(region.heights.size(), options)?;
            // An engine's samples are corners, which tiles share. Those of other targets are cells.
            let has_corners = matches!(options.target, Target::Unreal | Target::Unity | Target::Gltf);
            let wraps = project.request.settings.region.edges == Edges::Wrap;
            let shared = (has_corners && wraps).then(|| region.with_shared_edges());
            let region = shared.as_ref().unwrap_or(region);
            let scene = || RegionScene::new(project, region, levels, &mut means);
            write(&region::outline(project, region, levels), scene, options, output, watch)
        }
        Subject::Board(saved) => {
            detail::check_levels(saved.board.ground.heights().size(), levels)?;
            let layers = saved.board.layers();
            let scene = || BoardScene::new(saved, &layers, levels, &mut |model| means.erode(model));
            write(&board::outline(saved, levels), scene, options, output, watch)
        }
        Subject::Stage(_) if levels > 0 => {
            refuse!(
                "a stage takes no --detail, which could block its corridor: set stage.weathering or stage.cell"
            )
        }
        Subject::Stage(stage) => write(
            &stage::outline(stage),
            || StageScene::new(stage, &mut |model| means.erode(model)),
            options,
            output,
            watch,
        ),
    }
}

/// Refuses more detail than a region's export can hold.
fn check_levels(size: (usize, usize), options: &Options) -> Result<()> {
    match (detail::check_levels(size, options.detail), options.tiles) {
        (Err(cause), None) if options.target.takes_tiles() => refuse!("{cause}, or more with --tiles"),
        (outcome, None) => outcome,
        _ if options.detail > detail::MOST_LEVELS => {
            refuse!("--detail is {}, but {} is the most", options.detail, detail::MOST_LEVELS)
        }
        _ => Ok(()),
    }
}

/// What `import.json` says of a target's files.
struct Written {
    sidecar: Sidecar,
    /// The numbers to type into the importer.
    importer: Value,
    tiles: Option<Vec<Value>>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tiles: Option<Vec<Value>>,
    files: Vec<String>,
}

/// `scene` takes long, so it is made only once nothing is found in the way of the files.
fn write<S: Scene>(
    outline: &Outline,
    scene: impl FnOnce() -> Result<S>,
    options: &Options,
    output: Output,
    watch: &mut dyn FnMut(u64, u64),
) -> Result<Exported> {
    let (subject, target, tiling) = (outline.subject, options.target, Tiling::new(options, outline)?);
    let bake = target.takes_tiles().then(|| Bake::new(options, outline, &tiling)).transpose()?;
    let names = match (&bake, target) {
        (Some(bake), _) => bake.names(),
        (_, Target::Tiled) => tiled::FILE_NAMES.map(String::from).into(),
        (_, Target::Gltf) => vec![format!("{subject}.glb")],
        _ => vec![format!("{subject}.geojson")],
    };
    if bake.is_none() {
        raster::check_memory(tiling.grid.size, if target == Target::Gltf { 64 } else { 20 })?;
    }
    let shard = options.shard.map(|shard| shard.to_string());
    let newcomer = Newcomer::new(subject, target.name(), shard.clone(), &names);
    let (sidecars, output) = (newcomer.sidecars(), newcomer.settle(output));
    let all_names = [&names[..], &sidecars].concat();
    output.check(&Vec::from_iter(all_names.iter().map(String::as_str)))?;

    let scene = scene()?;
    let (files, import) = output.commit_with(all_names, |files| {
        let samples = || Samples::new(outline, &scene, tiling.grid);
        let Written { sidecar, importer, tiles } = match (&bake, target) {
            (Some(bake), _) => bake.write(&scene, files, watch)?,
            (_, Target::Tiled) => tiled::write(outline, &scene, &samples()?, files)?,
            (_, Target::Gltf) => {
                gltf::write(outline, &scene, &samples()?, options.mesh_error_m, (files, &names[0]))?
            }
            _ => geojson::write(outline, &scene, &samples()?, (files, &names[0]))?,
        };
        let (target, detail, fit) = (target.name(), options.detail, tiling.fit);
        let import = Import { target, subject, detail, fit, sidecar, importer, shard, tiles, files: names };
        let json = Sidecar::FORMAT.to_json(outline.seed, outline.settings, &import);
        sidecars.iter().try_for_each(|name| files.write(name, |file| file.write_all(&json)))?;
        Ok(import)
    })?;
    Ok(Exported { files, summary: import.summary(options), import: serde_json::json!(import) })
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
    fn summary(&self, options: &Options) -> String {
        let Sidecar { width, height, cell_m, min_m, max_m, .. } = self.sidecar;
        let fit = match self.fit {
            "padded" if options.target == Target::Godot => ", padded with holes to whole regions",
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
        let tiles = options.tiles.zip(self.tiles.as_ref()).map_or(String::new(), |(count, made)| {
            let edges = match options.target {
                Target::Unreal if !options.abut => {
                    "They share their edges, as separate landscapes must. World Partition's import joins them into one, and needs --abut"
                }
                _ if options.abut || options.target == Target::Godot => "They share no samples",
                _ => "They share their edges",
            };
            format!("\nThese are {} of its {count}x{count} tiles, and import.json says where each goes. {edges}", made.len())
        });
        format!(
            "Exported the {} to {}: {width}x{height} at {cell_m:.3} m{fit}, {min_m:.2} to {max_m:.2} m high{numbers}{model}{tiles}",
            self.subject, self.target
        )
    }
}
