//! What the fuzz targets share. Any input may be refused; none may panic, hang or exhaust memory.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::LazyLock;

use quell::io::geotiff;
use quell::io::import::{Fit, Heightmap, Hints};
use tempfile::TempDir;

/// Writes a file into this process's own folder.
pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("a folder"));
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).expect("room for a small file");
    path
}

/// Reads a heightmap, makes starting ground of it, and writes that in its place.
pub fn import(name: &str, bytes: &[u8], hints: &Hints) {
    let path = file(name, bytes);
    let heightmap = Heightmap::read(&path, hints);
    std::fs::remove_file(path).expect("the file is ours");
    let Ok(ground) = heightmap.and_then(|heightmap| heightmap.to_ground(Fit::Within(24, 24))) else { return };
    if let Some(place) = &ground.place {
        geotiff::write(Cursor::new(Vec::new()), &ground.heights, place, |&height| height as f32)
            .expect("whatever is read can be written");
    }
}
