//! Knobs of fine detail.

super::knob::section! {
    /// Fine detail, which exports and the viewer add to a region. It changes no eroded cell.
    detail: Detail {
        /// How rough the new ground is. It multiplies crags, ledges and gullies, and 0 only smooths between the cells.
        strength: f64 = 1.0, 0..=2, "";
        /// How jagged steep, hard rock is.
        crags: f64 = 1.0, 0..=2, "";
        /// How strongly steep rock steps along its beds.
        ledges: f64 = 1.0, 0..=2, "";
        /// How much of the soft ground is gullied, and how deeply.
        gullies: f64 = 1.0, 0..=2, "";
        /// Ground that is gentler than this has few gullies, and none of any depth 0.25 below it.
        gully_slope: f64 = 0.0, 0..=3, "m/m";
        /// The drainage area at which a stream has a channel with banks. It is never under 30 cells.
        channel_ha: f64 = 20.0, 0.01..=1_000_000, "ha";
        /// The width of a channel that drains a square kilometre. Width goes as the area to the power 0.42.
        river_m: f64 = 3.5, 0.1..=50, "m";
        /// How far rivers swing from side to side, where the valley has room.
        meanders: f64 = 1.0, 0..=2, "";
        /// How far waves have cut into shores: a beach where the land is gentle, and a cliff where it is steep.
        waves: f64 = 1.0, 0..=2, "";
    }
}
