//! Each kind of file reads to the right values, cell size and place.

use png::ColorType;
use quell::Raster;
use quell::io::Place;
use quell::io::import::{CellUnit, HeightUnit, Heightmap, Hints, Missing};

use crate::{Desk, assert_close, fixture, height_at, read, slope};

#[track_caller]
fn assert_cell(heightmap: &Heightmap, expected: [f64; 2]) {
    let found = heightmap.cell_m.unwrap();
    assert!((0..2).all(|axis| (found[axis] / expected[axis] - 1.0).abs() < 1e-3), "{found:?}");
}

#[test]
fn every_ordinary_geotiff_reads_alike() {
    for name in
        ["lzw-predictor2", "deflate-predictor3-tiles", "bigtiff-big-endian", "point", "two-bands", "scaled"]
    {
        let heightmap = read(&fixture(&format!("{name}.tif")));
        assert_eq!(heightmap.heights, slope(), "{name}");
        assert_eq!(heightmap.cell_m, Some([10.0; 2]), "{name}");
        assert_eq!(heightmap.place.unwrap().corner, [500_000.0, 5_200_240.0], "{name}");
    }
}

#[test]
fn a_south_up_geotiff_is_turned_north_up() {
    let heightmap = read(&fixture("south-up.tif"));
    assert_eq!(heightmap.heights, Raster::from_fn(40, 24, |x, y| height_at(x, 23 - y)));
    assert_eq!(heightmap.place.unwrap().corner, [500_000.0, 5_200_240.0]);
}

#[test]
fn degrees_and_mercator_metres_shrink_with_latitude() {
    // At 60° a degree is 55.80 km east–west and 111.41 km north–south.
    assert_cell(&read(&fixture("degrees.tif")), [55.80, 111.41]);
    assert_cell(&read(&fixture("mercator.tif")), [5.013, 5.004]);
}

#[test]
fn feet_become_metres_once() {
    let feet = read(&fixture("feet.tif"));
    assert_cell(&feet, [3.048; 2]);
    assert_close(&feet.heights, &slope().map(|feet| feet * 0.3048), 1e-3);
    let again = read(&Desk::new().write_tiff("again.tif", &feet.heights, feet.place.as_ref().unwrap()));
    assert_eq!((again.heights, again.cell_m, again.missing), (feet.heights, feet.cell_m, vec![]));
}

#[test]
fn cells_in_feet_leave_the_unit_of_heights_open() {
    let path = fixture("feet-unsaid.tif");
    assert_cell(&read(&path), [3.048; 2]);
    assert_eq!(read(&path).missing, [Missing::HeightUnit]);
    let hints = Hints { height_unit: Some(HeightUnit::Feet), ..Hints::default() };
    assert_eq!(Heightmap::read(&path, &hints).unwrap().heights[(0, 0)], 30.48);
}

#[test]
fn nodata_is_compared_in_the_samples_own_type() {
    use tiff::encoder::{TiffEncoder, colortype::Gray32Float};
    use tiff::tags::Tag;
    let desk = Desk::new();
    for (declared, mark) in
        [("-9999.9", -9999.9), ("0", 0.0), ("-3.4e38", f32::MIN), ("nan", f32::NAN), ("1", -32768.0)]
    {
        let mut encoder = TiffEncoder::new(std::fs::File::create(desk.path("a.tif")).unwrap()).unwrap();
        let mut image = encoder.new_image::<Gray32Float>(2, 2).unwrap();
        image.encoder().write_tag(Tag::ModelPixelScaleTag, &[5.0, 5.0, 0.0][..]).unwrap();
        image.encoder().write_tag(Tag::GdalNodata, declared).unwrap();
        image.write_data(&[10.0, mark, 30.0, 50.0]).unwrap();
        let summary = read(&desk.path("a.tif")).summary();
        assert_eq!((summary.nodata_cells, summary.mean_m), (1, 30.0), "{declared}");
    }
}

const GRID: &str =
    "ncols 3\nnrows 2\nxllcorner 1000\nyllcorner 2000\ncellsize 2.5\nNODATA_value -1\n1.5 2 3\n4 -1 6.25\n";

#[test]
fn ascii_grids_read_as_people_save_them() {
    let utf16: Vec<u8> = format!("\u{feff}{GRID}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        GRID.into(),
        GRID.replace('\n', "\r\n"),
        GRID.replace('\n', "\r"),
        GRID.replace('\n', " \n\n").replace(' ', "\t"),
        GRID.replace('\n', " "),
        format!("\u{feff}{GRID}"),
        GRID.to_uppercase(),
        GRID.replace('.', ","),
        GRID.replace("-1", "nan"),
        GRID.replace("NODATA_value -1\n", "").replace("-1", "-9999"),
        GRID.replace("cellsize 2.5", "dx 2.5\ndy 2.5"),
        GRID.replace("xllcorner 1000", "xllcenter 1001.25").replace("yllcorner 2000", "yllcentre 2001.25"),
    ];
    let desk = Desk::new();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let heightmap = read(&desk.write("grid.txt", &bytes));
        assert_close(&heightmap.heights, &Raster::new(3, 2, vec![1.5, 2.0, 3.0, 4.0, f64::NAN, 6.25]), 0.0);
        assert_eq!(heightmap.place, Some(Place { corner: [1000.0, 2005.0], step: [2.5; 2], crs: None }));
    }
}

