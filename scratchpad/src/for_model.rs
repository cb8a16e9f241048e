//! Notes as the model reads them: in a reply of `read_notes`, and in the system prompt.
//! This file has what both share, which is how one note is written.

mod index;
mod reply;
mod system_prompt;

use extension_kit::screen;

pub use self::reply::read;
pub use self::system_prompt::{pins, prompt_section};
use crate::notes::{Entry, Name, Scope};

/// The most that a reply of `read_notes` takes, and also the pinned notes in the system prompt.
pub const MAX_REPLY_BYTES: usize = 16_000;
/// How much of that the notes may take. The rest is for the lines around them.
const MAX_NOTES_BYTES: usize = MAX_REPLY_BYTES - 600;

/// What stands before a note's text. Only the project's notes have a number, so that no other note
/// can be mistaken for one that the model may change.
fn label(entry: &Entry) -> String {
    let date = entry.row.local_time().map(|time| format!("[{}] ", time.date())).unwrap_or_default();
    let marks = entry.marks();
    match (&entry.name, entry.scope) {
        (Name::Team(name), _) => format!("- {marks}{name}: "),
        (Name::Number(_), Scope::Global) => format!("- [global] {date}{marks}"),
        (Name::Number(number), Scope::Project) => format!("{number}. {date}{marks}"),
    }
}

/// A note's label and all of its text. Every line but the first is indented, so that none can pass
/// for another note.
fn whole(entry: &Entry) -> String {
    label(entry) + &screen::inert(&entry.listed_text()).replace('\n', "\n    ")
}

/// Cuts `text` to `max_bytes` if it is longer. It then ends with `ending`, within that size.
fn cut(mut text: String, max_bytes: usize, ending: &str) -> String {
    if text.len() > max_bytes {
        text.truncate(text.floor_char_boundary(max_bytes.saturating_sub(ending.len())));
        text += ending;
    }
    text
}
