//! Devices that are lost or too weak.

use quell_viewer::Graphics;

use crate::files::{SMALL, paint};
use crate::session::{Session, checksum_of, share};

pub fn a_lost_device_loses_no_work() {
    let mut session = Session::on(Graphics::headless().unwrap(), &SMALL);
    paint(&mut session, "Uplift");
    let painted = session.checksum();
    session.graphics.device().destroy();
    _ = session.graphics.device().poll(wgpu::PollType::Poll);
    session.app_mut().draw();
    let fault = session.graphics.fault().unwrap();

    let (graphics, context) = (Graphics::headless().unwrap(), session.harness.ctx.clone());
    session.app_mut().recover(&graphics, &context, &fault).unwrap();
    session.graphics = graphics;
    session.settle();
    assert_eq!(session.checksum(), painted);
    assert!(share(&session.picture(), |_, g, b| g > b + 20) > 0.1);
    assert!(session.shows("Erosion is now on the CPU"));

    // A fault that keeps coming back thins the ground that is drawn, and never the result.
    let whole = session.picture();
    for _ in 0..6 {
        let graphics = session.graphics.clone();
        session.app_mut().recover(&graphics, &context, &fault).unwrap();
    }
    session.click("Dismiss");
    assert!(session.picture() != whole && session.checksum() == painted);
    session.click("Undo");
    assert!(session.app().request().inputs.uplift.is_none());
}

pub fn an_adapter_too_weak_for_the_kernels_leaves_erosion_to_the_cpu() {
    let weak = Graphics::headless_within(|limits| wgpu::Limits {
        max_storage_buffers_per_shader_stage: 7,
        ..limits
    });
    let mut session = Session::on(weak.unwrap(), &[&SMALL[..], &["--backend", "gpu"]].concat());
    assert!(session.shows("Eroding on the CPU"));
    assert_eq!(session.checksum(), checksum_of(session.app().request()));
    assert!(share(&session.picture(), |_, g, b| g > b + 20) > 0.1);
}
