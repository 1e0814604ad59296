//! Working on a device: lending buffers, reloading shaders, limits and loss.

use std::ops::ControlFlow;

use quell::Error;
use quell::erosion::gpu::{DIRECTION_MASK, FLOODED, Gpu, GpuRun, adapters};
use quell::erosion::{Inputs, Run};
use quell::pipeline::{Backend, Eroder};

use crate::GPU;
use crate::cases::job;

fn own_device(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue, Gpu) {
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapters()[0].request_device(&descriptor)).unwrap();
    (device.clone(), queue.clone(), Gpu::on_device(device, queue).unwrap())
}

pub fn a_callers_device_with_default_limits_lends_the_state() {
    let (device, queue, gpu) = own_device(wgpu::Limits::default());
    let mut run = GpuRun::new(&gpu, &job((41, 37), "", Inputs::default()).model().unwrap()).unwrap();
    run.advance(1).unwrap();
    let read = |buffer: &wgpu::Buffer| -> Vec<u32> {
        let (sender, words) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(&device, &queue, &buffer.slice(..), move |bytes| {
            sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
        });
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        words.recv().unwrap()
    };
    let (buffers, state) = (run.buffers(), run.snapshot().unwrap());
    let flow = read(&buffers.flow);
    assert_eq!(read(&buffers.heights), bytemuck::cast_slice::<_, u32>(state.region.heights.cells()));
    assert_eq!(read(&buffers.areas), state.region.areas.cells());
    assert!(flow.iter().map(|word| (word & DIRECTION_MASK) as u8).eq(state.region.receivers.into_cells()));
    assert!(flow.iter().any(|word| word & FLOODED != 0));
}

pub fn a_region_too_large_for_the_device_is_an_error_or_goes_to_the_cpu() {
    let (.., gpu) =
        own_device(wgpu::Limits { max_storage_buffer_binding_size: 1 << 16, ..Default::default() });
    let request = job((400, 400), "passes=30", Inputs::default());
    let error = Eroder::with_gpu(Backend::Gpu, gpu.clone()).erode(&request).unwrap_err();
    assert!(
        matches!(&error, Error::Gpu(message) if message.contains("400x400 cells need buffers")),
        "{error}"
    );
    assert_eq!(Eroder::with_gpu(Backend::Auto, gpu).erode(&request).unwrap().backend, Backend::Cpu);
}

pub fn a_lost_device_is_an_error_or_goes_to_the_cpu() {
    let request = job((400, 400), "passes=30", Inputs::default());
    let on_cpu = Eroder::new(Backend::Cpu).erode(&request).unwrap().region;
    for backend in [Backend::Gpu, Backend::Auto] {
        let (device, _, gpu) = own_device(wgpu::Limits::default());
        let outcome = Eroder::with_gpu(backend, gpu).erode_watched(&request, &mut |_| {
            device.destroy();
            ControlFlow::Continue(())
        });
        match (backend, outcome) {
            (Backend::Gpu, Err(Error::Gpu(message))) => assert!(message.contains("lost"), "{message}"),
            (Backend::Auto, Ok(eroded)) => assert!(eroded.backend == Backend::Cpu && eroded.region == on_cpu),
            (_, outcome) => panic!("{backend:?} gave {:?}", outcome.map(|eroded| eroded.backend)),
        }
    }
}

pub fn auto_takes_hardware_for_large_jobs_and_never_software() {
    let large = job((1500, 1500), "", Inputs::default()).model().unwrap();
    let tiny = job((20, 20), "", Inputs::default()).model().unwrap();
    let mut eroder = Eroder::with_gpu(Backend::Auto, GPU.clone());
    assert_eq!(eroder.choose(&large), if GPU.is_software() { Backend::Cpu } else { Backend::Gpu });
    assert_eq!(eroder.choose(&tiny), Backend::Cpu);
}

pub fn shaders_reload_from_a_folder_and_errors_name_their_line() {
    let folder = tempfile::tempdir().unwrap();
    for file in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap().map(Result::unwrap)
    {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let uplift = folder.path().join("uplift.wgsl");
    let text = std::fs::read_to_string(&uplift).unwrap();

    std::fs::write(&uplift, format!("// é\n\nconst oops: u32 = nonsense;\n{text}")).unwrap();
    let error = GPU.with_shaders(folder.path()).unwrap_err().to_string();
    assert!(error.starts_with("uplift.wgsl:3: ") && error.contains("nonsense"), "{error}");

    std::fs::write(&uplift, text.replace("apply_factor(job.uplift,", "apply_factor(2u * job.uplift,"))
        .unwrap();
    let erode = |gpu: &Gpu, uplift_m: f64| {
        let request =
            job((20, 20), &format!("passes=3 erodibility=0 uplift_m={uplift_m}"), Inputs::default());
        Eroder::with_gpu(Backend::Gpu, gpu.clone()).erode(&request).unwrap().region
    };
    assert!(erode(&GPU.with_shaders(folder.path()).unwrap(), 0.25) == erode(&GPU, 0.5));
}
