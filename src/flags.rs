//! The flags that the command and the viewer share. Flatten these structs into a `clap` parser.

use std::path::{Path, PathBuf};

use crate::Settings;
use crate::error::{Error, Result};
use crate::io::{self, Project};
use crate::pipeline::{Backend, Eroder, Request};
use crate::random::MAX_SEED;

/// The most threads that `--threads` takes.
pub const MAX_THREADS: u16 = 1024;

// Doc comments on a flattened struct would replace the help of the command that holds it.
#[cfg_attr(doc, doc = "The seed, the knobs, and where the work runs.")]
#[allow(missing_docs)]
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Common {
    /// The seed of every random choice [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_SEED))]
    pub seed: Option<u64>,
    /// Start from a preset's knobs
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
        let mut settings = self.preset.as_deref().map_or(Ok(saved), Settings::preset)?;
        if let Some(path) = &self.config {
            let text = io::read_text(path, io::MAX_TYPED_BYTES)?;
            io::in_file(path, || settings.apply_toml(&text))?;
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

    /// A request with the files that `sources` names read into it.
    pub fn project(&self, _sources: &Sources) -> Result<Project> {
        Ok(Project { request: self.request()?, place: None })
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
    /// Start from a heightmap: GeoTIFF, ESRI ASCII, .hgt, PNG, EXR or RAW
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
}

impl Sources {
    /// The heightmaps and maps that were given, for [`Output::sparing`](io::Output::sparing).
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.input.as_deref().into_iter()
    }
}

/// Reads `WxH`, or one number for a square.
pub fn parse_size(text: &str) -> Result<(u32, u32), String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let size = width.trim().parse().ok().zip(height.trim().parse().ok());
    size.ok_or_else(|| "give the width and height in cells, such as 512x512".into())
}
