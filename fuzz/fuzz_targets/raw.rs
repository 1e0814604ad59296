//! RAW of each depth, and `.hgt` with its name.
#![no_main]

use quell::io::import::Hints;

libfuzzer_sys::fuzz_target!(|input: (u8, Option<(u32, u32)>, &str, &[u8])| {
    let (choice, raw_size, name, bytes) = input;
    let hints = Hints {
        cell_m: Some(10.0),
        range_m: (choice & 4 == 0).then_some((-10.0, 100.0)),
        south_first: choice & 8 == 0,
        is_big_endian: (choice & 16 == 0).then_some(true),
        is_signed: (choice & 32 == 0).then_some(true),
        raw_size,
        ..Hints::default()
    };
    let extension = ["raw", "r16", "r32", "hgt"][usize::from(choice % 4)];
    if choice == 255 {
        // A whole tile is too long for the fuzzer to find, so its bytes are repeated.
        let tile: Vec<u8> = bytes.iter().copied().cycle().take(2 * 1201 * 1201).collect();
        let name: String = name.chars().filter(|letter| letter.is_alphanumeric()).take(20).collect();
        return quell_fuzz::import(&format!("a{name}.hgt"), &tile, &Hints::default());
    }
    quell_fuzz::import(&format!("grid.{extension}"), bytes, &hints);
});
