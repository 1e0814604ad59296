//! The bench files.
