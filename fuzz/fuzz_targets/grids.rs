//! An XYZ grid, a binary grid with its header, or an archive.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, bytes)) = bytes.split_first() else { return };
    let name = ["grid.xyz", "grid.bil", "grid.flt", "grid.zip", "grid.asc.gz"][usize::from(choice % 5)];
    let mut parts = bytes.splitn(2, |&byte| byte == 0 && choice % 5 < 3);
    let (first, second) = (parts.next().unwrap_or_default(), parts.next());
    quell_fuzz::file("grid.hdr", first);
    quell_fuzz::import(name, second.unwrap_or(first), &Default::default());
});
