//! The folder that remembers one notes file: its safety copy, undo steps, losses and last number.
//!
//! The safety copy holds the file's bytes as scratchpad last saw them. A row that scratchpad takes
//! out of the file goes into an undo step. One that another program takes out is a loss, which is
//! found by comparing the file with the copy. Nothing here may be changed without the folder's lock.
//!
//! The copy is not synced: while it is written, the notes file holds the same rows and is synced.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use extension_kit::disk::{self, Access, Draft, FileError};

use super::folders;
use crate::notes::{MAX_NUMBER, Notebook, Number, StepKind};

pub const COPY: &str = "copy.jsonl";
const LOST: &str = "all.loss";
/// Exists while the user has not been told of a loss.
const UNTOLD: &str = "untold";
/// Exists while they have not been told that the notes have left the work tree.
pub const UNTOLD_MOVE: &str = "untold-move";
pub const COUNTER: &str = "counter";
/// Names the notes file that the history belongs to.
pub const ORIGIN: &str = "origin";
/// The stamp of git's files when it last said that it ignores the notes file.
pub const IGNORED: &str = "ignored";
/// The user's own notes, once the file in the work tree is no place for them.
const NOTES: &str = "notes.jsonl";

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Counter {
    /// What `highest` was at the last rewrite. No removed note has a higher number.
    pub retired: Number,
    /// The highest number given out.
    pub highest: Number,
}

#[derive(Clone, PartialEq)]
pub struct History {
    pub folder: PathBuf,
}

impl History {
    pub fn has(&self, name: &str) -> bool {
        self.folder.join(name).exists()
    }

    /// A missing file is an empty one.
    pub fn read(&self, name: &str) -> Result<Vec<u8>, FileError> {
        disk::read_or_empty(&self.folder.join(name))
    }

