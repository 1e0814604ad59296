//! Knobs of the board.

super::knob::section! {
    /// Knobs of the board.
    board: Board {
        /// The side of one hex.
        edge_m: f64 = 33.0, 1..=1000, "m";
        /// Playable hexes from west to east.
        columns: u32 = 20, 4..=200, "hexes";
        /// Playable hexes from north to south.
        rows: u32 = 20, 4..=200, "hexes";
        /// Scenery round the playable hexes.
        margin: u32 = 6, 1..=30, "hexes";
        /// How many random windows of the region are scored.
        candidates: u32 = 60, 1..=1000, "windows";
        /// Which window becomes the board, by rank: 1 is the best.
        window: u32 = 1, 1..=1000, "";
        /// The drainage area at which a channel is a creek, which trails cross only at crossings.
        creek_ha: f64 = 40.0, 0.01..=1_000_000, "ha";
        /// The drainage area at which a creek is a river, which counts against a window.
        river_ha: f64 = 600.0, 0.01..=1_000_000, "ha";
    }
}
