//! The folder that remembers one notes file. Nothing in it may be changed without its lock.
//!
//! The *safety copy* holds the file's bytes as scratchpad last saw them. A row that scratchpad takes
//! out of the file goes into an undo step. A row that is in the copy, but neither in the file nor in
//! a step, was taken out by another program. That is a *loss*, and `recover` brings it back.
//!
//! The copy is not synced, because whenever it is written, the notes file holds the same rows.
//!
//! | File | Holds |
//! |---|---|
//! | `copy.jsonl` | The safety copy |
//! | `7.remove.shell` and the like | The undo steps, which `steps` describes |
//! | `all.loss` | The lost notes |
//! | `untold` | Nothing. It exists while the user has not been told of a loss |
//! | `untold-move` | Why the notes moved into this folder, until the user has been told |
//! | `notes.jsonl` | The notes themselves, once they have moved here |
//! | `counter` | A [`Counter`] |
//! | `origin` | The path of the notes file, from the root of the main checkout |
//! | `ignored` | The stamp from when git last said that nothing would take the notes file |

use std::fs::{self, File};
use std::io::Write;
use std::ops::AddAssign;
use std::path::{Path, PathBuf};

use extension_kit::disk::{self, Access, Draft, FileError};

use super::steps::Steps;
use crate::notes::{MAX_NUMBER, Notebook, Number};
use crate::store::folders;
use crate::store::location::{self, Location};
use crate::store::place::Exposure;

const COPY: &str = "copy.jsonl";
const LOST: &str = "all.loss";
const UNTOLD_LOSS: &str = "untold";
const UNTOLD_MOVE: &str = "untold-move";
const COUNTER: &str = "counter";
const ORIGIN: &str = "origin";
const STAMP: &str = "ignored";

/// Keeps the number of a removed note from being given out again.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Counter {
    /// What `highest` was at the last rewrite. No removed note has a higher number.
    pub retired: Number,
    /// The highest number given out.
    pub highest: Number,
}

/// What a purge has erased.
#[derive(Clone, Copy, Default)]
pub struct Erased {
    pub steps: usize,
    pub lost_notes: usize,
}

impl AddAssign for Erased {
    fn add_assign(&mut self, other: Self) {
        self.steps += other.steps;
        self.lost_notes += other.lost_notes;
    }
}

#[derive(Clone, PartialEq)]
pub struct History {
    folder: PathBuf,
}

impl History {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn of(location: &Location) -> Self {
        Self::at(location.history_folder.clone())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn steps(&self) -> Steps {
        Steps::in_folder(self.folder.clone())
    }

    pub fn has_copy(&self) -> bool {
        self.has(COPY)
    }

    pub fn copy(&self) -> Result<Vec<u8>, FileError> {
        self.read(COPY)
    }

    pub fn write_copy(&self, bytes: &[u8]) -> Result<(), FileError> {
        self.write(COPY, bytes)
    }

    pub fn append_to_copy(&self, bytes: &[u8]) -> Result<(), FileError> {
        folders::append(&self.folder.join(COPY), bytes)
    }

    /// Records as lost what the safety copy has and `notebook` lacks, and then makes `bytes`, which
    /// `notebook` was read from, the copy.
    pub fn catch_up(&self, bytes: &[u8], notebook: &Notebook) -> Result<(), FileError> {
        let copy = self.copy()?;
        if copy == bytes && self.has_copy() {
            return self.record_losses(Notebook::default(), notebook);
        }
        self.record_losses(Notebook::parse(&copy, self.counter().retired), notebook)?;
        self.write_copy(bytes)
    }

    pub fn lost(&self) -> Result<Notebook, FileError> {
        let mut lost = Notebook::default();
        for path in self.loss_files()? {
            lost.unite(Notebook::parse(&disk::read_or_empty(&path)?, 0));
        }
        Ok(Notebook::of(lost.notes))
    }

