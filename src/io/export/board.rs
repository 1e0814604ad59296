//! A board as a scene, with its layers. Points are the board's own.

use glam::{DAffine2, DVec2};
use serde_json::json;

use super::gltf::{Material, Mesh, Model};
use super::masks::{Drained, shade};
use super::samples::Samples;
use super::scene::{Anchor, Feature, Geometry, Outline, Scene, lies_in};
use crate::grid::Grid;
use crate::ground::Ground;
use crate::io::Place;
use crate::io::board::SavedBoard;
use crate::io::canvas::Colour;
use crate::layers::cover::{Cover, Covered, Layer};
use crate::layers::detail::{self, BoardDetail, Erode, Relief, Water};
use crate::layers::props::{Prop, Woods, bridges};
use crate::layers::{CreekLine, Layers, TRAIL_WIDTH_M, creek_width_m};
use crate::layout::{Kind, Node};
use crate::raster::MAX_SIDE;
use crate::{Raster, Result, Window};

/// Samples to a hex's edge: enough for a trail to be about two wide.
const SAMPLES_AN_EDGE: f64 = 24.0;

/// How far trails and water are drawn above the mesh, so that it does not show through.
const LIFT_M: f64 = 0.15;

/// The depth of white in `water_depth`.
const DEEPEST_M: f64 = 1.0;

pub(super) struct BoardScene<'a> {
    saved: &'a SavedBoard,
    layers: &'a Layers<'a>,
    fine: Option<BoardDetail<'a>>,
    grid: Grid,
    drained: Drained,
    cover: Cover,
    woods: Woods,
    trees: Vec<Prop>,
}

/// The grid with some spacing, or the finest that keeps a large board to `most` samples a side.
fn spaced(ground: &Ground, cell_m: f64, most: usize) -> Grid {
    let [first, last] = ground.bounds();
    let cell_m = cell_m.max((last - first).max_element() / (most - 1) as f64);
    let steps = ((last - first) / cell_m).floor();
    Grid { first, cell_m, size: (steps.x as usize + 1, steps.y as usize + 1) }
}

/// The spacing of the heights that the layers lie over.
fn cell_m(ground: &Ground, levels: u32) -> f64 {
    ground.cell_m() / f64::from(1 << levels)
}

pub(super) fn outline(saved: &SavedBoard, levels: u32) -> Outline<'_> {
    let (ground, own_m) = (&saved.board.ground, cell_m(&saved.board.ground, levels));
    let for_layers_m = spaced(ground, ground.edge_m() / SAMPLES_AN_EDGE, 4097).cell_m;
    let grid = spaced(ground, own_m.min(for_layers_m), MAX_SIDE);
    // A carved channel needs finer triangles than a pad's grading does.
    let mesh = spaced(ground, own_m.min(ground.edge_m() / if levels > 0 { 16.0 } else { 8.0 }), 2049);
    Outline {
        subject: "board",
        seed: saved.board.seed,
        settings: saved.board.settings(),
        grid,
        mesh_side: mesh.size.0.max(mesh.size.1),
        anchor: anchor(saved, &grid),
        has_nodata: false,
        masks: vec!["flow", "wear", "creeks", "trails", "pads", "woodland"],
    }
}

fn anchor(saved: &SavedBoard, grid: &Grid) -> Anchor {
    let ground = &saved.board.ground;
    let region = &saved.region;
    let place = &region.place;
    if *place == Place::local(region.cell_m, region.size[1]) {
        return Anchor::new(grid, &Place::local(grid.cell_m, grid.size.1));
    }
    let cells = Anchor::new(&Grid { first: DVec2::ZERO, cell_m: region.cell_m, size: (1, 1) }, place);
    let to_region: DAffine2 = ground.window().transform(ground.settings());
    Anchor { to_world: cells.to_world * to_region, ..cells }
}

