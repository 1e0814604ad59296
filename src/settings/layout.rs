//! Knobs of nodes and trails.

super::knob::section! {
    /// Knobs of nodes and trails.
    layout: Layout {
        /// Nodes, crossings aside: the spawn, benches and landmarks.
        nodes: u32 = 13, 2..=500, "";
        /// The most places where trails cross a creek.
        crossings: u32 = 2, 0..=50, "";
        /// The share of nodes that are benches.
        bench_share: f64 = 0.34, 0..=1, "";
        /// What benches seek: 0 is level ground, 1 an overlook.
        view: f64 = 0.5, 0..=1, "";
        /// Landmarks that are key locations, and stand above the canopy.
        key_landmarks: u32 = 2, 0..=500, "";
        /// Two nodes get a trail when the walk between them is over this many times the way across country.
        stretch: f64 = 2.0, 1..=10, "";
        /// What a side that is already trail costs a new route, against open ground.
        reuse: f64 = 0.6, 0.1..=1, "";
        /// What a side that shares a tile with a trail costs a new route, against open ground.
        alongside: f64 = 2.5, 1..=10, "";
        /// The longest second way out of a spur, against the spur. 0 lays none.
        loop_ratio: f64 = 3.0, 0..=10, "";
        /// The longest second way out of a spur.
        loop_sides: u32 = 18, 1..=100, "sides";
        /// Teases to aim for: landmarks that are in plain view from a node, but a long walk from it.
        teases: u32 = 2, 0..=20, "";
        /// How far below its viewer a tease's target stands, at least.
        tease_drop_m: f64 = 6.0, 0..=1000, "m";
        /// The shortest walk of a tease, against the straight line on the flat.
        tease_ratio: f64 = 2.0, 1..=10, "";
        /// The longest walk of a tease, against the straight line on the flat.
        tease_ratio_cap: f64 = 10.0, 1..=100, "";
        /// A partial regeneration keeps everything this near the player.
        pin_radius: u32 = 4, 0..=400, "hexes";
    }
}
