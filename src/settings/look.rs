//! Knobs of the viewer's light.

super::knob::section! {
    /// How the viewer lights the ground. It changes no result.
    look: Look {
        /// Where the sun stands, clockwise from north.
        sun_bearing_deg: f64 = 250.0, 0..=360, "°";
        /// How high the sun stands.
        sun_elevation_deg: f64 = 30.0, 4..=85, "°";
        /// Multiplies the heights that are drawn, by at least 1. 0 raises low ground until it can be read.
        exaggeration: f64 = 0.0, 0..=20, "";
        /// Whether the ground is coloured by its height, from 0 to 120 m, in place of its cover.
        false_colour: bool = false;
    }
}
