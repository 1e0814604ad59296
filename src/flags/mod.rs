//! The flags that the command and the viewer share. Flatten these structs into a `clap` parser.

mod idle;
mod maps;

use std::path::{Path, PathBuf};

pub use self::idle::Product;
pub use self::maps::Maps;
use crate::Settings;
use crate::erosion::Field;
use crate::error::{Error, Result, refuse};
use crate::io::import::{CellUnit, Encoding, Fit, HeightUnit, Heightmap, Hints};
use crate::io::{self, Project};
use crate::pipeline::{Backend, Eroder, Request};
use crate::random::MAX_SEED;
use crate::settings::{era_part, knob};

/// The most threads that `--threads` takes.
const MAX_THREADS: u16 = 1024;

// Doc comments on a flattened struct would replace the help of the command that holds it.
#[cfg_attr(doc, doc = "The seed, the knobs, and where the work runs.")]
#[allow(missing_docs)]
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Common {
    /// The seed of every random choice [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_SEED))]
    pub seed: Option<u64>,
    /// Start from a preset's knobs [default: kansas, or weather under --input]
    #[arg(long, value_name = "NAME")]
    pub preset: Option<String>,
    /// Read knobs from a file, as `quell knobs` prints them
    #[arg(long, value_name = "FILE.toml")]
    pub config: Option<PathBuf>,
    /// Set one knob; repeatable, and later wins
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// The region's size in cells
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<(u32, u32)>,
    /// Where erosion runs; the result is the same
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub backend: Backend,
    /// CPU threads [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=i64::from(MAX_THREADS)))]
    pub threads: Option<u16>,
}

impl Common {
    /// The defaults, then `--preset`, `--config`, `--size` and each `--set`.
    pub fn settings(&self) -> Result<Settings> {
        self.settings_over(Settings::default())
    }

    /// As [`Self::settings`], but from saved settings in place of the defaults.
    pub fn settings_over(&self, saved: Settings) -> Result<Settings> {
        self.adjust(self.preset_or(saved)?, &self.config_text()?)
    }

    fn preset_or(&self, saved: Settings) -> Result<Settings> {
        self.preset.as_deref().map_or(Ok(saved), Settings::preset)
    }

    fn config_text(&self) -> Result<String> {
        self.config.as_deref().map_or(Ok(String::new()), |path| io::read_text(path, io::MAX_TYPED_BYTES))
    }

    /// Applies the knobs that the user has typed.
    fn adjust(&self, mut settings: Settings, config_text: &str) -> Result<Settings> {
        if let Some(path) = &self.config {
            io::in_file(path, || settings.apply_toml(config_text))?;
        }
        if let Some((width, height)) = self.size {
            settings.set("region.width", width.into())?;
            settings.set("region.height", height.into())?;
        }
        self.set.iter().try_for_each(|assignment| settings.assign(assignment))?;
        Ok(settings)
    }

    /// A request for generated ground.
    pub fn request(&self) -> Result<Request> {
        Ok(Request::new(self.seed.unwrap_or(0), self.settings()?))
    }

