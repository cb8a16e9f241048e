//! Changes to the notes and how to take them back, as plain values.

use std::collections::{BTreeSet, HashSet};

use shared_protocol::screen::count;

use crate::error::Error;
use crate::notebook::{Line, Notebook, join};
use crate::row::{NoteText, Number};

#[derive(Debug, PartialEq)]
pub enum Change {
    Edit(Number, NoteText),
    Remove(BTreeSet<Number>),
    Pin(Number, bool),
    Clear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// Its rows are the note before and after.
    Edit,
    /// Its rows are the removed notes.
    Remove,
    /// Its rows are the whole file.
    Clear,
}

/// What is kept to undo a change. `rows` is a notes file of its own.
pub struct Step {
    pub kind: StepKind,
    pub rows: Vec<u8>,
}

/// A file's next content.
pub struct Rewrite {
    pub content: Vec<u8>,
    /// The number that the next note must exceed.
    pub highest: Number,
    pub summary: String,
}

impl Change {
    /// `highest` is the highest number given out, which a removed note may have had.
    pub fn apply(
        &self,
        notebook: &Notebook,
        highest: Number,
    ) -> Result<(Rewrite, Option<Step>), Error> {
        let rewrite = |lines: &[Line], summary| Rewrite { content: join(lines), highest, summary };
        let step = |kind, lines: &[Line]| Some(Step { kind, rows: join(lines) });
        Ok(match self {
            Self::Edit(number, text) => {
                let note = notebook.note(*number)?;
                let (before, mut after) = (notebook.line(note), notebook.line(note));
                after.set("text", Some(text.as_str().into()));
                let changed = notebook.row(note).text != text.as_str();
                let versions = [before, after];
                let step = step(StepKind::Edit, &versions).filter(|_| changed);
                let [_, after] = versions;
                (rewrite(&replacing(notebook, after), format!("edited #{number}")), step)
            }
            Self::Pin(number, pinned) => {
                let mut line = notebook.line(notebook.note(*number)?);
                line.set("pinned", pinned.then_some(true.into()));
                let verb = if *pinned { "pinned" } else { "unpinned" };
                (rewrite(&replacing(notebook, line), format!("{verb} #{number}")), None)
            }
            Self::Remove(numbers) => {
                let doomed =
                    |line: &Line| line.number.is_some_and(|number| numbers.contains(&number));
                let (removed, kept): (Vec<_>, Vec<_>) =
                    notebook.lines().into_iter().partition(doomed);
                let found = numbers_of(&removed);
                if let Some(&missing) = numbers.difference(&found).next() {
                    return Err(Error::NoSuchNote(missing));
                }
                (
                    rewrite(&kept, format!("removed {}", name(numbers))),
                    step(StepKind::Remove, &removed),
                )
            }
            Self::Clear => {
                let mut cleared = count(notebook.notes().len(), "note");
                if notebook.stray_count() > 0 {
                    cleared =
                        format!("{cleared} and {}", count(notebook.stray_count(), "other line"));
                }
                let summary = format!("scratchpad cleared ({cleared})");
                let held_something = notebook.notes().len() + notebook.stray_count() > 0;
                let step = held_something
                    .then(|| Step { kind: StepKind::Clear, rows: notebook.bytes().into() });
                (Rewrite { content: Vec::new(), highest: 0, summary }, step)
            }
        })
    }
}

impl Step {
    /// `None` if there is nothing to take back, as when a kill came between a step and its change.
    pub fn undo(self, notebook: &Notebook, highest: Number) -> Option<Rewrite> {
        let saved = Notebook::parse(self.rows);
        let mut old = saved.lines();
        if let (StepKind::Edit, [before, after]) = (self.kind, saved.notes()) {
            let (old_text, new_text) = (saved.row(before).text, saved.row(after).text);
            match notebook.note(before.number).map(|note| (note, notebook.row(note).text)) {
                Ok((_, text)) if text == old_text => return None,
                Ok((note, text)) if text == new_text => {
                    let mut line = notebook.line(note);
                    line.set("text", Some(old_text.into()));
                    let summary = format!("took back the edit of #{}", note.number);
                    return Some(Rewrite {
                        content: join(&replacing(notebook, line)),
                        highest,
                        summary,
                    });
                }
                // The file was edited by hand since: keep both texts.
                _ => old.truncate(1),
            }
        }
        restore(old, notebook, highest, self.kind)
    }
}

