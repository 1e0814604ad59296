//! A `--NAME-map` flag, and a `--NAME-range`, for each map of the field table.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command};

use super::parse_range;
use crate::Result;
use crate::erosion::Field;
use crate::io::Project;

/// The maps that were given.
#[derive(Clone, Debug, Default)]
pub struct Maps(Vec<Given>);

#[derive(Clone, Debug)]
struct Given {
    field: Field,
    path: PathBuf,
    /// The values of its black and white.
    range: Option<(f64, f64)>,
}

impl Maps {
    /// The `clap` ids of the flags that name files, such as `uplift-map`.
    pub fn ids() -> impl Iterator<Item = String> {
        Field::maps().map(|(_, map)| format!("{}-map", map.flag))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (Field, &Path)> {
        self.0.iter().map(|given| (given.field, given.path.as_path()))
    }

    pub(super) fn read_into(&self, project: &mut Project) -> Result<()> {
        for Given { field, path, range } in &self.0 {
            let numbers = project.read_map(path, *field, *range)?;
            project.inputs_mut().set(*field, Some(&numbers));
        }
        Ok(())
    }
}

impl clap::Args for Maps {
    fn augment_args(command: Command) -> Command {
        Field::maps().zip(Self::ids()).fold(command, |command, ((field, map), id)| {
            let file = Arg::new(&id).long(&id).value_name("FILE").value_parser(clap::value_parser!(PathBuf));
            let (black, white) = map.black_and_white;
            let range_id = format!("{}-range", map.flag);
            let range = Arg::new(&range_id)
                .long(range_id)
                .value_name("LOW:HIGH")
                .value_parser(parse_range)
                .requires(id);
            let range = range.help(format!("The values of its black and white [default: {black}:{white}]"));
            command
                .arg(file.help(format!("A map that {}", field.spec().about)))
                .args((!map.is_mask).then_some(range))
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Maps {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = Field::maps().zip(Self::ids()).filter_map(|((field, map), id)| {
            let range = || matches.get_one(&format!("{}-range", map.flag)).copied();
            let path = matches.get_one::<PathBuf>(&id)?.clone();
            Some(Given { field, path, range: if map.is_mask { None } else { range() } })
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| self.0.extend(given.0))
    }
}
