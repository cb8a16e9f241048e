//! Tells which notes of an untracked file came from a commit.
//!
//! After a `git reset`, or a copy from another branch, even an untracked file can hold a stranger's
//! notes, and those must not become the user's. git may drop the commit that shows this, so each
//! such note is remembered in `zot-scratchpad-committed` in the repository's git folder. That file
//! has a line with a hash for each, so it keeps no text that was erased from git's history.

use std::collections::HashSet;
use std::path::Path;

use extension_kit::disk::{self, Repository};

use crate::error::Error;
use crate::notes::{Note, Notebook};
use crate::store::{folders, git};

/// Takes out of `notes`, and gives, those that a commit has or had in `file`.
pub fn take(notes: &mut Notebook, work_tree: &Repository, file: &Path) -> Result<Notebook, Error> {
    let record = work_tree.common_dir.join("zot-scratchpad-committed");
    let saved = disk::read_or_empty(&record)?;
    let saved = String::from_utf8_lossy(&saved);
    let known: HashSet<_> = saved.lines().collect();

    let mut committed = notes.clone();
    notes.notes.retain(|note| !known.contains(hash(note).as_str()));
    if !notes.is_empty() {
        let commits = git::commits_of(work_tree, file);
        for commit in commits.ok_or_else(|| Error::Unchecked(file.into()))? {
            notes.subtract(&Notebook::parse(&git::content_in(work_tree, &commit, file), 0));
        }
    }
    committed.subtract(notes);

    let new_hashes = committed.notes.iter().map(hash).filter(|hash| !known.contains(hash.as_str()));
    let lines: String = new_hashes.map(|hash| hash + "\n").collect();
    if !lines.is_empty() {
        folders::append(&record, lines.as_bytes())?;
    }
    Ok(committed)
}

/// A hash of the time and the text, which together tell one note from another.
fn hash(note: &Note) -> String {
    let row = note.row();
    disk::short_hash(&[row.at.as_deref().unwrap_or("").as_bytes(), row.text.as_bytes()])
}
