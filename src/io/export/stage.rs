//! A stage as a scene. Points are those of `stage.json`.

use glam::DVec2;
use serde_json::json;

use super::gltf::{Mesh, Model};
use super::masks::{self, Masks};
use super::scene::{Anchor, Feature, Geometry, Grid, Samples, Scene};
use crate::io::Place;
use crate::io::canvas::Colour;
use crate::layers::detail::Erode;
use crate::stage::{Obstacle, ObstacleKind, Point, Stage, WATER_LEVEL_M};
use crate::{Raster, Result, Settings};

pub(super) struct StageScene<'a>(pub &'a Stage);

impl StageScene<'_> {
    fn obstacles(&self, kind: ObstacleKind) -> impl Iterator<Item = &Obstacle> {
        self.0.obstacles.iter().filter(move |obstacle| obstacle.kind == kind)
    }

    /// The pens and any ford, by name.
    fn landmarks(&self) -> impl Iterator<Item = (&'static str, Point)> {
        [("start", self.0.start), ("goal", self.0.goal)].into_iter().chain(self.0.ford.map(|at| ("ford", at)))
    }
}

impl Scene for StageScene<'_> {
    fn identity(&self) -> (&'static str, u64, &Settings) {
        ("stage", self.0.plan.seed, &self.0.settings)
    }

    fn grid(&self) -> Grid {
        Grid { first: DVec2::ZERO, cell_m: self.0.cell_m(), size: self.0.heights.size() }
    }

    fn anchor(&self) -> Anchor {
        Anchor::new(&self.grid(), &Place::local(self.0.cell_m(), self.0.heights.height()))
    }

    fn heights(&self, grid: &Grid) -> Raster<f32> {
        grid.heights((&self.0.heights, &self.grid()))
    }

    fn mask_names(&self) -> Vec<&'static str> {
        vec!["flow", "wear", "water", "corridor", "pens", "woodland", "rocks"]
    }

    fn masks(&self, grid: &Grid, erode: &mut Erode) -> Result<Masks> {
        let stage = self.0;
        let disc = |at: Point, radius_m: f64| [(DVec2::from(at), 2.0 * radius_m); 2];
        let discs = |kind| {
            masks::of_lines(grid, self.obstacles(kind).map(|obstacle| disc(obstacle.at, obstacle.radius)))
        };
        let lane = stage.corridor.line.iter().map(|&at| (DVec2::from(at), stage.corridor.width));
        let mut masks = masks::by_draining(self, &self.grid(), grid, erode)?;
        masks.extend([
            ("water", self.heights(grid).map(|&height| 255 * u8::from(f64::from(height) <= WATER_LEVEL_M))),
            ("corridor", masks::of_lines(grid, [lane])),
            ("pens", masks::of_lines(grid, [stage.start, stage.goal].map(|at| disc(at, stage.pen_radius_m)))),
            ("woodland", discs(ObstacleKind::Tree)),
            ("rocks", discs(ObstacleKind::Rock)),
        ]);
        Ok(masks)
    }

    fn colours(&self, samples: &Samples) -> Raster<Colour> {
        let colours = crate::io::stage::colours(self.0);
        samples.grid.sample(|point| {
            let cell = (point / self.0.cell_m()).round();
            let [red, green, blue] = *colours.clamped(cell.x as isize, cell.y as isize);
            Colour([red, green, blue, 255])
        })
    }

    fn furnish(&self, samples: &Samples, model: &mut Model) {
        if samples.summary.min_m < WATER_LEVEL_M {
            model.add_water(&samples.grid, WATER_LEVEL_M);
        }
        let standing = |at: Point| DVec2::from(at).extend(self.0.height_m(at));
        let tree = Mesh::spindle(&[(0.3, -0.5), (0.3, 1.2), (1.7, 1.2), (0.9, 3.2), (1.2, 3.2), (0.0, 6.0)]);
        let rock = Mesh::spindle(&[(0.9, -0.8), (1.0, 0.2), (0.65, 0.75), (0.0, 0.9)]);
        for (kind, mesh, rgb) in [(ObstacleKind::Tree, tree, 0x2f5d34), (ObstacleKind::Rock, rock, 0x8b8983)]
        {
            let copies = self.obstacles(kind).enumerate().map(|(index, obstacle)| {
                let extras = json!({ "name": format!("{}-{index}", kind.name()), "kind": kind.name(), "radius": obstacle.radius });
                (extras, standing(obstacle.at), [obstacle.radius; 3])
            });
            model.add_copies(kind.name(), mesh, Colour::hex(rgb), copies);
        }
        let posts = self
            .landmarks()
            .map(|(name, at)| (json!({ "name": name, "kind": name }), standing(at), [0.3, 4.0, 0.3]));
        model.add_copies("post", Mesh::spindle(&[(1.0, 0.0), (1.0, 0.9), (0.0, 1.0)]), Colour::TRAIL, posts);
    }

    fn features(&self) -> Vec<Feature> {
        let stage = self.0;
        let corridor = Feature {
            geometry: Geometry::Line(stage.corridor.line.iter().map(|&at| at.into()).collect()),
            properties: json!({ "layer": "corridor", "width": stage.corridor.width }),
        };
        let landmarks = self.landmarks().map(|(name, at)| Feature {
            geometry: Geometry::Point(at.into()),
            properties: json!({ "layer": "landmark", "kind": name, "radius": (name != "ford").then_some(stage.pen_radius_m) }),
        });
        let obstacles = stage.obstacles.iter().map(|obstacle| Feature {
            geometry: Geometry::Point(obstacle.at.into()),
            properties: json!({ "layer": "obstacle", "kind": obstacle.kind.name(), "radius": obstacle.radius }),
        });
        [corridor].into_iter().chain(landmarks).chain(obstacles).collect()
    }
}
