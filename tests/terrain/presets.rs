//! Each preset has its own character, and holds a board.

use std::ops::Range;

use quell::Settings;
use quell::erosion::{Inputs, Model};
use quell::pipeline::board::Board;
use quell::settings::{FOR_IMPORTS, PRESETS};

use crate::{eroded, preset, quantile, slopes};

/// Ranges of the summit's height, the median slope and the slope that a tenth of the land exceeds.
const CHARACTERS: [(&str, [Range<f64>; 3]); 5] = [
    ("kansas", [30.0..40.0, 0.05..0.1, 0.1..0.2]),
    ("badlands", [90.0..200.0, 0.15..0.35, 0.8..1.1]),
    ("highlands", [400.0..650.0, 0.3..0.5, 0.45..0.6]),
    ("alpine", [1300.0..2300.0, 0.8..1.1, 1.0..1.4]),
    ("island", [550.0..1000.0, 0.5..0.7, 0.7..0.9]),
];

#[test]
fn each_preset_has_its_character_and_holds_a_board_on_dry_land() {
    // The preset for imported ground has the character of whatever it is given.
    assert!(
        PRESETS
            .iter()
            .map(|preset| preset.name)
            .filter(|&name| name != FOR_IMPORTS)
            .eq(CHARACTERS.map(|(name, _)| name))
    );
    for (name, ranges) in CHARACTERS {
        let settings = Settings::preset(name).unwrap();
        let region = eroded(7, &settings, &Inputs::default());
        let summit_m = quell::fixed::to_metres(region.heights.cells().iter().copied().fold(0, i32::max));
        let measured = [summit_m, quantile(slopes(&region), 0.5), quantile(slopes(&region), 0.9)];
        assert!(
            ranges.iter().zip(measured).all(|(range, value)| range.contains(&value)),
            "{name}: {measured:?}"
        );

        let (board, sea) = (Board::from_region(&region, 7, &settings).unwrap(), region.sea());
        assert!(board.layout.nodes.len() >= settings.layout.nodes as usize, "{name}");
        for tile in board.ground.grid().playable() {
            let cell = (board.ground.to_region_m(board.ground.centre(tile)) / region.cell_m).round();
            assert!(!sea[(cell.x as usize, cell.y as usize)], "{name}: a tile is at sea");
        }
    }
}

#[test]
fn presets_start_no_higher_in_a_vast_region() {
    for name in ["badlands", "highlands", "alpine", "island"] {
        let mut settings = preset(name, 200, 200);
        settings.region.cell_m *= 80.0;
        let model = Model::new(1, &settings, &Inputs::default()).unwrap();
        assert!(
            model.start().cells().iter().all(|&height| quell::fixed::to_metres(height) < 1700.0),
            "{name}"
        );
    }
}
