//! The content of a notes file: its lines, and the number that each note answers to.

use std::borrow::{Borrow, Cow};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use extension_kit::disk::without_bom;
use serde_json::Value;

use crate::buffer::Buffer;
use crate::error::Error;
use crate::row::{self, Number, Outline, Row, TextSpan};

#[derive(Default)]
pub struct Notebook {
    bytes: Buffer,
    notes: Vec<Note>,
    /// Lines that are neither notes nor blank.
    strays: Vec<Range<usize>>,
}

/// A note's place in its [`Notebook`]. Its text is decoded only when asked for.
#[derive(Clone, Debug)]
pub struct Note {
    pub number: Number,
    pub pinned: bool,
    /// A merge repeated the line, and the repeat has a pin.
    pinned_by_repeat: bool,
    source: NumberSource,
    line: Range<usize>,
    text: Option<TextSpan>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum NumberSource {
    /// The line holds the note's number.
    Written,
    /// The line holds no number.
    Counted,
    /// The line holds a number that an earlier line holds too.
    Moved,
}

/// A line on its way into a new file.
#[derive(Clone)]
pub struct Entry<'a> {
    /// `None` for a line that is not a note.
    pub number: Option<Number>,
    pub pinned: bool,
    pub bytes: Cow<'a, [u8]>,
    text: Option<TextSpan>,
}

impl Notebook {
    pub fn parse(bytes: Vec<u8>) -> Self {
        Self::parse_after(Buffer::Heap(bytes), 0)
    }

    /// Numbers up to `retired` may have belonged to removed notes, so a row that another program
    /// has appended without a number gets a higher one.
    pub fn parse_after(bytes: Buffer, retired: Number) -> Self {
        let (mut notes, mut strays) = (Vec::new(), Vec::new());
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &bytes).chain([bytes.len()]) {
            // Any line may start with a BOM, where files were joined.
            let line = end - without_bom(&bytes[start..end]).len()..end;
            start = end + 1;
            if let Some(Outline { number, pinned, text }) = Outline::of(&bytes[line.clone()]) {
                let source = number.map_or(NumberSource::Counted, |_| NumberSource::Written);
                notes.push(Note {
                    number: number.unwrap_or(0),
                    pinned,
                    pinned_by_repeat: false,
                    source,
                    line,
                    text,
                });
            } else if !bytes[line.clone()].trim_ascii().is_empty() {
                strays.push(line);
            }
        }
        let mut notebook = Self { bytes, notes, strays };
        notebook.assign_numbers(retired);
        notebook
    }

    /// The file that holds `entries`, whose numbers must differ. Nothing is parsed again.
    pub fn of<'a>(entries: impl IntoIterator<Item = impl Borrow<Entry<'a>>>) -> Self {
        Self::default().extended_by(entries)
    }

    /// This file with each line changed or dropped by `change`.
    pub fn rewritten<'a>(&'a self, change: impl FnMut(Entry<'a>) -> Option<Entry<'a>>) -> Self {
        let bytes = Buffer::for_size(self.bytes.len());
        let empty = Self { bytes, notes: Vec::with_capacity(self.notes.len()), strays: Vec::new() };
        empty.extended_by(self.entries().filter_map(change))
    }

    fn extended_by<'a>(self, entries: impl IntoIterator<Item = impl Borrow<Entry<'a>>>) -> Self {
        let Self { mut bytes, mut notes, mut strays } = self;
        for entry in entries {
            let entry = entry.borrow();
            let line = bytes.len()..bytes.len() + entry.bytes.len();
            bytes.push(&entry.bytes);
            bytes.push(b"\n");
            let (pinned, text, source) = (entry.pinned, entry.text, NumberSource::Written);
            match entry.number {
                Some(number) => {
                    notes.push(Note {
                        number,
                        pinned,
                        pinned_by_repeat: false,
                        source,
                        line,
                        text,
                    });
                }
                None => strays.push(line),
            }
        }
        Self { bytes, notes, strays }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes.into_vec()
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

    /// Whether the last note is another program's. Ours always have a number.
    pub fn ends_unnumbered(&self) -> bool {
        self.notes.last().is_some_and(|note| note.source == NumberSource::Counted)
    }

    pub fn highest_number(&self) -> Number {
        self.notes.iter().map(|note| note.number).max().unwrap_or(0)
    }

    /// The notes that lost their number to an earlier line.
    pub fn moved(&self) -> impl Iterator<Item = &Note> {
        self.notes.iter().filter(|note| note.source == NumberSource::Moved)
    }

    pub fn note(&self, number: Number) -> Result<&Note, Error> {
        self.notes.iter().find(|note| note.number == number).ok_or(Error::NoSuchNote(number))
    }

    pub fn row(&self, note: &Note) -> Row<'_> {
        Row::parse(self.line(note)).expect("the line was read as a note before")
    }

    pub fn line(&self, note: &Note) -> &[u8] {
        &self.bytes[note.line.clone()]
    }

    pub fn text(&self, note: &Note) -> Cow<'_, str> {
        let quick = note.text.and_then(|span| span.decode(self.line(note)));
        quick.unwrap_or_else(|| self.row(note).text)
    }

    pub fn fingerprints(&self) -> impl Iterator<Item = u64> {
        self.notes.iter().map(|note| self.row(note).fingerprint())
    }

    /// The note's line with its number written in, so that it keeps it wherever it goes.
    pub fn entry(&self, note: &Note) -> Entry<'_> {
        let bytes = self.line(note).into();
        let mut entry =
            Entry { number: Some(note.number), pinned: note.pinned, bytes, text: note.text };
        if note.source != NumberSource::Written {
            entry.renumber(note.number);
        }
        if note.pinned_by_repeat {
            entry.pin(true);
        }
        entry
    }

    /// Every line that is not blank, in order.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let (mut notes, mut strays) = (self.notes.iter().peekable(), self.strays.iter().peekable());
        std::iter::from_fn(move || {
            let next_note = notes.peek().map_or(usize::MAX, |note| note.line.start);
            let Some(stray) = strays.next_if(|stray| stray.start < next_note) else {
                return notes.next().map(|note| self.entry(note));
            };
            let bytes = self.bytes[stray.clone()].into();
            Some(Entry { number: None, pinned: false, bytes, text: None })
        })
    }

    /// A note has the number in its line, unless an earlier line claims it too, as after a merge.
    /// Any other note gets the next free one, which in the original's files is its position.
    fn assign_numbers(&mut self, retired: Number) {
        let is_written = |note: &Note| note.source == NumberSource::Written;
        if self.notes.iter().all(is_written) && self.notes.is_sorted_by(|a, b| a.number < b.number)
        {
            return;
        }
        let mut claimed = HashSet::new();
        for note in &mut self.notes {
            if is_written(note) && !claimed.insert(note.number) {
                note.source = NumberSource::Moved;
            }
        }
        if self.moved().next().is_some() {
            self.drop_repeats();
        }
        let (mut highest, mut floor) = (0, 0);
        for note in &mut self.notes {
            match note.source {
                NumberSource::Written => floor = retired,
                NumberSource::Counted => note.number = highest.max(floor) + 1,
                // Every clone must arrive at the same number, so `retired` has no say here.
                NumberSource::Moved => note.number = highest + 1,
            }
            while !is_written(note) && claimed.contains(&note.number) {
                note.number += 1;
            }
            highest = highest.max(note.number);
        }
    }

    /// Where two branches changed neighbouring lines, git's merge keeps both versions of each.
    /// Versions that have the same time and text are one note, which is pinned if either is.
    fn drop_repeats(&mut self) {
        let fingerprints: Vec<_> = self.fingerprints().collect();
        let is_moved = |index: &usize| self.notes[*index].source == NumberSource::Moved;
        let (moved, settled): (Vec<_>, Vec<_>) = (0..self.notes.len()).partition(is_moved);
        let mut firsts: HashMap<_, _> =
            settled.into_iter().map(|index| (fingerprints[index], index)).collect();
        let mut repeats = HashSet::new();
        for index in moved {
            let first = *firsts.entry(fingerprints[index]).or_insert(index);
            if first != index {
                if self.notes[index].pinned {
                    (self.notes[first].pinned, self.notes[first].pinned_by_repeat) = (true, true);
                }
                repeats.insert(self.notes[index].line.start);
            }
        }
        self.notes.retain(|note| !repeats.contains(&note.line.start));
    }
}

