//! `quell bench`.

use std::path::PathBuf;

use quell::erosion::gpu::{Gpu, GpuRun};
use quell::erosion::{CpuRun, Model, STAGE_NAMES, check_parity};
use quell::flags::{Common, Maps, Product, Sources};
use quell::io::bench::{Adapter, Bench, Peer, Row};
use quell::pipeline::Backend;
use quell::pipeline::bench::{Timing, time_cpu, time_gpu};
use quell::{Error, Result};

use crate::report::{self, Bar, Report};

/// A software adapter would take minutes over more cells times passes than this, so it gets such a
/// job only if it is asked for by name.
const SOFTWARE_CELL_PASSES: usize = 8_000_000;

/// Time the GPU against the CPU, by size and stage, and check that they agree
#[derive(clap::Args)]
pub struct Args {
    /// The folder for bench.json and bench.svg
    #[arg(long, value_name = "DIR", default_value = "out/bench")]
    out: PathBuf,
    /// The sides of the square regions to time after the region's own size; --size or a starting file times just one
    #[arg(
        long,
        value_name = "N,..",
        value_delimiter = ',',
        default_value = "512,1024,2048,4096",
        conflicts_with_all = ["size", "project", "input"].map(String::from).into_iter().chain(Maps::ids())
    )]
    sides: Vec<u32>,
    /// Draw the times that benches/peer.py wrote beside ours
    #[arg(long, value_name = "peer.json")]
    peer: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    report: Report,
    #[command(flatten, next_help_heading = "Starting files")]
    sources: Sources,
}

pub fn run(args: Args) -> Result<()> {
    args.common.start_threads()?;
    let mut request = report::project(&args.common, &args.sources, Product::Region)?.request;
    let settings = request.settings.clone();
    let output =
        report::output(&args.out, &args.common.config).sparing(&args.peer).sparing(args.sources.files());
    quell::io::bench::check_output(&output)?;
    let mut requests = vec![request.clone()];
    let from_files = args.sources.project.is_some() || args.sources.files().next().is_some();
    let just_one = from_files || args.common.size.is_some();
    for &side in args.sides.iter().filter(|_| !just_one) {
        request.settings.set("region.width", side.into())?;
        request.settings.set("region.height", side.into())?;
        requests.push(request.clone());
    }
    let peer = args.peer.as_deref().map(Peer::read).transpose()?;
    let gpu = match args.common.backend {
        Backend::Cpu => None,
        Backend::Auto => Gpu::open().ok(),
        Backend::Gpu => Some(Gpu::open()?),
    };
    let describe = |gpu: &Gpu| {
        gpu.copy_rate().map(|copy_bytes_per_s| Adapter {
            name: gpu.name(),
            software: gpu.is_software(),
            copy_bytes_per_s,
        })
    };
    let adapter = gpu.as_ref().map(describe).transpose()?;
    let mut bench = Bench { threads: rayon::current_num_threads(), adapter, peer, rows: Vec::new() };

    args.report.say(&heading(&bench))?;
    for (done, request) in requests.iter().enumerate() {
        let bar = Bar::new("timing");
        let model = request.model()?;
        let cpu = time_cpu(&model)?;
        bar.show(2 * done as u64 + 1, 2 * requests.len() as u64);
        let insists = just_one && args.common.backend == Backend::Gpu;
        let (width, height) = model.size();
        let small = width * height * (model.passes() as usize + 20) <= SOFTWARE_CELL_PASSES;
        let gpu = gpu.as_ref().filter(|gpu| !gpu.is_software() || small || insists);
        let on_gpu = gpu.map_or(Ok(None), |gpu| time_and_compare(gpu, &model, &cpu))?;
        let row = row(&bench, &model, cpu, on_gpu);
        drop(bar);
        args.report.say(&lines(&row))?;
        bench.rows.push(row);
    }
    let files = bench.add_files(request.seed, &settings, output).commit()?;
    let compared = bench.rows.iter().filter(|row| row.gpu.is_some()).count();
    let summary =
        format!("The back ends were compared at {compared} of {} sizes, and agree.", bench.rows.len());
    args.report.done(&bench, if compared > 0 { &summary } else { "Only the CPU was timed." }, &files)
}

/// The GPU's time, or `None` for a job that is too much for the adapter.
fn time_and_compare(gpu: &Gpu, model: &Model, cpu: &Timing) -> Result<Option<Timing>> {
    let (width, height) = model.size();
    if let Err(error) = GpuRun::new(gpu, model) {
        report::note(&format!("skipping the GPU: {error}"));
        return Ok(None);
    }
    let timing = time_gpu(gpu, model)?;
    if timing.checksum != cpu.checksum {
        check_parity(&mut CpuRun::new(model)?, &mut GpuRun::new(gpu, model)?, model.passes(), 1)?;
        return Err(Error::Parity(format!(
            "the back ends differed at {width}x{height}, but not when run again"
        )));
    }
    Ok(Some(timing))
}

fn row(bench: &Bench, model: &Model, cpu: Timing, gpu: Option<Timing>) -> Row {
    let (width, height) = model.size();
    let bytes = gpu.as_ref().and_then(|gpu| gpu.counts.as_ref()).map(|counts| counts.bytes_moved as f64);
    let copy_floor_seconds =
        bytes.zip(bench.adapter.as_ref()).map(|(bytes, adapter)| bytes / adapter.copy_bytes_per_s);
    Row { width, height, passes: model.passes(), cpu, gpu, copy_floor_seconds }
}

fn heading(bench: &Bench) -> String {
    let adapter = match &bench.adapter {
        None => "no adapter in use".into(),
        Some(adapter) if adapter.software => {
            format!("{}, a software adapter: its times are not a GPU's, and large jobs skip it", adapter.name)
        }
        Some(adapter) => format!("{}, copying at {:.0} GB/s", adapter.name, adapter.copy_bytes_per_s / 1e9),
    };
    let stages = STAGE_NAMES.map(|stage| format!(" {stage:>10}")).concat();
    format!(
        "cpu: {} threads\ngpu: {adapter}\n\n{:<16}{:>10} {:>8}{stages} (ms)",
        bench.threads, "size", "ms", "ns/cell"
    )
}

fn lines(row: &Row) -> String {
    let size = format!("{}x{}", row.width, row.height);
    let line = |backend: &str, timing: &Timing| {
        let stage =
            |stage: &str| timing.stage_seconds.get(stage).map_or("-".into(), |s| format!("{:.1}", s * 1e3));
        let stages = STAGE_NAMES.map(|each| format!(" {:>10}", stage(each))).concat();
        format!(
            "{size:<12}{backend:<4}{:>10.1} {:>8.3}{stages}\n",
            timing.seconds * 1e3,
            timing.ns_per_cell_pass
        )
    };
    let mut text = line("cpu", &row.cpu);
    if let Some(gpu @ Timing { counts: Some(counts), .. }) = &row.gpu {
        text += &line("gpu", gpu);
        text += &format!(
            "{:16}{} dispatches, {} host waits, longest chain {}, {:.2} GB moved ({:.1} ms as a copy)",
            "",
            counts.dispatches,
            counts.host_waits,
            counts.longest_chain,
            counts.bytes_moved as f64 / 1e9,
            row.copy_floor_seconds.unwrap_or_default() * 1e3
        );
    }
    text
}
