//! `quell regen`.

use std::path::PathBuf;

use quell::hex::Tile;
use quell::io::board::{FORMAT, SavedBoard};
use quell::io::{folder_of, is_same_file};
use quell::layout::Regeneration;
use quell::{Result, refuse};

use crate::report::{self, Report};

/// Regenerate a board's nodes and trails round the player
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("kind").required(true))]
pub struct Args {
    /// A board.json, or its folder
    #[arg(value_name = "BOARD.json")]
    board: PathBuf,
    /// The player's tile, which becomes the spawn
    #[arg(long, value_name = "Q,R", allow_hyphen_values = true)]
    at: Tile,
    /// Move every node but the crossings and the one that the player stands on
    #[arg(long, group = "kind")]
    fear: bool,
    /// Keep everything within layout.pin_radius of the player
    #[arg(long, group = "kind")]
    partial: bool,
    /// Also keep the nodes with these ids
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    keep: Vec<u32>,
    /// The folder for board.json and board.png [default: the board's own]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    report: Report,
}

pub fn run(args: Args) -> Result<()> {
    let mut saved = SavedBoard::read(&args.board)?;
    report::note_generator("the board", saved.generator);
    let kind = if args.fear { Regeneration::Fear } else { Regeneration::Partial };
    saved.board = saved.board.regenerate(args.at, kind, &args.keep)?;
    // Under another name, it would replace some other board.
    let file = FORMAT.locate(&args.board);
    if args.out.is_none() && !file.ends_with(FORMAT.file_name()) {
        refuse!("{} is not named board.json, so give --out DIR for the result", file.display());
    }
    let folder = args.out.as_deref().unwrap_or(folder_of(&file));
    let is_in_place = file.ends_with(FORMAT.file_name()) && is_same_file(folder, folder_of(&file));
    let output = report::output(folder, (!is_in_place).then_some(&file)).revising(is_in_place);
    crate::board::save(&saved, output, &args.report)
}
