//! Knobs of where a region's water comes from.

use super::Edge;

super::knob::section! {
    /// A wind that brings the rain, and a river from beyond the border.
    rain: Rain {
        /// The share of the rain that a wind brings. It falls as the wind climbs, and leaves a rain shadow.
        wind: f64 = 0.0, 0..=1, "";
        /// The bearing that the wind blows from, clockwise from north.
        wind_from_deg: f64 = 270.0, 0..=360, "°";
        /// The climb in which the wind loses two thirds of its moisture.
        rainout_m: f64 = 800.0, 10..=10_000, "m";
        /// The area that a river drains before it enters the region. 0 makes no such river.
        inflow_km2: f64 = 0.0, 0..=1_000_000, "km²";
        /// The edge that it enters by, at its lowest point. No water leaves by that edge.
        inflow_edge: Edge = Edge::West;
    }
}
