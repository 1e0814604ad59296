//! The GPU back end against the reference.

use quell::erosion::gpu::{Gpu, GpuRun, Tiling};
use quell::erosion::{CpuRun, Inputs, Run, STAGE_NAMES, check_parity};
use quell::pipeline::{Backend, Eroded, Eroder, Request};
use quell::{Error, Raster, Settings};

use crate::cases::{PINNED, agrees, ground, job, named, one_outlet, preset_job, random_job};
use crate::devices::edited_shaders;
use crate::{GPU, land};

fn hard_ground(gpu: &Gpu, stride: u32) {
    for (name, request) in named() {
        let finished =
            agrees(name, &request, &mut GpuRun::new(gpu, &request.model().unwrap()).unwrap(), stride);
        assert_eq!(finished, !name.starts_with("too high"), "{name}");
    }
}

pub fn hard_ground_matches_the_reference() {
    hard_ground(&GPU, 1);
    hard_ground(&GPU.with_fusion(false), 100);
    hard_ground(&GPU.with_fusion(true), 100);
}

pub fn random_jobs_match_the_reference() {
    let finishes = |&seed: &u64| {
        let request = random_job(seed);
        let mut run = GpuRun::new(&GPU.with_fusion(seed % 4 == 0), &request.model().unwrap()).unwrap();
        agrees(&format!("seed {seed}"), &request, &mut run, 1 + seed as u32 % 3)
    };
    assert!((0..120).filter(finishes).count() > 108);
}

/// Holds the GPU to the CPU on a job, and says whether they both finished it.
fn matches_the_cpu(name: &str, gpu: &Gpu, request: &Request, stride: u32) -> bool {
    let Ok(model) = request.model() else { return false };
    let (mut cpu, mut gpu) = (CpuRun::new(&model).unwrap(), GpuRun::new(gpu, &model).unwrap());
    match check_parity(&mut cpu, &mut gpu, model.passes(), stride) {
        Ok(()) => assert_eq!(cpu.budget().unwrap(), gpu.budget().unwrap(), "{name}"),
        Err(Error::Input(message)) if message.contains("rises past the limit") => return false,
        Err(error) => panic!("{name}: {error}"),
    }
    true
}

fn landforms(gpu: &Gpu, stride: u32) {
    for (name, request) in land::named() {
        assert!(matches_the_cpu(&name, gpu, &request, stride), "{name}");
    }
}

pub fn each_landform_alone_and_all_together_match_the_cpu() {
    landforms(&GPU, 1);
    landforms(&GPU.with_fusion(true), 100);
}

pub fn random_land_matches_the_cpu() {
    let finishes = |&seed: &u64| {
        matches_the_cpu(&format!("seed {seed}"), &GPU, &land::random_job(seed), 1 + seed as u32 % 4)
    };
    assert!((0..120).filter(finishes).count() > 95);
}

pub fn the_tiling_changes_no_bit() {
    for (tile, threads, backwards) in [(32, 256, false), (16, 256, true), (8, 16, false)] {
        hard_ground(&GPU.with_tiling(Tiling { tile, threads, backwards }).unwrap(), 3);
    }
}

/// A software driver runs workgroups and invocations in order, which hides a missing barrier or a race.
pub fn no_order_and_no_stale_workgroup_memory_changes_a_bit() {
    let scrambled = "
        let serial = status.slots[(slot + 2u) % 3u].turn.serial;
        let place = ((group.y * job.tiles_across + group.x) * 7919u + serial) % (job.tiles_across * job.tiles_down);
        enter_tile(vec2u(place % job.tiles_across, place / job.tiles_across), (index * 37u + serial * 53u) % THREADS);
        for (var spot = index; spot < SPOTS; spot += THREADS) {
            let junk = (spot + serial) * 2654435761u;
            words[spot] = junk;
            atomicStore(&levels[spot], i32(junk));
            atomicStore(&sums[spot], junk);
            atomicStore(&tally, 1u);
        }
        workgroupBarrier();";
    let folder = edited_shaders("turn.wgsl", "enter_tile(group.xy, index);", scrambled);
    let gpu = GPU.with_tiling(Tiling { tile: 16, threads: 128, backwards: false }).unwrap();
    let gpu = gpu.with_fusion(true).with_shaders(folder.path()).unwrap();
    hard_ground(&gpu, 3);
    landforms(&gpu, 100);
}

pub fn a_pinned_seed_gives_its_checksum_in_a_few_waits() {
    let (seed, checksum) = PINNED[0];
    let model = Request::new(seed, Settings::default()).model().unwrap();
    let mut run = GpuRun::new(&GPU.with_fusion(true), &model).unwrap();
    run.advance(model.passes()).unwrap();
    assert_eq!(run.finish().unwrap().checksum(), checksum);
    let work = run.work();
    assert!(work.dispatches < 7 * 250, "{work:?}");
    // A software adapter is too slow to fit many passes in a batch.
    assert!(GPU.is_software() || work.host_waits <= 12, "{work:?}");
}

