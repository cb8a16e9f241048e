//! The user's own notes: one notes file, kept in step with its history.
//!
//! A [`Store`] holds the history's lock for as long as it lives, and a writer also takes the one
//! beside the notes file. The notes file comes first: trouble with the safety copy is only a notice.

use std::path::{Path, PathBuf};
use std::{io, mem};

use extension_kit::disk::{FileError, Lock, Replaced};

use super::history::{COPY, Counter, History, UNTOLD_MOVE};
use super::location::{self, DOT_ZOT, FILE_NAME, Location};
use super::steps::Actor;
use super::{Notice, folders, git, notes_file};
use crate::error::Error;
use crate::notes::{
    Author, Bytes, Change, Changed, Note, NoteText, Notebook, Number, Step, StepKind, restore,
};

pub struct Store {
    pub(super) location: Location,
    /// Where the notes are: in the location's file, or else in the history's folder.
    pub(super) file: PathBuf,
    /// The current folder, from which messages name files. It is empty for the global notes.
    pub(super) start: PathBuf,
    pub(super) notices: Vec<Notice>,
    /// Other notes files on the way here, which may have come with a clone and count as the team's.
    pub(super) team_files: Vec<PathBuf>,
    access: Access,
    write_lock: Option<Lock>,
}

/// What can be done with the history.
enum Access {
    /// No note was ever kept here, and nothing has been created.
    Unused,
    Locked(#[expect(dead_code, reason = "it is only held")] Lock),
    /// Holds the cause, which may be that another process has held the lock for too long.
    Unwritable(String),
}

impl Store {
    /// Unless it `creates`, it leaves a place as it is where no note was ever kept.
    /// `home` is scratchpad's folder within zot's state folder.
    pub(super) fn open(location: Location, home: &Path, start: &Path, creates: bool) -> Self {
        let lock = (creates || location.is_used()).then(|| folders::lock(&location.history.folder));
        let access = match lock {
            Some(Ok(lock)) => Access::Locked(lock),
            Some(Err(error)) => Access::Unwritable(error.to_string()),
            None => Access::Unused,
        };
        let mut store = Self {
            file: location.file.clone(),
            location,
            start: start.into(),
            notices: Vec::new(),
            team_files: Vec::new(),
            access,
            write_lock: None,
        };
        if !matches!(store.access, Access::Unused)
            && let Err(failure) = store.place(home)
        {
            store.access = Access::Unwritable(failure.to_string());
        }
        store
    }

    pub(super) fn history(&self) -> &History {
        &self.location.history
    }

    pub(super) fn is_locked(&self) -> bool {
        matches!(self.access, Access::Locked(_))
    }

    /// False once the copy has failed to follow the file. It may then hold the last trace of a
    /// note, and must stay as it is.
    fn is_copied(&self) -> bool {
        self.is_locked() && !self.notices.iter().any(|it| matches!(it, Notice::NoSafetyCopy(_)))
    }

    /// Whether what was saved is both in the synced file and in the copy.
    pub(super) fn is_safe(&self) -> bool {
        self.is_copied() && !self.notices.iter().any(|it| matches!(it, Notice::NotSynced(_)))
    }

    /// Whether the notes have left the work tree's file, which is then the team's.
    pub(super) fn has_moved(&self) -> bool {
        self.file != self.location.file
    }

    /// Whether the user has notes here, or anything to undo or recover.
    pub(super) fn is_in_use(&self) -> bool {
        !matches!(self.access, Access::Unused)
            && (!self.has_moved() && folders::may_exist(&self.file)
                || !self.history().all_notes().is_ok_and(|notes| notes.is_empty())
                || !self.history().steps().is_ok_and(|steps| steps.is_empty()))
    }

    /// Works where nothing can be written.
    pub fn read(&mut self) -> Result<Notebook, Error> {
        Ok(self.load()?.1)
    }

