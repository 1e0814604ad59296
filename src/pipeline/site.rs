//! The site pipeline.
