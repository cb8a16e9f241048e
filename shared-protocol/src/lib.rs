//! The frames that zot and an extension exchange, one JSON object on each line. Nothing here does
//! I/O; `extension-kit`, in this folder, has the connection.
//!
//! ```
//! use shared_protocol::{Action, Incoming, Outgoing};
//!
//! let line = br#"{"type":"command_invoked","id":"1","name":"greet","args":"Kim"}"#;
//! let mut reply = Vec::new();
//! if let Incoming::CommandInvoked { id, args, .. } = Incoming::parse(line)? {
//!     let action = Action::Display { display: format!("hello, {args}") };
//!     Outgoing::CommandResponse { id: &id, action, error: None }.append_to(&mut reply)?;
//! }
//! assert_eq!(
//!     reply.trim_ascii_end(),
//!     br#"{"type":"command_response","id":"1","action":"display","display":"hello, Kim"}"#
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A conversation opens with [`Outgoing::Hello`], the registrations and [`Outgoing::Ready`]. After
//! that zot sends [`Incoming`] frames, and each [`Request`] among them needs one answer with its
//! id.

mod event;
mod incoming;
mod outgoing;

use serde::{Deserialize, Deserializer};

pub use self::event::{Event, EventKind, Stop};
pub use self::incoming::{Incoming, Key, Request, ToolResult};
pub use self::outgoing::{Action, Content, FrameTooLarge, Level, Outgoing, PanelSpec, PanelView};

/// For `#[serde(deserialize_with)]`. zot is written in Go, which gives `null` for an empty list.
pub fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
