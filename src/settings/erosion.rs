//! Knobs of the erosion model.

super::knob::section! {
    /// The erosion model.
    erosion: Erosion {
        /// Rounds of uplift, flooding, incision and creep.
        passes: u32 = 250, 0..=100_000, "passes";
        /// How far the land rises against its outlets.
        uplift_m: f64 = 0.11, 0..=50, "m/pass";
        /// How far the ground sinks where the uplift map is 0. It sinks less as the map rises to 1.
        subsidence_m: f64 = 0.0, 0..=50, "m/pass";
        /// How fast channels cut: a river's profile moves upstream by this times area^exponent metres a pass.
        erodibility: f64 = 0.09, 0..=10, "";
        /// How much faster large rivers cut than small ones.
        area_exponent: f64 = 0.5, 0..=1, "";
        /// How much faster steep rivers cut than gentle ones. Over 1, relief grows less with uplift.
        slope_exponent: f64 = 1.0, 0.5..=3, "";
        /// The drainage area at which a channel starts.
        channel_ha: f64 = 2.0, 0..=10_000, "ha";
        /// How fast slopes creep and round off.
        creep_m2: f64 = 44.0, 0..=100_000, "m²/pass";
        /// The share of creep into a channel that stays there. 1 makes flat bottomlands, 0 sharp valleys.
        infill: f64 = 1.0, 0..=1, "";
        /// The steepest slope that stands, give or take a quarter from cell to cell; anything steeper slides. 0 sets no limit.
        max_slope: f64 = 0.0, 0..=10, "m/m";
        /// How far water strays from the steepest way down an open slope. It keeps channels on smooth ground off the grid's eight directions; 0.9 is usual.
        wander: f64 = 0.0, 0..=1, "";
    }
}
