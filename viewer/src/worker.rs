//! A thread that always works on the latest thing that was asked of it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;

use quell::{Error, Result};

use crate::shared::replaced;

struct Trays<W, R> {
    wanted: Option<W>,
    made: Option<Result<R, String>>,
    working: bool,
    closed: bool,
}

/// The job's side of a [`Worker`].
pub struct Hatch<W, R> {
    trays: Mutex<Trays<W, R>>,
    bell: Condvar,
    context: egui::Context,
}

impl<W, R> Hatch<W, R> {
    fn trays(&self) -> MutexGuard<'_, Trays<W, R>> {
        self.trays.lock().expect("no holder panics")
    }

    /// Shows a result on the way to the last one.
    pub fn show(&self, made: R) {
        self.trays().made = Some(Ok(made));
        self.context.request_repaint();
    }

    /// Fails with [`Error::Cancelled`] once something newer is wanted.
    pub fn still_wanted(&self) -> Result<()> {
        let trays = self.trays();
        if trays.wanted.is_some() || trays.closed { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn next(&self) -> Option<W> {
        let waited = self.bell.wait_while(self.trays(), |trays| trays.wanted.is_none() && !trays.closed);
        let mut trays = waited.expect("no holder panics");
        trays.working = true;
        trays.wanted.take().filter(|_| !trays.closed)
    }
}

/// Turns each `W` that is wanted into an `R`. Wants that arrive while it works replace each other.
pub struct Worker<W, R> {
    hatch: Arc<Hatch<W, R>>,
    thread: Option<JoinHandle<()>>,
    asked: Option<W>,
    /// The last result. It stays through a failure.
    pub latest: Option<R>,
    /// Why the last want failed, if it did.
    pub failure: Option<String>,
}

impl<W: Clone + PartialEq + Send + 'static, R: Send + 'static> Worker<W, R> {
    pub fn spawn(
        context: &egui::Context,
        mut job: impl FnMut(W, &Hatch<W, R>) -> Result<R> + Send + 'static,
    ) -> Self {
        let trays = Mutex::new(Trays { wanted: None, made: None, working: false, closed: false });
        let hatch = Arc::new(Hatch { trays, bell: Condvar::new(), context: context.clone() });
        let inside = hatch.clone();
        let thread = std::thread::spawn(move || {
            while let Some(want) = inside.next() {
                // A bug in a job must not take unsaved painting down with it.
                let made = match catch_unwind(AssertUnwindSafe(|| job(want, &inside))) {
                    Ok(Err(Error::Cancelled)) => None,
                    Ok(made) => Some(made.map_err(|error| error.to_string())),
                    Err(_) => Some(Err("this is a bug in Quell: the terminal has the details".into())),
                };
                let mut trays = inside.trays();
                trays.made = made.or(trays.made.take());
                trays.working = false;
                drop(trays);
                inside.context.request_repaint();
            }
        });
        Self { hatch, thread: Some(thread), asked: None, latest: None, failure: None }
    }

    /// Asks for something, unless it is what was last asked for.
    pub fn ask(&mut self, want: W) {
        if replaced(&mut self.asked, &want) {
            self.hatch.trays().wanted = Some(want);
            self.hatch.bell.notify_one();
        }
    }

    /// Takes in whatever has been made. Says whether [`Self::latest`] changed.
    pub fn collect(&mut self) -> bool {
        let Some(made) = self.hatch.trays().made.take() else { return false };
        self.failure = made.map(|made| self.latest = Some(made)).err();
        self.failure.is_none()
    }

    /// Whether a result is still to be collected.
    pub fn busy(&self) -> bool {
        let trays = self.hatch.trays();
        trays.working || trays.wanted.is_some() || trays.made.is_some()
    }
}

impl<W, R> Drop for Worker<W, R> {
    /// Waits for the thread. If that dropped a device last, it could unload the driver under an exiting process.
    fn drop(&mut self) {
        self.hatch.trays().closed = true;
        self.hatch.bell.notify_one();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn the_latest_want_wins_and_a_failure_keeps_the_last_result() {
        let ((started, starts), (release, released)) = (channel(), channel());
        let mut worker = Worker::spawn(&egui::Context::default(), move |want: u32, hatch| {
            started.send(want).unwrap();
            released.recv().unwrap();
            hatch.still_wanted()?;
            if want == 0 { Err(Error::Input("zero".into())) } else { Ok(10 * want) }
        });
        let finish = |worker: &mut Worker<u32, u32>| {
            release.send(()).unwrap();
            while worker.busy() {
                worker.collect();
                std::thread::yield_now();
            }
        };
        worker.ask(1);
        assert_eq!(starts.recv(), Ok(1));
        (2..=5).for_each(|want| worker.ask(want));
        release.send(()).unwrap();
        assert_eq!(starts.recv(), Ok(5));
        finish(&mut worker);
        assert_eq!(worker.latest, Some(50));

        worker.ask(0);
        finish(&mut worker);
        assert_eq!((worker.latest, worker.failure.as_deref()), (Some(50), Some("zero")));
    }

    #[test]
    fn a_dropped_worker_has_cancelled_its_job_and_let_go_of_what_that_held() {
        let (held, (started, starts)) = (Arc::new(()), channel());
        let its = held.clone();
        let mut worker = Worker::<(), ()>::spawn(&egui::Context::default(), move |(), hatch| {
            started.send(Arc::strong_count(&its)).unwrap();
            loop {
                std::thread::sleep(std::time::Duration::from_millis(20));
                hatch.still_wanted()?;
            }
        });
        worker.ask(());
        assert_eq!(starts.recv(), Ok(2));
        drop(worker);
        assert_eq!(Arc::strong_count(&held), 1);
    }
}
