//! Saves asking git the same question again. Starting git takes longer than the rest of a command.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use extension_kit::disk::Repository;

use super::{ignore_rules, packagers};

/// A hash of the sizes and times of all files that decide whether git or a packaging tool would
/// take `file`. While it stays the same, so do git's answers.
pub fn of(repository: &Repository, file: &Path) -> String {
    let mut paths = vec![repository.git_dir.join("index"), ignore_rules::exclude_file(repository)];
    for folder in packagers::folders_above(repository, file) {
        paths.extend(packagers::DECIDING_FILES.map(|name| folder.join(name)));
    }
    hash(&paths)
}

/// A hash that changes when `file` does, and when git starts or stops tracking it.
pub fn of_file_and_index(repository: &Repository, file: &Path) -> String {
    hash(&[file.into(), repository.git_dir.join("index")])
}

fn hash(paths: &[PathBuf]) -> String {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        path.metadata().ok().map(|file| (file.len(), file.modified().ok())).hash(&mut hasher);
    }
    format!("{:016x}", hasher.finish())
}
