//! `quell erode`.

use std::path::PathBuf;
use std::time::Instant;

use quell::flags::{Common, Product, Sources};
use serde_json::json;

use crate::report::{self, Report};

/// Erode a region, generated or from a heightmap
#[derive(clap::Args)]
pub struct Args {
    /// The folder for region.json, region.png and the GeoTIFFs
    #[arg(long, value_name = "DIR", default_value = "out/region")]
    out: PathBuf,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    report: Report,
    #[command(flatten, next_help_heading = "Starting files")]
    sources: Sources,
}

pub fn run(args: Args) -> quell::Result<()> {
    args.common.start_threads()?;
    let started = Instant::now();
    let project = report::project(&args.common, &args.sources, Product::Region)?;
    let output = report::output(&args.out, &args.common.config).sparing(args.sources.files());
    project.check_output(&output)?;
    let read = started.elapsed();

    let eroded = report::erode(&mut args.common.eroder(), &project.request)?;
    let saving = Instant::now();
    let files = project.save(Some(&eroded.region), output)?;

    let (width, height) = project.size();
    let (passes, checksum) = (project.request.settings.erosion.passes, eroded.region.checksum());
    let mut summary = format!(
        "Eroded {width}x{height} cells for {passes} passes in {:.3} s on {}, checksum {checksum}",
        eroded.seconds,
        eroded.adapter.as_deref().unwrap_or("the CPU"),
    );
    let (line, ground) = crate::outcome::describe(&project.request, &eroded);
    summary.extend(line.map(|line| format!("\n{line}")));
    let outcome = json!({
        "backend": eroded.backend.name(),
        "adapter": eroded.adapter,
        "width": width,
        "height": height,
        "cell_m": eroded.region.cell_m,
        "passes": passes,
        "checksum": checksum,
        "water": ground["water"],
        "moved_m": ground["moved_m"],
        "keep_m": ground["keep_m"],
        "budget_m3": eroded.budget.map(|budget| crate::outcome::budget_m3(budget, eroded.region.cell_m)),
        "seconds": {
            "read": read.as_secs_f64(),
            "erosion": eroded.seconds,
            "write": saving.elapsed().as_secs_f64(),
            "total": started.elapsed().as_secs_f64(),
        },
    });
    args.report.done(&outcome, &summary, &files)
}
