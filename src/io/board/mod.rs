//! The board files.
