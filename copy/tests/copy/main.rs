//! The real binary, driven over zot's protocol and from the shell.

mod answers;
mod calls;
mod clear;
mod clipboard;
mod exports;
mod files;
mod marks;
mod page;
mod parts;
mod picker;
mod recorded;
#[cfg(target_os = "linux")]
mod servers;
mod session;
mod sessions;
mod shell;

const PROGRAM: &str = env!("CARGO_BIN_EXE_zot-copy");
