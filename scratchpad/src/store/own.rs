//! The user's own notes: one notes file, kept in step with its history.
//!
//! Opening a [`Store`] reads the file and brings the history up to date. After that the notes are in
//! memory, and only a change touches the disk again. Two rules keep a note from being lost:
//!
//! - A row leaves the file only after it is in a synced undo step.
//! - An undo step is dropped only when its rows are in the synced file and in the safety copy again.
//!
//! There are two locks. Every request holds the history's. A writer also takes one beside the notes
//! file, because it may add a note even where the history cannot be locked. The notes file itself is
//! never locked, since replacing it by a rename would escape that lock.

mod file;
mod history;
mod steps;

use std::io;
use std::path::{Path, PathBuf};

use extension_kit::disk::{FileError, Lock, Replaced};

pub use self::history::{Counter, Erased, History};
pub use self::steps::Actor;
use super::location::Location;
use super::{folders, ignore_rules};
use crate::error::Error;
use crate::notes::{
    Author, Change, Changed, Note, NoteText, Notebook, Number, Outcome, Step, StepKind, restore,
};

pub struct Store {
    location: Location,
    /// Where the notes are: the location's file, or the one in the git folder.
    file: PathBuf,
    history: History,
    history_lock: HistoryLock,
    write_lock: Option<Lock>,
    /// A notes file of which git could not say whose it is. While there is one, nothing is changed.
    unchecked_file: Option<PathBuf>,
    /// What the file held when we last read or wrote it, or why it cannot be read.
    content: Result<Content, String>,
    /// Why the safety copy does not follow the file. The copy may then hold the last trace of a
    /// note, so it is left as it is.
    copy_failure: Option<String>,
    /// Why a power cut could still revert the last change.
    sync_failure: Option<String>,
}

#[derive(Default)]
struct Content {
    bytes: Vec<u8>,
    notebook: Notebook,
}

pub enum HistoryLock {
    /// There was no reason to take the lock, and no file has been made.
    Unused,
    Held(#[expect(dead_code, reason = "it is only held")] Lock),
    /// The history may not be written, for this cause. The lock may be out of reach, or getting the
    /// history ready may have failed halfway.
    Unwritable(String),
}

impl HistoryLock {
    pub fn acquire(history: &History) -> Self {
        match folders::lock(history.folder()) {
            Ok(lock) => Self::Held(lock),
            Err(failure) => Self::Unwritable(failure.to_string()),
        }
    }

    pub fn is_held(&self) -> bool {
        matches!(self, Self::Held(_))
    }
}

/// A change that was taken back.
pub struct Undone {
    pub changed: Changed,
    pub step: Step,
    /// Who had made the change.
    pub maker: Actor,
}

impl Store {
    pub fn unused(location: Location) -> Self {
        Self {
            file: location.file.clone(),
            history: History::of(&location),
            location,
            history_lock: HistoryLock::Unused,
            write_lock: None,
            unchecked_file: None,
            content: Ok(Content::default()),
            copy_failure: None,
            sync_failure: None,
        }
    }

    /// For a file that may not be the user's. The store shows their notes as the safety copy has
    /// them, if there is one, and refuses changes.
    pub fn undecided(location: Location) -> Self {
        let mut store = Self::unused(location);
        store.unchecked_file = Some(store.file.clone());
        store.take_in(store.history.copy().unwrap_or_default());
        store
    }

    /// Reads the notes in `file`, and records in the history what other programs have changed.
    /// It cannot fail, so that `where` can still name a file that is unreadable.
    pub fn open(location: Location, file: PathBuf, history_lock: HistoryLock) -> Self {
        let mut store = Self { file, history_lock, ..Self::unused(location) };
        match store.read_bytes() {
            Ok(bytes) => store.take_in(bytes),
            Err(failure) => store.content = Err(failure.to_string()),
        }
        store
    }