    /// Adds to the losses those of the `earlier` notes that are neither in the `present` ones nor
    /// removed through scratchpad. A lost note that is present again no longer counts as lost.
    pub fn record_losses(
        &self,
        mut earlier: Notebook,
        present: &Notebook,
    ) -> Result<(), FileError> {
        let mut lost = self.lost()?;
        let lost_before = lost.notes.len();
        lost.subtract(present);
        let still_lost = lost.notes.len();
        earlier.subtract(present);
        if !earlier.notes.is_empty() {
            earlier.subtract(&self.steps().removed_notes()?);
            lost.unite(earlier);
        }
        if lost.notes.len() > still_lost {
            self.write(UNTOLD_LOSS, b"")?;
        } else if still_lost == lost_before {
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
        self.remove(UNTOLD_LOSS)
    }

    /// How many notes are lost, if the user has yet to be told of any of them. Otherwise 0.
    pub fn untold_losses(&self) -> usize {
        if !self.has(UNTOLD_LOSS) {
            return 0;
        }
        self.lost().map_or(0, |lost| lost.notes.len())
    }

    /// If this fails, the user is merely told again.
    pub fn mark_losses_told(&self) {
        let _ = self.remove(UNTOLD_LOSS);
    }

    /// Why the notes have left the work tree, if the user has yet to be told.
    pub fn untold_move(&self) -> Option<Exposure> {
        match &fs::read(self.folder.join(UNTOLD_MOVE)).ok()?[..] {
            b"hatchling" => Some(Exposure::Hatchling),
            b"npm" => Some(Exposure::Npm),
            _ => Some(Exposure::Git),
        }
    }

    pub fn set_untold_move(&self, cause: Exposure) -> Result<(), FileError> {
        let name = match cause {
            Exposure::Hatchling => "hatchling",
            Exposure::Npm => "npm",
            Exposure::Git => "git",
        };
        self.write(UNTOLD_MOVE, name.as_bytes())
    }

    /// If this fails, the user is merely told again.
    pub fn mark_move_told(&self) {
        let _ = self.remove(UNTOLD_MOVE);
    }

    pub fn has_counter(&self) -> bool {
        self.has(COUNTER)
    }

    /// The last two numbers in its file, since older files have other fields before them. One that
    /// is missing or out of range counts as 0, and the notes file then decides.
    pub fn counter(&self) -> Counter {
        let text = self.read_text(COUNTER).unwrap_or_default();
        let number = |field: &str| field.parse().ok().filter(|&it| it <= MAX_NUMBER).unwrap_or(0);
        let numbers: Vec<_> = text.split_whitespace().map(number).collect();
        match numbers[..] {
            [.., retired, highest] => Counter { retired, highest },
            _ => Counter::default(),
        }
    }

    /// Writes in place, since every new note does this and replacing a file costs a flush on ext4.
    pub fn set_counter(&self, counter: Counter) -> Result<(), FileError> {
        let path = self.folder.join(COUNTER);
        let text = format!("{} {}\n", counter.retired, counter.highest);
        let write = || {
            let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
            file.write_all(text.as_bytes())?;
            file.set_len(text.len() as u64)
        };
        write().map_err(|cause| FileError::new("write", &path, cause))
    }

    pub fn origin(&self) -> Option<String> {
        self.read_text(ORIGIN)
    }

    /// The first origin stays.
    pub fn set_origin(&self, origin: &str) -> Result<(), FileError> {
        if self.has(ORIGIN) { Ok(()) } else { self.write(ORIGIN, origin.as_bytes()) }
    }

    pub fn stamp(&self) -> Option<String> {
        self.read_text(STAMP)
    }

    pub fn set_stamp(&self, stamp: &str) -> Result<(), FileError> {
        self.write(STAMP, stamp.as_bytes())
    }

    /// Every note that the history knows of, the lost ones too. This is all that is left of a notes
    /// file whose folder is gone.
    pub fn all_notes(&self) -> Result<Notebook, FileError> {
        let moved_file = location::moved_notes_in(&self.folder);
        let bytes =
            if moved_file.exists() { disk::read_or_empty(&moved_file)? } else { self.copy()? };
        let mut notes = Notebook::of(Notebook::parse(&bytes, self.counter().retired).notes);
        notes.unite(self.lost()?);
        Ok(notes)
    }

    /// Forgets the notes that are neither lost nor removed, once another history has them.
    pub fn forget_present_notes(&self) -> Result<(), FileError> {
        folders::remove_file(&location::moved_notes_in(&self.folder))?;
        self.remove(COPY)
    }

    /// Erases the undo steps and the losses.
    pub fn purge(&self) -> Result<Erased, FileError> {
        let step_files = self.steps().list()?;
        let erased = Erased { steps: step_files.len(), lost_notes: self.lost()?.notes.len() };
        for step_file in step_files {
            step_file.remove()?;
        }
        self.forget_losses()?;
        disk::sync_folder_of(&self.folder.join(COPY))
            .map_err(|cause| FileError::new("sync", &self.folder, cause))?;
        Ok(erased)
    }

    /// Removes the folder with all that is in it.
    pub fn erase(&self) -> Result<(), FileError> {
        let mut files = folders::list(&self.folder)?;
        // Remove `counter` and `origin` last. They mark a folder as a history, so if we are killed
        // halfway, the next `purge` still finds the folder and finishes the job.
        files.sort_by_key(|file| file.file_name() == COUNTER || file.file_name() == ORIGIN);
        for file in files {
            folders::remove_file(&file.path())?;
        }
        // An empty folder that stays does no harm.
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }

    /// Every file whose name ends in `.loss`, although scratchpad now writes only one.
    fn loss_files(&self) -> Result<Vec<PathBuf>, FileError> {
        let mut paths: Vec<_> =
            folders::list(&self.folder)?.iter().map(fs::DirEntry::path).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "loss"));
        paths.sort();
        Ok(paths)
    }

    fn has(&self, name: &str) -> bool {
        self.folder.join(name).exists()
    }

    /// A missing file reads as an empty one.
    fn read(&self, name: &str) -> Result<Vec<u8>, FileError> {
        disk::read_or_empty(&self.folder.join(name))
    }

    /// `None` if the file is missing, empty or unreadable.
    fn read_text(&self, name: &str) -> Option<String> {
        String::from_utf8(self.read(name).ok()?).ok().filter(|text| !text.is_empty())
    }

    /// Replaces a file whole, but does not wait for the disk.
    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), FileError> {
        let path = self.folder.join(name);
        let written =
            Draft::of(&path, Access::Usual).and_then(|draft| draft.fill(bytes)?.commit_unsynced());
        written.map_err(|cause| FileError::new("write", &path, cause))
    }

    fn remove(&self, name: &str) -> Result<(), FileError> {
        folders::remove_file(&self.folder.join(name))
    }
}
