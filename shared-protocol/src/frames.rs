//! The JSON lines that zot and an extension exchange. Nothing here does I/O.

mod event;
mod incoming;
mod null;
mod outgoing;

pub use self::event::{Event, EventKind, Stop};
pub(crate) use self::incoming::{Incoming, Request};
pub use self::incoming::{Key, ToolResult};
pub(crate) use self::null::null_as_default;
pub(crate) use self::outgoing::{Action, Content, Outgoing, PanelSpec, PanelView};
pub use self::outgoing::{FrameTooLarge, Level};
