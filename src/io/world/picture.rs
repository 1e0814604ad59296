//! The map of a world: a spoke for each region, and a mark for each site.

use std::f64::consts::TAU;

use glam::{DVec2, dvec2};

use crate::io::canvas::{Canvas, Colour, Shape, Sheet, Symbol, Text};
use crate::world::{Chart, Site, Terrain, World};

const SIDE_PX: usize = 900;

/// Half the picture's side, where the frontier's radius is 1.
const HALF_SIDE: f64 = 1.22;

/// Sites are named on the map while no more than this many are drawn, and in the legend always.
const MOST_LABELS: usize = 80;
const MOST_KEYS: usize = 24;

const LAND: [Colour; 2] = [Colour::hex(0xeef0d6), Colour::hex(0xd3dfc0)];
const LINES: Colour = Colour::hex(0x8d9779);
const GONE: Colour = Colour::hex(0x8a8a8a);

/// The colour of a site's marks. A site whose rule has gone is grey.
pub fn site_colour(world: &World, name: &str) -> Colour {
    let palette = colorous::CATEGORY10;
    world.rules().position(name).map_or(GONE, |index| {
        // The palette's greens come first, and its grey is left out.
        let colorous::Color { r, g, b } = palette[[2, 6, 4, 1, 0, 3, 5, 9, 8][index % 9]];
        Colour([r, g, b, 255])
    })
}

/// A distance as people say it: `240 m`, `31.5 km`.
pub fn distance_text(metres: f64) -> String {
    if metres < 999.5 {
        format!("{} m", metres.round())
    } else {
        format!("{} km", (metres / 100.0).round() / 10.0)
    }
}

/// A world's map, with its title and legend.
pub fn picture(world: &World) -> Canvas {
    let chart = Chart::new(world);
    let mut map = Canvas::showing([-HALF_SIDE; 2], [HALF_SIDE; 2], SIDE_PX);
    draw_rings(&mut map, &chart, world.generated_to_m());
    draw_spokes(&mut map, &chart, world);
    draw_sites(&mut map, &chart, world);

    let sites = || world.regions().iter().flat_map(|region| region.sites());
    let subtitle = format!(
        "seed {} · generated to {} · {} of {} sites found",
        world.seed(),
        distance_text(world.generated_to_m()),
        sites().filter(|site| site.discovered).count(),
        chart.pins.len()
    );
    let mut keyed: Vec<&Site> = Vec::new();
    for site in sites() {
        if keyed.len() < MOST_KEYS && keyed.iter().all(|known| known.name() != site.name()) {
            keyed.push(site);
        }
    }
    keyed.sort_by_key(|site| world.rules().position(site.name()));
    let sheet = keyed.into_iter().fold(Sheet::new("World", subtitle).unit(None), |sheet, site| {
        let colour = site_colour(world, site.name());
        sheet.key(Symbol::Mark(shape(site.contents.terrain), colour, colour), site.name())
    });
    sheet
        .key(Symbol::Mark(shape(Terrain::Board), Colour::PAPER, Colour::FAINT_INK), "Board")
        .key(Symbol::Mark(shape(Terrain::Stage), Colour::PAPER, Colour::FAINT_INK), "Stage")
        .key(Symbol::Line(3.5, Colour::TRAIL), "Travelled")
        .around(&map)
}

fn shape(terrain: Terrain) -> Shape {
    match terrain {
        Terrain::Board => Shape::Hexagon,
        Terrain::Stage => Shape::Diamond,
    }
}

fn circle(radius: f64) -> impl Iterator<Item = DVec2> {
    (0..=180).map(move |step| DVec2::from_angle(f64::from(step) / 180.0 * TAU) * radius)
}

