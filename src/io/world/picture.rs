//! The map of a world: a spoke for each region, and a mark for each site.

use std::f64::consts::TAU;

use glam::{DVec2, dvec2};

use crate::io::canvas::{Canvas, Colour, Shape, Sheet, Symbol, Text};
use crate::world::{Chart, Pin, Site, Terrain, World};

const SIDE_PX: usize = 900;

/// The least and the most pixels between the frontier and the picture's edge, where names go.
const MARGIN_PX: (f64, f64) = (70.0, 220.0);

/// Sites are named on the map while no more than this many are drawn.
const MOST_LABELS: usize = 80;

/// The most kinds of site in the legend.
const MOST_KEYS: usize = 24;

const LAND: [Colour; 2] = [Colour::hex(0xeef0d6), Colour::hex(0xd3dfc0)];
const LINES: Colour = Colour::hex(0x8d9779);
const GONE: Colour = Colour::hex(0x8a8a8a);

/// The colour of a site's marks. A site whose rule has gone is grey.
pub fn site_colour(world: &World, name: &str) -> Colour {
    let palette = colorous::CATEGORY10;
    world.rules().position(name).map_or(GONE, |index| {
        // The palette's green comes first, and its grey is left out.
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
    let names = Text { halo: false, ..Text::label((700.0 / chart.spokes.len() as f32).clamp(12.0, 21.0)) };
    let widest_px = world.regions().iter().map(|region| names.width_px(&region.name)).fold(0.0, f32::max);
    let margin_px = (f64::from(widest_px) + 20.0).clamp(MARGIN_PX.0, MARGIN_PX.1);
    let half_side = 1.0 / (1.0 - 2.0 * margin_px / SIDE_PX as f64);
    let mut map = Canvas::showing([-half_side; 2], [half_side; 2], SIDE_PX);
    draw_ground(&mut map, &chart);
    let mut labels = Labels { taken: draw_sites(&mut map, &chart, world) };
    for (spoke, region) in chart.spokes.iter().zip(world.regions()) {
        labels.write(&mut map, spoke.end.into(), &[spoke.end.into()], &region.name, names);
    }
    label_distances(&mut map, &mut labels, &chart, world);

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

fn draw_ground(map: &mut Canvas, chart: &Chart) {
    let px_a_unit = map.px_per_unit();
    map.wash(|at| {
        let inside = ((1.0 - at.length()) * px_a_unit).clamp(0.0, 1.0);
        LAND[0].mix(LAND[1], at.length_squared().min(1.0) as f32).alpha(inside as f32)
    });
    map.lines(chart.rings_m.iter().map(|&metres| circle(chart.radius(metres))), 1.0, LINES.alpha(0.55));
    map.dashed(circle(1.0), 1.5, 6.0, Colour::FAINT_INK);
    let width_px = (60.0 / chart.spokes.len() as f32).clamp(0.8, 1.75);
    map.lines(chart.spokes.iter().map(|spoke| [[0.0; 2], spoke.end]), width_px, LINES);
    map.lines(chart.spokes.iter().map(|spoke| [[0.0; 2], spoke.travelled]), 2.0 * width_px, Colour::TRAIL);
    map.mark([0.0; 2], Shape::Star, 8.0, Colour::WHITE, Colour::INK);
}

fn site_of<'a>(world: &'a World, pin: &Pin) -> &'a Site {
    &world.regions()[pin.region].sites()[pin.site]
}

/// Returns the marks that labels should keep off.
fn draw_sites(map: &mut Canvas, chart: &Chart, world: &World) -> Vec<Area> {
    let radius_px = (130.0 / (chart.pins.len() as f32).sqrt()).clamp(1.5, 9.0);
    for pin in &chart.pins {
        let site = site_of(world, pin);
        let (shape, colour) = (shape(site.contents.terrain), site_colour(world, site.name()));
        if radius_px < 3.0 {
            map.disc(pin.at, radius_px, colour);
        } else if site.discovered {
            map.mark(pin.at, shape, radius_px, colour, Colour::INK);
        } else {
            map.mark(pin.at, shape, radius_px, colour.mix(Colour::WHITE, 0.5), colour);
        }
    }
    let half = DVec2::splat(f64::from(radius_px) / map.px_per_unit());
    let marks = chart.pins.iter().map(|pin| Area { centre: pin.at.into(), half });
    if chart.pins.len() > MOST_LABELS { Vec::new() } else { marks.collect() }
}

fn label_distances(map: &mut Canvas, labels: &mut Labels, chart: &Chart, world: &World) {
    for pin in chart.pins.iter().filter(|_| chart.pins.len() <= MOST_LABELS) {
        let (site, across) = (site_of(world, pin), DVec2::from(chart.spokes[pin.region].end).perp());
        // The isolates keep a right-to-left name from drawing the distance into its own order.
        let text = format!("\u{2068}{}\u{2069}, {}", site.name(), distance_text(site.distance_m));
        labels.write(map, pin.at.into(), &[across, -across], &text, Text::label(15.0));
    }
    // The rings' figures run between two spokes.
    let between = DVec2::from_angle(TAU * (0.25 + 0.5 / chart.spokes.len().max(4) as f64));
    let style = Text { colour: Colour::FAINT_INK, bold: false, ..Text::label(14.0) };
    for &metres in chart.rings_m.iter().chain(&[world.generated_to_m().max(1.0)]) {
        labels.write(map, between * chart.radius(metres), &[DVec2::ZERO], &distance_text(metres), style);
    }
}

struct Area {
    centre: DVec2,
    half: DVec2,
}

/// The parts of the map that marks and text have taken.
struct Labels {
    taken: Vec<Area>,
}

impl Labels {
    /// Writes text on the first free side of a point, or nowhere. A side of zero is on the point.
    fn write(&mut self, map: &mut Canvas, point: DVec2, sides: &[DVec2], text: &str, style: Text) {
        let half = dvec2(style.width_px(text).into(), style.size_px.into()) / 2.0 / map.px_per_unit();
        let gap = 14.0 / map.px_per_unit();
        // The side of the text that faces the point comes up to the gap, and never crosses it.
        let mut centres =
            sides.iter().map(|&side| point + side * gap + (3.0 * side).clamp(-DVec2::ONE, DVec2::ONE) * half);
        let is_clear = |centre: DVec2, of: &Area| (centre - of.centre).abs().cmpgt(half + of.half).any();
        if let Some(centre) = centres.find(|&centre| self.taken.iter().all(|of| is_clear(centre, of))) {
            map.text(centre, text, style);
            self.taken.push(Area { centre, half });
        }
    }
}
