//! What each board view lays over the ground: coloured tiles, sides, creeks, trails and sight lines.

use egui::Color32;
use glam::{DVec2, Vec3};
use quell::Result;
use quell::ground::{EYE_M, Ground};
use quell::hex::{Side, Tile};
use quell::layers;
use quell::layout::{Layout, Node, Pass, Travel, Walks};

use super::laying::Laid;
use super::{marks, scenery};
use crate::View;
use crate::graphics::Graphics;
use crate::render::{self, Block, Corner, Pen, Scale, Segment, lifted};
use crate::shared::Shared;
use crate::ui::legend::Legend;
use crate::ui::theme;

const PLAIN: Color32 = Color32::from_rgb(132, 140, 132);
const UNREACHED: Color32 = Color32::from_rgb(84, 90, 98);
const CREEK: Color32 = Color32::from_rgb(48, 132, 220);
const TRAIL: Color32 = Color32::from_rgb(255, 240, 214);
const CLOSED: Color32 = Color32::from_rgb(255, 70, 70);
const FORD: Color32 = Color32::from_rgb(232, 204, 130);
const SEEN: Color32 = Color32::from_rgb(226, 214, 130);
const SIGHT_LINE: Color32 = Color32::from_rgb(255, 90, 200);
const TEASE_WALK: Color32 = Color32::from_rgb(255, 150, 50);

#[derive(Clone, PartialEq)]
pub struct Want {
    pub laid: Shared<Laid>,
    pub view: View,
    /// Where the player stands, for the views that depend on it.
    pub from: Option<Tile>,
    pub travel: Travel,
    /// How many of the layout's passes to show.
    pub passes: usize,
    /// The ids of the nodes to show, if not all.
    pub found: Option<Vec<u32>>,
    pub false_colour: Option<Scale>,
}

pub struct Overlay {
    pub want: Want,
    /// The board's own heightmap, which shades the tiles.
    pub ground: render::Ground,
    pub tiles: Option<Shared<Vec<Corner>>>,
    pub strokes: Shared<Vec<Segment>>,
    pub nodes: Vec<Node>,
    pub legend: Legend,
    /// The view's own figure for each tile of the grid, with its name.
    pub figures: (&'static str, Vec<String>),
    /// Text to show at a place.
    pub tags: Vec<(Vec3, String)>,
}

/// The parts of a view, as they are put together.
struct Drawing<'a> {
    ground: &'a Ground,
    colours: Vec<Color32>,
    strokes: Vec<Segment>,
    legend: Legend,
    figures: (&'static str, Vec<String>),
    tags: Vec<(Vec3, String)>,
}

impl Overlay {
    pub fn new(graphics: &Graphics, want: Want) -> Result<Self> {
        let (laid, ground) = (want.laid.clone(), want.laid.ground.clone());
        let mut layout = laid.layout.clone();
        layout.trails.retain(|trail| Pass::ALL[..want.passes].contains(&trail.pass));
        layout.nodes.retain(|node| want.found.as_ref().is_none_or(|found| found.contains(&node.id)));
        let colours = vec![PLAIN; ground.grid().tile_count()];
        let mut drawing = Drawing {
            ground: &ground,
            colours,
            strokes: vec![],
            legend: Legend::default(),
            figures: ("", vec![]),
            tags: vec![],
        };
        let smooth = matches!(want.view, View::Board | View::Walk);
        if smooth {
            drawing.smooth(&layout, want.view);
        } else {
            drawing.hexes(&want, &layout, &laid.walks()?);
        }
        let block = Block::of(ground.heights(), ground.cell_m() as f32, ground.bounds()[0].as_vec2());
        Ok(Self {
            ground: render::Ground {
                block,
                heights: graphics.cells(ground.heights().cells()),
                drainage: None,
            },
            tiles: (!smooth).then(|| drawing.mesh(&block).into()),
            strokes: drawing.strokes.into(),
            nodes: layout.nodes,
            legend: drawing.legend,
            figures: drawing.figures,
            tags: drawing.tags,
            want,
        })
    }
}

/// The sides between playable tiles and the margin.
fn rim(ground: &Ground) -> impl Iterator<Item = Side> {
    let grid = ground.grid();
    grid.sides().filter(move |side| side.tiles().iter().any(|&tile| !grid.is_playable(tile)))
}

impl Drawing<'_> {
    fn place(&self, point: DVec2) -> Vec3 {
        lifted(point.as_vec2(), self.ground.height_m(point) as f32)
    }

    fn ends(&self, side: Side) -> [Vec3; 2] {
        side.corners().map(|corner| self.place(self.ground.point(corner)))
    }

    fn side(&mut self, side: Side, pen: Pen) {
        let [start, end] = self.ends(side);
        self.strokes.push(pen.between(start, end));
    }

    /// A pen as wide as a share of an edge.
    fn pen(&self, colour: Color32, share: f32, width_px: f32) -> Pen {
        Pen { width_m: share * self.ground.edge_m() as f32, ..Pen::ink(colour, width_px) }
    }

