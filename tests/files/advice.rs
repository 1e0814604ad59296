//! What each refusal tells the user to do is done, and works.

use std::fs;
use std::process::Command;

use png::ColorType;
use quell::Raster;
use quell::io::{Output, Place, Project};

use crate::projects::painted;
use crate::{Desk, assert_close, assert_says, read, slope};

/// Runs the command that a message ends with, as a user would paste it into a shell.
fn paste(desk: &Desk, message: &str) {
    let mut words = shlex::split(message.split_once("run: ").unwrap().1).unwrap();
    let program =
        Some(words.remove(0)).filter(|name| name != "quell").unwrap_or(env!("CARGO_BIN_EXE_quell").into());
    let output = Command::new(program).args(words).current_dir(desk.path("")).output().unwrap();
    assert!(output.status.success(), "{message}\n{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_command_for_an_edited_raster_makes_a_project_of_it() {
    for name in ["uplift", "hardness", "outlets", "start", "height", "area"] {
        let (desk, folder) = (Desk::new(), "it's;$HOME");
        painted().save(None, Output::new(desk.path(folder))).unwrap();
        desk.run(&format!("erode --project {folder} --out {folder}"));
        let file = format!("{folder}/{name}.tif");
        let old = read(&desk.path(&file));
        let edited = Raster::from_fn(40, 24, |x, y| {
            if name == "outlets" { f64::from(x == 0) } else { (1 + x + y / 2) as f64 }
        });
        let bytes = fs::read(desk.write_tiff(&file, &edited, &old.place.unwrap())).unwrap();

        paste(
            &desk,
            &desk.refuses(&format!("export {folder} --to unity"), &format!("{name}.tif does not match")),
        );
        let (result, kept) = match name {
            "height" => (format!("{folder}/edited"), file.clone()),
            "area" => (format!("{folder}/again"), file.clone()),
            _ => (folder.into(), format!("{folder}/replaced-1/{name}.tif")),
        };
        assert_eq!(fs::read(desk.path(&kept)).unwrap(), bytes);
        assert!(Project::open_with_region(&desk.path(&result)).unwrap().1.is_some());
        if name != "area" {
            assert_close(&read(&desk.path(&format!("{result}/{name}.tif"))).heights, &edited, 1e-3);
        }
    }
}

#[test]
fn the_flags_that_a_message_names_settle_it() {
    let desk = Desk::new();
    let words = |shift: i16, order: fn(i16) -> [u8; 2]| {
        Raster::from_fn(32, 32, |x, y| order((37 * x + 53 * y) as i16 + shift)).into_cells().into_flattened()
    };
    desk.write("big.r16", words(0, i16::to_be_bytes));
    desk.write("signed.r16", words(-900, i16::to_le_bytes));
    desk.write("wide.r16", [0; 2 * 5 * 3]);
    desk.write("either.raw", [0; 64]);
    desk.write_png("grey.png", (3, 3), ColorType::Grayscale, &[9; 9]);
    desk.write_png("gsi.png", (3, 3), ColorType::Rgb, &[0, 40, 9].repeat(9));
    let grid = |place: &str, last: i32| format!("ncols 3 nrows 3 {place} 1 2 3 4 5 6 7 8 {last}");
    desk.write("small.asc", grid("xllcorner -104 yllcorner 39 cellsize 0.0003", 9));
    desk.write("tall.asc", grid("cellsize 5", 20000));
    desk.write("polar.asc", grid("xllcorner 500 yllcorner 500 cellsize 5", 9));
    desk.write("polar.prj", "Projection GEOGRAPHIC");
    desk.write("fathoms.asc", grid("cellsize 5", 9));
    desk.write("fathoms.prj", "Projection UTM\nZunits FATHOMS");
    desk.write_tiff("high.tif", &slope(), &Place::local(10.0, 24));
    desk.copy("feet-unsaid.tif");
    desk.run("erode --input high.tif --out p");
    desk.run("erode --size 3x400 --out thin");
    let tile = desk.run("board")["nodes"][0]["tile"].clone();
    fs::copy(desk.path("out/board/board.json"), desk.path("named.json")).unwrap();
    let regen = format!("regen named.json --fear --at={},{}", tile[0], tile[1]);
    desk.run("world --travel north 900");

    let scale = "--cell-m 5 --range 0:9";
    let (big, wide) = (format!("erode {scale} --input big.r16"), format!("erode {scale} --input wide.r16"));
    let either = format!("erode {scale} --input either.raw");
    // A line, the words of its refusal, and what those words add to the line.
    let additions = [
        ("erode --input grey.png --range 0:9", "give --cell-m", "--cell-m 5"),
        ("erode --input grey.png --cell-m 5", "give --range", "--range 0:9"),
        ("erode --input small.asc", "--cell-unit degrees", "--cell-unit degrees"),
        ("erode --input small.asc", "--cell-m M", "--cell-m 5"),
        ("erode --input polar.asc", "give --cell-unit metres", "--cell-unit metres"),
        ("erode --input feet-unsaid.tif", "give --height-unit feet", "--height-unit feet"),
        ("erode --input fathoms.asc", "give --height-unit", "--height-unit metres"),
        ("erode --input tall.asc", "give --nodata", "--nodata 20000"),
        ("erode --input gsi.png --cell-m 5", "give --encoding", "--encoding gsi"),
        ("erode --input signed.r16 --cell-m 5", "give --signed", "--signed"),
        ("erode --input signed.r16 --cell-m 5 --range 0:9", "--unsigned", "--unsigned"),
        (&big, "give --big-endian", "--big-endian"),
        (&big, "--little-endian", "--little-endian"),
        (&wide, "give --raw-size", "--raw-size 5x3"),
        (&either, "give --raw-size", "--raw-size 8x8"),
        ("erode --cell-m 5", "need --input", "--input high.tif"),
        ("erode --uplift-map high.tif", "give --uplift-range", "--uplift-range 0:1"),
        ("erode --project p --size 20 --out p", "give its start.tif as --input", "--input p/start.tif"),
        (&regen, "give --out", "--out elsewhere"),
        ("world --seed 5", "give another --out", "--out elsewhere"),
        ("world", "go on from it with --resume", "--resume out/world"),
        ("world", "--resume and --reset", "--resume out/world --reset"),
    ];
    for (line, words, addition) in additions {
        desk.refuses(line, words);
        desk.run(&format!("{line} {addition}"));
    }
    // A line, the words of its refusal, and the line that those words lead to.
    let rewritings = [
        ("erode --input high.tif --range 0:9", "leave out --range", "erode --input high.tif"),
        ("erode --input high.tif --signed", "leave out the flags", "erode --input high.tif"),
        ("erode --input p/height.tif --out p", "give another --out", "erode --input p/height.tif --out q"),
        ("erode --out high.tif", "give another --out", "erode --out q"),
        ("export p --to unreal --size 64", "--to png", "export p --to png --size 64"),
        ("export p --to gltf --crop", "leave out --crop", "export p --to gltf"),
        ("export p --to geojson --size 9", "leave out --size", "export p --to geojson"),
        ("export p --to png --like high.tif", "with --to geotiff", "export p --to geotiff --like high.tif"),
        ("export p --to geotiff --like grey.png", "as --size", "export p --to geotiff --size 3"),
        ("export p --to tiled", "quell board", "export out/board --to tiled"),
        ("export thin --to gltf --size 10", "larger --size", "export thin --to gltf --size 400"),
        ("export high.tif --to unity", "erosion.passes=0", "erode --input high.tif --set erosion.passes=0"),
        ("inspect p", "quell export", "export p --to geotiff"),
        ("stage --size 9", "--set stage.size_m", "stage --set stage.size_m=96 --set stage.cell=1"),
        (
            "export out/stage --to unity --detail 1",
            "set stage.weathering",
            "stage --set stage.weathering=0.5",
        ),
        ("world --resume out/world --seed 5", "leave --seed out", "world --resume out/world"),
        ("export out/world --to unity", "a board or stage", "export out/stage --to unity"),
        ("export elsewhere --to unity", "give the path of one", "export elsewhere/board.json --to unity"),
        (
            "sweep --vary region.outlet_edges=south",
            "with --set",
            "sweep --seeds 0..1 --set region.outlet_edges=south",
        ),
    ];
    for (line, words, rewritten) in rewritings {
        desk.refuses(line, words);
        desk.run(rewritten);
    }
}

#[test]
fn a_result_that_was_edited_is_made_again_where_it_lies() {
    let desk = Desk::new();
    for (command, file) in [("board", "board.json"), ("stage", "stage.json"), ("stage", "height.tif")] {
        desk.run(command);
        let path = format!("out/{command}/{file}");
        match file {
            "height.tif" => desk.write_tiff(&path, &slope(), &Place::local(1.0, 24)),
            _ => desk.write(
                &path,
                fs::read_to_string(desk.path(&path))
                    .unwrap()
                    .replacen("\"seed\": ", "\"seed\": 1", 1)
                    .replacen("\"seed\": 1", "\"seed\": 2", 1),
            ),
        };
        let export = format!("export out/{command} --to geojson");
        desk.refuses(&export, &format!("again with `quell {command}`"));
        assert_says(&desk.said(command), "replaced-");
        desk.run(&export);
    }
}

#[test]
fn moving_a_file_that_is_in_the_way_clears_it() {
    let desk = Desk::new();
    desk.write("board.png", "the user's own");
    desk.refuses("board --out .", "move it");
    fs::rename(desk.path("board.png"), desk.path("mine.png")).unwrap();
    desk.run("board --out .");
}

#[test]
#[ignore = "it needs GDAL's commands"]
fn the_gdal_command_for_an_unread_file_converts_it() {
    let desk = Desk::new();
    desk.copy("point.tif");
    desk.copy("lerc.tif");
    for (format, name) in [("netCDF", "a.nc"), ("VRT", "b.vrt"), ("HFA", "c.img"), ("ENVI", "d.dat")] {
        paste(&desk, &format!("run: gdal_translate -of {format} point.tif {name}"));
    }
    for name in ["lerc.tif", "a.nc", "b.vrt", "c.img", "d.dat"] {
        paste(&desk, &desk.refuses(&format!("inspect {name}"), "gdal_translate"));
        let converted = read(&desk.path(name).with_extension("converted.tif"));
        assert_eq!((converted.heights, converted.cell_m), (slope(), Some([10.0; 2])), "{name}");
    }
    paste(&desk, "run: gdal_translate -co PROFILE=BASELINE -ot Float32 point.tif turned.tif");
    fs::remove_file(desk.path("turned.tif.aux.xml")).unwrap();
    desk.write("turned.tfw", "8\n6\n6\n-8\n1000\n2000\n");
    paste(&desk, &desk.refuses("inspect turned.tif", "gdalwarp"));
    let upright = read(&desk.path("turned.converted.tif")).summary();
    assert!(upright.nodata_cells > 0 && upright.min_m > 95.0, "{upright:?}");
}
