//! Notes and the changes to them, as plain values.

mod change;
mod entry;
mod notebook;
pub mod restore;
mod row;
mod selection;

pub use self::change::{Change, Changed, Outcome, Renumbered, Step, StepKind};
pub use self::entry::{Entry, Group, Name, Scope};
pub use self::notebook::Notebook;
pub use self::row::{Author, Identity, MAX_NUMBER, MAX_TEXT_BYTES, Note, NoteText, Number, Row};
pub use self::selection::{Selection, parse_number};
