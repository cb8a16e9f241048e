//! Notes as the model reads them, within a budget.

use std::fmt::Write;
use std::num::NonZeroUsize;

use serde::Deserialize;
use shared_protocol::screen::{self, count};

use crate::listing;
use crate::notebook::{Note, Notebook};
use crate::search::Query;
use crate::store::RELATIVE_PATH;

const BUDGET: usize = 16_000;
/// The rest of the budget is for the lines around the notes.
const ROOM_FOR_NOTES: usize = BUDGET - 600;
/// How much is shown, among others, of a note that no reply could hold whole.
const PREVIEW: usize = 2_000;

/// The arguments of `read_notes`.
#[derive(Default, Deserialize)]
pub struct Page {
    query: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
}

/// The reply of `read_notes`: pinned notes, then the newest.
pub fn read(notebook: &Notebook, page: &Page) -> String {
    let words = page.query.as_deref().unwrap_or_default();
    let notes: Vec<_> = Query::new(words).select(notebook).collect();
    let offset = page.offset.unwrap_or(0);
    // Models send 0 for a parameter that they mean to leave out.
    let limit = page.limit.and_then(NonZeroUsize::new).map_or(usize::MAX, NonZeroUsize::get);
    let newest = |pinned| notes.iter().rev().copied().filter(move |note| note.pinned == pinned);
    let wanted = newest(true).chain(newest(false)).skip(offset).take(limit);
    let remaining = notes.len().saturating_sub(offset);
    let mut lines = fill(notebook, wanted, remaining.min(limit) == 1);
    let shown = lines.len();
    if notes.is_empty() {
        lines.push(listing::nothing_found(words));
    } else if remaining == 0 {
        lines.push(format!(
            "(offset {offset} is past the end: {} in all)",
            count(notes.len(), "note")
        ));
    } else if shown < remaining {
        let same = if words.is_empty() { "" } else { " and the same query" };
        lines.push(format!(
            "({} left out. Call read_notes with offset {}{same} for the next ones, or narrow them with query.)",
            count(remaining - shown, "more note"),
            offset + shown,
        ));
    }
    lines.extend(listing::stray_warning(notebook).map(|warning| format!("({warning})")));
    lines.join("\n")
}

/// What the pinned notes add to the system prompt.
pub fn pinned_section(notebook: &Notebook) -> Option<String> {
    let pinned: Vec<_> = notebook.notes().iter().rev().filter(|note| note.pinned).collect();
    let lines = fill(notebook, pinned.iter().copied(), pinned.len() == 1);
    let shown = lines.len();
    let mut section = format!(
        "# Pinned notes\n\nThe user pinned these notes in this project's scratchpad:\n\n{}",
        lines.join("\n")
    );
    if shown < pinned.len() {
        let left_out = count(pinned.len() - shown, "more pinned note");
        let _ = write!(
            section,
            "\n({left_out} left out. Call read_notes with offset {shown} for the next ones.)"
        );
    }
    (shown > 0).then_some(section)
}

/// The entries of as many notes as fit: at least one, if there is one.
fn fill<'a>(
    notebook: &Notebook,
    notes: impl Iterator<Item = &'a Note>,
    alone: bool,
) -> Vec<String> {
    let mut used = 0;
    let entries = notes.map(|note| entry(notebook, note, alone)).take_while(|entry| {
        used += entry.len() + 1;
        used <= ROOM_FOR_NOTES
    });
    entries.collect()
}

fn entry(notebook: &Notebook, note: &Note, alone: bool) -> String {
    const ROOM_FOR_POINTER: usize = 200;
    let row = notebook.row(note);
    let at = row.at.map(|at| format!("[{}] ", screen::fit(at, 40))).unwrap_or_default();
    // The indent keeps a line of text from passing for another note.
    let text = screen::inert(&row.text).replace('\n', "\n    ");
    let mut entry = format!("{}. {at}{}{text}", note.number, listing::marks(&row));
    if entry.len() >= ROOM_FOR_NOTES {
        let kept = if alone { ROOM_FOR_NOTES - ROOM_FOR_POINTER } else { PREVIEW };
        entry.truncate(entry.floor_char_boundary(kept));
        let _ = write!(
            entry,
            "…\n    (Cut: this note has {} bytes. It is whole in {RELATIVE_PATH}.)",
            row.text.len()
        );
    }
    entry
}
