//! `quell world`.

use std::path::{Path, PathBuf};

use quell::flags::Common;
use quell::io::world::{FORMAT, distance_text};
use quell::io::{self, Output, Project};
use quell::pipeline::Request;
use quell::pipeline::site::Destination;
use quell::world::{Discovery, Rules, World, survey};
use quell::{Error, Result, refuse};
use serde_json::json;

use crate::report::{self, Report};

/// How far a new world is generated if no flag says.
const DEFAULT_FRONTIER_M: f64 = 10_000.0;

/// Start, extend or travel a world of sites, or build one site's terrain
#[derive(clap::Args)]
pub struct Args {
    /// Generate every region to this distance [default: 10000 for a new world]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    to: Option<f64>,
    /// The rules; with --resume they act beyond the frontier [default: the saved or built-in rules]
    #[arg(long, value_name = "FILE.toml")]
    rules: Option<PathBuf>,
    /// Go on from a saved world: a world.json, or its folder
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Walk out along a region to a distance, discovering its sites; repeatable
    #[arg(long, num_args = 2, value_names = ["REGION", "METRES"], allow_negative_numbers = true)]
    travel: Vec<String>,
    /// Replace the resumed world with a new one: the same rules, another seed, no progress
    #[arg(long, requires = "resume")]
    reset: bool,
    /// Build the board or stage of one site, and leave the world's files alone
    #[arg(long, num_args = 2, value_names = ["REGION", "SITE"], action = clap::ArgAction::Set,
          conflicts_with_all = ["travel", "reset"])]
    site: Option<Vec<String>>,
    /// Print how often each site appears over this many seeds, from --seed on, and write nothing
    #[arg(long, value_name = "COUNT", conflicts_with_all = ["to", "travel", "reset", "site", "out"])]
    survey: Option<u64>,
    /// Print the built-in rules, as a file to start from
    #[arg(long, exclusive = true)]
    print_rules: bool,
    /// The folder to write in [default: out/world, the resumed world's own, or out/site]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    report: Report,
}

pub fn run(args: Args) -> Result<()> {
    if args.print_rules {
        return report::print(Rules::DEFAULT_TOML);
    }
    args.common.start_threads()?;
    let rules = args.rules.as_deref().map(io::world::read_rules).transpose()?;
    let saved = args.resume.as_deref().map(io::world::read).transpose()?;
    crate::report::note_generator("the world", saved.as_ref().map(|world| world.generator));
    if let Some(count) = args.survey {
        let rules = rules.or(saved.map(|world| world.rules().clone())).unwrap_or_default();
        return print_survey(&args, &rules, count);
    }
    let mut world = open(&args, saved, rules)?;
    if let Some([region, site]) = args.site.as_deref() {
        return build_site(&args, &world, region, site);
    }
    let mut found = Vec::new();
    for [region, metres] in args.travel.as_chunks().0 {
        let not_metres = |_| {
            Error::Input(format!("--travel takes a region and then metres, such as 2500, not {metres:?}"))
        };
        found.extend(world.travel(region, metres.trim().parse().map_err(not_metres)?)?);
    }
    let files = io::world::add_files(output(&args, &world)?, &world).commit()?;
    print_outcome(&args.report, &world, &found, &files)
}

/// The world that the flags ask for, before any travel.
fn open(args: &Args, saved: Option<World>, rules: Option<Rules>) -> Result<World> {
    let is_new = saved.is_none() || args.reset;
    let mut world = match (saved, args.common.seed) {
        (None, seed) => World::new(seed.unwrap_or(0), rules.unwrap_or_default()),
        (Some(saved), Some(seed)) if seed != saved.seed() => {
            refuse!("--seed is {seed}, but the resumed world's is {}: leave --seed out", saved.seed())
        }
        (Some(saved), _) if args.reset => saved.reset_with(rules.unwrap_or_else(|| saved.rules().clone())),
        (Some(mut saved), _) => {
            rules.map_or(Ok(()), |rules| saved.revise(rules))?;
            saved
        }
    };
    world.settings = args.common.settings_over(world.settings.clone())?;
    world.extend(args.to.unwrap_or(if is_new { DEFAULT_FRONTIER_M } else { 0.0 }))?;
    Ok(world)
}

