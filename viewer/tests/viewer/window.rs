//! The real window, on a virtual display.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use egui::accesskit::Role;

use crate::files::SMALL;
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

/// The viewer on a display of its own.
struct Window {
    viewer: Running,
    _xvfb: Running,
    display: String,
    /// What the viewer prints, which is a line for each frame.
    lines: Receiver<String>,
    /// The viewer's temporary folder.
    temporary: tempfile::TempDir,
}

impl Window {
    fn open(flags: &[&str]) -> Self {
        let xvfb = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "1024x800x24", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .spawn();
        let mut xvfb = Running(xvfb.unwrap());
        let display =
            format!(":{}", BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let (mut viewer, temporary) = (Command::new(VIEWER), tempfile::tempdir().unwrap());
        viewer.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        viewer.env("TMPDIR", temporary.path()).args(flags);
        viewer.args(["--detail", "0", "--frame-times", "--window", &format!("{}x{}", SIZE[0], SIZE[1])]);
        let mut viewer = Running(viewer.stderr(Stdio::piped()).spawn().unwrap());
        let ((sender, lines), printed) = (channel(), BufReader::new(viewer.0.stderr.take().unwrap()).lines());
        std::thread::spawn(move || printed.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { viewer, _xvfb: xvfb, display, lines, temporary }
    }

    fn xdotool(&self, script: &str) {
        let status = Command::new("xdotool").env("DISPLAY", &self.display).args(script.split(' ')).status();
        assert!(status.unwrap().success(), "xdotool {script}");
    }

    /// The next line that has some words in it.
    fn line_with(&self, words: &str) -> String {
        let mut lines = std::iter::from_fn(|| self.lines.recv_timeout(Duration::from_secs(600)).ok());
        lines.find(|line| line.contains(words)).unwrap_or_else(|| panic!("the viewer never said {words:?}"))
    }

    /// The pass that the next frame shows.
    fn next_pass(&self) -> u32 {
        self.line_with("pass ").split_once("pass ").unwrap().1.split_once(',').unwrap().0.parse().unwrap()
    }

    /// The checksum and the eye, once the window has no work left and has stopped drawing.
    fn at_rest(&self) -> (String, String) {
        let mut last = self.lines.recv_timeout(Duration::from_secs(600)).expect("a frame");
        for _ in 0..2000 {
            let idle = last.contains(": idle");
            match self.lines.recv_timeout(Duration::from_secs(if idle { 5 } else { 600 })) {
                Ok(frame) => last = frame,
                Err(_) => {
                    assert!(idle, "the viewer stopped at: {last}");
                    let (checksum, eye) =
                        last.split_once("checksum ").unwrap().1.split_once(", eye ").unwrap();
                    return (checksum.into(), eye.into());
                }
            }
        }
        panic!("an idle window goes on drawing");
    }
}

pub fn the_real_window_orbits_follows_a_slider_and_rests() {
    let flags = ["--size", "60x50", "--set", "erosion.passes=20"];
    let session = Session::new(&flags);
    let (slider, middle) = (
        session.control(Role::Slider, "Land height").rect().center() + egui::vec2(30.0, 0.0),
        session.rect("Picture").center(),
    );
    let window = Window::open(&flags);
    let mouse = |script: String| {
        window.xdotool(&script);
        window.at_rest()
    };

    let (checksum, eye) = window.at_rest();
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

/// A fault would restart the erosion from pass 0, on the CPU.
pub fn resizing_does_not_disturb_erosion_on_the_gpu() {
    let window = Window::open(&[
        "--backend",
        "gpu",
        "--size",
        "120x120",
        "--set",
        "erosion.passes=2000",
        "--view",
        "height",
    ]);
    let mut reached = 0;
    while reached == 0 {
        reached = window.next_pass();
    }
    for step in 1..=8 {
        window.xdotool(&format!("search --name Quell windowsize {} 480", 860 + 4 * step));
        let pass = window.next_pass();
        assert!(pass >= reached, "pass {pass} came after pass {reached}");
        reached = pass;
    }
}

pub fn an_exit_that_cannot_be_refused_rescues_the_painting() {
    let mut window = Window::open(&SMALL);
    window.line_with(": idle");
    window.xdotool("search --name Quell windowfocus --sync mousemove 600 380 key b");
    window.at_rest();
    window.xdotool("mousedown 1 mousemove 640 380");
    window.line_with(": working");
    window.xdotool("mouseup 1 key ctrl+q");
    window.at_rest();
    assert!(window.viewer.0.try_wait().unwrap().is_none(), "the shortcut asks first");

    let id = window.viewer.0.id();
    assert!(Command::new("sh").args(["-c", &format!("kill {id}")]).status().unwrap().success());
    let folder = window.temporary.path().join(format!("quell-rescued-{id}"));
    window.line_with(folder.to_str().unwrap());
    assert!(window.viewer.0.wait().unwrap().success());
    assert!(quell::io::Project::open(&folder).unwrap().request.inputs.uplift.is_some());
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
