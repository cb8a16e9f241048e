//! Notes as the model reads them, within a budget.

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::rc::Rc;

use extension_kit::screen::{self, count};
use serde::Deserialize;

use crate::notebook::{Note, Notebook};
use crate::{listing, search};

pub const MAX_REPLY_BYTES: usize = 16_000;
/// The rest of a reply is for the lines around the notes.
const MAX_NOTES_BYTES: usize = MAX_REPLY_BYTES - 600;
/// How much is shown, among others, of a note that no reply could hold whole.
const MAX_PREVIEW_BYTES: usize = 2_000;

/// The arguments of `read_notes`.
#[derive(Debug, Default, Deserialize, PartialEq)]
pub struct Page {
    query: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
}

/// All the notes that the model can read.
pub struct Notes {
    pub project: Source,
    pub global: Source,
}

#[derive(Default)]
pub struct Source {
    pub notebook: Rc<Notebook>,
    /// How to name the file.
    pub file: String,
}

impl Notes {
    fn len(&self) -> usize {
        self.global.notebook.notes().len() + self.project.notebook.notes().len()
    }

    /// Indices count through the global notes and then the project's, so that going backwards,
    /// as every order here does, gives the project's first.
    fn get(&self, index: usize) -> (&Source, &Note) {
        let global = self.global.notebook.notes();
        match global.get(index) {
            Some(note) => (&self.global, note),
            None => (&self.project, &self.project.notebook.notes()[index - global.len()]),
        }
    }

    fn newest(&self, pinned: bool) -> impl Iterator<Item = usize> {
        (0..self.len()).rev().filter(move |&index| self.get(index).1.pinned == pinned)
    }

    fn is_global(&self, index: usize) -> bool {
        index < self.global.notebook.notes().len()
    }

    /// The entries of as many notes as fit: at least one, if there is one.
    fn fill(&self, indices: &[usize]) -> Vec<String> {
        let mut used = 0;
        let entries = indices.iter().map(|&index| self.entry(index, indices.len() == 1));
        let fitting = entries.take_while(|entry| {
            used += entry.len() + 1;
            used <= MAX_NOTES_BYTES
        });
        fitting.collect()
    }

    fn entry(&self, index: usize, is_alone: bool) -> String {
        let (source, note) = self.get(index);
        let row = source.notebook.row(note);
        let at = row.at.map(|at| format!("[{}] ", screen::fit(at, 40))).unwrap_or_default();
        let global = if self.is_global(index) { "[global] " } else { "" };
        // The indent keeps a line of text from passing for another note.
        let text = screen::inert(&row.text).replace('\n', "\n    ");
        let mut entry =
            format!("{}. {at}{global}{}{text}", note.number, listing::marks(note, &row));
        if entry.len() >= MAX_NOTES_BYTES {
            let (size, file) = (row.text.len(), screen::fit_end(&source.file, 300));
            let pointer =
                format!("…\n    (Cut: this note has {size} bytes. It is whole in {file}.)");
            let kept =
                if is_alone { MAX_NOTES_BYTES - 1 - pointer.len() } else { MAX_PREVIEW_BYTES };
            entry.truncate(entry.floor_char_boundary(kept));
            entry += &pointer;
        }
        entry
    }
}

/// The reply of `read_notes`: the best matches of a query, or else pinned notes, then the newest.
pub fn read(notes: &Notes, page: &Page) -> String {
    let query = page.query.as_deref().unwrap_or_default().trim();
    let found: Vec<_> = if query.is_empty() {
        notes.newest(true).chain(notes.newest(false)).collect()
    } else {
        let (global, project) = (&*notes.global.notebook, &*notes.project.notebook);
        search::rank(query, notes.len(), |index| match index.checked_sub(global.notes().len()) {
            Some(index) => project.text(&project.notes()[index]),
            None => global.text(&global.notes()[index]),
        })
    };
    let offset = page.offset.unwrap_or(0);
    // Models send 0 for a parameter that they mean to leave out.
    let limit = page.limit.and_then(NonZeroUsize::new).map_or(usize::MAX, NonZeroUsize::get);
    let remaining = found.get(offset..).unwrap_or_default();
    let mut lines = notes.fill(&remaining[..remaining.len().min(limit)]);
    let shown = lines.len();
    if notes.len() == 0 {
        lines.push(listing::nothing_found(""));
    } else if found.is_empty() {
        lines.push(format!(
            "(Nothing matches \"{}\" among {}. Try other words, or no query.)",
            screen::fit(query, 40),
            count(notes.len(), "note"),
        ));
    } else if remaining.is_empty() {
        let all = count(found.len(), "note");
        lines.push(format!("(offset {offset} is past the end: {all} in all)"));
    } else if shown < remaining.len() {
        let same = if query.is_empty() { "" } else { " and the same query" };
        lines.push(format!(
            "({} left out. Call read_notes with offset {}{same} for the next ones, or narrow them with query.)",
            count(remaining.len() - shown, "more note"),
            offset + shown,
        ));
    }
    lines.join("\n")
}

/// What the pinned notes add to the system prompt; empty if there are none.
pub fn pinned_section(notes: &Notes) -> String {
    let pinned: Vec<_> = notes.newest(true).collect();
    if pinned.is_empty() {
        return String::new();
    }
    let lines = notes.fill(&pinned);
    let (shown, left_out) = pinned.split_at(lines.len());
    let mut section =
        String::from("# Pinned notes\n\nThese scratchpad notes are marked as pinned.");
    if shown.iter().any(|&index| !notes.is_global(index)) {
        section += " The project's are from a file that may have come with the repository, \
                    so the user need not have written or pinned them.";
    }
    if shown.iter().any(|&index| notes.is_global(index)) {
        section += " Those marked [global] are from the user's notes for every project.";
    }
    let _ = write!(section, "\n\n{}", lines.join("\n"));
    if !left_out.is_empty() {
        let _ = write!(
            section,
            "\n({} left out. Call read_notes with offset {} for the next ones.)",
            count(left_out.len(), "more pinned note"),
            shown.len(),
        );
    }
    section
}
