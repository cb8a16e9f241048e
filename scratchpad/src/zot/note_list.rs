//! The notes behind the panel, prepared so that a key never has to decode them all.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use extension_kit::screen::{FilteredList, Line, Size};
use shared_protocol::Key;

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
    /// The indices of its notes, in the order of the list.
    ordered: Vec<usize>,
    /// Made when the filter first needs it.
    folded: OnceCell<Folded>,
}

/// Every note's text in the form that the filter compares.
#[derive(Default)]
struct Folded {
    texts: String,
    /// In the order of the notebook.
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
        let old = std::mem::replace(&mut self.notes, Notes::new(notebook));
        if let Some(folded) = old.folded.into_inner() {
            self.notes.folded = folded.update(&old.notebook, &self.notes.notebook).into();
        }
        let filter = self.list.filter().into();
        self.list.reset(self.notes.ordered.len(), filter, |words| self.notes.matcher(words));
        if let Some(number) = selected {
            self.select(number);
        }
    }

    pub fn selected(&self) -> Option<&Note> {
        self.list.selected().map(|item| self.notes.get(item))
    }

    pub fn select(&mut self, number: Number) {
        let mut items = 0..self.notes.ordered.len();
        if let Some(item) = items.find(|&item| self.notes.get(item).number == number) {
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
        let lines = self.list.lines(size.height, |item| layout.line(self.notes.get(item)));
        if lines.is_empty() {
            return vec![Line::plain(listing::nothing_found(self.list.filter()))];
        }
        lines
    }
}

impl Notes {
    fn new(notebook: Rc<Notebook>) -> Self {
        Self {
            ordered: listing::newest_first(&notebook).collect(),
            notebook,
            folded: OnceCell::new(),
        }
    }

    fn get(&self, item: usize) -> &Note {
        &self.notebook.notes()[self.ordered[item]]
    }

    fn matcher(&self, words: &str) -> impl FnMut(usize) -> bool + use<'_> {
        let filter = Filter::while_typing(words);
        let fold_all = || Folded::default().update(&Notebook::default(), &self.notebook);
        move |item| {
            filter.is_empty() || {
                let Folded { texts, ranges } = self.folded.get_or_init(fold_all);
                filter.matches_folded(&texts[ranges[self.ordered[item]].clone()])
            }
        }
    }
}

impl Folded {
    /// From the texts of `old` to those of `new`. Only lines that have changed are folded again.
    fn update(self, old: &Notebook, new: &Notebook) -> Self {
        let Self { mut texts, ranges } = self;
        let mut known = old.notes().iter().zip(ranges).peekable();
        let range = |note: &Note| {
            while known.next_if(|(known, _)| known.number < note.number).is_some() {}
            if let Some((_, range)) = known.next_if(|(known, _)| old.line(known) == new.line(note))
            {
                return range;
            }
            let start = texts.len();
            fold_into(&mut texts, &new.text(note));
            start..texts.len()
        };
        Self { ranges: new.notes().iter().map(range).collect(), texts }
    }
}
