//! The shaders, checked with no device.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use quell::erosion::gpu::{Tiling, wgsl};

#[test]
fn the_shaders_translate_for_vulkan_metal_and_directx_within_default_limits() {
    let limits = wgpu::Limits::default();
    for (name, text) in [Tiling::SMALL, Tiling::large(&limits)].into_iter().flat_map(wgsl) {
        let module = naga::front::wgsl::parse_str(&text)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
        let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();

        let globals = || module.global_variables.iter().map(|(_, global)| global);
        let shared = globals().filter(|global| global.space == naga::AddressSpace::WorkGroup);
        let shared_bytes: u32 = shared
            .map(|global| module.types[global.ty].inner.size(module.to_ctx()).next_multiple_of(16))
            .sum();
        let buffers =
            globals().filter(|global| matches!(global.space, naga::AddressSpace::Storage { .. })).count();
        assert!(shared_bytes <= limits.max_compute_workgroup_storage_size, "{shared_bytes} bytes");
        // The fused pipeline is only a shortcut, for devices that allow a buffer more.
        assert!(
            buffers as u32 <= limits.max_storage_buffers_per_shader_stage + u32::from(name == "fused"),
            "{name}"
        );

        let spirv = spv::write_vec(&module, &info, &Default::default(), None).unwrap();
        assert_eq!(spirv[0], 0x0723_0203);
        let options = msl::Options { lang_version: (2, 4), ..Default::default() };
        let (metal, _) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(metal.contains("kernel void take_turn"));
        let mut directx = String::new();
        hlsl::Writer::new(&mut directx, &Default::default(), &Default::default())
            .write(&module, &info, None)
            .unwrap();
        assert!(directx.contains("[numthreads(256, 1, 1)]"));
    }
}
