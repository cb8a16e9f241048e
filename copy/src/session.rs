//! zot's session files: finding one, and reading it from its end.

mod backward;
mod file;
pub mod locate;
pub mod prompt;
mod row;

pub use self::file::{Calls, Item, ItemsBackward, SessionFile};
pub use self::row::{Message, Role};
