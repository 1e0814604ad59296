//! Files as GIS tools, paint programs and download sites hand them out read as the plain ones do.

use std::io::{Cursor, Write};

use image::{ExtendedColorType, ImageFormat};
use png::ColorType;
use quell::Raster;
use quell::io::import::{Encoding, HeightUnit, Heightmap, Hints, Missing};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::{Desk, assert_close, assert_says, fixture, height_at, read, refusal, slope};

const CORNER: [f64; 2] = [500_000.0, 5_200_240.0];

#[track_caller]
fn assert_is_slope(heightmap: Heightmap) {
    assert_close(&heightmap.heights, &slope(), 1e-9);
    assert_eq!(
        (heightmap.cell_m, heightmap.place.unwrap().corner, heightmap.missing),
        (Some([10.0; 2]), CORNER, vec![])
    );
}

fn ascii() -> String {
    let cells = Vec::from_iter(slope().cells().iter().map(f64::to_string));
    format!("ncols 40 nrows 24 xllcorner 500000 yllcorner 5200000 cellsize 10 {}", cells.join(" "))
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

/// A 2 × 2 GeoTIFF of signed numbers, with GDAL's metadata items.
fn with_items(desk: &Desk, cells: [i16; 4], items: &[(&str, &str)]) -> std::path::PathBuf {
    let mut encoder = TiffEncoder::new(std::fs::File::create(desk.path("a.tif")).unwrap()).unwrap();
    let mut image = encoder.new_image::<colortype::GrayI16>(2, 2).unwrap();
    let item = |(role, value): &(&str, &str)| format!("<Item role=\"{role}\" sample=\"0\">{value}</Item>");
    let metadata = format!("<GDALMetadata>{}</GDALMetadata>", String::from_iter(items.iter().map(item)));
    image.encoder().write_tag(Tag::ModelPixelScaleTag, &[5.0, 5.0, 0.0][..]).unwrap();
    image.encoder().write_tag(Tag::Unknown(42112), metadata.as_str()).unwrap();
    image.write_data(&cells).unwrap();
    desk.path("a.tif")
}

#[test]
fn gdals_rarer_geotiffs_read_alike() {
    for name in ["zstd.tif", "z-scale.tif", "white-is-zero.tif"] {
        assert_is_slope(read(&fixture(name)));
    }
    let overhang = read(&fixture("lzw-overhang.tif")).heights;
    assert_eq!(Raster::from_fn(40, 24, |x, y| overhang[(x, y)]), slope());
    let [east_m, north_m] = read(&fixture("mars.tif")).cell_m.unwrap();
    assert!((east_m - 59.2747).abs() < 1e-3 && (north_m - 59.2747).abs() < 1e-3, "{east_m}, {north_m}");
}

#[test]
fn nodata_is_found_wherever_gdal_keeps_it() {
    let with_west = |west: f64| Raster::from_fn(40, 24, |x, y| if x < 16 { west } else { height_at(x, y) });
    for (name, west) in [("mask.tif", f64::NAN), ("alpha-band.tif", f64::NAN), ("sparse.tif", 0.0)] {
        assert_close(&read(&fixture(name)).heights, &with_west(west), 0.0);
    }
    let desk = Desk::new();
    let path = desk.copy("sparse.tif");
    desk.write("sparse.tif.aux.xml", r#"<PAMDataset><PAMRasterBand band="1"><NoDataValue>0.0E+00</NoDataValue></PAMRasterBand></PAMDataset>"#);
    assert_close(&read(&path).heights, &with_west(f64::NAN), 0.0);
    let path = desk.copy("point.tif");
    desk.write_tiff("point.tif.msk", &with_west(0.0), &quell::io::Place::local(1.0, 24));
    assert_close(&read(&path).heights, &with_west(f64::NAN), 0.0);
}

#[test]
fn an_undeclared_mark_is_nodata_unless_other_cells_are_near_it() {
    let desk = Desk::new();
    let nodata_cells = |cells: &str| {
        let grid = format!("ncols 2 nrows 2 cellsize 5 nodata_value -3.4e38 {cells}");
        read(&desk.write("a.asc", grid)).summary().nodata_cells
    };
    assert_eq!(["-9999 -9999 5 6", "-9999 -9990 -9800 -9000"].map(nodata_cells), [2, 0]);
}

#[test]
fn nodata_is_compared_before_scaling_and_units_apply_after() {
    let desk = Desk::new();
    let path = with_items(&desk, [500, 5000, -32768, 700], &[("scale", "0.1"), ("unittype", "cm")]);
    let heights = Heightmap::read(&path, &Hints { nodata: Some(500.0), ..Hints::default() }).unwrap().heights;
    assert_close(&heights, &Raster::new(2, 2, vec![f64::NAN, 5.0, f64::NAN, 0.7]), 1e-9);

    let path = with_items(&desk, [1; 4], &[("unittype", "fathom")]);
    assert_says(&refusal(Heightmap::read(&path, &Hints::default())), "\"fathom\"");
    let hints = Hints { height_unit: Some(HeightUnit::Feet), ..Hints::default() };
    assert_eq!(Heightmap::read(&path, &hints).unwrap().heights[(0, 0)], 0.3048);
}

#[test]
fn a_prj_gives_cells_and_heights_each_their_own_unit() {
    const SURVEY_FOOT: f64 = 1200.0 / 3937.0;
    let degrees = r#"GEOGCS["a",DATUM["b",SPHEROID["c",6378137,298.25]],UNIT["Degree",0.0174532925199433]]"#;
    let (metre, foot) = (r#"UNIT["Meter",1.0]"#, r#"UNIT["US survey foot",0.304800609601219]"#);
    let cases = [
        (format!(r#"PROJCS["d",{degrees},{metre}],VERTCS["e",{foot}]"#), 1.0, Some(SURVEY_FOOT)),
        (format!(r#"COMPD_CS["d",PROJCS["d",{degrees},{foot}],VERT_CS["e",{metre}]]"#), SURVEY_FOOT, Some(1.0)),
        ("COMPOUNDCRS[\"d\",\r\n PROJCRS[\"d\", AXIS[\"x\", east, LENGTHUNIT[\"foot\", 0.3048]]],\r\n VERTCRS[\"e\", AXIS[\"h\", up, LENGTHUNIT[\"foot\", 0.3048]]]]".into(), 0.3048, Some(0.3048)),
        ("Projection STATEPLANE\r\nUnits FEET\r\nZunits NO\r\n".into(), SURVEY_FOOT, None),
        ("Projection UTM\nZone 32\nDatum WGS84\nUnits METERS\nZunits FEET\n".into(), 1.0, Some(0.3048)),
        ("EPSG:2227".into(), SURVEY_FOOT, None),
    ];
    let desk = Desk::new();
    let path = desk.write("a.asc", ascii());
    for (prj, cell_unit_m, height_unit_m) in cases {
        desk.write("a.prj", &prj);
        let found = read(&path);
        assert_eq!(found.cell_m, Some([10.0 * cell_unit_m; 2]), "{prj}");
        assert_eq!(found.missing.contains(&Missing::HeightUnit), height_unit_m.is_none(), "{prj}");
        assert_close(&found.heights, &slope().map(|height| height * height_unit_m.unwrap_or(1.0)), 1e-9);
        let again = read(&desk.write_tiff("b.tif", &found.heights, found.place.as_ref().unwrap()));
        assert_eq!(
            (again.heights, again.cell_m, again.missing),
            (found.heights, found.cell_m, vec![]),
            "{prj}"
        );
    }
    desk.write("a.prj", format!("PROJCS[\"cut short\",{degrees}"));
    assert_says(&refusal(Heightmap::read(&path, &Hints::default())), "a.prj: this is no coordinate system");
}

#[test]
fn a_system_gives_one_cell_by_its_code_and_by_its_name() {
    let desk = Desk::new();
    let cell_m = |place: &str, prj: &str| {
        desk.write("a.prj", prj);
        read(&desk.write("a.asc", format!("ncols 1 nrows 2 xllcorner 9 {place} 1 2"))).cell_m.unwrap()[0]
    };
    // Both grids lie at 60° N.
    for code in [4326, 4490, 4617, 4979, 6318, 6668, 7844] {
        let found = cell_m("yllcorner 59.999 cellsize 0.001", &format!("EPSG:{code}"));
        assert!((found - 55.8).abs() < 1e-3, "{code}: {found}");
    }
    for prj in ["EPSG:3395", r#"PROJCS["WGS_1984_World_Mercator"]"#, r#"PROJCRS["WGS 84 / Pseudo-Mercator"]"#]
    {
        let found = cell_m("yllcorner 8399638 cellsize 100", prj);
        assert!((found - 50.126).abs() < 1e-3, "{prj}: {found}");
    }
}

#[test]
fn a_world_file_places_a_picture() {
    let desk = Desk::new();
    let samples = slope().map(|&height| (height as u16).to_be_bytes()).into_cells().into_flattened();
    let path = desk.write_png("a.png", (40, 24), ColorType::Grayscale, &samples);
    let hints = Hints { range_m: Some((0.0, 65535.0)), ..Hints::default() };
    desk.write("a.pgw", "10,0\r\n0\r\n0\r\n-10,0\r\n500005\r\n5200235\r\n\r\n");
    assert_is_slope(Heightmap::read(&path, &hints).unwrap());
    desk.write("a.pgw", "10\n0\n0\n-10\n500005\n");
    assert_says(&refusal(Heightmap::read(&path, &hints)), "six numbers");
}

#[test]
fn whole_numbers_in_a_geotiff_are_shades_if_a_range_is_given() {
    let hints = Hints { range_m: Some((1.0, 131_071.0)), ..Hints::default() };
    assert_eq!(
        Heightmap::read(&fixture("point.tif"), &hints).unwrap().heights,
        slope().map(|shade| 1.0 + 2.0 * shade)
    );
}

#[test]
fn binary_grids_read_by_either_kind_of_header() {
    let desk = Desk::new();
    let place = "NROWS 24\r\nNCOLS 40\r\nULXMAP 500005\r\nULYMAP 5200235\r\nXDIM 10\r\nYDIM 10\r\n";
    let floats = slope().map(|&height| (height as f32).to_le_bytes()).into_cells().into_flattened();
    let shorts = slope().map(|&height| (height as i16).to_be_bytes()).into_cells().into_flattened();
    let pairs = Vec::from_iter(shorts.chunks(2).flat_map(|sample| [sample, &[9, 9]].concat()));
    let lines = Vec::from_iter(shorts.chunks(80).flat_map(|row| [row, &[9; 80]].concat()));
    let flt = "ncols 40\nnrows 24\nxllcorner 500000\nyllcorner 5200000\ncellsize 10\nbyteorder LSBFIRST\n";
    for (name, bytes, header) in [
        ("a.flt", &floats, flt.into()),
        ("a.bil", &floats, format!("{place}BYTEORDER I\nNBITS 32\nPIXELTYPE FLOAT")),
        ("a.dem", &shorts, format!("{place}BYTEORDER M\nNBITS 16")),
        ("a.bil", &lines, format!("{place}BYTEORDER M\nNBITS 16\nNBANDS 2")),
        ("a.bip", &pairs, format!("{place}BYTEORDER M\nNBITS 16\nNBANDS 2")),
    ] {
        desk.write("a.hdr", header);
        assert_is_slope(read(&desk.write(name, bytes)));
    }
    desk.write("a.hdr", flt.replace("byteorder LSBFIRST", ""));
    desk.refuses("inspect a.flt", "add the line \"byteorder I\"");
    desk.write("a.hdr", flt.replace("24", "23"));
    desk.refuses("inspect a.flt", "its header is wrong");
}

#[test]
fn a_binary_grid_of_no_stated_type_has_the_sign_that_its_nodata_needs() {
    let desk = Desk::new();
    for (nodata, low, expected) in [(65535, 40_000, 40_000.0), (-9999, -5, -5.0)] {
        desk.write("a.hdr", format!("NROWS 1\nNCOLS 2\nNBITS 16\nBYTEORDER I\nNODATA {nodata}"));
        let path = desk.write("a.bil", [nodata, low].map(|value: i32| (value as u16).to_le_bytes()).concat());
        assert_close(&read(&path).heights, &Raster::new(2, 1, vec![f64::NAN, expected]), 0.0);
    }
}

#[test]
fn xyz_grids_read_as_people_save_them() {
    let desk = Desk::new();
    let points =
        Raster::from_fn(40, 24, |x, y| [500_005 + 10 * x, 5_200_235 - 10 * y, height_at(x, y) as usize]);
    let lines =
        |line: fn([usize; 3]) -> String| String::from_iter(points.cells().iter().rev().copied().map(line));
    for (name, text) in [
        ("a.xyz", lines(|[x, y, z]| format!("  {x}.00\t{y}.00 {z}\n"))),
        ("a.txt", lines(|[x, y, z]| format!("{x}, {y}, {z}\r\n"))),
        (
            "a.csv",
            format!("\u{feff}Survey\n\nX;Y;Z\n{};;\n", lines(|[x, y, z]| format!("{x},0;{y},0;{z},0\n"))),
        ),
        (
            "a.csv",
            format!(
                "id,\"Northing (m)\",Easting,height\n{}",
                lines(|[x, y, z]| format!("7,{y},{x},\"{z}\"\n"))
            ),
        ),
    ] {
        assert_is_slope(read(&desk.write(name, text)));
    }
    let gap = read(&desk.write("a.xyz", "0 0 1\n5 0 2\n15 0 3\n0 5 4\n"));
    assert_eq!((gap.heights.size(), gap.summary().nodata_cells), ((4, 2), 4));
    for (text, words) in [
        ("0 0 1\n5 0 2\n12.4 5 3\n", "regular north-up grid"),
        ("0 0 1\n5 5 2\n5 5 3\n", "twice"),
        ("0 0 1\n5 5 2m\n", "\"2m\" on line 2"),
        ("1 0 0 1\n2 5 5 2\n", "4 columns"),
        ("x,y,z\n?,0,1\n5,0,2\n0,5,3\n5,5,4\n", "\"?\" on line 2"),
        ("x,y,z\n1,0,0,7\n2,5,0,7\n3,0,5,7\n4,5,5,7\n", "4 columns"),
    ] {
        desk.write("a.xyz", text);
        desk.refuses("inspect a.xyz", words);
    }
}

#[test]
fn an_xyz_grid_may_start_with_no_data() {
    let desk = Desk::new();
    let expected = Raster::from_fn(40, 24, |x, y| if y < 2 { f64::NAN } else { height_at(x, y) });
    for (header, index, blank) in
        [("y,x,z", "", ""), (",y,x,z", "7,", ""), (r#""","y","x","z""#, "\"7\",", "NA")]
    {
        let line = |x, y| {
            let z = if y < 2 { blank.into() } else { height_at(x, y).to_string() };
            format!("{index}{},{},{z}\n", 5_200_235 - 10 * y, 500_005 + 10 * x)
        };
        let lines = String::from_iter((0..24).flat_map(|y| (0..40).map(move |x| line(x, y))));
        let found = read(&desk.write("a.csv", format!("{header}\n{lines}")));
        assert_close(&found.heights, &expected, 0.0);
        assert_eq!(found.place.unwrap().corner, CORNER);
    }
}

#[test]
fn an_archive_reads_as_what_it_holds() {
    let desk = Desk::new();
    let (tiff, feet) = (std::fs::read(fixture("point.tif")).unwrap(), b"Projection UTM\nUnits FEET");
    assert_is_slope(read(&desk.write("a.tif.gz", gzipped(&tiff))));
    let files =
        [("d/a.TIF", &tiff[..]), ("__MACOSX/d/._a.TIF", b"x"), ("d/preview.jpg", b"x"), ("readme.txt", b"x")];
    assert_is_slope(read(&desk.write("a.zip", zipped(&files))));
    desk.write("b.prj", feet);
    for path in [
        desk.write("b.asc.gz", gzipped(ascii().as_bytes())),
        desk.write("c.zip", zipped(&[("c.asc", ascii().as_bytes()), ("c.prj", feet)])),
    ] {
        assert_eq!(read(&path).missing, [Missing::HeightUnit], "its .prj is read");
    }
    let tile = read(&desk.write("tile.zip", zipped(&[("N47E008.hgt", &[0, 7].repeat(1201 * 1201))])));
    assert_eq!((tile.summary().mean_m, tile.place.unwrap().corner.map(f64::round)), (7.0, [8.0, 48.0]));
    desk.write("two.zip", zipped(&[("a.tif", &tiff), ("b.tif", &tiff)]));
    desk.refuses("inspect two.zip", "a.tif and b.tif");
}

#[test]
fn limits_hold_for_what_is_unpacked() {
    let desk = Desk::new();
    let (long, padded) = (vec![0; 2 * 3601 * 3601 + 1], ascii() + &" ".repeat(2 << 20));
    let mut cut = gzipped(ascii().as_bytes());
    cut.truncate(cut.len() / 2);
    let mut bmp = Vec::new();
    image::write_buffer_with_format(
        &mut Cursor::new(&mut bmp),
        &[0; 16385],
        16385,
        1,
        ExtendedColorType::L8,
        ImageFormat::Bmp,
    )
    .unwrap();
    for (name, bytes, words) in [
        ("a.zip", zipped(&[("N47E008.hgt", &long)]), "unpacks to over 25 MiB"),
        ("N47E008.hgt.gz", gzipped(&long), "unpacks to over 25 MiB"),
        ("a.asc.gz", gzipped(padded.as_bytes()), "unpacks to over 2 MiB"),
        ("a.asc.gz", gzipped(b"ncols 20000 nrows 2 cellsize 1 0"), "16384"),
        ("a.asc.gz", cut, "truncated"),
        ("a.gz", gzipped(&gzipped(b"x")), "itself an archive"),
        ("a.bmp", bmp, "16384"),
    ] {
        desk.write(name, bytes);
        desk.refuses(&format!("inspect {name}"), words);
    }
}

#[test]
fn pictures_that_are_grey_at_heart_read_as_grey() {
    let desk = Desk::new();
    let shades = Raster::from_fn(40, 32, |x, y| (2 + 3 * x + 4 * y) as u8);
    let hints = Hints { range_m: Some((0.0, 255.0)), ..Hints::default() };
    let check = |name: &str, tolerance| {
        assert_close(
            &Heightmap::read(&desk.path(name), &hints).unwrap().heights,
            &shades.map(|&shade| shade.into()),
            tolerance,
        );
    };
    let tints: [fn(usize, u8) -> [u8; 3]; 3] = [
        |at, shade| [shade, shade, if at == 50 { 255 } else { shade }],
        |_, shade| [shade + 1, shade, shade - 2],
        |_, shade| [shade, 0, 0],
    ];
    for tint in tints {
        let bytes =
            Vec::from_iter(shades.cells().iter().enumerate().flat_map(|(at, &shade)| tint(at, shade)));
        desk.write_png("a.png", (40, 32), ColorType::Rgb, &bytes);
        check("a.png", 0.0);
    }
    for (name, tolerance) in [("a.bmp", 0.0), ("a.webp", 0.0), ("a.jpg", 2.0)] {
        image::save_buffer(desk.path(name), shades.cells(), 40, 32, ExtendedColorType::L8).unwrap();
        check(name, tolerance);
    }
    let whole = std::fs::read(desk.path("a.jpg")).unwrap();
    desk.write("a.jpg", &whole[..whole.len() - 30]);
    desk.refuses("inspect a.jpg", "truncated");
    let mut boastful = whole.clone();
    let frame = whole.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    boastful[frame + 5..][..4].copy_from_slice(&[16, 0, 16, 0]);
    desk.write("a.jpg", boastful);
    desk.refuses("inspect a.jpg", "cannot hold 4096x4096 cells");

    // The palette runs from white to black.
    let mut encoder = TiffEncoder::new(std::fs::File::create(desk.path("a.tif")).unwrap()).unwrap();
    let mut image = encoder.new_image::<colortype::Gray8>(40, 32).unwrap();
    image.encoder().write_tag(Tag::PhotometricInterpretation, 3_u16).unwrap();
    image
        .encoder()
        .write_tag(Tag::ColorMap, &Vec::from_iter((0..256_u16).rev().map(|shade| shade * 257)).repeat(3)[..])
        .unwrap();
    image.write_data(shades.map(|shade| 255 - shade).cells()).unwrap();
    check("a.tif", 0.0);
}

#[test]
fn a_colour_code_is_read_only_where_it_is_certain() {
    let desk = Desk::new();
    let coded = |code: fn(f64) -> f64| {
        let bytes = slope()
            .cells()
            .iter()
            .flat_map(|&height| (code(height) as u32).to_be_bytes()[1..].to_vec())
            .collect::<Vec<_>>();
        desk.write_png("a.png", (40, 24), ColorType::Rgb, &bytes)
    };
    let hints = Hints { cell_m: Some(10.0), ..Hints::default() };
    for code in [|height| 10.0 * (height + 1e4), |height| 256.0 * (height + 32768.0)] {
        assert_eq!(Heightmap::read(&coded(code), &hints).unwrap().heights, slope());
    }
    // Centimetres from 1,000 m up are Terrain-RGB's colours for land that is ten times as steep.
    for (code, offset) in
        [((|height| 100.0 * height) as fn(f64) -> f64, 0.0), (|height| 100.0 * (height + 1000.0), 1000.0)]
    {
        let path = coded(code);
        assert_says(&refusal(Heightmap::read(&path, &hints)), "--encoding");
        let heights =
            Heightmap::read(&path, &Hints { encoding: Some(Encoding::Gsi), ..hints }).unwrap().heights;
        assert_eq!(heights, slope().map(|height| height + offset));
    }
    let painting = Raster::from_fn(40, 24, |x, y| [100 + x as u8, 3 * y as u8, 200]);
    let path = desk.write_png("a.png", (40, 24), ColorType::Rgb, painting.cells().as_flattened());
    assert_says(&refusal(Heightmap::read(&path, &Hints::default())), "colour picture");
}

#[test]
fn raw_of_another_order_or_sign_is_refused_until_a_flag_says_so() {
    let desk = Desk::new();
    let heights = Raster::from_fn(32, 32, |x, y| 9.1 * height_at(x, y) - 2000.0).map(|height| height.round());
    let big = Hints { is_big_endian: Some(true), ..Hints::default() };
    let signed = Hints { is_signed: Some(true), ..Hints::default() };
    let bytes = |sample: fn(f64) -> Vec<u8>| {
        Vec::from_iter(heights.cells().iter().flat_map(|&height| sample(height)))
    };
    for (name, bytes, hints, flag) in [
        ("a.raw", bytes(|height| (height as i16).to_le_bytes().into()), signed.clone(), "--signed"),
        (
            "a.r16",
            bytes(|height| (height as i16).to_be_bytes().into()),
            Hints { is_signed: Some(true), ..big },
            "give --",
        ),
        ("a.r32", bytes(|height| (height as f32).to_be_bytes().into()), big.clone(), "--big-endian"),
    ] {
        let path = desk.write(name, bytes);
        assert_says(&refusal(Heightmap::read(&path, &Hints::default())), flag);
        assert_eq!(Heightmap::read(&path, &hints).unwrap().heights, heights);
    }
    let stripes =
        Raster::from_fn(32, 32, |x, _| [255 * u8::from(x % 8 < 4); 2]).into_cells().into_flattened();
    assert_eq!(read(&desk.write("a.r16", stripes)).summary().max_m, 65535.0);
}
