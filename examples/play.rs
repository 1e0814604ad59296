//! Plays a board through a Fear: `cargo run --release --example play`. It needs no default feature.

use quell::layout::{Kind, Regeneration, Travel};
use quell::pipeline::board::Board;
use quell::pipeline::{Backend, Eroder, Request};
use quell::{Result, Settings};

fn main() -> Result<()> {
    let request = Request::new(7, Settings::default());
    let region = Eroder::new(Backend::Auto).erode(&request)?.region;
    let board = Board::from_region(&region, request.seed, &request.settings)?;
    let (ground, layout, walks) = (&board.ground, &board.layout, board.walks()?);

    // Walk to where the first tease is seen from, and look round.
    let spawn = layout.nodes_of(Kind::Spawn).next().expect("every board has a spawn");
    let [viewer, target] = layout.ends(&layout.teases[0]).expect("a tease's nodes exist");
    let walk = walks.walk(spawn.tile, viewer.tile, Travel::Trail).expect("every node can be reached");
    println!("You walk {:.1} min to {viewer}.", walk.minutes);
    for node in layout.visible_nodes(ground, ground.centre(viewer.tile)).iter().filter(|&node| node != viewer)
    {
        println!("  You see {node}.");
    }

    // Set out for the landmark below, and stop half way, though not on a crossing.
    let walk = walks.walk(viewer.tile, target.tile, Travel::Trail).expect("every node can be reached");
    println!("The trail to {target} takes {:.1} min.", walk.minutes);
    let onward = walk.corners[walk.corners.len() / 2..].iter().flat_map(|corner| corner.tiles());
    let mut dry = onward.filter(|&tile| walks.is_home(tile) && ground.creeks().get(tile).is_none());
    let player = dry.next().expect("the landmark itself is on dry ground");
    let here = ground.centre(player);
    println!("Half way, at {player} and {:.1} m up, a Fear strikes.", board.layers().height_m(here));

    let after = board.regenerate(player, Regeneration::Fear, &[])?;
    let moved = after.layout.node(target.id).expect("ids survive a regeneration");
    let walk = after.walks()?.walk(player, moved.tile, Travel::Trail).expect("nobody is ever stranded");
    println!("The landmark is now at {}, {:.1} min away by the new trails.", moved.tile, walk.minutes);

    let along = ground.point(walk.corners[walk.corners.len() * 3 / 4]);
    let nearest = after.layout.nearest_node(ground, along).expect("every board has nodes");
    println!(
        "Nearly there, the device points {:.0}° to {}, {:.0} m off.",
        nearest.degrees, nearest.node, nearest.distance_m
    );
    Ok(())
}
