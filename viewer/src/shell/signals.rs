//! Signals that tell the process to end: Ctrl+C in its terminal, `kill`, or a shutdown.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether a signal has told the process to end.
#[derive(Default)]
pub struct Termination(Arc<AtomicBool>);

impl Termination {
    /// Calls `wake` at the first signal. A second ends the process at once, in case the window is stuck.
    #[cfg(unix)]
    pub fn watch(wake: impl Fn() + Send + 'static) -> Self {
        use signal_hook::consts::{SIGINT, SIGTERM};
        let asked = Arc::<AtomicBool>::default();
        if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) {
            let asked = asked.clone();
            std::thread::spawn(move || {
                for signal in &mut signals {
                    if asked.swap(true, Ordering::SeqCst) {
                        _ = signal_hook::low_level::emulate_default_handler(signal);
                    }
                    wake();
                }
            });
        }
        Self(asked)
    }

    /// Other systems have no such signals.
    #[cfg(not(unix))]
    pub fn watch(_wake: impl Fn()) -> Self {
        Self::default()
    }

    pub fn is_asked(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}