/// Over 256 tiles, where parcels hop between tiles in a dispatch of their own, in a valley long
/// enough that they and the walks of incision must be resumed.
pub fn a_very_long_valley_matches_the_reference() {
    let size = (16_384, 3);
    let valley =
        Inputs { outlets: one_outlet(size, (0, 1)), ..ground(size, |x, y| 0.3 * x + 9.0 * (y - 1.0).abs()) };
    let request = job(size, "passes=1 erodibility=10 area_exponent=1 channel_ha=5200", valley);
    let gpu = GPU.with_tiling(Tiling { tile: 8, threads: 16, backwards: false }).unwrap();
    let mut run = GpuRun::new(&gpu, &request.model().unwrap()).unwrap();
    assert!(agrees("long valley", &request, &mut run, 1));
    // Accumulation takes two dispatches to hop, and one to spread.
    let dispatches = run.work().stage_dispatches;
    let of = |stage| dispatches[STAGE_NAMES.iter().position(|&name| name == stage).unwrap()];
    assert!(of("incise") > 1 && of("accumulate") == 3, "{dispatches:?}");
}

pub fn a_repainted_run_matches_the_cpu() {
    let size = (50, 44);
    let first = job(size, "", Inputs::default()).model().unwrap();
    let (mut cpu, mut gpu) = (CpuRun::new(&first).unwrap(), GpuRun::new(&GPU, &first).unwrap());
    let uplift = Some(Raster::from_fn(50, 44, |x, _| (x / 10) as f32));
    for outlets in [None, one_outlet(size, (20, 20))] {
        cpu.advance(3).and_then(|()| gpu.advance(3)).unwrap();
        let painted = Inputs { uplift: uplift.clone(), outlets, ..Inputs::default() };
        let model = job(size, "erodibility=0.3", painted).model().unwrap();
        cpu.repaint(&model).and_then(|()| gpu.repaint(&model)).unwrap();
    }
    check_parity(&mut cpu, &mut gpu, 9, 1).unwrap();
}

pub fn jobs_in_shared_dispatches_keep_their_own_bits_and_failures() {
    let mut requests: Vec<_> =
        (0..6).map(|seed| Request { seed, ..job((45, 21), "passes=9", Inputs::default()) }).collect();
    requests[2] = job((45, 21), "passes=9", ground((45, 21), |_, _| 16_000.0));
    requests.extend(
        (0..3).map(|seed| Request { seed, ..job((30, 30), "passes=4 max_slope=0.01", Inputs::default()) }),
    );
    requests[7].settings.erosion.infill = 2.0;
    for preset in ["weather", "alpine"] {
        let knobs = "passes=3 region.rolling_m=200 region.rolling_across_m=400 water.least_lake_cells=4";
        let uplift = Some(Raster::from_fn(30, 30, |x, _| (x / 10) as f32));
        let request = preset_job(preset, (30, 30), knobs, Inputs { uplift, ..Inputs::default() });
        requests.extend((0..3).map(|seed| Request { seed, ..request.clone() }));
    }
    let outcomes = |backend| {
        let all = Eroder::with_gpu(backend, GPU.clone()).erode_many(&requests).into_iter();
        let region = |eroded: Eroded| (eroded.backend == backend).then_some(eroded.region).unwrap();
        all.map(|outcome| outcome.map(region).map_err(|error| error.to_string())).collect::<Vec<_>>()
    };
    let on_cpu = outcomes(Backend::Cpu);
    assert_eq!(on_cpu.iter().flatten().count(), 13);
    assert!(outcomes(Backend::Gpu) == on_cpu);
}

pub fn detail_is_the_same_on_both_back_ends() {
    use quell::Window;
    use quell::layers::detail::Detail;

    for (preset, knobs) in
        [("island", ""), ("canyon", "strength = 2\ncrags = 2\nledges = 2\ngullies = 2"), ("kansas", "")]
    {
        let mut settings = Settings::preset(preset).unwrap();
        (settings.region.width, settings.region.height, settings.erosion.passes) = (40, 36, 30);
        settings.apply_toml(&format!("[detail]\n{knobs}")).unwrap();
        let request = Request::new(3, settings);
        let region = Eroder::new(Backend::Cpu).erode(&request).unwrap().region;
        let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
            let detail = Detail::new(3, &request.settings, &request.inputs, &region).unwrap();
            let detail = Eroder::with_gpu(backend, GPU.clone()).place_detail(detail).unwrap();
            let close = detail.relief(9, Window { x: 9001, y: 7000, width: 70, height: 45 }).unwrap();
            (detail.heights(2, Window::whole((160, 144))).unwrap(), close)
        });
        assert!(cpu == gpu, "{preset}");
    }
}
