//! Knobs of the woodland.

super::knob::section! {
    /// Knobs of the woodland.
    woodland: Woodland {
        /// What a wooded metre adds to a sight line's cost.
        density: f64 = 1.0, 0..=20, "";
    }
}
