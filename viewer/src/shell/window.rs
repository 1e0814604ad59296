//! The native window. It sleeps until there is input or a result, and survives the loss of its device.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use quell::{Error, Result};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::painter::Painter;
use super::signals::Termination;
use crate::{App, Args, Graphics, graphics};

/// Opens the window, and returns when it is closed.
pub fn run_window(args: &Args) -> Result<()> {
    let mut builder = EventLoop::<Instant>::with_user_event();
    // The default menu takes Cmd+Q and ends the process, with no chance to ask about unsaved painting.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let events = builder.build().map_err(no_window)?;
    let (proxy, waker) = (events.create_proxy(), events.create_proxy());
    let termination = Termination::watch(move || _ = waker.send_event(Instant::now()));
    let mut shell = Shell { args, proxy, termination, open: None, due: None, outcome: Ok(()) };
    events.run_app(&mut shell).map_err(no_window)?;
    shell.outcome
}

fn no_window(cause: impl std::fmt::Display) -> Error {
    Error::Gpu(format!("cannot open a window; --screenshot FILE.png needs none\n({cause})"))
}

/// Everything that goes when the device does.
struct Screen {
    graphics: Graphics,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    painter: Painter,
    input: egui_winit::State,
}

impl Screen {
    fn new(window: &Arc<Window>, proxy: &EventLoopProxy<Instant>) -> Result<Self> {
        let instance = graphics::instance();
        // With no driver there is no surface either, and the missing adapter is the better message.
        let surface = instance.create_surface(window.clone());
        let graphics = Graphics::open(&instance, surface.as_ref().ok())?;
        let surface = surface.map_err(no_window)?;
        let mut config =
            surface.get_default_config(&graphics.adapter, 1, 1).ok_or_else(|| no_window("no surface"))?;
        config.format =
            egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&graphics.adapter).formats)
                .map_err(no_window)?;
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let (context, proxy) = (egui::Context::default(), proxy.clone());
        context.set_request_repaint_callback(move |repaint| {
            if let Some(due) = Instant::now().checked_add(repaint.delay) {
                _ = proxy.send_event(due);
            }
        });
        let most_texels = Some(graphics.device.limits().max_texture_dimension_2d as usize);
        let scale = Some(window.scale_factor() as f32);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, most_texels);
        Ok(Self {
            painter: Painter::new(&graphics, config.format),
            graphics,
            surface,
            config,
            configured: false,
            input,
        })
    }

    /// The texture to draw into, unless the window is minimised, hidden or changing.
    fn acquire(&mut self, window: &Window) -> Option<wgpu::SurfaceTexture> {
        use wgpu::CurrentSurfaceTexture::{Lost, Outdated, Suboptimal, Success, Timeout};
        let size = window.inner_size().into();
        if !self.configured || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            let Graphics { device, queue, .. } = &self.graphics;
            queue.while_paused(|| self.surface.configure(device, &self.config));
            self.configured = true;
        }
        if self.graphics.fault().is_some() {
            return None;
        }
        match self.surface.get_current_texture() {
            Success(texture) | Suboptimal(texture) => return Some(texture),
            Lost => self.graphics.fail("the window's surface was lost".into()),
            Outdated | Timeout => {
                self.configured = false;
                window.request_redraw();
            }
            _ => {}
        }
        None
    }
}

struct Open {
    screen: Option<Screen>,
    window: Arc<Window>,
    /// It is dropped after the window, as it waits for its threads.
    app: App,
    title: String,
    /// Devices that have failed since a frame was last drawn at rest.
    faults: u32,
}

struct Shell<'a> {
    args: &'a Args,
    proxy: EventLoopProxy<Instant>,
    termination: Termination,
    open: Option<Open>,
    /// When the next frame is wanted.
    due: Option<Instant>,
    outcome: Result<()>,
}

