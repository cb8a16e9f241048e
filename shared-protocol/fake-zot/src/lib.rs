//! A stand-in for zot. It runs the real binary and exchanges raw JSON, so a misspelt field in
//! the typed frames cannot agree with itself.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub mod faults;
mod host;
mod sandbox;
mod wire;

pub use host::{FakeHost, Frames};
pub use sandbox::Sandbox;
pub use wire::Wire;
