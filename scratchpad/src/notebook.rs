//! The content of a notes file: its lines, and the number that each note answers to.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use shared_protocol::disk::without_bom;

use crate::error::Error;
use crate::row::{self, Number, Row};

#[derive(Default)]
pub struct Notebook {
    bytes: Vec<u8>,
    notes: Vec<Note>,
    /// Lines that are neither notes nor blank.
    strays: Vec<Range<usize>>,
}

/// A note's place in its [`Notebook`]. Its text is decoded only when asked for.
#[derive(Clone, Debug)]
pub struct Note {
    pub number: Number,
    pub pinned: bool,
    /// Whether the line itself holds this number.
    stamped: bool,
    line: Range<usize>,
}

/// A line on its way into a new file.
pub struct Line<'a> {
    /// `None` for a line that is not a note.
    pub number: Option<Number>,
    pub bytes: Cow<'a, [u8]>,
}

impl Notebook {
    pub fn parse(bytes: Vec<u8>) -> Self {
        let (mut notes, mut strays) = (Vec::new(), Vec::new());
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &bytes).chain([bytes.len()]) {
            // Any line may start with a BOM, where files were joined.
            let line = end - without_bom(&bytes[start..end]).len()..end;
            start = end + 1;
            if let Some(Row { number, pinned, .. }) = Row::parse(&bytes[line.clone()]) {
                notes.push(Note {
                    number: number.unwrap_or(0),
                    pinned,
                    stamped: number.is_some(),
                    line,
                });
            } else if !bytes[line.clone()].trim_ascii().is_empty() {
                strays.push(line);
            }
        }
        assign_numbers(&mut notes);
        Self { bytes, notes, strays }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Oldest first.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub fn stray_count(&self) -> usize {
        self.strays.len()
    }

    /// Where an editor shows the first line that is not a note.
    pub fn first_stray_line(&self) -> Option<usize> {
        let stray = self.strays.first()?;
        Some(memchr::memchr_iter(b'\n', &self.bytes[..stray.start]).count() + 1)
    }

    /// Whether the file ends inside a line that is not a note.
    pub fn is_torn(&self) -> bool {
        self.strays.last().is_some_and(|stray| stray.end == self.bytes.len())
    }

    pub fn highest_number(&self) -> Number {
        self.notes.iter().map(|note| note.number).max().unwrap_or(0)
    }

    pub fn note(&self, number: Number) -> Result<&Note, Error> {
        self.notes.iter().find(|note| note.number == number).ok_or(Error::NoSuchNote(number))
    }

    pub fn row(&self, note: &Note) -> Row<'_> {
        Row::parse(&self.bytes[note.line.clone()]).expect("the line was read as a note before")
    }

    /// The note's line with its number written in, so that it keeps it wherever it goes.
    pub fn line(&self, note: &Note) -> Line<'_> {
        let mut line =
            Line { number: Some(note.number), bytes: self.bytes[note.line.clone()].into() };
        if !note.stamped {
            line.renumber(note.number);
        }
        line
    }

    /// Every line that is not blank, in order.
    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut strays = self.strays.iter().peekable();
        let stray_line =
            |stray: &Range<usize>| Line { number: None, bytes: self.bytes[stray.clone()].into() };
        let mut lines = Vec::with_capacity(self.notes.len() + self.strays.len());
        for note in &self.notes {
            lines.extend(
                std::iter::from_fn(|| strays.next_if(|stray| stray.start < note.line.start))
                    .map(stray_line),
            );
            lines.push(self.line(note));
        }
        lines.extend(strays.map(stray_line));
        lines
    }
}

impl Line<'_> {
    pub fn set(&mut self, key: &str, value: Option<serde_json::Value>) {
        self.bytes = row::with_field(&self.bytes, key, value).into();
    }

    pub fn renumber(&mut self, number: Number) {
        self.number = Some(number);
        self.set("number", Some(number.into()));
    }
}

/// The content of a file that holds `lines`.
pub fn join(lines: &[Line]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(lines.iter().map(|line| line.bytes.len() + 1).sum());
    for line in lines {
        bytes.extend_from_slice(&line.bytes);
        bytes.push(b'\n');
    }
    bytes
}

/// A note has the number in its line, unless an earlier line claims it too (after a merge, say).
/// Any other note gets the next free one, which in the original's files is its position.
fn assign_numbers(notes: &mut [Note]) {
    if notes.iter().all(|note| note.stamped) && notes.is_sorted_by(|a, b| a.number < b.number) {
        return;
    }
    let mut claimed = HashSet::new();
    for note in notes.iter_mut().filter(|note| note.stamped) {
        note.stamped = claimed.insert(note.number);
    }
    let mut highest = 0;
    for note in notes {
        if !note.stamped {
            note.number = highest + 1;
            while claimed.contains(&note.number) {
                note.number += 1;
            }
        }
        highest = highest.max(note.number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 0 stands for a row without a number.
    fn numbers(written: &[u64]) -> Vec<Number> {
        let rows = written.iter().map(|number| format!("{{\"text\":\"x\",\"number\":{number}}}\n"));
        let notebook = Notebook::parse(rows.collect::<Vec<_>>().concat().into());
        notebook.notes().iter().map(|note| note.number).collect()
    }

    #[test]
    fn numbers_are_unique_and_written_ones_hold() {
        assert_eq!(numbers(&[0, 0, 0]), [1, 2, 3]);
        assert_eq!(numbers(&[0, 5, 0]), [1, 5, 6]);
        assert_eq!(numbers(&[1, 0, 2, 3]), [1, 4, 2, 3]);
        assert_eq!(numbers(&[3, 1, 2]), [3, 1, 2]);
        assert_eq!(numbers(&[1, 2, 3, 2, 3]), [1, 2, 3, 4, 5]);
    }
}
