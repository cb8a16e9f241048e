//! Changes to the notes, as plain values.

use std::collections::BTreeSet;

use extension_kit::screen::count;

use crate::error::Error;
use crate::note_text::NoteText;
use crate::notebook::{Entry, Notebook};
use crate::row::{Author, Number, Row};
use crate::selection::Selection;

#[derive(Debug, PartialEq)]
pub enum Change {
    Edit(Edit),
    Remove(Selection),
    Pin(Selection, bool),
    Clear,
}

#[derive(Debug, PartialEq)]
pub struct Edit {
    pub number: Number,
    pub text: NoteText,
    /// The note is theirs afterwards.
    pub by: Author,
    /// The text that the note must still have, where the new one was long in the making.
    pub expected: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// Its rows are the note before and after.
    Edit,
    /// Its rows are the removed notes.
    Remove,
    /// Its rows are the whole file.
    Clear,
    /// Its rows are notes that another program removed or changed.
    Loss,
}

/// Rows that have left the notes file, kept so that they can be brought back.
pub struct Step {
    pub kind: StepKind,
    /// A notes file of its own.
    pub rows: Vec<u8>,
}

/// A file's next content.
pub struct Rewrite {
    pub notebook: Notebook,
    /// The number that the next note must exceed.
    pub highest: Number,
    pub summary: String,
    pub affects_pins: bool,
}

impl Change {
    /// `highest` is the highest number given out, which a removed note may have had.
    pub fn apply(
        &self,
        notebook: &Notebook,
        highest: Number,
    ) -> Result<(Rewrite, Option<Step>), Error> {
        let step =
            |kind, entries: &[Entry]| Step { kind, rows: Notebook::of(entries).into_bytes() };
        let (next, summary, affects_pins, step) = match self {
            Self::Edit(edit) => {
                let mut entries: Vec<_> = notebook.entries().collect();
                let versions = edit.apply(notebook, &mut entries)?;
                let pinned = versions.iter().flatten().any(|version| version.pinned);
                let step = versions.map(|versions| step(StepKind::Edit, &versions));
                (Notebook::of(entries), format!("edited #{}", edit.number), pinned, step)
            }
            Self::Pin(selection, pinned) => {
                let numbers = selection.numbers_in(notebook)?;
                let next = notebook.rewritten(|mut entry| {
                    if is_among(&entry, &numbers) {
                        entry.pin(*pinned);
                    }
                    Some(entry)
                });
                let verb = if *pinned { "pinned" } else { "unpinned" };
                (next, format!("{verb} {}", name(&numbers)), true, None)
            }
            Self::Remove(selection) => {
                let numbers = selection.numbers_in(notebook)?;
                let mut removed = Vec::new();
                let next = notebook.rewritten(|entry| {
                    if !is_among(&entry, &numbers) {
                        return Some(entry);
                    }
                    removed.push(entry);
                    None
                });
                let summary = format!("removed {}", name(&numbers));
                (next, summary, has_pin(&removed), Some(step(StepKind::Remove, &removed)))
            }
            Self::Clear => {
                let removed: Vec<_> = notebook.entries().collect();
                let mut cleared = count(notebook.notes().len(), "note");
                if notebook.stray_count() > 0 {
                    let strays = count(notebook.stray_count(), "other line");
                    cleared = format!("{cleared} and {strays}");
                }
                let step = (!removed.is_empty()).then(|| step(StepKind::Clear, &removed));
                (
                    Notebook::default(),
                    format!("scratchpad cleared ({cleared})"),
                    has_pin(&removed),
                    step,
                )
            }
        };
        let highest = if *self == Self::Clear { 0 } else { highest };
        Ok((Rewrite { notebook: next, highest, summary, affects_pins }, step))
    }
}

impl Edit {
    /// Gives the note before and after, unless it has this text already.
    fn apply<'a>(
        &self,
        notebook: &'a Notebook,
        entries: &mut [Entry<'a>],
    ) -> Result<Option<[Entry<'a>; 2]>, Error> {
        let note = notebook.note(self.number)?;
        let row = notebook.row(note);
        if self.expected.as_ref().is_some_and(|expected| *expected != row.text) {
            return Err(Error::ChangedElsewhere(self.number));
        }
        match (self.by, row.by) {
            (Author::Model, Author::User) => return Err(Error::UsersNote(self.number)),
            (Author::Model, _) if note.pinned => return Err(Error::PinnedNote(self.number)),
            _ if row.text == self.text.as_str() => return Ok(None),
            _ => {}
        }
        let edited = reword(entries, self.number, self.text.as_str(), self.by);
        Ok(edited.map(|edited| [notebook.entry(note), edited]))
    }
}

/// Gives the note `number` another text and author, and returns its new entry.
pub fn reword<'a>(
    entries: &mut [Entry<'a>],
    number: Number,
    text: &str,
    by: Author,
) -> Option<Entry<'a>> {
    let entry = entries.iter_mut().find(|entry| entry.number == Some(number))?;
    entry.set("text", Some(text.into()));
    if by != Row::parse(&entry.bytes)?.by {
        entry.set("by", (by == Author::Model).then(|| "model".into()));
    }
    Some(entry.clone())
}

pub fn is_among(entry: &Entry, numbers: &BTreeSet<Number>) -> bool {
    entry.number.is_some_and(|number| numbers.contains(&number))
}

pub fn has_pin(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| entry.pinned)
}

/// A few notes by number, many by count.
pub fn name(numbers: &BTreeSet<Number>) -> String {
    match numbers.len() {
        1..=4 => numbers.iter().map(|number| format!("#{number}")).collect::<Vec<_>>().join(", "),
        many => count(many, "note"),
    }
}
