//! The agent's answer to the clipboard or a file, as a zot extension and a shell tool.

mod call;
mod choices;
mod clipboard;
mod conversation;
mod deliver;
mod document;
mod error;
mod escapes;
mod file;
mod format;
mod receipt;
mod request;
mod secrets;
mod select;
mod session;
mod settings;
mod shell;
mod zot;

fn main() -> std::process::ExitCode {
    #[cfg(all(unix, not(any(target_os = "macos", target_os = "android"))))]
    if let Some(status) = clipboard::holder::run_if_asked() {
        return status;
    }
    if extension_kit::started_by_zot() {
        extension_kit::serve(zot::Copier::default())
    } else {
        shell::main()
    }
}
