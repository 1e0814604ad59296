//! The ground module.
