//! The sweep files.
