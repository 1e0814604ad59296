//! The CPU back end against the reference, at any thread count.

use quell::erosion::{CpuRun, Inputs, Run, check_parity};
use quell::{Error, Raster, random};

use crate::cases::{agrees, ground, job, named, one_outlet, random_job, random_job_of};

#[test]
fn hard_ground_matches_the_reference() {
    for (name, request) in named() {
        for stride in [1, 100] {
            let finished =
                agrees(name, &request, &mut CpuRun::new(&request.model().unwrap()).unwrap(), stride);
            assert_eq!(finished, !name.starts_with("too high"), "{name}");
        }
    }
}

#[test]
fn random_jobs_match_the_reference() {
    let finishes = |&seed: &u64| {
        let request = random_job(seed);
        agrees(
            &format!("seed {seed}"),
            &request,
            &mut CpuRun::new(&request.model().unwrap()).unwrap(),
            1 + seed as u32 % 3,
        )
    };
    assert!((0..300).filter(finishes).count() > 270);
}

#[test]
fn the_thread_count_changes_no_bit() {
    let size = (431, 397);
    let hardness = Some(Raster::from_fn(size.0, size.1, |x, y| 0.2 + ((x / 40 + y / 30) % 3) as f32));
    let lakes = ground(size, |x, y| 40.0 * random::noise(1, x / 60.0, y / 60.0));
    let jobs = [
        job(size, "passes=12", Inputs::default()),
        job(size, "passes=6 erodibility=2", Inputs { outlets: one_outlet(size, (0, 0)), hardness, ..lakes }),
    ];
    for request in jobs {
        let model = request.model().unwrap();
        let mut first = CpuRun::on_threads(&model, 1).unwrap();
        assert!(agrees("one thread", &request, &mut first, 100));
        for threads in [2, 3, 5] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let snapshot = pool.install(|| {
                let mut run = CpuRun::new(&model).unwrap();
                run.advance(model.passes()).and_then(|()| run.settle()).and_then(|()| run.snapshot())
            });
            assert!(snapshot.unwrap() == first.snapshot().unwrap(), "{threads} threads");
        }
    }
}

#[test]
fn random_jobs_match_the_reference_across_seams() {
    let finishes = |&seed: &u64| {
        let size = [(151, 174), (2100, 26), (5, 9400), (250, 230)][seed as usize % 4];
        let request = random_job_of(size, seed);
        let mut run = CpuRun::on_threads(&request.model().unwrap(), 3).unwrap();
        agrees(&format!("seed {seed}"), &request, &mut run, 1 + seed as u32 % 3)
    };
    assert!((0..40).filter(finishes).count() > 30);
}

#[test]
fn a_difference_is_named_by_pass_stage_and_cell() {
    let run =
        |knobs| CpuRun::new(&job((9, 9), knobs, ground((9, 9), |x, y| x * x + y)).model().unwrap()).unwrap();
    let Err(Error::Parity(message)) = check_parity(&mut run("creep_m2=44"), &mut run("creep_m2=45"), 5, 1)
    else {
        panic!("different creep went unnoticed");
    };
    assert!(
        message.contains("pass 1: a process gives height") && message.ends_with("column 1, row 1"),
        "{message}"
    );
}
