//! Takes over a history that lies elsewhere: in zot's state folder, where format 2 kept it, or
//! beside the notes file, as in format 1 and before a `git init`.

use std::path::Path;

use extension_kit::disk::{self, FileError};

use super::history::{COPY, COUNTER, Counter, History};
use super::location::{self, Location};
use super::{folders, notes_file};
use crate::notes::Notebook;

/// Format 2 has a folder for each repository, and in it a backup for each notes file.
/// Both are named by a hash of the path. `home` is scratchpad's folder in zot's state folder.
fn backups(home: &Path) -> impl Iterator<Item = History> {
    let subfolders = |folder| disk::children(folder).filter(|path| path.is_dir());
    subfolders(home.join("backups")).flat_map(subfolders).map(|folder| History { folder })
}

fn is_named_for(folder: &Path, path: &Path) -> bool {
    folder.ends_with(disk::short_hash(&[path.as_os_str().as_encoded_bytes()]))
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

/// The backup that is plainly that of `file`.
fn own_backup(home: &Path, file: &Path) -> Option<History> {
    let bytes = notes_file::read(file).ok()??;
    let is_copy = |backup: &History| backup.read(COPY).is_ok_and(|copy| copy == bytes);
    if let Some(backup) = backups_at(home, file).pop() {
        let [copy, file] =
            [&backup.read(COPY).ok()?, &bytes].map(|bytes| Notebook::parse(&bytes[..], 0));
        let shares_a_note = !copy.identities().is_disjoint(&file.identities());
        return (shares_a_note || is_copy(&backup)).then_some(backup);
    }
    // The project may have moved.
    let is_left = |backup: &History| backup.origin().is_some_and(|file| !Path::new(&file).exists());
    backups(home).find(|backup| !bytes.is_empty() && is_left(backup) && is_copy(backup))
}

/// Takes over what is plainly the earlier history of the notes file. Gives whether scratchpad had
/// used the file before it had its present history. A `.state` folder that `is_cloned` tells nothing.
pub fn take_over_own(location: &Location, home: &Path, is_cloned: bool) -> Result<bool, FileError> {
    let (history, beside) = (&location.history, History { folder: location.state_folder() });
    // Only that folder shows that scratchpad has written here: a new clone at an old path has none.
    if location::is_behind_link(&location.file) || !beside.folder.is_dir() {
        return Ok(false);
    }
    let is_new = !history.has(COPY);
    let backup = if is_new { own_backup(home, &location.file) } else { None };
    if let Some(backup) = &backup {
        take_over(history, backup)?;
    }
    if !is_cloned && beside != *history && beside.has(COUNTER) {
        // This waits for a writer that is at work there, and removes any link.
        let _lock = folders::lock(&beside.folder)?;
        take_over(history, &beside)?;
    }
    Ok(backup.is_some() || is_new && !is_cloned)
}

/// Moves all of `old` into `history`. Its safety copy becomes the copy if there is none. Otherwise
/// its notes count as lost, until they are seen in the notes file.
pub fn take_over(history: &History, old: &History) -> Result<(), FileError> {
    let mut lost = old.lost()?;
    let mut has_news = old.untold() > 0 || old.has("news.json");
    for file in old.steps()? {
        history.push_step(&file.read()?, file.actor)?.set_pending(file.is_pending);
        file.remove()?;
    }
    // Format 2 wrote a new copy under this name first.
    let copy = old.read(if old.has("next-copy.jsonl") { "next-copy.jsonl" } else { COPY })?;
    let (ours, theirs) = (history.counter(), old.counter());
    if !history.has(COPY) {
        history.write(COPY, &copy)?;
    } else if !copy.is_empty() {
        lost.unite(Notebook::parse(copy, theirs.retired));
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
