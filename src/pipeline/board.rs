//! The board pipeline.