#[test]
fn a_long_ascii_grid_keeps_its_order_across_threads() {
    let heights = Raster::from_fn(700, 300, height_at);
    let words: Vec<_> = heights.cells().iter().map(f64::to_string).collect();
    let text = format!("ncols 700 nrows 300 cellsize 5 {}", words.join(" "));
    assert_eq!(read(&Desk::new().write("long.asc", text)).heights, heights);
}

#[test]
fn degrees_in_an_ascii_grid_need_a_flag_or_a_prj() {
    let desk = Desk::new();
    let path = desk.write("a.asc", "ncols 1 nrows 1 xllcorner 10 yllcorner 60 cellsize 0.001 5");
    assert_eq!(read(&path).missing, [Missing::CellUnit]);
    let hints = Hints { cell_unit: Some(CellUnit::Degrees), ..Hints::default() };
    assert_cell(&Heightmap::read(&path, &hints).unwrap(), [55.80, 111.41]);

    desk.write("a.prj", r#"GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984"],UNIT["Degree",0.0174532925199433]]"#);
    let heightmap = read(&path);
    assert_cell(&heightmap, [55.80, 111.41]);
    assert_cell(
        &read(&desk.write_tiff("b.tif", &heightmap.heights, &heightmap.place.unwrap())),
        [55.80, 111.41],
    );
}

#[test]
fn an_srtm_tile_is_placed_by_its_name() {
    let sample = |x, y| if (x, y) == (5, 9) { i16::MIN } else { (x + 2 * y) as i16 - 300 }.to_be_bytes();
    let desk = Desk::new();
    let bytes = Raster::from_fn(1201, 1201, sample).into_cells().into_flattened();
    let tile = read(&desk.write("s61w011.SRTMGL3.hgt", &bytes));
    assert_eq!(
        (tile.heights[(1, 0)], tile.heights[(0, 1200)], tile.summary().nodata_cells),
        (-299.0, 2100.0, 1)
    );
    assert_cell(&tile, [45.80, 92.85]);
    let [east, north] = tile.place.unwrap().locate([0.5, 1200.5].into());
    assert!((east + 11.0).abs() < 1e-9 && (north + 61.0).abs() < 1e-9);
    assert_eq!(read(&desk.write("renamed.hgt", &bytes)).missing, [Missing::CellSize]);
}

#[test]
fn grey_pictures_span_the_range_that_is_given() {
    let desk = Desk::new();
    let hints = Hints { cell_m: Some(2.0), range_m: Some((-10.0, 90.0)), ..Hints::default() };
    let pictures: [(_, &[u8]); 4] = [
        (ColorType::Grayscale, &[0, 51, 255]),
        (ColorType::Grayscale, &[0, 0, 51, 51, 255, 255]),
        (ColorType::GrayscaleAlpha, &[0, 255, 51, 255, 255, 255]),
        (ColorType::Rgb, &[0, 0, 0, 51, 51, 51, 255, 255, 255]),
    ];
    for (colour, bytes) in pictures {
        let path = desk.write_png("a.png", (3, 1), colour, bytes);
        assert_eq!(read(&path).missing, [Missing::CellSize, Missing::Range]);
        assert_close(
            &Heightmap::read(&path, &hints).unwrap().heights,
            &Raster::new(3, 1, vec![-10.0, 10.0, 90.0]),
            1e-9,
        );
    }
}

#[test]
fn terrain_rgb_is_never_read_as_grey() {
    let desk = Desk::new();
    let heightmap = read(&desk.write_png(
        "a.png",
        (3, 1),
        ColorType::Rgba,
        &[1, 134, 160, 255, 2, 25, 38, 255, 0, 0, 0, 0],
    ));
    assert_close(&heightmap.heights, &Raster::new(3, 1, vec![0.0, 3751.0, f64::NAN]), 1e-9);
    assert_eq!(heightmap.missing, [Missing::CellSize]);
}

#[test]
fn raw_files_take_their_size_and_row_order_from_flags() {
    let desk = Desk::new();
    let floats = slope().map(|&height| (height as f32).to_le_bytes()).into_cells().into_flattened();
    let hints = Hints { raw_size: Some((40, 24)), south_first: true, ..Hints::default() };
    let heightmap = Heightmap::read(&desk.write("a.r32", floats), &hints).unwrap();
    assert_eq!(heightmap.heights, Raster::from_fn(40, 24, |x, y| height_at(x, 23 - y)));
}

#[test]
fn inspect_reports_the_file_as_stored() {
    let desk = Desk::new();
    desk.write("a.asc", GRID.replace("cellsize 2.5", "dx 2 dy 5"));
    let found = desk.run("inspect a.asc");
    let expected = serde_json::json!({
        "width": 3, "height": 2, "cell_m": [2.0, 5.0], "min_m": 1.5, "max_m": 6.25, "mean_m": 3.35, "nodata_cells": 1
    });
    expected.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(&found[name], value, "{name}"));
    assert_eq!(desk.run("inspect a.asc --nodata 6.25")["max_m"], 4.0);
}