    /// It is not synced.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), FileError> {
        let path = self.folder.join(name);
        let written =
            Draft::of(&path, Access::Usual).and_then(|draft| draft.fill(bytes)?.commit_unsynced());
        written.map_err(|cause| FileError::new("write", &path, cause))
    }

    pub fn remove(&self, name: &str) -> Result<(), FileError> {
        folders::remove_file(&self.folder.join(name))
    }

    pub fn notes_file(&self) -> PathBuf {
        self.folder.join(NOTES)
    }

    /// A missing or damaged counter is all zeros, and the notes file then decides.
    pub fn counter(&self) -> Counter {
        let bytes = self.read(COUNTER).unwrap_or_default();
        let number = |field: &str| field.parse().ok().filter(|&it| it <= MAX_NUMBER).unwrap_or(0);
        let fields: Vec<_> =
            String::from_utf8_lossy(&bytes).split_whitespace().map(number).collect();
        // Formats 1 and 2 have the size and times of the notes file first, and 1 has no `retired`.
        match fields[..] {
            [_, _, highest] => Counter { retired: 0, highest },
            [.., retired, highest] => Counter { retired, highest },
            _ => Counter::default(),
        }
    }

    /// Writes in place, since every new note does this and replacing a file costs a flush on ext4.
    pub fn save_counter(&self, counter: Counter) -> Result<(), FileError> {
        let path = self.folder.join(COUNTER);
        let text = format!("{} {}\n", counter.retired, counter.highest);
        let file = File::options().write(true).create(true).truncate(false).open(&path);
        let write =
            |mut file: File| file.write_all(text.as_bytes()).and(file.set_len(text.len() as u64));
        file.and_then(write).map_err(|cause| FileError::new("write", &path, cause))
    }

    pub fn origin(&self) -> Option<String> {
        String::from_utf8(self.read(ORIGIN).ok()?).ok().filter(|origin| !origin.is_empty())
    }

    /// Makes `bytes`, which `notebook` was read from, the copy, after saving what they lack.
    pub fn catch_up(&self, bytes: &[u8], notebook: &Notebook) -> Result<(), FileError> {
        let copy = self.read(COPY)?;
        if copy == bytes && self.has(COPY) {
            return self.record_losses(Notebook::default(), notebook);
        }
        self.record_losses(Notebook::parse(copy, self.counter().retired), notebook)?;
        self.write(COPY, bytes)
    }

    pub fn lost(&self) -> Result<Notebook, FileError> {
        let mut lost = Notebook::default();
        for path in self.loss_files()? {
            lost.unite(Notebook::parse(disk::read_or_empty(&path)?, 0));
        }
        Ok(Notebook::of(lost.notes))
    }

    /// Format 2 has one for each loss.
    fn loss_files(&self) -> Result<Vec<PathBuf>, FileError> {
        let mut paths: Vec<_> =
            folders::list(&self.folder)?.iter().map(fs::DirEntry::path).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "loss"));
        paths.sort();
        Ok(paths)
    }

    /// Saves the `earlier` notes that are neither in `notebook` nor removed through scratchpad.
    /// A lost note that is in `notebook` again no longer counts.
    pub fn record_losses(
        &self,
        mut earlier: Notebook,
        notebook: &Notebook,
    ) -> Result<(), FileError> {
        let mut lost = self.lost()?;
        let before = lost.notes.len();
        lost.subtract(notebook);
        let still_lost = lost.notes.len();
        earlier.subtract(notebook);
        if !earlier.notes.is_empty() {
            earlier.subtract(&self.removed()?);
            lost.unite(earlier);
        }
        if lost.notes.len() > still_lost {
            self.write(UNTOLD, b"")?;
        } else if still_lost == before {
            return Ok(());
        } else if still_lost == 0 {
            return self.forget_losses();
        }
        folders::write_synced(&self.folder.join(LOST), &lost.to_bytes())
    }

    pub fn forget_losses(&self) -> Result<(), FileError> {
        for path in self.loss_files()? {
            folders::remove_file(&path)?;
        }
        self.remove(UNTOLD)
    }

    /// How many notes are lost, if the user has not been told of all of them; else 0.
    pub fn untold(&self) -> usize {
        if !self.has(UNTOLD) {
            return 0;
        }
        self.lost().map_or(0, |lost| lost.notes.len())
    }

    pub fn set_told(&self) {
        // At worst they are told again.
        let _ = self.remove(UNTOLD);
    }

    /// What the user has removed or replaced, as far as undo reaches.
    pub fn removed(&self) -> Result<Notebook, FileError> {
        let mut removed = Notebook::default();
        for file in self.steps()? {
            if file.is_pending || file.kind == StepKind::Done {
                continue;
            }
            let mut rows = file.read()?.rows;
            // An edit may go back to a text that an earlier one replaced.
            if file.kind == StepKind::Edit {
                removed.subtract(&Notebook::of(rows.notes.pop().into_iter().collect()));
            }
            removed.notes.append(&mut rows.notes);
        }
        Ok(removed)
    }

    /// The notes of the copy and the lost ones.
    pub fn all_notes(&self) -> Result<Notebook, FileError> {
        let bytes = self.read(if self.has(NOTES) { NOTES } else { COPY })?;
        let mut notes = Notebook::of(Notebook::parse(bytes, self.counter().retired).notes);
        notes.unite(self.lost()?);
        Ok(notes)
    }

    /// Leaves the undo steps.
    pub fn forget_notes(&self) -> Result<(), FileError> {
        self.remove(NOTES)?;
        self.remove(COPY)?;
        self.forget_losses()
    }

    /// Erases the undo steps and the losses, and says how many steps and notes those were.
    pub fn purge(&self) -> Result<(usize, usize), FileError> {
        let (steps, lost) = (self.steps()?, self.lost()?);
        for step in &steps {
            step.remove()?;
        }
        self.forget_losses()?;
        disk::sync_folder_of(&self.folder.join(COPY))
            .map_err(|cause| FileError::new("sync", &self.folder, cause))?;
        Ok((steps.len(), lost.notes.len()))
    }

    /// Removes the folder with all that is in it.
    pub fn erase(&self) -> Result<(), FileError> {
        let mut files = folders::list(&self.folder)?;
        // By these two, a history that a kill left half erased is found again.
        files.sort_by_key(|file| file.file_name() == COUNTER || file.file_name() == ORIGIN);
        for file in files {
            folders::remove_file(&file.path())?;
        }
        // An empty folder does no harm.
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }
}
