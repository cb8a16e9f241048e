//! What the extensions share beyond the frames. It knows none of them.
//!
//! An extension implements [`Extension`] and hands itself to [`serve`]. This one is complete:
//!
//! ```
//! use extension_kit::{Extension, Failure, Host, Reply};
//! use shared_protocol::Level;
//!
//! struct Greeter;
//!
//! impl Extension for Greeter {
//!     const NAME: &str = "greeter";
//!     const VERSION: &str = "1.0.0";
//!     const CAPABILITIES: &[&str] = &["commands"];
//!
//!     fn register(&mut self, host: &mut Host) {
//!         host.register_command("greet", "NAME: say hello");
//!     }
//!
//!     fn command(&mut self, _: &mut Host, _name: &str, args: &str) -> Result<Reply, Failure> {
//!         if args.is_empty() {
//!             return Err("whom shall I greet?".into());
//!         }
//!         Ok(Reply::Message(Level::Success, format!("hello, {args}")))
//!     }
//! }
//!
//! fn main() {
//!     if extension_kit::started_by_zot() {
//!         extension_kit::serve(Greeter);
//!     }
//! }
//! ```
//!
//! `connection` turns the frames of [`shared_protocol`] into calls of an [`Extension`].
//! [`screen`] is for what is drawn, [`disk`] for what is kept, and [`cli`] for typed commands.

mod connection;
mod process;

pub mod cli;
pub mod disk;
pub mod screen;

pub use connection::{
    Extension, Failure, Host, NoProject, Reply, SERVE_FLAG, View, serve, started_by_zot,
};
