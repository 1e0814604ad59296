//! Knobs of glaciers.

super::knob::section! {
    /// Glaciers.
    ice: Ice {
        /// How fast glaciers cut: as erosion.erodibility, for the area of snow that feeds them. 0 turns ice off.
        erodibility: f64 = 0.0, 0..=10, "";
        /// The height above which snow gathers, and below which ice melts.
        snowline_m: f64 = 1000.0, -16_000..=16_000, "m";
        /// How far to each side a glacier that 1 km² of snow feeds cuts its trough. It grows as area^0.3.
        width_m: f64 = 400.0, 1..=5000, "m";
        /// How fast such a glacier lowers its bed whatever the slope, which leaves side valleys hanging.
        scour_m: f64 = 0.0, 0..=50, "m/pass";
        /// How far it can scour below the lip of a basin.
        basin_m: f64 = 40.0, 0..=1000, "m";
    }
}