fn draw_rings(map: &mut Canvas, chart: &Chart, frontier_m: f64) {
    let px_a_unit = map.px_per_unit();
    map.wash(|at| {
        let inside = ((1.0 - at.length()) * px_a_unit).clamp(0.0, 1.0);
        LAND[0].mix(LAND[1], at.length_squared().min(1.0) as f32).alpha(inside as f32)
    });
    map.lines(chart.rings_m.iter().map(|&metres| circle(chart.radius(metres))), 1.0, LINES.alpha(0.55));
    map.dashed(circle(1.0), 1.5, 6.0, Colour::FAINT_INK);
    // The figures run between two spokes.
    let between = DVec2::from_angle(TAU * (0.25 + 0.5 / chart.spokes.len().max(4) as f64));
    for &metres in chart.rings_m.iter().chain(&[frontier_m.max(1.0)]) {
        let style = Text { colour: Colour::FAINT_INK, bold: false, ..Text::label(14.0) };
        map.text(between * chart.radius(metres), &distance_text(metres), style);
    }
}

fn draw_spokes(map: &mut Canvas, chart: &Chart, world: &World) {
    let size_px = (1100.0 / chart.spokes.len() as f32).clamp(10.0, 21.0);
    map.lines(chart.spokes.iter().map(|spoke| [[0.0; 2], spoke.end]), size_px / 12.0, LINES);
    map.lines(chart.spokes.iter().map(|spoke| [[0.0; 2], spoke.travelled]), size_px / 6.0, Colour::TRAIL);
    for (spoke, region) in chart.spokes.iter().zip(world.regions()) {
        let style = Text { halo: false, ..Text::label(size_px) };
        let (at, half) = beside(map, spoke.end.into(), spoke.end.into(), &region.name, style);
        // A long name is pushed back in from the picture's edge.
        let limit = (HALF_SIDE - half).max(DVec2::ZERO);
        map.text(at.clamp(-limit, limit), &region.name, style);
    }
    map.mark([0.0; 2], Shape::Star, 8.0, Colour::WHITE, Colour::INK);
}

/// The centre and half-size of a label that stands clear of a point, on one side of it.
fn beside(map: &Canvas, point: DVec2, side: DVec2, text: &str, style: Text) -> (DVec2, DVec2) {
    let half = dvec2(style.width_px(text).into(), style.size_px.into()) / 2.0 / map.px_per_unit();
    let reach = half + 14.0 / map.px_per_unit();
    (point + side * (reach / side.abs()).min_element(), half)
}

fn draw_sites(map: &mut Canvas, chart: &Chart, world: &World) {
    let radius_px = (130.0 / (chart.pins.len() as f32).sqrt()).clamp(1.5, 9.0);
    let placed = || chart.pins.iter().map(|pin| (pin, &world.regions()[pin.region].sites()[pin.site]));
    for (pin, site) in placed() {
        let colour = site_colour(world, site.name());
        if radius_px < 3.0 {
            map.disc(pin.at, radius_px, colour);
        } else if site.discovered {
            map.mark(pin.at, shape(site.contents.terrain), radius_px, colour, Colour::INK);
        } else {
            map.mark(pin.at, shape(site.contents.terrain), radius_px, colour.mix(Colour::WHITE, 0.5), colour);
        }
    }
    if chart.pins.len() > MOST_LABELS {
        return;
    }
    // A label takes the first side of its spoke that is free. If neither is, the legend names it.
    let half_mark = DVec2::splat(f64::from(radius_px) / map.px_per_unit());
    let mut taken: Vec<_> = chart.pins.iter().map(|pin| (DVec2::from(pin.at), half_mark)).collect();
    for (pin, site) in placed() {
        let (label, style) =
            (format!("{} {}", site.name(), distance_text(site.distance_m)), Text::label(15.0));
        let across = DVec2::from(chart.spokes[pin.region].end).perp();
        let is_free = |(at, half): &(DVec2, DVec2)| {
            taken.iter().all(|(other, other_half)| (at - other).abs().cmpgt(half + other_half).any())
        };
        let sides = [across, -across].map(|side| beside(map, pin.at.into(), side, &label, style));
        if let Some(spot) = sides.into_iter().find(is_free) {
            map.text(spot.0, &label, style);
            taken.push(spot);
        }
    }
}