impl Entry<'_> {
    pub fn set(&mut self, key: &str, value: Option<Value>) {
        self.bytes = row::with_field(&self.bytes, key, value).into();
        self.text = None;
    }

    pub fn renumber(&mut self, number: Number) {
        self.number = Some(number);
        self.set("number", Some(number.into()));
    }

    pub fn pin(&mut self, pinned: bool) {
        self.pinned = pinned;
        self.set("pinned", pinned.then_some(true.into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 0 stands for a row without a number.
    fn numbers(written: &[u64], retired: Number) -> Vec<Number> {
        let row = |(index, number)| format!("{{\"text\":\"{index}\",\"number\":{number}}}\n");
        let rows: String = written.iter().enumerate().map(row).collect();
        let notebook = Notebook::parse_after(Buffer::Heap(rows.into()), retired);
        notebook.notes().iter().map(|note| note.number).collect()
    }

    #[test]
    fn numbers_are_unique_and_written_ones_hold() {
        assert_eq!(numbers(&[0, 0, 0], 0), [1, 2, 3]);
        assert_eq!(numbers(&[0, 5, 0], 0), [1, 5, 6]);
        assert_eq!(numbers(&[1, 0, 2, 3], 0), [1, 4, 2, 3]);
        assert_eq!(numbers(&[3, 1, 2], 0), [3, 1, 2]);
        assert_eq!(numbers(&[1, 2, 3, 2, 3], 0), [1, 2, 3, 4, 5]);
    }

    #[test]
    fn only_appended_rows_skip_retired_numbers() {
        assert_eq!(numbers(&[1, 0, 0], 7), [1, 8, 9]);
        assert_eq!(numbers(&[0, 0], 7), [1, 2]);
        assert_eq!(numbers(&[1, 1], 7), [1, 2]);
    }

    #[test]
    fn a_line_that_a_merge_repeated_is_one_note_and_keeps_its_pin() {
        let (plain, pinned) =
            (r#"{"text":"a","number":1}"#, r#"{"text":"a","number":1,"pinned":true}"#);
        for rows in [[plain, pinned], [pinned, plain]] {
            let notebook = Notebook::parse(rows.join("\n").into());
            assert_eq!(Notebook::of(notebook.entries()).bytes(), format!("{pinned}\n").as_bytes());
        }
    }
}