    fn smooth(&mut self, layout: &Layout, view: View) {
        let step_m = self.ground.edge_m() as f32 / 12.0;
        for line in scenery::trail_lines(self.ground, layout) {
            scenery::TRAIL.drape(
                &line.iter().map(|point| point.as_vec2()).collect::<Vec<_>>(),
                step_m,
                &mut self.strokes,
            );
        }
        for side in rim(self.ground).filter(|_| view == View::Board) {
            let ends = side.corners().map(|corner| self.ground.point(corner).as_vec2());
            Pen::ink(Color32::from_rgb(196, 206, 190), 1.0).drape(&ends, step_m, &mut self.strokes);
        }
        self.legend = marks::keys(Legend::new("Nodes"));
    }

    fn hexes(&mut self, want: &Want, layout: &Layout, walks: &Walks) {
        let ground = self.ground;
        for side in ground.grid().sides() {
            self.side(side, Pen::ink(Color32::from_black_alpha(60), 0.9));
        }
        for side in rim(ground) {
            self.side(side, Pen::ink(theme::WELL, 2.0));
        }
        let from = want.from.unwrap_or(Tile::new(0, 0));
        match want.view {
            View::Cost => self.costs(),
            View::Minutes => self.minutes(walks, from, want.travel),
            View::Bench => {
                let scale = Scale::new(colorous::VIRIDIS, [0.1, 1.0], [0.0, 1.0]);
                self.legend = Legend::new("Bench score").bar(&scale, |score| score);
                self.fill("Bench score", |tile| {
                    (scale.colour(ground.bench_score(tile) as f32), theme::short(ground.bench_score(tile)))
                });
            }
            View::Creeks => self.flows(),
            View::Sight => {
                let seen = want.laid.layout.sight(ground).visible_tiles(ground.centre(from));
                self.legend =
                    Legend::new("From the chosen tile").key(SEEN, "Visible").key(UNREACHED, "Hidden");
                self.fill("A landmark here", |tile| {
                    if seen.contains(&tile) {
                        (SEEN, "is visible".into())
                    } else {
                        (UNREACHED, "is hidden".into())
                    }
                });
            }
            _ => self.heights(want.false_colour.as_ref()),
        }
        if want.view != View::Creeks {
            self.creeks(|_| (CREEK, 0.16));
        }
        if want.view != View::Cost {
            self.trails(layout);
        }
        if want.view == View::Sight {
            self.teases(layout, walks);
        }
    }

    /// Gives every tile a colour and a figure.
    fn fill(&mut self, name: &'static str, of: impl Fn(Tile) -> (Color32, String)) {
        let figures;
        (self.colours, figures) = self.ground.grid().tiles().map(of).unzip();
        self.figures = (name, figures);
    }

    fn heights(&mut self, false_colour: Option<&Scale>) {
        let (ground, span) = (self.ground, self.ground.span());
        let natural = Scale::land([span.low_m as f32, span.high_m as f32]);
        let scale = false_colour.unwrap_or(&natural);
        self.colours =
            ground.grid().tiles().map(|tile| scale.colour(ground.tile_height_m(tile) as f32)).collect();
        self.legend = marks::keys(Legend::new("Height (m)").bar(scale, |height_m| height_m));
    }

    fn costs(&mut self) {
        let ground = self.ground;
        let minutes =
            || ground.grid().sides().filter_map(|side| Some((side, ground.side_minutes(side)? as f32)));
        let least = minutes().map(|(_, minutes)| minutes).fold(f32::MAX, f32::min);
        let most = render::nearly_largest(minutes().map(|(_, minutes)| minutes.into()));
        let scale = Scale::new(colorous::VIRIDIS, [0.42, 1.0], [least, most]);
        self.colours.fill(Color32::from_rgb(38, 44, 54));
        for (side, minutes) in minutes().filter(|&(side, _)| !ground.creeks().closes(side)) {
            self.side(side, self.pen(scale.colour(minutes), 0.2, 1.5));
        }
        for side in ground.grid().sides().filter(|&side| ground.creeks().closes(side)) {
            self.side(side, self.pen(CLOSED, 0.2, 1.5));
        }
        self.legend = Legend::new("Tobler time of a side (s)")
            .bar(&scale, |minutes| 60.0 * minutes)
            .key(CLOSED, "Closed by a creek");
    }

    fn minutes(&mut self, walks: &Walks, from: Tile, travel: Travel) {
        let times = walks.minutes_from(from, travel);
        let to = |tile| times.as_ref().and_then(|times| times.to_tile(tile));
        let most = self.ground.grid().playable().filter_map(to).fold(1.0, f64::max);
        let scale = Scale::new(colorous::PLASMA, [1.0, 0.1], [0.0, most.ceil() as f32]);
        self.fill("Walk", |tile| match to(tile) {
            Some(minutes) => (scale.colour(minutes as f32), format!("{minutes:.1} min")),
            None => (UNREACHED, "no way".into()),
        });
        let title = if travel == Travel::Trail { "Minutes by trail" } else { "Minutes across country" };
        self.legend = Legend::new(title).bar(&scale, |minutes| minutes).key(UNREACHED, "No way there");
    }