    /// A request with the files that `sources` names read into it. The flags apply on top of `--project`.
    ///
    /// Starting heights bring their own size and cell. `--size` resamples `--input` to fit within that
    /// many cells, and `--set region.cell_m` to cells of that side. A saved region's own `height.tif` is
    /// [gone on from](Request::go_on_from).
    pub fn project(&self, sources: &Sources) -> Result<Project> {
        let mut project = match &sources.project {
            Some(path) => Project::open_without(path, &sources.fields(), sources.features.is_some())?,
            None => Project { request: Request::new(0, idle::default_for(sources)?), ..Project::default() },
        };
        let mut of_heights = project.request.settings.region.clone();
        project.request.seed = self.seed.unwrap_or(project.request.seed);
        project.request.settings = self.preset_or(project.request.settings)?;
        let config_text = self.config_text()?;
        let fit = self.fit(&self.adjust(project.request.settings.clone(), &config_text)?)?;
        let owner = sources.input.as_array().filter(|_| sources.reading.hints() == Hints::default());
        let earlier = owner.and_then(|[path]| Project::owning(path)).filter(|(_, region)| fit.keeps(region));
        if let Some((earlier, region)) = &earlier {
            project.take_ground_of(earlier, region);
            of_heights = project.request.settings.region.clone();
        } else if let Some(path) = sources.input.first() {
            let heightmap = Heightmap::read_tiles(&sources.input, &sources.reading.hints())?;
            project.set_ground(io::in_file(path, || heightmap.to_ground(fit))?);
            of_heights = project.request.settings.region.clone();
        } else if sources.reading.hints() != Hints::default() {
            refuse!("--cell-m, --range and the like describe a heightmap, so they need --input FILE");
        } else if project.request.inputs.heights.is_some() && fit != Fit::Stored {
            refuse!(
                "this project's heights fix its size and cell: give its start.tif as --input to resample"
            );
        }
        // Typed knobs come last, so that they win over those that were scaled to the heightmap's cell.
        project.request.settings = self.adjust(project.request.settings, &config_text)?;
        if project.request.inputs.heights.is_some() {
            let region = &mut project.request.settings.region;
            (region.width, region.height, region.cell_m) =
                (of_heights.width, of_heights.height, of_heights.cell_m);
        }
        sources.maps.read_into(&mut project)?;
        project.fit_maps();
        if let Some((earlier, region)) = &earlier {
            project.request.go_on_from(&earlier.request, region)?;
        }
        if let Some(path) = &sources.features {
            let features = project.read_features(path)?;
            io::in_file(path, || project.check_features(&features))?;
            if !project.request.keeps_shape() {
                project.inputs_mut().features.clear();
                let region = self.eroder().erode_model(&project.request.model()?)?.region;
                project.request.lock(&region)?;
            }
            project.request.set_features(features);
        }
        Ok(project)
    }

    /// The keys of the knobs that `--set` names.
    fn keys_set(&self) -> Result<Vec<&'static str>> {
        let keys = self.set.iter().filter_map(|assignment| assignment.split_once('='));
        keys.filter(|(key, _)| era_part(key).is_none()).map(|(key, _)| Ok(knob(key)?.key)).collect()
    }

    /// The resampling that the flags ask of a heightmap. A preset or a file of knobs asks for none.
    fn fit(&self, settings: &Settings) -> Result<Fit> {
        let set = self.keys_set()?;
        let side = |key, value| if self.size.is_some() || set.contains(&key) { value } else { u32::MAX };
        let region = &settings.region;
        Ok(match (side("region.width", region.width), side("region.height", region.height)) {
            _ if set.contains(&"region.cell_m") => Fit::Cell(region.cell_m),
            (u32::MAX, u32::MAX) => Fit::Stored,
            (width, height) => Fit::Within(width, height),
        })
    }

    /// An eroder on the chosen back end.
    pub fn eroder(&self) -> Eroder {
        Eroder::new(self.backend)
    }

    /// Applies `--threads` to the whole process. Call it once, before any other work.
    pub fn start_threads(&self) -> Result<()> {
        let Some(threads) = self.threads else { return Ok(()) };
        let started = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        started.map_err(|cause| Error::Input(format!("cannot start {threads} threads: {cause}")))
    }
}

#[cfg_attr(doc, doc = "The files that a region starts from.")]
#[allow(missing_docs)]
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Sources {
    /// Start from a saved project: a region.json, or its folder
    #[arg(long, value_name = "FILE")]
    pub project: Option<PathBuf>,
    /// Start from a heightmap, or adjacent tiles of one: a GeoTIFF, another grid, a picture or RAW, zipped or not
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub input: Vec<PathBuf>,
    /// Draw ridges, rivers, lakes and the like, from GeoJSON
    #[arg(long, value_name = "FILE")]
    pub features: Option<PathBuf>,
    #[command(flatten)]
    pub maps: Maps,
    #[command(flatten)]
    pub reading: Reading,
}

