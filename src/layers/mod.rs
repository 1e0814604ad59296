//! What is drawn over the ground, and never written into it.

pub mod detail;
