//! Telling apart the files that Quell opens.

use std::path::Path;

use super::output::newest;
use super::{Format, board, in_file, region, stage, world};
use crate::error::{Result, refuse};

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A project, with or without its region.
    Project,
    /// A board.
    Board,
    /// A stage.
    Stage,
    /// A world.
    World,
    /// Knobs, as TOML.
    Settings,
    /// A world's rules, as TOML.
    Rules,
    /// Anything else, which may be a heightmap.
    Heightmap,
}

const SAVED: [(Kind, Format); 4] = [
    (Kind::Project, region::FORMAT),
    (Kind::Board, board::FORMAT),
    (Kind::Stage, stage::FORMAT),
    (Kind::World, world::FORMAT),
];

impl Kind {
    /// What a file holds, or the one result in a folder. That kind's reader takes the same path.
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if path.is_dir() {
            return in_file(path, || Self::of_folder(path));
        }
        match extension.as_str() {
            "json" => {
                let most = SAVED.iter().map(|(_, format)| format.max_bytes).max().unwrap_or(0);
                let text = super::read_text(path, most)?;
                // A damaged file of the usual name goes to its reader, which says what is wrong.
                let named = |format: &Format| path.ends_with(format.file_name());
                let found = SAVED.iter().find(|(_, format)| format.matches(&text));
                match found.or(SAVED.iter().find(|(_, format)| named(format))) {
                    Some(&(kind, _)) => Ok(kind),
                    None => {
                        refuse!("{}: it is not a sound region, board, stage or world file", path.display())
                    }
                }
            }
            "toml" => {
                let table = super::read_text(path, super::MAX_TYPED_BYTES)?
                    .parse::<toml::Table>()
                    .unwrap_or_default();
                let is_rules =
                    table.keys().any(|key| ["rule", "regions"].contains(&key.to_lowercase().as_str()));
                Ok(if is_rules { Self::Rules } else { Self::Settings })
            }
            _ if newest(path).exists() => Ok(Self::Heightmap),
            _ => refuse!("{}: there is no such file or folder", path.display()),
        }
    }

    fn of_folder(folder: &Path) -> Result<Self> {
        let found: Vec<_> =
            SAVED.iter().filter(|(_, format)| newest(&format.locate(folder)).is_file()).collect();
        match found[..] {
            [&(kind, _)] => Ok(kind),
            [] => refuse!("the folder holds no region.json, board.json, stage.json or world.json"),
            _ => {
                let names: Vec<_> = found.iter().map(|(_, format)| format.file_name()).collect();
                refuse!("the folder holds {}: give the path of one", names.join(" and "))
            }
        }
    }
}
