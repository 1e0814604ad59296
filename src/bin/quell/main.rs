//! The `quell` command: argument parsing and printing.

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[cfg(feature = "gpu")]
mod bench;
mod board;
#[cfg(feature = "gpu")]
mod doctor;
mod erode;
mod export;
mod inspect;
mod knobs;
mod outcome;
mod regen;
mod report;
mod stage;
mod sweep;
mod world;

/// Erodes terrain on the GPU or CPU, the same bits on both, and lays walkable boards on it
#[derive(Parser)]
#[command(name = "quell", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Erode(erode::Args),
    Board(board::Args),
    Regen(regen::Args),
    Stage(stage::Args),
    World(world::Args),
    Export(export::Args),
    Sweep(sweep::Args),
    Inspect(inspect::Args),
    #[cfg(feature = "gpu")]
    Bench(bench::Args),
    #[cfg(feature = "gpu")]
    Doctor(doctor::Args),
    Knobs(knobs::Args),
    /// Print a shell's completion script
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Erode(args) => erode::run(args),
        Command::Board(args) => board::run(args),
        Command::Regen(args) => regen::run(args),
        Command::Stage(args) => stage::run(args),
        Command::World(args) => world::run(args),
        Command::Export(args) => export::run(args),
        Command::Sweep(args) => sweep::run(args),
        Command::Inspect(args) => inspect::run(args),
        #[cfg(feature = "gpu")]
        Command::Bench(args) => bench::run(args),
        #[cfg(feature = "gpu")]
        Command::Doctor(args) => doctor::run(args),
        Command::Knobs(args) => knobs::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "quell", &mut script);
            report::print(&String::from_utf8_lossy(&script))
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report::note(&format!("error: {error}"));
            ExitCode::from(if matches!(error, quell::Error::Input(_)) { 2 } else { 1 })
        }
    }
}
