//! Notes and the changes to them, as plain values.

mod change;
mod entry;
mod notebook;
pub mod restore;
mod row;

pub use self::change::{Change, Changed, Selection, Step, StepKind, parse_number};
pub use self::entry::{Entry, Group, Name, Scope};
pub use self::notebook::{Bytes, Notebook};
pub use self::row::{Author, MAX_NUMBER, MAX_TEXT_BYTES, Note, NoteText, Number, Row};
