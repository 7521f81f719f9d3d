//! Ctrl-C and SIGTERM. The first process of a container is not ended by a signal that it leaves to the system.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

fn is_first_process() -> bool {
    std::process::id() == 1
}

/// Has a signal end the process whenever `armed` is set, as it would any other.
fn end_on(signal: i32, armed: Arc<AtomicBool>) -> io::Result<()> {
    match is_first_process() {
        true => flag::register_conditional_shutdown(signal, 128 + signal, armed).map(drop),
        false => flag::register_conditional_default(signal, armed).map(drop),
    }
}

/// For a command that has nothing to finish first.
pub fn end_at_once() {
    for signal in [SIGINT, SIGTERM].into_iter().filter(|_| is_first_process()) {
        end_on(signal, Arc::new(true.into())).ok();
    }
}

/// The first signal sets `stop`, and a second ends the process.
#[derive(Default)]
pub struct Caught {
    pub stop: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

impl Caught {
    pub fn new() -> io::Result<Self> {
        let caught = Self::default();
        for signal in [SIGINT, SIGTERM] {
            end_on(signal, Arc::clone(&caught.stop))?;
            flag::register_usize(signal, Arc::clone(&caught.signal), signal as usize)?;
            flag::register(signal, Arc::clone(&caught.stop))?;
        }
        Ok(caught)
    }

    /// A shell's loop ends only if it sees that the signal was the end of us.
    pub fn pass_on(&self) {
        match self.signal.load(Ordering::Relaxed) as i32 {
            0 => {}
            signal if is_first_process() => std::process::exit(128 + signal),
            signal => drop(signal_hook::low_level::emulate_default_handler(signal)),
        }
    }
}
