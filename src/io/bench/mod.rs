//! `bench.json` and `bench.svg`.

mod plot;

use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::output::{Earlier, Succession};
use super::{Format, MAX_TYPED_BYTES, Output, Saved, in_file, read_text};
use crate::pipeline::bench::Timing;
use crate::{Error, Result, Settings};

const FORMAT: Format = Format { name: "bench", version: 2, max_bytes: MAX_TYPED_BYTES };
const FILE_NAMES: [&str; 2] = ["bench.json", "bench.svg"];

/// The outcome of `quell bench`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Bench {
    /// The CPU's threads.
    pub threads: usize,
    /// The adapter, if one was used.
    pub adapter: Option<Adapter>,
    /// One for each size.
    pub rows: Vec<Row>,
    /// Another program's times, to draw beside ours.
    pub peer: Option<Peer>,
}

/// The adapter that a benchmark used.
#[derive(Clone, Debug, Serialize)]
pub struct Adapter {
    /// Its name.
    pub name: String,
    /// Whether it runs on the CPU. If so, its times say nothing about a GPU's.
    pub software: bool,
    /// Bytes a second, read plus written, of a large buffer copy.
    pub copy_bytes_per_s: f64,
}

/// One size on each back end.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// Columns.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Passes.
    pub passes: u32,
    /// The CPU's time.
    pub cpu: Timing,
    /// The GPU's, unless it was left out. Its checksum is the CPU's.
    pub gpu: Option<Timing>,
    /// The time that the bytes moved would take at the speed of a copy.
    pub copy_floor_seconds: Option<f64>,
}

/// What `benches/peer.py` writes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Peer {
    /// Its name and version.
    pub peer: String,
    /// One for each size.
    pub rows: Vec<PeerRow>,
}

/// A peer's time at one size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PeerRow {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Passes.
    pub passes: u32,
    /// Its time for all of them.
    pub peer_seconds: f64,
}

impl Peer {
    /// Reads a `peer.json`.
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path, MAX_TYPED_BYTES)?;
        in_file(path, || serde_json::from_str(&text).map_err(|error| Error::Input(error.to_string())))
    }
}

/// Refuses a folder that a benchmark could not be saved in. Call it before long work.
pub fn check_output(output: &Output) -> Result<()> {
    output.check_as(&succession(), &FILE_NAMES)
}

fn succession() -> Succession<'static> {
    Succession::new("benchmark", |folder, recorded| {
        Earlier::saved(folder, recorded, (FORMAT, &FILE_NAMES), |_: &Saved<IgnoredAny>| false)
    })
}

impl Bench {
    /// Adds `bench.json` and `bench.svg` to a result.
    pub fn add_files<'a>(&self, seed: u64, settings: &Settings, output: Output<'a>) -> Output<'a> {
        let [json, svg] = FILE_NAMES;
        output
            .succeeding(succession())
            .bytes(json, FORMAT.to_json(seed, settings, self))
            .bytes(svg, plot::svg(self))
    }
}
