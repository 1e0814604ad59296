//! The erosion kernels: compiled when they are first needed, and again whenever `--shaders` sees a save.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use notify::Watcher;
use quell::erosion::gpu::Gpu;
use quell::{Error, Result};

use crate::graphics::Graphics;
use crate::shared::Shared;
use crate::worker::Worker;

/// The kernels to use, and why the folder's did not replace them.
type Compiled = (Shared<Gpu>, Option<String>);

pub struct Kernels {
    compiler: Worker<u32, Compiled>,
    saves: Arc<AtomicU32>,
    _watcher: Option<notify::RecommendedWatcher>,
}

impl Kernels {
    pub fn new(graphics: &Graphics, context: &egui::Context, folder: Option<PathBuf>) -> Result<Self> {
        let saves = Arc::<AtomicU32>::default();
        let watcher =
            folder.as_deref().map(|folder| watch(folder, saves.clone(), context.clone())).transpose()?;
        let (graphics, mut good) = (graphics.clone(), None::<Shared<Gpu>>);
        let compiler = Worker::spawn(context, move |_, _| {
            let old = match good.clone() {
                Some(gpu) => gpu,
                None => Gpu::on_device(graphics.device.clone(), graphics.queue.clone())?.into(),
            };
            let compiled = match folder.as_deref().map(|folder| old.with_shaders(folder)) {
                Some(Ok(new)) => (new.into(), None),
                Some(Err(error)) => (old, Some(error.to_string())),
                None => (old, None),
            };
            good = Some(compiled.0.clone());
            Ok(compiled)
        });
        Ok(Self { compiler, saves, _watcher: watcher })
    }

    /// The kernels, once they are compiled. The first call starts on that.
    pub fn get(&mut self) -> Option<Shared<Gpu>> {
        self.compiler.ask(self.saves.load(Ordering::Relaxed));
        self.compiler.latest.as_ref().map(|(gpu, _)| gpu.clone())
    }

    pub fn collect(&mut self) {
        self.compiler.collect();
    }

    pub fn busy(&self) -> bool {
        self.compiler.busy()
    }

    /// Why the adapter cannot run the kernels.
    pub fn unusable(&self) -> Option<&str> {
        self.compiler.failure.as_deref()
    }

    /// What is wrong with the kernels in the watched folder.
    pub fn compile_error(&self) -> Option<&str> {
        self.compiler.latest.as_ref()?.1.as_deref()
    }
}

fn watch(folder: &Path, saves: Arc<AtomicU32>, context: egui::Context) -> Result<notify::RecommendedWatcher> {
    let on_event = move |event: notify::Result<notify::Event>| {
        let is_kernel = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "wgsl");
        if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(is_kernel)) {
            saves.fetch_add(1, Ordering::Relaxed);
            context.request_repaint();
        }
    };
    let watching = notify::recommended_watcher(on_event)
        .and_then(|mut watcher| watcher.watch(folder, notify::RecursiveMode::NonRecursive).map(|()| watcher));
    watching.map_err(|cause| Error::Input(format!("cannot watch --shaders {}: {cause}", folder.display())))
}
