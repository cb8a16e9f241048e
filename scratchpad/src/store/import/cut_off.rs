//! Where notes are kept in a worktree whose main checkout has moved.
//!
//! Until `git worktree repair`, nothing in such a worktree says where the repository went, and git
//! answers no question there. New notes wait in a folder `.zot/scratchpad-cut-off-TIME`.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use extension_kit::disk;

use super::earlier;
use crate::error::Error;
use crate::store::folders::{self, DOT_ZOT};
use crate::store::location::{self, Location, notes_in};

const WAITING_PREFIX: &str = "scratchpad-cut-off-";

/// Where a cut-off worktree keeps the user's notes for now.
pub struct Shelter {
    pub location: Location,
    /// Notes files that may have come with the repository. git cannot be asked here.
    pub foreign_files: Vec<PathBuf>,
}

/// Where the notes of the folder `start` are kept while its `work_tree` is cut off.
/// `home` is scratchpad's folder within zot's state folder.
pub fn shelter(work_tree: &Path, start: &Path, home: &Path) -> Result<Shelter, Error> {
    let name = waiting_name(work_tree);
    let folders_above = start.ancestors().take_while(|folder| folder.starts_with(work_tree));
    let mut files: Vec<_> = folders_above.map(notes_in).collect();
    for file in &files {
        let location = Location::within(file.clone(), None);
        if claim_file_of_0_2(&location, &name, home) {
            return Ok(Shelter { location, foreign_files: Vec::new() });
        }
    }
    let folder = work_tree.join(DOT_ZOT).join(name);
    if folders::is_behind_link(&folder) {
        return Err(Error::ForeignLink { link: folder, reason: location::UNCHECKED });
    }
    // In a copy of the work tree the time may differ, so earlier waiting notes may be among these.
    let others = waiting_folders(work_tree).filter(|other| *other != folder);
    files.extend(others.map(|other| location::moved_notes_in(&other)));
    Ok(Shelter { location: Location::inside(folder), foreign_files: files })
}

/// 0.2.0 took a cut-off worktree for a plain folder, and kept the user's notes in its notes file.
/// Gives whether this is such a file, which then goes on being used.
///
/// Its backup in zot's state folder proves that, since no clone can bring one. Opening the file takes
/// the backup away, so the proof is kept as an empty file with the worktree's `waiting_name`.
fn claim_file_of_0_2(location: &Location, waiting_name: &str, home: &Path) -> bool {
    let proof = location.history_folder.join(waiting_name);
    if folders::is_behind_link(&location.file) || !earlier::is_marked_private(&location.file) {
        return false;
    }
    proof.exists()
        || !earlier::backups_at(home, &location.file).is_empty()
            && folders::lock(&location.history_folder)
                .is_ok_and(|_lock| folders::append(&proof, b"").is_ok())
}

/// The name of the folder in which notes wait. git cannot say in a cut-off worktree which files it
/// tracks, so the name must be one that no commit could know. It holds the time at which git made
/// the worktree's `.git` file.
fn waiting_name(work_tree: &Path) -> String {
    let made = work_tree.join(".git").metadata().and_then(|file| file.modified());
    let time = made.ok().and_then(|made| made.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    format!("{WAITING_PREFIX}{}", time.as_secs())
}

/// The folders of a work tree in which notes may wait, whoever made them.
pub(super) fn waiting_folders(work_tree: &Path) -> impl Iterator<Item = PathBuf> {
    disk::children(work_tree.join(DOT_ZOT)).filter(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(WAITING_PREFIX) && folder.is_dir() && !folders::is_behind_link(folder)
    })
}
