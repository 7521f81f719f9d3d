//! The `dotform` command.

fn main() -> std::process::ExitCode {
    // Headless Mesa prints an error that means nothing if this is missing.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none_or(|folder| folder.is_empty()) {
        // SAFETY: no other thread has started, so nothing is reading the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", std::env::temp_dir()) };
    }
    dotform::cli::run(std::env::args_os())
}