    /// A missing file reads as its safety copy.
    fn load(&mut self) -> Result<(Bytes, Notebook), Error> {
        if matches!(self.access, Access::Unused) {
            return Ok(Default::default());
        }
        let bytes = match notes_file::read(&self.file).map_err(|it| self.cannot("read", it))? {
            Some(bytes) => bytes,
            None if self.is_locked() => self.history().read(COPY)?,
            None => self.history().read(COPY).unwrap_or_default(),
        };
        let (bytes, counter) = (Bytes::from(bytes), self.history().counter());
        let mut notebook = Notebook::parse(bytes.clone(), counter.retired);
        notebook.last_number = notebook.last_number.max(counter.highest);
        let counter = Counter { highest: notebook.last_number, ..counter };
        self.update_history(counter, |history| history.catch_up(&bytes, &notebook));
        Ok((bytes, notebook))
    }

    pub(super) fn report_strays(&mut self, notebook: &Notebook) {
        if let Some(first) = notebook.strays.first() {
            let (file, line) = (folders::relative(&self.file, &self.start), first.line_number);
            self.notices.push(match notebook.strays.len() {
                1 => Notice::Stray { file, line },
                count => Notice::Strays { file, line, count },
            });
        }
    }

    /// Takes the writers' lock, and writes a missing file again.
    pub(super) fn begin(&mut self) -> Result<(), Error> {
        match &self.access {
            Access::Unused => return Ok(()),
            Access::Unwritable(cause) => self.no_safety_copy(&cause.clone()),
            Access::Locked(_) => {}
        }
        if self.has_moved() {
            self.require_history()?;
        }
        self.lock_out_writers()?;
        if self.file.parent().is_some_and(|folder| folder.ends_with(DOT_ZOT)) {
            git::ignore_beside(&self.file, self.location.repository.is_none())?;
        }
        if !folders::may_exist(&self.file) && self.history().has(COPY) {
            let (old, _) = self.load()?;
            // Whether it is synced does not matter, since the copy has the same rows.
            let _ = notes_file::replace(&self.file, &self.draft_folder(), &old, &old)
                .map_err(|cause| self.cannot("write", cause))?;
        }
        Ok(())
    }

    pub(super) fn lock_out_writers(&mut self) -> Result<(), FileError> {
        let folder = self.draft_folder();
        if self.write_lock.is_none() && !(self.is_locked() && folder == self.history().folder) {
            self.write_lock = Some(folders::lock(&folder)?);
        }
        Ok(())
    }

    /// It is on the same file system as the notes file, and git ignores it.
    fn draft_folder(&self) -> PathBuf {
        if self.file == self.history().notes_file() {
            self.history().folder.clone()
        } else {
            self.location.state_folder()
        }
    }

    /// Returns once the note is synced.
    pub fn add(&mut self, text: &NoteText, by: Author) -> Result<Number, Error> {
        self.begin()?;
        let (number, mut line) = (self.read()?.last_number + 1, Vec::new());
        Note::new(number, text, by).write_to(&mut line);
        let added =
            notes_file::append(&self.file, &line).map_err(|cause| self.cannot("write", cause))?;
        let counter = Counter { highest: number, ..self.history().counter() };
        self.update_history(counter, |history| folders::append(&history.folder.join(COPY), &added));
        if number == 1 {
            self.name_folder();
        }
        Ok(number)
    }

    pub fn apply(&mut self, change: &Change, actor: Actor) -> Result<Changed, Error> {
        self.begin()?;
        let (old, mut notebook) = self.load()?;
        let (changed, step) = change.apply(&mut notebook)?;
        self.report_strays(&notebook);
        let Some(step) = step else {
            if !notebook.is_empty() {
                self.save(&old, &notebook)?;
            }
            return Ok(changed);
        };
        self.require_history()?;
        // The step goes first: a kill between the two leaves a step that undoes nothing.
        let mut saved = self.history().push_step(&step, actor)?;
        self.save(&old, &notebook).inspect_err(|_| saved.discard())?;
        saved.set_pending(false);
        self.history().trim_steps();
        if step.kind == StepKind::Clear {
            self.name_folder();
        }
        Ok(changed)
    }

    /// Takes back a window's own changes first, and otherwise the newest. Gives who had made it.
    pub(super) fn undo_step(&mut self, actor: Actor) -> Result<(Changed, Actor, Step), Error> {
        self.begin()?;
        self.require_history()?;
        let (old, mut notebook) = self.load()?;
        let mut files = self.history().steps()?;
        if actor != Actor::Shell {
            files.sort_by_key(|file| file.actor == actor);
        }
        for mut file in files.into_iter().rev() {
            let step = file.read()?;
            let Some(changed) = restore::undo(&step, &mut notebook) else {
                file.discard();
                continue;
            };
            file.set_pending(true);
            self.save(&old, &notebook).inspect_err(|_| file.set_pending(false))?;
            // Until the rows are in the synced file and in the copy, their step must stay.
            if self.is_safe() {
                file.discard();
            }
            return Ok((changed, file.actor, step));
        }
        Err(Error::NothingToUndo)
    }

