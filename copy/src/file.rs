//! Writing what was copied to a file.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf, is_separator};

use shared_protocol::disk::{self, Access, Draft, FileError};

use crate::error::Error;

/// The parts of a default name: `calm-fox-07-Nov-2026-09-05-00.md`.
pub struct DefaultName<'a> {
    pub alias: Option<&'a str>,
    pub extension: &'a str,
}

/// Writes all of `text` or nothing, and gives the file's path. A `path` that is empty or a folder
/// gets the default name.
pub fn write(
    text: &str,
    project: &Path,
    path: &Path,
    force: bool,
    default: &DefaultName,
) -> Result<PathBuf, Error> {
    if !project.is_dir() && path.is_relative() && !path.starts_with("~") {
        return Err(FileError::new("write in", project, "the folder no longer exists").into());
    }
    let names_folder = path.to_string_lossy().ends_with(is_separator);
    let path: PathBuf = disk::expand(path, project).components().collect();
    if !names_folder && !path.is_dir() {
        return write_to(&path, text, force).map(|()| path);
    }
    let stem = default.stem();
    let mut attempt = 1;
    loop {
        let suffix = if attempt == 1 { String::new() } else { format!("-{attempt}") };
        let path = path.join(format!("{stem}{suffix}.{}", default.extension));
        match write_to(&path, text, false) {
            Err(Error::Exists(_)) => attempt += 1,
            outcome => return outcome.map(|()| path),
        }
    }
}

fn write_to(path: &Path, text: &str, force: bool) -> Result<(), Error> {
    let cannot_write = |cause| Error::from(FileError::new("write", path, cause));
    let exists = path.symlink_metadata().is_ok();
    if exists && !force {
        return Err(Error::Exists(path.into()));
    }
    if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
        fs::create_dir_all(folder).map_err(cannot_write)?;
    }
    let draft = Draft::of(path, Access::Usual)
        .and_then(|draft| draft.fill(text.as_bytes()))
        .map_err(cannot_write)?;
    match if exists { draft.commit().map(drop) } else { draft.commit_new() } {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Err(Error::Exists(path.into())),
        outcome => outcome.map_err(cannot_write),
    }
}

impl DefaultName<'_> {
    fn stem(&self) -> String {
        let is_unsafe = |c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c);
        let parts: Vec<_> =
            self.alias.unwrap_or("").split(is_unsafe).filter(|part| !part.is_empty()).collect();
        let alias = if parts.is_empty() { "zot-copy".into() } else { parts.join("-") };
        let now = jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now());
        format!("{alias}-{}", now.strftime("%d-%b-%Y-%H-%M-%S"))
    }
}
