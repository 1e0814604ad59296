//! A GeoTIFF, with its keys.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| quell_fuzz::import("grid.tif", bytes, &Default::default()));
