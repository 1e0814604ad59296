//! `quell board`.

use std::path::PathBuf;

use quell::Result;
use quell::flags::{Common, Product, Sources};
use quell::io::board::{RegionFrame, SavedBoard, check_output, summary};
use quell::io::{Output, Project};
use quell::pipeline::board::Board;
use serde_json::json;

use crate::report::{self, Report};

/// Erode a region, pick its best window, and lay out a board
#[derive(clap::Args)]
pub struct Args {
    /// The folder for board.json and board.png
    #[arg(long, value_name = "DIR", default_value = "out/board")]
    out: PathBuf,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    report: Report,
    #[command(flatten, next_help_heading = "Starting files")]
    sources: Sources,
}

pub fn run(args: Args) -> Result<()> {
    args.common.start_threads()?;
    let project = report::project(&args.common, &args.sources, Product::Board)?;
    let output = report::output(&args.out, &args.common.config).sparing(args.sources.files());
    build(&project, &args.common, output, &args.report)
}

/// Erodes a project, lays out its board and saves it.
pub fn build(project: &Project, common: &Common, output: Output, report: &Report) -> Result<()> {
    check_output(&output)?;
    let request = &project.request;
    Board::check_request(request)?;
    let eroded = report::erode(&mut common.eroder(), request)?;
    if let (Some(line), false) = (crate::outcome::describe(request, &eroded).0, report.json) {
        report::note(&line);
    }
    let board = Board::from_region(&eroded.region, request.seed, &request.settings)?;
    save(&SavedBoard::new(board, RegionFrame::of(project)), output, report)
}

/// Writes a board's files, and reports its figures.
pub fn save<'a>(saved: &'a SavedBoard, output: Output<'a>, report: &Report) -> Result<()> {
    let files = saved.add_files(output)?.commit()?;
    let Board { seed, count, layout, .. } = &saved.board;
    let stats = saved.board.walks()?.stats();
    let mut summary = format!("Laid out {}", summary(&saved.board, &stats));
    if !layout.gave_way.is_empty() {
        let rules: Vec<&str> = layout.gave_way.iter().map(|rule| rule.name()).collect();
        summary += &format!("\nRules that gave way: {}", rules.join(", "));
    }
    let outcome = json!({
        "seed": seed,
        "count": count,
        "nodes": layout.nodes,
        "teases": layout.teases,
        "gave_way": layout.gave_way,
        "stats": stats,
    });
    report.done(&outcome, &summary, &files)
}
