//! Decides whether the user's own notes may lie in the work tree: only while git ignores their file.
//! After that they lie in the history's folder for good.

use std::collections::HashSet;
use std::path::Path;

use extension_kit::disk::{FileError, Repository};

use super::git::{self, Tracked};
use super::history::History;
use super::location::{self, Location};
use super::{folders, upgrade};
use crate::notes::{Note, Notebook};

pub enum Placement {
    /// They have left the work tree before.
    Moved,
    /// git ignored the file when it was last asked, and nothing has changed since.
    StillIgnored,
    /// There is no repository, or git does not answer, so the last choice stands.
    Unknown,
    Ignored {
        stamp: String,
    },
    /// A `!` rule lets git commit the file, though it has not yet.
    Unignored,
    Tracked(Tracked),
}

impl Placement {
    pub fn ask(location: &Location) -> Self {
        let Location { file, history, repository } = location;
        if history.notes_file().exists() {
            return Self::Moved;
        }
        let Some(repository) = repository else { return Self::Unknown };
        let beside = History { folder: location.state_folder() };
        if history.was_ignored_at(&git::stamp(repository, file)) && !beside.has_counter() {
            return Self::StillIgnored;
        }
        let is_excluded = git::exclude(repository, file).is_ok();
        let stamp = git::stamp(repository, file);
        match git::tracked(repository, file) {
            None => return Self::Unknown,
            Some(Tracked::Nothing) => {}
            Some(tracked) => return Self::Tracked(tracked),
        }
        if !is_excluded && let Some(folder) = file.parent() {
            // If this fails too, git says so next.
            let _ = folders::create(folder).and_then(|()| git::ignore_beside(file, false));
        }
        match git::is_ignored(repository, file) {
            None => Self::Unknown,
            Some(true) => Self::Ignored { stamp },
            Some(false) => Self::Unignored,
        }
    }

    pub fn is_in_work_tree(&self) -> bool {
        matches!(self, Self::StillIgnored | Self::Unknown | Self::Ignored { .. })
    }

    /// Takes over any earlier history, and moves the notes if they must go. Needs the history's lock.
    pub fn carry_out(&self, location: &Location, home: &Path) -> Result<(), FileError> {
        let Location { file, history, repository } = location;
        if matches!(self, Self::Moved | Self::StillIgnored) {
            return Ok(());
        }
        if let Some(repository) = repository {
            history.set_origin(&folders::relative(file, &repository.main))?;
        }
        let was_in_use = self.take_over_earlier(location, home)?;
        let bytes = match (self, repository) {
            (Self::Unignored, _) if file.exists() => folders::read(file)?,
            (Self::Tracked(_), Some(repository)) if was_in_use => {
                let bytes = uncommitted(repository, location)?.to_bytes();
                history.set_copy(&bytes)?;
                bytes
            }
            (Self::Unignored | Self::Tracked(_), _) => history.copy()?,
            (Self::Ignored { stamp }, _) => {
                history.set_ignored_at(stamp);
                return Ok(());
            }
            _ => return Ok(()),
        };
        if was_in_use || !bytes.is_empty() {
            folders::write_unsynced(&history.untold_move(), b"")?;
        }
        folders::write_synced(&history.notes_file(), &bytes)?;
        if matches!(self, Self::Unignored) {
            folders::remove_file(file)?;
        }
        Ok(())
    }

    /// Gives whether scratchpad has used the notes file before it had this history.
    fn take_over_earlier(&self, location: &Location, home: &Path) -> Result<bool, FileError> {
        if location::is_behind_link(&location.file) {
            return Ok(false);
        }
        let (history, is_new) = (&location.history, !location.history.has_copy());
        let mut was_in_use = false;
        if is_new && let Some(backup) = upgrade::own_backup(home, location) {
            upgrade::take_over(history, &backup, true)?;
            was_in_use = true;
        }
        let beside = History { folder: location.state_folder() };
        let is_cloned = matches!(self, Self::Tracked(Tracked::Surroundings));
        if beside != *history && beside.folder.is_dir() && !is_cloned {
            if beside.has_counter() {
                // This waits for a writer that is at work there, and removes any link.
                folders::lock(&beside.folder)?;
                upgrade::take_over(history, &beside, true)?;
            }
            was_in_use = is_new;
        }
        Ok(was_in_use)
    }
}

/// Formats 1 and 2 wrote to a tracked file too. The notes that the last commit lacks are the user's.
fn uncommitted(repository: &Repository, location: &Location) -> Result<Notebook, FileError> {
    let Location { file, history, .. } = location;
    let retired = history.counter().retired;
    let mut own = Notebook::of(Notebook::parse(&folders::read(file)?, retired).notes);
    let mut copied = Notebook::parse(&history.copy()?, retired);
    copied.subtract(&history.removed()?);
    own.unite(copied);
    let committed = Notebook::parse(&git::committed(repository, file), 0);
    let committed: HashSet<_> = committed.notes.iter().map(with_pin).collect();
    own.notes.retain(|note| !committed.contains(&with_pin(note)));
    Ok(own)
}

fn with_pin(note: &Note) -> ((Option<&str>, &str), bool) {
    (note.row().identity(), note.row().pinned)
}
