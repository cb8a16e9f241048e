//! Writes the rules that keep a notes file out of git.
//!
//! The rule stands in two places. No pull can replace the one in `.git/info/exclude`. The one in a
//! `.gitignore` beside the notes also holds in a repository that is made later, and for tools that
//! read only such files.

use std::path::{Path, PathBuf};

use extension_kit::disk::{self, FileError, Repository};

use super::folders::{self, DOT_ZOT, FILE_NAME};

/// It covers the notes file, its `.state` folder, and what editors make of it, such as vim's
/// `.scratchpad-notes.jsonl.swp` and Emacs's `#scratchpad-notes.jsonl#`.
pub const RULE: &str = "*scratchpad-notes.jsonl*";

pub fn exclude_file(repository: &Repository) -> PathBuf {
    repository.common_dir.join("info").join("exclude")
}

/// Adds the rule for `file` to the repository's `info/exclude`.
pub fn exclude(repository: &Repository, file: &Path) -> Result<(), FileError> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    // A link can lead to a file of another name. A star before that could hide unrelated files.
    let rule = if name == FILE_NAME { RULE.into() } else { format!("{name}*") };
    add_rule(&exclude_file(repository), &rule, "")
}

/// The `.gitignore` beside `file`.
pub fn beside(file: &Path) -> PathBuf {
    file.with_file_name(".gitignore")
}

/// Adds the rule beside `file`. The caller must know that git does not track that `.gitignore`.
pub fn add_beside(file: &Path) -> Result<(), FileError> {
    let rules = beside(file);
    // A link could lead to any file, and the folder behind a linked `.zot` is not ours to change.
    if rules.is_symlink() || !file.parent().is_some_and(|folder| folder.ends_with(DOT_ZOT)) {
        return Ok(());
    }
    // A `.gitignore` that we create hides itself, so that `git status` stays clean.
    add_rule(&rules, RULE, "/.gitignore\n")
}

/// As [`add_beside`], but leaves a `.gitignore` that exists, since git may track it.
pub fn create_beside(file: &Path) -> Result<(), FileError> {
    if beside(file).exists() { Ok(()) } else { add_beside(file) }
}

/// Whether the `.gitignore` beside `file` has the line `rule`.
pub fn stands_beside(file: &Path, rule: &str) -> bool {
    has_line(&disk::read_small(&beside(file)).unwrap_or_default(), rule)
}

fn has_line(rules: &[u8], rule: &str) -> bool {
    String::from_utf8_lossy(disk::without_bom(rules)).lines().any(|line| line == rule)
}

/// A file that is empty or missing gets `first_lines` before the rule.
fn add_rule(path: &Path, rule: &str, first_lines: &str) -> Result<(), FileError> {
    folders::create(path.parent().unwrap_or(path))?;
    let rules = disk::read_small_or_empty(path)?;
    if has_line(&rules, rule) {
        return Ok(());
    }
    let lead = match disk::without_bom(&rules).last() {
        None => first_lines,
        Some(b'\n') => "",
        Some(_) => "\n",
    };
    folders::append(path, format!("{lead}{rule}\n").as_bytes())
}
