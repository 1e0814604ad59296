//! Knobs of the woodland.

super::knob::section! {
    /// Knobs of the woodland.
    woodland: Woodland {
        /// What a wooded metre adds to a sight line's cost. 0 is open ground.
        density: f64 = 1.0, 0..=20, "";
        /// Winter: bare trees hide a third as much.
        leaf_off: bool = false;
        /// The height of the trees.
        canopy_m: f64 = 15.0, 5..=100, "m";
        /// How far key landmarks stand above the canopy.
        key_above_canopy_m: f64 = 9.0, 1..=100, "m";
        /// Open ground on each side of a creek, up to half a hex's edge.
        corridor_m: f64 = 8.0, 0..=500, "m";
        /// Whether to cut a vista through the trees where too few teases are visible without one.
        vistas: bool = true;
    }
}
