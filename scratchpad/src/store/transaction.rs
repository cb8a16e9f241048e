//! A turn at the notes file and its backup, which keeps the two in step.
//!
//! A writer takes the lock beside the notes file and then the backup's. A reader takes only the
//! backup's, so it creates nothing in the project. Both begin by catching up with what other
//! programs did. The notes file comes first: trouble with the safety copy is only a notice.

use std::panic::resume_unwind;
use std::rc::Rc;
use std::thread;

use extension_kit::disk::{FileError, Lock, Replaced};

use super::archive::Archive;
use super::backup::Backup;
use super::cache::Cache;
use super::counter::{Counter, Version};
use super::git;
use super::location::Location;
use super::notes_file::{self, Snapshot};
use super::work_folder::WorkFolder;
use crate::error::Error;
use crate::notebook::Notebook;
use crate::notice::Notice;
use crate::row::Number;

/// The places that a transaction works on, and what it has to report.
pub struct Files<'a> {
    pub location: Location,
    pub archive: Archive,
    pub cache: &'a mut Cache,
    pub notices: Vec<Notice>,
}

pub struct Transaction<'t, 'a> {
    files: &'t mut Files<'a>,
    pub backup: Backup,
    counter: Counter,
    /// False once the copy has failed to follow the file. It may then hold the last trace of a
    /// note, and must stay as it is.
    pub is_copied: bool,
    is_synced: bool,
    /// The file as it was at the start, once it has been read.
    snapshot: Option<Snapshot>,
    should_name_folder: bool,
    _locks: (Option<Lock>, Option<WorkFolder>),
}

impl<'a> Files<'a> {
    /// Works where nothing can be written. Takes a lock only if the file has changed.
    pub fn read(&mut self) -> Result<Rc<Notebook>, Error> {
        let backup = self.archive.backup.clone();
        let counter = backup.counter();
        let is_current = backup.is_current(counter, self.location.version()?)
            && self.archive.orphans(&self.location).is_empty();
        if !is_current && let Ok(lock) = self.archive.lock(&self.location) {
            return self.catch_up(backup, Some(lock), None)?.notebook();
        }
        Ok(self.cache.load(&self.location, counter.retired)?.notebook)
    }

    pub fn begin(&mut self) -> Result<Transaction<'_, 'a>, Error> {
        let work = WorkFolder::lock(&self.location)?;
        if self.location.project.is_some()
            && let Some(link) = git::hide_notes(self.location.folder())?
            && !work.was_used
        {
            self.notices.push(Notice::NotIgnored(link));
        }
        match self.archive.lock(&self.location) {
            Ok(lock) => self.catch_up(self.archive.backup.clone(), Some(lock), Some(work)),
            Err(failure) => {
                // Undo and the last number still work, though git may delete them here.
                self.no_safety_copy(&failure);
                self.catch_up(Backup { folder: self.location.work_folder() }, None, Some(work))
            }
        }
    }

    /// Without the archive's `lock`, `backup` is the work folder.
    fn catch_up(
        &mut self,
        backup: Backup,
        lock: Option<Lock>,
        work: Option<WorkFolder>,
    ) -> Result<Transaction<'_, 'a>, Error> {
        let (mut counter, version) = (backup.counter(), self.location.version()?);
        let mut others = Vec::new();
        if lock.is_none() {
            // Readers go by the archive, and must arrive at the same numbers.
            let Counter { retired, highest, .. } = self.archive.backup.counter();
            (counter.retired, counter.highest) = (retired, counter.highest.max(highest));
        } else {
            if backup.last_use().is_none() {
                others = self.archive.predecessors(&self.location, version);
                counter.retired = others.first().map_or(0, |other| other.counter().retired);
            }
            others.extend(self.archive.orphans(&self.location));
            if work.as_ref().is_some_and(|work| work.holds_backup) {
                others.push(Backup { folder: self.location.work_folder() });
            }
        }
        let (mut snapshot, mut caught_up) = (None, Ok(()));
        if !others.is_empty() || !backup.is_current(counter, version) {
            let file = snapshot.insert(self.cache.load(&self.location, counter.retired)?);
            let numbers = others.iter().map(|other| other.counter().highest);
            let numbers = numbers.chain([file.notebook.highest_number()]);
            counter.highest = numbers.fold(counter.highest, Number::max);
            caught_up = backup
                .catch_up(&file.notebook, &others)
                .and_then(|()| backup.save_counter(Counter { seen: file.version, ..counter }))
                .and_then(|()| others.iter().try_for_each(Backup::erase));
        }
        Ok(Transaction {
            is_synced: true,
            is_copied: caught_up.inspect_err(|failure| self.no_safety_copy(failure)).is_ok(),
            should_name_folder: !version.exists(),
            files: self,
            backup,
            counter,
            snapshot,
            _locks: (lock, work),
        })
    }

