//! A world's files: rules, `world.json` and `world.png`.

mod picture;

use std::path::Path;

pub use self::picture::{distance_text, picture, site_colour};
use super::output::{Earlier, Succession};
use super::{Format, MAX_TYPED_BYTES, Output, Saved, in_file, read_text};
use crate::error::{Result, refuse};
use crate::world::{Record, Rules, World};

/// The saved format of a world.
pub const FORMAT: Format = Format { name: "world", version: 2, max_bytes: 512 << 20 };

/// Reads and checks a rules file.
pub fn read_rules(path: &Path) -> Result<Rules> {
    let text = read_text(path, MAX_TYPED_BYTES)?;
    in_file(path, || Rules::parse(&text))
}

/// The bytes of `world.json`.
pub fn to_json(world: &World) -> Vec<u8> {
    FORMAT.to_sealed_json(world.generator, world.seed(), &world.settings, &world.record())
}

/// Reads `world.json`, or the one in a folder.
pub fn read(path: &Path) -> Result<World> {
    let saved = FORMAT.read(path)?;
    in_file(&FORMAT.locate(path), || restore(saved))
}

/// The world of a `world.json`'s text.
pub fn parse(text: &str) -> Result<World> {
    restore(FORMAT.parse(text)?)
}

/// Adds a world's two files to a result. An earlier world is set aside if it has progress that this one lacks.
pub fn add_files<'a>(output: Output<'a>, world: &'a World) -> Output<'a> {
    const FILE_NAMES: [&str; 2] = ["world.json", "world.png"];
    let succession = Succession::new(FORMAT.name, |folder, recorded| {
        Earlier::saved(folder, recorded, (FORMAT, &FILE_NAMES), |saved: &Saved<Record>| {
            !restore(saved.clone()).is_ok_and(|earlier| world.has_progress_of(&earlier))
        })
    });
    output
        .succeeding(succession)
        .saved(FORMAT, || to_json(world))
        .made(FILE_NAMES[1], || picture(world).png())
}

fn restore(saved: Saved<Record>) -> Result<World> {
    let is_sealed = saved.is_sealed();
    let mut world = World::restore(saved.seed, saved.body)?;
    if !is_sealed {
        refuse!("it has been changed since it was written: undo the edit, and give new rules by --rules");
    }
    (world.settings, world.generator) = (saved.settings, saved.generator);
    Ok(world)
}