    pub fn notebook(&self) -> Result<&Notebook, Error> {
        Ok(&self.content()?.notebook)
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn is_locked(&self) -> bool {
        self.history_lock.is_held()
    }

    pub fn unchecked_file(&self) -> Option<&Path> {
        self.unchecked_file.as_deref()
    }

    pub fn copy_failure(&self) -> Option<&str> {
        self.copy_failure.as_deref()
    }

    pub fn sync_failure(&self) -> Option<&str> {
        self.sync_failure.as_deref()
    }

    /// Whether what was saved is both in the synced file and in the safety copy. Only then may
    /// another copy of those rows be dropped.
    pub fn is_safe(&self) -> bool {
        self.is_locked() && self.copy_failure.is_none() && self.sync_failure.is_none()
    }

    /// Whether the notes have left the folder's file for the git folder.
    pub fn has_moved(&self) -> bool {
        self.file != self.location.file
    }

    /// Whether the user has a notes file here, or any note, loss or undo step.
    pub fn is_in_use(&self) -> bool {
        if matches!(self.history_lock, HistoryLock::Unused) {
            return false;
        }
        let has_file = !self.has_moved() && folders::may_exist(&self.file);
        let is_empty = self.notebook().is_ok_and(|notebook| notebook.notes.is_empty())
            && self.history.lost().is_ok_and(|lost| lost.is_empty())
            && self.history.steps().list().is_ok_and(|steps| steps.is_empty());
        has_file || !is_empty
    }

    /// Makes every change fail, because `file` may be the one that the user means.
    pub fn refuse_changes(&mut self, unchecked_file: PathBuf) {
        self.unchecked_file = Some(unchecked_file);
    }

    /// Returns once the note is synced. It works without a history, since it takes nothing away.
    pub fn add(&mut self, text: &NoteText, by: Author) -> Result<Number, Error> {
        self.begin_change()?;
        let note = Note::new(self.notebook()?.last_number + 1, text, by);
        let number = note.number;
        let mut line = Vec::new();
        note.write_to(&mut line);
        let added = file::append(&self.file, &line).map_err(|cause| self.cannot("write", cause))?;
        let counter = Counter { highest: number, ..self.history.counter() };
        self.update_history(counter, |history| history.append_to_copy(&added));
        if let Ok(content) = &mut self.content {
            content.bytes.extend(added);
            content.notebook.notes.push(note);
            content.notebook.last_number = number;
        }
        Ok(number)
    }

    pub fn apply(&mut self, change: &Change, actor: Actor) -> Result<Changed, Error> {
        self.begin_change()?;
        let mut notebook = self.notebook()?.clone();
        let (changed, step) = change.apply(&mut notebook)?;
        let Some(step) = step else {
            // Clearing a scratchpad that is empty must not create its file.
            if !notebook.is_empty() {
                self.save(notebook)?;
            }
            return Ok(changed);
        };
        self.require_history()?;
        // The step is written first. If we are killed before the file follows, the step has nothing
        // to take back, and `undo` passes over it.
        let steps = self.history.steps();
        let mut step_file = steps.push_pending(&step, actor)?;
        self.save(notebook).inspect_err(|_| step_file.discard())?;
        step_file.mark_settled();
        steps.trim();
        Ok(changed)
    }

    /// Records a step for something that was done outside the notes file.
    pub fn record(&mut self, step: &Step, actor: Actor) -> Result<(), Error> {
        self.require_history()?;
        let steps = self.history.steps();
        steps.push_pending(step, actor)?.mark_settled();
        steps.trim();
        Ok(())
    }

    /// Takes back the newest change. A zot window takes back its own changes first.
    pub fn undo(&mut self, actor: Actor) -> Result<Undone, Error> {
        self.begin_change()?;
        self.require_history()?;
        let mut notebook = self.notebook()?.clone();
        let mut step_files = self.history.steps().list()?;
        if actor != Actor::Shell {
            step_files.sort_by_key(|step_file| step_file.actor == actor);
        }
        while let Some(mut step_file) = step_files.pop() {
            let step = step_file.read()?;
            let maker = step_file.actor;
            if step.kind == StepKind::Share {
                // Sharing changed no note, so only the caller has something to take back.
                step_file.remove()?;
                let changed = Changed::new(Outcome::ShareTakenBack, step.rows.notes.clone());
                return Ok(Undone { changed, step, maker });
            }
            let Some(changed) = restore::undo(&step, &mut notebook) else {
                step_file.discard();
                continue;
            };
            step_file.mark_pending();
            self.save(notebook).inspect_err(|_| step_file.mark_settled())?;
            if self.is_safe() {
                step_file.discard();
            }
            return Ok(Undone { changed, step, maker });
        }
        Err(Error::NothingToUndo)
    }

    /// Adds the lines of `other` that the file lacks. `None` if it lacks none.
    pub fn bring_in(&mut self, mut other: Notebook) -> Result<Option<Changed>, Error> {
        if other.is_empty() {
            return Ok(None);
        }
        self.begin_change()?;
        let mut notebook = self.notebook()?.clone();
        other.subtract(&notebook);
        if other.is_empty() {
            return Ok(None);
        }
        let changed = restore::recover(other, &mut notebook);
        self.save(notebook)?;
        Ok(Some(changed))
    }

    /// Opening has done this already, but only notes a failure. This fails unless every loss is
    /// recorded, and the safety copy holds nothing but the notes.
    pub fn catch_up_history(&self) -> Result<(), Error> {
        self.require_history()?;
        let content = self.content()?;
        if self.is_locked() {
            self.history.catch_up(&content.bytes, &content.notebook)?;
        }
        Ok(())
    }

    /// Fails if a power cut could still revert the last change.
    pub fn require_synced(&self) -> Result<(), FileError> {
        match &self.sync_failure {
            Some(cause) => Err(FileError::new("sync", &self.file, cause.as_str())),
            None => Ok(()),
        }
    }

    /// Fails where a change could not be taken back, or may not be made at all.
    pub fn require_history(&self) -> Result<(), Error> {
        if let Some(file) = &self.unchecked_file {
            return Err(Error::Unchecked(file.clone()));
        }
        match &self.history_lock {
            HistoryLock::Unwritable(cause) => Err(Error::NoHistory(cause.clone())),
            HistoryLock::Unused | HistoryLock::Held(_) => Ok(()),
        }
    }

    /// Erases the undo steps, the losses, and any draft that a killed writer left.
    pub fn purge(&mut self) -> Result<Erased, Error> {
        if !self.is_locked() {
            return Ok(Erased::default());
        }
        // Taking the writers' lock removes the drafts beside it.
        if !self.has_moved() && self.location.state_folder().join("lock").exists() {
            self.lock_out_writers()?;
        }
        Ok(self.history.purge()?)
    }

    /// Takes the writers' lock and reads what was written since the store was opened. A notes file
    /// that is missing, as after `git clean`, is written again from the safety copy.
    pub fn begin_change(&mut self) -> Result<(), Error> {
        // Notes that lie in the history's folder can be written only under the history's lock.
        if self.unchecked_file.is_some() || self.has_moved() {
            self.require_history()?;
        }
        match &self.history_lock {
            HistoryLock::Unused => return Ok(()),
            HistoryLock::Unwritable(cause) => self.copy_failure = Some(cause.clone()),
            HistoryLock::Held(_) => {}
        }
        self.lock_out_writers()?;
        ignore_rules::create_beside(&self.file)?;
        let bytes = self.read_bytes()?;
        if !self.content.as_ref().is_ok_and(|content| content.bytes == bytes) {
            self.take_in(bytes);
        }
        let bytes = &self.content()?.bytes;
        if !bytes.is_empty() && !folders::may_exist(&self.file) {
            // Whether this is synced does not matter, since the safety copy has the same rows.
            let _ = file::replace(&self.file, &self.draft_folder(), bytes, bytes)
                .map_err(|cause| self.cannot("write", cause))?;
        }
        Ok(())
    }

    fn lock_out_writers(&mut self) -> Result<(), FileError> {
        let folder = self.draft_folder();
        let is_held_as_history = self.is_locked() && folder == self.history.folder();
        if self.write_lock.is_none() && !is_held_as_history {
            self.write_lock = Some(folders::lock(&folder)?);
        }
        Ok(())
    }

    /// Where the writers' lock and their drafts lie. A draft is renamed over the notes file, so this
    /// folder must be on the same file system.
    fn draft_folder(&self) -> PathBuf {
        // This holds for notes that have moved, and also for those that never had another place.
        if self.file == self.location.moved_file() {
            self.history.folder().into()
        } else {
            self.location.state_folder()
        }
    }

    fn content(&self) -> Result<&Content, Error> {
        self.content.as_ref().map_err(|cause| Error::Unreadable(cause.clone()))
    }

    /// The bytes of the notes file, or those of the safety copy if the file is missing.
    fn read_bytes(&self) -> Result<Vec<u8>, FileError> {
        match file::read(&self.file).map_err(|cause| self.cannot("read", cause))? {
            Some(bytes) => Ok(bytes),
            None if self.is_locked() => self.history.copy(),
            // A history that cannot even be locked must not keep the user from adding a note.
            None => Ok(self.history.copy().unwrap_or_default()),
        }
    }

    /// Makes `bytes`, which were just read, the content, and has the history follow them.
    fn take_in(&mut self, bytes: Vec<u8>) {
        let mut counter = self.history.counter();
        let mut notebook = Notebook::parse(&bytes, counter.retired);
        notebook.last_number = notebook.last_number.max(counter.highest);
        counter.highest = notebook.last_number;
        self.update_history(counter, |history| history.catch_up(&bytes, &notebook));
        self.content = Ok(Content { bytes, notebook });
    }

    /// Gives the file the content of `notebook`. After an `Err` the file is as it was.
    fn save(&mut self, mut notebook: Notebook) -> Result<(), Error> {
        notebook.notes.iter_mut().for_each(Note::write_number_in);
        let old_bytes = &self.content()?.bytes;
        let bytes = notebook.to_bytes();
        if bytes == *old_bytes {
            return Ok(());
        }
        let replaced = file::replace(&self.file, &self.draft_folder(), old_bytes, &bytes)
            .map_err(|cause| self.cannot("write", cause))?;
        if let Replaced::NotSynced(cause) = replaced {
            self.sync_failure = Some(cause.to_string());
        }
        let counter = Counter { retired: notebook.last_number, highest: notebook.last_number };
        self.update_history(counter, |history| history.write_copy(&bytes));
        self.content = Ok(Content { bytes, notebook });
        Ok(())
    }

    /// The notes file already holds the truth, so a failure here is only noted, for the reply.
    fn update_history(
        &mut self,
        counter: Counter,
        update_copy: impl FnOnce(&History) -> Result<(), FileError>,
    ) {
        if !self.is_locked() {
            return;
        }
        if self.copy_failure.is_none()
            && let Err(failure) = update_copy(&self.history)
        {
            self.copy_failure = Some(failure.to_string());
        }
        if counter != self.history.counter()
            && let Err(failure) = self.history.set_counter(counter)
        {
            self.copy_failure.get_or_insert(failure.to_string());
        }
    }

    fn cannot(&self, action: &'static str, cause: io::Error) -> FileError {
        FileError::new(action, &self.file, cause)
    }
}
