//! Takes over a history that lies elsewhere: in zot's state folder, where format 2 kept it, or
//! beside the notes file, as in format 1 and before a `git init`.

use std::path::Path;

use extension_kit::disk::FileError;

use super::folders;
use super::history::{Counter, History};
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

/// The backup that is plainly that of the notes file. scratchpad must have written in this very
/// folder, which a new clone at an old path cannot show.
pub fn own_backup(home: &Path, location: &Location) -> Option<History> {
    if !location.state_folder().is_dir() || !location.file.exists() {
        return None;
    }
    let bytes = folders::read(&location.file).ok()?;
    let is_copy = |backup: &History| backup.copy().is_ok_and(|copy| copy == bytes);
    if let Some(backup) = backups_at(home, &location.file).pop() {
        let [copy, file] = [&backup.copy().ok()?, &bytes].map(|bytes| Notebook::parse(bytes, 0));
        let shares_a_note = !copy.identities().is_disjoint(&file.identities());
        return (shares_a_note || is_copy(&backup)).then_some(backup);
    }
    // The project may have moved.
    let is_left = |backup: &History| backup.origin().is_some_and(|file| !Path::new(&file).exists());
    backups(home).find(|backup| !bytes.is_empty() && is_left(backup) && is_copy(backup))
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
    let retired = if ours.highest == 0 { theirs.retired } else { ours.retired };
    let highest = ours.highest.max(theirs.highest);
    history.save_counter(Counter { retired, highest })?;
    old.erase()
}
