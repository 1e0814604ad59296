//! Bad input gets a message that names the file and the cause.

use std::fs;

use png::ColorType;
use quell::io::import::{Fit, Heightmap, Hints};

use crate::{Desk, assert_says, fixture, refusal};

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &str) {
    let message = refusal(Heightmap::read(&Desk::new().write(name, bytes), &Hints::default()));
    assert_says(&message, name);
    assert_says(&message, words);
}

fn png_header(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    drop(png::Encoder::new(&mut bytes, width, height).write_header().unwrap());
    bytes
}

/// A little-endian TIFF of 8-bit cells with one strip of 4 bytes, and some more tags.
fn tiff(width: u32, height: u32, more: &[(u16, u32)]) -> Vec<u8> {
    let mut tags = std::collections::BTreeMap::from([
        (256, width),
        (257, height),
        (258, 8),
        (262, 1),
        (273, 0),
        (279, 4),
    ]);
    tags.extend(more.iter().copied());
    let mut bytes = [b"II*\0\x08\0\0\0".as_slice(), &(tags.len() as u16).to_le_bytes()].concat();
    for (tag, value) in tags {
        bytes.extend([tag.to_le_bytes().as_slice(), &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat());
    }
    [bytes, vec![0; 4]].concat()
}

#[test]
fn a_header_past_the_limit_is_refused() {
    assert_refused("a.png", png_header(16_385, 4), "16384");
    assert_refused("a.tif", tiff(4, 2_000_000_000, &[]), "16384");
    assert_refused("a.asc", "ncols 1e12 nrows 5 cellsize 1 0", "16384");
}

#[test]
fn a_header_that_the_file_cannot_back_is_refused() {
    assert_refused("a.png", png_header(16_000, 16_000), "truncated");
    assert_refused("a.tif", tiff(16_000, 16_000, &[]), "truncated");
    assert_refused("a.tif", tiff(16_000, 16_000, &[(259, 8)]), "truncated");
    assert_refused("a.asc", "ncols 16000 nrows 16000 cellsize 1 0", "truncated");
    assert_refused("N10E010.hgt", [0; 5000], "truncated");
    assert_refused("a.r16", [0; 5001], "--raw-size");
    assert_refused("a.raw", [0; 64], "--raw-size");
    assert_refused("a.tif", [], "empty");
}

#[test]
fn a_file_cut_anywhere_in_its_cells_is_refused() {
    let desk = Desk::new();
    desk.run("erode --size 33x33");
    desk.run("export out/region --to godot --out engine");
    let files =
        [fixture("lzw-predictor2.tif"), desk.path("engine/height.exr"), desk.path("engine/slope.png")];
    for path in files {
        let bytes = fs::read(path).unwrap();
        for length in (8..bytes.len() - 20).step_by(bytes.len() / 40) {
            assert_refused("cut", &bytes[..length], "truncated");
        }
    }
}

#[test]
fn a_faulty_ascii_grid_is_refused_by_line_and_word() {
    let grid = |cells: &str| format!("ncols 2\nnrows 2\ncellsize 5\n{cells}");
    assert_refused("a.asc", grid("1 2\n3 4m"), "\"4m\" on line 5");
    assert_refused("a.asc", grid("1;2\n3;4"), "\"1;2\" on line 4");
    assert_refused("a.asc", grid("1,200 1,210\n990 1,005"), "decimals or thousands");
    assert_refused("a.asc", grid("1 2 3"), "truncated");
    assert_refused("a.asc", grid("1 2 3 4 5"), "there are 5");
    assert_refused("a.asc", grid("1 2 3 4").replace("cellsize", "celsize"), "did you mean cellsize");
    assert_refused("a.asc", grid("1 2 3 4").replace('5', "0"), "cell size");
    assert_refused("a.asc", grid("ncols 2 1 2 3 4"), "twice");
}

#[test]
fn other_files_are_refused() {
    let desk = Desk::new();
    let photo = desk.write_png("a.png", (2, 1), ColorType::Rgb, &[200, 30, 30, 10, 140, 60]);
    assert_refused("photo.png", fs::read(photo).unwrap(), "colour picture");
    assert_refused("notes.txt", "hello", "not a GeoTIFF");
    assert_refused("lerc.tif", fs::read(fixture("lerc.tif")).unwrap(), "LERC compression is not read");
    assert_refused("grid.nc", b"CDF\x01", "NetCDF");
    assert_refused("tiles.vrt", "<VRTDataset rasterXSize=\"4\">", "VRT");
}

#[test]
fn heights_past_the_fixed_point_range_are_refused() {
    let path = Desk::new();
    let path = path.write("a.asc", "ncols 3 nrows 3 cellsize 5 1 2 3 4 5 20000 7 8 9");
    assert_says(&refusal(crate::read(&path).to_ground(Fit::Stored)), "column 2, row 1");
}

#[test]
fn the_command_names_the_flag_to_give() {
    let desk = Desk::new();
    desk.write_png("a.png", (3, 3), ColorType::Grayscale, &[0; 9]);
    desk.write("a.asc", "ncols 3 nrows 3 xllcorner -104 yllcorner 39 cellsize 0.0003 1 2 3 4 5 6 7 8 9");
    desk.refuses("erode --input a.png", "--cell-m");
    desk.refuses("erode --input a.png --cell-m 5", "--range");
    desk.refuses("erode --input a.asc", "--cell-unit degrees");
    desk.refuses("erode --input a.asc --cell-m 5 --range 0:9", "leave out --range");
    desk.refuses("erode --cell-m 5", "--input");
    desk.refuses("erode --input missing.tif", "missing.tif");
    desk.refuses("erode --outlet-map a.png", "no outlet");
    desk.refuses("erode --size 20000x5", "region.width");
    desk.refuses("erode --set erosion.pases=3", "did you mean erosion.passes");
    assert!(!desk.path("out").exists());
    desk.run("erode --input a.png --cell-m 5 --range -10:40");
    desk.run("erode --input a.asc --cell-unit degrees");
}

/// Only Linux holds a process to this limit.
#[cfg(target_os = "linux")]
#[test]
fn a_job_that_memory_cannot_hold_is_refused() {
    let desk = Desk::new();
    desk.run("erode --size 64 --out a");
    fs::File::create(desk.path("large.r16")).unwrap().set_len(2 << 26).unwrap();
    let capped = |line: &str| {
        let script = format!("ulimit -d 200000; exec \"$0\" {line} --threads 2 --backend cpu");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_quell")]).current_dir(desk.path("")).output().unwrap()
    };
    for line in [
        "inspect large.r16",
        "erode --size 16384",
        "board --size 3200",
        "erode --input a/height.tif --size 8000",
        "export a --to unreal --size 8129",
        "export a --to gltf --size 4000",
        "export a --to geotiff --detail 7",
    ] {
        let output = capped(line);
        assert_says(&String::from_utf8_lossy(&output.stderr), "not enough memory");
        assert_eq!(output.status.code(), Some(2), "{line}");
    }
    assert!(capped("export a --to unreal --size 505").status.success());
}
