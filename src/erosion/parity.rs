//! Comparing two back ends, down to the pass, stage and cell where they part.

use std::fmt::Debug;

use super::{Run, Snapshot};
use crate::{Error, Raster, Result};

/// Steps two fresh runs of one job for `passes`, `stride` at a time, and then settles them.
///
/// # Errors
/// [`Error::Parity`] names the first pass compared, stage and cell that differ; a stride of 1 finds
/// the very pass. If both runs fail alike, that failure is returned.
pub fn check_parity(a: &mut dyn Run, b: &mut dyn Run, passes: u32, stride: u32) -> Result<()> {
    while a.pass() < passes {
        let more = stride.clamp(1, passes - a.pass());
        let when = format!("pass {}", a.pass() + more);
        compare(a, b, &when, |run| run.advance(more))?;
    }
    compare(a, b, "the last flood", |run| run.settle())
}

fn compare(
    a: &mut dyn Run,
    b: &mut dyn Run,
    when: &str,
    step: impl Fn(&mut dyn Run) -> Result<()>,
) -> Result<()> {
    let difference = match (step(a), step(b)) {
        (Ok(()), Ok(())) => first_difference(&a.snapshot()?, &b.snapshot()?),
        (Err(error @ Error::Gpu(_)), _) | (_, Err(error @ Error::Gpu(_))) => return Err(error),
        (Err(a), Err(b)) if a.to_string() == b.to_string() => return Err(a),
        (a, b) => Some(format!("one gives {a:?} and the other {b:?}")),
    };
    difference.map_or(Ok(()), |what| Err(Error::Parity(format!("the back ends differ in {when}: {what}"))))
}

fn first_difference(a: &Snapshot, b: &Snapshot) -> Option<String> {
    differing_cell("flood", &a.flooded, &b.flooded)
        .or_else(|| differing_cell("route", &a.region.receivers, &b.region.receivers))
        .or_else(|| differing_cell("accumulate", &a.region.areas, &b.region.areas))
        .or_else(|| differing_cell("incise or creep", &a.region.heights, &b.region.heights))
}

fn differing_cell<T: PartialEq + Debug>(stage: &str, a: &Raster<T>, b: &Raster<T>) -> Option<String> {
    let (at, (ours, theirs)) = a.cells().iter().zip(b.cells()).enumerate().find(|(_, (a, b))| a != b)?;
    let (x, y) = (at % a.width(), at / a.width());
    Some(format!("{stage} gives {ours:?} against {theirs:?} at column {x}, row {y}"))
}
