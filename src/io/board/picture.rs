//! The map of a board.

use glam::DVec2;

use crate::fixed;
use crate::ground::{Ground, Span};
use crate::hex::Tile;
use crate::io::canvas::{Canvas, Colour, Relief, Shape, Sheet, Symbol, Text};
use crate::layers::{CreekLine, creek_lines, creek_width_m, trail_lines};
use crate::layout::{Kind, Node, Stats};
use crate::pipeline::board::Board;

/// Hexes of the margin that the map shows.
const MARGIN_HEXES: f64 = 1.5;

/// Pixels along a hex's edge at which lines and marks have their full size.
const FULL_EDGE_PX: f64 = 22.0;

/// A creek reaches its width over this many points from its head.
const HEAD_POINTS: f32 = 8.0;

const TRAIL_PX: f32 = 3.0;
const TEASE: Colour = Colour::hex(0x7a2ea8);
const VISTA: Colour = Colour::hex(0xc78bef).alpha(0.4);
const PAD: Colour = Colour::hex(0xfff6dc).alpha(0.55);

/// Each sort of node: its kind, whether it is a key location, its mark and its name in the legend.
const MARKS: [(Kind, bool, Shape, Colour, &str); 5] = [
    (Kind::Spawn, false, Shape::Triangle, Colour::hex(0x25a35a), "Spawn"),
    (Kind::Poi, false, Shape::Circle, Colour::hex(0xf2a81d), "Landmark"),
    (Kind::Poi, true, Shape::Star, Colour::hex(0xf2a81d), "Key landmark"),
    (Kind::Bench, false, Shape::Square, Colour::hex(0x8a5a33), "Bench"),
    (Kind::Crossing, false, Shape::Diamond, Colour::WHITE, "Crossing"),
];

/// A board's figures in one line.
pub fn summary(board: &Board, stats: &Stats) -> String {
    let count = |count: usize, what: &str| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
    format!(
        "{} · {:.1} km of trail · {:.0} min to walk it all · {}",
        count(board.layout.nodes.len(), "node"),
        stats.trail_km,
        stats.walk_all_min,
        count(board.layout.teases.len(), "tease")
    )
}

/// The map of a board on its sheet, with a legend and a scale bar.
pub fn picture(board: &Board, stats: &Stats) -> Canvas {
    let grid = board.ground.grid();
    let long_px = (40 * grid.columns.max(grid.rows) as usize + 100).clamp(800, 2400);
    let regenerated =
        if board.count > 0 { format!(" · regeneration {}", board.count) } else { String::new() };
    let sheet = Sheet::new("Board", format!("seed {}{regenerated} · {}", board.seed, summary(board, stats)));
    keys(sheet, [board]).heights(&relief(&board.ground)).around(&map(board, long_px))
}

/// Adds the legend of whatever some boards' maps show.
pub fn keys<'a>(mut sheet: Sheet, boards: impl IntoIterator<Item = &'a Board> + Clone) -> Sheet {
    let any = |has: &dyn Fn(&Board) -> bool| boards.clone().into_iter().any(has);
    for (kind, key, shape, fill, name) in MARKS {
        if any(&|board| board.layout.nodes_of(kind).any(|node| node.key == key)) {
            sheet = sheet.key(Symbol::Mark(shape, fill, Colour::INK), name);
        }
    }
    let lines = [
        (true, Symbol::Line(TRAIL_PX, Colour::TRAIL), "Trail"),
        (
            any(&|board| !board.layout.teases.is_empty()),
            Symbol::Dashed(2.0, TEASE),
            "Tease: in sight, far on foot",
        ),
        (any(&|board| board.layout.teases.iter().any(|tease| tease.vista)), Symbol::Area(VISTA), "Cut vista"),
        (
            any(&|board| board.ground.creeks().playable().next().is_some()),
            Symbol::Tapered(Colour::WATER),
            "Creek, wider with flow",
        ),
    ];
    lines
        .into_iter()
        .filter(|&(shown, ..)| shown)
        .fold(sheet, |sheet, (_, symbol, name)| sheet.key(symbol, name))
}

fn relief(ground: &Ground) -> Relief {
    let Span { low_m, high_m } = ground.span();
    Relief {
        origin: ground.bounds()[0],
        shading: 0.6,
        ..Relief::new(ground.cell_m(), low_m as f32, high_m as f32)
    }
}

