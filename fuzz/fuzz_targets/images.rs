//! A PNG, JPEG, BMP, WebP or EXR.
#![no_main]

use quell::io::import::Hints;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let range_m = bytes.len().is_multiple_of(2).then_some((0.0, 100.0));
    quell_fuzz::import("picture", bytes, &Hints { cell_m: Some(10.0), range_m, ..Hints::default() });
});
