//! Replaces and removes the files of an extension that may be running.
//!
//! Windows lets a running binary be renamed, but not replaced or removed. So it is moved out of
//! the extension's folder, into the one above, where the next [`sweep`] removes it.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use extension_kit::disk::{Draft, children};

const RETIRED_PREFIX: &str = ".retired-";

/// Puts what `write` makes in place of `file` by renaming it, which disturbs no running binary.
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

/// It is no error if `file` is missing.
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
    let mut all_gone = true;
    for (place, prefix) in [(folder, Draft::PREFIX), (&folder.with_file_name(""), RETIRED_PREFIX)] {
        for path in children(place) {
            if path.file_name().unwrap_or_default().to_string_lossy().starts_with(prefix) {
                all_gone &= fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).is_ok();
            }
        }
    }
    all_gone
}
