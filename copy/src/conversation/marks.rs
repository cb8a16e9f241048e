//! What events told about a row of the session file that the row does not say. Marks are kept on
//! disk, so that they hold after a restart and in the shell, and cost no memory meanwhile.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shared_protocol::disk::FileError;

use super::{Ending, Said};
use crate::session::locate::{SessionFile, short_hash};
use crate::session::{Message, Role};

/// Names a row by its time and text, which a fork of the session keeps.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(super) struct RowId(String);

impl RowId {
    pub fn of(message: &Message) -> Self {
        Self(short_hash(&[message.time.as_bytes(), message.text.as_bytes()]))
    }
}

/// The default says that the row is right as it stands.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Mark {
    pub ending: Ending,
    /// What the user saw instead of the row's text; empty if they saw nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<String>,
}

impl Mark {
    pub const HIDDEN: Self = Self { ending: Ending::Finished, shown: Some(String::new()) };
}

#[derive(Deserialize, Serialize)]
struct Line {
    row: RowId,
    #[serde(flatten)]
    mark: Mark,
}

#[derive(Default)]
pub(super) struct Marks(pub HashMap<RowId, Mark>);

/// One file for all sessions of a project, since forks share rows.
pub(super) fn path(state: &Path, session: &SessionFile) -> PathBuf {
    let project = short_hash(&[session.meta.cwd.as_os_str().as_encoded_bytes()]);
    state.join("copy-marks").join(project + ".jsonl")
}

/// A later mark of a row replaces an earlier one.
pub(super) fn append(path: &Path, row: RowId, mark: Mark) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // The newline goes first, so that a torn line swallows nothing.
    let line = format!("\n{}", serde_json::to_string(&Line { row, mark })?);
    options.append(true).create(true).open(path)?.write_all(line.as_bytes())
}

impl Marks {
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let bytes = match fs::read(path) {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Vec::new()
            }
            read => read.map_err(|cause| FileError::new("read", path, cause))?,
        };
        let lines =
            bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        Ok(Self(lines.map(|Line { row, mark }| (row, mark)).collect()))
    }

    /// The model's message as the user saw it, if they did.
    pub fn apply(&self, message: Message) -> Option<Said> {
        let mark = if self.0.is_empty() { None } else { self.0.get(&RowId::of(&message)).cloned() };
        let Mark { ending, shown } = mark.unwrap_or_default();
        let ending = if message.role == Role::Narration { Ending::Narration } else { ending };
        Some(Said { text: shown.unwrap_or(message.text).into(), ending })
            .filter(|said| !said.text.is_empty())
    }
}
