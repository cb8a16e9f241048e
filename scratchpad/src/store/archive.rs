//! Where backups lie in zot's state folder: a folder for each repository, and in it one for each
//! of its notes files. Both are named by a hash of the path.

use std::path::{Path, PathBuf};
use std::time::Duration;

use extension_kit::disk::{FileError, Lock};
use sha2::{Digest, Sha256};

use super::backup::Backup;
use super::counter::Version;
use super::location::{Location, may_exist, notes_in};
use super::{folders, git};

/// How long a backup outlives its notes file if nobody comes back to that repository.
const MAX_ORPHAN_AGE: Duration = Duration::from_hours(365 * 24);

pub struct Archive {
    /// Holds those of all repositories.
    all: PathBuf,
    repository: PathBuf,
    pub backup: Backup,
}

impl Archive {
    /// `home` is scratchpad's folder within zot's state folder.
    pub fn of(home: &Path, location: &Location) -> Self {
        let all = home.join("backups");
        let repository = all.join(hash(&location.root));
        let backup = Backup { folder: repository.join(hash(&location.file)) };
        Self { all, repository, backup }
    }

    pub fn exists(&self) -> bool {
        self.repository.exists()
    }

    /// Readies the backup for writing, and keeps other processes out of the repository's backups.
    pub fn lock(&self, location: &Location) -> Result<Lock, FileError> {
        folders::create_private(&self.repository)?;
        let path = self.repository.join("lock");
        let lock = Lock::acquire(&path).map_err(|cause| FileError::new("lock", &path, cause))?;
        folders::create_private(&self.backup.folder)?;
        folders::remove_drafts(&folders::list(&self.backup.folder)?)?;
        // The state folder may itself lie in a work tree.
        git::hide_folder(&self.all)?;
        self.backup.set_origin(&location.file)?;
        Ok(lock)
    }

    /// The backups of this repository's other notes files that have vanished, as a subfolder's does
    /// in `git clean` and a worktree's in `git worktree remove`. Nothing else would reach them.
    pub fn orphans(&self, location: &Location) -> Vec<Backup> {
        let is_orphan = |file: PathBuf| file != notes_in(&location.root) && !may_exist(&file);
        let others = backups_in(&self.repository).filter(|other| *other != self.backup);
        others.filter(|other| other.origin().is_some_and(is_orphan)).collect()
    }

    /// For a notes file that is new to us: its backup from before the project was moved, if any.
    /// This is the one time that all backups are looked at, so it also erases abandoned ones.
    pub fn predecessors(&self, location: &Location, version: Version) -> Vec<Backup> {
        let mut found = Vec::new();
        let repositories = backups_in(&self.all).filter(|other| other.folder != self.repository);
        for repository in repositories.map(|repository| repository.folder) {
            for backup in backups_in(&repository) {
                let Some(origin) = backup.origin() else { continue };
                let age = || backup.last_use().and_then(|time| time.elapsed().ok());
                if origin == location.file {
                    found.push(backup);
                } else if may_exist(&origin) {
                    // It is in use.
                } else if backup.counter().seen.looks_like(version) {
                    found.push(backup);
                } else if age() > Some(MAX_ORPHAN_AGE) {
                    // The next new project tries again.
                    let _ = backup.erase();
                }
            }
        }
        found
    }
}

fn backups_in(folder: &Path) -> impl Iterator<Item = Backup> + use<> {
    let entries = folders::list(folder).unwrap_or_default().into_iter();
    let subfolders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    subfolders.map(|entry| Backup { folder: entry.path() })
}

fn hash(path: &Path) -> String {
    let digest = Sha256::digest(path.as_os_str().as_encoded_bytes());
    let start = digest.iter().take(8).fold(0, |start, &byte| start << 8 | u64::from(byte));
    format!("{start:016x}")
}
