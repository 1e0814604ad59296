//! What the commands print.

use std::io::{ErrorKind, Write};

use quell::{Error, Result};

/// Writes to standard output. A reader that has stopped reading is no failure.
pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", text.trim_end()) {
        Err(source) if source.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Write { path: "standard output".into(), source })
        }
        _ => Ok(()),
    }
}
