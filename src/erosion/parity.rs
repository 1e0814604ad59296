//! Comparing two back ends, down to the pass, stage and cell where they part.

use super::field::Layer;
use super::{Field, Run, Snapshot};
use crate::{Error, Result};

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

/// The first field to differ, in the order in which a pass makes them, with its first such cell.
fn first_difference(a: &Snapshot, b: &Snapshot) -> Option<String> {
    let by_stage = [(Field::Receivers, "route"), (Field::Area, "accumulate"), (Field::Height, "a process")];
    let others = Field::ALL.into_iter().filter(|field| by_stage.iter().all(|(known, _)| known != field));
    let mut fields = by_stage.into_iter().chain(others.map(|field| (field, "the result")));
    differing_cell(&a.flooded, &b.flooded).map(|what| format!("flood gives {what}")).or_else(|| {
        fields.find_map(|(field, stage)| match (a.region.get(field), b.region.get(field)) {
            (Some(a), Some(b)) => Some(format!("{stage} gives {} {}", field.name(), differing_cell(a, b)?)),
            (None, None) => None,
            _ => Some(format!("only one has the field {}", field.name())),
        })
    })
}

fn differing_cell(a: &dyn Layer, b: &dyn Layer) -> Option<String> {
    let (width, height) = a.size();
    let (mut ours, mut theirs) = (vec![0; width], vec![0; width]);
    (0..height).find_map(|y| {
        a.read_bits(y * width, &mut ours);
        b.read_bits(y * width, &mut theirs);
        let x = ours.iter().zip(&theirs).position(|(ours, theirs)| ours != theirs)?;
        Some(format!("{} against {} at column {x}, row {y}", a.at(x, y), b.at(x, y)))
    })
}
