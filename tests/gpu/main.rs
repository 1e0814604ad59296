//! Erosion on the GPU. With no adapter these tests are listed as ignored, unless
//! `QUELL_REQUIRE_GPU` is set: then they fail.

#[path = "../erosion/cases.rs"]
mod cases;
mod commands;
mod devices;
mod faults;
#[path = "../erosion/land.rs"]
mod land;
mod parity;
#[path = "../erosion/reference.rs"]
mod reference;
#[path = "../erosion/reference_water.rs"]
mod reference_water;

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
    let adapters = adapters();
    let ignored = std::env::var_os("QUELL_REQUIRE_GPU").is_none() && adapters.is_empty();
    let trials = trials![
        parity::hard_ground_matches_the_reference,
        parity::random_jobs_match_the_reference,
        parity::each_landform_alone_and_all_together_match_the_cpu,
        parity::random_land_matches_the_cpu,
        parity::the_tiling_changes_no_bit,
        parity::no_order_and_no_stale_workgroup_memory_changes_a_bit,
        parity::a_pinned_seed_gives_its_checksum_in_a_few_waits,
        parity::a_very_long_valley_matches_the_reference,
        parity::a_repainted_run_matches_the_cpu,
        parity::jobs_in_shared_dispatches_keep_their_own_bits_and_failures,
        parity::detail_is_the_same_on_both_back_ends,
        devices::a_callers_device_with_default_limits_lends_the_state,
        devices::auto_takes_hardware_for_large_jobs_and_never_software,
        devices::shaders_reload_from_a_folder_and_errors_name_their_line,
        faults::a_region_too_large_for_the_device,
        faults::a_lost_device,
        faults::a_session_goes_on_from_where_a_lost_device_left_it,
        commands::both_back_ends_write_the_same_bytes,
        commands::bench_times_both_and_counts_the_gpus_work,
        commands::doctor_finds_that_every_adapter_agrees,
    ];
    let can_be_capped = cfg!(target_os = "linux")
        && adapters.first().is_some_and(|adapter| adapter.get_info().device_type == wgpu::DeviceType::Cpu);
    let capped = trials![faults::a_device_out_of_memory].map(|trial| trial.with_ignored_flag(!can_be_capped));
    let trials = trials.map(|trial| trial.with_ignored_flag(ignored)).into_iter().chain(capped);
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
