//! The Quell viewer: live erosion, hex boards, stages and worlds.
//!
//! An [`App`] lays out the interface and keeps the document. Its modes have worker threads call the
//! `quell` library, and turn the results into scenes for one renderer. [`run`] puts it in a window,
//! and [`Offscreen`] in a texture.

mod app;
mod args;
mod board;
mod camera;
mod cells;
mod document;
mod files;
mod graphics;
mod region;
mod render;
mod shared;
mod shell;
mod stage;
mod tasks;
mod ui;
mod walk;
mod worker;
mod world;

use quell::Result;
use quell::io::image::{ColorType, write_png};
use quell::io::{Output, folder_of};

use self::args::Mode;
pub use self::{
    app::App,
    args::{Args, View},
    graphics::Graphics,
    shell::Offscreen,
};

/// Does what a command line asks: opens the window, or saves a screenshot.
pub fn run(args: &Args) -> Result<()> {
    args.common.start_threads()?;
    let Some(path) = &args.screenshot else { return shell::run_window(args) };
    let Some(name) = path.file_name().and_then(|name| name.to_str()).filter(|_| !path.is_dir()) else {
        quell::refuse!("{} is not a file name", path.display());
    };
    let output = Output::new(folder_of(path)).sparing(args.sources.files().chain(args.file.as_deref()));
    output.check(&[name])?;
    let mut graphics = Graphics::headless()?;
    graphics.is_hurried &= args.frame_times;
    let mut offscreen = Offscreen::new(args, &graphics)?;
    let pixels = offscreen.screenshot()?;
    let rgb: Vec<u8> = pixels.cells().iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
    output.file(name, |file| write_png(file, pixels.size(), ColorType::Rgb, &rgb)).commit()?;
    if args.frame_times {
        eprintln!("{}", offscreen.frame_times()?);
    }
    Ok(())
}
