//! `quell knobs`.

use quell::flags::{Common, hide};
use quell::settings::{Kind, Knob, knobs};
use serde_json::{Map, json};

use crate::report::{self, Report};

/// Print every knob as a commented TOML file, for --config
#[derive(clap::Args)]
#[command(mut_args(hide(&["seed", "backend", "threads"])))]
pub struct Args {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    report: Report,
}

pub fn run(args: Args) -> quell::Result<()> {
    let settings = args.common.settings()?;
    if !args.report.json {
        return report::print(&settings.to_toml());
    }
    let row = |knob: &Knob| {
        let typed = |value: f64| match knob.kind {
            Kind::Whole => json!(value as i64),
            Kind::Real => json!(value),
            Kind::Switch => json!(value != 0.0),
        };
        let (value, min, max) = (typed(knob.get(&settings)), typed(knob.min), typed(knob.max));
        (
            knob.key.into(),
            json!({ "value": value, "min": min, "max": max, "unit": knob.unit, "help": knob.help() }),
        )
    };
    report::print_json(&knobs().map(row).collect::<Map<_, _>>())
}
