//! The git repository around a folder, which is found without starting git, and asking git about
//! it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::{children, read_small, without_bom};

/// Where a repository's parts lie. All paths are real ones, with links resolved, as git itself sees
/// them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    /// Where the search began.
    pub start: PathBuf,
    /// The root of the work tree that holds `start`. A submodule is a repository of its own.
    pub work_tree: PathBuf,
    /// The main checkout, or the git folder if the repository is bare. It is the same from every
    /// linked worktree.
    pub main: PathBuf,
    /// The git folder of this work tree, which holds its index.
    pub git_dir: PathBuf,
    /// The git folder that all work trees share.
    pub common_dir: PathBuf,
}

impl Repository {
    /// Finds the repository that holds `folder`. One whose root is the home folder does not count:
    /// it holds dotfiles, and is not the project of every folder below it.
    pub fn around(folder: &Path) -> Option<Self> {
        let start = dunce::canonicalize(folder).ok()?;
        let (work_tree, git_dir) = nearest_work_tree(&start)?;
        let git_dir = dunce::canonicalize(git_dir).ok()?;
        let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        if home.as_ref() == Some(&work_tree) || !is_trusted(&work_tree, &start) {
            return None;
        }
        // Only a linked worktree's git folder has the file `commondir`. Any other is the common
        // one.
        let to_common = read_text(&git_dir.join("commondir")).unwrap_or_default();
        let common_dir = dunce::canonicalize(git_dir.join(to_common.trim())).ok()?;
        let main = main_folder(&work_tree, &git_dir, &common_dir).unwrap_or(work_tree.clone());
        Some(Self { start, work_tree, main, git_dir, common_dir })
    }

    /// The root of the work tree around `folder`, if the git folder that it names is gone. That
    /// is so in a linked worktree whose main checkout has moved, until `git worktree repair`.
    pub fn cut_off_work_tree(folder: &Path) -> Option<PathBuf> {
        let start = dunce::canonicalize(folder).ok()?;
        let (work_tree, git_dir) = nearest_work_tree(&start)?;
        (!git_dir.exists() && is_trusted(&work_tree, &start)).then_some(work_tree)
    }

    /// The roots of the linked worktrees, where git last knew them to be.
    pub fn linked_work_trees(&self) -> impl Iterator<Item = PathBuf> {
        children(self.common_dir.join("worktrees")).filter_map(|entry| {
            let dot_git = entry.join(read_text(&entry.join("gitdir"))?.trim());
            dunce::canonicalize(dot_git.parent()?).ok()
        })
    }

    /// Runs git with `args`, which must be a command that only reads. `None` if git cannot start.
    ///
    /// A repository's config can name programs for git to run, and may come from a stranger. A
    /// command that only reads runs two kinds: a file system monitor and, in a partial clone, a
    /// transport that fetches missing objects. Both are switched off here.
    pub fn git(&self, args: &[&str]) -> Option<Output> {
        let mut git = Command::new("git");
        // If we were started by a git hook or alias, variables such as `GIT_INDEX_FILE` would point
        // git at another repository or index.
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"GIT_") {
                git.env_remove(name);
            }
        }
        git.env("GIT_ALLOW_PROTOCOL", "").env("GIT_NO_LAZY_FETCH", "1");
        git.arg("-C").arg(&self.work_tree).arg("--git-dir").arg(&self.git_dir);
        git.args(["--work-tree", ".", "-c", "core.fsmonitor="]).args(args);
        git.stdin(Stdio::null()).stderr(Stdio::null()).output().ok()
    }

    /// The folders from `start` up to the root of its work tree, nearest first.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.start.ancestors().take_while(|folder| folder.starts_with(&self.work_tree))
    }
}

/// The root of the nearest work tree, and its git folder.
fn nearest_work_tree(start: &Path) -> Option<(PathBuf, PathBuf)> {
    start.ancestors().find_map(|root| {
        let dot_git = root.join(".git");
        let git_dir = if dot_git.metadata().ok()?.is_dir() {
            dot_git.join("HEAD").exists().then_some(dot_git)?
        } else {
            // In a linked worktree or a submodule, `.git` is a file that names the real folder.
            root.join(read_text(&dot_git)?.strip_prefix("gitdir:")?.trim())
        };
        Some((root.to_owned(), git_dir))
    })
}

/// Finds [`Repository::main`]. `None` where the work tree is the main checkout itself.
fn main_folder(work_tree: &Path, git_dir: &Path, common: &Path) -> Option<PathBuf> {
    if work_tree.join(".git").is_dir() {
        return None;
    }
    let config = read_text(&common.join("config")).unwrap_or_default();
    let setting = |name: &str| {
        let mut settings = config.lines().filter_map(|line| line.split_once('='));
        settings
            .find(|(key, _)| key.trim() == name)
            .map(|(_, value)| value.trim().trim_matches('"'))
    };
    if common.ends_with(".git") {
        // This is a linked worktree of an ordinary checkout.
        common.parent().map(Path::to_owned)
    } else if let Some(checkout) = setting("worktree") {
        // A submodule's git folder lies in its parent's, and points back at the checkout.
        dunce::canonicalize(common.join(checkout)).ok()
    } else {
        // No checkout is known, so a linked worktree or a bare repository has only the git folder.
        // What remains is a main checkout that was made with `--separate-git-dir`.
        let is_linked = git_dir != common;
        (is_linked || setting("bare") == Some("true")).then(|| common.into())
    }
}

fn read_text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(without_bom(&read_small(path).ok()?)).into_owned())
}

/// Whether the repository belongs to this user, or to the owner of `start`. Anyone can make a
/// `/tmp/.git`, which must not become the repository of all that lies below it. git has a like
/// rule.
#[cfg(unix)]
fn is_trusted(work_tree: &Path, start: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let owner = |path: &Path| path.symlink_metadata().ok().map(|metadata| metadata.uid());
    let maker = owner(&work_tree.join(".git"));
    maker == Some(rustix::process::geteuid().as_raw()) || maker == owner(start)
}

#[cfg(not(unix))]
fn is_trusted(_work_tree: &Path, _start: &Path) -> bool {
    true
}
