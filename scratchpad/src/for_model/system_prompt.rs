//! What the notes add to the system prompt: the pinned notes, and then the index of the others.

use std::fmt::Write;

use extension_kit::screen::count;

use super::index::index;
use super::{MAX_NOTES_BYTES, whole};
use crate::notes::{Entry, Scope};

/// What the notes add to the system prompt, if any are open.
/// The index is made for the user's `prompt`, and is left out where that is `None`.
pub fn prompt_section(entries: &[Entry], prompt: Option<&str>) -> Option<String> {
    if entries.iter().all(|entry| entry.row.done) {
        return None;
    }
    let (pinned, left_out) = pins(entries);
    let mut section = String::new();
    if !pinned.is_empty() || !left_out.is_empty() {
        section += "# Pinned notes\n\nThese scratchpad notes are marked as pinned. \
                    One marked [global] holds for every project.\n\n";
        for line in pinned {
            let _ = writeln!(section, "{line}");
        }
        if !left_out.is_empty() {
            let more = count(left_out.len(), "more pinned note");
            let _ = writeln!(section, "({more} did not fit. read_notes lists pinned notes first.)");
        }
        section.push('\n');
    }
    if let Some(prompt) = prompt {
        section += &index(entries, prompt);
    }
    (!section.is_empty()).then_some(section)
}

/// The pinned notes: the lines of those that fit into the system prompt, and the others.
/// The global ones come first, since every project relies on them.
pub fn pins(entries: &[Entry]) -> (Vec<String>, Vec<&Entry>) {
    let mut pinned: Vec<_> = entries.iter().rev().filter(|entry| entry.row.is_pinned()).collect();
    pinned.sort_by_key(|entry| entry.scope != Scope::Global);
    let mut lines = Vec::new();
    let mut left_out = Vec::new();
    let mut used = 0;
    for entry in pinned {
        // The first check only saves writing out a note that is plainly too long.
        if used + entry.row.text.len() < MAX_NOTES_BYTES
            && let line = whole(entry)
            && used + line.len() < MAX_NOTES_BYTES
        {
            used += line.len() + 1;
            lines.push(line);
        } else {
            left_out.push(entry);
        }
    }
    (lines, left_out)
}
