//! The stages of a pass: its processes, and the three parts of drainage among them.

use super::process::{BEFORE_DRAINAGE, SCHEDULE};

const DRAINAGE: [&str; 3] = ["flood", "route", "accumulate"];

/// How many stages a pass has, those that are off included.
pub const STAGES: usize = SCHEDULE.len() + DRAINAGE.len();

/// The places of drainage's stages in [`STAGE_NAMES`].
pub(super) const FLOOD: usize = BEFORE_DRAINAGE;
pub(super) const ROUTE: usize = FLOOD + 1;
pub(super) const ACCUMULATE: usize = FLOOD + 2;

/// The name of each stage of a pass, in order.
pub const STAGE_NAMES: [&str; STAGES] = {
    let (mut names, mut stage) = ([""; STAGES], 0);
    while stage < STAGES {
        names[stage] = match stage {
            ..FLOOD => SCHEDULE[stage].name,
            FLOOD..=ACCUMULATE => DRAINAGE[stage - FLOOD],
            _ => SCHEDULE[stage - DRAINAGE.len()].name,
        };
        stage += 1;
    }
    names
};

/// The stage of the process at a place in the schedule.
pub(super) fn of_process(process: usize) -> usize {
    if process < BEFORE_DRAINAGE { process } else { process + DRAINAGE.len() }
}
