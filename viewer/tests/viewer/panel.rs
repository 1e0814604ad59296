//! The knobs, the transport, the back ends, and the ways between modes.

use std::path::Path;

use egui::vec2;
use egui_kittest::kittest::Queryable;
use quell::Settings;
use quell::pipeline::Request;

use crate::session::{Session, checksum_of};

/// A region that a software adapter erodes in a moment.
const TINY: [&str; 4] = ["--size", "40x33", "--set", "erosion.passes=6"];

pub fn sliders_reset_undo_and_redo() {
    let mut session = Session::new(&[]);
    let mut request = Request::default();
    let first = checksum_of(&request);
    assert_eq!(session.checksum(), first);

    session.slide("Uplift", 0.25);
    request.settings.erosion.uplift_m = 0.25;
    let second = checksum_of(&request);
    assert_eq!(session.checksum(), second);
    for (button, checksum) in
        [("Undo", &first), ("Redo", &second), ("Reset Uplift", &first), ("Undo", &second)]
    {
        session.click(button);
        assert_eq!(&session.checksum(), checksum, "after {button}");
    }
}

pub fn an_era_is_dragged_on_the_time_bar() {
    let era = ["--set", "era.late.from=0.5", "--set", "era.late.erosion.uplift_m=9"];
    let mut session = Session::new(&[TINY, era].concat());
    let mut request = session.app().request().clone();
    let [start, end] = ["The start of late", "The end of late"].map(|grip| session.rect(grip));
    let earlier = start.left_center() - vec2((end.right() - start.left()) / 3.0, 0.0);
    session.hover(start.center());
    session.press(start.center(), true);
    session.hover(earlier);
    session.press(earlier, false);
    session.settle();
    request.settings.assign(&format!("era.late.from={}", 2.0 / 6.0)).unwrap();
    assert_eq!((session.app().request(), session.checksum()), (&request, checksum_of(&request)));
    session.click("Undo");
    assert_eq!(session.app().request().settings.eras["late"].from, 0.5);
}

pub fn an_edit_redoes_only_what_depends_on_it() {
    let mut session = Session::new(&["--view", "hex"]);
    let region = |session: &Session| std::ptr::from_ref(session.app().region().unwrap());
    let first = region(&session);
    session.slide("Nodes", 7.0);
    assert_eq!(region(&session), first);
    let (app, request) = (session.app(), session.app().request());
    let expected = quell::pipeline::board::Board::from_region(app.region().unwrap(), 0, &request.settings);
    assert_eq!((request.settings.layout.nodes, app.board()), (7, Some(&expected.unwrap())));

    session.click("Next");
    assert_ne!(region(&session), first);
    session.click("Undo");
    assert_eq!(region(&session), first, "the region comes from the cache");
}

pub fn the_pickers_choose_a_seed_and_a_preset() {
    let mut session = Session::new(&["--seed", "41"]);
    session.click("Next");
    session.choose("Preset", "highlands");
    assert_eq!(*session.app().request(), Request::new(42, Settings::preset("highlands").unwrap()));
    assert_eq!(
        session.app().region().unwrap().heights.width(),
        session.app().request().settings.region.width as usize
    );
}

pub fn the_transport_reaches_any_pass_and_the_same_end() {
    let mut session = Session::new(&["--set", "erosion.passes=40"]);
    let end = session.picture();
    session.click("Restart");
    assert_eq!(session.app().pass(), 0);
    session.click("Step");
    assert_eq!(session.app().pass(), 1);
    session.slide("Pass", 30.0);
    session.slide("Pass", 12.0);
    assert_eq!(session.app().pass(), 12);
    assert!(session.picture() != end);
    session.click("Play");
    assert_eq!(session.app().pass(), 40);
    assert!(session.picture() == end);
    session.click("Restart");
    session.harness.get_by_label("Play").click();
    session.until(|session| session.app().pass() > 5);
    session.click("Pause");
    assert!((6..40).contains(&session.app().pass()));
    session.click("Plots");
    assert!(
        ["Slope by area", "Heights", "Long profile", "Accumulate"].iter().all(|plot| session.shows(plot))
    );
}

