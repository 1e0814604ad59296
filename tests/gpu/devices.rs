//! Working on a device: choosing it, lending buffers and reloading shaders.

use quell::erosion::gpu::{DIRECTION_MASK, FLOODED, Gpu, GpuRun, adapters};
use quell::erosion::{Inputs, Run};
use quell::pipeline::{Backend, Eroder, Request, Speeds};

use crate::GPU;
use crate::cases::job;

pub fn own_device(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue, Gpu) {
    // It takes memory 256 MiB at a time, even where that is the host's.
    let memory_hints = wgpu::MemoryHints::Manual { suballocated_device_memory_block_size: 1 << 29..1 << 29 };
    let descriptor = wgpu::DeviceDescriptor { required_limits, memory_hints, ..Default::default() };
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

pub fn auto_takes_hardware_for_large_jobs_and_never_software() {
    let backend = |request: &Request| Eroder::new(Backend::Auto).erode(request).unwrap().backend;
    let mut jobs =
        (0..).map(|doublings| job((1024, 1024), &format!("passes={}", 25 << doublings), Inputs::default()));
    let large =
        jobs.find(|request| Speeds::default().gpu_is_faster(&request.model().unwrap(), 1, false)).unwrap();
    assert_eq!(backend(&large), if GPU.is_software() { Backend::Cpu } else { Backend::Gpu });
    assert_eq!(backend(&job((20, 20), "", Inputs::default())), Backend::Cpu);
}

/// A copy of the shaders, with some text of one file replaced.
pub fn edited_shaders(name: &str, old: &str, new: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap().flatten() {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let text = std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(text.contains(old), "{name} no longer has {old}");
    std::fs::write(folder.path().join(name), text.replacen(old, new, 1)).unwrap();
    folder
}

pub fn shaders_reload_from_a_folder_and_errors_name_their_line() {
    let folder = edited_shaders("uplift.wgsl", "//", "// é\n\nconst oops: u32 = nonsense;\n//");
    let error = GPU.with_shaders(folder.path()).unwrap_err().to_string();
    assert!(error.starts_with("uplift.wgsl:3: ") && error.contains("nonsense"), "{error}");

    let folder =
        edited_shaders("uplift.wgsl", "apply_factor(job.uplift_rate,", "apply_factor(2u * job.uplift_rate,");
    let erode = |gpu: &Gpu, uplift_m: f64| {
        let request =
            job((20, 20), &format!("passes=3 erodibility=0 uplift_m={uplift_m}"), Inputs::default());
        Eroder::with_gpu(Backend::Gpu, gpu.clone()).erode(&request).unwrap().region
    };
    assert!(erode(&GPU.with_shaders(folder.path()).unwrap(), 0.25) == erode(&GPU, 0.5));
}
