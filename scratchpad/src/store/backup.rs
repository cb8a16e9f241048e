//! What is kept for one notes file outside the work tree.
//!
//! The safety copy holds the file's bytes as scratchpad last saw them. Every row that leaves the
//! file goes into a step: an undo step if scratchpad took it out, or else a loss, which is found
//! by comparing the file with the copy. Undo and recover bring steps back, and purge erases them.
//!
//! The copy is not synced: while it is written, the notes file holds the same rows and is synced.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use extension_kit::disk::{self, Access, Draft, FileError};
use serde::{Deserialize, Serialize};

use super::counter::{Counter, Version};
use super::folders;
use super::steps::{Actor, StepFile, Steps};
use crate::buffer::Buffer;
use crate::change::{Step, StepKind};
use crate::notebook::Notebook;
use crate::notice::Move;
use crate::row::Number;

const COPY: &str = "copy.jsonl";
const NEXT_COPY: &str = "next-copy.jsonl";
const COUNTER: &str = "counter";
const NEWS: &str = "news.json";
/// Names the notes file that the backup belongs to.
const ORIGIN: &str = "origin";

/// Its copy and steps are changed only under the lock.
#[derive(Clone, PartialEq)]
pub struct Backup {
    pub folder: PathBuf,
}

/// What other programs did to the notes, until the user has been told.
#[derive(Default, Deserialize, PartialEq, Serialize)]
pub struct News {
    pub lost: usize,
    pub moves: Vec<Move>,
    /// Notes that the user had removed or replaced.
    pub returned: BTreeSet<Number>,
}

/// What a purge erased.
#[derive(Default)]
pub struct Purged {
    pub undo_steps: usize,
    pub lost_notes: usize,
}

/// Whether a backup has a file of this name.
pub fn is_part(path: &Path) -> bool {
    [COPY, NEXT_COPY, COUNTER, NEWS, ORIGIN].iter().any(|name| path.ends_with(name))
        || StepFile::at(path.into()).is_some()
}