pub fn the_gpu_draws_the_same_picture_and_agrees() {
    let mut session = Session::new(&TINY);
    let pictures = ["CPU", "GPU"].map(|backend| {
        session.click(backend);
        session.slide("Pass", 6.0);
        session.slide("Pass", 3.0);
        ["Basins", "Flooded", "Change"].map(|view| {
            session.click(view);
            session.picture()
        })
    });
    let differing = |view: usize| {
        pictures[0][view]
            .cells()
            .iter()
            .zip(pictures[1][view].cells())
            .filter(|(cpu, gpu)| cpu != gpu)
            .count()
    };
    assert_eq!([0, 1, 2].map(differing), [0; 3], "pixels that differ in each view");
    assert!(session.shows("The checksums agree"));
}

pub fn a_saved_kernel_reruns_and_a_broken_one_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    for kernel in Path::new(env!("CARGO_MANIFEST_DIR")).join("../shaders").read_dir().unwrap().flatten() {
        std::fs::copy(kernel.path(), folder.path().join(kernel.file_name())).unwrap();
    }
    let mut session = Session::new(&[&TINY[..], &["--shaders", folder.path().to_str().unwrap()]].concat());
    let right = checksum_of(session.app().request());
    assert_eq!(session.checksum(), right);

    let creep = folder.path().join("creep.wgsl");
    let source = std::fs::read_to_string(&creep).unwrap();
    std::fs::write(&creep, format!("\n\nfn broken( {{\n{source}")).unwrap();
    session.until(|session| session.shows("creep.wgsl:3"));
    session.click("Next");
    assert_eq!(session.checksum(), checksum_of(session.app().request()), "the old kernel stays");

    assert!(source.contains("job.creep_infill"));
    std::fs::write(&creep, source.replace("job.creep_infill", "(job.creep_infill / 2)")).unwrap();
    session.until(|session| session.app().failure().is_none());
    session.settle();
    session.click("CPU");
    assert!(session.shows("The checksums differ"));
}

pub fn a_refused_knob_shows_its_error_until_it_is_undone() {
    let mut session = Session::new(&["--view", "hex"]);
    session.slide("Nodes", 500.0);
    assert!(session.shows("layout.nodes") && session.app().board().is_none());
    session.click("Undo");
    assert!(!session.shows("layout.nodes") && session.app().board().is_some());
}

pub fn a_click_chooses_a_window() {
    let mut session = Session::new(&["--view", "windows", "--camera", "0,90"]);
    let before = session.app().board().unwrap().ground.window();
    let middle = session.rect("Picture").center();
    session.hover(middle);
    assert!(session.shows("of 60") && session.shows("Ford sites"));
    session.click_at(middle);
    let (app, request) = (session.app(), session.app().request());
    let ranked = quell::ground::rank_windows(app.region().unwrap(), 0, &request.settings).unwrap();
    assert_eq!(
        app.board().unwrap().ground.window(),
        ranked[request.settings.board.window as usize - 1].window
    );
    assert_ne!(app.board().unwrap().ground.window(), before);
}

pub fn a_site_opens_and_the_campaign_steps() {
    let mut session = Session::new(&["--view", "world"]);
    session.click("Onward");
    assert!(session.shows("Unlocked: herbs"));
    let mut world = quell::world::World::new(0, Default::default());
    world.extend(1000.0).unwrap();

    let start = session.rect("Chart").center();
    let herbs = (4..40).map(|step| start - vec2(0.0, 5.0 * step as f32)).find(|&at| {
        session.hover(at);
        session.shows("Distance")
    });
    session.click_at(herbs.unwrap());
    assert_eq!(session.app().request().seed, world.region("north").unwrap().sites()[0].seed);
    assert!(session.shows("Campaign"));
    let first = session.picture();
    session.click("Next stage");
    assert!(session.picture() != first);
}
