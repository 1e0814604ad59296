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

#[test]
fn a_region_of_any_shape_has_a_picture_of_a_useful_size() {
    let desk = Desk::new();
    for size in ["3x3", "3x4000", "4000x3"] {
        desk.run(&format!("erode --size {size} --set erosion.passes=2"));
        let (width, height) = desk.png("out/region/region.png", 0).1.size();
        assert!(width >= 600 && (1000..2000).contains(&width.max(height)), "{size} gives {width}x{height}");
    }
}
