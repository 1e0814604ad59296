//! Corridor-first stages.

mod campaign;
mod checker;
#[cfg(feature = "cli")]
mod files;
mod ground;
mod guarantee;

use quell::Settings;
use quell::stage::{Archetype, FORD_STAGE, Plan, Stage};

/// Settings with some knobs of the `stage` section changed.
fn settings(changes: &[(&str, f64)]) -> Settings {
    let mut settings = Settings::default();
    for (name, value) in changes {
        settings.set(&format!("stage.{name}"), *value).unwrap();
    }
    settings
}

fn build(plan: Plan, changes: &[(&str, f64)]) -> Stage {
    Stage::build(&plan, &settings(changes)).unwrap()
}

fn plan(seed: u64, archetype: Archetype) -> Plan {
    Plan::campaign(seed, 0).with_archetype(archetype)
}

/// Each archetype, and then the ford.
fn every_kind(seed: u64) -> Vec<Plan> {
    Archetype::ALL
        .map(|archetype| plan(seed, archetype))
        .into_iter()
        .chain([Plan::campaign(seed, FORD_STAGE)])
        .collect()
}