impl Sources {
    /// The heightmaps, maps and features that were given, for [`Output::sparing`](io::Output::sparing).
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.input
            .iter()
            .chain(&self.features)
            .map(PathBuf::as_path)
            .chain(self.maps.files().map(|(_, path)| path))
    }

    /// The inputs that those files give.
    fn fields(&self) -> Vec<Field> {
        let ground = [Field::Start, Field::Origin].into_iter().filter(|_| !self.input.is_empty());
        ground.chain(self.maps.files().map(|(field, _)| field)).collect()
    }
}

#[cfg_attr(doc, doc = "What a heightmap may leave unsaid.")]
#[allow(missing_docs)]
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Reading {
    /// The side of the heightmap's cells on the ground
    #[arg(long, value_name = "M", value_parser = parse_cell)]
    pub cell_m: Option<f64>,
    /// The heights of an image's black and white, in metres
    #[arg(long, value_name = "LOW:HIGH", value_parser = parse_range, allow_hyphen_values = true)]
    pub range: Option<(f64, f64)>,
    /// The unit of the heightmap's own cell size
    #[arg(long, value_name = "UNIT", value_enum, ignore_case = true, conflicts_with = "cell_m")]
    pub cell_unit: Option<CellUnit>,
    /// The unit of its heights
    #[arg(long, value_name = "UNIT", value_enum, ignore_case = true, conflicts_with = "range")]
    pub height_unit: Option<HeightUnit>,
    /// A stored value that means no data
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub nodata: Option<f64>,
    /// The size of a RAW file that is not square
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub raw_size: Option<(u32, u32)>,
    /// The image's first row is its southernmost, as in Unity's RAW
    #[arg(long)]
    pub south_first: bool,
    /// A RAW file's bytes are in big-endian, or Mac, order
    #[arg(long)]
    pub big_endian: bool,
    /// They are little-endian, however rough that makes the ground
    #[arg(long, conflicts_with = "big_endian")]
    pub little_endian: bool,
    /// A 16-bit RAW file holds signed heights
    #[arg(long)]
    pub signed: bool,
    /// It holds shades, however rough that makes the ground
    #[arg(long, conflicts_with = "signed")]
    pub unsigned: bool,
    /// How a colour picture codes its heights
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true, conflicts_with = "range")]
    pub encoding: Option<Encoding>,
}

impl Reading {
    /// The flags as the readers take them.
    pub fn hints(&self) -> Hints {
        let Self { cell_m, range, cell_unit, height_unit, nodata, raw_size, south_first, encoding, .. } =
            *self;
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        Hints {
            cell_m,
            range_m: range,
            cell_unit,
            height_unit,
            nodata,
            raw_size,
            south_first,
            is_big_endian: either(self.big_endian, self.little_endian),
            is_signed: either(self.signed, self.unsigned),
            encoding,
            is_map: false,
        }
    }
}

/// For `Command::mut_args`: keeps common flags that mean nothing to a command out of its help.
pub fn hide(names: &'static [&str]) -> impl Fn(clap::Arg) -> clap::Arg {
    |flag| if names.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }
}

fn parse_cell(text: &str) -> Result<f64> {
    knob("region.cell_m")?.parse_item(text)
}

fn parse_range(text: &str) -> Result<(f64, f64), &'static str> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|value| value.is_finite());
    let range = text.split_once(':').and_then(|(low, high)| number(low).zip(number(high)));
    range.ok_or("give two numbers with decimal points, such as -20:1450.5")
}

/// Reads `WxH`, or one number for a square.
pub fn parse_size(text: &str) -> Result<(u32, u32), String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let size = width.trim().parse().ok().zip(height.trim().parse().ok());
    size.ok_or_else(|| "give the width and height in cells, such as 512x512".into())
}
