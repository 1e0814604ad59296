//! The `.prj`, world file or `.aux.xml` of a sound grid.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, bytes)) = bytes.split_first() else { return };
    let (companion, name, grid): (_, _, &[u8]) = match choice % 3 {
        0 => ("a.prj", "a.asc", b"ncols 3 nrows 3 xllcorner 8 yllcorner 47 cellsize 0.01 1 2 3 4 5 6 7 8 9"),
        1 => ("b.wld", "b.r32", &[66; 36]),
        _ => ("c.r32.aux.xml", "c.r32", &[66; 36]),
    };
    quell_fuzz::file(companion, bytes);
    quell_fuzz::import(name, grid, &Default::default());
});
