//! Knobs of sediment.

super::knob::section! {
    /// Sediment: what is worn off, carried down the rivers and laid again.
    sediment: Sediment {
        /// The share of worn rock that is coarse enough to be laid again. The rest washes out of the region. 0 turns sediment off.
        share: f64 = 0.0, 0..=1, "";
        /// The graded slope of a river that drains 1 km². It lays its load where it is gentler, and cuts only where it is steeper.
        slope: f64 = 0.04, 0.0001..=1, "m/m";
        /// How fast the graded slope falls as a river grows: it goes as area^−concavity.
        concavity: f64 = 0.35, 0..=1, "";
        /// The angle of repose: the steepest that sediment is laid, as scree.
        repose: f64 = 0.6, 0.01..=2, "m/m";
        /// The steepest that sediment is laid away from steeper ground, as on the sides of a fan.
        fan_slope: f64 = 0.04, 0.001..=1, "m/m";
        /// How far the load travels downstream in a pass, within 1 to 6 cells.
        travel_m: f64 = 180.0, 0..=100_000, "m/pass";
        /// The hardness of loose ground, where ordinary rock's is 1.
        hardness: f64 = 0.6, 0.05..=4, "";
    }
}
