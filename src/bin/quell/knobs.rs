//! `quell knobs`.

use quell::flags::{Common, hide};
use quell::settings::{Kind, Knob, Value, knobs};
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
        let typed = |value: Value| serde_json::from_str(&knob.show_as_toml(&value)).unwrap_or(json!(null));
        let mut row = json!({ "value": typed(knob.get(&settings)) });
        match knob.kind {
            Kind::Choice(names) => row["choices"] = json!(names),
            _ => (row["min"], row["max"]) = (typed(knob.min.into()), typed(knob.max.into())),
        }
        (row["unit"], row["help"]) = (json!(knob.unit), json!(knob.help()));
        (knob.key.into(), row)
    };
    report::print_json(&knobs().map(row).collect::<Map<_, _>>())
}
