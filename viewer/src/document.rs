//! Everything that the user has decided, and its history.

use std::sync::Arc;

use quell::Settings;
use quell::erosion::Region;
use quell::io::Project;
use quell::io::board::SavedBoard;
use quell::io::import::StartingGround;
use quell::pipeline::Request;
use quell::settings::{Knob, Value};
use quell::stage::{Plan, Stage};
use quell::world::World;

use crate::shared::Shared;

/// The most steps that can be undone.
const MOST_STEPS: usize = 500;

/// The most cells of heights and maps that the history may hold.
const MOST_CELLS: usize = 1 << 27;

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub project: Shared<Project>,
    /// The region that another generator saved with the project. It is shown until a change erodes it again.
    pub saved_region: Option<Shared<Region>>,
    pub unsaved_painting: bool,
    /// A board that the project alone does not give, as it was regenerated or opened.
    pub board: Option<Shared<SavedBoard>>,
    pub board_is_opened: bool,
    /// The ids of the nodes that stay through a regeneration.
    pub pinned: Vec<u32>,
    pub plan: Plan,
    /// A stage that was opened. It is shown for as long as its plan and knobs stand.
    pub stage: Option<Shared<Stage>>,
    pub world: Shared<World>,
}

impl State {
    /// Starts again from a project.
    pub fn open(&mut self, project: Project) {
        self.plan = Plan::campaign(project.request.seed, self.plan.index);
        (self.project, self.saved_region, self.unsaved_painting) = (project.into(), None, false);
        self.forget_board();
    }

    /// Takes the region that was saved with a project, if another generator made it and it is of this one's request.
    pub fn keep_saved_region(&mut self, saved: &Project, region: Option<Region>) {
        let region =
            region.filter(|_| saved.made_by.is_some() && saved.request.erodes_like(&self.project.request));
        let made_by = saved.made_by.filter(|_| region.is_some());
        (self.project, self.saved_region) =
            (Project { made_by, ..Project::clone(&self.project) }.into(), region.map(Shared::from));
    }

    fn forget_board(&mut self) {
        (self.board, self.board_is_opened) = (None, false);
        self.pinned.clear();
    }
}

pub struct Document {
    pub state: State,
    /// Earlier states, and last of all the one that was last settled.
    past: Vec<State>,
    future: Vec<State>,
}

impl Document {
    pub fn new(state: State) -> Self {
        Self { past: vec![state.clone()], future: Vec::new(), state }
    }

    pub fn request(&self) -> &Request {
        &self.state.project.request
    }

    pub fn edit_request(&mut self, edit: impl FnOnce(&mut Request)) {
        self.edit_project(|project| edit(&mut project.request));
    }

    /// Painted maps follow a change of size. A kept board lasts for as long as its ground would.
    pub fn edit_project(&mut self, edit: impl FnOnce(&mut Project)) {
        let mut project = Project::clone(&self.state.project);
        edit(&mut project);
        if project.size() != self.state.project.size() {
            project.fit_maps();
        }
        let (before, after) = (self.request().clone(), &project.request);
        if !before.erodes_like(after) || before.settings.board != after.settings.board {
            self.state.forget_board();
        }
        if before.seed != after.seed {
            self.state.plan = Plan::campaign(after.seed, self.state.plan.index);
        }
        if !before.erodes_like(after) {
            (project.made_by, self.state.saved_region) = (None, None);
        }
        self.state.project = project.into();
    }

    /// A value that the knob does not take is ignored.
    pub fn set_knob(&mut self, knob: &Knob, value: impl Into<Value>) {
        self.edit_request(|request| _ = knob.set(&mut request.settings, value));
    }

    /// Takes all the knobs of other settings. Given heights keep their size and cell, as in the command.
    pub fn adopt(&mut self, settings: Settings) {
        self.edit_project(|project| {
            let cell_m = std::mem::replace(&mut project.request.settings, settings).region.cell_m;
            if let Some(heights) = project.request.inputs.heights.clone() {
                project.set_ground(StartingGround { heights, cell_m, place: project.place.clone() });
            }
        });
    }

    /// Makes one step of whatever has changed since the last call.
    pub fn settle(&mut self) {
        if self.past.last() == Some(&self.state) {
            return;
        }
        self.past.push(self.state.clone());
        self.future.clear();
        let mut cells = 0;
        let affordable = self.past.windows(2).rev().take(MOST_STEPS).take_while(|pair| {
            let [older, newer] = [&pair[0].project, &pair[1].project];
            let fits = cells <= MOST_CELLS;
            if !Arc::ptr_eq(&older.request.inputs, &newer.request.inputs) {
                cells += older.size().0 * older.size().1;
            }
            fits
        });
        let steps = affordable.count();
        self.past.drain(..self.past.len() - 1 - steps);
    }

    /// Notes that a project is on disk, in every step that has its maps. That is not a step itself.
    pub fn saved(&mut self, project: &Project) {
        for state in self.past.iter_mut().chain(&mut self.future).chain([&mut self.state]) {
            state.unsaved_painting &= !Arc::ptr_eq(&state.project.request.inputs, &project.request.inputs);
        }
    }

    pub fn can_undo(&self) -> bool {
        self.past.len() > 1
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) {
        self.settle();
        if self.can_undo() {
            self.future.extend(self.past.pop());
            self.state = self.past[self.past.len() - 1].clone();
        }
    }

    pub fn redo(&mut self) {
        self.settle();
        if let Some(state) = self.future.pop() {
            self.past.push(state.clone());
            self.state = state;
        }
    }
}
