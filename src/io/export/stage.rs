//! A stage as a scene. Points are those of `stage.json`.

use glam::{DVec2, Vec2};
use serde_json::json;

use super::gltf::{Mesh, Model};
use super::masks::{self, Drained};
use super::samples::Samples;
use super::scene::{Anchor, Feature, Geometry, Outline, Scene, lies_in};
use crate::grid::Grid;
use crate::io::Place;
use crate::io::canvas::Colour;
use crate::layers::cover::{Cover, Covered, Layer};
use crate::layers::detail::{Erode, Relief, Water};
use crate::layers::props::{Prop, Shape};
use crate::resample::{Part, resample_window};
use crate::stage::{Obstacle, ObstacleKind, Point, Stage, WATER_LEVEL_M};
use crate::{Raster, Result, Window, fixed};

/// The beach reaches this far above the water.
const BEACH_M: f32 = 0.4;

/// A tree's height, in radii of its trunk's obstacle.
const TREE_RADII: f32 = 6.0;

pub(super) struct StageScene<'a> {
    stage: &'a Stage,
    drained: Drained,
    cover: Cover,
}

fn grid(stage: &Stage) -> Grid {
    Grid { first: DVec2::ZERO, cell_m: stage.cell_m(), size: stage.heights.size() }
}

pub(super) fn outline(stage: &Stage) -> Outline<'_> {
    let grid = grid(stage);
    Outline {
        subject: "stage",
        seed: stage.plan.seed,
        settings: &stage.settings,
        grid,
        mesh_side: grid.size.0.max(grid.size.1).min(2049),
        anchor: Anchor::new(&grid, &Place::local(grid.cell_m, grid.size.1)),
        has_nodata: false,
        masks: vec!["flow", "wear", "water", "corridor", "pens", "woodland", "rocks"],
    }
}

impl<'a> StageScene<'a> {
    pub fn new(stage: &'a Stage, erode: &mut Erode) -> Result<Self> {
        let (seed, heights_m) =
            (stage.plan.seed, stage.heights.map(|&height| fixed::to_metres(height) as f32));
        let drained = Drained::new(seed, &stage.settings, grid(stage), &heights_m, erode)?;
        Ok(Self { stage, drained, cover: Cover::of_stage(seed, &stage.settings) })
    }

    fn obstacles(&self, kind: ObstacleKind) -> impl Iterator<Item = &Obstacle> {
        self.stage.obstacles.iter().filter(move |obstacle| obstacle.kind == kind)
    }

    /// The pens and any ford, by name.
    fn landmarks(&self) -> impl Iterator<Item = (&'static str, Point)> {
        [("start", self.stage.start), ("goal", self.stage.goal)]
            .into_iter()
            .chain(self.stage.ford.map(|at| ("ford", at)))
    }
}

impl Scene for StageScene<'_> {
    fn relief(&self, to: &Grid, window: Window) -> Result<Relief> {
        let (own, heights) = (grid(self.stage), Part::whole(&self.stage.heights));
        let heights_m = resample_window(
            heights,
            &to.frame_on(&own),
            window.grown(1),
            |&it| fixed::to_metres(it),
            |it| it as f32,
        );
        let mut relief = self.drained.relief(to, window, &own, heights_m);
        relief.water = relief.heights_m.map(|&height_m| {
            let depth_m = WATER_LEVEL_M as f32 - height_m;
            let (share, strand) =
                (255 * u8::from(depth_m >= 0.0), masks::shade((1.5 + depth_m / BEACH_M).into()));
            Water {
                depth_m,
                seeming_depth_m: 2.0 * depth_m,
                share,
                standing: share,
                strand,
                ..Water::default()
            }
        });
        Ok(relief)
    }

    fn covered(&self, relief: &Relief) -> Covered {
        self.cover.under(relief, &[(Layer::Soil, self.mask("pens", relief))])
    }

    fn mask(&self, name: &str, relief: &Relief) -> Raster<u8> {
        let stage = self.stage;
        let disc = |at: Point, radius_m: f64| [(DVec2::from(at), 2.0 * radius_m); 2];
        let discs = |kind| {
            masks::of_lines(relief, self.obstacles(kind).map(|obstacle| disc(obstacle.at, obstacle.radius)))
        };
        match name {
            "water" => relief.water.map(|water| water.standing),
            "corridor" => masks::of_lines(
                relief,
                [stage.corridor.line.iter().map(|&at| (DVec2::from(at), stage.corridor.width))],
            ),
            "pens" => {
                masks::of_lines(relief, [stage.start, stage.goal].map(|at| disc(at, stage.pen_radius_m)))
            }
            "woodland" => discs(ObstacleKind::Tree),
            "rocks" => discs(ObstacleKind::Rock),
            _ => self.drained.masks.at(name, relief).expect("the outline names only these"),
        }
    }

    fn props(&self, relief: &Relief, _: &Covered) -> Vec<Prop> {
        let prop = |&Obstacle { kind, at, radius }: &Obstacle| {
            let (shape, radii) =
                if kind == ObstacleKind::Tree { (Shape::Oak, TREE_RADII) } else { (Shape::Rock, 1.0) };
            let (size, height_m) = (Vec2::splat(radii * radius as f32), self.stage.height_m(at) as f32);
            Prop { shape, point: at.into(), height_m, size, turn: 0.0, colour: [255; 3] }
        };
        self.stage
            .obstacles
            .iter()
            .filter(|it| lies_in(&relief.grid, relief.window, it.at.into()))
            .map(prop)
            .collect()
    }

    fn range_m(&self) -> [f64; 2] {
        self.drained.range_m()
    }

    fn deepest_m(&self) -> f64 {
        (WATER_LEVEL_M - self.range_m()[0]).max(1.0)
    }

    fn furnish(&self, samples: &Samples, model: &mut Model) {
        if samples.summary.min_m < WATER_LEVEL_M {
            model.add_water(&samples.grid, WATER_LEVEL_M);
        }
        let standing = |at: Point| DVec2::from(at).extend(self.stage.height_m(at));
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

    fn waters(&self) -> Result<Vec<Feature>> {
        Ok(Vec::new())
    }

    fn features(&self, _: &Samples) -> Result<Vec<Feature>> {
        let stage = self.stage;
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
        Ok([corridor].into_iter().chain(landmarks).chain(obstacles).collect())
    }
}
