//! What `auto` chooses, given the times that it is told.

use quell::erosion::{Inputs, Model};
use quell::pipeline::{Backend, Speeds};

use crate::cases::job;

const BATCH: usize = 160;

fn model(size: (usize, usize)) -> Model {
    job(size, "", Inputs::default()).model().unwrap()
}

/// The back end of each batch of a sweep, where a job takes these seconds on the CPU and the GPU.
fn choices(cpu_seconds: f64, gpu_seconds: f64) -> String {
    let (model, mut speeds, mut chosen) = (model((151, 174)), Speeds::default(), String::new());
    let sixteen_cores = rayon::ThreadPoolBuilder::new().num_threads(16).build().unwrap();
    sixteen_cores.install(|| {
        for _ in 0..6 {
            let ready = chosen.contains('g');
            if speeds.gpu_is_faster(&model, BATCH, ready) {
                let start_up = if ready { 0.0 } else { 2.0 };
                speeds.note(Backend::Gpu, &model, BATCH, start_up + BATCH as f64 * gpu_seconds);
                chosen.push('g');
            } else {
                speeds.note(Backend::Cpu, &model, BATCH, BATCH as f64 * cpu_seconds);
                chosen.push('c');
            }
        }
    });
    chosen
}

#[test]
fn a_sweep_settles_on_the_back_end_that_proves_faster() {
    assert_eq!(choices(3e-3, 0.9e-3), "cggggg");
    assert_eq!(choices(3e-3, 9e-3), "cggccc", "a slow card is dropped once it is timed");
    assert_eq!(choices(0.6e-3, 0.9e-3), "cccccc", "no card could win, so none is opened");
}

#[test]
fn one_job_goes_to_the_gpu_only_if_it_is_large() {
    let on_gpu = |size, ready| Speeds::default().gpu_is_faster(&model(size), 1, ready);
    assert_eq!([on_gpu((151, 174), false), on_gpu((151, 174), true)], [false, false]);
    assert_eq!([on_gpu((512, 512), false), on_gpu((512, 512), true)], [false, true]);
    assert!(on_gpu((2048, 2048), false));
}
