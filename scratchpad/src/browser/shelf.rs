//! The notes behind the panel, prepared so that a key never has to decode them all.

use std::ops::Range;

use crate::listing::Layout;
use crate::notebook::{Note, Notebook};
use crate::row::Number;
use crate::search::{Query, fold_into};

pub(super) struct Shelf {
    pub notebook: Notebook,
    pub layout: Layout,
    /// Every note's text, in the one letter case that search uses.
    folded: String,
    /// In the order of listings.
    entries: Vec<Entry>,
    /// Indices of the entries that pass the filter.
    visible: Vec<usize>,
}

struct Entry {
    note: usize,
    folded: Range<usize>,
}

impl Shelf {
    pub fn new(notebook: Notebook, words: &str) -> Self {
        let mut folded = String::with_capacity(notebook.bytes().len());
        let entry = |(index, note)| {
            let start = folded.len();
            fold_into(&mut folded, &notebook.row(note).text);
            Entry { note: index, folded: start..folded.len() }
        };
        let mut entries: Vec<_> = notebook.notes().iter().enumerate().map(entry).collect();
        entries.sort_by_key(|entry| !notebook.notes()[entry.note].pinned);
        let mut shelf =
            Self { layout: Layout::of(&notebook), notebook, folded, entries, visible: Vec::new() };
        shelf.filter(words);
        shelf
    }

    pub fn filter(&mut self, words: &str) {
        self.visible.clear();
        self.visible.extend(0..self.entries.len());
        self.narrow(words);
    }

    /// As [`Self::filter`], for `words` that extend the last ones.
    pub fn narrow(&mut self, words: &str) {
        let query = Query::new(words);
        self.visible
            .retain(|&entry| query.matches(&self.folded[self.entries[entry].folded.clone()]));
    }

    pub fn len(&self) -> usize {
        self.visible.len()
    }

    pub fn note(&self, position: usize) -> &Note {
        &self.notebook.notes()[self.entries[self.visible[position]].note]
    }

    pub fn position(&self, number: Number) -> Option<usize> {
        (0..self.len()).find(|&position| self.note(position).number == number)
    }
}
