//! `quell stage`.

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> quell::Result<()> {
    Err(quell::Error::Input("quell stage is not built yet".into()))
}
