//! Regeneration, the reveal and the walk.

use egui::Key;
use quell::layout::{Kind, Regeneration};

use crate::session::{Session, share};

pub fn a_fear_keeps_a_pinned_node_and_can_be_undone() {
    let mut session = Session::new(&["--view", "hex"]);
    let before = session.app().board().unwrap().clone();
    let first = |kind| *before.layout.nodes_of(kind).next().unwrap();
    let (spawn, bench, crossing) = (first(Kind::Spawn), first(Kind::Bench), first(Kind::Crossing));

    session.choose("Stands at", &format!("Crossing {}", crossing.id));
    session.click("Partial");
    assert_eq!(session.app().board(), Some(&before));
    session.click("Dismiss");

    session.choose("Stands at", &format!("Bench {}", bench.id));
    session.click("Pin");
    session.choose("Stands at", &format!("Spawn {}", spawn.id));
    session.click("Fear");
    let after = session.app().board().unwrap();
    assert_eq!(*after, before.regenerate(spawn.tile, Regeneration::Fear, &[bench.id]).unwrap());
    assert_eq!(after.layout.node(bench.id), Some(&bench));
    session.click("Undo");
    assert_eq!(session.app().board(), Some(&before));
}

pub fn the_reveal_hides_trails() {
    let mut session = Session::new(&["--view", "creeks", "--camera", "0,90,2"]);
    let trails = |session: &mut Session| {
        share(&session.picture(), |r, g, b| r > 245 && g > 228 && (200..222).contains(&b))
    };
    let pads = |session: &mut Session| share(&session.picture(), |r, g, b| r > 230 && g < 125 && b < 100);
    let all = (trails(&mut session), pads(&mut session));
    session.slide("Layout pass", 0.0);
    assert!(all.0 > 0.003 && trails(&mut session) < all.0 / 20.0, "{all:?}");
    session.click("Only found nodes");
    assert!(pads(&mut session) < 0.7 * all.1);
}

pub fn the_walker_keeps_toblers_pace() {
    let mut session = Session::new(&["--view", "walk"]);
    let stride_m = {
        session.harness.key_down(Key::W);
        session.harness.run_steps(2);
        let [x, _, z] = session.app().eye().unwrap();
        session.harness.step();
        let [to_x, _, to_z] = session.app().eye().unwrap();
        session.harness.key_up(Key::W);
        session.harness.step();
        f64::from((to_x - x).hypot(to_z - z))
    };
    // A tenth of a second, at between the paces up and down a slope of one in five.
    assert!((0.069..=0.167).contains(&stride_m), "{stride_m}");
    let ([x, y, z], board) = (session.app().eye().unwrap(), session.app().board().unwrap());
    let ground_m = board.layers().height_m(glam::DVec2::new(x.into(), z.into()));
    assert!((f64::from(y) - ground_m - 1.5).abs() < 0.05);

    assert!(!session.shows("Nearest node: "));
    session.harness.key_down(Key::Space);
    session.harness.run_steps(3);
    assert!(session.shows("Nearest node: "));

    // Fast-forward straight ahead, until a creek or the board's edge is in the way.
    session.harness.key_down(Key::W);
    session.harness.event(egui::Event::ModifiersChanged(egui::Modifiers::SHIFT));
    session.harness.run_steps(3);
    let mut way = Vec::new();
    while way.last() != session.app().eye().as_ref() {
        way.extend(session.app().eye());
        session.harness.step();
    }
    assert!((10..1500).contains(&way.len()), "{} frames", way.len());
    let board = session.app().board().unwrap();
    for at in way.iter().map(|&[x, _, z]| glam::DVec2::new(x.into(), z.into())) {
        assert!(board.ground.grid().is_playable(board.ground.tile_at(at)));
    }
}
