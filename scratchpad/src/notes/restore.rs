//! Bringing rows back into the notes: undo and recover.

use std::collections::HashSet;
use std::mem;

use super::change::{Changed, Outcome, Renumbered, Step, StepKind};
use super::notebook::Notebook;
use super::row::{Identity, Note, Number};

/// Takes back the change of `step`. `None` if `notebook` shows no sign of that change, as when we
/// were killed between writing the step and making the change.
pub fn undo(step: &Step, notebook: &mut Notebook) -> Option<Changed> {
    match (step.kind, &step.rows.notes[..]) {
        (StepKind::Done, _) => reopen(&step.rows, notebook),
        (StepKind::Edit, [before, after]) => take_back_edit(before, after, notebook),
        (kind, _) => put_back(step.rows.clone(), kind, notebook),
    }
}

fn take_back_edit(before: &Note, after: &Note, notebook: &mut Notebook) -> Option<Changed> {
    let versions = [before.row().identity(), after.row().identity()];
    let found = notebook.notes.iter_mut().filter(|note| versions.contains(&note.row().identity()));
    // The note is found by its text, since it may have got another number. If several have that
    // text, the one with the old number is meant.
    let Some(note) = found.min_by_key(|note| note.number != before.number) else {
        // The note has been changed again since, so the old text comes back as a note of its own.
        return put_back(Notebook::of(vec![before.clone()]), StepKind::Edit, notebook);
    };
    if note.row().identity() == before.row().identity() {
        return None;
    }
    note.set_text(&before.row().text, before.row().by);
    Some(Changed::new(Outcome::EditTakenBack, vec![note.clone()]))
}

/// The rows get their old numbers back, and a newer note that has one of those gives way.
fn put_back(mut rows: Notebook, kind: StepKind, notebook: &mut Notebook) -> Option<Changed> {
    let present: HashSet<_> = notebook.notes.iter().map(number_and_identity).collect();
    rows.notes.retain(|note| !present.contains(&number_and_identity(note)));
    rows.drop_strays_of(notebook);
    if rows.is_empty() {
        return None;
    }
    let restored: HashSet<_> = rows.notes.iter().map(|note| note.number).collect();
    notebook.last_number = restored.iter().copied().fold(notebook.last_number, Number::max);
    let displaced = notebook.notes.iter_mut().filter(|note| restored.contains(&note.number));
    let renumbered = renumber(displaced.collect(), &mut notebook.last_number);
    let changed = Changed { renumbered, ..Changed::new(Outcome::Restored, rows.notes.clone()) };
    notebook.strays.splice(..0, rows.strays);
    // Numbers start again after a clear, so there they do not tell which note is older.
    if kind == StepKind::Clear {
        notebook.notes.splice(..0, rows.notes);
    } else {
        interleave(rows.notes, notebook);
    }
    Some(changed)
}

fn number_and_identity(note: &Note) -> (Number, Identity<'_>) {
    (note.number, note.row().identity())
}

fn reopen(ticked: &Notebook, notebook: &mut Notebook) -> Option<Changed> {
    let ticked = ticked.identities();
    let mut reopened = Vec::new();
    for note in &mut notebook.notes {
        if note.row().done && ticked.contains(&note.row().identity()) {
            note.set_done(false);
            reopened.push(note.clone());
        }
    }
    (!reopened.is_empty()).then(|| Changed::new(Outcome::Reopened, reopened))
}

/// Adds the `lost` lines. Here the present notes keep their numbers, and a lost one gives way.
pub fn recover(lost: Notebook, notebook: &mut Notebook) -> Changed {
    let mut notes = lost.notes;
    let taken: HashSet<_> = notebook.notes.iter().map(|note| note.number).collect();
    notebook.last_number = notebook.last_number.max(lost.last_number);
    let displaced = notes.iter_mut().filter(|note| taken.contains(&note.number));
    let renumbered = renumber(displaced.collect(), &mut notebook.last_number);
    notes.sort_by_key(|note| note.number);
    let changed = Changed { renumbered, ..Changed::new(Outcome::Recovered, notes.clone()) };
    notebook.strays.extend(lost.strays);
    interleave(notes, notebook);
    changed
}

/// Gives the notes the next free numbers, in the order of their old ones.
fn renumber(mut notes: Vec<&mut Note>, last_number: &mut Number) -> Option<Renumbered> {
    if notes.is_empty() {
        return None;
    }
    notes.sort_by_key(|note| note.number);
    let old_numbers = notes.iter().map(|note| note.number).collect();
    let first_new = *last_number + 1;
    for note in notes {
        *last_number += 1;
        note.number = *last_number;
    }
    Some(Renumbered { old_numbers, first_new })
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
        Change::Edit { number: 1, text, by: Author::User }
    }

    fn step_of(change: &Change, content: &str) -> Step {
        change.apply(&mut notebook(content)).expect("the notes exist").1.expect("a step")
    }

    #[test]
    fn the_step_of_a_change_that_never_landed_undoes_nothing() {
        let before = "{\"text\":\"a\"}\nstray\n{\"text\":\"b\"}\n";
        let remove = Change::Remove(Selection::one(2));
        let tick = Change::TickOff(Selection::one(2));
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
