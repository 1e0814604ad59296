//! Each preset has its own character at any cell size, and holds a board.

use std::ops::Range;

use quell::Settings;
use quell::erosion::{Inputs, Model, Region};
use quell::pipeline::board::Board;
use quell::settings::{FOR_FEATURES, FOR_IMPORTS, PRESETS};

use crate::{cells, eroded, first_release, mean, preset, quantile, slopes};

/// Ranges of the summit's height, the median slope and the slope that a tenth of the land exceeds.
const CHARACTERS: [(&str, [Range<f64>; 3]); 10] = [
    ("kansas", [30.0..40.0, 0.05..0.1, 0.1..0.2]),
    ("plains", [30.0..60.0, 0.01..0.03, 0.02..0.05]),
    ("marsh", [10.0..20.0, 0.004..0.015, 0.01..0.03]),
    ("badlands", [110.0..160.0, 0.15..0.45, 0.7..1.1]),
    ("canyon", [800.0..1000.0, 0.15..0.45, 0.9..1.5]),
    ("basin", [1200.0..1800.0, 0.05..0.5, 0.7..1.1]),
    ("highlands", [900.0..1400.0, 0.1..0.3, 0.4..0.7]),
    ("alpine", [2500.0..4000.0, 0.4..0.7, 0.8..1.3]),
    ("fjords", [1400.0..2000.0, 0.3..0.6, 0.8..1.3]),
    ("island", [800.0..1200.0, 0.45..0.8, 0.8..1.2]),
];

/// A preset's land in cells some times as large.
fn coarser(name: &str, times: u32) -> Settings {
    let mut settings = Settings::preset(name).unwrap();
    let region = &mut settings.region;
    (region.width, region.height, region.cell_m) =
        (region.width / times, region.height / times, region.cell_m * f64::from(times));
    settings
}

/// The correlation of two regions' heights, over the cells of the first. The second has as many, or twice as many, a side.
fn likeness(coarse: &Region, fine: &Region) -> f64 {
    let times = fine.heights.width() / coarse.heights.width();
    let pairs = Vec::from_iter(
        cells(coarse.heights.size())
            .map(|(x, y)| [coarse.height_m(x, y), fine.height_m(times * x, times * y)]),
    );
    let means = [0, 1].map(|side| mean(pairs.iter().map(|pair| pair[side])));
    let moment =
        |a: usize, b: usize| mean(pairs.iter().map(|pair| (pair[a] - means[a]) * (pair[b] - means[b])));
    moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt()
}

#[test]
fn a_preset_gives_the_same_land_in_other_cells_and_other_land_from_another_seed() {
    for (name, _) in &CHARACTERS[1..] {
        let land = |seed, times| eroded(seed, &coarser(name, times), &Inputs::default());
        let (coarse, other) = (land(7, 4), land(8, 4));
        let found = [likeness(&coarse, &land(7, 2)), likeness(&coarse, &other)];
        assert!(found[0] > 0.85 && found[1] < 0.7, "{name}: {found:?}");
    }
}

#[test]
fn the_presets_of_the_first_release_keep_their_bits() {
    for (name, checksum) in
        [("alpine", "863be202da427d0f"), ("highlands", "85c7c69f59a16dc1"), ("badlands", "ddcf5df62a4ca8ba")]
    {
        assert_eq!(eroded(0, &first_release(name), &Inputs::default()).checksum(), checksum, "{name}");
    }
}

#[test]
fn each_preset_has_its_character_and_holds_a_board_on_dry_land() {
    // The preset for imported ground has the character of whatever it is given.
    assert!(
        PRESETS
            .iter()
            .map(|preset| preset.name)
            .filter(|name| ![FOR_FEATURES, FOR_IMPORTS].contains(name))
            .eq(CHARACTERS.map(|(name, _)| name))
    );
    for (name, ranges) in CHARACTERS {
        let settings = coarser(name, if name == "kansas" { 1 } else { 2 });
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
fn each_preset_has_the_same_bits_on_any_machine() {
    let checksums = CHARACTERS.map(|(name, _)| eroded(7, &coarser(name, 8), &Inputs::default()).checksum());
    assert_eq!(
        checksums,
        [
            "2e921a502bcf342c",
            "5a794989c63a47bd",
            "e3769c57be2728ec",
            "a31b34a203f7220a",
            "0eb79c7a39d9e124",
            "ea7d46d5289d88fd",
            "8e7382ec55cf0b02",
            "430532940b1f16a7",
            "fbf5c990c3a208e0",
            "35fc04f4aa692271"
        ]
    );
}

#[test]
fn presets_start_no_higher_in_a_vast_region() {
    for (name, _) in &CHARACTERS[1..] {
        let mut settings = preset(name, 200, 200);
        settings.region.cell_m *= 80.0;
        let model = Model::new(1, &settings, &Inputs::default()).unwrap();
        let most_m = settings.region.crest_m + 1.5 * settings.region.rolling_m + 100.0;
        // A river that crosses the region may fall 1,000 m.
        let most_m = most_m + if settings.rain.inflow_km2 > 0.0 { 1000.0 } else { 0.0 };
        assert!(
            most_m < 3500.0
                && model.start().cells().iter().all(|&height| quell::fixed::to_metres(height) < most_m),
            "{name}"
        );
    }
}
