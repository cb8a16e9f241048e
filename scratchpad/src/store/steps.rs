//! The undo steps, a file each: `7.remove.shell`.
//!
//! A name holds the serial number, the kind, and who made the change. It ends in `.pending` while
//! the notes file is being replaced. A step that a kill leaves so can still be undone, but is no
//! proof that the user removed those notes.

use std::fs;
use std::path::PathBuf;

use extension_kit::disk::{self, FileError};

use super::folders;
use super::history::History;
use crate::notes::{Notebook, Step, StepKind};

const MAX_STEPS: usize = 50;
const PENDING: &str = ".pending";
const KINDS: [(StepKind, &str); 5] = [
    (StepKind::Edit, "edit"),
    (StepKind::Remove, "remove"),
    (StepKind::Share, "share"),
    (StepKind::Done, "done"),
    (StepKind::Clear, "clear"),
];

/// Who made a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    /// One run of the extension. Format 1 did not record who made a step, so its steps have the id 0.
    Window(u64),
    Shell,
}

pub struct StepFile {
    serial: u64,
    pub kind: StepKind,
    pub actor: Actor,
    pub is_pending: bool,
    path: PathBuf,
}

impl History {
    /// Oldest first.
    pub fn steps(&self) -> Result<Vec<StepFile>, FileError> {
        let entries = folders::list(&self.folder)?;
        let mut files: Vec<_> =
            entries.iter().filter_map(|file| StepFile::at(file.path())).collect();
        files.sort_by_key(|file| file.serial);
        Ok(files)
    }

    /// Adds a pending step, and returns once it is synced, since it may soon be the only copy of its rows.
    pub fn push_step(&self, step: &Step, actor: Actor) -> Result<StepFile, FileError> {
        let serial = self.steps()?.last().map_or(1, |last| last.serial.saturating_add(1));
        let mut file =
            StepFile { serial, kind: step.kind, actor, is_pending: true, path: PathBuf::new() };
        file.path = self.folder.join(file.name());
        folders::write_synced(&file.path, &step.rows.to_bytes()).inspect_err(|_| file.discard())?;
        Ok(file)
    }

    /// Drops the oldest steps beyond the limit.
    pub fn trim_steps(&self) {
        let files = self.steps().unwrap_or_default();
        let mut settled = files.iter().rev().filter(|file| !file.is_pending);
        let oldest_kept = settled.nth(MAX_STEPS - 1).map_or(0, |file| file.serial);
        for file in files.iter().filter(|file| file.serial < oldest_kept) {
            file.discard();
        }
    }
}

impl StepFile {
    fn at(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let mut parts = name.split('.');
        let (serial, kind) = (parts.next()?.parse().ok()?, parts.next()?);
        let (kind, _) = KINDS.into_iter().find(|&(_, known)| known == kind)?;
        let actor = match parts.next() {
            Some("shell") => Actor::Shell,
            id => Actor::Window(id.and_then(|id| id.parse().ok()).unwrap_or(0)),
        };
        Some(Self { serial, kind, actor, is_pending: name.ends_with(PENDING), path })
    }

    fn name(&self) -> String {
        let kind = KINDS.into_iter().find(|&(kind, _)| kind == self.kind).map_or("", |it| it.1);
        let actor = match self.actor {
            Actor::Window(id) => format!(".{id}"),
            Actor::Shell => ".shell".into(),
        };
        format!("{}.{kind}{actor}{}", self.serial, if self.is_pending { PENDING } else { "" })
    }

    pub fn read(&self) -> Result<Step, FileError> {
        Ok(Step { kind: self.kind, rows: Notebook::parse(disk::read_or_empty(&self.path)?, 0) })
    }

    /// If the rename fails, the step keeps its old name and can be undone all the same.
    pub fn set_pending(&mut self, is_pending: bool) {
        self.is_pending = is_pending;
        let path = self.path.with_file_name(self.name());
        if disk::retry_while_held(|| fs::rename(&self.path, &path)).is_ok() {
            self.path = path;
        }
    }

    pub fn remove(&self) -> Result<(), FileError> {
        folders::remove_file(&self.path)
    }

    /// For a step that would do no harm if it stayed, as it has nothing left to bring back.
    pub fn discard(&self) {
        let _ = self.remove();
    }
}