/// Where the world goes. It replaces no other world that a player has made progress in.
fn output<'a>(args: &Args, world: &World) -> Result<Output<'a>> {
    let resumed = args.resume.as_deref().map(|path| FORMAT.locate(path));
    let beside_resumed = resumed.as_deref().map(io::folder_of);
    let folder = args.out.as_deref().or(beside_resumed).unwrap_or(Path::new("out/world"));
    let target = folder.join(FORMAT.file_name());
    let is_resumed = resumed.as_deref().is_some_and(|file| io::is_same_file(file, &target));
    if !is_resumed && target.is_file() {
        let unread = |cause| {
            Error::Input(format!("{cause}; it may hold progress, so delete it or give another --out"))
        };
        if !world.has_progress_of(&io::world::read(&target).map_err(unread)?) {
            refuse!(
                "{} holds a player's progress that this world lacks: go on from it with --resume, start \
                 over with --resume and --reset, or give another --out",
                target.display()
            );
        }
    }
    Ok(report::output(folder, args.common.config.iter().chain(&args.rules))
        .revising(is_resumed && !args.reset))
}

fn print_outcome(report: &Report, world: &World, found: &[Discovery], files: &[PathBuf]) -> Result<()> {
    let sites: usize = world.regions().iter().map(|region| region.sites().len()).sum();
    let mut summary = String::new();
    let mut discoveries = Vec::new();
    for Discovery { region, site, message, unlocks } in found {
        let (name, distance_m) = (site.name(), site.distance_m);
        let unlocked =
            if unlocks.is_empty() { String::new() } else { format!(" Unlocks {}.", unlocks.join(", ")) };
        summary += &format!("{region}, {}, {name}: {message}{unlocked}\n", distance_text(distance_m));
        discoveries.push(
            json!({ "region": region, "site": name, "distance_m": distance_m, "message": message, "unlocks": unlocks }),
        );
    }
    summary += &format!("{sites} sites within {}", distance_text(world.generated_to_m()));
    let object = json!({
        "seed": world.seed(),
        "generated_to_m": world.generated_to_m(),
        "sites": sites,
        "discoveries": discoveries,
        "unlocked": world.unlocked(),
    });
    report.done(&object, &summary, files)
}

fn build_site(args: &Args, world: &World, region: &str, site: &str) -> Result<()> {
    let output = report::output(args.out.as_deref().unwrap_or(Path::new("out/site")), &args.common.config);
    let output = output.sparing(args.rules.iter().chain(&args.resume));
    // The flags are applied again, so that they win over the site's own preset.
    match Destination::of(world.region(region)?.site(site)?, &world.settings)? {
        Destination::Stage(plan, settings) => {
            crate::stage::build(&plan, &args.common.settings_over(settings)?, output, &args.report)
        }
        Destination::Board(request) => {
            let request = Request::new(request.seed, args.common.settings_over(request.settings)?);
            crate::board::build(
                &Project { request, ..Project::default() },
                &args.common,
                output,
                &args.report,
            )
        }
    }
}

fn print_survey(args: &Args, rules: &Rules, count: u64) -> Result<()> {
    let first = args.common.seed.unwrap_or(0);
    let rates = survey(rules, first..first.saturating_add(count))?;
    if args.report.json {
        return report::print_json(&json!({ "first_seed": first, "seeds": count, "sites": rates }));
    }
    let width = rates.iter().map(|rate| rate.site.chars().count()).fold(4, usize::max);
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let mut table =
        format!("{:width$}  chance  of eligible  of regions  of worlds  regions a world\n", "site");
    for rate in &rates {
        table += &format!(
            "{:width$}  {:>6}  {:>11}  {:>10}  {:>9}  {} to {}\n",
            rate.site,
            percent(rate.chance),
            rate.of_eligible.map_or("never".into(), percent),
            percent(rate.of_regions),
            percent(rate.of_worlds),
            rate.fewest,
            rate.most
        );
    }
    report::print(&table)
}
