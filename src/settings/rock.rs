//! Knobs of the rock's beds, faults and strength.

super::knob::section! {
    /// Beds, folds and faults, and the slope that rock stands at.
    rock: Rock {
        /// Hard beds are up to this many times as hard as usual, and soft beds as soft. 1 makes no beds.
        contrast: f64 = 1.0, 1..=20, "";
        /// The thickness of a bed. Beds come in formations of about four, hard and soft by turns.
        bed_m: f64 = 100.0, 1..=5000, "m";
        /// How steeply the beds dip, across the land's grain.
        dip: f64 = 0.0, 0..=2, "m/m";
        /// How far folds lift and lower the beds.
        fold_m: f64 = 0.0, 0..=5000, "m";
        /// Distance across one fold.
        fold_across_m: f64 = 8000.0, 1..=100_000, "m";
        /// How many times softer the rock is along a fault. 1 makes no faults.
        faults: f64 = 1.0, 1..=20, "";
        /// The usual distance between faults of one set. There are two sets.
        fault_spacing_m: f64 = 4000.0, 10..=100_000, "m";
        /// How far a fault shifts the beds up or down.
        throw_m: f64 = 200.0, 0..=5000, "m";
        /// Sound blocks of rock are up to this many times as hard as usual, and shattered ones as soft. It roughens slopes into crags. 1 makes none.
        joints: f64 = 1.0, 1..=20, "";
        /// Distance across the largest such block. The smallest is a quarter of it.
        block_m: f64 = 600.0, 1..=100_000, "m";
        /// The slope that ordinary rock stands at. It goes as the square root of hardness, and steeper ground fails little by little. 0 sets no limit.
        slope: f64 = 0.0, 0..=10, "m/m";
        /// The share of its excess height that a failing slope sheds in a pass.
        failure: f64 = 0.5, 0.01..=0.7, "";
    }
}