impl<'a> BoardScene<'a> {
    pub fn new(
        saved: &'a SavedBoard,
        layers: &'a Layers<'a>,
        levels: u32,
        erode: &mut Erode,
    ) -> Result<Self> {
        let (seed, ground, settings) = (saved.board.seed, layers.ground(), saved.board.settings());
        let fine = (levels > 0).then(|| detail::board(seed, layers, levels, erode)).transpose()?;
        let height_m =
            |point| fine.as_ref().map_or_else(|| layers.height_m(point), |fine| fine.height_m(point));
        let (own, woods) = (spaced(ground, cell_m(ground, levels), MAX_SIDE), Woods::new(ground));
        let heights_m = own.sample(Window::whole(own.size), |point| height_m(point) as f32);
        Ok(Self {
            grid: outline(saved, levels).grid,
            drained: Drained::new(seed, settings, own, &heights_m, erode)?,
            cover: Cover::of_board(seed, settings),
            trees: woods.trees(seed, layers, height_m),
            saved,
            layers,
            fine,
            woods,
        })
    }

    fn height_m(&self, point: DVec2) -> f64 {
        self.fine.as_ref().map_or_else(|| self.layers.height_m(point), |fine| fine.height_m(point))
    }

    fn water_m(&self, point: DVec2) -> Option<f64> {
        self.fine.as_ref()?.water_m(point)
    }

    fn describe(&self, node: &Node) -> serde_json::Value {
        let (name, kind) = (format!("{}-{}", node.kind.name(), node.id), node.kind.name());
        json!({ "layer": "node", "name": name, "node": node.id, "kind": kind, "q": node.tile.q, "r": node.tile.r, "key": node.key })
    }
}

