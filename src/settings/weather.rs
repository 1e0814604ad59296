//! Knobs of weathering.

super::knob::section! {
    /// Weathering: erosion that keeps the shape of the starting ground.
    weather: Weather {
        /// How deep the new valleys are cut. Above 0, the broad shape, level ground, shores and the border stay where they were, and incision and creep that suit the cell are added to the erosion section's own.
        strength: f64 = 0.0, 0..=4, "";
        /// Shapes wider than this stay where they are, and finer ones are eroded. 0 chooses: 6 to 12 cells for a survey, and far more for smooth ground, which has no detail to keep.
        keep_m: f64 = 0.0, 0..=1_000_000, "m";
        /// Whether the starting ground stays exactly as it is, except near drawn features.
        locked: bool = false;
    }
}
