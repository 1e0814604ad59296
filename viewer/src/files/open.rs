//! Reads any file that Quell knows into the document.

use std::path::{Path, PathBuf};

use quell::erosion::Region;
use quell::io::board::SavedBoard;
use quell::io::{self, Kind, Project};
use quell::pipeline::Request;
use quell::stage::{Plan, Stage};
use quell::world::{Rules, World};
use quell::{Result, Settings};

use super::{Dialog, Draft, Import};
use crate::app::Desk;
use crate::document::{Document, State};
use crate::world::new_world;
use crate::{Args, View};

/// A file, as read.
enum Opened {
    Project(Project, Option<Region>),
    Board(SavedBoard),
    Stage(Stage),
    World(World),
    Settings(Settings),
    Heightmap,
}

impl Opened {
    /// Files of knobs and of rules build on a state.
    fn read(path: &Path, state: &State) -> Result<Self> {
        Ok(match Kind::of(path)? {
            Kind::Project => {
                let (project, region) = open_project(path)?;
                Self::Project(project, region)
            }
            Kind::Board => Self::Board(SavedBoard::read(path)?),
            Kind::Stage => Self::Stage(io::stage::read(path)?),
            Kind::World => Self::World(io::world::read(path)?),
            Kind::Rules => Self::World(new_world(
                state.world.seed(),
                io::world::read_rules(path)?,
                state.world.settings.clone(),
            )?),
            Kind::Settings => {
                let flags = quell::flags::Common { config: Some(path.into()), ..Default::default() };
                Self::Settings(flags.settings_over(state.project.request.settings.clone())?)
            }
            Kind::Heightmap => Self::Heightmap,
        })
    }

    /// Returns the view that shows it, unless any does.
    fn apply(self, document: &mut Document) -> Option<View> {
        let generated = |seed, settings: &Settings| Project {
            request: Request::new(seed, settings.clone()),
            ..Project::default()
        };
        let state = &mut document.state;
        match self {
            Self::Project(project, region) => {
                state.open(project.clone());
                state.keep_saved_region(&project, region);
                Some(View::Region)
            }
            Self::Board(saved) => {
                state.open(generated(saved.board.seed, saved.board.settings()));
                (state.board, state.board_is_opened) = (Some(saved.into()), true);
                Some(View::Board)
            }
            Self::Stage(stage) => {
                state.open(generated(stage.plan.seed, &stage.settings));
                (state.plan, state.stage) = (stage.plan, Some(stage.into()));
                Some(View::Stage)
            }
            Self::World(world) => {
                state.world = world.into();
                Some(View::World)
            }
            Self::Settings(settings) => {
                document.adopt(settings);
                None
            }
            Self::Heightmap => None,
        }
    }
}

/// A project, with its saved region if eroding it again might give another.
fn open_project(path: &Path) -> Result<(Project, Option<Region>)> {
    let project = Project::open(path)?;
    if project.made_by.is_some() { Project::open_with_region(path) } else { Ok((project, None)) }
}

/// The document and the view that a command line asks for.
pub fn start(args: &Args) -> Result<(Document, View)> {
    let (mut common, mut sources, mut file) = (args.common.clone(), args.sources.clone(), args.file.clone());
    // These kinds have flags of their own, which the other flags then build on.
    match file.as_deref().map(Kind::of).transpose()? {
        Some(Kind::Project) => sources.project = file.take(),
        Some(Kind::Heightmap) => sources.input = Vec::from_iter(file.take()),
        Some(Kind::Settings) => common.config = file.take(),
        _ => {}
    }
    let project = common.project(&sources)?;
    let Request { seed, settings, .. } = project.request.clone();
    let mut document = Document::new(State {
        project: project.into(),
        saved_region: None,
        unsaved_painting: false,
        board: None,
        board_is_opened: false,
        pinned: Vec::new(),
        plan: Plan::campaign(seed, args.index.unwrap_or(0)),
        stage: None,
        world: new_world(seed, Rules::default(), settings)?.into(),
    });
    if let Some(path) = sources.project.as_deref().filter(|_| document.state.project.made_by.is_some()) {
        let (saved, region) = open_project(path)?;
        document.state.keep_saved_region(&saved, region);
    }
    let mut view = if args.index.is_some() { View::Stage } else { View::Region };
    if let Some(path) = file {
        view = Opened::read(&path, &document.state)?.apply(&mut document).unwrap_or(view);
        let (seed, settings) =
            (document.request().seed, common.settings_over(document.request().settings.clone())?);
        document.edit_request(|request| {
            (request.seed, request.settings) = (common.seed.unwrap_or(seed), settings)
        });
    }
    Ok((Document::new(document.state), view))
}

/// Opens a file in the background. Several are taken for the tiles of one heightmap.
pub fn open(desk: &mut Desk, paths: Vec<PathBuf>) {
    let Some(path) = paths.first().cloned() else { return };
    let state = desk.document.state.clone();
    desk.notice = None;
    desk.tasks.start("Opening", move || {
        let opened = Opened::read(&path, &state)?;
        let keeps_project = matches!(opened, Opened::World(_) | Opened::Settings(_) | Opened::Heightmap);
        let change = move |desk: &mut Desk| {
            if matches!(opened, Opened::Heightmap) {
                desk.dialog = Some(Dialog::Import(Import::new(paths)));
            } else if let Some(view) = opened.apply(&mut desk.document) {
                desk.view = view;
                let folder = io::folder_of(&path);
                desk.folders.saved[view.mode() as usize] = Some(folder.into());
                if !keeps_project {
                    let draft = Draft::at(folder, &desk.document.state.project);
                    desk.folders.draft = draft.filter(|_| view == View::Region);
                }
            }
        };
        Ok(move |desk: &mut Desk| if keeps_project { change(desk) } else { desk.replace_project(change) })
    });
}

/// Asks the system for a file to open.
pub fn browse(desk: &mut Desk) {
    let extensions = [vec!["json", "toml"], io::import::extensions()].concat();
    let picked = rfd::AsyncFileDialog::new()
        .add_filter("Quell's files and heightmaps", &extensions)
        .add_filter("All files", &["*"])
        .pick_files();
    desk.tasks.start("Choosing a file", move || {
        let picked = super::chosen(picked, "drop the file on the window")?;
        let paths = picked.into_iter().flatten().map(|file| file.path().into()).collect();
        Ok(move |desk: &mut Desk| open(desk, paths))
    });
}
