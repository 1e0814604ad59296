//! `quell sweep`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use clap::builder::PossibleValuesParser;
use quell::flags::{Common, Product, Sources};
use quell::io;
use quell::pipeline::sweep::{Axis, FIGURES, Seeds, Shard, Sweep};
use serde_json::json;

use crate::report::{self, Bar, Report};

/// Make many boards over seeds and knob values, and rank them
#[derive(clap::Args)]
pub struct Args {
    /// The seeds: A..B leaves B out, A..=B takes it [default: 0..100, or the one --seed]
    #[arg(long, value_name = "A..B", conflicts_with = "seed")]
    seeds: Option<Seeds>,
    /// Vary a knob over A,B,C or A..B:STEP, ends included; repeatable
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<Axis>,
    /// Take only share I (from 0) of N of the seeds, as one job of an array
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The column to rank by, highest first
    #[arg(long, value_name = "COLUMN", default_value = FIGURES[0].name)]
    #[arg(value_parser = PossibleValuesParser::new(FIGURES.map(|figure| figure.name)))]
    rank_by: String,
    /// Boards on the contact sheet
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u8).range(1..=100))]
    best: u8,
    /// The folder for sweep.csv and sweep.png [default: out/sweep, or out/sweep/A..B for a shard]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    report: Report,
    #[command(flatten, next_help_heading = "Starting files")]
    sources: Sources,
}

pub fn run(args: Args) -> quell::Result<()> {
    args.common.start_threads()?;
    let one_seed = args.common.seed.map(|seed| seed..seed + 1);
    let mut seeds = args.seeds.map(|seeds| seeds.0).or(one_seed).unwrap_or(0..100);
    let mut out = PathBuf::from("out/sweep");
    if let Some(shard) = args.shard {
        seeds = shard.of(&seeds);
        out.push(format!("{}..{}", seeds.start, seeds.end));
    }
    let output = report::output(args.out.unwrap_or(out), &args.common.config).sparing(args.sources.files());
    io::sweep::check_output(&output)?;
    let sweep = Sweep {
        request: report::project(&args.common, &args.sources, Product::Board)?.request,
        seeds,
        axes: args.vary,
        rank_by: FIGURES
            .iter()
            .position(|figure| figure.name == args.rank_by)
            .expect("clap checked the name"),
        keep: args.best.into(),
    };
    let idle = sweep
        .idle_axes()
        .map(|(knob, reason)| format!("varying {} has no effect here, as {reason}", knob.key));
    report::note_idle(&Vec::from_iter(idle));

    let (bar, started) = (Bar::new("sweeping"), Instant::now());
    let swept = sweep.run(&mut args.common.eroder(), &|done, total| {
        bar.show(done, total);
        ControlFlow::Continue(())
    })?;
    drop(bar);
    let files = io::sweep::add_files(output, &sweep, &swept).commit()?;

    let seconds = started.elapsed().as_secs_f64();
    let refused = swept.rows.iter().filter(|row| row.figures.is_err()).count();
    let boards = swept.rows.len() - refused;
    let mut summary = format!("Boards made: {boards}, regions eroded: {}, in {seconds:.2} s", swept.regions);
    if refused > 0 {
        summary += &format!("; refused: {refused}, and the error column says why");
    }
    let outcome = json!({
        "boards": boards,
        "refused": refused,
        "regions": swept.regions,
        "best_seeds": swept.best.iter().map(|(row, _)| row.seed).collect::<Vec<_>>(),
        "seconds": seconds,
    });
    args.report.done(&outcome, &summary, &files)
}
