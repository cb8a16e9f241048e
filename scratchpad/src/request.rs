//! What the user can ask for, from zot or from the shell, and carrying it out.

use crate::change::Change;
use crate::error::Error;
use crate::listing;
use crate::notebook::Notebook;
use crate::row::{Author, NoteText, Number};
use crate::store::{Changed, Store};

#[derive(Debug, PartialEq)]
pub enum Request {
    Add(NoteText),
    /// The notes that hold these words; all notes for none.
    List(String),
    Show(Number),
    Change(Change),
    Undo,
}

pub enum Outcome {
    Noted(Number),
    Listed { notebook: Notebook, words: String },
    Shown { notebook: Notebook, number: Number },
    Changed(Changed),
}

impl Request {
    pub fn run(self, store: &Store) -> Result<Outcome, Error> {
        Ok(match self {
            Self::Add(text) => Outcome::Noted(store.add(&text, Author::User)?),
            Self::List(words) => Outcome::Listed { notebook: store.read()?, words },
            Self::Show(number) => Outcome::Shown { notebook: store.read()?, number },
            Self::Change(change) => Outcome::Changed(store.apply(&change)?),
            Self::Undo => Outcome::Changed(store.undo()?),
        })
    }
}

pub fn noted(number: Number) -> String {
    format!("noted (#{number})")
}

impl Changed {
    /// `undo` is how this user would ask for it.
    pub fn report(&self, undo: &str) -> String {
        let hint = if self.undoable { format!("; {undo} takes it back") } else { String::new() };
        let strays =
            listing::strays_kept(self.strays).map(|kept| format!("\n{kept}")).unwrap_or_default();
        format!("{}{hint}{strays}", self.summary)
    }
}

/// `7`, or `#7` as listings show it.
pub fn parse_number(word: &str) -> Result<Number, Error> {
    word.strip_prefix('#').unwrap_or(word).parse().map_err(|_| Error::NotANumber(word.into()))
}
