//! The one error type.

use std::path::PathBuf;

/// Why a request failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request, or a file that it names, is at fault. The message names the cause.
    #[error("{0}")]
    Input(String),
    /// A result could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// There is no adapter, or it cannot do the job, or it was lost. The CPU gives the same bits.
    #[error("{0}")]
    Gpu(String),
    /// Two back ends gave different results.
    #[error("{0}")]
    Parity(String),
    /// The caller cancelled the work.
    #[error("cancelled")]
    Cancelled,
}

/// A result with Quell's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns early with an [`Error::Input`], formatted as by `format!`.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Input(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// `"; did you mean x?"` for the known name nearest to a mistyped one, or nothing if none is known.
pub(crate) fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    let distance = |name: &&str| {
        let last = name.rsplit('.').next().unwrap_or(name);
        strsim::damerau_levenshtein(&typed, name).min(strsim::damerau_levenshtein(&typed, last))
    };
    let nearest = known.into_iter().min_by_key(distance);
    nearest.map_or(String::new(), |name| format!("; did you mean {name}?"))
}