    fn no_safety_copy(&mut self, failure: &FileError) {
        if !self.notices.iter().any(|notice| matches!(notice, Notice::NoSafetyCopy(_))) {
            self.notices.push(Notice::NoSafetyCopy(failure.to_string()));
        }
    }
}

impl Transaction<'_, '_> {
    pub fn notebook(&mut self) -> Result<Rc<Notebook>, Error> {
        Ok(self.snapshot()?.notebook)
    }

    /// The highest number given out, which a removed note may have had.
    pub fn highest(&self) -> Number {
        self.counter.highest
    }

    /// Whether what was written is in the synced file and in the copy. Until then, a step that was
    /// brought back must stay.
    pub fn is_safe(&self) -> bool {
        self.is_synced && self.is_copied
    }

    /// Has the reply name the project if that is not the current folder. A new file does so anyway.
    pub fn name_folder(&mut self) {
        self.should_name_folder = true;
    }

    /// Returns once `line`, which holds the next number, is synced.
    pub fn append(mut self, line: &[u8]) -> Result<(), Error> {
        let location = &self.files.location;
        let added = notes_file::append(&location.file, line)
            .map_err(|cause| location.cannot("write", cause))?;
        self.counter.highest += 1;
        self.follow(|backup| backup.append_to_copy(&added));
        Ok(())
    }

    /// Gives the file new content. After an `Err` it is as it was.
    pub fn replace(&mut self, notebook: Notebook, highest: Number) -> Result<Rc<Notebook>, Error> {
        let old = self.snapshot()?;
        let Files { location, notices, .. } = &mut *self.files;
        let (backup, bytes) = (&self.backup, notebook.bytes());
        // The next copy is written while the notes file waits for the disk.
        let (replaced, copy) = thread::scope(|scope| {
            let copy = scope.spawn(|| backup.draft_copy(bytes));
            let replaced =
                notes_file::replace(&location.file, &location.work_folder(), &old, bytes);
            (replaced, copy.join().unwrap_or_else(|panic| resume_unwind(panic)))
        });
        let replaced = replaced.map_err(|cause| location.cannot("write", cause))?;
        if let Replaced::NotSynced(cause) = replaced {
            notices.push(Notice::NotSynced(cause.to_string()));
            self.is_synced = false;
        }
        (self.counter.highest, self.counter.retired) = (highest, highest);
        let version = self.follow(|backup| backup.commit_copy(copy?));
        let notebook = Rc::new(notebook);
        // The file is longer if another program has appended to it.
        if version.size == notebook.bytes().len() as u64 {
            self.files.cache.remember(&self.files.location, &notebook, version);
        }
        Ok(notebook)
    }

    fn snapshot(&mut self) -> Result<Snapshot, Error> {
        if let Some(snapshot) = &self.snapshot {
            return Ok(snapshot.clone());
        }
        let snapshot = self.files.cache.load(&self.files.location, self.counter.retired)?;
        // Another program may have appended a note since the counter was checked.
        self.counter.highest = self.counter.highest.max(snapshot.notebook.highest_number());
        Ok(self.snapshot.insert(snapshot).clone())
    }

    /// Has the backup follow a write to the notes file, and gives the file's new version.
    fn follow(&mut self, update_copy: impl FnOnce(&Backup) -> Result<(), FileError>) -> Version {
        let version = self.files.location.version().unwrap_or_default();
        let copied = self.is_copied.then(|| update_copy(&self.backup));
        self.is_copied = matches!(copied, Some(Ok(())));
        if self.is_copied {
            self.counter.seen = version;
        }
        if let Err(failure) = copied.transpose().and(self.backup.save_counter(self.counter)) {
            self.files.no_safety_copy(&failure);
        }
        let Location { project, is_elsewhere, .. } = &self.files.location;
        if self.should_name_folder && *is_elsewhere {
            self.files.notices.extend(project.clone().map(Notice::Elsewhere));
        }
        version
    }
}
