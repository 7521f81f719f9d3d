//! The herd in a window. Drag or press the arrows to pan, scroll or press + and − to zoom, and click to add an animal
//! or to remove one. The title has the frame time.
//!
//!     cargo run --release --example live

mod herd;
mod screen;

use herd::Herd;
use screen::Screen;
use std::error::Error;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::WindowId;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// In pixels: how far an arrow pans, and how far a button may move while it is down and still be a click.
const ARROW: f64 = 48.0;
const CLICK: f64 = 4.0;
/// A touchpad scrolls this many pixels to a step of zoom.
const NOTCH: f64 = 60.0;
const REPORT_EVERY: Duration = Duration::from_millis(500);

struct Game {
    herd: Herd,
    screen: Screen,
    pointer: [f64; 2],
    /// While the button is down, how far the pointer has moved.
    dragged: Option<f64>,
    scrolled: f64,
    stepped: Instant,
    /// Since the title was last set: when that was, the frames, and the time that drawing them took.
    report: (Instant, u32, Duration),
}

impl Game {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let (mut herd, screen, now) = (Herd::new()?, Screen::new(events)?, Instant::now());
        herd.resize(screen.size())?;
        let (pointer, report) = (screen.size().map(|side| f64::from(side) / 2.0), (now, 0, Duration::ZERO));
        Ok(Self { herd, screen, pointer, dragged: None, scrolled: 0.0, stepped: now, report })
    }

    fn frame(&mut self) -> Result<()> {
        let seconds = std::mem::replace(&mut self.stepped, Instant::now()).elapsed().as_secs_f64();
        self.herd.step(seconds.min(0.1))?;
        let (since, frames, drawing) = &mut self.report;
        (*frames, *drawing) = (*frames + 1, *drawing + self.screen.show(&self.herd.scene)?);
        if since.elapsed() >= REPORT_EVERY {
            let (ms, fps) = (
                drawing.as_secs_f64() * 1e3 / f64::from(*frames),
                f64::from(*frames) / since.elapsed().as_secs_f64(),
            );
            let animals = self.herd.animals();
            self.screen.window.set_title(&format!(
                "dotform: {animals} animals, {ms:.1} ms to draw, {fps:.0} frames a second"
            ));
            self.report = (Instant::now(), 0, Duration::ZERO);
        }
        self.screen.window.request_redraw();
        Ok(())
    }

    fn zoom(&mut self, steps: f64) -> Result<()> {
        self.scrolled += steps;
        let whole = self.scrolled.trunc();
        self.scrolled -= whole;
        Ok(self.herd.zoom(whole as isize, self.pointer, &mut self.screen.renderer)?)
    }

    fn handle(&mut self, event: WindowEvent, events: &ActiveEventLoop) -> Result<()> {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => self.frame()?,
            WindowEvent::Resized(_) => {
                self.screen.resize();
                self.herd.resize(self.screen.size())?;
            }
            WindowEvent::CursorMoved { position, .. } => {
                let from = std::mem::replace(&mut self.pointer, self.screen.pixel(position));
                if let Some(dragged) = &mut self.dragged {
                    let by = [from[0] - self.pointer[0], from[1] - self.pointer[1]];
                    *dragged += by[0].hypot(by[1]);
                    self.herd.pan(by)?;
                }
            }
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                let dragged = std::mem::replace(&mut self.dragged, state.is_pressed().then_some(0.0));
                if dragged.is_some_and(|dragged| dragged < CLICK) {
                    self.herd.click(self.pointer, &mut self.screen.renderer)?;
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                self.zoom(lines.into())?
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => {
                self.zoom(by.y / NOTCH)?
            }
            WindowEvent::KeyboardInput { event, .. } if event.state == ElementState::Pressed => {
                match event.logical_key.as_ref() {
                    Key::Named(NamedKey::Escape) => events.exit(),
                    Key::Named(NamedKey::ArrowLeft) => self.herd.pan([-ARROW, 0.0])?,
                    Key::Named(NamedKey::ArrowRight) => self.herd.pan([ARROW, 0.0])?,
                    Key::Named(NamedKey::ArrowUp) => self.herd.pan([0.0, -ARROW])?,
                    Key::Named(NamedKey::ArrowDown) => self.herd.pan([0.0, ARROW])?,
                    Key::Character("+" | "=") => self.zoom(1.0)?,
                    Key::Character("-") => self.zoom(-1.0)?,
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// The game once its window is open, or why it stopped.
struct App(Result<Option<Game>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Ok(None) = self.0 {
            self.0 = Game::new(events).map(Some).inspect_err(|_| events.exit());
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Ok(Some(game)) = &mut self.0
            && let Err(error) = game.handle(event, events)
        {
            self.0 = Err(error);
            events.exit();
        }
    }
}

fn main() -> std::process::ExitCode {
    let run = || -> Result<()> {
        let mut app = App(Ok(None));
        EventLoop::new()?.run_app(&mut app)?;
        app.0.map(drop)
    };
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            std::process::ExitCode::FAILURE
        },
        |()| std::process::ExitCode::SUCCESS,
    )
}
