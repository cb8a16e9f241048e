//! Knows which folder zot is in, also after `/reload-ext` has replaced this process.
//!
//! The new process may get no event before the next turn, and its `hello_ack` names the folder
//! where zot was launched, even after `/cd`. So the folder that events name is also written to a
//! *record*, a small file that is named for zot's process id. Beside it, each extension can keep
//! one value of its own, its *memo*. Both are removed when the session ends. If zot is killed, the
//! next extension that writes such a file removes them.

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::host::Host;
use crate::cli::log;
use crate::disk::{self, SessionMeta};
use crate::process::{is_running, parent_id};

/// The folder of records and memos, in zot's state folder.
const RECORDS: &str = "ext-projects";

#[derive(Debug, thiserror::Error)]
#[error("zot has not said which folder this session is in; it will with your next prompt")]
pub struct NoProject;

#[derive(Default)]
pub(super) struct Project {
    extension: &'static str,
    /// The folder where zot was launched.
    launch: PathBuf,
    /// The folder that zot is in now, if we know it.
    current: Option<PathBuf>,
    /// Whether `current` is in the record already, which saves reading that at each event.
    is_recorded: bool,
}

#[derive(Deserialize, Serialize, PartialEq)]
struct Record {
    /// Tells this zot from an earlier one that had the same process id.
    launch: PathBuf,
    current: PathBuf,
}

impl Host {
    /// The session's folder, which follows `/cd`. The process's working directory is no substitute:
    /// zot starts it in the extension's own folder.
    pub fn project(&self) -> Result<&Path, NoProject> {
        self.project.current.as_deref().ok_or(NoProject)
    }

    /// zot's state folder. If `ZOT_HOME` is a relative path, it starts where zot was launched.
    pub fn state_dir(&self) -> PathBuf {
        self.project.launch.join(disk::state_dir())
    }

    /// Keeps `memo` for the processes that `/reload-ext` starts, until the session ends.
    pub fn keep_for_reload(&self, memo: &impl Serialize) {
        write(self.project.memo_file(), memo);
    }

    /// What this extension last gave to [`Self::keep_for_reload`].
    pub fn kept_before_reload<T: DeserializeOwned>(&self) -> Option<T> {
        read(self.project.memo_file())
    }
}

impl Project {
    pub fn launched_in(launch: PathBuf, extension: &'static str) -> Self {
        let mut project = Self { extension, launch, ..Self::default() };
        // Only a process that `/reload-ext` started inherits a session. Without one, a memo can
        // only be from an earlier zot with the same process id.
        if disk::inherited_session_file().is_none() {
            remove(project.memo_file());
        }
        let record: Option<Record> = read(project.record_file());
        project.current = match record {
            Some(record) if record.launch == project.launch => Some(record.current),
            _ if project.is_in_doubt() => None,
            _ => Some(project.launch.clone()),
        };
        project
    }

    /// Whether, without a record, the launch folder might not be the project.
    ///
    /// If the open session was made in another folder, the user either went there with `/cd`, or
    /// opened the session with `--session`. The project is the other folder in the first case and
    /// the launch folder in the second. We cannot tell which, so we wait for an event to say.
    fn is_in_doubt(&self) -> bool {
        let session = disk::inherited_session_file().and_then(|file| SessionMeta::read(&file));
        !self.launch.is_absolute()
            || session.is_some_and(|meta| meta.cwd != self.launch && meta.cwd.is_dir())
    }

    /// Takes the folder that an event names as the project. An older zot names none.
    pub fn follow(&mut self, cwd: Option<PathBuf>) {
        let Some(cwd) = cwd.filter(|cwd| cwd.is_absolute()) else { return };
        if self.is_recorded && self.current.as_ref() == Some(&cwd) {
            return;
        }
        self.current = Some(cwd.clone());
        self.is_recorded = true;
        let record = Record { launch: self.launch.clone(), current: cwd };
        // All extensions of one zot share the record, so another may have written it already.
        if read(self.record_file()).as_ref() != Some(&record) {
            write(self.record_file(), &record);
        }
    }

    /// Removes the record and the memo when zot exits or starts another session. `/reload-ext` does
    /// not end the session, so the files are still there for the process that it starts.
    pub fn session_ended(&mut self) {
        self.is_recorded = false;
        remove(self.record_file());
        remove(self.memo_file());
    }

    /// `None` where zot's process id cannot be found out. Nothing is read or kept in that case.
    fn record_file(&self) -> Option<PathBuf> {
        Some(self.launch.join(disk::state_dir()).join(RECORDS).join(parent_id()?.to_string()))
    }

    fn memo_file(&self) -> Option<PathBuf> {
        Some(self.record_file()?.with_extension(self.extension))
    }
}

fn read<T: DeserializeOwned>(file: Option<PathBuf>) -> Option<T> {
    serde_json::from_slice(&disk::read_small(&file?).ok()?).ok()
}

fn remove(file: Option<PathBuf>) {
    // There may be no such file, or another extension may have removed it already.
    let _ = file.map(fs::remove_file);
}

/// Writes a record or a memo, and removes those of any zot that is no longer running.
fn write(file: Option<PathBuf>, value: &impl Serialize) {
    let Some(file) = file else { return };
    for other in disk::children(file.with_file_name("")) {
        let id = other.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
        if id.is_some_and(|id| !is_running(id)) {
            remove(Some(other));
        }
    }
    disk::save_json(&file, value).unwrap_or_else(log);
}
