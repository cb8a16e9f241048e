//! The reply of `read_notes`.

use extension_kit::screen::{self, count, quoted};

use super::{MAX_NOTES_BYTES, cut, whole};
use crate::notes::{Entry, Name, Scope};
use crate::search;

/// The longest note that a reply can hold whole, with its label. A newline follows it.
const MAX_NOTE_BYTES: usize = MAX_NOTES_BYTES - 1;
/// How much of a longer note is shown among others.
const MAX_PREVIEW_BYTES: usize = 2_000;

/// The notes that `query` names and then its best matches. Without a query, it gives the pinned
/// notes and then the newest.
pub fn read(entries: &[Entry], query: &str, limit: usize, offset: usize) -> String {
    let query = query.trim();
    let found = find(entries, query);
    let remaining = found.get(offset..).unwrap_or_default();
    let wanted = &remaining[..remaining.len().min(limit)];
    let mut lines = Vec::new();
    let mut used = 0;
    for entry in wanted {
        let mut line = whole(entry);
        if line.len() > MAX_NOTE_BYTES {
            let is_asked_for = wanted.len() == 1 || is_named(entry, query);
            let room = if is_asked_for { MAX_NOTE_BYTES } else { MAX_PREVIEW_BYTES };
            line = cut(line, room, &pointer_to_file(entry));
        }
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

fn find<'a>(entries: &'a [Entry], query: &str) -> Vec<&'a Entry> {
    if query.is_empty() {
        return search::holding(entries, "");
    }
    let mut found: Vec<_> = entries.iter().filter(|entry| is_named(entry, query)).collect();
    found.extend(search::best(entries, query).into_iter().filter(|it| !is_named(it, query)));
    found
}

/// Whether `query` asks for this very note. `#3` does so anywhere in a query. A bare `3` or a team
/// note's name must be the whole query, since among other words it is more likely a word to find.
fn is_named(entry: &Entry, query: &str) -> bool {
    match (&entry.name, entry.scope) {
        (Name::Team(name), _) => matches!(query.strip_prefix(&**name), Some("" | ".md")),
        // The model never sees a global note's number, so by `#3` it means the project's.
        (Name::Number(_), Scope::Global) => false,
        (Name::Number(number), Scope::Project) => {
            let is_number = |digits: &str| digits.parse() == Ok(*number);
            let mut words = query.split(|c: char| c != '#' && !c.is_alphanumeric());
            is_number(query) || words.any(|word| word.strip_prefix('#').is_some_and(is_number))
        }
    }
}

/// What ends a note that no reply can hold whole.
fn pointer_to_file(entry: &Entry) -> String {
    let size = entry.row.text.len();
    // A team note's file came with the repository, so its name can say anything.
    let file = quoted(&screen::fit_end(&entry.file, 300));
    format!("…\n    (Cut: this note has {size} bytes. It is whole in the file {file}.)")
}
