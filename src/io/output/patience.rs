//! Bearing with file systems that hold a file for a moment, or that lack a call.

use std::io::{self, ErrorKind};
use std::time::Duration;

/// Tries a rename or a removal for up to two seconds. A virus scanner or an indexer opens each new file, and
/// Windows lets no open file move.
pub(super) fn retrying(mut attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    const SHARING_VIOLATIONS: [i32; 2] = [32, 33];
    let is_held = |error: &io::Error| {
        matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy)
            || (cfg!(windows) && error.raw_os_error().is_some_and(|code| SHARING_VIOLATIONS.contains(&code)))
    };
    for doublings in 0..11 {
        match attempt() {
            Err(error) if is_held(&error) => std::thread::sleep(Duration::from_millis(1 << doublings)),
            outcome => return outcome,
        }
    }
    attempt()
}

/// The outcome of a call that network shares may not offer, such as `fsync`. Its refusal is no failure.
pub(super) fn where_supported(outcome: io::Result<()>) -> io::Result<()> {
    /// The refusals that Rust gives no kind of their own.
    const CODES: &[i32] = cfg_select! {
        // ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED.
        windows => &[1, 50],
        // ENOTTY and ENOTSUP.
        target_vendor = "apple" => &[25, 45],
        _ => &[],
    };
    outcome.or_else(|error| match error.kind() {
        ErrorKind::Unsupported | ErrorKind::InvalidInput | ErrorKind::PermissionDenied => Ok(()),
        _ if error.raw_os_error().is_some_and(|code| CODES.contains(&code)) => Ok(()),
        _ => Err(error),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_held_file_is_tried_again() {
        let tries = |fault: ErrorKind| {
            let mut tries = 0;
            let outcome = retrying(|| {
                tries += 1;
                if tries < 4 { Err(fault.into()) } else { Ok(()) }
            });
            (outcome.is_ok(), tries)
        };
        assert_eq!(tries(ErrorKind::PermissionDenied), (true, 4));
        assert_eq!(tries(ErrorKind::ResourceBusy), (true, 4));
        assert_eq!(tries(ErrorKind::NotFound), (false, 1));
    }

    #[test]
    fn a_refused_sync_passes_and_a_full_disk_does_not() {
        let passes = |fault: ErrorKind| where_supported(Err(fault.into())).is_ok();
        assert!(passes(ErrorKind::Unsupported) && passes(ErrorKind::InvalidInput));
        assert!(!passes(ErrorKind::StorageFull) && !passes(ErrorKind::Other));
    }
}
