//! Decides whether the user's own notes may lie in the work tree: only while git ignores their file.
//! After that they lie in the history's folder for good.

use std::collections::HashSet;
use std::path::Path;
use std::thread;

use extension_kit::disk::{self, FileError, Repository};

use super::git::{self, Tracked};
use super::history::{COPY, COUNTER, History, IGNORED, ORIGIN, UNTOLD_MOVE};
use super::location::Location;
use super::own::Store;
use super::{folders, upgrade};
use crate::notes::{Note, Notebook};

impl Store {
    /// Decides where the notes are, and if the history is locked, takes them and any earlier
    /// history there. Where git does not answer, the last choice stands.
    pub(super) fn place(&mut self, home: &Path) -> Result<(), FileError> {
        let Location { file, history, repository } = &self.location;
        if history.notes_file().exists() {
            self.file = history.notes_file();
            return Ok(());
        }
        let Some(repository) = repository else {
            if self.is_locked() {
                upgrade::take_over_own(&self.location, home, false)?;
            }
            return Ok(());
        };
        let beside = History { folder: self.location.state_folder() };
        let is_current = |stamp: Vec<u8>| stamp == git::stamp(repository, file).as_bytes();
        if history.read(IGNORED).is_ok_and(is_current) && !beside.has(COUNTER) {
            return Ok(());
        }
        // Failing to write a rule is no error: git then finds the file not ignored, and the notes move.
        let is_excluded = git::exclude(repository, file).is_ok();
        if !is_excluded && git::tracked(repository, file) == Some(Tracked::Nothing) {
            let _ = git::ignore_beside(file, false);
        }
        let stamp = git::stamp(repository, file);
        // git is asked again after every commit, and takes most of a command's time. So both
        // questions run at once.
        let (tracked, is_hidden) = thread::scope(|scope| {
            let is_hidden = scope.spawn(|| git::is_ignored(repository, file));
            (git::tracked(repository, file), is_hidden.join().ok().flatten())
        });
        let is_tracked = tracked.is_some_and(|tracked| tracked != Tracked::Nothing);
        let is_ignored = if is_tracked { Some(false) } else { tracked.and(is_hidden) };
        if is_ignored == Some(false) {
            self.file = history.notes_file();
        }
        if !self.is_locked() {
            return Ok(());
        }
        if !history.has(ORIGIN) {
            history.write(ORIGIN, folders::relative(file, &repository.main).as_bytes())?;
        }
        let is_cloned = tracked == Some(Tracked::Surroundings);
        let was_in_use = upgrade::take_over_own(&self.location, home, is_cloned)?;
        if is_ignored == Some(true) {
            // Without it, git is asked again.
            let _ = history.write(IGNORED, stamp.as_bytes());
        } else if self.has_moved() {
            if is_tracked && was_in_use {
                history.write(COPY, &uncommitted(repository, &self.location)?.to_bytes())?;
            }
            let takes_file = !is_tracked && file.exists();
            let bytes = if takes_file { disk::read_or_empty(file)? } else { history.read(COPY)? };
            if was_in_use || !bytes.is_empty() {
                history.write(UNTOLD_MOVE, b"")?;
            }
            folders::write_synced(&self.file, &bytes)?;
            if takes_file {
                folders::remove_file(file)?;
            }
        }
        Ok(())
    }
}

/// Formats 1 and 2 wrote to a tracked file too. The notes that the last commit lacks are the user's.
fn uncommitted(repository: &Repository, location: &Location) -> Result<Notebook, FileError> {
    let Location { file, history, .. } = location;
    let retired = history.counter().retired;
    let mut own = Notebook::of(Notebook::parse(disk::read_or_empty(file)?, retired).notes);
    let mut copied = Notebook::parse(history.read(COPY)?, retired);
    copied.subtract(&history.removed()?);
    own.unite(copied);
    let committed = Notebook::parse(git::committed(repository, file), 0);
    let committed: HashSet<_> = committed.notes.iter().map(with_pin).collect();
    own.notes.retain(|note| !committed.contains(&with_pin(note)));
    Ok(own)
}

fn with_pin(note: &Note) -> ((Option<&str>, &str), bool) {
    (note.row().identity(), note.row().pinned)
}
