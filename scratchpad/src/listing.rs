//! Notes as the user reads them.

use extension_kit::screen;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::notebook::{Note, Notebook};
use crate::row::{Author, Row};
use crate::search::{self, Filter};

/// Below this width, a list leaves the times out to make room for the texts.
const MIN_WIDTH_FOR_TIME: usize = 60;

/// Pinned notes, then the others, each in the order of `indices`.
pub fn pinned_first(
    notebook: &Notebook,
    indices: impl Iterator<Item = usize> + Clone,
) -> impl Iterator<Item = usize> {
    let is = |pinned| move |&index: &usize| notebook.notes()[index].pinned == pinned;
    indices.clone().filter(is(true)).chain(indices.filter(is(false)))
}

/// The order of the list in zot, as indices of the notebook's notes.
pub fn newest_first(notebook: &Notebook) -> impl Iterator<Item = usize> {
    pinned_first(notebook, (0..notebook.notes().len()).rev())
}

/// Those of the notes at `indices` that hold all the `words`.
pub fn holding<'a>(
    notebook: &'a Notebook,
    indices: impl Iterator<Item = usize>,
    words: &str,
) -> impl Iterator<Item = &'a Note> {
    let mut filter = Filter::new(words);
    let notes = indices.map(|index| &notebook.notes()[index]);
    notes.filter(move |note| filter.is_empty() || filter.matches(&notebook.text(note)))
}

/// The notes that have most to do with `words`, best first.
pub fn nearest<'a>(notebook: &'a Notebook, words: &str) -> impl Iterator<Item = &'a Note> {
    let notes = notebook.notes();
    let ranked = search::rank(words, notes.len(), |index| notebook.text(&notes[index]));
    ranked.into_iter().map(|index| &notes[index])
}

/// What stands in place of an empty list.
pub fn nothing_found(words: &str) -> String {
    match words.trim() {
        "" => "(scratchpad is empty)".into(),
        words => format!("(no note holds \"{}\")", screen::fit(words, 40)),
    }
}

/// What marks a note in every listing, for the user and for the model.
pub fn marks(note: &Note, row: &Row) -> &'static str {
    match (note.pinned, row.by) {
        (true, Author::Model) => "[pinned] [model] ",
        (true, Author::User) => "[pinned] ",
        (false, Author::Model) => "[model] ",
        (false, Author::User) => "",
    }
}

/// Lays out the notes of one notebook in columns.
pub struct Layout<'a> {
    notebook: &'a Notebook,
    zone: TimeZone,
    number_width: usize,
    width: usize,
}

impl<'a> Layout<'a> {
    pub fn new(notebook: &'a Notebook, width: usize) -> Self {
        let number_width = notebook.highest_number().to_string().len();
        Self { notebook, zone: TimeZone::system(), number_width, width }
    }

    /// The line above a note that is shown by itself: `#12 2026-04-19 15:00 [pinned]`.
    pub fn header(&self, note: &Note) -> String {
        let row = self.notebook.row(note);
        let parts = [&format!("#{}", note.number), &self.time(&row), marks(note, &row).trim_end()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// As much of the note as one line holds.
    pub fn line(&self, note: &Note) -> String {
        let row = self.notebook.row(note);
        let lead = self.lead(note, &row);
        let text = screen::fit(&row.text, self.width.saturating_sub(lead.len()));
        lead + &text
    }

    /// The whole note. Further lines are indented, so that no text can pass for another note.
    pub fn lines(&self, note: &Note) -> Vec<String> {
        let row = self.notebook.row(note);
        let lead = self.lead(note, &row);
        let indent = " ".repeat(lead.len());
        let mut lines: Vec<_> =
            screen::wrap(&row.text, self.width.saturating_sub(lead.len())).collect();
        if lines.is_empty() {
            lines.push(String::new());
        }
        for (index, line) in lines.iter_mut().enumerate() {
            line.insert_str(0, if index == 0 { &lead } else { &indent });
        }
        lines
    }

    /// What stands before the text in a list.
    fn lead(&self, note: &Note, row: &Row) -> String {
        let has_time = self.width >= MIN_WIDTH_FOR_TIME;
        let time = if has_time { format!("{:16} ", self.time(row)) } else { String::new() };
        format!("#{:<width$} {time}{}", note.number, marks(note, row), width = self.number_width)
    }

    fn time(&self, row: &Row) -> String {
        let time = row.at.and_then(|at| at.parse::<Timestamp>().ok());
        let local = time.map(|time| self.zone.to_datetime(time).strftime("%Y-%m-%d %H:%M"));
        local.map(|local| local.to_string()).unwrap_or_default()
    }
}
