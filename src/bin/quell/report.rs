//! What the commands print: results on standard output, progress and messages on standard error.

use std::io::{ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use quell::flags::{Common, Product, Sources};
use quell::io::{Output, Project};
use quell::pipeline::{Eroded, Eroder, Progress, Request};
use quell::{Error, GENERATOR, Result};

// The `--json` flag, and the printing that it decides.
#[derive(clap::Args)]
pub struct Report {
    /// Print the outcome as one JSON object on standard output
    #[arg(long)]
    pub json: bool,
}

impl Report {
    /// Prints some text, unless standard output is kept for `--json`.
    #[cfg(feature = "gpu")]
    pub fn say(&self, text: &str) -> Result<()> {
        if self.json { Ok(()) } else { print(text) }
    }

    /// Prints `object` under `--json`, or else a summary and the files written, as messages.
    pub fn done(&self, object: &impl serde::Serialize, summary: &str, files: &[PathBuf]) -> Result<()> {
        if self.json {
            return print_json(object);
        }
        note(summary);
        const MOST_LISTED: usize = 40;
        files.iter().take(MOST_LISTED).for_each(|file| note(&format!("  {}", file.display())));
        if files.len() > MOST_LISTED {
            note(&format!("  and {} more", files.len() - MOST_LISTED));
        }
        Ok(())
    }
}

/// Writes to standard output. A reader that has stopped reading is no failure.
pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", text.trim_end()) {
        Err(source) if source.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Write { path: "standard output".into(), source })
        }
        _ => Ok(()),
    }
}

/// Writes one JSON object to standard output.
pub fn print_json(object: &impl serde::Serialize) -> Result<()> {
    print(&String::from_utf8_lossy(&quell::io::to_json(object)))
}

/// Writes a message to standard error, if anyone is listening.
pub fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", text.trim_end());
}

/// A progress bar. It shows only on a terminal and once the work proves long, and clears when dropped.
pub struct Bar {
    bar: ProgressBar,
    started: Instant,
}

impl Bar {
    /// A bar for work such as `eroding`.
    pub fn new(doing: &'static str) -> Self {
        Self { bar: ProgressBar::hidden().with_message(doing), started: Instant::now() }
    }

    /// Shows that `done` of `total` steps are done.
    pub fn show(&self, done: u64, total: u64) {
        if self.started.elapsed() < Duration::from_millis(250) {
            return;
        }
        let first = self.bar.length().is_none();
        self.bar.set_length(total);
        self.bar.set_position(done);
        if first {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
            self.bar.set_style(style.expect("the template is valid"));
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    /// Shows erosion's progress: the `watch` of [`Eroder::erode_watched`].
    pub fn watch(&self, progress: Progress) -> ControlFlow<()> {
        self.show(progress.pass.into(), progress.passes.into());
        ControlFlow::Continue(())
    }
}

/// Erodes a request behind a progress bar.
pub fn erode(eroder: &mut Eroder, request: &Request) -> Result<Eroded> {
    let bar = Bar::new("eroding");
    let eroded = eroder.erode_watched(request, &mut |progress| bar.watch(progress))?;
    drop(bar);
    if let Some(cause) = &eroded.fallback {
        note(&format!("note: the CPU took over, with the same result, as {cause}"));
    }
    Ok(eroded)
}

/// A result in a folder, which spares some inputs and says where it moves any earlier work.
pub fn output<'a>(
    folder: impl Into<PathBuf>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Output<'a> {
    Output::new(folder).sparing(inputs).on_set_aside(|to| {
        note(&format!(
            "note: the earlier files, which Quell may not be able to make again, are now in {}",
            to.display()
        ))
    })
}

/// The project that the flags ask for, to erode now. It says what in the flags cannot act on the product.
pub fn project(common: &Common, sources: &Sources, product: Product) -> Result<Project> {
    let mut project = common.project(sources)?;
    note_generator("the project", project.made_by.take());
    note_idle(&common.idle(product, &project.request, sources)?);
    let Request { seed, settings, inputs } = &project.request;
    for clash in inputs.clashes(*seed, settings)? {
        let [east, north] =
            project.place_or_local().locate(clash.point / settings.region.cell_m).map(|at| at as f32);
        let (number, kind) = (clash.feature + 1, inputs.features[clash.feature].kind.name());
        note(&format!("note: feature {number}, a {kind}, at {east}, {north}: {}", clash.message));
    }
    Ok(project)
}

/// Says which knobs and maps cannot act.
pub fn note_idle(sentences: &[String]) {
    sentences.iter().for_each(|sentence| note(&format!("note: {sentence}")));
}

/// Says that something saved is about to be worked on by another generator than made it, if it is.
pub fn note_generator(saved: &str, made_by: impl Into<Option<u32>>) {
    if let Some(other) = made_by.into().filter(|&other| other != GENERATOR) {
        note(&format!(
            "note: {saved} was made by generator {other}, and this Quell's is {GENERATOR}, so what is made now \
             may differ from what that one would make"
        ));
    }
}
