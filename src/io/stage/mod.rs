//! The stage files.
