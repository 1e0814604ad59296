//! The world files.
