//! Deciding what a new result may replace, and what must first be set aside.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::ledger::Ledger;
use super::{Output, is_taken};
use crate::GENERATOR;
use crate::error::{Result, refuse};
use crate::io::{Format, Saved};

/// Finds the earlier result in a folder, given the names that the ledger records for its kind.
type Find<'a> = Box<dyn Fn(&Path, Vec<String>) -> Earlier + Send + 'a>;

/// A kind of result, and how to find the one that a new one replaces.
pub(in crate::io) struct Succession<'a> {
    pub(super) kind: &'static str,
    find: Find<'a>,
}

/// The result that a new one replaces.
#[derive(Default)]
pub(in crate::io) struct Earlier {
    /// Its files. None of them stays.
    pub files: Vec<String>,
    /// Those that users edit and then hand back to Quell. Any other edited file in the way is a refusal.
    pub editable: Vec<String>,
    /// Whether it holds work that the new result lacks, and that no command could make again.
    pub is_irreplaceable: bool,
}

/// What becomes of a folder's files.
pub(super) struct Plan {
    /// The files that go.
    pub leaving: BTreeSet<String>,
    /// Whether they are set aside, and not deleted.
    pub sets_aside: bool,
}

impl Earlier {
    /// A result with a saved format, whose file is the first of `names`. `is_work` is asked if it can be read.
    pub fn saved<T: DeserializeOwned>(
        folder: &Path,
        recorded: Vec<String>,
        (format, names): (Format, &[&str]),
        is_work: impl FnOnce(&Saved<T>) -> bool,
    ) -> Self {
        let editable = vec![format.file_name()];
        let Ok(saved) = format.read::<T>(folder) else {
            return Self { is_irreplaceable: recorded.contains(&editable[0]), files: recorded, editable };
        };
        let is_irreplaceable = is_work(&saved) || saved.generator != GENERATOR;
        Self {
            files: names.iter().map(|&name| name.into()).chain(recorded).collect(),
            editable,
            is_irreplaceable,
        }
    }
}

impl<'a> Succession<'a> {
    pub fn new(kind: &'static str, find: impl Fn(&Path, Vec<String>) -> Earlier + Send + 'a) -> Self {
        Self { kind, find: Box::new(find) }
    }

    /// Refuses if any of the new `names` is taken by a file that may not go.
    pub(super) fn plan(&self, output: &Output, ledger: &Ledger, names: &[&str]) -> Result<Plan> {
        let (folder, checksums) = (output.folder(), &output.checksums);
        let recorded = ledger.0.iter().filter(|(_, entry)| entry.of == self.kind);
        let earlier = (self.find)(folder, recorded.map(|(name, _)| name.clone()).collect());
        // The earlier result's names were read from files, and so could lead anywhere.
        let is_here =
            |name: &&str| Path::new(name).file_name() == Some(name.as_ref()) && is_taken(&folder.join(name));
        let touched = earlier.files.iter().map(String::as_str).chain(names.iter().copied());
        let touched = Vec::from_iter(BTreeSet::from_iter(touched.filter(is_here)));
        let vouched: Vec<bool> =
            touched.par_iter().map(|name| ledger.vouches_for(folder, name, checksums)).collect();

        let mut plan =
            Plan { leaving: BTreeSet::new(), sets_aside: earlier.is_irreplaceable && !output.is_revision };
        let mut obstacles = Vec::new();
        let names = BTreeSet::from_iter(names.iter().copied());
        let [files, editable] = [&earlier.files, &earlier.editable]
            .map(|names| BTreeSet::from_iter(names.iter().map(String::as_str)));
        for (name, is_vouched) in touched.into_iter().zip(vouched) {
            let path = folder.join(name);
            let (is_editable, is_input) =
                (files.contains(name) && editable.contains(name), output.spares(&path));
            let obstacle = match ledger.0.get(name) {
                _ if path.is_dir() => Some("is a folder".into()),
                _ if is_input && !is_editable => Some("is an input".into()),
                Some(entry) if entry.of != self.kind => Some(format!("is part of the {} there", entry.of)),
                None if !files.contains(name) => Some("is not a file that Quell wrote".into()),
                Some(_) if !is_vouched && !is_editable && names.contains(name) => {
                    Some("has been changed since Quell wrote it".into())
                }
                _ => None,
            };
            match obstacle {
                Some(obstacle) if names.contains(name) => {
                    obstacles.push(format!("{} {obstacle}", path.display()))
                }
                Some(_) => {}
                None => {
                    plan.sets_aside |= !is_vouched || (is_input && earlier.is_irreplaceable);
                    plan.leaving.insert(name.into());
                }
            }
        }
        if !obstacles.is_empty() {
            let them = if obstacles.len() == 1 { "it" } else { "them" };
            refuse!(
                "{}. Quell will not write over {them}: move {them}, or give another --out",
                obstacles.join("; ")
            );
        }
        Ok(plan)
    }
}
