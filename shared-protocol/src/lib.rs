//! What zot and any extension agree on. Knows none of the extensions.
//!
//! An extension implements [`Extension`] and hands itself to [`serve`].

mod connection;
mod extension;
mod host;
mod inbox;
mod incoming;
mod manifest;
mod outgoing;
mod panel;
mod session;
mod state_dir;

#[cfg(feature = "fake-host")]
pub mod fake_host;
pub mod files;
pub mod screen;
pub mod settings;
pub mod shell;
pub mod words;

pub use connection::{SERVE_FLAG, serve, started_by_zot};
pub use extension::{Extension, Failure, Identity, Reply};
pub use host::{Host, log};
pub use incoming::{Event, EventKind, Key, Stop, ToolResult};
pub use manifest::Manifest;
pub use outgoing::{FrameTooLarge, Level};
pub use panel::{Panel, PanelSize, Row, Scroll};
pub use session::{SessionMeta, inherited_session_file};
pub use state_dir::state_dir;
