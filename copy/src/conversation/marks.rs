//! A mark is what events told about a row of the session file that the row does not say. Marks are
//! kept on disk, so that they hold after a restart and in the shell.
//!
//! Each is a small file, `copy-marks/PROJECT/ROW`, so a copy reads only the marks of the rows that
//! it reads. Version 0.1 kept all marks of a project in one file, `copy-marks/PROJECT.jsonl`. That
//! file is still read, and never changed.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use extension_kit::cli::log;
use extension_kit::disk::{self, Access, FileError};
use serde::{Deserialize, Serialize};

use crate::session::{Calls, Ending, Entry, ModelText, SessionFile, StoredEntry, locate};

const FOLDER: &str = "copy-marks";

/// Names a row by its time and text, which a fork of the session keeps.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct RowId(String);

impl RowId {
    pub fn of(stored: &StoredEntry) -> Self {
        // Only the model's texts get marks, so the ids of other rows need not differ.
        let text = match &stored.entry {
            Entry::ModelText(text) => text.markdown.as_str(),
            _ => "",
        };
        Self(disk::short_hash(&[stored.time.as_bytes(), text.as_bytes()]))
    }

    /// The file in `folder` that holds this row's mark.
    fn file_in(&self, folder: &Path) -> PathBuf {
        folder.join(&self.0)
    }

    /// Whether this could be one of our hashes. An id from a damaged record could be `../x`, and
    /// pruning would then delete a file outside our folder.
    fn is_well_formed(&self) -> bool {
        self.0.bytes().all(|byte| byte.is_ascii_hexdigit())
    }
}

/// The default mark says that the row is right as it stands.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Mark {
    pub ending: Ending,
    /// What the user saw instead of the row's text. It is empty if they saw nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<String>,
}

impl Mark {
    pub const HIDDEN: Self = Self { ending: Ending::Finished, shown: Some(String::new()) };

    /// Gives the row's `text` as the user saw it, or `None` if they saw nothing.
    pub fn apply(self, text: ModelText) -> Option<ModelText> {
        // A row that shows by itself that it is narration stays so, whatever its mark says.
        let ending = if text.ending.is_answer() { self.ending } else { text.ending };
        ModelText::of(self.shown.map_or(text.markdown, Into::into), ending)
    }
}

/// A mark as it is stored.
#[derive(Deserialize, Serialize)]
struct Record {
    row: RowId,
    #[serde(flatten)]
    mark: Mark,
    /// A session file that holds the row. Version 0.1 named none, so its records are never pruned.
    session: Option<String>,
}

/// The marks of one session.
#[derive(Clone)]
pub struct Marks {
    /// Forks share rows, so all sessions of a project share a folder.
    folder: PathBuf,
    session: String,
    /// The marks that we have in memory. They win over those in the folder, so they hold for this
    /// run even if the disk refuses them.
    known: HashMap<RowId, Mark>,
    /// Whether the folder held any marks at the last [`Self::snapshot`].
    has_files: bool,
}

impl Marks {
    pub fn of(session: &SessionFile, state: &Path) -> Self {
        let folder = state.join(FOLDER).join(locate::folder_name(&session.meta.cwd));
        let session = session.path.to_string_lossy().into();
        Self { folder, session, known: HashMap::new(), has_files: false }
    }

    /// Saves a row's mark. The disk is touched only if the mark changes, and the default needs no file.
    pub fn save(&mut self, row: RowId, mark: Mark) {
        if *self.known.get(&row).unwrap_or(&Mark::default()) == mark {
            return;
        }
        let path = row.file_in(&self.folder);
        let written = if mark == Mark::default() {
            self.known.remove(&row);
            fs::remove_file(&path).map_err(|cause| FileError::new("remove", &path, cause))
        } else {
            self.known.insert(row.clone(), mark.clone());
            disk::save_json(&path, &Record { row, mark, session: Some(self.session.clone()) })
        };
        written.unwrap_or_else(log);
    }

    /// Gives a copy to look marks up in, in which the `pending` marks win over all others.
    pub fn snapshot(&self, pending: HashMap<RowId, Mark>) -> Result<Self, FileError> {
        let old = read_records(&self.folder.with_extension("jsonl"))?;
        let old = old.into_iter().map(|record| (record.row, record.mark));
        let known = old.chain(self.known.clone()).chain(pending).collect();
        let has_files = match fs::read_dir(&self.folder) {
            Ok(mut files) => files.next().is_some(),
            Err(cause) => !disk::is_absent(&cause),
        };
        Ok(Self { known, has_files, ..self.clone() })
    }

    /// Gives the entry as the user saw it, or `None` if they saw nothing.
    pub fn apply(&self, stored: StoredEntry) -> Result<Option<Entry>, FileError> {
        // Hashing every row would be most of the cost of a long export, so skip it if we can.
        if !self.has_files && self.known.is_empty() {
            return Ok(Some(stored.entry));
        }
        let Entry::ModelText(text) = &stored.entry else { return Ok(Some(stored.entry)) };
        let row = RowId::of(&stored);
        let mark = match self.known.get(&row) {
            Some(mark) => Some(mark.clone()),
            None => read_records(&row.file_in(&self.folder))?.pop().map(|record| record.mark),
        };
        Ok(mark.unwrap_or_default().apply(text.clone()).map(Entry::ModelText))
    }
}

/// Reads one record from each line, and skips damaged lines. Of two for one row, the later counts.
fn read_records(path: &Path) -> Result<Vec<Record>, FileError> {
    let bytes = disk::read_or_empty(path)?;
    let records =
        bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    Ok(records.filter(|record: &Record| record.row.is_well_formed()).collect())
}

/// Removes the marks of deleted sessions. Each step is complete in itself, so the process may end
/// at any point. We need to be told the `open_session`, because it may lie outside zot's folders.
pub fn prune_in_background(state: &Path, open_session: PathBuf) {
    let root = state.join(FOLDER);
    if !root.is_dir() {
        return;
    }
    let state = state.to_owned();
    thread::spawn(move || {
        for folder in disk::children(root) {
            if let Err(cause) = prune(&state, &folder, &open_session) {
                log(format_args!("cannot prune {}: {cause}", folder.display()));
            }
        }
    });
}

/// Prunes the `folder` of one project's marks.
fn prune(state: &Path, folder: &Path, open_session: &Path) -> Result<(), Box<dyn Error>> {
    let mut orphans = HashMap::new();
    for path in disk::children(folder) {
        for record in read_records(&path)? {
            let exists = record.session.as_ref().map(|path| Path::new(path).try_exists());
            if matches!(exists, Some(Ok(false))) {
                orphans.insert(record.row.clone(), record);
            }
        }
    }
    if orphans.is_empty() {
        return Ok(());
    }
    // A fork of a deleted session still needs its marks, so hand each to a session that has its row.
    let project = folder.file_name().unwrap_or_default().to_string_lossy().into();
    let paths = locate::all(state, project).chain([open_session.into()]);
    for session in paths.filter_map(SessionFile::open) {
        for stored in session.entries(0..session.len()?, Calls::Skip) {
            if let Some(record) = orphans.remove(&RowId::of(&stored?)) {
                let session = Some(session.path.to_string_lossy().into());
                let path = record.row.file_in(folder);
                let json = serde_json::to_vec(&Record { session, ..record })?;
                // It does not matter whether the disk confirms this. If a power cut brings the old
                // record back, the next start does the same again.
                let _ = disk::replace(&path, &json, Access::Owner)?;
            }
        }
    }
    for row in orphans.into_keys() {
        fs::remove_file(row.file_in(folder))?;
    }
    Ok(())
}
