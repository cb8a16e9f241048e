//! What the user or the model can ask for, and what they get.

use std::path::PathBuf;
use std::rc::Rc;

use crate::change::Change;
use crate::error::Error;
use crate::for_model::Page;
use crate::note_text::NoteText;
use crate::notebook::{Note, Notebook};
use crate::notice::Notice;
use crate::row::Number;
use crate::store::{Changed, Purged, Shared};

/// Whose notes a request is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// Those that belong to this folder.
    Project(PathBuf),
    Global,
}

#[derive(Debug, PartialEq)]
pub enum Request {
    Add(NoteText),
    /// The notes that hold these words; all notes for none.
    List(String),
    Show(Number),
    /// A note's bare text, for an editor.
    Text(Number),
    Change(Change),
    Undo,
    Recover,
    Purge,
    Share,
    Where,
    /// The model's: its reads cover the global notes too.
    ReadNotes(Page),
    WriteNote {
        text: NoteText,
        replaces: Option<Number>,
    },
    PinnedSection,
}

/// A request that fails has notices too: "no such note" is often explained by a loss.
pub struct Outcome {
    pub answer: Result<Answer, Error>,
    pub notices: Vec<Notice>,
}

pub enum Answer {
    Listed { notebook: Rc<Notebook>, words: String },
    Shown { notebook: Rc<Notebook>, note: Note },
    Text(String),
    Path(PathBuf),
    Done(Done),
}

/// An answer that is only a message.
pub enum Done {
    Noted { number: Number, text: NoteText },
    AlreadyNoted(Number),
    Changed(Changed),
    Purged(Purged),
    Shared(Shared),
}
