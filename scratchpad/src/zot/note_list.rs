//! The notes behind the panel, prepared so that a key never has to decode them all.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use shared_protocol::Key;
use shared_protocol::screen::{FilteredList, Line, Size};

use crate::listing::{self, Layout};
use crate::notebook::{Note, Notebook};
use crate::row::Number;
use crate::search::{Filter, fold_into};

pub struct NoteList {
    notes: Notes,
    list: FilteredList,
}

struct Notes {
    notebook: Rc<Notebook>,
    /// In the order of the list.
    ordered: Vec<Note>,
    /// Made when the filter first needs it.
    folded: OnceCell<Folded>,
}

/// Every note's text in the form that the filter compares.
struct Folded {
    texts: String,
    ranges: Vec<Range<usize>>,
}

impl NoteList {
    pub fn new(notebook: Rc<Notebook>, filter: String) -> Self {
        let (notes, mut list) = (Notes::new(notebook), FilteredList::default());
        list.reset(notes.ordered.len(), filter, |words| notes.matcher(words));
        Self { notes, list }
    }

    pub fn notebook(&self) -> &Rc<Notebook> {
        &self.notes.notebook
    }

    /// Takes a newer notebook. The cursor stays on its note, or else at its place.
    pub fn update(&mut self, notebook: Rc<Notebook>) {
        let selected = self.selected().map(|note| note.number);
        self.notes = Notes::new(notebook);
        let filter = self.list.filter().into();
        self.list.reset(self.notes.ordered.len(), filter, |words| self.notes.matcher(words));
        if let Some(number) = selected {
            self.select(number);
        }
    }

    pub fn selected(&self) -> Option<&Note> {
        self.list.selected().map(|item| &self.notes.ordered[item])
    }

    pub fn select(&mut self, number: Number) {
        if let Some(item) = self.notes.ordered.iter().position(|note| note.number == number) {
            self.list.select(item);
        }
    }

    pub fn navigate(&mut self, key: &Key) -> bool {
        self.list.navigate(key)
    }

    pub fn type_key(&mut self, key: &Key) -> bool {
        self.list.type_key(key, |words| self.notes.matcher(words))
    }

    pub fn title(&self, noun: &str, is_typing: bool) -> String {
        self.list.title(noun, is_typing)
    }

    pub fn lines(&mut self, size: Size) -> Vec<Line> {
        let layout = Layout::new(&self.notes.notebook, size.width);
        let lines = self.list.lines(size.height, |item| layout.line(&self.notes.ordered[item]));
        if lines.is_empty() {
            return vec![Line::plain(listing::nothing_found(self.list.filter()))];
        }
        lines
    }
}

impl Notes {
    fn new(notebook: Rc<Notebook>) -> Self {
        let mut ordered = Vec::with_capacity(notebook.notes().len());
        ordered.extend(listing::newest_first(&notebook).cloned());
        Self { notebook, ordered, folded: OnceCell::new() }
    }

    fn matcher(&self, words: &str) -> impl FnMut(usize) -> bool + use<'_> {
        let filter = Filter::while_typing(words);
        move |item| {
            filter.is_empty() || {
                let folded = self.folded.get_or_init(|| self.fold());
                filter.matches_folded(&folded.texts[folded.ranges[item].clone()])
            }
        }
    }

    fn fold(&self) -> Folded {
        let mut texts = String::with_capacity(self.notebook.bytes().len());
        let range = |note| {
            let start = texts.len();
            fold_into(&mut texts, &self.notebook.text(note));
            start..texts.len()
        };
        Folded { ranges: self.ordered.iter().map(range).collect(), texts }
    }
}
