//! One-off work on its own thread, such as a save. Each ends in a change that the window then makes.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use quell::Result;

use crate::app::Desk;

pub type Change = Box<dyn FnOnce(&mut Desk) + Send>;

pub struct Tasks {
    context: egui::Context,
    running: Vec<(&'static str, Receiver<Result<Change>>)>,
}

impl Tasks {
    pub fn new(context: &egui::Context) -> Self {
        Self { context: context.clone(), running: Vec::new() }
    }

    /// Wakes another window from now on.
    pub fn move_to(&mut self, context: &egui::Context) {
        self.context = context.clone();
    }

    /// `doing` is shown while it runs.
    pub fn start<C: FnOnce(&mut Desk) + Send + 'static>(
        &mut self,
        doing: &'static str,
        task: impl FnOnce() -> Result<C> + Send + 'static,
    ) {
        let ((done, outcome), context) = (channel(), self.context.clone());
        self.running.push((doing, outcome));
        std::thread::spawn(move || {
            _ = done.send(task().map(|change| Box::new(change) as Change));
            context.request_repaint();
        });
    }

    pub fn doing(&self) -> Option<&'static str> {
        self.running.last().map(|(doing, _)| *doing)
    }

    /// The changes of the tasks that have ended, or why they failed.
    pub fn collect(&mut self) -> Vec<Result<Change, String>> {
        let mut ended = Vec::new();
        self.running.retain(|(doing, outcome)| {
            ended.push(match outcome.try_recv() {
                Ok(outcome) => outcome.map_err(|error| error.to_string()),
                Err(TryRecvError::Disconnected) => {
                    Err(format!("{doing} met a bug in Quell: the terminal has the details"))
                }
                Err(TryRecvError::Empty) => return true,
            });
            false
        });
        ended
    }
}
