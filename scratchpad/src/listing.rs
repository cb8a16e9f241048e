//! Notes as the user reads them.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use shared_protocol::screen::{self, count};

use crate::notebook::{Note, Notebook};
use crate::row::{Author, Row};
use crate::search::Query;
use crate::store::RELATIVE_PATH;

/// The notes that hold `words`: pinned ones first, then oldest first.
pub fn select<'a>(notebook: &'a Notebook, words: &str) -> Vec<&'a Note> {
    select_some(notebook, words, usize::MAX)
}

/// As [`select`], but the search ends at the first `most`.
pub fn select_some<'a>(notebook: &'a Notebook, words: &str, most: usize) -> Vec<&'a Note> {
    let mut notes: Vec<_> = Query::new(words).select(notebook).take(most).collect();
    notes.sort_by_key(|note| !note.pinned);
    notes
}

/// What stands in place of an empty list.
pub fn nothing_found(words: &str) -> String {
    if words.trim().is_empty() {
        "(scratchpad is empty)".into()
    } else {
        format!("(no note holds \"{}\")", screen::fit(words, 40))
    }
}

/// Tells of lines that are not notes, if there are any.
pub fn stray_warning(notebook: &Notebook) -> Option<String> {
    let first = notebook.first_stray_line()?;
    Some(match notebook.stray_count() {
        1 => format!("line {first} of {RELATIVE_PATH} is not a note"),
        many => format!("{many} lines of {RELATIVE_PATH} are not notes, first {first}"),
    })
}

pub fn strays_kept(strays: usize) -> Option<String> {
    (strays > 0).then(|| format!("kept {} of {RELATIVE_PATH} with no note", count(strays, "line")))
}

/// What marks a note in every listing, for the user and for the model.
pub fn marks(row: &Row) -> &'static str {
    match (row.pinned, row.by) {
        (true, Author::Model) => "[pinned] [model] ",
        (true, Author::User) => "[pinned] ",
        (false, Author::Model) => "[model] ",
        (false, Author::User) => "",
    }
}

/// Lays out the notes of one notebook in columns.
pub struct Layout {
    zone: TimeZone,
    number_width: usize,
}

impl Layout {
    pub fn of(notebook: &Notebook) -> Self {
        Self { zone: TimeZone::system(), number_width: notebook.highest_number().to_string().len() }
    }

    /// What stands before the text: `#12 2026-04-19 15:00 [pinned] `.
    pub fn lead(&self, note: &Note, row: &Row) -> String {
        let time =
            row.at.and_then(|at| at.parse::<Timestamp>().ok()).map(|at| self.zone.to_datetime(at));
        let time = time.map(|time| time.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default();
        format!("#{:<width$} {time:16} {}", note.number, marks(row), width = self.number_width)
    }

    /// The whole note within `width` columns. Further lines are indented, so that no text can
    /// pass for another note.
    pub fn lines(&self, note: &Note, row: &Row, width: usize) -> Vec<String> {
        let lead = self.lead(note, row);
        let indent = " ".repeat(lead.len());
        let mut lines: Vec<_> = screen::wrap(&row.text, width.saturating_sub(lead.len())).collect();
        if lines.is_empty() {
            lines.push(String::new());
        }
        for (index, line) in lines.iter_mut().enumerate() {
            line.insert_str(0, if index == 0 { &lead } else { &indent });
        }
        lines
    }
}
