//! What the user or the model can ask for, and what they get.

use std::path::PathBuf;

use crate::error::Error;
use crate::for_model::Page;
use crate::notes::{Change, Changed, Entry, Name, NoteText, Number, Selection};
use crate::store::{Actor, Notice};

#[derive(Debug, PartialEq)]
pub enum Request {
    Add(NoteText),
    /// The notes that hold these words, or else the nearest ones. Without words, all open notes.
    /// A `#tag` at the very end counts as still being typed.
    Find(String),
    Show(Name),
    /// A note's bare text, for an editor.
    Text(Name),
    Change(Change),
    /// `None` stands for all notes that are not done.
    Share(Option<Selection>),
    Undo,
    Recover,
    Purge,
    Where,
    /// This and the rest are the model's. Its reads cover the global notes too.
    ReadNotes(Page),
    WriteNote {
        text: NoteText,
        replaces: Option<Number>,
    },
    MarkNoteDone(Number),
    PromptSection,
}

impl Request {
    /// For words that are complete.
    pub fn find(words: &str) -> Self {
        Self::Find(format!("{words} "))
    }
}

/// A request that fails has notices too: "no such note" is often explained by a loss.
pub struct Outcome {
    pub answer: Result<Answer, Error>,
    pub notices: Vec<Notice>,
}

pub enum Answer {
    Listed(Listing),
    Shown(Entry),
    Text(String),
    Path(PathBuf),
    Receipt(Receipt),
}

pub struct Listing {
    pub words: String,
    pub found: Vec<Entry>,
    /// What comes closest to `words`, if nothing was found.
    pub nearest: Vec<Entry>,
}

/// An answer that only says what was done.
pub enum Receipt {
    Noted {
        number: Number,
        text: NoteText,
    },
    AlreadyNoted(Number),
    Changed {
        changed: Changed,
        /// For an undo of somebody else's change, who that was.
        made_by: Option<Actor>,
    },
    Shared {
        changed: Changed,
        /// Names the new files to git.
        pathspec: String,
    },
    Purged {
        undo_steps: usize,
        lost_notes: usize,
    },
}
