//! What every saved JSON file has in common: `format`, `version`, `generator`, `seed` and `settings`.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{in_file, read_text, to_json};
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
    checksum: Option<String>,
}

impl<T: Serialize> Saved<T> {
    /// Whether the seed and the body are those that [`Format::to_sealed_json`] wrote.
    pub fn is_sealed(&self) -> bool {
        self.checksum == Some(seal(self.seed, &self.body))
    }
}

/// It is of the values, so a file may be laid out anew. Settings are left out, to be edited.
fn seal(seed: u64, body: &impl Serialize) -> String {
    format!("{:016x}", xxh3_64_with_seed(&serde_json::to_vec(body).expect("our types are valid JSON"), seed))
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
        self.to_json_by(GENERATOR, seed, settings, body)
    }

    /// As [`Self::to_json`], for a result that some other [`GENERATOR`] may have made.
    pub fn to_json_by(
        &self,
        generator: u32,
        seed: u64,
        settings: &Settings,
        body: &impl Serialize,
    ) -> Vec<u8> {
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
        to_json(&Whole { format, version, generator, seed, settings, body })
    }

    /// As [`Self::to_json_by`], with a last field `checksum`, by which [`Saved::is_sealed`] sees any edit.
    pub fn to_sealed_json(
        &self,
        generator: u32,
        seed: u64,
        settings: &Settings,
        body: &impl Serialize,
    ) -> Vec<u8> {
        #[derive(Serialize)]
        struct Sealed<'a, T> {
            #[serde(flatten)]
            body: &'a T,
            checksum: String,
        }
        self.to_json_by(generator, seed, settings, &Sealed { body, checksum: seal(seed, body) })
    }

    /// Reads a file, or the file of the usual name in a folder. Errors name the file.
    pub fn read<T: DeserializeOwned>(&self, path: &Path) -> Result<Saved<T>> {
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
            checksum: Option<String>,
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
        let Head { generator, seed, settings, checksum } = serde_json::from_str(text).map_err(damaged)?;
        if seed > MAX_SEED {
            refuse!("the seed is {seed}, but must be at most {MAX_SEED}");
        }
        settings.validate()?;
        Ok(Saved { generator, seed, settings, checksum, body: serde_json::from_str(text).map_err(damaged)? })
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
