//! The world module.
