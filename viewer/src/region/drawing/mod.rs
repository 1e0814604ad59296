//! Drawing features on the land, and editing them.

mod panel;
mod pointer;

use glam::DVec2;
use quell::erosion::sketch::{Clash, Feature, Landform, MOST_FEATURES};
use quell::io::Project;

use super::Frame;
use crate::app::Desk;
use crate::shared::Shared;
use crate::worker::Worker;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    /// Selects features and drags their points.
    Edit,
    Draw(Landform),
}

pub struct Drawing {
    pub tool: Option<Tool>,
    /// A brush's width, in percent of the region's longer side.
    brush_percent: f64,
    /// The points of the feature that is being drawn.
    points: Vec<DVec2>,
    /// Finished features. They wait here until the land that they lock has been eroded.
    waiting: Vec<Feature>,
    /// A feature, and one of its points.
    selected: Option<(usize, usize)>,
    /// The height at which the selected point is being dragged.
    held_m: Option<f32>,
    clashes: Worker<Shared<Project>, Vec<Clash>>,
}

impl Drawing {
    pub fn new(context: &egui::Context) -> Self {
        let clashes = Worker::spawn(context, |project: Shared<Project>, _| {
            project.request.inputs.clashes(project.request.seed, &project.request.settings)
        });
        Self {
            tool: None,
            brush_percent: 14.0,
            points: Vec::new(),
            waiting: Vec::new(),
            selected: None,
            held_m: None,
            clashes,
        }
    }

    pub fn busy(&self) -> bool {
        self.clashes.busy()
    }

    /// Puts finished features in the document, and looks for clashes. `land` is the document's finished region.
    pub fn keep_up(&mut self, desk: &mut Desk, land: Option<&Frame>) {
        if !self.waiting.is_empty()
            && (desk.document.request().keeps_shape() || land.is_some_and(|land| lock(desk, land)))
        {
            let first = desk.document.request().inputs.features.len();
            self.selected = Some((first, 0));
            edit(desk, |features| features.append(&mut self.waiting));
        }
        let features = &desk.document.request().inputs.features;
        self.selected
            .take_if(|&mut (feature, point)| features.get(feature).is_none_or(|it| point >= it.points.len()));
        self.clashes.collect();
        if self.held_m.is_none() && self.tool.is_some() {
            self.clashes.ask(desk.document.state.project.clone());
        }
    }

    /// Ends the feature that is being drawn, if it has enough points.
    fn finish(&mut self, desk: &mut Desk) {
        let Some(Tool::Draw(kind)) = self.tool else { return };
        if self.points.len() < kind.least_points() {
            return;
        }
        if desk.document.request().inputs.features.len() >= MOST_FEATURES {
            return desk
                .complain(format!("A project holds {MOST_FEATURES} features: lock the land to draw more."));
        }
        let mut feature = Feature::new(kind, std::mem::take(&mut self.points));
        let (first, last) = (feature.points[0], feature.points[feature.points.len() - 1]);
        if kind == Landform::Coast && (last - first).perp_dot(0.5 * extent_m(desk) - first) > 0.0 {
            // The sea lies to the right, and should not cover the region's middle unasked.
            feature.points.reverse();
        }
        if kind.is_stroke() {
            feature.width_m = self.brush_m(desk).round();
        } else {
            self.tool = Some(Tool::Edit);
        }
        self.waiting.push(feature);
        desk.context.request_repaint();
    }

    fn brush_m(&self, desk: &Desk) -> f64 {
        self.brush_percent / 100.0 * extent_m(desk).max_element()
    }
}

fn extent_m(desk: &Desk) -> DVec2 {
    let (width, height) = desk.document.request().size();
    DVec2::new(width as f64, height as f64) * desk.document.request().settings.region.cell_m
}

fn edit(desk: &mut Desk, change: impl FnOnce(&mut Vec<Feature>)) {
    let mut features = desk.document.request().inputs.features.clone();
    change(&mut features);
    if features != desk.document.request().inputs.features {
        desk.document.edit_request(|request| request.set_features(features));
        desk.document.state.unsaved_painting = true;
    }
}

/// Makes the finished land the starting ground. Says whether it could.
fn lock(desk: &mut Desk, land: &Frame) -> bool {
    let mut locked = desk.document.request().clone();
    let outcome = locked.lock(&land.numbers.region).map(|()| {
        desk.document.edit_request(|request| *request = locked);
        desk.document.state.unsaved_painting = true;
    });
    outcome.map_err(|cause| desk.complain(cause.to_string())).is_ok()
}
