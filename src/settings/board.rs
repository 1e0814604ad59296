//! Knobs of the board.

super::knob::section! {
    /// Knobs of the board.
    board: Board {
        /// The side of one hex.
        edge_m: f64 = 33.0, 1..=1000, "m";
    }
}
