//! The steps that `undo` can take back, a file each: `7.remove`, `8.clear`.

use std::fs;
use std::path::{Path, PathBuf};

use shared_protocol::disk::{self, Access, Draft, FileError};

use crate::change::{Step, StepKind};

const STEPS_KEPT: usize = 50;

/// Only for use under the store's lock.
pub(super) struct UndoLog<'a> {
    pub folder: &'a Path,
}

pub(super) struct Entry {
    serial: u64,
    kind: StepKind,
    path: PathBuf,
}

fn extension(kind: StepKind) -> &'static str {
    match kind {
        StepKind::Edit => "edit",
        StepKind::Remove => "remove",
        StepKind::Clear => "clear",
    }
}

impl UndoLog<'_> {
    /// Oldest first.
    pub fn entries(&self) -> Result<Vec<Entry>, FileError> {
        let files = fs::read_dir(self.folder)
            .map_err(|cause| FileError::new("read", self.folder, cause))?;
        let mut entries: Vec<_> =
            files.flatten().filter_map(|file| Entry::at(file.path())).collect();
        entries.sort_by_key(|entry| entry.serial);
        Ok(entries)
    }

    pub fn push(&self, step: &Step) -> Result<Entry, FileError> {
        let entries = self.entries()?;
        let serial = entries.last().map_or(1, |last| last.serial.saturating_add(1));
        let path = self.folder.join(format!("{serial}.{}", extension(step.kind)));
        disk::replace(&path, &step.rows, Access::Owner)
            .map(drop)
            .map_err(|cause| FileError::new("write", &path, cause))?;
        entries.iter().rev().skip(STEPS_KEPT - 1).for_each(Entry::discard);
        Ok(Entry { serial, kind: step.kind, path })
    }

    /// Removes what killed writers left behind.
    pub fn sweep_drafts(&self) {
        let is_draft =
            |file: &fs::DirEntry| file.file_name().to_string_lossy().starts_with(Draft::PREFIX);
        for draft in fs::read_dir(self.folder).into_iter().flatten().flatten().filter(is_draft) {
            let _ = fs::remove_file(draft.path());
        }
    }
}

impl Entry {
    fn at(path: PathBuf) -> Option<Self> {
        let (serial, kind) = path.file_name()?.to_str()?.split_once('.')?;
        let kinds = [StepKind::Edit, StepKind::Remove, StepKind::Clear];
        let kind = kinds.into_iter().find(|&known| extension(known) == kind)?;
        Some(Self { serial: serial.parse().ok()?, kind, path })
    }

    pub fn read(&self) -> Result<Step, FileError> {
        let rows =
            fs::read(&self.path).map_err(|cause| FileError::new("read", &self.path, cause))?;
        Ok(Step { kind: self.kind, rows })
    }

    pub fn discard(&self) {
        // A step that stays behind finds nothing to undo.
        let _ = fs::remove_file(&self.path);
    }
}
