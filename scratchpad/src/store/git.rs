//! The questions that scratchpad asks git. Where an answer can be `None`, that means that git is
//! missing or has failed.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use extension_kit::disk::{self, Repository};

use super::folders;

/// How much of what lies at a notes file's path came with the repository.
#[derive(Clone, Copy, PartialEq)]
pub enum Tracked {
    Nothing,
    File,
    /// Its `.state` folder, or its whole folder as a link or a submodule.
    Surroundings,
}

pub fn tracked(repository: &Repository, file: &Path) -> Option<Tracked> {
    // A clone can spell the names in other letters, which many file systems take for the same.
    let spelling = |path| folders::relative(path, &repository.work_tree).to_ascii_lowercase();
    let folder = spelling(file.parent()?);
    let file = spelling(file);
    let pathspec = format!(":(icase,literal){}", if folder.is_empty() { &file } else { &folder });
    let is_below = |rest: &str| rest.starts_with('/') || rest.starts_with(".state");
    let mut tracked = Tracked::Nothing;
    for path in ls_files(repository, &["--", &pathspec])? {
        let path = path.to_ascii_lowercase();
        if path == folder || path.strip_prefix(&file).is_some_and(is_below) {
            return Some(Tracked::Surroundings);
        } else if path == file {
            tracked = Tracked::File;
        }
    }
    Some(tracked)
}

/// The files below `folder` that git tracks.
pub fn tracked_in(repository: &Repository, folder: &Path) -> Option<HashSet<PathBuf>> {
    let pathspec = format!(":(literal){}", folders::relative(folder, &repository.work_tree));
    let paths = ls_files(repository, &["--", &pathspec])?;
    Some(paths.iter().map(|path| repository.work_tree.join(path)).collect())
}

/// Whether git says that it does not track `file`. Without an answer this is false, so that a file
/// which may be tracked is never changed.
pub fn is_untracked(repository: &Repository, file: &Path) -> bool {
    tracked_in(repository, file).is_some_and(|tracked| tracked.is_empty())
}

/// Whether an ignore rule matches any of the `files`, be it tracked or not.
pub fn ignores_any(repository: &Repository, files: &[PathBuf]) -> Option<bool> {
    // The `./` keeps git from reading a name that starts with a colon as a pathspec's magic.
    let spelling = |file: &PathBuf| format!("./{}", folders::relative(file, &repository.work_tree));
    let paths: Vec<_> = files.iter().map(spelling).collect();
    let mut args = vec!["check-ignore", "--no-index", "--"];
    args.extend(paths.iter().map(String::as_str));
    match repository.git(&args)?.status.code()? {
        0 => Some(true),
        1 => Some(false),
        _ => None,
    }
}

/// Whether the ignore file `rules`, all by itself, covers a file at the relative `path`.
pub fn rules_cover(repository: &Repository, rules: &Path, path: &Path) -> Option<bool> {
    // git lists only files that exist, and ours may not exist yet. So git is shown a temporary work
    // tree with an empty file at that path.
    let work_tree = tempfile::tempdir().ok()?;
    let file = work_tree.path().join(path);
    fs::create_dir_all(file.parent()?).and_then(|()| fs::write(&file, "")).ok()?;
    let stand_in = Repository { work_tree: work_tree.path().into(), ..repository.clone() };
    let exclude_from = format!("--exclude-from={}", rules.to_str()?);
    Some(!ls_files(&stand_in, &["--others", "--ignored", &exclude_from])?.is_empty())
}

/// The files in the work tree whose path ends with `suffix`, whether tracked or ignored. git reads
/// every folder for this.
pub fn find(repository: &Repository, suffix: &str) -> Option<Vec<PathBuf>> {
    let pathspec = format!(":(glob)**/{suffix}");
    let paths = ls_files(repository, &["--cached", "--others", "--", &pathspec])?;
    Some(paths.iter().map(|path| repository.work_tree.join(path)).collect())
}

/// The content of `file` in a commit, such as `HEAD`. It is empty where git finds none.
pub fn content_in(repository: &Repository, commit: &str, file: &Path) -> Vec<u8> {
    let object = format!("{commit}:{}", folders::relative(file, &repository.work_tree));
    repository.git(&["cat-file", "blob", &object]).map(|output| output.stdout).unwrap_or_default()
}

/// The newest commits that changed anything at `path`, also those that only a reflog still names.
/// git may read the whole history for this.
pub fn commits_of(repository: &Repository, path: &Path) -> Option<Vec<String>> {
    const UNDER_REFS: &[&str] = &["--exclude=refs/stash", "--all", "FETCH_HEAD"];
    // `git stash -a` puts the user's own notes into a commit without parents, which must not count.
    // `HEAD` is there because git fails if it is given nothing, and there may be no reflog.
    const IN_REFLOGS: &[&str] = &["--reflog", "--min-parents=1", "HEAD"];
    let pathspec = format!(":(literal){}", folders::relative(path, &repository.work_tree));
    let mut commits = Vec::new();
    for starts in [UNDER_REFS, IN_REFLOGS] {
        let command = ["rev-list", "--ignore-missing", "--max-count=100"];
        let output = repository.git(&[&command, starts, &["--", &pathspec]].concat())?;
        if !output.status.success() {
            return None;
        }
        commits.extend(String::from_utf8_lossy(&output.stdout).lines().map(String::from));
    }
    commits.sort();
    commits.dedup();
    Some(commits)
}

/// Whether git may track `file`, for when git itself cannot be asked. The index holds each path as
/// plain text, except in its version 4, where we cannot tell and so say yes.
pub fn index_may_name(repository: &Repository, file: &Path) -> bool {
    let path = folders::relative(file, &repository.work_tree);
    let Ok(index) = disk::read_or_empty(&repository.git_dir.join("index")) else { return true };
    index.starts_with(b"DIRC\0\0\0\x04") || memchr::memmem::find(&index, path.as_bytes()).is_some()
}

fn ls_files(repository: &Repository, args: &[&str]) -> Option<Vec<String>> {
    let output = repository.git(&[&["ls-files", "-z"], args].concat())?;
    let paths = String::from_utf8_lossy(&output.stdout);
    output.status.success().then(|| paths.split_terminator('\0').map(String::from).collect())
}

/// The current work tree and the linked ones. One that belongs to another repository is left out,
/// as when this repository is a copy and still names the original's worktrees.
pub fn work_trees(repository: &Repository) -> Vec<Repository> {
    let mut work_trees = vec![repository.clone()];
    let roots = repository.linked_work_trees().chain([repository.main.clone()]);
    for root in roots.filter(|root| *root != repository.work_tree) {
        let found = Repository::around(&root);
        work_trees.extend(found.filter(|found| found.common_dir == repository.common_dir));
    }
    work_trees
}

/// Whether `git worktree add` made this work tree.
pub fn is_linked(repository: &Repository) -> bool {
    repository.git_dir != repository.common_dir
}
