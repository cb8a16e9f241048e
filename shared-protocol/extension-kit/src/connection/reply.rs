//! What a handler shows the user.

use shared_protocol::Level;

pub enum Reply {
    Silent,
    /// Any text: it is made inert and wrapped, and opens as a panel if the screen cannot hold it.
    Message(Level, String),
    /// Opens the panel that [`Extension::panel`](crate::Extension::panel) draws.
    Panel,
    /// Put into the editor, not submitted.
    Insert(String),
}
