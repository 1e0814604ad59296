//! The `quell-viewer` command.

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let Err(error) = quell_viewer::run(&quell_viewer::Args::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::from(if matches!(error, quell::Error::Input(_)) { 2 } else { 1 })
}
