//! Map pictures.

use quell::Raster;
use quell::io::canvas::{Canvas, Colour, Relief, Text};

use crate::Desk;

fn inked(canvas: &Canvas) -> Raster<bool> {
    canvas.pixels().map(|&pixel| pixel != Colour::PAPER.0)
}

#[test]
fn a_line_has_its_width_and_an_even_colour() {
    let mut canvas = Canvas::showing([100.0, 100.0], [140.0, 120.0], 80);
    canvas.line([[90.0, 110.0], [120.0, 110.0], [150.0, 110.0]], 4.0, Colour::INK.alpha(0.5));
    assert_eq!(inked(&canvas), Raster::from_fn(80, 40, |_, y| (18..22).contains(&y)));
    assert!(canvas.pixels().row(19).iter().all(|&pixel| pixel == canvas.pixels()[(0, 19)]));
}

#[test]
fn relief_is_lit_from_the_north_west_and_skips_nodata() {
    let cone =
        Raster::from_fn(
            41,
            41,
            |x, y| if x + y < 8 { f32::NAN } else { -(x as f32 - 20.0).hypot(y as f32 - 20.0) },
        );
    let mut canvas = Canvas::showing([0.0, 0.0], [40.0, 40.0], 200);
    canvas.relief(&cone, |&height| height, &Relief { contour: 0.0, ..Relief::new(1.0, -30.0, 0.0) });
    let green = |at: usize| canvas.pixels()[(at, at)][1];
    assert!(green(60) > green(140) + 40);
    assert!(!inked(&canvas)[(5, 5)] && inked(&canvas)[(25, 25)]);
}

#[test]
fn contours_lie_on_their_levels() {
    let ramp = Raster::from_fn(21, 5, |x, _| x as f32);
    let draw = |contour| {
        let mut canvas = Canvas::showing([0.0, 0.0], [20.0, 4.0], 200);
        canvas.relief(&ramp, |&height| height, &Relief { contour, ..Relief::new(1.0, 0.0, 20.0) });
        canvas.pixels().row(20).to_vec()
    };
    let (plain, lined) = (draw(0.0), draw(7.0));
    assert_eq!((20..180).filter(|&x| plain[x] != lined[x]).collect::<Vec<_>>(), [69, 70, 139, 140]);
}

#[test]
fn a_label_is_centred_and_may_run_off_the_edge() {
    let mut canvas = Canvas::new(200, 40);
    canvas.text([100.0, 20.0], "HÖHE", Text::label(20.0));
    let columns: Vec<_> = (0..200).filter(|&x| inked(&canvas)[(x, 20)]).collect();
    assert!((columns[0] + columns[columns.len() - 1]).abs_diff(200) <= 3);
    canvas.text([0.0, 0.0], "HHH", Text::label(30.0));
    assert!(inked(&canvas).row(0).contains(&true));
}

fn written(text: &str) -> Raster<bool> {
    let mut canvas = Canvas::new(400, 80);
    canvas.text([10.0, 40.0], text, Text::new(40.0));
    inked(&canvas)
}

/// How many blots of ink lie side by side.
fn blots(ink: &Raster<bool>) -> usize {
    let columns: Vec<_> = (0..ink.width()).map(|x| (0..ink.height()).any(|y| ink[(x, y)])).collect();
    columns.windows(2).filter(|pair| pair == &[false, true]).count()
}

/// Whether a line has the ink of a text at its left end.
fn begins_with(line: &str, text: &str) -> bool {
    let (line, start) = (written(line), written(text));
    line.cells().iter().zip(start.cells()).all(|(&line, &start)| line || !start)
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it is written for Noto's fonts")]
fn other_scripts_come_from_the_systems_fonts_shaped_and_in_reading_order() {
    for [one, other] in
        [["森", "山"], ["の", "カ"], ["서", "울"], ["ب", "ج"], ["א", "ש"], ["क", "प"], ["ệ", "ữ"]]
    {
        assert!(
            written(one) != written(other),
            "{one} and {other} are boxes: install Noto's core and CJK fonts"
        );
    }
    assert_eq!((blots(&written("جبل")), blots(&written("ج ب ل"))), (1, 3), "Arabic joins");
    assert!(!begins_with("कि", "क"), "this vowel goes before its consonant");
    assert!(begins_with("אב גד", "ד") && !begins_with("אב גד", "א"));
    assert!(begins_with("אב 12", "12") && begins_with("אב Go", "Go") && begins_with("Go אב 7", "Go 7"));
    assert!(begins_with("\u{2068}אב\u{2069}, 12 km", "ב"));
    assert!(written("Vie\u{323}\u{302}t") == written("Việt"));
}

#[test]
#[cfg(target_os = "linux")]
fn fonts_are_looked_for_only_when_a_name_needs_them_and_may_be_missing() {
    let desk = Desk::new();
    // Fontconfig lists no fonts from this file, and warns of its unknown element whenever it is read.
    let config = desk.write("fonts.conf", "<fontconfig><was-read/></fontconfig>");
    for (site, looks) in [("Höhe", false), ("جبل 森", true)] {
        let rules = desk.write(
            "rules.toml",
            format!("regions = [\"north\"]\n[[rule]]\nsite = \"{site}\"\ndistance_m = 500\n"),
        );
        let out = desk.path(site);
        let mut quell = std::process::Command::new(env!("CARGO_BIN_EXE_quell"));
        quell.env("FONTCONFIG_FILE", &config).arg("world").arg("--rules").arg(rules).arg("--out").arg(&out);
        let output = quell.output().unwrap();
        assert!(output.status.success() && out.join("world.png").exists());
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("was-read"), looks, "{site}");
    }
}

#[test]
fn a_region_of_any_shape_has_a_picture_of_a_useful_size() {
    let desk = Desk::new();
    for size in ["3x3", "3x4000", "4000x3"] {
        desk.run(&format!("erode --size {size} --set erosion.passes=2"));
        let (width, height) = desk.png("out/region/region.png", 0).1.size();
        assert!(width >= 600 && (1000..2000).contains(&width.max(height)), "{size} gives {width}x{height}");
    }
}
