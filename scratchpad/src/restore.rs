//! Bringing rows back into the notes: undo and recover, as plain values.

use std::collections::{BTreeSet, HashSet};

use extension_kit::screen::count;

use crate::change::{Rewrite, Step, StepKind, has_pin, is_among, name, reword};
use crate::notebook::{Entry, Notebook};
use crate::row::{Number, Row};

/// `None` if there is nothing to take back, as when a kill came between a step and its change.
pub fn undo(step: Step, notebook: &Notebook, mut highest: Number) -> Option<Rewrite> {
    let saved = Notebook::parse(step.rows);
    let mut old: Vec<_> = saved.entries().collect();
    let mut current: Vec<_> = notebook.entries().collect();
    if let (StepKind::Edit, [before, after]) = (step.kind, saved.notes()) {
        let (old_row, new_row) = (saved.row(before), saved.row(after));
        // The note may have got another number since.
        let candidates = notebook.note(before.number).into_iter().chain(notebook.notes());
        let versions = [old_row.fingerprint(), new_row.fingerprint()];
        let mut found = candidates.map(|note| (note, notebook.row(note).fingerprint()));
        match found.find(|(_, fingerprint)| versions.contains(fingerprint)) {
            Some((_, fingerprint)) if fingerprint == versions[0] => return None,
            Some((note, _)) => {
                reword(&mut current, note.number, &old_row.text, old_row.by);
                let summary = format!("took back the edit of #{}", note.number);
                let notebook = Notebook::of(&current);
                return Some(Rewrite { notebook, highest, summary, affects_pins: note.pinned });
            }
            // The note was changed again since: keep both texts.
            None => old.truncate(1),
        }
    }
    let numbers = numbers_of(&old);
    let rivals = current.iter().filter(|entry| entry.number.is_none() || is_among(entry, &numbers));
    let present: HashSet<_> = rivals.map(likeness).collect();
    if !present.is_empty() {
        old.retain(|entry| !present.contains(&likeness(entry)));
    }
    if old.is_empty() {
        return None;
    }
    let restored = numbers_of(&old);
    highest = restored.iter().copied().fold(highest, Number::max);
    let displaced = current.iter_mut().filter(|entry| is_among(entry, &restored)).collect();
    let moves = renumber(displaced, &mut highest, "newer");
    let (summary, affects_pins) = (format!("restored {}{moves}", name(&restored)), has_pin(&old));
    let entries = if step.kind == StepKind::Clear {
        old.into_iter().chain(current).collect()
    } else {
        interleave(old, current)
    };
    Some(Rewrite { notebook: Notebook::of(&entries), highest, summary, affects_pins })
}

/// Brings back the notes of `losses`. The file may be shared by now, so its own notes keep their
/// numbers, and a recovered note whose number is taken gets a new one.
pub fn recover(losses: &[Notebook], notebook: &Notebook, mut highest: Number) -> Option<Rewrite> {
    let current: Vec<_> = notebook.entries().collect();
    let mut taken = numbers_of(&current);
    let lost = losses.iter().flat_map(Notebook::entries);
    let (mut old, mut displaced): (Vec<_>, Vec<_>) =
        lost.partition(|entry| entry.number.is_some_and(|number| taken.insert(number)));
    highest = taken.into_iter().fold(highest, Number::max);
    let moves = renumber(displaced.iter_mut().collect(), &mut highest, "recovered");
    old.append(&mut displaced);
    old.sort_by_key(|entry| entry.number);
    if old.is_empty() {
        return None;
    }
    let (summary, affects_pins) =
        (format!("recovered {}{moves}", count(old.len(), "note")), has_pin(&old));
    let notebook = Notebook::of(interleave(old, current));
    Some(Rewrite { notebook, highest, summary, affects_pins })
}

/// Equal for two lines of which only one needs to be in the file.
fn likeness<'a>(entry: &'a Entry) -> (Option<Number>, Result<u64, &'a [u8]>) {
    (entry.number, Row::parse(&entry.bytes).map(|row| row.fingerprint()).ok_or(&entry.bytes))
}

/// Gives the entries new numbers, and says so in the end of a summary.
fn renumber(mut entries: Vec<&mut Entry>, highest: &mut Number, adjective: &str) -> String {
    entries.sort_by_key(|entry| entry.number);
    let first = *highest + 1;
    let moves = match &entries[..] {
        [] => String::new(),
        [Entry { number: Some(number), .. }] => {
            format!("; the {adjective} #{number} is now #{first}")
        }
        many => format!("; {} {adjective} notes now count from #{first}", many.len()),
    };
    for entry in entries {
        *highest += 1;
        entry.renumber(*highest);
    }
    moves
}

/// Puts each old entry before the first current one that has a higher number.
fn interleave<'a>(old: Vec<Entry<'a>>, current: Vec<Entry<'a>>) -> Vec<Entry<'a>> {
    let mut entries = Vec::with_capacity(old.len() + current.len());
    let mut old = old.into_iter().peekable();
    for entry in current {
        entries.extend(std::iter::from_fn(|| old.next_if(|old| old.number < entry.number)));
        entries.push(entry);
    }
    entries.extend(old);
    entries
}

fn numbers_of(entries: &[Entry]) -> BTreeSet<Number> {
    entries.iter().filter_map(|entry| entry.number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{Change, Edit};
    use crate::note_text::NoteText;
    use crate::row::Author;
    use crate::selection::Selection;

    fn notebook(content: &str) -> Notebook {
        Notebook::parse(content.into())
    }

    fn edit() -> Change {
        let text = NoteText::new("new").expect("text");
        Change::Edit(Edit { number: 1, text, by: Author::User, expected: None })
    }

    #[test]
    fn the_step_of_a_change_that_never_landed_undoes_nothing() {
        let before = notebook("{\"text\":\"a\"}\nstray\n{\"text\":\"b\"}\n");
        for change in [edit(), Change::Remove(Selection::one(2)), Change::Clear] {
            let (_, step) = change.apply(&before, 2).expect("the notes exist");
            assert!(undo(step.expect("a step"), &before, 2).is_none(), "{change:?}");
        }
    }

    #[test]
    fn undoing_an_edit_keeps_a_later_edit_by_hand() {
        let (_, step) = edit().apply(&notebook("{\"text\":\"a\"}"), 1).expect("the note exists");
        let undone = step.and_then(|step| undo(step, &notebook("{\"text\":\"by hand\"}"), 1));
        assert_eq!(
            undone.expect("a rewrite").notebook.bytes(),
            b"{\"text\":\"a\",\"number\":1}\n{\"text\":\"by hand\",\"number\":2}\n"
        );
    }
}
