//! Regeneration, the reveal and the walk.

use egui::Key;
use glam::{DVec3, Vec3, Vec3Swizzles};
use quell::ground::EYE_M;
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

/// The eye's places, fast-forwarding straight ahead for some frames.
fn walk(session: &mut Session, frames: usize) -> Vec<DVec3> {
    session.harness.key_down(Key::W);
    session.harness.event(egui::Event::ModifiersChanged(egui::Modifiers::SHIFT));
    let step = |_| {
        session.harness.step();
        Vec3::from(session.app().eye().unwrap()).as_dvec3()
    };
    let way = (0..frames).map(step).collect();
    session.harness.key_up(Key::W);
    session.harness.event(egui::Event::ModifiersChanged(egui::Modifiers::NONE));
    session.harness.step();
    way
}

pub fn the_walker_crosses_bridges_and_stops_at_walls() {
    let mut session = Session::new(&["--view", "walk"]);
    for _ in 0..4 {
        let board = session.app().board().unwrap().clone();
        let (ground, layers) = (&board.ground, board.layers());
        assert!(board.layout.nodes_of(Kind::Crossing).count() > 0);
        for crossing in board.layout.nodes_of(Kind::Crossing) {
            session.choose("Stands at", &format!("Crossing {}", crossing.id));
            let way = walk(&mut session, 24);
            let across = way.iter().position(|eye| eye.xz().distance(way[0].xz()) > 0.9 * ground.edge_m());
            let way = &way[..=across.expect("the far bank is reached")];
            let mut between =
                way.windows(2).flat_map(|pair| (0..8).map(|i| pair[0].lerp(pair[1], f64::from(i) / 8.0)));
            assert!(between.any(|eye| layers.creek(eye.xz()) > 0.5), "the way leads over water");
            for eye in way {
                let underfoot_m = eye.y - EYE_M - layers.height_m(eye.xz());
                assert!((-0.4..1.0).contains(&underfoot_m), "{underfoot_m} m over the pad of {crossing:?}");
            }
        }
        session.click("Next");
    }

    let board = session.app().board().unwrap().clone();
    let house = board.layout.nodes_of(Kind::Poi).find(|node| !node.key).unwrap();
    session.choose("Stands at", &format!("Landmark {}", house.id));
    let off_m: Vec<_> =
        walk(&mut session, 40).iter().map(|eye| eye.xz().distance(board.ground.centre(house.tile))).collect();
    assert!(off_m[0] > 20.0 && (2.5..8.0).contains(&off_m[39]), "{off_m:?}");
}
