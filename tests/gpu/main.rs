//! Erosion on the GPU. With no adapter these tests are listed as ignored, unless
//! `QUELL_REQUIRE_GPU` is set: then they fail.

#[path = "../erosion/cases.rs"]
mod cases;
mod parity;
#[path = "../erosion/reference.rs"]
mod reference;

use std::sync::LazyLock;

use libtest_mimic::{Arguments, Trial};
use quell::erosion::gpu::{Gpu, adapters};

/// One device for all tests, since a software driver is slow to compile the kernels.
static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());

macro_rules! trials {
    ($($test:path),+ $(,)?) => {
        [$(Trial::test(stringify!($test), || Ok($test()))),+]
    };
}

fn main() -> std::process::ExitCode {
    let ignored = std::env::var_os("QUELL_REQUIRE_GPU").is_none() && adapters().is_empty();
    let trials = trials![
        parity::hard_ground_matches_the_reference,
        parity::random_jobs_match_the_reference,
        parity::the_tiling_changes_no_bit,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials.map(|trial| trial.with_ignored_flag(ignored)).into())
        .exit_code()
}