    /// Adds those of `notes` that are missing, if any are.
    pub(super) fn bring_in(&mut self, mut notes: Notebook) -> Result<Option<Changed>, Error> {
        if notes.notes.is_empty() {
            return Ok(None);
        }
        self.begin()?;
        let (old, mut notebook) = self.load()?;
        notes.subtract(&notebook);
        if notes.notes.is_empty() {
            return Ok(None);
        }
        let changed = restore::recover(notes, &mut notebook);
        self.save(&old, &notebook)?;
        Ok(Some(changed))
    }

    /// Makes sure that every loss is recorded, and that the copy holds nothing but the notes.
    pub(super) fn catch_up(&mut self) -> Result<(), Error> {
        self.require_history()?;
        let (bytes, notebook) = self.load()?;
        if self.is_locked() && !self.is_copied() {
            // This gives the cause of the failure.
            self.history().catch_up(&bytes, &notebook)?;
        }
        Ok(())
    }

    pub(super) fn require_history(&self) -> Result<(), Error> {
        match &self.access {
            Access::Unwritable(cause) => Err(Error::NoHistory(cause.clone())),
            Access::Unused | Access::Locked(_) => Ok(()),
        }
    }

    /// What the request had to report. The user is told only once of a loss or a move.
    pub fn into_notices(mut self, tells_user: bool) -> Vec<Notice> {
        let mut notices = mem::take(&mut self.notices);
        if self.history().has(UNTOLD_MOVE) {
            notices.push(Notice::MovedOutOf(folders::relative(&self.location.file, &self.start)));
        }
        let untold = self.history().untold();
        if untold > 0 {
            notices.retain(|notice| !matches!(notice, Notice::Lost(_)));
            notices.insert(0, Notice::Lost(untold));
        }
        if tells_user && self.is_locked() && !notices.is_empty() {
            self.history().set_told();
            let _ = self.history().remove(UNTOLD_MOVE);
        }
        notices
    }

    /// Gives the file the content of `notebook`. After an `Err` it is as it was.
    fn save(&mut self, old: &[u8], notebook: &Notebook) -> Result<(), Error> {
        let bytes = notebook.to_bytes();
        if bytes == old {
            return Ok(());
        }
        let replaced = notes_file::replace(&self.file, &self.draft_folder(), old, &bytes)
            .map_err(|cause| self.cannot("write", cause))?;
        if let Replaced::NotSynced(cause) = replaced {
            self.notices.push(Notice::NotSynced(cause.to_string()));
        }
        let counter = Counter { retired: notebook.last_number, highest: notebook.last_number };
        self.update_history(counter, |history| history.write(COPY, &bytes));
        Ok(())
    }

    fn update_history(
        &mut self,
        counter: Counter,
        update_copy: impl FnOnce(&History) -> Result<(), FileError>,
    ) {
        if self.is_copied()
            && let Err(failure) = update_copy(self.history())
        {
            self.no_safety_copy(&failure);
        }
        if self.is_locked()
            && counter != self.history().counter()
            && let Err(failure) = self.history().save_counter(counter)
        {
            self.no_safety_copy(&failure);
        }
    }

    fn no_safety_copy(&mut self, cause: &impl ToString) {
        if !self.notices.iter().any(|notice| matches!(notice, Notice::NoSafetyCopy(_))) {
            self.notices.push(Notice::NoSafetyCopy(cause.to_string()));
        }
    }

    /// Has the reply name the notes' folder, if that is not the current one.
    fn name_folder(&mut self) {
        let owner = location::owner_of(&self.location.file);
        if owner != self.start && self.location.file.ends_with(FILE_NAME) {
            self.notices.push(Notice::Elsewhere(owner.into()));
        }
    }

    fn cannot(&self, action: &'static str, cause: io::Error) -> Error {
        FileError::new(action, &self.file, cause).into()
    }
}
