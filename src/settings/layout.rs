//! Knobs of nodes and trails.

super::knob::section! {
    /// Knobs of nodes and trails.
    layout: Layout {
        /// Nodes, crossings aside.
        nodes: u32 = 12, 2..=500, "";
    }
}
