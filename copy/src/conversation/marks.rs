//! Marks on disk, so that they hold after a restart and in the shell.
//!
//! Each is a small file, `copy-marks/PROJECT/ROW`, so a copy reads only the marks of the rows that
//! it reads. Storage format 1 has all marks of a project in one file, `copy-marks/PROJECT.jsonl`.
//! That is read until `prune` has split it.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use extension_kit::cli::log;
use extension_kit::disk::{Access, Draft, FileError};
use serde::{Deserialize, Serialize};

use super::mark::{Mark, RowId};
use crate::session::{Message, SessionFile, locate};

pub const FOLDER: &str = "copy-marks";

#[derive(Deserialize, Serialize)]
pub struct Record {
    pub row: RowId,
    #[serde(flatten)]
    pub mark: Mark,
    /// A session file that holds the row. Format 1 names none.
    pub session: Option<String>,
}

/// Saves the marks of one session.
pub struct Recorder {
    folder: PathBuf,
    session: String,
    /// They hold for this run even if the disk refuses or loses them.
    pub saved: Rc<HashMap<RowId, Mark>>,
}

impl Recorder {
    pub fn new(state: &Path, session: &SessionFile) -> Self {
        let path = session.path.to_string_lossy().into();
        Self { folder: folder_of(state, session), session: path, saved: Rc::default() }
    }

    /// Touches the disk only if the row's mark changes.
    pub fn save(&mut self, row: RowId, mark: Mark) {
        if *self.saved.get(&row).unwrap_or(&Mark::default()) == mark {
            return;
        }
        let path = self.folder.join(&row.0);
        let written = if mark == Mark::default() {
            Rc::make_mut(&mut self.saved).remove(&row);
            fs::remove_file(&path)
        } else {
            Rc::make_mut(&mut self.saved).insert(row.clone(), mark.clone());
            let record = Record { row, mark, session: Some(self.session.clone()) };
            record.draft(&self.folder).and_then(Draft::commit_unsynced)
        };
        written.unwrap_or_else(|cause| log(FileError::new("write", &path, cause)));
    }
}

/// Looks up the marks of one session.
pub struct Lookup {
    /// `None` if it holds no marks.
    folder: Option<PathBuf>,
    /// These come before the folder's, and the last comes first.
    pub loaded: Vec<Rc<HashMap<RowId, Mark>>>,
}

impl Lookup {
    pub fn open(state: &Path, session: &SessionFile) -> Result<Self, FileError> {
        let folder = folder_of(state, session);
        // This order finds every mark, even while another process splits the old file.
        let old = read_records(&folder.with_extension("jsonl"))?;
        let old = old.into_iter().map(|record| (record.row, record.mark)).collect();
        let is_empty = match fs::read_dir(&folder) {
            Ok(mut files) => files.next().is_none(),
            Err(cause) => is_absent(&cause),
        };
        Ok(Self { folder: (!is_empty).then_some(folder), loaded: vec![Rc::new(old)] })
    }

    pub fn get(&self, message: &Message) -> Result<Mark, FileError> {
        if self.folder.is_none() && self.loaded.iter().all(|marks| marks.is_empty()) {
            return Ok(Mark::default());
        }
        let row = RowId::of(message);
        if let Some(mark) = self.loaded.iter().rev().find_map(|marks| marks.get(&row)) {
            return Ok(mark.clone());
        }
        let Some(folder) = &self.folder else { return Ok(Mark::default()) };
        Ok(read_records(&folder.join(row.0))?.pop().map(|record| record.mark).unwrap_or_default())
    }
}

/// Forks share rows, so all sessions of a project share a folder.
fn folder_of(state: &Path, session: &SessionFile) -> PathBuf {
    state.join(FOLDER).join(locate::folder_name(&session.meta.cwd))
}

fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// A later record of a row replaces an earlier one. Torn lines are skipped.
pub fn read_records(path: &Path) -> Result<Vec<Record>, FileError> {
    let bytes = match fs::read(path) {
        Err(cause) if is_absent(&cause) => Vec::new(),
        read => read.map_err(|cause| FileError::new("read", path, cause))?,
    };
    let records =
        bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    // An id becomes a file's name.
    Ok(records
        .filter(|record: &Record| record.row.0.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .collect())
}

impl Record {
    pub fn draft(&self, folder: &Path) -> io::Result<Draft> {
        fs::create_dir_all(folder)?;
        Draft::of(&folder.join(&self.row.0), Access::Owner)?.fill(&serde_json::to_vec(self)?)
    }
}
