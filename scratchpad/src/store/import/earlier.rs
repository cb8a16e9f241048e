//! Histories that lie where an earlier version kept them.
//!
//! - 0.1.0 kept the history in the `.state` folder beside the notes file. That is also where it lies
//!   today until a `git init`.
//! - 0.2.0 kept it as a *backup* in zot's state folder, at `scratchpad/backups/REPOSITORY/FILE`.
//!   Both names are hashes of paths.
//!
//! In this module `home` is the folder `scratchpad` in zot's state folder.

use std::collections::HashSet;
use std::path::Path;

use extension_kit::disk::{self, FileError};

use super::take_over;
use crate::notes::{Identity, Note, Notebook};
use crate::store::git::{self, Tracked};
use crate::store::location::Location;
use crate::store::own::History;
use crate::store::{folders, ignore_rules};

/// What [`take_over_own`] has learnt about a notes file.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    Nothing,
    /// scratchpad wrote to the file before the file had its present history.
    EarlierUse,
}

/// Takes over what is plainly the earlier history of the notes file, whose present one must be locked.
pub fn take_over_own(
    location: &Location,
    home: &Path,
    tracked: Tracked,
) -> Result<Found, FileError> {
    let history = History::of(location);
    let beside = History::at(location.state_folder());
    // Every version has made the `.state` folder when it wrote a note. Without that folder this is a
    // new project, even if a backup was made at the same path.
    if folders::is_behind_link(&location.file) || !beside.folder().is_dir() {
        return Ok(Found::Nothing);
    }
    let is_new = !history.has_copy();
    let backup = if is_new { own_backup(home, &location.file) } else { None };
    if let Some(backup) = &backup {
        take_over(&history, backup)?;
    }
    // A `.state` folder that git tracks came with a clone, and its steps could be forged.
    let is_cloned = tracked == Tracked::Surroundings;
    if !is_cloned && lies_beside(location) {
        // Taking the lock waits for a writer that is at work there, and removes any link.
        let _lock = folders::lock(beside.folder())?;
        take_over(&history, &beside)?;
    }
    let was_used = backup.is_some() || is_new && !is_cloned;
    Ok(if was_used { Found::EarlierUse } else { Found::Nothing })
}

/// Whether an earlier version has kept a history for this very path.
pub(super) fn has_history(location: &Location, home: &Path) -> bool {
    location.state_folder().is_dir()
        && (lies_beside(location) || own_backup(home, &location.file).is_some())
}

/// Whether the `.state` folder holds a history that belongs in the git folder.
pub fn lies_beside(location: &Location) -> bool {
    let beside = History::at(location.state_folder());
    beside.folder() != location.history_folder && beside.has_counter()
}

/// 0.1.0 and 0.2.0 went on writing to a notes file that git tracked. Of such a file, the notes that
/// the last commit lacks are the user's own.
pub fn uncommitted_notes(location: &Location) -> Result<Notebook, FileError> {
    let history = History::of(location);
    let retired = history.counter().retired;
    let in_file = Notebook::parse(&disk::read_or_empty(&location.file)?, retired);
    let mut in_copy = Notebook::parse(&history.copy()?, retired);
    in_copy.subtract(&history.steps().removed_notes()?);
    let mut own = Notebook::of(in_file.notes);
    own.unite(in_copy);
    let committed =
        location.repository.as_ref().map(|it| git::content_in(it, "HEAD", &location.file));
    let committed = Notebook::parse(&committed.unwrap_or_default(), 0);
    let committed: HashSet<_> = committed.notes.iter().map(identity_and_pin).collect();
    own.notes.retain(|note| !committed.contains(&identity_and_pin(note)));
    Ok(own)
}

/// A committed note that the user has pinned since is theirs too, or else the pin would be lost.
fn identity_and_pin(note: &Note) -> (Identity<'_>, bool) {
    (note.row().identity(), note.row().pinned)
}

/// Whether 0.2.0's rule for the notes file stands beside it. Its `share` took that rule away.
pub(super) fn is_marked_private(file: &Path) -> bool {
    ignore_rules::stands_beside(file, "/scratchpad-notes.jsonl")
}

/// 0.2.0 kept what the user had yet to be told in `news.json`.
pub(super) fn has_untold_losses(history: &History) -> bool {
    history.untold_losses() > 0 || history.folder().join("news.json").exists()
}

/// 0.2.0 wrote a new safety copy as `next-copy.jsonl` first, and may have been killed before the rename.
pub(super) fn newest_copy(history: &History) -> Result<Vec<u8>, FileError> {
    let next_copy = history.folder().join("next-copy.jsonl");
    if next_copy.exists() { disk::read_or_empty(&next_copy) } else { history.copy() }
}

/// The backups that were made at the path of `file`, perhaps for another project.
pub(super) fn backups_at(home: &Path, file: &Path) -> Vec<History> {
    backups(home).filter(|backup| is_named_for(backup.folder(), file)).collect()
}

/// The backups that were made for a repository whose main checkout is `main`.
pub(super) fn backups_of_repository(home: &Path, main: &Path) -> Vec<History> {
    let is_ours =
        |backup: &History| backup.folder().parent().is_some_and(|it| is_named_for(it, main));
    backups(home).filter(is_ours).collect()
}

fn backups(home: &Path) -> impl Iterator<Item = History> {
    let subfolders = |folder| disk::children(folder).filter(|path| path.is_dir());
    subfolders(home.join("backups")).flat_map(subfolders).map(History::at)
}

fn is_named_for(folder: &Path, path: &Path) -> bool {
    folder.ends_with(disk::short_hash(&[path.as_os_str().as_encoded_bytes()]))
}

/// The backup that is plainly that of `file`. The path alone does not tell, since a project that
/// was deleted may have had the same one.
fn own_backup(home: &Path, file: &Path) -> Option<History> {
    if !file.exists() {
        return None;
    }
    let is_exact_copy = |backup: &History| {
        let copy = backup.copy().ok()?;
        Some(copy == disk::read_or_empty(file).ok()?)
    };
    if let Some(backup) = backups_at(home, file).pop() {
        let in_backup = Notebook::parse(&backup.copy().ok()?, 0);
        let in_file = Notebook::parse(&disk::read_or_empty(file).ok()?, 0);
        let shares_a_note = !in_backup.identities().is_disjoint(&in_file.identities());
        return (shares_a_note || is_exact_copy(&backup)?).then_some(backup);
    }
    // The project may have moved. Its backup is then an exact copy, made at a path that is gone.
    let has_content = file.metadata().is_ok_and(|file| file.len() > 0);
    let is_left = |backup: &History| backup.origin().is_some_and(|file| !Path::new(&file).exists());
    backups(home)
        .find(|backup| has_content && is_left(backup) && is_exact_copy(backup) == Some(true))
}