impl Shell<'_> {
    fn open(&self, events: &ActiveEventLoop) -> Result<Open> {
        let size = winit::dpi::LogicalSize::<u32>::from(self.args.window);
        let attributes = Window::default_attributes().with_title("Quell").with_inner_size(size);
        let attributes = attributes.with_min_inner_size(winit::dpi::LogicalSize::new(860, 480));
        let window = Arc::new(events.create_window(attributes).map_err(no_window)?);
        let screen = Screen::new(&window, &self.proxy)?;
        let app = App::new(self.args, &screen.graphics, screen.input.egui_ctx())?;
        Ok(Open { app, screen: Some(screen), window, title: String::new(), faults: 0 })
    }

    /// egui's renderer panics if the device is lost in the middle of a frame. Any other panic is a
    /// bug, and ends the window, but not before the project is saved.
    fn redraw_or_rescue(&mut self) -> Result<()> {
        catch_unwind(AssertUnwindSafe(|| self.redraw())).unwrap_or_else(|_| match &self.open {
            Some(Open { screen: Some(screen), window, .. }) if screen.graphics.fault().is_some() => {
                window.request_redraw();
                Ok(())
            }
            Some(open) => Err(open.app.rescue(Error::Gpu("the viewer met a bug".into()))),
            None => Ok(()),
        })
    }

    fn redraw(&mut self) -> Result<()> {
        const MOST_FAULTS: u32 = 5;
        let Some(open) = &mut self.open else { return Ok(()) };
        if let Some(fault) = open.screen.as_ref().and_then(|screen| screen.graphics.fault()) {
            // A window takes one surface at a time, and a driver takes a moment to come back.
            open.screen = None;
            open.faults += 1;
            std::thread::sleep(Duration::from_millis(300));
            let screen = if open.faults < MOST_FAULTS {
                Screen::new(&open.window, &self.proxy)
            } else {
                Err(Error::Gpu(fault.clone()))
            };
            let recovered = screen.and_then(|screen| {
                open.app.recover(&screen.graphics, screen.input.egui_ctx(), &fault).map(|()| screen)
            });
            open.screen = Some(recovered.map_err(|error| open.app.rescue(error))?);
        }
        let Open { app, screen: Some(screen), window, title, faults } = open else { return Ok(()) };
        let size = window.inner_size();
        if size.width == 0 || size.height == 0 || window.is_minimized() == Some(true) {
            return Ok(());
        }
        let started = Instant::now();
        let context = screen.input.egui_ctx().clone();
        let mut output = context.run_ui(screen.input.take_egui_input(window), |ui| app.ui(ui));
        screen.input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        let frame = screen.acquire(window);
        screen.painter.paint(&context, output, app, frame.as_ref().map(|frame| &frame.texture));
        if let Some(frame) = frame {
            window.pre_present_notify();
            screen.graphics.queue.present(frame);
        }
        if screen.graphics.fault().is_some() {
            window.request_redraw();
        } else if !app.busy() {
            *faults = 0;
        }
        if *title != app.title() {
            *title = app.title();
            window.set_title(title);
        }
        if self.args.frame_times {
            eprintln!("frame {:.1?}: {}", started.elapsed(), app.summary());
        }
        Ok(())
    }
}

impl ApplicationHandler<Instant> for Shell<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            self.outcome = self.open(events).map(|open| self.open = Some(open));
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, due: Instant) {
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Open { app, screen: Some(screen), window, .. }) = &mut self.open else { return };
        match event {
            WindowEvent::RedrawRequested => self.outcome = self.redraw_or_rescue(),
            WindowEvent::CloseRequested => {
                app.ask_to_close();
                window.set_minimized(false);
                window.request_redraw();
            }
            _ if screen.input.on_window_event(window, &event).repaint => window.request_redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let goes_on = self.outcome.is_ok() && !self.termination.is_asked();
        let Some(open) = self.open.as_ref().filter(|open| goes_on && !open.app.closed()) else {
            return events.exit();
        };
        if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            open.window.request_redraw();
        }
        events.set_control_flow(self.due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// Some exits cannot be refused: a signal, or on macOS the Dock's Quit and logging out. macOS ends the
    /// process as soon as this returns, so the painting is saved and reported here.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A failure has rescued the project already.
        if let Some(open) =
            self.open.as_ref().filter(|open| self.outcome.is_ok() && open.app.would_lose_painting())
        {
            let rescued = open.app.save_aside();
            eprintln!("The viewer was ended with unsaved painting. {rescued}");
        }
        self.open = None;
    }
}
