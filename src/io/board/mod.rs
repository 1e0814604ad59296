//! `board.json`, which holds the ground too, so that nothing erodes again; and `board.png`.

mod picture;

use std::path::Path;
use std::sync::Arc;

use glam::DVec2;
use serde::{Deserialize, Serialize};

pub use picture::{keys, map, picture, summary};

use super::output::{Earlier, Succession};
use super::{Format, Output, Place, Project, Saved, in_file, packed};
use crate::Raster;
use crate::error::{Result, refuse};
use crate::ground::{Creek, Ground, Window};
use crate::hex::{Side, Tile};
use crate::layout::{Layout, Node, Pass, Rule, Stats, Tease, Trail};
use crate::pipeline::board::Board;

/// The format of `board.json`.
pub const FORMAT: Format = Format { name: "board", version: 2, max_bytes: 64 << 20 };

/// The files of a board.
const FILE_NAMES: [&str; 2] = ["board.json", "board.png"];

/// Refuses a folder that a board could not be saved in. Call it before long work.
pub fn check_output(output: &Output) -> Result<()> {
    output.check_as(&succession(), &FILE_NAMES)
}

/// An earlier board is irreplaceable once it has been regenerated, as nothing records where the player stood.
fn succession() -> Succession<'static> {
    #[derive(Deserialize)]
    struct Count {
        count: u32,
    }
    Succession::new(FORMAT.name, |folder, recorded| {
        Earlier::saved(folder, recorded, (FORMAT, &FILE_NAMES), |saved: &Saved<Count>| saved.body.count > 0)
    })
}

/// The region that a board was cut from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionFrame {
    /// The side of one of its cells.
    pub cell_m: f64,
    /// Its columns and rows.
    pub size: [usize; 2],
    /// Where it lies: on Earth, or else on a plane of its own.
    pub place: Place,
}

impl RegionFrame {
    /// The frame of a project's region.
    pub fn of(project: &Project) -> Self {
        let cell_m = project.request.settings.region.cell_m;
        Self { cell_m, size: project.size().into(), place: project.place_or_local() }
    }
}

/// A board as it is saved.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedBoard {
    /// The board.
    pub board: Board,
    /// The region that it was cut from.
    pub region: RegionFrame,
    /// The [`GENERATOR`](crate::GENERATOR) that made its ground.
    pub generator: u32,
}

#[derive(Serialize, Deserialize)]
struct Body {
    edge_m: f64,
    count: u32,
    stats: Stats,
    gave_way: Vec<Rule>,
    nodes: Vec<Node>,
    teases: Vec<Tease>,
    trails: Vec<Side>,
    /// Runs of `trails`: the pass that laid each, and its number of sides.
    trail_passes: Vec<(Pass, u32)>,
    creeks: Vec<Creek>,
    tiles: Vec<TileRow>,
    window: Window,
    region: RegionFrame,
    #[serde(with = "packed")]
    ground: Raster<i32>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct TileRow {
    tile: Tile,
    height_m: f64,
    playable: bool,
}

fn tile_rows(ground: &Ground) -> Vec<TileRow> {
    let grid = ground.grid();
    let row = |tile| TileRow { tile, height_m: ground.tile_height_m(tile), playable: grid.is_playable(tile) };
    grid.tiles().map(row).collect()
}

impl SavedBoard {
    /// A board that was just made.
    pub fn new(board: Board, region: RegionFrame) -> Self {
        Self { board, region, generator: crate::GENERATOR }
    }

    /// Reads a `board.json`, or the one in a folder.
    pub fn read(path: &Path) -> Result<Self> {
        let saved = FORMAT.read(path)?;
        in_file(&FORMAT.locate(path), || Self::check(saved))
    }

    /// Reads the text of a `board.json`. It refuses one whose parts disagree, or that would strand a player.
    pub fn parse(text: &str) -> Result<Self> {
        Self::check(FORMAT.parse(text)?)
    }

    fn check(saved: Saved<Body>) -> Result<Self> {
        let is_sealed = saved.is_sealed();
        let Saved { generator, seed, settings, body, .. } = saved;
        if body.edge_m != settings.board.edge_m {
            refuse!("edge_m is {}, but board.edge_m is {}", body.edge_m, settings.board.edge_m);
        }
        body.region.place.check()?;
        crate::settings::knob("region.cell_m")?.set(&mut settings.clone(), body.region.cell_m)?;
        let region_m = body.region.size.map(|cells| cells as f64 * body.region.cell_m);
        if !(0..2).all(|axis| (0.0..=region_m[axis]).contains(&body.window.centre_m[axis])) {
            refuse!("the window lies outside its region");
        }
        let ground = Ground::new(&settings, body.window, body.ground, body.creeks)?;
        if body.tiles != tile_rows(&ground) {
            refuse!("the tiles do not match the ground raster and the board's size");
        }
        // Where a trail is missing, the layout's own check says more than the count of passes would.
        let runs = body.trail_passes.iter().flat_map(|&(pass, sides)| (0..sides).map(move |_| pass));
        let passes = runs.chain(std::iter::repeat(Pass::Pinned));
        let trails = body.trails.iter().zip(passes).map(|(&side, pass)| Trail { side, pass }).collect();
        let layout = Layout { nodes: body.nodes, trails, teases: body.teases, gave_way: body.gave_way };
        let board = Board { seed, count: body.count, ground: Arc::new(ground), layout };
        let walks = board.walks()?;
        if body.trail_passes != trail_passes(&board.layout) || body.stats != walks.stats() {
            refuse!("trail_passes and stats do not match the nodes and trails");
        }
        walks.check_claims(&board.layout)?;
        if !is_sealed {
            refuse!("it has been changed since it was written: make the board again with `quell board`");
        }
        Ok(Self { board, region: body.region, generator })
    }

    /// The bytes of `board.json`.
    pub fn to_json(&self) -> Result<Vec<u8>> {
        let Board { seed, count, ground, layout } = &self.board;
        let body = Body {
            edge_m: ground.edge_m(),
            count: *count,
            stats: self.board.walks()?.stats(),
            gave_way: layout.gave_way.clone(),
            nodes: layout.nodes.clone(),
            teases: layout.teases.clone(),
            trails: layout.trails.iter().map(|trail| trail.side).collect(),
            trail_passes: trail_passes(layout),
            creeks: ground.creeks().all().to_vec(),
            tiles: tile_rows(ground),
            window: ground.window(),
            region: self.region.clone(),
            ground: ground.heights().clone(),
        };
        Ok(FORMAT.to_sealed_json(self.generator, *seed, ground.settings(), &body))
    }

    /// Adds `board.json` and `board.png` to a result.
    pub fn add_files<'a>(&'a self, output: Output<'a>) -> Result<Output<'a>> {
        let json = self.to_json()?;
        let stats = self.board.walks()?.stats();
        let output = output.succeeding(succession()).saved(FORMAT, || json);
        Ok(output.made(FILE_NAMES[1], move || picture(&self.board, &stats).png()))
    }

    /// A point of the board in the region's coordinate system: east, north.
    pub fn locate(&self, point: DVec2) -> [f64; 2] {
        self.region.place.locate(self.board.ground.to_region_m(point) / self.region.cell_m + 0.5)
    }
}

fn trail_passes(layout: &Layout) -> Vec<(Pass, u32)> {
    layout.trails.chunk_by(|a, b| a.pass == b.pass).map(|run| (run[0].pass, run.len() as u32)).collect()
}
