//! An ESRI ASCII grid and, after a NUL, its `.prj`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    let grid = parts.next().unwrap_or_default();
    quell_fuzz::file("grid.prj", parts.next().unwrap_or_default());
    quell_fuzz::import("grid.asc", grid, &Default::default());
});
