//! Detail round the camera: a quadtree of tiles, which a thread makes as they are needed, coarse ones first.

mod choice;
mod grass;
mod tile;

use glam::{IVec2, Vec3Swizzles};
use quell::Result;
use quell::io::Project;
use quell::layers::cover::Cover;
use quell::layers::detail::Detail;
use rayon::prelude::*;

use super::{Frame, Numbers};
use crate::render::{CloseUp, MOST_TILES, Prop, Shot, TILE_CELLS, TileId, Tiles};
use crate::shared::Shared;
use crate::worker::{Hatch, Worker};

/// The coarsest tiles are thinned to this many doublings below the region's own cells, at most.
const MOST_THINNINGS: i32 = 3;

/// What tiles are of.
#[derive(Clone, PartialEq)]
struct Subject {
    project: Shared<Project>,
    numbers: Shared<Numbers>,
    /// The coarsest level, and the finest.
    levels: [i32; 2],
}

#[derive(Clone, PartialEq)]
struct Want {
    subject: Subject,
    needed: Vec<TileId>,
    /// Where a walker stands, if there is one.
    square: Option<IVec2>,
}

struct Made {
    numbers: Shared<Numbers>,
    tiles: Shared<Tiles>,
    grass: Shared<Vec<Prop>>,
}

/// The thread's own state.
struct Maker {
    subject: Subject,
    detail: Detail,
    cover: Cover,
    tiles: Tiles,
    grass: Shared<Vec<Prop>>,
}

impl Maker {
    fn new(subject: Subject) -> Result<Self> {
        let (request, region) = (&subject.project.request, &subject.numbers.region);
        Ok(Self {
            detail: Detail::new(request.seed, &request.settings, &request.inputs, region)?,
            cover: Cover::new(request.seed, &request.settings),
            tiles: Tiles { region_cell_m: region.cell_m as f32, levels: subject.levels, ..Tiles::default() },
            grass: Shared::default(),
            subject,
        })
    }

    fn made(&self) -> Made {
        Made {
            numbers: self.subject.numbers.clone(),
            tiles: self.tiles.clone().into(),
            grass: self.grass.clone(),
        }
    }

    fn make(&mut self, needed: &[TileId], square: Option<IVec2>, hatch: &Hatch<Want, Made>) -> Result<Made> {
        let missing = Vec::from_iter(needed.iter().copied().filter(|id| !self.tiles.by_id.contains_key(id)));
        for batch in missing.chunks(3 * rayon::current_num_threads()) {
            let made: Result<Vec<_>> =
                batch.par_iter().map(|&id| tile::make(&self.detail, &self.cover, id)).collect();
            self.tiles.by_id.extend(batch.iter().copied().zip(made?.into_iter().map(Shared::from)));
            // Tiles that have gone out of sight stay while there is room, in case the camera turns back.
            let mut spare =
                Vec::from_iter(self.tiles.by_id.keys().copied().filter(|id| !needed.contains(id)));
            spare.sort_by_key(|id| std::cmp::Reverse((id.level, id.place.to_array())));
            for id in &spare[..self.tiles.by_id.len().saturating_sub(MOST_TILES)] {
                self.tiles.by_id.remove(id);
            }
            hatch.show(self.made());
            hatch.still_wanted()?;
        }
        self.grass = square.map(|square| grass::tufts(&self.tiles, square)).unwrap_or_default().into();
        Ok(self.made())
    }
}

pub struct CloseUps(Worker<Want, Made>);

impl CloseUps {
    pub fn new(context: &egui::Context) -> Self {
        let mut last: Option<Maker> = None;
        Self(Worker::spawn(context, move |Want { subject, needed, square }, hatch| {
            let kept = last.take().filter(|maker| maker.subject == subject);
            last.insert(kept.map_or_else(|| Maker::new(subject), Ok)?).make(&needed, square, hatch)
        }))
    }

    pub fn collect(&mut self) {
        self.0.collect();
    }

    pub fn busy(&self) -> bool {
        self.0.busy()
    }

    pub fn failure(&self) -> Option<&String> {
        self.0.failure.as_ref()
    }

    /// The tiles that there are of a frame.
    pub fn of(&self, frame: &Frame) -> Option<Shared<Tiles>> {
        self.0.latest.as_ref().filter(|made| made.numbers == frame.numbers).map(|made| made.tiles.clone())
    }

    /// Puts the tiles that there are into a shot of a finished frame, and unless `waits`, asks for those that it needs.
    pub fn add_to(&mut self, shot: &mut Shot, frame: &Frame, finest: u32, waits: bool) {
        let (numbers, (width, height)) = (&frame.numbers, frame.numbers.region.heights.size());
        let coarsest = -((width.max(height) / TILE_CELLS).max(1).ilog2() as i32).min(MOST_THINNINGS);
        let subject = Subject {
            project: frame.project.clone(),
            numbers: numbers.clone(),
            levels: [coarsest, finest as i32],
        };
        if !waits {
            let needed = choice::needed(numbers, subject.levels, &shot.pose, shot.size[1]);
            self.0.ask(Want {
                subject,
                needed,
                square: shot.pose.on_foot.then(|| grass::square(shot.pose.eye.xz())),
            });
        }
        if let Some(tiles) = self.of(frame) {
            let mut ids = Vec::from_iter(tiles.by_id.iter().filter(|(_, tile)| !tile.props.is_empty()));
            ids.sort_by_key(|(id, _)| (id.level, id.place.to_array()));
            shot.scene.props.extend(ids.into_iter().map(|(_, tile)| tile.props.clone()));
            shot.scene.props.extend(self.0.latest.iter().map(|made| made.grass.clone()));
            shot.scene.close_up =
                Some(CloseUp { tiles, clearance_m: choice::clearance_m(numbers, &shot.pose) });
        }
    }
}
