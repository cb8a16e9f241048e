//! A stand-in for zot. It runs the real binary and exchanges raw JSON, so a misspelt field in
//! the typed frames cannot agree with itself.

mod conversation;
mod sandbox;
mod wire;

pub use conversation::{FakeHost, Frames};
pub use sandbox::Sandbox;
pub use wire::Wire;
