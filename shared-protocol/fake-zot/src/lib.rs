//! A stand-in for zot. It runs an extension's real binary and exchanges raw JSON with it. Tests
//! that used the typed frames on both sides would pass even with a misspelt field.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub mod faults;
mod host;
mod sandbox;
mod wire;

pub use host::{FakeHost, Frames};
pub use sandbox::Sandbox;
pub use wire::Wire;
