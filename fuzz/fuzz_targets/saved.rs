//! Every saved JSON file. A board that is taken can be walked and drawn.
#![no_main]

use quell::Raster;
use quell::io::board::SavedBoard;
use quell::io::import::{Heightmap, Hints};
use quell::io::{self, Project};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(saved) = SavedBoard::parse(text) {
        saved.board.walks().expect("a board that is read strands no player");
        saved.board.layers();
    }
    let _ = io::stage::parse(text, Raster::filled(257, 257, 0));
    let _ = io::world::parse(text);
    if io::region::FORMAT.matches(text) {
        let _ = Project::open_with_region(&quell_fuzz::file("region.json", text.as_bytes()));
    }
    if text.contains("quell-import") {
        quell_fuzz::file("import.json", text.as_bytes());
        let _ = Heightmap::read(&quell_fuzz::file("height.raw", &[7; 2 * 33 * 33]), &Hints::default());
    }
});
