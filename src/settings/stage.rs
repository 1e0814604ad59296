//! Knobs of corridor-first stages.

super::knob::section! {
    /// Knobs of corridor-first stages.
    stage: Stage {
        /// How much erosion runs over a stage.
        weathering: f64 = 0.0, 0..=1, "";
    }
}
