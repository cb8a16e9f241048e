//! Matching and ranking texts. Nothing here knows of notebooks or files.
#![allow(dead_code, unused_imports)]

mod filter;
mod fold;
mod query;
mod rank;
mod scan;
mod term;
mod words;

pub use filter::Filter;
pub use fold::{fold_into, same_text};
pub use rank::rank;

use crate::notebook::{Note, Notebook};

pub struct Query(Filter);

impl Query {
    pub fn new(words: &str) -> Self {
        Self(Filter::while_typing(words))
    }

    /// `folded` has been through [`fold_into`].
    pub fn matches(&self, folded: &str) -> bool {
        self.0.matches_folded(folded)
    }

    /// The matching notes, oldest first. A note is read only when the iterator reaches it.
    pub fn select(mut self, notebook: &Notebook) -> impl Iterator<Item = &Note> {
        let notes = notebook.notes().iter();
        notes.filter(move |note| self.0.is_empty() || self.0.matches(&notebook.row(note).text))
    }
}
