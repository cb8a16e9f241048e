//! Removes the marks of deleted sessions. Each step is complete in itself, so the process may
//! end at any point.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use extension_kit::cli::log;
use extension_kit::disk::Replaced;

use super::mark::{Mark, RowId};
use super::marks::{self, Record, read_records};
use crate::session::{SessionFile, locate};

type Outcome = Result<(), Box<dyn Error>>;

/// `open_session` may lie outside zot's folders.
pub fn in_background(state: &Path, open_session: PathBuf) {
    let (state, root) = (state.to_owned(), state.join(marks::FOLDER));
    if !root.is_dir() {
        return;
    }
    thread::spawn(move || {
        for path in locate::children(root).collect::<Vec<_>>() {
            let split = if locate::is_jsonl(&path) { split(&path) } else { Ok(()) };
            if let Err(cause) =
                split.and_then(|()| prune(&state, &path.with_extension(""), &open_session))
            {
                log(format_args!("cannot prune {}: {cause}", path.display()));
            }
        }
    });
}

/// Moves the marks of format 1 into files of their own.
fn split(old_file: &Path) -> Outcome {
    let records = by_row(read_records(old_file)?);
    for record in records.values().filter(|record| record.mark != Mark::default()) {
        save(record, &old_file.with_extension(""))?;
    }
    Ok(fs::remove_file(old_file)?)
}

fn prune(state: &Path, folder: &Path, open_session: &Path) -> Outcome {
    let mut orphans = HashMap::new();
    for path in locate::children(folder.into()) {
        orphans.extend(by_row(read_records(&path)?.into_iter().filter(is_orphan)));
    }
    if orphans.is_empty() {
        return Ok(());
    }
    // A fork of a deleted session still needs its marks.
    let project = folder.file_name().unwrap_or_default().to_string_lossy().into();
    let paths = locate::all(state, project).chain([open_session.into()]);
    for session in paths.filter_map(SessionFile::open) {
        for message in session.messages()? {
            if let Some(record) = orphans.remove(&RowId::of(&message?)) {
                let session = Some(session.path.to_string_lossy().into());
                save(&Record { session, ..record }, folder)?;
            }
        }
    }
    for record in orphans.into_values() {
        match record.session {
            Some(_) => fs::remove_file(folder.join(record.row.0))?,
            // Its session may still exist elsewhere, so the text goes and the row stays hidden.
            None => save(&Record { mark: Mark::HIDDEN, ..record }, folder)?,
        }
    }
    Ok(())
}

fn by_row(records: impl IntoIterator<Item = Record>) -> HashMap<RowId, Record> {
    records.into_iter().map(|record| (record.row.clone(), record)).collect()
}

fn save(record: &Record, folder: &Path) -> Outcome {
    match record.draft(folder)?.commit()? {
        Replaced::Synced => Ok(()),
        Replaced::NotSynced(cause) => Err(cause.into()),
    }
}

/// A mark that names no session matters only if it holds text.
fn is_orphan(record: &Record) -> bool {
    match &record.session {
        Some(path) => Path::new(path).try_exists().is_ok_and(|exists| !exists),
        None => record.mark.shown.as_ref().is_some_and(|text| !text.is_empty()),
    }
}
