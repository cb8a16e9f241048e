//! Bringing rows back into the notes: undo and recover.

use std::collections::HashSet;
use std::mem;

use extension_kit::screen::count;

use super::change::{Changed, Step, StepKind, name};
use super::notebook::Notebook;
use super::row::{Note, Number};

/// `None` if there is nothing to take back, as when a kill came between a step and its change.
pub fn undo(step: &Step, notebook: &mut Notebook) -> Option<Changed> {
    let (kind, mut rows) = (step.kind, step.rows.clone());
    if kind == StepKind::Done {
        return reopen(&rows, notebook);
    }
    if let (StepKind::Edit, [before, after]) = (kind, &rows.notes[..]) {
        let versions = [before.row().identity(), after.row().identity()];
        let found =
            notebook.notes.iter_mut().filter(|note| versions.contains(&note.row().identity()));
        // The note may have got another number since.
        if let Some(note) = found.min_by_key(|note| note.number != before.number) {
            if note.row().identity() == versions[0] {
                return None;
            }
            note.set_text(&before.row().text, before.row().by);
            let summary = format!("took back the edit of #{}", note.number);
            return Some(Changed::of(summary, std::slice::from_ref(note)));
        }
        // The note was changed again since, so both texts are kept.
        rows.notes.truncate(1);
    }
    let present: HashSet<_> = notebook.notes.iter().map(numbered_identity).collect();
    rows.notes.retain(|note| !present.contains(&numbered_identity(note)));
    rows.strays.retain(|old| notebook.strays.iter().all(|stray| stray.bytes != old.bytes));
    if rows.is_empty() {
        return None;
    }
    let restored: HashSet<_> = rows.notes.iter().map(|note| note.number).collect();
    notebook.last_number = restored.iter().copied().fold(notebook.last_number, Number::max);
    let displaced = notebook.notes.iter_mut().filter(|note| restored.contains(&note.number));
    let moves = renumber(displaced.collect(), &mut notebook.last_number, "newer");
    let changed = Changed::of(format!("restored {}{moves}", name(&rows.notes)), &rows.notes);
    notebook.strays.splice(..0, rows.strays);
    if kind == StepKind::Clear {
        notebook.notes.splice(..0, rows.notes);
    } else {
        interleave(rows.notes, notebook);
    }
    Some(changed)
}

fn numbered_identity(note: &Note) -> (Number, (Option<&str>, &str)) {
    (note.number, note.row().identity())
}

fn reopen(ticked: &Notebook, notebook: &mut Notebook) -> Option<Changed> {
    let (ticked, mut reopened) = (ticked.identities(), Vec::new());
    for note in &mut notebook.notes {
        if note.row().done && ticked.contains(&note.row().identity()) {
            note.set_done(false);
            reopened.push(note.clone());
        }
    }
    (!reopened.is_empty()).then(|| Changed::of(format!("reopened {}", name(&reopened)), &reopened))
}

/// Adds the `lost` notes. One whose number is taken gets a new one.
pub fn recover(lost: Notebook, notebook: &mut Notebook) -> Changed {
    let mut notes = lost.notes;
    let taken: HashSet<_> = notebook.notes.iter().map(|note| note.number).collect();
    notebook.last_number = notebook.last_number.max(lost.last_number);
    let displaced = notes.iter_mut().filter(|note| taken.contains(&note.number));
    let moves = renumber(displaced.collect(), &mut notebook.last_number, "recovered");
    notes.sort_by_key(|note| note.number);
    let changed = Changed::of(format!("recovered {}{moves}", count(notes.len(), "note")), &notes);
    interleave(notes, notebook);
    changed
}

/// Gives the notes new numbers, and says so for the end of a summary.
fn renumber(mut notes: Vec<&mut Note>, last_number: &mut Number, adjective: &str) -> String {
    notes.sort_by_key(|note| note.number);
    let first = *last_number + 1;
    let moves = match &notes[..] {
        [] => String::new(),
        [note] => format!("; the {adjective} #{} is now #{first}", note.number),
        many => format!("; {} {adjective} notes now count from #{first}", many.len()),
    };
    for note in notes {
        *last_number += 1;
        note.number = *last_number;
    }
    moves
}

/// Puts each old note before the first one of `notebook` that has a higher number.
fn interleave(old: Vec<Note>, notebook: &mut Notebook) {
    let mut old = old.into_iter().peekable();
    for note in mem::take(&mut notebook.notes) {
        while let Some(earlier) = old.next_if(|old| old.number < note.number) {
            notebook.notes.push(earlier);
        }
        notebook.notes.push(note);
    }
    notebook.notes.extend(old);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notes::{Author, Change, NoteText, Selection};

    fn notebook(content: &str) -> Notebook {
        Notebook::parse(content.as_bytes(), 0)
    }

    fn edit() -> Change {
        let text = NoteText::new("new").expect("text");
        Change::Edit(1, text, Author::User)
    }

    fn step_of(change: &Change, content: &str) -> Step {
        change.apply(&mut notebook(content)).expect("the notes exist").1.expect("a step")
    }

    #[test]
    fn the_step_of_a_change_that_never_landed_undoes_nothing() {
        let before = "{\"text\":\"a\"}\nstray\n{\"text\":\"b\"}\n";
        let (remove, tick) =
            (Change::Remove(Selection::one(2)), Change::Done(Selection::one(2), true));
        for change in [edit(), remove, tick, Change::Clear] {
            assert!(undo(&step_of(&change, before), &mut notebook(before)).is_none(), "{change:?}");
        }
    }

    #[test]
    fn undoing_an_edit_keeps_a_later_edit_by_hand() {
        let mut edited = notebook("{\"text\":\"by hand\"}");
        assert!(undo(&step_of(&edit(), "{\"text\":\"a\"}"), &mut edited).is_some());
        assert_eq!(
            edited.to_bytes(),
            b"{\"text\":\"a\",\"number\":1}\n{\"text\":\"by hand\",\"number\":2}\n"
        );
    }
}
