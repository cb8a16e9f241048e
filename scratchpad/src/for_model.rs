//! Notes as the model reads them, within a budget.

use std::cmp::Reverse;
use std::fmt::Write;
use std::mem;

use extension_kit::screen::{self, count};

use crate::notes::{Entry, Group, Name, Scope};
use crate::search;

/// For a reply of `read_notes`, and for the pinned notes in the system prompt.
pub const MAX_REPLY_BYTES: usize = 16_000;
/// The rest of a reply is for the lines around the notes.
const MAX_NOTES_BYTES: usize = MAX_REPLY_BYTES - 600;
/// How much is shown, among others, of a note that no reply could hold whole.
const MAX_PREVIEW_BYTES: usize = 2_000;
const MAX_INDEX_BYTES: usize = 2_000;
const INDEX_TEXT_WIDTH: usize = 72;

/// The reply of `read_notes`: the best matches of a query, or else pinned notes, then the newest.
pub fn read(entries: &[Entry], query: &str, limit: usize, offset: usize) -> String {
    let query = query.trim();
    let found =
        if query.is_empty() { search::holding(entries, "") } else { search::best(entries, query) };
    let remaining = found.get(offset..).unwrap_or_default();
    let wanted = &remaining[..remaining.len().min(limit)];
    let (mut lines, mut used) = (Vec::new(), 0);
    for entry in wanted {
        let line = cut(whole(entry), entry, wanted.len() == 1);
        used += line.len() + 1;
        if used > MAX_NOTES_BYTES {
            break;
        }
        lines.push(line);
    }
    let shown = lines.len();
    if entries.is_empty() {
        lines.push("(scratchpad is empty)".into());
    } else if found.is_empty() && query.is_empty() {
        lines.push("(Every note is done. A query finds those too.)".into());
    } else if found.is_empty() {
        lines.push(format!(
            "(Nothing matches \"{}\" among {}. Try other words, or no query.)",
            screen::fit(query, 40),
            count(entries.len(), "note"),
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

/// What stands before a note's text. Only the project's notes have a number, so that no other note
/// can be mistaken for one that the model may change.
fn lead(entry: &Entry) -> String {
    let date = entry.row.local_time().map(|time| format!("[{}] ", time.date())).unwrap_or_default();
    let marks = entry.marks();
    match (&entry.name, entry.scope) {
        (Name::Team(name), _) => format!("- {marks}{name}: "),
        (Name::Number(_), Scope::Global) => format!("- [global] {date}{marks}"),
        (Name::Number(number), Scope::Project) => format!("{number}. {date}{marks}"),
    }
}

fn whole(entry: &Entry) -> String {
    // The indent keeps a line of text from passing for another note.
    lead(entry) + &screen::inert(&entry.listed_text()).replace('\n', "\n    ")
}

fn cut(mut line: String, entry: &Entry, is_alone: bool) -> String {
    if line.len() >= MAX_NOTES_BYTES {
        let (size, file) = (entry.row.text.len(), screen::fit_end(&entry.file, 300));
        let pointer = format!("…\n    (Cut: this note has {size} bytes. It is whole in {file}.)");
        let kept = if is_alone { MAX_NOTES_BYTES - 1 - pointer.len() } else { MAX_PREVIEW_BYTES };
        line.truncate(line.floor_char_boundary(kept));
        line += &pointer;
    }
    line
}

/// The pinned notes: the lines of those that fit into the system prompt, and the others.
/// The global ones come first, since every project relies on them.
pub fn pins(entries: &[Entry]) -> (Vec<String>, Vec<&Entry>) {
    let mut pinned: Vec<_> = entries.iter().rev().filter(|entry| entry.row.is_pinned()).collect();
    pinned.sort_by_key(|entry| entry.scope != Scope::Global);
    let (mut lines, mut left_out, mut used) = (Vec::new(), Vec::new(), 0);
    for entry in pinned {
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
    if prompt.is_some() {
        section += &index(entries);
    }
    (!section.is_empty()).then_some(section)
}

/// How many notes there are, and a line each for the open `#todo` notes and then the newest.
fn index(entries: &[Entry]) -> String {
    let (team, own): (Vec<_>, Vec<_>) = entries
        .iter()
        .filter(|entry| !entry.row.done)
        .partition(|entry| entry.group() == Group::Team);
    let global = own.iter().filter(|entry| entry.scope == Scope::Global).count();
    let mut counts = vec![count(own.len() - global, "note") + " for this project"];
    if global > 0 {
        counts.push(count(global, "[global] note") + " for every project");
    }
    if !team.is_empty() {
        counts.push(count(team.len(), "[team] note") + " from the repository");
    }
    let mut index = format!(
        "# Notes\n\nThe scratchpad holds {}. Notes can be out of date, so check one before you \
         rely on it. read_notes has the rest, and searches all of them.",
        counts.join(", "),
    );
    let mut listed: Vec<_> = own.into_iter().rev().filter(|entry| !entry.row.pinned).collect();
    listed.sort_by_cached_key(|entry| Reverse(entry.row.time()));
    let (todos, others): (Vec<_>, Vec<_>) =
        listed.into_iter().partition(|entry| search::is_todo(&entry.row.text));
    // A line is often cut before its tag, so a title must say which notes are tasks.
    let todo_title = format!("Open #todo notes ({})", todos.len());
    for (title, notes) in [(todo_title.as_str(), todos), ("The newest notes", others)] {
        let mut title = format!("\n\n{title}, cut to one line:");
        for entry in notes {
            let text = screen::fit(&entry.listed_text(), INDEX_TEXT_WIDTH);
            let line = format!("{}\n{}{text}", mem::take(&mut title), lead(entry));
            if index.len() + line.len() > MAX_INDEX_BYTES {
                return index;
            }
            index += &line;
        }
    }
    index
}
