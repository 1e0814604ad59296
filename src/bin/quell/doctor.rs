//! `quell doctor`.

use std::time::Instant;

use quell::erosion::gpu::{Gpu, NO_ADAPTER, adapters};
use quell::flags::{Common, hide};
use quell::{Error, Result};
use serde_json::json;

use crate::report::{self, Report};

/// List the adapters, and check each against the CPU
#[derive(clap::Args)]
#[command(mut_args = hide(&["preset", "config", "set", "size", "backend"]))]
pub struct Args {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    report: Report,
}

pub fn run(args: Args) -> Result<()> {
    args.common.start_threads()?;
    let threads = rayon::current_num_threads();
    // A driver may compile for a long time, so each line is printed as soon as it is known.
    args.report.say(&format!("CPU: {threads} threads"))?;
    let (mut checks, mut failures) = (Vec::new(), 0);
    for adapter in adapters() {
        let info = adapter.get_info();
        let (backend, driver) = (info.backend.to_string(), format!("{} {}", info.driver, info.driver_info));
        args.report.say(&format!("{} ({backend}, {})", info.name, driver.trim()))?;
        let software = info.device_type == wgpu::DeviceType::Cpu;
        let started = Instant::now();
        let gpu = Gpu::on_adapter(&adapter);
        let open = started.elapsed().as_secs_f64();
        let outcome = gpu.and_then(|gpu| gpu.check(args.common.seed.unwrap_or(0)));
        let check = started.elapsed().as_secs_f64() - open;
        let verdict = match &outcome {
            Ok(()) if software => {
                "gives the same bits as the CPU; it is software, so `auto` never picks it".into()
            }
            Ok(()) => "gives the same bits as the CPU".into(),
            Err(error) => format!("FAILS, so use --backend cpu: {error}"),
        };
        args.report.say(&format!(
            "  {verdict}\n  opened in {open:.1} s and checked in {check:.1} s, with any compiling"
        ))?;
        failures += usize::from(outcome.is_err());
        checks.push(json!({
            "name": info.name,
            "backend": backend,
            "driver": driver.trim(),
            "software": software,
            "agrees": outcome.is_ok(),
            "seconds": { "open": open, "check": check },
            "error": outcome.err().map(|error| error.to_string()),
        }));
    }
    if checks.is_empty() {
        args.report.say(&format!("GPU: {NO_ADAPTER}. Only the viewer needs one"))?;
    }
    if args.report.json {
        report::print_json(&json!({ "threads": threads, "adapters": checks }))?;
    }
    if failures > 0 {
        return Err(Error::Gpu(format!("{failures} of {} adapters failed the check", checks.len())));
    }
    Ok(())
}
