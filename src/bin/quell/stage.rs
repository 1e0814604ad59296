//! `quell stage`.

use std::path::PathBuf;

use quell::flags::{Common, Product};
use quell::io::{self, Output};
use quell::stage::{Archetype, Plan, Stage};
use quell::{Result, Settings, refuse};
use serde_json::json;

use crate::report::{self, Report};

/// Build a stage that a flock can always cross
#[derive(clap::Args)]
pub struct Args {
    /// Which stage of the seed's campaign, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    index: u32,
    /// Use this archetype in place of the campaign's: pass, turn, ridgeline, double-pass, maze or basin
    #[arg(long, value_name = "NAME")]
    archetype: Option<Archetype>,
    /// The bearing from the start pen to the goal, clockwise from north [default: from the seed]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    direction: Option<f64>,
    /// Draw the campaign's first COUNT stages on one sheet, campaign.png, and write nothing else
    #[arg(long, value_name = "COUNT", conflicts_with_all = ["index", "archetype", "direction"])]
    sheet: Option<u32>,
    /// The folder to write in
    #[arg(long, value_name = "DIR", default_value = "out/stage")]
    out: PathBuf,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    report: Report,
}

pub fn run(args: Args) -> Result<()> {
    args.common.start_threads()?;
    let (seed, settings) = (args.common.seed.unwrap_or(0), args.common.settings()?);
    if args.common.size.is_some() {
        refuse!(
            "--size is for regions: size a stage with --set stage.size_m=METRES and --set stage.cell=METRES"
        );
    }
    report::note_idle(&args.common.idle(Product::Stage, &args.common.request()?, &Default::default())?);
    let output = report::output(args.out, &args.common.config);
    if let Some(count) = args.sheet {
        const SHEET: &str = "campaign.png";
        output.check(&[SHEET])?;
        let files = output.bytes(SHEET, io::stage::contact_sheet(seed, &settings, count)?.png()).commit()?;
        let titles: Vec<_> = (0..count).map(|index| Plan::campaign(seed, index).title()).collect();
        return args.report.done(
            &json!({ "seed": seed, "stages": titles }),
            &format!("{count} stages"),
            &files,
        );
    }
    let mut plan = Plan::campaign(seed, args.index);
    plan = args.archetype.map_or(plan, |archetype| plan.with_archetype(archetype));
    plan.direction_deg = args.direction.unwrap_or(plan.direction_deg);
    build(&plan, &settings, output, &args.report)
}

/// Builds a stage, writes its files and reports.
pub fn build(plan: &Plan, settings: &Settings, output: Output, report: &Report) -> Result<()> {
    io::stage::check_output(&output)?;
    let stage = Stage::build(plan, settings)?;
    let files = io::stage::add_files(output, &stage).commit()?;
    let (length_m, obstacles) = (stage.corridor.length_m(), stage.obstacles.len());
    let object = json!({
        "seed": plan.seed,
        "index": plan.index,
        "archetype": plan.archetype,
        "ford": stage.ford,
        "corridor_m": length_m,
        "obstacles": obstacles,
    });
    let summary = format!(
        "stage {}: {}, {length_m:.0} m from pen to pen, {obstacles} obstacles",
        plan.index,
        plan.title()
    );
    report.done(&object, &summary, &files)
}
