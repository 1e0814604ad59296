//! Tiles, maps and exports meet by their coordinates.

use quell::Raster;
use quell::io::import::{Heightmap, Hints};
use quell::io::{Place, Project};

use crate::{Desk, assert_close, fixture, height_at, read, slope};

/// The place of a grid that starts some cells into the fixtures', with cells some times as large.
fn at(left: f64, top: f64, times: f64) -> Place {
    let place = read(&fixture("point.tif")).place.unwrap();
    Place { corner: place.locate([left, top].into()), step: [10.0 * times; 2], ..place }
}

fn write_tile(desk: &Desk, name: &str, (left, top): (usize, usize), (width, height): (usize, usize)) {
    let heights = Raster::from_fn(width, height, |x, y| height_at(left + x, top + y));
    desk.write_tiff(name, &heights, &at(left as f64, top as f64, 1.0));
}

#[test]
fn adjacent_tiles_are_one_region_in_any_order() {
    let desk = Desk::new();
    write_tile(&desk, "west.tif", (0, 0), (21, 24));
    write_tile(&desk, "north.tif", (20, 0), (20, 10));
    write_tile(&desk, "south.tif", (21, 10), (19, 14));
    desk.copy("point.tif");
    let whole = desk.run("erode --input point.tif --out whole")["checksum"].clone();
    for tiles in ["south.tif west.tif north.tif", "north.tif --input south.tif --input west.tif"] {
        assert_eq!(desk.run(&format!("erode --input {tiles}"))["checksum"], whole);
        assert_eq!(desk.json("out/region/region.json")["place"], desk.json("whole/region.json")["place"]);
    }
    let corner =
        Heightmap::read_tiles(&["north.tif", "west.tif"].map(|name| desk.path(name)), &Hints::default());
    let expected = Raster::from_fn(40, 24, |x, y| if x > 20 && y >= 10 { f64::NAN } else { height_at(x, y) });
    assert_close(&corner.unwrap().heights, &expected, 0.0);
}

#[test]
fn tiles_that_make_no_one_region_are_refused() {
    let desk = Desk::new();
    write_tile(&desk, "a.tif", (0, 0), (40, 24));
    let mut next_zone = at(40.0, 0.0, 1.0);
    next_zone
        .crs
        .as_mut()
        .unwrap()
        .keys
        .iter_mut()
        .filter(|key| key[3] == 32632)
        .for_each(|key| key[3] = 32633);
    for (place, words) in [
        (at(45.0, 0.0, 1.0), "not adjacent"),
        (at(40.0, 24.0, 1.0), "not adjacent"),
        (at(40.5, 0.0, 1.0), "not on the grid"),
        (at(40.0, 0.0, 2.0), "not on the grid"),
        (read(&fixture("mercator.tif")).place.unwrap(), "not on the grid"),
        (next_zone, "not on the grid"),
        (at(0.0, 0.0, 1.0), "the same ground"),
        (at(90_000.0, 0.0, 1.0), "16384"),
    ] {
        desk.write_tiff("b.tif", &slope(), &place);
        desk.refuses("erode --input a.tif b.tif", words);
    }
    write_tile(&desk, "b.tif", (0, 24), (5, 9));
    write_tile(&desk, "c.tif", (9, 24), (5, 9));
    write_tile(&desk, "d.tif", (0, 33), (40, 3));
    desk.refuses("inspect a.tif b.tif c.tif d.tif", "gap, whose north-west corner is at 500050, 5200000");
}

