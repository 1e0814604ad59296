//! The board: its views, the player who stands on it, and regeneration.

mod landmarks;
mod laying;
mod marks;
mod outline;
mod overlay;
mod panel;
mod scenery;
mod views;
mod walk;

use std::collections::BTreeSet;

use quell::hex::Tile;
use quell::layout::{Kind, Pass, Travel};

pub use self::laying::Laid;
pub use self::outline::{in_region, mark_in_region};
use self::{laying::Layer, overlay::Overlay, scenery::Scenery};
use crate::View;
use crate::app::Desk;
use crate::region::RegionMode;
use crate::render::Prop;
use crate::shared::Shared;
use crate::ui::viewport::Viewport;
use crate::walk::Walker;
use crate::worker::Worker;

pub struct BoardMode {
    layouts: Worker<laying::Want, Shared<Laid>>,
    sceneries: Worker<scenery::Want, Scenery>,
    overlays: Worker<overlay::Want, Overlay>,
    /// The landmarks of the nodes that are shown.
    landmarks: Shared<Vec<Prop>>,
    viewport: Viewport,
    walker: Walker,
    /// The ids of the nodes that the player has seen, and the tile that was last looked from.
    found: (BTreeSet<u32>, Option<Tile>),
    only_found: bool,
    passes: usize,
    travel: Travel,
    trees: bool,
    fast_forward: f32,
}

impl BoardMode {
    pub fn new(desk: &Desk) -> Self {
        let (mut layer, mut builder) = (Layer::default(), scenery::Builder::new(&desk.graphics));
        let graphics = desk.graphics.clone();
        Self {
            layouts: Worker::spawn(&desk.context, move |want, _| layer.make(want)),
            sceneries: Worker::spawn(&desk.context, move |want, hatch| builder.make(want, hatch)),
            overlays: Worker::spawn(&desk.context, move |want, _| Overlay::new(&graphics, want)),
            landmarks: Shared::default(),
            viewport: Viewport::new(0.82, 2.0),
            walker: Walker::default(),
            found: Default::default(),
            only_found: false,
            passes: Pass::ALL.len(),
            travel: Travel::Trail,
            trees: true,
            fast_forward: 15.0,
        }
    }

    /// The last board that was laid, which may be of earlier settings.
    pub fn laid(&self) -> Option<&Shared<Laid>> {
        self.layouts.latest.as_ref()
    }

    /// The board of the document as it is now.
    pub fn current(&self, desk: &Desk) -> Option<&Shared<Laid>> {
        let state = &desk.document.state;
        self.laid().filter(|laid| laid.want.project == state.project && laid.want.kept == state.board)
    }

    pub fn busy(&self) -> bool {
        self.layouts.busy() || self.sceneries.busy() || self.overlays.busy()
    }

    pub fn failure(&self) -> Option<&String> {
        [&self.layouts.failure, &self.sceneries.failure, &self.overlays.failure]
            .into_iter()
            .find_map(Option::as_ref)
    }

    /// Takes in what the threads have made.
    pub fn collect(&mut self) {
        let before = self.laid().cloned();
        if self.layouts.collect() {
            self.arrive(before.as_deref());
        }
        if (self.sceneries.collect() | self.overlays.collect())
            && let (Some(scenery), Some(overlay)) = (&self.sceneries.latest, &self.overlays.latest)
        {
            let shown = scenery
                .landmarks
                .props
                .iter()
                .filter(|(id, _)| overlay.nodes.iter().any(|node| node.id == *id));
            self.landmarks = shown.map(|(_, prop)| *prop).collect::<Vec<_>>().into();
        }
    }

    /// Lays a board on the latest finished region.
    pub fn lay(&mut self, desk: &Desk, region: &RegionMode) {
        let state = &desk.document.state;
        if state.board_is_opened {
            self.layouts.ask(laying::Want {
                project: state.project.clone(),
                region: None,
                kept: state.board.clone(),
            });
        } else if let Some(frame) = region.finished() {
            // While a slider is dragged the region lags behind it, and the board follows the region.
            let current = frame.project.request.erodes_like(&state.project.request);
            let (project, kept) = if current {
                (state.project.clone(), state.board.clone())
            } else {
                (frame.project.clone(), None)
            };
            self.layouts.ask(laying::Want { project, region: Some(frame.numbers.clone()), kept });
        }
    }

    /// Puts the player on a new board's spawn, unless they already stand there.
    fn arrive(&mut self, before: Option<&Laid>) {
        let Some(laid) = self.laid().cloned() else { return };
        if before.is_some_and(|before| {
            before.layout == laid.layout && before.ground.window() == laid.ground.window()
        }) {
            return;
        }
        self.found = Default::default();
        let Some(spawn) = laid.layout.nodes_of(Kind::Spawn).next() else { return };
        if before.is_none() || self.player(&laid) != spawn.tile {
            self.walker = Walker::default();
            self.walker.stand_on(&laid, spawn.tile);
        }
    }

    fn player(&self, laid: &Laid) -> Tile {
        laid.ground.tile_at(self.walker.at.as_dvec2())
    }

    /// Asks for what the view draws.
    pub fn dress(&mut self, desk: &Desk, region: &RegionMode) {
        let Some(laid) = self.laid().cloned().filter(|_| desk.view.mode() == crate::Mode::Board) else {
            return;
        };
        let player = self.player(&laid);
        if self.found.1.replace(player) != Some(player) {
            let seen = laid.layout.visible_nodes(&laid.ground, laid.ground.centre(player));
            self.found.0.extend(seen.iter().chain(laid.layout.nodes_of(Kind::Spawn)).map(|node| node.id));
        }
        let walking = desk.view == View::Walk;
        if walking || desk.view == View::Board {
            let gpu = region.finished().and_then(|frame| frame.gpu.clone());
            self.sceneries.ask(scenery::Want { laid: laid.clone(), detail: desk.detail(), gpu });
        }
        self.overlays.ask(overlay::Want {
            view: desk.view,
            from: matches!(desk.view, View::Minutes | View::Sight).then_some(player),
            travel: self.travel,
            passes: if walking { Pass::ALL.len() } else { self.passes },
            found: (self.only_found && !walking).then(|| self.found.0.iter().copied().collect()),
            false_colour: desk.look.false_colour(),
            laid,
        });
    }
}
