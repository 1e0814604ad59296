//! Knobs of corridor-first stages.

super::knob::section! {
    /// Knobs of corridor-first stages.
    stage: Stage {
        /// The side of the square map. Ridges, lakes and the route grow with it; trees and rocks do not.
        size_m: f64 = 128.0, 64..=1024, "m";
        /// The side of one cell of the stage's heights.
        cell: f64 = 0.5, 0.25..=2, "m";
        /// The width of the flock that can always get from pen to pen.
        flock_width: f64 = 4.0, 0.5..=64, "m";
        /// The steepest ground that the flock can walk.
        max_slope: f64 = 0.6, 0.05..=2, "m/m";
        /// Room in the corridor on each side of the flock.
        verge_m: f64 = 0.5, 0..=16, "m";
        /// Multiplies the height of ridges, spines and basin rims.
        relief: f64 = 1.0, 0.25..=3, "";
        /// Multiplies the height of the rolling ground.
        rolling: f64 = 1.0, 0..=4, "";
        /// The most lakes on a stage.
        lakes: u32 = 3, 0..=12, "lakes";
        /// Woods on a stage, besides the walls of a maze.
        woods: u32 = 8, 0..=40, "woods";
        /// Rock fields on a stage, besides the walls of a maze.
        rock_fields: u32 = 3, 0..=40, "fields";
        /// How far the ford's causeway stands above the water.
        ford_height_m: f64 = 0.5, 0.1..=2, "m";
        /// How much erosion runs over a stage. It cuts gullies into ridges and leaves the corridor as it was.
        weathering: f64 = 0.0, 0..=1, "";
    }
}
