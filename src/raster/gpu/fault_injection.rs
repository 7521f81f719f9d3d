//! Lets tests destroy the device.

use std::sync::atomic::AtomicBool;

/// While it is set, each new device is destroyed at once.
pub static LOSE_NEW_DEVICES: AtomicBool = AtomicBool::new(false);

impl super::Gpu {
    pub fn destroy(&self) {
        self.device.destroy();
    }
}

/// The tests of a process share one device, so one that destroys it runs again in a process of its own.
pub fn alone(test: impl FnOnce()) {
    const MARK: &str = "DOTFORM_TEST_ALONE";
    if std::env::var_os(MARK).is_some() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let ran = again.args(["--exact", &name]).env(MARK, "1").output().unwrap();
    let said = String::from_utf8_lossy(&ran.stdout);
    assert!(
        ran.status.success() && said.contains("1 passed"),
        "{said}{}",
        String::from_utf8_lossy(&ran.stderr)
    );
}
