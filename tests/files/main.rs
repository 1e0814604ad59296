//! Reading, saving and exporting, through the library and the command.
#![cfg(feature = "cli")]

mod advice;
mod canvas;
mod engines;
mod exports;
mod faults;
mod features;
mod ground;
mod imports;
mod keeping;
mod kinds;
mod land;
mod output;
mod places;
mod projects;
mod readers;
mod refusals;
mod textures;
mod tiles;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;

use quell::io::import::{Heightmap, Hints};
use quell::io::{Place, geotiff};
use quell::{Error, Raster};
use serde_json::Value;

/// Ground with no symmetry. The GeoTIFF fixtures hold it.
fn height_at(x: usize, y: usize) -> f64 {
    (100 + 3 * x + 7 * y + x * y % 5) as f64
}

fn slope() -> Raster<f64> {
    Raster::from_fn(40, 24, height_at)
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/fixtures").join(name)
}

fn read(path: &Path) -> Heightmap {
    Heightmap::read(path, &Hints::default()).unwrap()
}

/// The message of a refusal.
#[track_caller]
fn refusal<T>(outcome: quell::Result<T>) -> String {
    match outcome {
        Err(Error::Input(message)) => message,
        Err(other) => panic!("not a refusal: {other}"),
        Ok(_) => panic!("it was accepted"),
    }
}

#[track_caller]
fn assert_says(message: &str, words: &str) {
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}

/// Asserts that cells agree within a tolerance, and have no data in the same places.
#[track_caller]
fn assert_close(found: &Raster<f64>, expected: &Raster<f64>, tolerance: f64) {
    assert_eq!(found.size(), expected.size());
    for (at, (found, expected)) in found.cells().iter().zip(expected.cells()).enumerate() {
        let close = (found - expected).abs() <= tolerance || (found.is_nan() && expected.is_nan());
        assert!(close, "cell {at} is {found}, not {expected}");
    }
}

/// A folder in which to write files and run the command. Its name has a space and an accent.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("Zürich maps ").tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    fn write_tiff(&self, name: &str, heights: &Raster<f64>, place: &Place) -> PathBuf {
        geotiff::write(File::create(self.path(name)).unwrap(), heights, place, |&height| height).unwrap();
        self.path(name)
    }

    fn write_png(&self, name: &str, size: (usize, usize), colour: png::ColorType, bytes: &[u8]) -> PathBuf {
        quell::io::image::write_png(File::create(self.path(name)).unwrap(), size, colour, bytes).unwrap();
        self.path(name)
    }

    fn copy(&self, fixture_name: &str) -> PathBuf {
        self.write(fixture_name, fs::read(fixture(fixture_name)).unwrap())
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// A PNG's bits a sample, and the values of one channel.
    fn png(&self, name: &str, channel: usize) -> (usize, Raster<f64>) {
        let mut reader =
            png::Decoder::new(BufReader::new(File::open(self.path(name)).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        let bits = frame.bit_depth as usize;
        let samples = bytes.chunks(bits / 8).skip(channel).step_by(frame.color_type.samples());
        let values =
            samples.map(|sample| sample.iter().fold(0.0, |sum, &byte| sum * 256.0 + f64::from(byte)));
        (bits, Raster::new(frame.width as usize, frame.height as usize, values.collect()))
    }

    /// The red, green and blue of an EXR, which must have no alpha: Terrain3D takes none.
    fn exr(&self, name: &str) -> Raster<[f32; 3]> {
        let blank = |size: exr::math::Vec2<usize>, _: &_| Raster::filled(size.0, size.1, [0.0; 3]);
        let set = |pixels: &mut Raster<_>,
                   at: exr::math::Vec2<usize>,
                   (red, green, blue, _): (f32, f32, f32, f32)| {
            pixels[at.into()] = [red, green, blue]
        };
        let image = exr::prelude::read_first_rgba_layer_from_file(self.path(name), blank, set).unwrap();
        assert!(image.layer_data.channel_data.channels.3.is_none());
        image.layer_data.channel_data.pixels
    }

    /// Every file in a folder, by name.
    fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let paths = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        let named = |path: PathBuf| Some((path.file_name()?.to_str()?.to_owned(), fs::read(&path).ok()?));
        paths.filter_map(named).collect()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quell"));
        command.current_dir(self.0.path()).args(line.split(' '));
        command
    }

    /// Runs the command, which must succeed, and returns what `--json` prints.
    #[track_caller]
    fn run(&self, line: &str) -> Value {
        let output = self.command(line).arg("--json").output().unwrap();
        assert!(output.status.success(), "quell {line}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Runs the command, which must exit with status 2 and say some words. Returns all that it says.
    #[track_caller]
    fn refuses(&self, line: &str, words: &str) -> String {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "quell {line}: {message}");
        assert_says(&message, words);
        message.into_owned()
    }

    /// Runs the command, which must succeed, and returns what it says on standard error.
    #[track_caller]
    fn said(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "quell {line}: {message}");
        message
    }
}
