//! Changes to the notes, and the steps that take them back.

use std::mem;

use super::notebook::Notebook;
use super::row::{Author, Note, NoteText, Number};
use super::selection::Selection;
use crate::error::Error;

#[derive(Debug, PartialEq)]
pub enum Change {
    /// Afterwards the note belongs to whoever it was edited `by`.
    Edit {
        number: Number,
        text: NoteText,
        by: Author,
    },
    Remove(Selection),
    Pin(Selection),
    Unpin(Selection),
    TickOff(Selection),
    Reopen(Selection),
    Clear,
}

/// What `undo` needs to take one change back.
pub struct Step {
    pub kind: StepKind,
    pub rows: Notebook,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// Its rows are the note before and after.
    Edit,
    /// Its rows are the removed notes.
    Remove,
    /// Its rows are the notes for which a team file was made.
    Share,
    /// A stored step whose notes were both shared and removed. No change makes a new one.
    MoveToTeam,
    /// Its rows are the notes before they were ticked off.
    Done,
    /// Its rows are the whole file.
    Clear,
}

impl StepKind {
    pub const ALL: [Self; 6] =
        [Self::Edit, Self::Remove, Self::Share, Self::MoveToTeam, Self::Done, Self::Clear];
}

/// What a request did to the notes. `ui::report` puts it into words.
pub struct Changed {
    pub outcome: Outcome,
    /// The notes concerned. For a [`Change`], they are as they were before it.
    pub notes: Vec<Note>,
    pub renumbered: Option<Renumbered>,
    pub is_undoable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Edited,
    Removed,
    Pinned,
    Unpinned,
    TickedOff,
    Reopened,
    Cleared { other_lines: usize },
    Shared,
    Restored,
    EditTakenBack,
    ShareTakenBack,
    Recovered,
}

/// Notes that got new numbers, because bringing a note back would have given two the same.
pub struct Renumbered {
    pub old_numbers: Vec<Number>,
    /// The new numbers count on from this one.
    pub first_new: Number,
}

impl Changed {
    pub fn new(outcome: Outcome, notes: Vec<Note>) -> Self {
        Self { outcome, notes, renumbered: None, is_undoable: false }
    }

    /// Whether the pinned notes in the system prompt are now out of date.
    pub fn affects_pins(&self) -> bool {
        let mut rows = self.notes.iter().map(Note::row);
        match self.outcome {
            Outcome::Pinned | Outcome::Unpinned => true,
            Outcome::Shared | Outcome::ShareTakenBack => false,
            Outcome::TickedOff | Outcome::Reopened => rows.any(|row| row.pinned),
            _ => rows.any(super::Row::is_pinned),
        }
    }
}

impl Change {
    /// Gives a step only if the change took something away. After an `Err`, `notebook` may be half
    /// changed, and must not be saved.
    pub fn apply(&self, notebook: &mut Notebook) -> Result<(Changed, Option<Step>), Error> {
        let mut step = None;
        let mut changed = match self {
            Self::Edit { number, text, by } => {
                let note = notebook.note_mut(*number)?;
                let before = note.clone();
                if before.row().text != text.as_str() {
                    note.set_text(text.as_str(), *by);
                    step = Step::of(StepKind::Edit, vec![before.clone(), note.clone()]);
                }
                Changed::new(Outcome::Edited, vec![before])
            }
            Self::Remove(selection) => {
                let numbers = selection.numbers_in(notebook)?;
                let is_selected = |note: &mut Note| numbers.contains(&note.number);
                let removed: Vec<_> = notebook.notes.extract_if(.., is_selected).collect();
                step = Step::of(StepKind::Remove, removed.clone());
                Changed::new(Outcome::Removed, removed)
            }
            Self::Pin(selection) => {
                let notes = update(notebook, selection, |note| note.set_pinned(true))?;
                if let Some(done) = notes.iter().find(|note| note.row().done) {
                    return Err(Error::DoneNote(done.number));
                }
                Changed::new(Outcome::Pinned, notes)
            }
            Self::Unpin(selection) => {
                let notes = update(notebook, selection, |note| note.set_pinned(false))?;
                Changed::new(Outcome::Unpinned, notes)
            }
            Self::TickOff(selection) => {
                let notes = update(notebook, selection, |note| note.set_done(true))?;
                let were_open = notes.iter().filter(|note| !note.row().done).cloned().collect();
                step = Step::of(StepKind::Done, were_open);
                Changed::new(Outcome::TickedOff, notes)
            }
            Self::Reopen(selection) => {
                let notes = update(notebook, selection, |note| note.set_done(false))?;
                Changed::new(Outcome::Reopened, notes)
            }
            Self::Clear => {
                let rows = mem::take(notebook);
                let outcome = Outcome::Cleared { other_lines: rows.strays.len() };
                let changed = Changed::new(outcome, rows.notes.clone());
                step = (!rows.is_empty()).then_some(Step { kind: StepKind::Clear, rows });
                changed
            }
        };
        changed.is_undoable = step.is_some();
        Ok((changed, step))
    }
}

impl Step {
    /// `None` without notes, since there is then nothing to take back.
    fn of(kind: StepKind, notes: Vec<Note>) -> Option<Self> {
        (!notes.is_empty()).then(|| Self { kind, rows: Notebook::of(notes) })
    }
}

/// Changes the selected notes, and gives them as they were before.
fn update(
    notebook: &mut Notebook,
    selection: &Selection,
    change: impl Fn(&mut Note),
) -> Result<Vec<Note>, Error> {
    let numbers = selection.numbers_in(notebook)?;
    let mut before = Vec::new();
    for note in notebook.notes.iter_mut().filter(|note| numbers.contains(&note.number)) {
        before.push(note.clone());
        change(note);
    }
    Ok(before)
}
