//! The undo steps of a history. Each is a small notes file with a name such as `7.remove.shell`,
//! which gives its serial number, its kind, and who made the change.
//!
//! A step is *pending*, and its name ends in `.pending`, while the notes file is being replaced.
//! If we are killed then, nobody knows whether the change landed. Such a step can still be undone,
//! but it does not prove that the user removed its notes, so it hides no loss.

use std::fs;
use std::path::PathBuf;

use extension_kit::disk::{self, FileError};

use crate::notes::{Notebook, Step, StepKind};
use crate::store::folders;

const MAX_STEPS: usize = 50;
const PENDING: &str = ".pending";

/// Who made a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    /// One run of the extension, by a random id. A step whose name gives nobody has the id 0.
    Window(u64),
    Shell,
}

pub struct Steps {
    folder: PathBuf,
}

pub struct StepFile {
    serial: u64,
    kind: StepKind,
    pub actor: Actor,
    is_pending: bool,
    path: PathBuf,
}

impl Steps {
    pub(super) fn in_folder(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Oldest first.
    pub fn list(&self) -> Result<Vec<StepFile>, FileError> {
        let entries = folders::list(&self.folder)?;
        let mut files: Vec<_> =
            entries.iter().filter_map(|entry| StepFile::at(entry.path())).collect();
        files.sort_by_key(|file| file.serial);
        Ok(files)
    }

    /// Returns once the step is synced, since it may soon be the only copy of its rows.
    pub fn push_pending(&self, step: &Step, actor: Actor) -> Result<StepFile, FileError> {
        let serial = self.list()?.last().map_or(1, |last| last.serial.saturating_add(1));
        let mut file =
            StepFile { serial, kind: step.kind, actor, is_pending: true, path: PathBuf::new() };
        file.path = self.folder.join(file.name());
        folders::write_synced(&file.path, &step.rows.to_bytes()).inspect_err(|_| file.discard())?;
        Ok(file)
    }

    /// Moves all steps of `other` here, where they count as the newest.
    pub fn take_from(&self, other: &Self) -> Result<(), FileError> {
        for old in other.list()? {
            let mut new = self.push_pending(&old.read()?, old.actor)?;
            if !old.is_pending {
                new.mark_settled();
            }
            old.remove()?;
        }
        Ok(())
    }

    /// Drops the oldest steps beyond the limit.
    pub fn trim(&self) {
        let files = self.list().unwrap_or_default();
        let mut settled = files.iter().rev().filter(|file| !file.is_pending);
        let oldest_kept = settled.nth(MAX_STEPS - 1).map_or(0, |file| file.serial);
        for file in files.iter().filter(|file| file.serial < oldest_kept) {
            file.discard();
        }
    }

    /// The notes and texts that the user has removed or replaced, as far as the steps reach.
    pub fn removed_notes(&self) -> Result<Notebook, FileError> {
        let mut removed = Notebook::default();
        for file in self.list()? {
            if file.is_pending || matches!(file.kind, StepKind::Done | StepKind::Share) {
                continue;
            }
            let mut rows = file.read()?.rows;
            // An edit's last row is the new text. An earlier edit may have replaced that very text,
            // which then no longer counts as removed.
            if file.kind == StepKind::Edit {
                let new_text = Notebook::of(rows.notes.pop().into_iter().collect());
                removed.subtract(&new_text);
            }
            removed.notes.append(&mut rows.notes);
        }
        Ok(removed)
    }
}

impl StepFile {
    /// `None` if the name is not that of a step.
    fn at(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let mut parts = name.split('.');
        let serial = parts.next()?.parse().ok()?;
        let kind_name = parts.next()?;
        let kind = StepKind::ALL.into_iter().find(|&kind| name_of(kind) == kind_name)?;
        let actor = match parts.next() {
            Some("shell") => Actor::Shell,
            id => Actor::Window(id.and_then(|id| id.parse().ok()).unwrap_or(0)),
        };
        Some(Self { serial, kind, actor, is_pending: name.ends_with(PENDING), path })
    }

    fn name(&self) -> String {
        let actor = match self.actor {
            Actor::Window(id) => id.to_string(),
            Actor::Shell => "shell".into(),
        };
        let pending = if self.is_pending { PENDING } else { "" };
        format!("{}.{}.{actor}{pending}", self.serial, name_of(self.kind))
    }

    pub fn read(&self) -> Result<Step, FileError> {
        Ok(Step { kind: self.kind, rows: Notebook::parse(&disk::read_or_empty(&self.path)?, 0) })
    }

    pub fn mark_pending(&mut self) {
        self.is_pending = true;
        self.rename();
    }

    pub fn mark_settled(&mut self) {
        self.is_pending = false;
        self.rename();
    }

    /// If this fails, the step keeps its old name, and can be undone all the same.
    fn rename(&mut self) {
        let path = self.path.with_file_name(self.name());
        if disk::retry_while_held(|| fs::rename(&self.path, &path)).is_ok() {
            self.path = path;
        }
    }

    pub fn remove(&self) -> Result<(), FileError> {
        folders::remove_file(&self.path)
    }

    /// Removes a step that would do no harm if it stayed, so a failure is ignored.
    pub fn discard(&self) {
        let _ = self.remove();
    }
}

/// The kind as a step's file name spells it.
fn name_of(kind: StepKind) -> &'static str {
    match kind {
        StepKind::Edit => "edit",
        StepKind::Remove => "remove",
        // Stored steps named `share` took their notes out of the file, so a copy needs another name.
        StepKind::Share => "team",
        StepKind::MoveToTeam => "share",
        StepKind::Done => "done",
        StepKind::Clear => "clear",
    }
}
