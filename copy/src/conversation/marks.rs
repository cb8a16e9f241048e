//! A mark is what events told about a row of the session file that the row does not say. Marks are
//! kept on disk, so that they hold after a restart and in the shell.
//!
//! Each is a small file, `copy-marks/PROJECT/ROW`, so a copy reads only the marks of the rows that
//! it reads. Storage format 1 has all marks of a project in one file, `copy-marks/PROJECT.jsonl`.
//! That file is read, and never changed.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use extension_kit::cli::log;
use extension_kit::disk::{self, Access, FileError};
use serde::{Deserialize, Serialize};

use crate::session::{Calls, Ending, Entry, Item, SessionFile, Text, locate};

const FOLDER: &str = "copy-marks";

/// Names a row by its time and text, which a fork of the session keeps.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct RowId(pub String);

impl RowId {
    pub fn of(item: &Item) -> Self {
        // Only the model's texts get marks.
        let text = if let Entry::Text(text) = &item.entry { text.markdown.as_str() } else { "" };
        Self(disk::short_hash(&[item.time.as_bytes(), text.as_bytes()]))
    }
}

/// The default says that the row is right as it stands.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Mark {
    pub ending: Ending,
    /// What the user saw instead of the row's text; empty if they saw nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<String>,
}

impl Mark {
    pub const HIDDEN: Self = Self { ending: Ending::Finished, shown: Some(String::new()) };

    /// The row's `text` as the user saw it, if they did.
    pub fn apply(self, text: Text) -> Option<Text> {
        let ending = if text.ending.is_answer() { self.ending } else { text.ending };
        Text::of(self.shown.map_or(text.markdown, Into::into), ending)
    }
}

#[derive(Deserialize, Serialize)]
struct Record {
    row: RowId,
    #[serde(flatten)]
    mark: Mark,
    /// A session file that holds the row. Format 1 names none.
    session: Option<String>,
}

/// The marks of one session.
#[derive(Clone)]
pub struct Marks {
    /// Forks share rows, so all sessions of a project share a folder.
    folder: PathBuf,
    session: String,
    /// These come before the folder's. They hold for this run even if the disk refuses them.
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

    /// Touches the disk only if the row's mark changes.
    pub fn save(&mut self, row: RowId, mark: Mark) {
        if *self.known.get(&row).unwrap_or(&Mark::default()) == mark {
            return;
        }
        let path = self.folder.join(&row.0);
        let written = if mark == Mark::default() {
            self.known.remove(&row);
            fs::remove_file(&path).map_err(|cause| FileError::new("remove", &path, cause))
        } else {
            self.known.insert(row.clone(), mark.clone());
            disk::save_json(&path, &Record { row, mark, session: Some(self.session.clone()) })
        };
        written.unwrap_or_else(log);
    }

    /// A copy to look marks up in. The `pending` ones come before all others.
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

    /// `item` as the user saw it, if they did.
    pub fn apply(&self, item: Item) -> Result<Option<Entry>, FileError> {
        // Hashing every row would be most of the cost of a long export.
        let has_any = self.has_files || !self.known.is_empty();
        let (Entry::Text(text), true) = (&item.entry, has_any) else { return Ok(Some(item.entry)) };
        let row = RowId::of(&item);
        let mark = match self.known.get(&row) {
            Some(mark) => Some(mark.clone()),
            None => read_records(&self.folder.join(row.0))?.pop().map(|record| record.mark),
        };
        Ok(mark.unwrap_or_default().apply(text.clone()).map(Entry::Text))
    }
}

/// A later record of a row replaces an earlier one. Torn lines are skipped.
fn read_records(path: &Path) -> Result<Vec<Record>, FileError> {
    let bytes = disk::read_or_empty(path)?;
    let records =
        bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    // An id becomes a file's name.
    Ok(records
        .filter(|record: &Record| record.row.0.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .collect())
}

/// Removes the marks of deleted sessions. Each step is complete in itself, so the process may end
/// at any point. `open_session` may lie outside zot's folders.
pub fn prune_in_background(state: &Path, open_session: PathBuf) {
    let (state, root) = (state.to_owned(), state.join(FOLDER));
    if !root.is_dir() {
        return;
    }
    thread::spawn(move || {
        for folder in disk::children(root) {
            if let Err(cause) = prune(&state, &folder, &open_session) {
                log(format_args!("cannot prune {}: {cause}", folder.display()));
            }
        }
    });
}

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
    // A fork of a deleted session still needs its marks.
    let project = folder.file_name().unwrap_or_default().to_string_lossy().into();
    let paths = locate::all(state, project).chain([open_session.into()]);
    for session in paths.filter_map(SessionFile::open) {
        for item in session.items(0..session.len()?, Calls::Skip) {
            if let Some(record) = orphans.remove(&RowId::of(&item?)) {
                let session = Some(session.path.to_string_lossy().into());
                let path = folder.join(&record.row.0);
                let json = serde_json::to_vec(&Record { session, ..record })?;
                // If a power cut brings the old record back, this is only done again.
                let _ = disk::replace(&path, &json, Access::Owner)?;
            }
        }
    }
    for row in orphans.into_keys() {
        fs::remove_file(folder.join(row.0))?;
    }
    Ok(())
}