#[test]
fn a_map_with_coordinates_lands_where_they_say() {
    let desk = Desk::new();
    desk.copy("point.tif");
    let maps = |line: &str| {
        desk.run(&format!("erode --set erosion.passes=1 {line}"));
        Project::open(&desk.path("out/region")).unwrap().request.inputs
    };
    // It reaches past the region's north and east, and its values rise eastward by 1 to each of the region's cells.
    desk.write_tiff("map.tif", &Raster::from_fn(20, 8, |x, _| 2.0 * x as f64 + 0.5), &at(10.0, -6.0, 2.0));
    let inputs = maps("--input point.tif --hardness-map map.tif --outlet-map map.tif");
    let expected =
        Raster::from_fn(40, 24, |x, y| if x >= 10 && y < 10 { (x as f64 - 10.0).max(0.5) } else { 1.0 });
    assert_close(&inputs.hardness.as_ref().unwrap().map(|&factor| factor.into()), &expected, 1e-4);
    assert_eq!(inputs.outlets, Some(Raster::from_fn(40, 24, |x, y| x >= 30 && y < 10)));
    assert_eq!(
        maps("--size 20x8 --hardness-map map.tif").hardness.as_ref().unwrap()[(19, 7)],
        38.5,
        "generated ground is nowhere"
    );

    desk.write_tiff("map.tif", &Raster::filled(4, 4, 2.0), &at(40.0, 0.0, 1.0));
    desk.refuses("erode --input point.tif --rain-map map.tif", "it lies elsewhere");
    desk.write_tiff("map.tif", &Raster::filled(4, 4, 2.0), &read(&fixture("degrees.tif")).place.unwrap());
    desk.refuses("erode --input point.tif --rain-map map.tif", "coordinate system");
    desk.write("map.asc", "ncols 1 nrows 1 cellsize 1 3");
    assert_eq!(maps("--input point.tif --rain-map map.asc").rain, Some(Raster::filled(40, 24, 3.0)));
}

#[test]
fn an_export_like_its_input_overlays_it() {
    let desk = Desk::new();
    let place = read(&fixture("degrees.tif")).place.unwrap();
    let plane = Raster::from_fn(40, 24, |x, y| (100 + 3 * x + 7 * y) as f64);
    desk.write_tiff("in.tif", &plane, &place);
    assert_eq!(desk.run("erode --input in.tif --set erosion.passes=0 --out a")["height"], 48);
    desk.run("export a --to geotiff --like in.tif");
    let exported = read(&desk.path("a/geotiff/height.tif"));
    assert_close(&exported.heights, &plane, 1e-3);
    assert_eq!(
        (exported.place, read(&desk.path("a/geotiff/slope.tif")).place),
        (Some(place.clone()), Some(place))
    );
    desk.copy("point.tif");
    desk.refuses("export a --to geotiff --like point.tif", "does not lie on the grid");
}

#[test]
fn the_file_of_like_is_read_with_the_flags_that_it_needed_as_an_input() {
    let desk = Desk::new();
    desk.write("in.asc", "ncols 3 nrows 3 xllcorner 700 yllcorner 900 cellsize 10 1 2 3 4 5 6 7 8 9");
    for (prj, flag) in
        [("Units FEET\nZunits METERS", "--cell-unit"), ("Units METERS\nZunits 3.3", "--height-unit")]
    {
        desk.write("in.prj", format!("Projection UTM\n{prj}"));
        desk.run(&format!("erode --input in.asc {flag} metres --set erosion.passes=0 --out a"));
        desk.refuses("export a --to geotiff --like in.asc", flag);
        desk.run(&format!("export a --to geotiff --like in.asc {flag} metres"));
        let exported = read(&desk.path("a/geotiff/height.tif"));
        assert_close(&exported.heights, &Raster::from_fn(3, 3, |x, y| (1 + x + 3 * y) as f64), 1e-3);
        assert_eq!(exported.place.unwrap().corner, [700.0, 930.0]);
    }
    desk.refuses("export a --to png --range 0:100", "for the file of --like");
}

#[test]
fn a_vertical_system_and_a_custom_projection_survive_an_export() {
    let desk = Desk::new();
    for (name, revision) in [("z-scale.tif", 1), ("albers.tif", 0)] {
        desk.copy(name);
        desk.run(&format!("erode --input {name} --set erosion.passes=0 --out a"));
        let mut tiff =
            tiff::decoder::Decoder::new(std::fs::File::open(desk.path("a/height.tif")).unwrap()).unwrap();
        assert_eq!(tiff.get_tag_u16_vec(tiff::tags::Tag::GeoKeyDirectoryTag).unwrap()[..3], [1, 1, revision]);
        assert_eq!(read(&desk.path("a/height.tif")).heights, slope());
    }
    let system = || {
        desk.run("export a --to geojson");
        desk.json("a/geojson/region.geojson")["crs"]["properties"]["name"].clone()
    };
    assert_eq!(
        system(),
        "+proj=aea +lat_0=23 +lon_0=-96.5 +lat_1=29.5 +lat_2=45.5 +x_0=10 +y_0=0 +to_meter=1 +datum=NAD83"
    );
    desk.copy("mars.tif");
    desk.run("erode --input mars.tif --out a");
    assert_eq!(system(), "+proj=longlat +a=3396190 +f=0");
}
