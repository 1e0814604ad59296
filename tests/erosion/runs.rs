//! Stepping, painting, cancelling and caching, and what a seed gives.

use std::ops::ControlFlow;
use std::sync::Arc;

use quell::erosion::{CpuRun, Inputs, Run};
use quell::fixed::{LIMIT, NODATA};
use quell::pipeline::{Backend, Eroder, Request};
use quell::{Error, Raster, Settings};

use crate::cases::{PINNED, ground, job, one_outlet};

#[test]
fn pinned_seeds_give_their_checksums() {
    for (seed, checksum) in PINNED {
        let eroded = Eroder::new(Backend::Cpu).erode(&Request::new(seed, Settings::default())).unwrap();
        assert_eq!(
            eroded.region.checksum(),
            checksum,
            "seed {seed}: if this is meant, raise quell::GENERATOR"
        );
    }
}

#[test]
fn a_repainted_run_goes_on_as_a_new_one_would_from_the_same_ground() {
    let size = (50, 44);
    let hardness = Some(Raster::from_fn(50, 44, |x, _| 1.0 + (x / 10) as f32));
    for outlets in [None, one_outlet(size, (20, 20))] {
        let mut run = CpuRun::new(&job(size, "", Inputs::default()).model().unwrap()).unwrap();
        run.advance(7).unwrap();
        let heights = Some(run.snapshot().unwrap().region.heights);
        let painted = Inputs { heights, hardness: hardness.clone(), outlets, ..Inputs::default() };
        let model = job(size, "max_slope=0.02 erodibility=0.2", painted).model().unwrap();
        let mut fresh = CpuRun::new(&model).unwrap();
        run.repaint(&model).unwrap();
        run.advance(5).and_then(|()| fresh.advance(5)).unwrap();
        assert!(run.finish().unwrap() == fresh.finish().unwrap());
        assert!(run.advance(1).unwrap_err().to_string().contains("has ended"));
    }
}

#[test]
fn progress_rises_to_the_end_and_a_break_cancels() {
    let request = job((300, 300), "passes=150", Inputs::default());
    let mut eroder = Eroder::new(Backend::Cpu);
    let stop_midway = &mut |progress: quell::pipeline::Progress| {
        if progress.pass > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert!(matches!(eroder.erode_watched(&request, stop_midway), Err(Error::Cancelled)));
    let mut seen = Vec::new();
    let watch = &mut |progress: quell::pipeline::Progress| {
        seen.push(progress.pass);
        ControlFlow::Continue(())
    };
    eroder.erode_watched(&request, watch).unwrap();
    assert!(seen.len() > 2 && seen.is_sorted_by(|a, b| a < b) && seen.last() == Some(&150), "{seen:?}");
}

#[test]
fn the_cache_ignores_knobs_that_erosion_does_not_read() {
    let mut request = job((30, 30), "passes=5", Inputs::default());
    let mut eroder = Eroder::new(Backend::Cpu);
    let first = eroder.erode(&request).unwrap().region;
    request.settings.layout.nodes += 1;
    assert!(Arc::ptr_eq(&first, &eroder.erode(&request).unwrap().region));
    for change in [|r: &mut Request| r.seed += 1, |r: &mut Request| r.settings.erosion.infill = 0.0] {
        let mut other = request.clone();
        change(&mut other);
        assert!(first != eroder.erode(&other).unwrap().region);
    }
}

#[test]
fn bad_jobs_are_refused_by_cause() {
    let size = (9, 8);
    let heights = |value| Inputs { heights: Some(Raster::filled(9, 8, value)), ..Inputs::default() };
    let uplift = |map| Inputs { uplift: Some(map), ..Inputs::default() };
    let cases = [
        (job(size, "", heights(LIMIT + 1)), "beyond ±16000 m"),
        (job(size, "", heights(NODATA)), "no data"),
        (job(size, "", uplift(Raster::filled(8, 9, 1.0))), "8x9 cells, but the region is 9x8"),
        (job(size, "", uplift(Raster::filled(9, 8, f32::NAN))), "uplift map is NaN at column 0"),
        (job(size, "", Inputs { outlets: one_outlet(size, (99, 99)), ..Inputs::default() }), "marks no cell"),
        (job(size, "cell_m=0.1", Inputs::default()), "erosion.creep_m2 is 44"),
        (
            job(size, "uplift_m=50 erodibility=0 creep_m2=0", ground(size, |_, _| 15_880.0)),
            "16000 m after 2 passes",
        ),
    ];
    for (request, cause) in cases {
        let error = Eroder::new(Backend::Cpu).erode(&request).unwrap_err();
        assert!(matches!(&error, Error::Input(message) if message.contains(cause)), "{error}");
    }
}

#[test]
#[should_panic(expected = "a column lies off the raster")]
fn a_column_past_the_last_is_not_the_next_rows_first() {
    let _ = Raster::filled(3, 3, 0)[(3, 0)];
}
