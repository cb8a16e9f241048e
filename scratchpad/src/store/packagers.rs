//! Tells whether a packaging tool would ship a notes file although git ignores it.
//!
//! Neither hatchling nor npm reads `.git/info/exclude`. hatchling reads one `.gitignore`, that of
//! the package's root. npm also reads the one beside the notes, but if git tracks that one, we may
//! not add our rule to it.

use std::path::{Path, PathBuf};

use extension_kit::disk::{self, Repository};

use super::place::Exposure;
use super::{git, ignore_rules};

/// The names of the files that decide the answer, in any folder above the notes.
pub const DECIDING_FILES: [&str; 4] =
    [".gitignore", ".npmignore", "package.json", "pyproject.toml"];

/// The tool that would ship `file`, if any.
pub fn that_ships(repository: &Repository, file: &Path) -> Option<Exposure> {
    for package in folders_above(repository, file) {
        if is_built_by_hatchling(package) && hatchling_ships(repository, package, file) {
            return Some(Exposure::Hatchling);
        }
        if package.join("package.json").is_file() && npm_ships(repository, package, file) {
            return Some(Exposure::Npm);
        }
    }
    None
}

/// The folders from that of `path` up to the root of the work tree.
pub fn folders_above<'a>(
    repository: &'a Repository,
    path: &'a Path,
) -> impl Iterator<Item = &'a Path> {
    path.ancestors().skip(1).take_while(|folder| folder.starts_with(&repository.work_tree))
}

fn is_built_by_hatchling(package: &Path) -> bool {
    let project = disk::read_small(&package.join("pyproject.toml")).unwrap_or_default();
    String::from_utf8_lossy(&project).lines().any(|line| {
        let setting = line.split('#').next().unwrap_or(line);
        setting.contains("build-backend") && setting.contains("hatchling")
    })
}

/// hatchling takes the nearest `.gitignore` at or above the package, as if it lay in the package.
fn hatchling_ships(repository: &Repository, package: &Path, file: &Path) -> bool {
    let manifest = package.join("pyproject.toml");
    let rules = first_file(folders_above(repository, &manifest).map(|it| it.join(".gitignore")));
    !rules.is_some_and(|rules| covers(repository, &rules, package, file))
}

/// In each folder on the way down to the notes, npm reads `.npmignore`, or else `.gitignore`.
fn npm_ships(repository: &Repository, package: &Path, file: &Path) -> bool {
    let beside = ignore_rules::beside(file);
    // A `.gitignore` that is missing or untracked gets our rule before any note is written.
    let has_our_rule = || {
        !beside.exists()
            || ignore_rules::stands_beside(file, ignore_rules::RULE)
            || git::is_untracked(repository, &beside)
    };
    if !file.with_file_name(".npmignore").is_file() && has_our_rule() {
        return false;
    }
    for folder in folders_above(repository, file).take_while(|it| it.starts_with(package)) {
        let rules = first_file([folder.join(".npmignore"), folder.join(".gitignore")]);
        if rules.is_some_and(|rules| covers(repository, &rules, folder, file)) {
            return false;
        }
    }
    true
}

fn first_file(paths: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    paths.into_iter().find(|path| path.is_file())
}

/// Whether `rules`, with its patterns counted from the folder `base`, covers `file`. If git cannot
/// say, the notes are taken to be exposed, since a needless move costs less than a leak.
fn covers(repository: &Repository, rules: &Path, base: &Path, file: &Path) -> bool {
    file.strip_prefix(base)
        .is_ok_and(|path| git::rules_cover(repository, rules, path) == Some(true))
}
