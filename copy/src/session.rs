//! zot's session files: finding one, and reading it from its end.

mod backward;
mod entry;
mod file;
pub mod locate;
pub mod prompt;
mod row;

pub use self::entry::{Ending, Entry, Item, Text};
pub use self::file::{Calls, ItemsBackward, SessionFile};
