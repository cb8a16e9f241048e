//! The content of a notes file: its lines, and the number that each note answers to.

use std::collections::{HashMap, HashSet};

use extension_kit::disk::without_bom;

use super::row::{Identity, Note, Number};
use crate::error::Error;

#[derive(Clone, Default)]
pub struct Notebook {
    /// Oldest first.
    pub notes: Vec<Note>,
    pub strays: Vec<Stray>,
    /// The highest number given out, which a removed note may have had.
    pub last_number: Number,
}

/// A line that is neither a note nor blank.
#[derive(Clone)]
pub struct Stray {
    /// Where an editor shows it.
    pub line_number: usize,
    pub bytes: Vec<u8>,
    /// The number of the note above it, or 0 at the top. A rewrite keeps the line in that place.
    after: Number,
}

impl Notebook {
    pub fn of(notes: Vec<Note>) -> Self {
        let last_number = notes.iter().map(|note| note.number).max().unwrap_or(0);
        Self { notes, strays: Vec::new(), last_number }
    }

    /// Numbers up to `retired` may have belonged to removed notes, so a row that another program
    /// has appended without a number gets a higher one.
    pub fn parse(bytes: &[u8], retired: Number) -> Self {
        let mut notes = Vec::new();
        let mut strays = Vec::new();
        let mut notes_above_stray = Vec::new();
        let mut start = 0;
        for (index, end) in memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]).enumerate() {
            // Any line may start with a BOM, where files were joined.
            let line = without_bom(&bytes[start..end]);
            start = end + 1;
            if let Some(note) = str::from_utf8(line.trim_ascii()).ok().and_then(Note::parse) {
                notes.push(note);
            } else if !line.trim_ascii().is_empty() {
                strays.push(Stray { line_number: index + 1, bytes: line.to_vec(), after: 0 });
                notes_above_stray.push(notes.len());
            }
        }
        assign_numbers(&mut notes, retired);
        for (stray, notes_above) in strays.iter_mut().zip(notes_above_stray) {
            stray.after = notes[..notes_above].last().map_or(0, |note| note.number);
        }
        notes.retain(|note| note.number != REPEAT);
        Self { strays, ..Self::of(notes) }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut notes = self.notes.iter().peekable();
        for stray in &self.strays {
            while let Some(note) = notes.next_if(|note| note.number <= stray.after) {
                note.write_to(&mut bytes);
            }
            bytes.extend(&stray.bytes);
            bytes.push(b'\n');
        }
        for note in notes {
            note.write_to(&mut bytes);
        }
        bytes
    }

    pub fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.strays.is_empty()
    }

    pub fn note(&self, number: Number) -> Result<&Note, Error> {
        self.notes.iter().find(|note| note.number == number).ok_or(Error::NoSuchNote(number))
    }

    pub fn note_mut(&mut self, number: Number) -> Result<&mut Note, Error> {
        self.notes.iter_mut().find(|note| note.number == number).ok_or(Error::NoSuchNote(number))
    }

    pub fn identities(&self) -> HashSet<Identity<'_>> {
        self.notes.iter().map(|note| note.row().identity()).collect()
    }

    /// Drops the notes and the stray lines that `other` has too.
    pub fn subtract(&mut self, other: &Self) {
        if !self.notes.is_empty() {
            let known = other.identities();
            self.notes.retain(|note| !known.contains(&note.row().identity()));
        }
        self.drop_strays_of(other);
    }

    pub fn drop_strays_of(&mut self, other: &Self) {
        self.strays.retain(|stray| other.strays.iter().all(|known| known.bytes != stray.bytes));
    }

    /// Gives each note whose number is `taken` or lower a new one, which is higher than all.
    pub fn number_above(&mut self, taken: Number) {
        self.last_number = self.notes.iter().map(|note| note.number).fold(taken, Number::max);
        for note in self.notes.iter_mut().filter(|note| note.number <= taken) {
            self.last_number += 1;
            note.number = self.last_number;
        }
    }

    /// Adds the notes of `other` that this one lacks. Their numbers may clash until it is read again.
    pub fn unite(&mut self, mut other: Self) {
        other.subtract(self);
        self.notes.append(&mut other.notes);
    }
}

/// In place of a number, for a line that only repeats an earlier one.
const REPEAT: Number = 0;

/// A note has the number in its line, unless an earlier line claims it too, as where two files
/// were joined. Any other note gets the next free one, which in the original's files is its position.
fn assign_numbers(notes: &mut [Note], retired: Number) {
    let all_have_one = notes.iter().all(|note| note.written_number.is_some());
    if all_have_one && notes.is_sorted_by(|a, b| a.number < b.number) {
        return;
    }
    // For each written number, the index of the first note that has it.
    let mut owners = HashMap::new();
    for (index, note) in notes.iter().enumerate() {
        if let Some(number) = note.written_number {
            owners.entry(number).or_insert(index);
        }
    }
    let mut highest = 0;
    // Rows above the first numbered one are the original's, and count by their position. Only those
    // below it were appended after scratchpad had given out numbers, and must skip the retired ones.
    let mut floor = 0;
    for index in 0..notes.len() {
        match notes[index].written_number.map(|number| owners[&number]) {
            Some(owner) if owner == index => floor = retired,
            Some(owner) if notes[owner].row().identity() == notes[index].row().identity() => {
                notes[index].number = REPEAT;
                if notes[index].row().pinned {
                    notes[owner].set_pinned(true);
                }
            }
            _ => {
                let mut number = Number::max(highest, floor) + 1;
                while owners.contains_key(&number) {
                    number += 1;
                }
                notes[index].number = number;
            }
        }
        highest = notes[index].number.max(highest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 0 stands for a row without a number.
    fn numbers(written: &[u64], retired: Number) -> Vec<Number> {
        let row = |(index, number)| format!("{{\"text\":\"{index}\",\"number\":{number}}}\n");
        let rows: String = written.iter().enumerate().map(row).collect();
        Notebook::parse(rows.as_bytes(), retired).notes.iter().map(|note| note.number).collect()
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
    fn appended_rows_skip_retired_numbers() {
        assert_eq!(numbers(&[1, 0, 0], 7), [1, 8, 9]);
        assert_eq!(numbers(&[1, 1], 7), [1, 8]);
        assert_eq!(numbers(&[0, 0], 7), [1, 2]);
    }

    #[test]
    fn a_repeated_line_is_one_note_and_keeps_its_pin() {
        let (plain, pinned) =
            (r#"{"text":"a","number":1}"#, r#"{"text":"a","number":1,"pinned":true}"#);
        for rows in [[plain, pinned], [pinned, plain]] {
            let notebook = Notebook::parse(rows.join("\n").as_bytes(), 0);
            assert_eq!(notebook.to_bytes(), format!("{pinned}\n").as_bytes());
        }
    }

    #[test]
    fn other_lines_keep_their_place_when_a_note_above_goes() {
        let mut notebook = Notebook::parse(b"x\n{\"text\":\"a\"}\ny\n{\"text\":\"b\"}\nz", 0);
        notebook.notes.remove(0);
        assert_eq!(notebook.to_bytes(), b"x\ny\n{\"text\":\"b\",\"number\":2}\nz\n");
    }
}