impl Backup {
    pub fn steps(&self) -> Steps<'_> {
        Steps(&self.folder)
    }

    pub fn counter(&self) -> Counter {
        Counter::read(&self.folder.join(COUNTER))
    }

    pub fn save_counter(&self, counter: Counter) -> Result<(), FileError> {
        counter.save(&self.folder.join(COUNTER)).map_err(|cause| self.cannot_write(COUNTER, cause))
    }

    /// When the notes were last seen to change.
    pub fn last_use(&self) -> Option<std::time::SystemTime> {
        self.folder.join(COUNTER).metadata().and_then(|counter| counter.modified()).ok()
    }

    pub fn origin(&self) -> Option<PathBuf> {
        let path = String::from_utf8(disk::read_small(&self.folder.join(ORIGIN)).ok()?).ok()?;
        Some(PathBuf::from(path)).filter(|path| path.is_absolute())
    }

    pub fn set_origin(&self, file: &Path) -> Result<(), FileError> {
        match file.to_str() {
            Some(file) if !self.folder.join(ORIGIN).exists() => self.write(ORIGIN, file.as_bytes()),
            _ => Ok(()),
        }
    }

    /// Whether the copy is that of this version of the notes file. The sizes differ if a write to
    /// the copy failed, or if another program appended a line just as we did.
    pub fn is_current(&self, counter: Counter, version: Version) -> bool {
        counter.seen == version
            && Version::at(&self.folder.join(COPY)).is_ok_and(|copy| copy.size == version.size)
            && !self.folder.join(NEXT_COPY).exists()
    }

    pub fn append_to_copy(&self, bytes: &[u8]) -> Result<(), FileError> {
        let path = self.folder.join(COPY);
        if !path.exists() {
            return self.write(COPY, bytes);
        }
        let file = File::options().append(true).open(&path);
        file.and_then(|mut file| file.write_all(bytes))
            .map_err(|cause| self.cannot_write(COPY, cause))
    }

    /// The next copy, for [`Self::commit_copy`].
    pub fn draft_copy(&self, bytes: &[u8]) -> Result<Draft, FileError> {
        self.draft(NEXT_COPY, bytes)
    }

    /// It goes by a second name, because ext4 writes a file out at once if it is renamed over
    /// another. The next note's sync would then have to wait for the whole copy.
    pub fn commit_copy(&self, draft: Draft) -> Result<(), FileError> {
        draft.commit_unsynced().map_err(|cause| self.cannot_write(NEXT_COPY, cause))?;
        self.take_next_copy()
    }

    /// Also finishes what a killed [`Self::commit_copy`] began.
    fn take_next_copy(&self) -> Result<(), FileError> {
        let (next, copy) = (self.folder.join(NEXT_COPY), self.folder.join(COPY));
        if !next.exists() {
            return Ok(());
        }
        // On Windows, an open file would keep its name.
        let old = cfg!(unix).then(|| disk::open_regular(&copy).ok()).flatten();
        folders::remove_file(&copy)?;
        old.into_iter().for_each(folders::close_in_background);
        disk::retry_while_held(|| fs::rename(&next, &copy))
            .map_err(|cause| self.cannot_write(COPY, cause))
    }

    /// Brings the copy up to date with a file that another program has changed, after saving what
    /// that took away. `others` are backups that this one takes over.
    pub fn catch_up(&self, notebook: &Notebook, others: &[Self]) -> Result<(), FileError> {
        let mut copies = Vec::new();
        for other in others {
            self.take_steps_of(other)?;
            copies.push(Notebook::parse_after(
                Buffer::Heap(other.read_copy()?),
                other.counter().retired,
            ));
        }
        let copy = self.read_copy()?;
        let added = notebook.bytes().strip_prefix(&copy[..]);
        // Lines that were only added have taken nothing away, unless they joined the last one.
        let is_intact = added
            .is_some_and(|added| added.is_empty() || copy.last().is_none_or(|&last| last == b'\n'));
        let removed = self.removed()?;
        let needs_old_notes =
            !is_intact || !removed.is_empty() || notebook.moved().next().is_some();
        let old = if needs_old_notes { copy } else { Vec::new() };
        let old = Notebook::parse_after(Buffer::Heap(old), self.counter().retired);
        let mut news = self.news();
        news.moves.extend(new_moves(&old, notebook));
        news.returned.extend(returned(&old, notebook, &removed));
        copies.push(old);
        let (lost, is_new) = self.record_losses(notebook, &copies, removed)?;
        if is_new || news.lost > 0 {
            news.lost = lost;
        }
        self.set_news(&news)?;
        match added {
            Some([]) => Ok(()),
            Some(added) => self.append_to_copy(added),
            None => self.commit_copy(self.draft_copy(notebook.bytes())?),
        }
    }

    /// Erases every text that is not in `notebook`.
    pub fn purge(&self, notebook: &Notebook) -> Result<Purged, FileError> {
        let files = self.steps().list()?;
        let undo_steps = files.iter().filter(|file| file.kind != StepKind::Loss).count();
        let purged = Purged { undo_steps, lost_notes: self.lost_count() };
        files.iter().try_for_each(StepFile::remove)?;
        self.forget_losses()?;
        self.commit_copy(self.draft_copy(notebook.bytes())?)?;
        disk::sync_folder_of(&self.folder.join(COPY))
            .map_err(|cause| FileError::new("sync", &self.folder, cause))?;
        Ok(purged)
    }

    pub fn lost_count(&self) -> usize {
        let files = self.loss_files().unwrap_or_default();
        let losses = files.iter().filter_map(|file| file.read().ok());
        losses.map(|loss| Notebook::parse(loss.rows).notes().len()).sum()
    }

    pub fn forget_losses(&self) -> Result<(), FileError> {
        self.loss_files()?.iter().try_for_each(StepFile::remove)?;
        self.forget_loss_news()
    }

    pub fn forget_loss_news(&self) -> Result<(), FileError> {
        self.set_news(&News { lost: 0, ..self.news() })
    }

    /// The lost notes that are still missing from `notebook`, oldest loss first.
    pub fn losses(&self, notebook: &Notebook) -> Result<Vec<Notebook>, FileError> {
        self.record_losses(notebook, &[], self.removed()?)?;
        self.loss_files()?.iter().map(|file| Ok(Notebook::parse(file.read()?.rows))).collect()
    }

    fn loss_files(&self) -> Result<Vec<StepFile>, FileError> {
        let mut files = self.steps().list()?;
        files.retain(|file| file.kind == StepKind::Loss);
        Ok(files)
    }

    /// A note is lost if it is neither in `notebook` nor `removed` through scratchpad. This drops
    /// all others from the saved losses, and saves those of `copies` as new ones.
    /// Gives the number of lost notes, and whether any is new.
    fn record_losses(
        &self,
        notebook: &Notebook,
        copies: &[Notebook],
        removed: HashSet<u64>,
    ) -> Result<(usize, bool), FileError> {
        let losses = self.loss_files()?;
        if losses.is_empty() && copies.iter().all(|copy| copy.notes().is_empty()) {
            return Ok((0, false));
        }
        let mut known = removed;
        known.extend(notebook.fingerprints());
        let mut missing_from = |saved: &Notebook| {
            let notes = saved.notes().iter().zip(saved.fingerprints());
            let missing = notes.filter(|(_, fingerprint)| !known.contains(fingerprint));
            let missing = Notebook::of(missing.map(|(note, _)| saved.entry(note)));
            known.extend(missing.fingerprints());
            missing
        };
        let (mut old, mut new) = (0, 0);
        for file in losses {
            let saved = Notebook::parse(file.read()?.rows);
            let missing = missing_from(&saved);
            old += missing.notes().len();
            if missing.notes().is_empty() {
                file.remove()?;
            } else if missing.bytes() != saved.bytes() {
                file.write(missing.bytes())?;
            }
        }
        for missing in copies.iter().map(missing_from).filter(|rows| !rows.notes().is_empty()) {
            new += missing.notes().len();
            let step = Step { kind: StepKind::Loss, rows: missing.into_bytes() };
            self.steps().push(&step, Actor::Unknown, false)?;
        }
        self.steps().trim();
        Ok((old + new, new > 0))
    }

    /// The fingerprints of what the user has removed or replaced, as far as undo reaches.
    fn removed(&self) -> Result<HashSet<u64>, FileError> {
        let mut removed = HashSet::new();
        for file in self.steps().list()? {
            if file.is_pending || file.kind == StepKind::Loss {
                continue;
            }
            let rows = Notebook::parse(file.read()?.rows);
            removed.extend(rows.fingerprints());
            // An edit may go back to a text that an earlier one replaced.
            if let (StepKind::Edit, Some(after)) = (file.kind, rows.notes().last()) {
                removed.remove(&rows.row(after).fingerprint());
            }
        }
        Ok(removed)
    }

    fn take_steps_of(&self, other: &Self) -> Result<(), FileError> {
        for file in other.steps().list()? {
            self.steps().push(&file.read()?, file.actor, file.is_pending)?;
            file.remove()?;
        }
        Ok(())
    }

    pub fn news(&self) -> News {
        let bytes = disk::read_small(&self.folder.join(NEWS)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn set_news(&self, news: &News) -> Result<(), FileError> {
        if *news == News::default() {
            return folders::remove_file(&self.folder.join(NEWS));
        }
        self.write(NEWS, &serde_json::to_vec(news).expect("news has only string keys"))
    }

    /// Removes every file of the backup, and its folder if nothing else is in it.
    pub fn erase(&self) -> Result<(), FileError> {
        let entries = folders::list(&self.folder)?;
        folders::remove_drafts(&entries)?;
        let mut parts: Vec<_> =
            entries.iter().map(fs::DirEntry::path).filter(|path| is_part(path)).collect();
        // Without its origin, a backup that a kill left half erased would never be found again.
        parts.sort_by_key(|path| path.ends_with(ORIGIN));
        parts.iter().try_for_each(|path| folders::remove_file(path))?;
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }

    fn read_copy(&self) -> Result<Vec<u8>, FileError> {
        self.take_next_copy()?;
        let (path, mut bytes) = (self.folder.join(COPY), Vec::new());
        match disk::open_regular(&path).and_then(|mut file| file.read_to_end(&mut bytes)) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                Err(FileError::new("read", &path, cause))
            }
            _ => Ok(bytes),
        }
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), FileError> {
        self.draft(name, bytes)?.commit_unsynced().map_err(|cause| self.cannot_write(name, cause))
    }

    fn draft(&self, name: &str, bytes: &[u8]) -> Result<Draft, FileError> {
        let draft = Draft::of(&self.folder.join(name), Access::Owner);
        draft.and_then(|draft| draft.fill(bytes)).map_err(|cause| self.cannot_write(name, cause))
    }

    fn cannot_write(&self, name: &str, cause: io::Error) -> FileError {
        FileError::new("write", &self.folder.join(name), cause)
    }
}

/// The notes that have lost their number since `old`.
fn new_moves(old: &Notebook, new: &Notebook) -> Vec<Move> {
    let moves = |notebook: &Notebook| -> Vec<_> {
        let moved = notebook.moved();
        moved.filter_map(|note| Some((notebook.row(note).number?, note.number))).collect()
    };
    let told: HashSet<_> = moves(old).into_iter().collect();
    let untold = moves(new).into_iter().filter(|pair| !told.contains(pair));
    untold.map(|(from, to)| Move { from, to }).collect()
}

/// The notes that were `removed` through scratchpad, and have come into the file since `old`.
fn returned(old: &Notebook, new: &Notebook, removed: &HashSet<u64>) -> Vec<Number> {
    if removed.is_empty() {
        return Vec::new();
    }
    let notes = new.notes().iter().zip(new.fingerprints());
    let mut back: Vec<_> = notes.filter(|(_, fingerprint)| removed.contains(fingerprint)).collect();
    if !back.is_empty() {
        let known: HashSet<_> = old.fingerprints().collect();
        back.retain(|(_, fingerprint)| !known.contains(fingerprint));
    }
    back.into_iter().map(|(note, _)| note.number).collect()
}
