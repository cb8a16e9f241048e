//! Keeps notes out of git without touching the project's own `.gitignore`.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use shared_protocol::disk::{self, FileError};

pub(super) fn hide_folder(folder: &Path) -> Result<(), FileError> {
    let path = folder.join(".gitignore");
    if fs::metadata(&path).is_ok_and(|metadata| metadata.len() > 0) {
        return Ok(());
    }
    append(&path, "*\n")
}

/// Any line that names the file, a negation or a comment too, is the user's choice and stays.
pub(super) fn hide_file(folder: &Path, name: &str) -> Result<(), FileError> {
    let path = folder.join(".gitignore");
    let rules = disk::read_small_or_empty(&path)?;
    let rules = String::from_utf8_lossy(disk::without_bom(&rules));
    if rules.lines().any(|rule| rule.trim_start_matches(['#', ' ', '!', '/']).trim_end() == name) {
        return Ok(());
    }
    let lead = match rules.chars().last() {
        // Our own file hides itself, so that `git status` stays clean.
        None => "/.gitignore\n",
        Some('\n') => "",
        Some(_) => "\n",
    };
    append(
        &path,
        &format!(
            "{lead}# To share the notes through git, put a ! before the next line.\n/{name}\n"
        ),
    )
}

fn append(path: &Path, text: &str) -> Result<(), FileError> {
    let file = File::options().append(true).create(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|cause| FileError::new("write", path, cause))
}
