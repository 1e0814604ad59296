//! Reading users' files, with a limit on their size and their name in every error.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::output::newest;
use crate::error::{Error, Result, refuse};

/// The largest file that people type: settings and rules.
pub const MAX_TYPED_BYTES: u64 = 16 << 20;

/// Runs `read`, and puts the file's name before any complaint about its contents.
pub fn in_file<T>(path: &Path, read: impl FnOnce() -> Result<T>) -> Result<T> {
    read().map_err(|error| match error {
        Error::Input(cause) => Error::Input(format!("{}: {cause}", path.display())),
        other => other,
    })
}

/// A file's text: UTF-8, or UTF-16 with a byte-order mark. Errors name the file.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    in_file(path, || Ok(decode(&read_bytes(path, max_bytes)?).into_owned()))
}

/// Bytes as text.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A file's bytes. One that is too long is refused before it is read.
pub(super) fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let file = File::open(newest(path)).map_err(unreadable)?;
    let mut bytes = Vec::new();
    let stated = file.metadata().map_err(unreadable)?.len();
    if stated <= max_bytes {
        bytes.try_reserve_exact(stated as usize).map_err(|cause| unreadable(cause.into()))?;
        // A pipe states no length.
        file.take(max_bytes + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    if stated.max(bytes.len() as u64) > max_bytes {
        refuse!("the file is over the limit of {} MiB", max_bytes >> 20);
    }
    Ok(bytes)
}

/// The error for a file that cannot be opened or read.
pub(super) fn unreadable(cause: std::io::Error) -> Error {
    Error::Input(format!("cannot read it: {cause}"))
}

/// A path as one word of a command that a message suggests.
pub(crate) fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| "FILE".into(), Cow::into_owned)
}
