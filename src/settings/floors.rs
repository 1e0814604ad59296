//! Knobs of valley floors.

super::knob::section! {
    /// Valley floors, and the channels in them.
    floors: Floors {
        /// How far to each side a river that drains 1 km² planes its valley. It grows as area^0.35. 0 makes no floors.
        width_m: f64 = 0.0, 0..=2000, "m";
        /// How far a river that drains 1 km² runs below its banks. It grows as area^0.3. 0 makes no channel.
        channel_m: f64 = 0.0, 0..=50, "m";
    }
}
