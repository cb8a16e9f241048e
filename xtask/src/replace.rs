//! Replaces and removes the files of an extension that may be running.
//!
//! Windows lets a running binary be renamed, but not replaced or removed. So such a binary is
//! *retired*: it moves out of the extension's folder into the one above, under a random name. A
//! later [`sweep`] removes it once it has stopped.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use extension_kit::disk::{Draft, children};

const RETIRED_PREFIX: &str = ".retired-";

/// Replaces `file` in `folder`. `write` makes the new file at the path that it is given, and a
/// rename then puts that in place. Writing to the file itself would fail while it runs.
pub fn replace(folder: &Path, file: &str, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let path = folder.join(file);
    let swap = || -> Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let drafts = tempfile::Builder::new().prefix(Draft::PREFIX).tempdir_in(folder)?;
        let draft = drafts.path().join("new");
        write(&draft)?;
        match fs::rename(&draft, &path) {
            Err(_) if cfg!(windows) => {
                remove(folder, file)?;
                Ok(fs::rename(&draft, &path)?)
            }
            renamed => Ok(renamed?),
        }
    };
    swap().with_context(|| format!("cannot write {}", path.display()))
}

/// Removes `file` from `folder`, or retires it. It is no error if the file is missing.
pub fn remove(folder: &Path, file: &str) -> Result<()> {
    let path = folder.join(file);
    match fs::remove_file(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        Err(_) if cfg!(windows) => {
            let retired = format!("{RETIRED_PREFIX}{:016x}", fastrand::u64(..));
            fs::rename(&path, folder.with_file_name(retired))
        }
        removed => removed,
    }
    .with_context(|| format!("cannot remove {}", path.display()))
}

/// Removes the binaries that were retired beside `folder`, and the drafts that a run left in it.
/// Gives whether all are gone; a binary that still runs stays until the next time.
pub fn sweep(folder: &Path) -> bool {
    let drafts = with_prefix(folder, Draft::PREFIX);
    let retired = with_prefix(&folder.with_file_name(""), RETIRED_PREFIX);
    let mut all_gone = true;
    for path in drafts.into_iter().chain(retired) {
        all_gone &= fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).is_ok();
    }
    all_gone
}

fn with_prefix(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let has_prefix =
        |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().starts_with(prefix);
    children(folder).filter(has_prefix).collect()
}
