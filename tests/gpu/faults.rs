//! Whatever a device cannot do is an error under `gpu`, and goes to the CPU under `auto`.

use std::iter::from_fn;
use std::ops::ControlFlow;
use std::process::Command;

use quell::erosion::gpu::Gpu;
use quell::erosion::{Inputs, Run};
use quell::pipeline::{Backend, Eroded, Eroder, Request, Speeds};
use quell::{Error, Result};

use crate::cases::job;
use crate::devices::own_device;

/// The first of some growing jobs that `auto` gives to a device that is open.
fn large_job() -> Request {
    let mut jobs = (2..).map(|step| job((200 * step, 200 * step), "passes=3", Inputs::default()));
    jobs.find(|request| Speeds::default().gpu_is_faster(&request.model().unwrap(), 1, true)).unwrap()
}

/// Checks what both back ends make of a fault, whose message has `words` in it.
fn check(words: &str, erode: impl Fn(Backend, &Request) -> Result<Eroded>) {
    let request = large_job();
    match erode(Backend::Gpu, &request) {
        Err(Error::Gpu(message)) => assert!(message.contains(words), "{message}"),
        outcome => panic!("gpu gave {:?}", outcome.map(|eroded| eroded.backend)),
    }
    let eroded = erode(Backend::Auto, &request).unwrap();
    assert!(eroded.fallback.as_ref().is_some_and(|cause| cause.contains(words)), "{:?}", eroded.fallback);
    assert_eq!(eroded.backend, Backend::Cpu);
    assert!(eroded.region == Eroder::new(Backend::Cpu).erode(&request).unwrap().region);
}

/// Checks one job, and the last of a sweep.
fn check_alone_and_together(words: &str, gpu: &Gpu) {
    let eroder = |backend| Eroder::with_gpu(backend, gpu.clone());
    check(words, |backend, request| eroder(backend).erode(request));
    check(words, |backend, request| eroder(backend).erode_many(&vec![request.clone(); 3]).remove(2));
}

pub fn a_region_too_large_for_the_device() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 16, ..Default::default() };
    check_alone_and_together("cells need buffers", &own_device(limits).2);
}

pub fn a_lost_device() {
    check("lost", |backend, request| {
        let (device, _, gpu) = own_device(wgpu::Limits::default());
        Eroder::with_gpu(backend, gpu).erode_watched(request, &mut |_| {
            device.destroy();
            ControlFlow::Continue(())
        })
    });
    let (device, _, gpu) = own_device(wgpu::Limits::default());
    device.destroy();
    check_alone_and_together("lost", &gpu);
}

pub fn a_session_goes_on_from_where_a_lost_device_left_it() {
    let first = job((40, 30), "", Inputs::default()).model().unwrap();
    let painted = job((40, 30), "erodibility=0.4", Inputs::default()).model().unwrap();
    let (device, _, gpu) = own_device(wgpu::Limits::default());
    let mut sessions =
        [Eroder::with_gpu(Backend::Gpu, gpu).falling_back(), Eroder::new(Backend::Cpu)].map(|mut eroder| {
            let mut session = eroder.start(&first).unwrap();
            session
                .advance(3)
                .and_then(|()| session.repaint(&painted))
                .and_then(|()| session.advance(2))
                .unwrap();
            session
        });
    assert_eq!(sessions[0].backend(), Backend::Gpu);
    device.destroy();
    sessions.iter_mut().for_each(|session| session.advance(4).unwrap());
    let [fallen, plain] = sessions.map(|session| session.into_eroded().unwrap());
    assert!(fallen.region == plain.region && fallen.fallback.is_some_and(|cause| cause.contains("lost")));
}

/// A software adapter's memory is the process's own, so the test runs itself again under a cap.
pub fn a_device_out_of_memory() {
    const CAPPED: &str = "QUELL_TEST_MEMORY_IS_CAPPED";
    if std::env::var_os(CAPPED).is_none() {
        let mut capped = Command::new("sh");
        capped.args(["-c", r#"ulimit -v 16000000 && exec "$0" a_device_out_of_memory"#]);
        // With more arenas, each of glibc's threads would take 64 MiB of what is left.
        capped.arg(std::env::current_exe().unwrap()).env(CAPPED, "1").env("MALLOC_ARENA_MAX", "1");
        let output = capped.output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.contains("1 passed") && !said.contains("panicked"), "{said}");
        return;
    }
    let (device, _, gpu) = own_device(wgpu::Limits::default());
    let small = job((20, 20), "passes=2", Inputs::default());
    let erode_small = || Eroder::with_gpu(Backend::Gpu, gpu.clone()).erode(&small).unwrap().region;
    let before = erode_small();
    // Threads must have their stacks before the memory goes.
    Eroder::new(Backend::Cpu).erode(&large_job()).unwrap();
    let held = exhaust(&device);
    check_alone_and_together("out of memory", &gpu);
    drop(held);
    assert!(erode_small() == before, "the device outlives the fault");
}

/// Takes all of a device's memory, and leaves the host less than the device takes at a time.
fn exhaust(device: &wgpu::Device) -> (Vec<wgpu::Buffer>, Vec<Vec<u8>>) {
    let on_host = |bytes| {
        let mut held = Vec::new();
        held.try_reserve_exact(bytes).ok().map(|()| held)
    };
    let on_device = |size| {
        let scope = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let usage = wgpu::BufferUsages::STORAGE;
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        pollster::block_on(scope.pop()).is_none().then_some(buffer)
    };
    let _left_for_the_host = std::hint::black_box(on_host(160 << 20));
    let buffers = [1 << 26, 1 << 18].into_iter().flat_map(|size| from_fn(move || on_device(size))).collect();
    (buffers, from_fn(|| on_host(32 << 20)).collect())
}
