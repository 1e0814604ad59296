//! `quell regen`.

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> quell::Result<()> {
    Err(quell::Error::Input("quell regen is not built yet".into()))
}
