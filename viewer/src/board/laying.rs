//! The layout thread's job. It keeps each step, and redoes only those that an edit reaches.

use std::sync::Arc;

use quell::Result;
use quell::ground::{Candidate, Ground, rank_windows};
use quell::io::Project;
use quell::io::board::{RegionFrame, SavedBoard};
use quell::layout::Stats;
use quell::pipeline::board::Board;

use crate::region::Numbers;
use crate::shared::Shared;

#[derive(Clone, PartialEq)]
pub struct Want {
    pub project: Shared<Project>,
    /// The finished region. An opened board needs none.
    pub region: Option<Shared<Numbers>>,
    /// A board that was opened or regenerated.
    pub kept: Option<Shared<SavedBoard>>,
}

pub struct Laid {
    /// What was asked for.
    pub want: Want,
    pub saved: SavedBoard,
    pub stats: Stats,
    /// Best first. An opened board has none.
    pub candidates: Shared<Vec<Candidate>>,
}

impl std::ops::Deref for Laid {
    type Target = Board;

    fn deref(&self) -> &Board {
        &self.saved.board
    }
}

#[derive(Default)]
pub struct Layer {
    last: Option<Shared<Laid>>,
}

impl Layer {
    pub fn make(&mut self, want: Want) -> Result<Shared<Laid>> {
        let (seed, settings) = (want.project.request.seed, &want.project.request.settings);
        let ranked_alike = |last: &&Shared<Laid>| {
            let knobs =
                quell::settings::Board { window: settings.board.window, ..last.settings().board.clone() };
            last.want.region == want.region && last.seed == seed && knobs == settings.board
        };
        let last = self.last.as_ref().filter(ranked_alike);
        let candidates = match (last, &want.region) {
            (Some(last), _) => last.candidates.clone(),
            (None, Some(numbers)) => rank_windows(&numbers.region, seed, settings)?.into(),
            (None, None) => Shared::default(),
        };
        let relaid = |ground: &Ground| Board::on_ground(Arc::new(ground.with_knobs(settings)?), seed);
        let saved = match (&want.kept, &want.region) {
            (Some(kept), _) => {
                let its = kept.board.settings();
                let as_it_is = (&its.layout, &its.woodland) == (&settings.layout, &settings.woodland);
                SavedBoard {
                    generator: kept.generator,
                    board: if as_it_is { kept.board.clone() } else { relaid(&kept.board.ground)? },
                    region: kept.region.clone(),
                }
            }
            (None, Some(numbers)) => {
                let board = match (last, candidates.get(settings.board.window as usize - 1)) {
                    (Some(last), _)
                        if last.settings().board == settings.board
                            && last.settings().stage == settings.stage =>
                    {
                        relaid(&last.ground)?
                    }
                    (_, Some(chosen)) => Board::on_ground(
                        Arc::new(Ground::sample(&numbers.region, chosen.window, settings)?),
                        seed,
                    )?,
                    // This says why there is no such window.
                    (_, None) => Board::from_region(&numbers.region, seed, settings)?,
                };
                SavedBoard::new(board, RegionFrame::of(&want.project))
            }
            (None, None) => return Err(quell::Error::Cancelled),
        };
        let stats = saved.board.walks()?.stats();
        Ok(self.last.insert(Laid { want, saved, stats, candidates }.into()).clone())
    }
}
