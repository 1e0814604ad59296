//! The real window, on a virtual display.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use egui::accesskit::Role;

use crate::session::{SIZE, Session};

const VIEWER: &str = env!("CARGO_BIN_EXE_quell-viewer");

pub fn has_tools() -> bool {
    [("Xvfb", "-help"), ("xdotool", "version")]
        .iter()
        .all(|(tool, flag)| Command::new(tool).arg(flag).output().is_ok())
}

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The checksum and the eye, once the window has no work left and has stopped drawing.
fn at_rest(frames: &Receiver<String>) -> (String, String) {
    let mut last = frames.recv_timeout(Duration::from_secs(600)).expect("a frame");
    for _ in 0..2000 {
        let idle = last.contains(": idle");
        match frames.recv_timeout(Duration::from_secs(if idle { 5 } else { 600 })) {
            Ok(frame) => last = frame,
            Err(_) => {
                assert!(idle, "the viewer stopped at: {last}");
                let (checksum, eye) = last.split_once("checksum ").unwrap().1.split_once(", eye ").unwrap();
                return (checksum.into(), eye.into());
            }
        }
    }
    panic!("an idle window goes on drawing");
}

pub fn the_real_window_orbits_follows_a_slider_and_rests() {
    let flags = ["--size", "60x50", "--set", "erosion.passes=20"];
    let session = Session::new(&flags);
    let (slider, middle) =
        (session.control(Role::Slider, "Infill").rect().center(), session.rect("Picture").center());

    let xvfb = Command::new("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "1024x800x24", "-nolisten", "tcp"])
        .stdout(Stdio::piped())
        .spawn();
    let mut xvfb = Running(xvfb.unwrap());
    let display =
        format!(":{}", BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let mut viewer = Command::new(VIEWER);
    viewer.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
    viewer.args(flags).args([
        "--detail",
        "0",
        "--frame-times",
        "--window",
        &format!("{}x{}", SIZE[0], SIZE[1]),
    ]);
    let mut viewer = Running(viewer.stderr(Stdio::piped()).spawn().unwrap());
    let ((sender, frames), lines) = (channel(), BufReader::new(viewer.0.stderr.take().unwrap()).lines());
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mouse = |script: String| {
        assert!(
            Command::new("xdotool")
                .env("DISPLAY", &display)
                .args(script.split(' '))
                .status()
                .unwrap()
                .success()
        );
        at_rest(&frames)
    };

    let (checksum, eye) = at_rest(&frames);
    assert_eq!(checksum, session.checksum());
    let (x, y) = (middle.x as u32, middle.y as u32);
    mouse(format!("mousemove {x} {y} mousedown 1"));
    mouse(format!("mousemove {} {y}", x + 90));
    let turned = mouse(format!("mouseup 1 mousemove {} {}", slider.x as u32, slider.y as u32));
    assert!(turned.0 == checksum && turned.1 != eye, "{turned:?}");
    mouse("mousedown 1".into());
    let slid = mouse("mouseup 1".into());
    assert!(slid.0 != checksum && slid.0 != "none", "{slid:?}");
}

pub fn with_no_adapter_it_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    // The viewer is built without OpenGL, so this leaves it no adapter.
    let output = Command::new(VIEWER)
        .env("WGPU_BACKEND", "gl")
        .arg("--screenshot")
        .arg(folder.path().join("a.png"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers"));
}
