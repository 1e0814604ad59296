//! The GPU back end against the reference.

use quell::erosion::gpu::{Gpu, GpuRun, Tiling};

use crate::GPU;
use crate::cases::{agrees, named, random_job};

fn hard_ground(gpu: &Gpu, stride: u32) {
    for (name, request) in named() {
        let finished =
            agrees(name, &request, &mut GpuRun::new(gpu, &request.model().unwrap()).unwrap(), stride);
        assert_eq!(finished, !name.starts_with("too high"), "{name}");
    }
}

pub fn hard_ground_matches_the_reference() {
    hard_ground(&GPU, 1);
    hard_ground(&GPU, 100);
}

pub fn random_jobs_match_the_reference() {
    let finishes = |&seed: &u64| {
        let request = random_job(seed);
        let mut run = GpuRun::new(&GPU, &request.model().unwrap()).unwrap();
        agrees(&format!("seed {seed}"), &request, &mut run, 1 + seed as u32 % 3)
    };
    assert!((0..120).filter(finishes).count() > 108);
}

pub fn the_tiling_changes_no_bit() {
    for (tile, threads, backwards) in [(32, 128, true), (16, 256, true), (8, 16, false)] {
        hard_ground(&GPU.with_tiling(Tiling { tile, threads, backwards }).unwrap(), 3);
    }
}
