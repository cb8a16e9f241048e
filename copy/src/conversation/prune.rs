//! Removes the marks of deleted sessions. Each step is complete in itself, so the process may
//! end at any point.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use extension_kit::cli::log;
use extension_kit::disk::{self, Access};

use super::marks::{self, Record, RowId, read_records};
use crate::session::{Calls, SessionFile, locate};

/// `open_session` may lie outside zot's folders.
pub fn in_background(state: &Path, open_session: PathBuf) {
    let (state, root) = (state.to_owned(), state.join(marks::FOLDER));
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
