//! What every saved JSON file has in common: `format`, `version`, `generator`, `seed` and `settings`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, Serializer};

use super::{in_file, output, read_text};
use crate::error::{Error, Result, refuse};
use crate::random::MAX_SEED;
use crate::{GENERATOR, Settings};

/// A kind of saved file.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What it holds, such as `board`. The file is `board.json`, and its `format` is `quell-board`.
    pub name: &'static str,
    /// The version that is written, and the newest that is read.
    pub version: u32,
    /// The largest file that is read.
    pub max_bytes: u64,
}

/// A saved file, as read.
#[derive(Clone, Debug, PartialEq)]
pub struct Saved<T> {
    /// The [`GENERATOR`] that made it.
    pub generator: u32,
    /// Its seed.
    pub seed: u64,
    /// Its settings, all within their ranges.
    pub settings: Settings,
    /// The format's own fields.
    pub body: T,
}

impl Format {
    /// The file's usual name.
    pub fn file_name(&self) -> String {
        format!("{}.json", self.name)
    }

    /// The file that a path means: the path itself, or the file of the usual name if it is a folder.
    pub fn locate(&self, path: &Path) -> PathBuf {
        if path.is_dir() { path.join(self.file_name()) } else { path.into() }
    }

    /// Whether some JSON says that it is of this format.
    pub fn matches(&self, text: &str) -> bool {
        serde_json::from_str::<Label>(text).is_ok_and(|label| label.format == self.label())
    }

    /// A file's bytes. `body` is a struct, whose fields follow the common ones.
    pub fn to_json(&self, seed: u64, settings: &Settings, body: &impl Serialize) -> Vec<u8> {
        #[derive(Serialize)]
        struct Whole<'a, T> {
            format: String,
            version: u32,
            generator: u32,
            seed: u64,
            settings: &'a Settings,
            #[serde(flatten)]
            body: &'a T,
        }
        let (format, version) = (self.label(), self.version);
        to_json(&Whole { format, version, generator: GENERATOR, seed, settings, body })
    }

    /// Reads a file, or the file of the usual name in a folder. Errors name the file.
    pub fn read<T: DeserializeOwned>(&self, path: &Path) -> Result<Saved<T>> {
        output::recover(if path.is_dir() { path } else { output::folder_of(path) })?;
        let path = self.locate(path);
        let text = read_text(&path, self.max_bytes)?;
        in_file(&path, || self.parse(&text))
    }

    /// Reads a file's text. `T` sees the common fields too, so it must not deny unknown ones.
    pub fn parse<T: DeserializeOwned>(&self, text: &str) -> Result<Saved<T>> {
        #[derive(Deserialize)]
        struct Head {
            generator: u32,
            seed: u64,
            settings: Settings,
        }
        let name = self.name;
        let damaged = |cause| Error::Input(format!("this is not a sound {name} file: {cause}"));
        let Label { format, version } = serde_json::from_str(text).map_err(damaged)?;
        if format != self.label() {
            refuse!("its format is {format:?}, but {:?} is needed", self.label());
        }
        if version > u64::from(self.version) {
            let newest = self.version;
            refuse!(
                "this {name} file is version {version}, but this Quell reads up to {newest}: use a newer Quell"
            );
        }
        if version == 0 {
            refuse!("there is no version 0 of the {name} file");
        }
        let Head { generator, seed, settings } = serde_json::from_str(text).map_err(damaged)?;
        if seed > MAX_SEED {
            refuse!("the seed is {seed}, but must be at most {MAX_SEED}");
        }
        settings.validate()?;
        Ok(Saved { generator, seed, settings, body: serde_json::from_str(text).map_err(damaged)? })
    }

    fn label(&self) -> String {
        format!("quell-{}", self.name)
    }
}

#[derive(Deserialize)]
struct Label {
    format: String,
    version: u64,
}

/// JSON with a line for each field of the top two levels, so that files read and compare well.
///
/// # Panics
/// If the value has a map whose keys are not strings or numbers.
pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut serializer = Serializer::with_formatter(&mut bytes, Lines::default());
    value.serialize(&mut serializer).expect("our types are valid JSON");
    bytes.push(b'\n');
    bytes
}

#[derive(Default)]
struct Lines {
    depth: usize,
    has_items: bool,
}

impl Lines {
    const BREAKS: [&str; 3] = ["\n", "\n  ", "\n    "];

    fn open(&mut self, to: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        self.has_items = false;
        to.write_all(bracket)
    }

    fn item(&mut self, to: &mut (impl Write + ?Sized), first: bool) -> io::Result<()> {
        self.has_items = true;
        let gap = Self::BREAKS.get(self.depth).unwrap_or(if first { &"" } else { &" " });
        to.write_all(if first { b"" } else { b"," })?;
        to.write_all(gap.as_bytes())
    }

    fn close(&mut self, to: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        if self.has_items && self.depth < Self::BREAKS.len() {
            to.write_all(Self::BREAKS[self.depth - 1].as_bytes())?;
        }
        self.depth -= 1;
        self.has_items = true;
        to.write_all(bracket)
    }
}

impl Formatter for Lines {
    fn begin_array<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        self.open(to, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        self.item(to, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        self.close(to, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        self.open(to, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        self.item(to, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        to.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        self.close(to, b"}")
    }
}
