//! What each view draws.

use std::process::Command;

use quell::io::Output;
use quell::io::Project;
use quell::io::export::{Options, Subject, Target, export};
use quell::io::import::{Heightmap, Hints};
use quell::{Raster, fixed};

use crate::session::{Pixels, Session, share};

/// A view's button, the title of its legend, a line of its read-out, and a colour that it must have
/// on more than some share of the picture.
type Expected = (&'static str, &'static str, &'static str, fn(i32, i32, i32) -> bool, f64);

fn check(session: &mut Session, views: &[Expected]) {
    let mut pictures: Vec<Pixels> = Vec::new();
    for &(view, legend, read_out, colour, least) in views {
        session.click(view);
        session.hover(session.rect("Picture").center());
        assert!(session.shows(legend) && session.shows(read_out), "the legend and read-out of {view}");
        let picture = session.picture();
        let share = share(&picture, colour);
        assert!(share > least, "{view} has its colour on {share} of the picture");
        assert!(!pictures.contains(&picture), "{view} looks like another view");
        pictures.push(picture);
    }
}

pub fn each_region_view_draws_its_data() {
    let mut session = Session::new(&["--camera", "0,90"]);
    session.click("Difference");
    assert!(session.shows("Nothing has changed since the pin"));
    session.click("Next");
    assert!(session.shows("seed 0 to 1"));
    let views: [Expected; 8] = [
        ("Land", "Cell", "Height", |r, g, b| g > r + 5 && g > b + 25, 0.1),
        ("Height", "Height (m)", "Cell", |r, g, b| r > 200 && g > 180 && b > 160, 0.005),
        ("Area", "Drainage area (ha)", " ha", |r, _, b| r < 60 && b > 130, 0.002),
        ("Slope", "Slope (degrees)", "°", |r, g, b| r > 150 && g < 90 && b > 80, 0.03),
        ("Basins", "Drains to one outlet", "leaving at", |r, _, b| r > 200 && b < 110, 0.03),
        ("Flooded", "Raised to drain", "Cell", |r, g, b| b > r + 70 && b > g + 20 && b > 150, 0.00005),
        ("Change", "Change in the last pass", "+0.", |r, g, _| r > g + 90, 0.05),
        ("Difference", "above the pinned result", "Above the pinned", |r, _, b| b > r + 70, 0.01),
    ];
    check(&mut session, &views);

    session.click("Undo");
    assert_eq!(share(&session.picture(), |r, _, b| b > r + 70), 0.0, "a result does not differ from itself");
    session.click("Redo");
    session.click("Compare");
    session.click("Pin this result");
    assert!(session.shows("Nothing has changed since the pin"));
}

pub fn the_land_has_the_colours_of_its_export() {
    let folder = tempfile::tempdir().unwrap();
    let flags = [
        "--preset",
        "fjords",
        "--size",
        "96",
        "--set",
        "cover.snowline_m=500",
        "--camera",
        "0,90",
        "--no-board",
    ];
    let mut session = Session::new(&flags);
    let project = Project { request: session.app().request().clone(), ..Project::default() };
    let subject = Subject::Region(&project, session.app().region().unwrap());
    export(subject, &Options::new(Target::Geotiff), &mut |_| unreachable!(), Output::new(folder.path()))
        .unwrap();
    let picture = session.picture();
    // Pale rock is darker than snow in the sun, and less blue than snow in the shade.
    let is_snow = |r, g, b| r + g + b > 600 || (r + g + b > 420 && b > r + 12);
    let on_block = share(&picture, is_snow);
    let snow = Heightmap::read(&folder.path().join("weight_snow.tif"), &Hints::default()).unwrap().heights;
    let exported = snow.cells().iter().sum::<f64>() / 255.0 / 96.0 / 96.0;
    assert!(
        exported > 0.05 && (0.5..1.5).contains(&(on_block / exported)),
        "{on_block} on screen, {exported} exported"
    );
    session.app_mut().set_knob("cover.snowline_m", 5000.0).unwrap();
    session.settle();
    assert!(share(&session.picture(), is_snow) < 0.5 * on_block);
}

pub fn detail_is_made_round_the_camera_and_can_be_walked_on() {
    let close = ["--preset", "alpine", "--size", "64", "--camera", "0,60,30,0.5,0.5", "--no-board"];
    let contrast = |picture: &Pixels| {
        let steps = picture.cells().array_windows().map(|[a, b]| u64::from(a[1].abs_diff(b[1]))).sum::<u64>();
        steps as f64 / picture.cells().len() as f64
    };
    let mut session = Session::new(&close);
    let plain = contrast(&session.picture());
    session.slide("Detail", 7.0);
    let detailed = contrast(&session.picture());
    assert!(detailed > 1.5 * plain, "{detailed} against {plain}");

    session.click("On foot");
    let standing = session.picture();
    assert!(session.shows("0 m") && session.shows("Time on foot"));
    session.harness.key_down(egui::Key::W);
    session.harness.run_steps(30);
    session.harness.key_up(egui::Key::W);
    session.settle();
    assert!(session.shows("0:0") && !session.shows("0:00") && session.picture() != standing);
}

pub fn false_colour_is_of_absolute_height() {
    let mut session = Session::new(&["--set", "erosion.passes=40"]);
    let warm = |session: &mut Session| share(&session.picture(), |r, g, b| r > g + 60 && r > b + 120);
    ["Erosion knobs", "Paint", "Back end", "Look"].into_iter().for_each(|section| session.click(section));
    session.click("False colour");
    assert!(session.app().request().settings.look.false_colour, "the project holds the look");
    assert!(session.shows("Height (m)") && warm(&mut session) == 0.0);
    session.app_mut().set_knob("erosion.uplift_m", 3.0).unwrap();
    session.settle();
    assert!(warm(&mut session) > 0.01);
}

pub fn each_board_view_draws_its_data() {
    let mut session = Session::new(&["--view", "hex", "--camera", "0,90"]);
    let views: [Expected; 7] = [
        ("Ground", "Nodes", "Tile", |r, g, b| g > r + 10 && g > b + 30, 0.1),
        ("Hex", "Height (m)", "Tile", |r, g, b| g > r + 20 && g > b + 20, 0.02),
        ("Cost", "Closed by a creek", "Nearest side", |r, g, _| r > 230 && g < 90, 0.001),
        ("Minutes", "Minutes by trail", " min", |r, g, b| r > 200 && g > 180 && b < 80, 0.005),
        ("Bench", "Bench score", "Tile", |r, g, b| b > g + 30 && r > g, 0.03),
        ("Creeks", "Ford site", "Tile", |r, g, b| r < 50 && g < 110 && b > 105, 0.001),
        ("Sight", "A tease's sight line", "A landmark here", |r, g, b| r > 230 && g < 120 && b > 170, 0.0002),
    ];
    check(&mut session, &views);

    session.click("Walk");
    let picture = session.picture();
    let row_share = |row: usize, colour: fn(i32, i32, i32) -> bool| {
        share(&Raster::new(picture.width(), 1, picture.row(row).into()), colour)
    };
    assert!(row_share(2, |r, _, b| b >= r && b > 150) > 0.5, "sky overhead");
    assert!(row_share(picture.height() - 2, |_, g, b| g > b + 20) > 0.9, "ground underfoot");
}

pub fn a_stage_has_water_and_a_corridor() {
    let mut session = Session::new(&["--index", "8", "--camera", "0,90"]);
    let corridor = |picture: &Pixels| share(picture, |r, g, b| r > 240 && g > 210 && b < 150);
    let picture = session.picture();
    assert!(share(&picture, |r, _, b| b > r + 60) > 0.03 && corridor(&picture) > 0.0003);
    session.click("The corridor");
    assert_eq!(corridor(&session.picture()), 0.0);
}

pub fn the_ground_is_the_right_way_round_and_casts_shadows() {
    // A tall block in the north-west quarter of a plain, with the sun in the west-south-west.
    let heights = Raster::from_fn(64, 64, |x, y| {
        if (12..20).contains(&x) && (16..28).contains(&y) { 300 * fixed::UNITS_PER_M } else { 0 }
    });
    let mut project = Project::default();
    project.inputs_mut().heights = Some(heights);
    let settings = &mut project.request.settings;
    (settings.region.width, settings.region.height, settings.erosion.passes) = (64, 64, 0);
    let folder = tempfile::tempdir().unwrap();
    project.save(None, Output::new(folder.path())).unwrap();

    let picture =
        Session::new(&[folder.path().to_str().unwrap(), "--view", "height", "--camera", "0,90"]).picture();
    let cell_px = 0.9 * picture.width() as f32 / 64.0;
    let at = |x: f32, y: f32| {
        let pixel = |cell: f32, side: usize| (side as f32 / 2.0 + (cell - 31.5) * cell_px) as usize;
        picture[(pixel(x, picture.width()), pixel(y, picture.height()))]
    };
    let (top, plain, shaded) = (at(15.0, 21.5), at(48.0, 48.0), at(26.0, 19.0));
    assert!(top[0] > 160 && [at(48.0, 21.5), at(15.0, 42.0)].iter().all(|other| other[0] < 100), "{top:?}");
    assert!(shaded[1] + 6 < plain[1], "{shaded:?} against {plain:?}");
}

pub fn a_screenshot_needs_no_window() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a view.png");
    let run = |flags: &[&str]| {
        let mut viewer = Command::new(env!("CARGO_BIN_EXE_quell-viewer"));
        viewer
            .env_remove("DISPLAY")
            .args(["--window", "640x400", "--view", "cost", "--screenshot"])
            .arg(&path);
        viewer.args(flags).output().unwrap()
    };
    let refused = run(&["--size", "20x20"]);
    assert_eq!((refused.status.code(), path.exists()), (Some(2), false));
    assert!(run(&[]).status.success());
    let png = std::fs::read(&path).unwrap();
    assert_eq!(png[16..24], [640u32.to_be_bytes(), 400u32.to_be_bytes()].concat());
}
