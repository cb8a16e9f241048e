//! Changes to the notes, the notes that they name, and the steps that take them back.

use std::collections::BTreeSet;
use std::mem;
use std::ops::RangeInclusive;
use std::str::FromStr;

use extension_kit::screen::count;

use super::notebook::Notebook;
use super::row::{Author, Note, NoteText, Number};
use crate::error::Error;

#[derive(Debug, PartialEq)]
pub enum Change {
    /// The note is the author's afterwards.
    Edit(Number, NoteText, Author),
    Remove(Selection),
    /// Removes notes that have been written to the team's folder.
    Share(Selection),
    Pin(Selection, bool),
    /// Ticks notes off, or reopens them.
    Done(Selection, bool),
    Clear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// Its rows are the note before and after.
    Edit,
    /// Its rows are the removed notes.
    Remove,
    /// Its rows are the notes that went to the team.
    Share,
    /// Its rows are the notes before they were ticked off.
    Done,
    /// Its rows are the whole file.
    Clear,
}

/// What `undo` needs to take one change back.
pub struct Step {
    pub kind: StepKind,
    pub rows: Notebook,
}

/// What a change did.
pub struct Changed {
    pub summary: String,
    pub affects_pins: bool,
    pub is_undoable: bool,
}

impl Changed {
    pub(super) fn of(summary: String, notes: &[Note]) -> Self {
        let affects_pins = notes.iter().any(|note| note.row().is_pinned());
        Self { summary, affects_pins, is_undoable: false }
    }
}

impl Change {
    /// After an `Err`, `notebook` must not be saved.
    pub fn apply(&self, notebook: &mut Notebook) -> Result<(Changed, Option<Step>), Error> {
        let (changed, kind, rows) = match self {
            Self::Edit(number, text, by) => {
                let (note, mut versions) = (notebook.note_mut(*number)?, Vec::new());
                if note.row().text != text.as_str() {
                    versions.push(note.clone());
                    note.set_text(text.as_str(), *by);
                    versions.push(note.clone());
                }
                let changed = Changed::of(format!("edited #{number}"), &versions);
                (changed, StepKind::Edit, Notebook::of(versions))
            }
            Self::Remove(selection) | Self::Share(selection) => {
                let numbers = selection.numbers_in(notebook)?;
                let is_selected = |note: &mut Note| numbers.contains(&note.number);
                let removed: Vec<_> = notebook.notes.extract_if(.., is_selected).collect();
                let (verb, kind) = match self {
                    Self::Share(_) => ("shared", StepKind::Share),
                    _ => ("removed", StepKind::Remove),
                };
                let changed = Changed::of(format!("{verb} {}", name(&removed)), &removed);
                (changed, kind, Notebook::of(removed))
            }
            Self::Pin(selection, pinned) => {
                let notes = update(notebook, selection, |note| note.set_pinned(*pinned))?;
                if *pinned && let Some(done) = notes.iter().find(|note| note.row().done) {
                    return Err(Error::DoneNote(done.number));
                }
                let summary = format!("{}pinned {}", if *pinned { "" } else { "un" }, name(&notes));
                return Ok((Changed { summary, affects_pins: true, is_undoable: false }, None));
            }
            Self::Done(selection, done) => {
                let mut notes = update(notebook, selection, |note| note.set_done(*done))?;
                let verb = if *done { "ticked off" } else { "reopened" };
                let mut changed = Changed::of(format!("{verb} {}", name(&notes)), &[]);
                changed.affects_pins = notes.iter().any(|note| note.row().pinned);
                notes.retain(|note| *done && !note.row().done);
                (changed, StepKind::Done, Notebook::of(notes))
            }
            Self::Clear => {
                let all = mem::take(notebook);
                let mut cleared = count(all.notes.len(), "note");
                if !all.strays.is_empty() {
                    cleared = format!("{cleared} and {}", count(all.strays.len(), "other line"));
                }
                let changed = Changed::of(format!("scratchpad cleared ({cleared})"), &all.notes);
                (changed, StepKind::Clear, all)
            }
        };
        let step = (!rows.is_empty()).then_some(Step { kind, rows });
        Ok((Changed { is_undoable: step.is_some(), ..changed }, step))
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

/// A few notes by number, many by count.
pub(super) fn name(notes: &[Note]) -> String {
    if notes.len() > 4 {
        return count(notes.len(), "note");
    }
    notes.iter().map(|note| format!("#{}", note.number)).collect::<Vec<_>>().join(", ")
}

/// Notes as people name them: `7`, `#7`, `4-7`, `1,3`.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection(Vec<RangeInclusive<Number>>);

/// `7`, or `#7` as listings show it.
pub fn parse_number(word: &str) -> Result<Number, Error> {
    word.strip_prefix('#').unwrap_or(word).parse().map_err(|_| Error::NotANumber(word.into()))
}

impl Selection {
    pub fn one(number: Number) -> Self {
        Self(vec![number..=number])
    }

    /// A range may have gaps, but each number or range must name some note.
    pub fn numbers_in(&self, notebook: &Notebook) -> Result<BTreeSet<Number>, Error> {
        let mut selected = BTreeSet::<Number>::new();
        let numbers: BTreeSet<_> = notebook.notes.iter().map(|note| note.number).collect();
        for range in &self.0 {
            selected.extend(numbers.range(range.clone()));
            if selected.range(range.clone()).next().is_none() {
                return Err(match range.clone().into_inner() {
                    (first, last) if first == last => Error::NoSuchNote(first),
                    (first, last) => Error::EmptyRange(first, last),
                });
            }
        }
        Ok(selected)
    }
}

impl FromStr for Selection {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let (first, last) = (parse_number(first).ok()?, parse_number(last).ok()?);
            (first <= last).then_some(first..=last)
        };
        let ranges: Option<_> = word.trim_end_matches(',').split(',').map(range).collect();
        ranges.map(Self).ok_or_else(|| Error::NotANumber(word.into()))
    }
}

impl FromIterator<Self> for Selection {
    fn from_iter<T: IntoIterator<Item = Self>>(parts: T) -> Self {
        Self(parts.into_iter().flat_map(|part| part.0).collect())
    }
}