/// The map alone, with its longer side `long_px` long. Small ones leave out the hexes and the ids.
pub fn map(board: &Board, long_px: usize) -> Canvas {
    let ground = &*board.ground;
    let (grid, edge_m) = (ground.grid(), ground.edge_m());
    let [first, last] = grid.playable_bounds().map(|corner| corner * edge_m);
    let margin_m = 1.5 * edge_m * MARGIN_HEXES.min(grid.margin.into());
    let mut map = Canvas::showing(first - margin_m, last + margin_m, long_px);
    let scale = (edge_m * map.px_per_unit() / FULL_EDGE_PX).clamp(0.45, 1.0) as f32;

    map.relief(ground.heights(), |&height| fixed::to_metres(height) as f32, &relief(ground));
    if scale > 0.5 {
        let sides = grid.sides().map(|side| side.corners().map(|corner| ground.point(corner)));
        map.lines(sides, 1.0, Colour::INK.alpha(0.07));
    }
    draw_creeks(&mut map, ground, scale);
    veil_margin(&mut map, ground, scale);
    draw_trails(&mut map, board, scale);
    draw_teases(&mut map, board, scale);
    // The spawn may share a tile, so it goes on top.
    let nodes = &board.layout.nodes;
    for node in nodes.iter().filter(|node| node.kind != Kind::Spawn).chain(board.layout.nodes_of(Kind::Spawn))
    {
        let shared =
            node.kind == Kind::Spawn && nodes.iter().filter(|other| other.tile == node.tile).count() > 1;
        draw_node(&mut map, ground, node, shared, scale);
    }
    map
}

fn draw_creeks(map: &mut Canvas, ground: &Ground, scale: f32) {
    // Drawn to one scale whatever the size of a hex: that of the default board, and a little wider.
    let width_px = |area_ha: f64| scale * (0.8 * creek_width_m(area_ha, 33.0) as f32 - 0.3).clamp(1.2, 11.0);
    let course = |line: &CreekLine| -> Vec<(DVec2, f32)> {
        let rising = |place: usize| ((place + 2) as f32 / HEAD_POINTS).min(1.0);
        let points = line.points.iter().zip(&line.areas_ha).enumerate();
        points.map(|(place, (&at, &area_ha))| (at, width_px(area_ha) * rising(place))).collect()
    };
    map.tapered(creek_lines(ground).iter().map(course), Colour::WATER);
}

/// Pales everything outside the playable tiles, and outlines them.
fn veil_margin(map: &mut Canvas, ground: &Ground, scale: f32) {
    let grid = ground.grid();
    // Clockwise round the rim: from side `direction` of a tile, turn onto the next tile wherever there is one.
    let start = (Tile::default(), 4);
    let next = |&(tile, direction): &(Tile, usize)| {
        let ahead = tile.neighbour(direction + 1);
        let next =
            if grid.is_playable(ahead) { (ahead, (direction + 5) % 6) } else { (tile, (direction + 1) % 6) };
        (next != start).then_some(next)
    };
    let rim = std::iter::successors(Some(start), next).chain([start]);
    let rim: Vec<DVec2> = rim.map(|(tile, direction)| ground.point(tile.corners()[direction])).collect();
    let [first, last] = ground.bounds();
    let frame = vec![first, first.with_x(last.x), last, first.with_y(last.y)];
    map.polygons([frame, rim.clone()], Colour::PAPER.alpha(0.5));
    map.line(rim, 1.2 * scale, Colour::INK.alpha(0.45));
}

fn draw_trails(map: &mut Canvas, board: &Board, scale: f32) {
    let ground = &*board.ground;
    let pad = |node: &Node| node.tile.corners().map(|corner| ground.point(corner));
    let ring = |node: &Node| pad(node).into_iter().cycle().take(7);
    let lines = trail_lines(ground, &board.layout);
    let lines = || lines.iter().map(|line| line.iter().copied());
    map.lines(lines(), (TRAIL_PX + 2.6) * scale, Colour::WHITE.alpha(0.55));
    for node in &board.layout.nodes {
        map.polygon(pad(node), PAD);
    }
    map.lines(board.layout.nodes.iter().map(ring), 1.8 * scale, Colour::TRAIL);
    map.lines(lines(), TRAIL_PX * scale, Colour::TRAIL);
}

fn draw_teases(map: &mut Canvas, board: &Board, scale: f32) {
    let (ground, px_per_m) = (&*board.ground, map.px_per_unit());
    for vista in board.layout.vistas(ground) {
        map.line(vista.line, (2.0 * vista.half_width_m * px_per_m) as f32, VISTA);
    }
    for ends in board.layout.teases.iter().filter_map(|tease| board.layout.ends(tease)) {
        let [viewer, target] = ends.map(|node| ground.centre(node.tile));
        let step = (target - viewer).normalize_or_zero() * f64::from(scale) / px_per_m;
        let (tip, base) = (target - 12.0 * step, target - 24.0 * step);
        map.dashed([base, viewer], 2.0 * scale, 5.0 * scale, TEASE);
        map.polygon([tip, base + 5.0 * step.perp(), base - 5.0 * step.perp()], TEASE);
    }
}

fn draw_node(map: &mut Canvas, ground: &Ground, node: &Node, shared: bool, scale: f32) {
    let px = f64::from(scale) / map.px_per_unit();
    let at = ground.centre(node.tile) - DVec2::new(if shared { 12.0 * px } else { 0.0 }, 0.0);
    for (kind, key, shape, fill, _) in MARKS {
        if kind == node.kind && (kind != Kind::Poi || key == node.key) {
            map.mark(at, shape, 7.5 * scale, fill, Colour::INK);
        }
    }
    if scale > 0.7 && !shared {
        map.text(at + DVec2::new(20.0, -18.0) * px, &node.id.to_string(), Text::label(14.0));
    }
}
