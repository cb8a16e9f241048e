//! Takes over a history that lies elsewhere: in zot's state folder, where format 2 kept it, or
//! beside the notes file, as in format 1 and before a `git init`.

use std::path::Path;

use extension_kit::disk::FileError;

use super::counter::{Counter, Version};
use super::folders;
use super::history::History;
use super::location::Location;
use crate::notes::Notebook;

/// Format 2 has a folder for each repository, and in it a backup for each notes file.
/// Both are named by a hash of the path. `home` is scratchpad's folder in zot's state folder.
fn backups(home: &Path) -> impl Iterator<Item = History> {
    let subfolders = |folder: &Path| {
        let entries = folders::list(folder).unwrap_or_default().into_iter();
        entries.map(|entry| entry.path()).filter(|path| path.is_dir())
    };
    let repositories = subfolders(&home.join("backups"));
    repositories.flat_map(move |folder| subfolders(&folder)).map(|folder| History { folder })
}

fn is_named_for(folder: &Path, path: &Path) -> bool {
    folder.ends_with(folders::hash(path.as_os_str().as_encoded_bytes()))
}

/// The backups that were made at the path of `file`, perhaps for another project.
pub fn backups_at(home: &Path, file: &Path) -> Vec<History> {
    backups(home).filter(|backup| is_named_for(&backup.folder, file)).collect()
}

/// The backups that were made for a repository at `main`.
pub fn backups_of_repository(home: &Path, main: &Path) -> Vec<History> {
    let is_ours =
        |backup: &History| backup.folder.parent().is_some_and(|it| is_named_for(it, main));
    backups(home).filter(is_ours).collect()
}

/// The backup that is plainly that of the notes file: it has seen this very file, or it was made
/// at this path, this folder was written to, and both hold one note.
pub fn own_backup(home: &Path, location: &Location) -> Option<History> {
    let version = Version::at(&location.file).ok().filter(|version| version.exists())?;
    let shares_a_note = |backup: &History| {
        let [copy, file] = [backup.copy(), folders::read(&location.file)]
            .map(|bytes| Notebook::parse(&bytes.unwrap_or_default(), 0));
        !copy.identities().is_disjoint(&file.identities())
    };
    backups(home).find(|backup| {
        let has_seen = |version: Version| backup.counter().seen.looks_like(version);
        if is_named_for(&backup.folder, &location.file) {
            return has_seen(version) || location.state_folder().is_dir() && shares_a_note(backup);
        }
        // The project has moved, unless this is a copy of one that is still there.
        let at_origin = || Version::at(backup.origin()?.as_ref()).ok();
        has_seen(version) && !at_origin().is_some_and(has_seen)
    })
}

/// Moves all of `old` into `history`. Its safety copy becomes the copy if there is none and
/// `adopts_copy` says so. Otherwise its notes count as lost, until they are seen in the notes file.
pub fn take_over(history: &History, old: &History, adopts_copy: bool) -> Result<(), FileError> {
    let mut lost = old.lost()?;
    let mut has_news = old.untold() > 0 || old.folder.join("news.json").exists();
    for file in old.steps().list()? {
        history.steps().push(&file.read()?, file.actor, file.is_pending)?;
        file.remove()?;
    }
    // Format 2 wrote a new copy under this name first.
    let next_copy = old.folder.join("next-copy.jsonl");
    let copy = if next_copy.exists() { folders::read(&next_copy)? } else { old.copy()? };
    let (ours, theirs) = (history.counter(), old.counter());
    if adopts_copy && !history.has_copy() {
        history.set_copy(&copy)?;
    } else if !copy.is_empty() {
        lost.unite(Notebook::parse(&copy, theirs.retired));
        has_news = true;
    }
    history.record_losses(lost, &Notebook::default())?;
    if !has_news {
        history.set_told();
    }
    // With no version seen, the next read compares everything with the notes file.
    let retired = if ours.highest == 0 { theirs.retired } else { ours.retired };
    let highest = ours.highest.max(theirs.highest);
    history.save_counter(Counter { seen: Version::default(), retired, highest })?;
    old.erase()
}
