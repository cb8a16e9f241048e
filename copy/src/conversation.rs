//! What was said, as the user saw it.
//!
//! The session file gives the order, the prompts and the past. Only zot's events tell how a text
//! ended, and whether another extension rewrote or blocked it. The `tracker` works that out,
//! `marks` keeps it on disk, and the `follower` connects both to the open session. A `snapshot`
//! is the file with its marks applied, or the events alone if there is no file.

mod entry;
mod follower;
mod history;
mod mark;
mod marks;
mod prune;
mod snapshot;
mod tracker;

pub use self::entry::{Ending, Entry, Text};
pub use self::follower::Follower;
pub use self::snapshot::{Conversation, Entries, Header, Source};
