//! The folder that zot is in.
//!
//! Events name it. But the process that `/reload-ext` starts gets no event before the next turn,
//! and its `hello_ack` names the folder where zot was launched, even after `/cd`. So the folder is
//! also kept in a small file, named for zot's process id, that the next process reads. The file
//! goes when the session ends; one that a killed zot left goes when the next is written.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::process::{is_running, parent_id};
use crate::cli::log;
use crate::disk::{self, Access, Draft, SessionMeta};

/// In zot's state folder.
const RECORDS: &str = "ext-projects";

#[derive(Debug, thiserror::Error)]
#[error("zot has not said which folder this session is in; it will with your next prompt")]
pub struct NoProject;

#[derive(Default)]
pub(super) struct Project {
    launch: PathBuf,
    current: Option<PathBuf>,
    is_recorded: bool,
}

#[derive(Deserialize, Serialize, PartialEq)]
struct Record {
    /// Tells this zot from an earlier one that had the same process id.
    launch: PathBuf,
    current: PathBuf,
}

impl Project {
    pub fn launched_in(launch: PathBuf) -> Self {
        let mut project = Self { launch, ..Self::default() };
        let record = project.record_file().and_then(|file| Record::read(&file));
        project.current = match record {
            Some(record) if record.launch == project.launch => Some(record.current),
            _ if project.is_in_doubt() => None,
            _ => Some(project.launch.clone()),
        };
        project
    }

    /// With no record, a session of another folder means either `/cd` or `--session`. The project
    /// is that folder in the first case and the launch folder in the second, so we do not guess.
    fn is_in_doubt(&self) -> bool {
        let session = disk::inherited_session_file().and_then(|file| SessionMeta::read(&file));
        !self.launch.is_absolute()
            || session.is_some_and(|meta| meta.cwd != self.launch && meta.cwd.is_dir())
    }

    pub fn folder(&self) -> Result<&Path, NoProject> {
        self.current.as_deref().ok_or(NoProject)
    }

    /// A relative state folder starts where zot was launched.
    pub fn state_dir(&self) -> PathBuf {
        self.launch.join(disk::state_dir())
    }

    /// Older hosts name no folder in their events.
    pub fn follow(&mut self, cwd: Option<PathBuf>) {
        let Some(cwd) = cwd.filter(|cwd| cwd.is_absolute()) else { return };
        if self.is_recorded && self.current.as_ref() == Some(&cwd) {
            return;
        }
        (self.current, self.is_recorded) = (Some(cwd.clone()), true);
        let record = Record { launch: self.launch.clone(), current: cwd };
        if let Some(Err(cause)) = self.record_file().map(|file| record.write(&file)) {
            log(format_args!("cannot record the project folder for /reload-ext: {cause}"));
        }
    }

    /// A reload does not end the session, so this is an exit, or a new session follows.
    pub fn session_ended(&mut self) {
        self.is_recorded = false;
        // Another of our extensions may have removed it already.
        let _ = self.record_file().map(fs::remove_file);
    }

    fn record_file(&self) -> Option<PathBuf> {
        Some(self.state_dir().join(RECORDS).join(parent_id()?.to_string()))
    }
}

impl Record {
    fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&disk::read_small(file).ok()?).ok()
    }

    fn write(&self, file: &Path) -> io::Result<()> {
        if Self::read(file).as_ref() == Some(self) {
            return Ok(());
        }
        let folder = file.with_file_name("");
        fs::create_dir_all(&folder)?;
        for other in fs::read_dir(&folder)?.flatten() {
            let id = other.file_name().to_str().and_then(|name| name.parse().ok());
            if id.is_some_and(|id| !is_running(id)) {
                let _ = fs::remove_file(other.path());
            }
        }
        Draft::of(file, Access::Owner)?.fill(&serde_json::to_vec(self)?)?.commit_unsynced()
    }
}