impl Scene for BoardScene<'_> {
    fn relief(&self, grid: &Grid, window: Window) -> Result<Relief> {
        let heights_m = grid.sample(window.grown(1), |point| self.height_m(point) as f32);
        let mut relief = self.drained.relief(grid, window, &self.grid, heights_m);
        relief.water = grid.sample(window, |point| match shade(self.layers.creek(point)) {
            0 => Water::default(),
            share => {
                let depth_m =
                    self.water_m(point).map_or(LIFT_M, |level_m| level_m - self.height_m(point)) as f32;
                let heading = (127.0 * self.layers.creek_heading(point)).to_array().map(|part| part as i8);
                Water { depth_m, seeming_depth_m: 1.0, share, channel: share, heading, ..Water::default() }
            }
        });
        Ok(relief)
    }

    fn covered(&self, relief: &Relief) -> Covered {
        let shares = |share: &(dyn Fn(DVec2) -> f64 + Sync)| {
            relief.grid.sample(relief.window, |point| shade(share(point)))
        };
        let forest = shares(&|point| self.layers.woodland(point) * self.woods.stocking(point));
        let (mown, trodden) =
            (shares(&|point| self.layers.pad(point)), shares(&|point| self.layers.trail(point)));
        self.cover.under(relief, &[(Layer::Forest, forest), (Layer::Grass, mown), (Layer::Soil, trodden)])
    }

    fn mask(&self, name: &str, relief: &Relief) -> Raster<u8> {
        let share = match name {
            "creeks" => return relief.water.map(|water| water.share),
            "trails" => Layers::trail,
            "pads" => Layers::pad,
            "woodland" => Layers::woodland,
            _ => return self.drained.masks.at(name, relief).expect("the outline names only these"),
        };
        relief.grid.sample(relief.window, |point| shade(share(self.layers, point)))
    }

    fn props(&self, relief: &Relief, _: &Covered) -> Vec<Prop> {
        self.trees.iter().filter(|tree| lies_in(&relief.grid, relief.window, tree.point)).copied().collect()
    }

    fn range_m(&self) -> [f64; 2] {
        // A creek's channel may be too narrow for the cells that were drained.
        const CHANNEL_M: f64 = 6.0;
        let [low_m, high_m] = self.drained.range_m();
        [low_m - CHANNEL_M, high_m]
    }

    fn deepest_m(&self) -> f64 {
        DEEPEST_M
    }

    fn most_mesh_error_m(&self) -> f64 {
        0.5 * LIFT_M
    }

    fn furnish(&self, samples: &Samples, model: &mut Model) {
        let ground = self.layers.ground();
        let draped = |point| samples.height_m(point) + LIFT_M;
        let mut water = Mesh::default();
        for creek in self.layers.creek_lines() {
            let widths_m = creek.areas_ha.iter().map(|&area_ha| creek_width_m(area_ha, ground.edge_m()));
            let surface = |point| self.water_m(point).unwrap_or(f64::MIN).max(draped(point));
            water.add_ribbon(creek.points.iter().copied().zip(widths_m), samples.grid.cell_m, surface);
        }
        model.add("water", water, Material::Water);
        let mut trails = Mesh::default();
        for line in self.layers.trail_lines() {
            trails.add_ribbon(line.iter().map(|&point| (point, TRAIL_WIDTH_M)), samples.grid.cell_m, draped);
        }
        model.add("trails", trails, Material::Trail);
        model.add_props("tree", &self.trees);
        let crossings = self.saved.board.layout.nodes_of(Kind::Crossing);
        let planks = crossings.flat_map(|node| bridges(self.layers, node.tile, |point| self.height_m(point)));
        model.add_props("bridge", &Vec::from_iter(planks));

        for (kind, rgb) in [
            (Kind::Spawn, 0xf2c230),
            (Kind::Bench, 0x8a5a2b),
            (Kind::Poi, 0xc8402c),
            (Kind::Crossing, 0x39a0c8),
        ] {
            let nodes = self.saved.board.layout.nodes_of(kind).map(|node| {
                let point = ground.centre(node.tile);
                let scale = [2.5, node.tall_m(ground), 2.5];
                (self.describe(node), point.extend(samples.height_m(point)), scale)
            });
            model.add_copies(
                kind.name(),
                Mesh::spindle(&[(1.0, 0.0), (0.7, 0.8), (0.0, 1.0)]),
                Colour::hex(rgb),
                nodes,
            );
        }
    }

    fn waters(&self) -> Result<Vec<Feature>> {
        let (edge_m, to_cm) = (self.layers.ground().edge_m(), |metres: f64| (100.0 * metres).round() / 100.0);
        let creek = |creek: &CreekLine| Feature {
            geometry: Geometry::Line(creek.points.clone()),
            properties: json!({
                "layer": "creek",
                "area_ha": creek.areas_ha.last(),
                "level_m": Vec::from_iter(creek.points.iter().map(|&point| to_cm(self.water_m(point).unwrap_or_else(|| self.height_m(point))))),
                "width_m": Vec::from_iter(creek.areas_ha.iter().map(|&area_ha| to_cm(creek_width_m(area_ha, edge_m)))),
            }),
        };
        Ok(self.layers.creek_lines().iter().map(creek).collect())
    }

    fn features(&self, _: &Samples) -> Result<Vec<Feature>> {
        let (ground, layout) = (self.layers.ground(), &self.saved.board.layout);
        let tiles = ground.grid().playable().map(|tile| Feature {
            geometry: Geometry::Area(vec![tile.corners().map(|corner| ground.point(corner)).into()]),
            properties: json!({ "layer": "tile", "q": tile.q, "r": tile.r, "height_m": ground.tile_height_m(tile) }),
        });
        let trails = self.layers.trail_lines().iter().map(|line| Feature {
            geometry: Geometry::Line(line.clone()),
            properties: json!({ "layer": "trail" }),
        });
        let teases = layout.teases.iter().filter_map(|tease| {
            let ends = layout.ends(tease)?.map(|node| ground.centre(node.tile));
            let properties = json!({ "layer": "tease", "viewer": tease.viewer, "target": tease.target });
            Some(Feature { geometry: Geometry::Line(ends.into()), properties })
        });
        let nodes = layout.nodes.iter().map(|node| Feature {
            geometry: Geometry::Point(ground.centre(node.tile)),
            properties: self.describe(node),
        });
        Ok(tiles.chain(self.waters()?).chain(trails).chain(teases).chain(nodes).collect())
    }

    fn board(&self) -> Option<&SavedBoard> {
        Some(self.saved)
    }
}