    fn flows(&mut self) {
        let (ground, fords) = (self.ground, self.ground.ford_sites());
        self.fill("Banks", |tile| match ground.creeks().get(tile) {
            Some(_) if fords.contains(&tile) => (FORD, format!("{:.1} m, a ford site", ground.bank_m(tile))),
            Some(_) => (Color32::from_rgb(96, 116, 124), format!("{:.1} m", ground.bank_m(tile))),
            None => (PLAIN, String::new()),
        });
        let least_ha = ground.settings().board.creek_ha;
        let most_ha = ground.creeks().all().iter().map(|creek| creek.area_ha).fold(2.0 * least_ha, f64::max);
        let scale =
            Scale::new(colorous::BLUES, [0.3, 1.0], [least_ha.log10() as f32, most_ha.log10() as f32]);
        self.creeks(|area_ha| {
            (scale.colour(area_ha.log10() as f32), 0.12 + 0.45 * (area_ha / most_ha).sqrt() as f32)
        });
        let legend = Legend::new("Drainage area (ha)").bar(&scale, |log_ha| 10f64.powf(log_ha));
        self.legend =
            legend.key(FORD, "Ford site").key(marks::colour(quell::layout::Kind::Crossing), "Crossing");
    }

    /// Links from centre to centre. `style` gives a colour and a width in edges for an area.
    fn creeks(&mut self, style: impl Fn(f64) -> (Color32, f32)) {
        let ground = self.ground;
        for creek in ground.creeks().all() {
            let Some(side) = creek.downstream.and_then(|below| Side::between(creek.tile, below)) else {
                continue;
            };
            let ((colour, share), [start, end]) = (style(creek.area_ha), self.ends(side));
            let halves = side.tiles().map(|tile| {
                self.pen(colour, share, 1.5).between(self.place(ground.centre(tile)), start.midpoint(end))
            });
            self.strokes.extend(halves);
        }
    }

    fn trails(&mut self, layout: &Layout) {
        let trails = layout.trails.iter().map(|trail| (trail.side, TRAIL));
        let pads = layout
            .nodes
            .iter()
            .flat_map(|node| node.tile.sides().map(|side| (side, marks::colour(node.kind))));
        let sides: Vec<_> = trails.chain(pads).collect();
        sides
            .iter()
            .for_each(|&(side, _)| self.side(side, self.pen(Color32::from_rgb(62, 48, 36), 0.24, 3.6)));
        sides.iter().for_each(|&(side, colour)| self.side(side, self.pen(colour, 0.14, 2.0)));
    }

    fn teases(&mut self, layout: &Layout, walks: &Walks) {
        let ground = self.ground;
        for [viewer, target] in layout.teases.iter().filter_map(|tease| layout.ends(tease)) {
            let Some(walk) = walks.walk(viewer.tile, target.tile, Travel::Trail) else { continue };
            let way: Vec<_> = layers::smooth_walk(ground, &walk.corners)
                .into_iter()
                .map(|point| self.place(point))
                .collect();
            let pen = self.pen(TEASE_WALK, 0.22, 3.0);
            self.strokes.extend(way.windows(2).map(|pair| pen.between(pair[0], pair[1])));
            let above = |node: &Node, up_m: f64| self.place(ground.centre(node.tile)) + Vec3::Y * up_m as f32;
            let (eye, top) = (above(viewer, EYE_M), above(target, target.tall_m(ground)));
            self.strokes.push(self.pen(SIGHT_LINE, 0.1, 2.5).between(eye, top));
            let seen = theme::length(ground.centre(viewer.tile).distance(ground.centre(target.tile)));
            self.tags.push((eye.midpoint(top), format!("{seen}, {:.0} min on foot", walk.minutes)));
        }
        self.legend = self.legend.clone().key(SIGHT_LINE, "A tease's sight line").key(TEASE_WALK, "Its walk");
    }

    /// Six facets a tile, and walls round the whole. The margin is dimmed.
    fn mesh(&self, block: &Block) -> Vec<Corner> {
        let (ground, grid) = (self.ground, self.ground.grid());
        let mut corners = Vec::new();
        let mut facet = |points: [Vec3; 3], colour: Color32| {
            let normal = (points[1] - points[0]).cross(points[2] - points[0]).normalize_or(Vec3::Y);
            corners.extend(points.map(|position| Corner { position, normal, colour: colour.to_array() }));
        };
        for (tile, &colour) in grid.tiles().zip(&self.colours) {
            let colour = if grid.is_playable(tile) {
                colour
            } else {
                colour.lerp_to_gamma(Color32::from_rgb(58, 68, 80), 0.68)
            };
            let (centre, round) = (
                self.place(ground.centre(tile)),
                tile.corners().map(|corner| self.place(ground.point(corner))),
            );
            for side in 0..6 {
                let (a, b) = (round[side], round[(side + 1) % 6]);
                facet([centre, b, a], colour);
                if grid.index(tile.neighbour(side)).is_none() {
                    let [below_a, below_b] = [a, b].map(|top| top.with_y(block.base_m(2.5)));
                    facet([a, b, below_b], UNREACHED);
                    facet([a, below_b, below_a], UNREACHED);
                }
            }
        }
        corners
    }
}
