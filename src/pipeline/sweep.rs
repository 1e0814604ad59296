//! The sweep pipeline.
