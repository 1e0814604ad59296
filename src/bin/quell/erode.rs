//! `quell erode`.

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> quell::Result<()> {
    Err(quell::Error::Input("quell erode is not built yet".into()))
}
