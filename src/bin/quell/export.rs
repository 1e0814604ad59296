//! `quell export`.

use std::path::PathBuf;

use quell::flags::{Common, Reading, hide};
use quell::io::board::SavedBoard;
use quell::io::export::{Options, Overlay, Subject, Target, export_watched};
use quell::io::import::Hints;
use quell::io::{self, Kind, Project};
use quell::pipeline::sweep::Shard;
use quell::{Result, refuse};

use crate::report::{self, Bar, Report};

/// The flags of [`Reading`]. Few files of `--like` need one, and those ask for it by name.
const READING: &[&str] = &[
    "cell_m",
    "range",
    "cell_unit",
    "height_unit",
    "nodata",
    "raw_size",
    "south_first",
    "big_endian",
    "little_endian",
    "signed",
    "unsigned",
    "encoding",
];

const KEEPS: &str = "an export keeps its result's seed and knobs, but for a region's detail and cover knobs, which --set takes: \
    make the result again to change any other";

/// Convert a region, board or stage for an engine or a GIS tool
#[derive(clap::Args)]
#[command(mut_args(hide(&["seed", "preset", "config"])))]
#[command(mut_arg("set", |set| set.help("Set one detail or cover knob of a region, for this export alone; repeatable")))]
#[command(mut_args(hide(READING)))]
#[command(mut_arg("size", |size| size.value_name("N").help("Samples along the longer side; for png and raw, exactly N or WxH")))]
pub struct Args {
    /// A result's folder, or its region.json, board.json or stage.json
    #[arg(value_name = "DIR")]
    result: PathBuf,
    /// Who the files are for
    #[arg(long, value_name = "TARGET", value_enum, ignore_case = true)]
    to: Target,
    /// The folder for the files and import.json [default: DIR/TARGET]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Double the resolution N times, with crags, gullies, river channels and shores
    #[arg(long, value_name = "N", default_value_t = 0)]
    detail: u32,
    /// Cut the heightmap and its pictures into N by N tiles, which may pass 16384 samples in all
    #[arg(long, value_name = "N")]
    tiles: Option<usize>,
    /// Lay tiles side by side, with no shared edges, as Unreal's World Partition imports them
    #[arg(long)]
    abut: bool,
    /// Make only part I of N of the tiles, counted from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The most that a glTF's ground may stray from the samples [default: a quarter of their spacing, or less]
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    mesh_error: Option<f64>,
    /// Where the target's shape is not the ground's, cut one side instead of padding the other
    #[arg(long)]
    crop: bool,
    /// Write a GeoTIFF on the grid of this heightmap or these tiles, such as the result's input
    #[arg(long, value_name = "FILE", num_args = 1..)]
    like: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    report: Report,
}

pub fn run(args: Args) -> Result<()> {
    let common = &args.common;
    if common.seed.is_some() || common.preset.is_some() || common.config.is_some() {
        refuse!("{KEEPS}");
    }
    for (key, _) in common.set.iter().filter_map(|assignment| assignment.split_once('=')) {
        if key.trim().starts_with("era.") || !quell::settings::knob(key)?.is_for_looks() {
            refuse!("{KEEPS}");
        }
    }
    common.start_threads()?;
    let (size, rows) = match common.size.map(|(width, height)| (width as usize, height as usize)) {
        Some((width, height)) if args.to.takes_any_shape() => (Some(width), Some(height)),
        size => (size.map(|(width, height)| width.max(height)), None),
    };
    let hints = args.reading.hints();
    if args.like.is_empty() && hints != Hints::default() {
        refuse!("the flags that say how to read a heightmap are for the file of --like, so leave them out");
    }
    let like = (!args.like.is_empty()).then(|| Overlay::of(&args.like, &hints)).transpose()?;
    let options = Options {
        target: args.to,
        detail: args.detail,
        size,
        rows,
        crop: args.crop,
        like,
        tiles: args.tiles,
        abut: args.abut,
        shard: args.shard,
        mesh_error_m: args.mesh_error,
    };
    options.check()?;
    let path = &args.result;
    let folder = io::folder_of(path);
    let output = report::output(
        args.out.unwrap_or_else(|| folder.join(args.to.name())),
        [path.clone(), folder.join("height.tif")],
    );
    let output = output.sparing(&args.like);
    output.check(&[])?;

    let mut eroder = common.eroder();
    let write = |subject: Subject, eroder: &mut quell::pipeline::Eroder| {
        let bar = Bar::new("exporting");
        export_watched(subject, &options, eroder, output, &mut |done, rows| bar.show(done, rows))
    };
    let exported = match Kind::of(path)? {
        Kind::Project => {
            let (mut project, saved) = Project::open_with_region(path)?;
            common.set.iter().try_for_each(|assignment| project.request.settings.assign(assignment))?;
            let region = match saved {
                Some(region) => region.into(),
                None => {
                    report::note_generator("the project", project.made_by);
                    report::erode(&mut eroder, &project.request)?.region
                }
            };
            write(Subject::Region(&project, &region), &mut eroder)?
        }
        Kind::Board | Kind::Stage if !common.set.is_empty() => refuse!("{KEEPS}"),
        Kind::Board => write(Subject::Board(&SavedBoard::read(path)?), &mut eroder)?,
        Kind::Stage => write(Subject::Stage(&io::stage::read(path)?), &mut eroder)?,
        Kind::World => refuse!("a world has no ground: export a board or stage of one of its sites"),
        Kind::Settings | Kind::Rules | Kind::Heightmap => refuse!(
            "{} is not a result. To convert a heightmap, first run quell erode --input FILE --set erosion.passes=0",
            path.display()
        ),
    };
    args.report.done(&exported.import, &exported.summary, &exported.files)
}
