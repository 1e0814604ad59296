//! Fine detail.
