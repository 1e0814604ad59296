//! A board as a scene, with its layers. Points are the board's own.

use glam::{DAffine2, DVec2};
use serde_json::json;

use super::gltf::{Material, Mesh, Model, ground_colour};
use super::masks::{self, Masks, shade};
use super::scene::{Anchor, Feature, Geometry, Grid, Samples, Scene};
use crate::io::Place;
use crate::io::board::SavedBoard;
use crate::io::canvas::Colour;
use crate::layers::detail::{BoardDetail, Erode};
use crate::layers::{Layers, TRAIL_WIDTH_M, creek_width_m};
use crate::layout::{Kind, Node};
use crate::{Raster, Result, Settings};

/// Samples to a hex's edge: enough for a trail to be about two wide.
const SAMPLES_AN_EDGE: f64 = 24.0;

/// How far trails and water are drawn above the mesh, so that it does not show through.
const LIFT_M: f64 = 0.15;

pub(super) struct BoardScene<'a> {
    pub saved: &'a SavedBoard,
    pub layers: &'a Layers<'a>,
    pub fine: Option<BoardDetail<'a>>,
}

impl BoardScene<'_> {
    /// The grid with some spacing, or the finest that keeps a large board to `most` samples a side.
    fn spaced(&self, cell_m: f64, most: usize) -> Grid {
        let [first, last] = self.layers.ground().bounds();
        let cell_m = cell_m.max((last - first).max_element() / (most - 1) as f64);
        let steps = ((last - first) / cell_m).floor();
        Grid { first, cell_m, size: (steps.x as usize + 1, steps.y as usize + 1) }
    }

    /// The spacing of the heights that the layers lie over.
    fn cell_m(&self) -> f64 {
        self.fine.as_ref().map_or(self.layers.ground().cell_m(), BoardDetail::cell_m)
    }

    fn describe(&self, node: &Node) -> serde_json::Value {
        let (name, kind) = (format!("{}-{}", node.kind.name(), node.id), node.kind.name());
        json!({ "layer": "node", "name": name, "node": node.id, "kind": kind, "q": node.tile.q, "r": node.tile.r, "key": node.key })
    }
}

impl Scene for BoardScene<'_> {
    fn identity(&self) -> (&'static str, u64, &Settings) {
        ("board", self.saved.board.seed, self.saved.board.settings())
    }

    fn grid(&self) -> Grid {
        let for_layers_m = self.spaced(self.layers.ground().edge_m() / SAMPLES_AN_EDGE, 4097).cell_m;
        self.spaced(self.cell_m().min(for_layers_m), crate::raster::MAX_SIDE)
    }

    fn mesh_side(&self) -> usize {
        // A carved channel needs finer triangles than a pad's grading does.
        let cell_m = self.layers.ground().edge_m() / if self.fine.is_some() { 16.0 } else { 8.0 };
        let (width, height) = self.spaced(cell_m.min(self.cell_m()), 2049).size;
        width.max(height)
    }

    fn anchor(&self) -> Anchor {
        let ground = self.layers.ground();
        let region = &self.saved.region;
        let place = &region.place;
        if *place == Place::local(region.cell_m, region.size[1]) {
            let grid = self.grid();
            return Anchor::new(&grid, &Place::local(grid.cell_m, grid.size.1));
        }
        let cells = Anchor::new(&Grid { first: DVec2::ZERO, cell_m: region.cell_m, size: (1, 1) }, place);
        let to_region: DAffine2 = ground.window().transform(ground.settings());
        Anchor { to_world: cells.to_world * to_region, ..cells }
    }

    fn heights(&self, grid: &Grid) -> Raster<f32> {
        match &self.fine {
            Some(fine) => grid.sample(|point| fine.height_m(point) as f32),
            None => grid.sample(|point| self.layers.height_m(point) as f32),
        }
    }

    fn mask_names(&self) -> Vec<&'static str> {
        vec!["flow", "wear", "creeks", "trails", "pads", "woodland"]
    }

    fn masks(&self, grid: &Grid, erode: &mut Erode) -> Result<Masks> {
        let mut masks =
            masks::by_draining(self, &self.spaced(self.cell_m(), crate::raster::MAX_SIDE), grid, erode)?;
        masks.extend([
            ("creeks", grid.sample(|point| shade(self.layers.creek(point)))),
            ("trails", grid.sample(|point| shade(self.layers.trail(point)))),
            ("pads", grid.sample(|point| shade(self.layers.pad(point)))),
            ("woodland", grid.sample(|point| shade(self.layers.woodland(point)))),
        ]);
        Ok(masks)
    }

    fn colours(&self, samples: &Samples) -> Raster<Colour> {
        const WOODLAND: Colour = Colour::hex(0x3d6238);
        Raster::from_fn(samples.grid.size.0, samples.grid.size.1, |x, y| {
            let point = samples.grid.point(x, y);
            let wooded =
                ground_colour(samples, (x, y), None).mix(WOODLAND, 0.45 * self.layers.woodland(point) as f32);
            wooded.mix(Material::Trail.colour(), 0.8 * self.layers.pad(point) as f32)
        })
    }

    fn furnish(&self, samples: &Samples, model: &mut Model) {
        let ground = self.layers.ground();
        let draped = |point| samples.height_m(point) + LIFT_M;
        let mut water = Mesh::default();
        for creek in self.layers.creek_lines() {
            let widths_m = creek.areas_ha.iter().map(|&area_ha| creek_width_m(area_ha, ground.edge_m()));
            let surface = |point| {
                self.fine.as_ref().and_then(|fine| fine.water_m(point)).unwrap_or(f64::MIN).max(draped(point))
            };
            water.add_ribbon(creek.points.iter().copied().zip(widths_m), samples.grid.cell_m, surface);
        }
        model.add("water", water, Material::Water);
        let mut trails = Mesh::default();
        for line in self.layers.trail_lines() {
            trails.add_ribbon(line.iter().map(|&point| (point, TRAIL_WIDTH_M)), samples.grid.cell_m, draped);
        }
        model.add("trails", trails, Material::Trail);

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

    fn features(&self) -> Vec<Feature> {
        let (ground, layout) = (self.layers.ground(), &self.saved.board.layout);
        let tiles = ground.grid().playable().map(|tile| Feature {
            geometry: Geometry::Outline(tile.corners().map(|corner| ground.point(corner)).into()),
            properties: json!({ "layer": "tile", "q": tile.q, "r": tile.r, "height_m": ground.tile_height_m(tile) }),
        });
        let creeks = self.layers.creek_lines().iter().map(|creek| Feature {
            geometry: Geometry::Line(creek.points.clone()),
            properties: json!({ "layer": "creek", "area_ha": creek.areas_ha.last() }),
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
        tiles.chain(creeks).chain(trails).chain(teases).chain(nodes).collect()
    }

    fn board(&self) -> Option<&SavedBoard> {
        Some(self.saved)
    }
}
