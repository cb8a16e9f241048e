//! The folder beside the notes file that holds the writers' lock and their drafts.
//! Nothing in it is needed later, so git may delete it at any time.

use std::fs::{self, DirEntry};

use extension_kit::disk::{FileError, Lock};

use super::location::Location;
use super::{backup, folders, git};

/// Keeps other writers out until it is dropped.
pub struct WorkFolder {
    _lock: Lock,
    /// False for the first writer.
    pub was_used: bool,
    /// It holds more than the lock: it has served as the backup, as it always did in format 1.
    pub holds_backup: bool,
}

impl WorkFolder {
    pub fn lock(location: &Location) -> Result<Self, FileError> {
        match location.project {
            Some(_) => folders::create(location.folder())?,
            None => folders::create_private(location.folder())?,
        }
        // We make no links. One that is here came with a clone, and could lead to any file.
        let path = location.work_folder();
        let lock_file = path.join("lock");
        for own in [&path, &lock_file].into_iter().filter(|own| own.is_symlink()) {
            // On Windows, a link to a folder counts as a folder.
            folders::remove_file(own).or_else(|error| fs::remove_dir(own).map_err(|_| error))?;
        }
        folders::create(&path)?;
        let lock = Lock::acquire(&lock_file)
            .map_err(|cause| FileError::new("write", &location.file, cause))?;
        let entries = folders::list(&path)?;
        let is_link = |entry: &&DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
        entries.iter().filter(is_link).try_for_each(|link| folders::remove_file(&link.path()))?;
        folders::remove_drafts(&entries)?;
        git::hide_folder(&path)?;
        let holds_backup = entries.iter().any(|entry| backup::is_part(&entry.path()));
        Ok(Self { _lock: lock, was_used: entries.len() > 1, holds_backup })
    }
}