/// Brings `old` lines back under their numbers; a newer note that holds one of those moves on.
fn restore(
    mut old: Vec<Line>,
    notebook: &Notebook,
    mut highest: Number,
    kind: StepKind,
) -> Option<Rewrite> {
    let mut current = notebook.lines();
    let present: HashSet<&[u8]> = current.iter().map(|line| &*line.bytes).collect();
    old.retain(|line| !present.contains(&*line.bytes));
    if old.is_empty() {
        return None;
    }
    let restored = numbers_of(&old);
    highest = restored.iter().copied().fold(highest, Number::max);
    let first_free = highest + 1;
    let mut displaced: Vec<_> = current
        .iter_mut()
        .filter(|line| line.number.is_some_and(|number| restored.contains(&number)))
        .collect();
    displaced.sort_by_key(|line| line.number);
    let moves = match &displaced[..] {
        [] => String::new(),
        [Line { number: Some(number), .. }] => {
            format!("; the newer #{number} is now #{first_free}")
        }
        many => format!("; {} newer notes now count from #{first_free}", many.len()),
    };
    for line in displaced {
        highest += 1;
        line.renumber(highest);
    }
    let summary = format!("restored {}{moves}", name(&restored));
    let mut old = old.into_iter().peekable();
    let mut lines = Vec::new();
    for line in current {
        let belongs_here = |old: &Line| kind == StepKind::Clear || old.number < line.number;
        lines.extend(std::iter::from_fn(|| old.next_if(belongs_here)));
        lines.push(line);
    }
    lines.extend(old);
    Some(Rewrite { content: join(&lines), highest, summary })
}

fn replacing<'a>(notebook: &'a Notebook, new: Line<'a>) -> Vec<Line<'a>> {
    let mut lines = notebook.lines();
    if let Some(line) = lines.iter_mut().find(|line| line.number == new.number) {
        *line = new;
    }
    lines
}

fn numbers_of(lines: &[Line]) -> BTreeSet<Number> {
    lines.iter().filter_map(|line| line.number).collect()
}

/// A few notes by number, many by count.
fn name(numbers: &BTreeSet<Number>) -> String {
    match numbers.len() {
        1..=4 => numbers.iter().map(|number| format!("#{number}")).collect::<Vec<_>>().join(", "),
        many => count(many, "note"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn notebook(content: &str) -> Notebook {
        Notebook::parse(content.into())
    }

    #[test]
    fn the_step_of_a_change_that_never_landed_undoes_nothing() {
        let before = notebook("{\"text\":\"a\"}\nstray\n{\"text\":\"b\"}\n");
        let edit = Change::Edit(1, NoteText::new("c").expect("text"));
        for change in [edit, Change::Remove([2].into()), Change::Clear] {
            let (_, step) = change.apply(&before, 2).expect("the notes exist");
            assert!(step.expect("a step").undo(&before, 2).is_none(), "{change:?}");
        }
    }

    #[test]
    fn undoing_an_edit_keeps_a_later_edit_by_hand() {
        let edit = Change::Edit(1, NoteText::new("b").expect("text"));
        let (_, step) = edit.apply(&notebook("{\"text\":\"a\"}"), 1).expect("the note exists");
        let undone = step
            .and_then(|step| step.undo(&notebook("{\"text\":\"by hand\"}"), 1))
            .expect("a rewrite");
        assert_eq!(
            undone.content,
            b"{\"text\":\"a\",\"number\":1}\n{\"text\":\"by hand\",\"number\":2}\n"
        );
    }
}
