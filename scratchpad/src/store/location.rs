//! Where a notes file and its history lie.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use extension_kit::disk::{self, Repository};

use super::folders;
use super::git::{self, Tracked};
use super::history::History;
use crate::error::Error;

pub const DOT_ZOT: &str = ".zot";
pub const FILE_NAME: &str = "scratchpad-notes.jsonl";
const CUT_OFF: &str = "scratchpad-cut-off-";
pub const UNCHECKED: &str = "git cannot tell whether it came with the repository";

#[derive(Clone)]
pub struct Location {
    /// The notes file in the work tree, past any link that may be followed.
    pub file: PathBuf,
    pub history: History,
    /// The repository that holds `file`.
    pub repository: Option<Repository>,
}

impl Location {
    /// For the notes file of `folder`, which `repository` holds.
    pub fn of_folder(folder: &Path, repository: Option<&Repository>) -> Result<Self, Error> {
        let link = notes_in(folder);
        let unfollowed = Self::within(link.clone(), repository);
        if !is_behind_link(&link) {
            return Ok(unfollowed);
        }
        let refuse = |reason| Err(Error::ForeignLink { link: link.clone(), reason });
        if let Some(repository) = repository {
            match git::tracked(repository, &link) {
                None => return refuse(UNCHECKED),
                // The link is safe without the rule, and the notes are not behind it.
                Some(Tracked::Nothing) => drop(git::exclude(repository, &link)),
                Some(_) => return Ok(unfollowed),
            }
        }
        let target = match resolve(&link) {
            Ok(target) => Self::of_file(target),
            Err(reason) => return refuse(reason),
        };
        // An unpacked archive can bring a link too, and git knows nothing of that.
        let was_used = target.state_folder().is_dir() || target.history.folder.is_dir();
        if !target.file.ends_with(FILE_NAME) && !was_used {
            return refuse("its target must be named scratchpad-notes.jsonl");
        }
        Ok(target)
    }

    /// For a path without links.
    pub fn of_file(file: PathBuf) -> Self {
        let repository = Repository::around(owner_of(&file));
        Self::within(file, repository.as_ref())
    }

    pub fn within(file: PathBuf, repository: Option<&Repository>) -> Self {
        let folder = match repository {
            None => file.with_added_extension("state"),
            Some(repository) if file == notes_in(&repository.main) => {
                histories(repository).join("main")
            }
            Some(repository) => {
                let origin = folders::relative(&file, &repository.main);
                histories(repository).join(disk::short_hash(&[origin.as_bytes()]))
            }
        };
        Self { file, history: History { folder }, repository: repository.cloned() }
    }

    /// For notes that have no file in a work tree.
    pub fn inside(history: History) -> Self {
        Self { file: history.notes_file(), history, repository: None }
    }

    /// Holds the writers' lock and their drafts, and outside a repository the history too.
    pub fn state_folder(&self) -> PathBuf {
        self.file.with_added_extension("state")
    }

    pub fn is_used(&self) -> bool {
        folders::may_exist(&self.file) || self.history.folder.is_dir()
    }
}

/// The folder that holds the history of each notes file of the repository.
pub fn histories(repository: &Repository) -> PathBuf {
    repository.common_dir.join("zot-scratchpad")
}

/// A name that no commit can know, since it comes from when git made the `.git` file of a cut-off
/// work tree. git cannot say there what it tracks, so this marks what scratchpad has made itself.
pub fn cut_off_name(work_tree: &Path) -> String {
    let made = work_tree.join(".git").metadata().and_then(|file| file.modified());
    let time = made.ok().and_then(|made| made.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    format!("{CUT_OFF}{}", time.as_secs())
}

/// The folders of a work tree in which notes may wait, whoever made them.
pub fn cut_off_histories(work_tree: &Path) -> impl Iterator<Item = History> {
    let is_one = |folder: &PathBuf| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(CUT_OFF) && folder.is_dir() && !is_behind_link(folder)
    };
    disk::children(work_tree.join(DOT_ZOT)).filter(is_one).map(|folder| History { folder })
}

pub fn notes_in(folder: &Path) -> PathBuf {
    folder.join(DOT_ZOT).join(FILE_NAME)
}

/// The folder whose notes `file` holds.
pub fn owner_of(file: &Path) -> &Path {
    let folder = file.parent().unwrap_or(file);
    folder.parent().filter(|_| folder.ends_with(DOT_ZOT)).unwrap_or(folder)
}

/// Whether `path` or its folder is a link.
pub fn is_behind_link(path: &Path) -> bool {
    path.is_symlink() || path.parent().is_some_and(Path::is_symlink)
}

/// Where a link that the user made leads, or why it is not followed: the links behind it must be
/// theirs too.
fn resolve(own_link: &Path) -> Result<PathBuf, &'static str> {
    const MAX_LINKS: usize = 40;
    let mut path = own_link.to_owned();
    for _ in 0..MAX_LINKS {
        let links = path.ancestors().filter_map(|it| Some((it, fs::read_link(it).ok()?)));
        let Some((link, target)) = links.last() else { return Ok(real_path(&path)) };
        let folder = real_path(link.parent().unwrap_or(link));
        if !own_link.starts_with(link)
            && let Some(repository) = Repository::around(&folder)
            && git::tracked(&repository, &folder.join(link.file_name().unwrap_or_default()))
                .ok_or(UNCHECKED)?
                != Tracked::Nothing
        {
            return Err("it leads to a link that git tracks");
        }
        let below = path.components().skip(link.components().count());
        path = folder.join(target).components().chain(below).collect();
    }
    Err("it leads in a circle")
}

/// `path` with all links resolved, even if its end does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let path = disk::follow_links(path);
    let real = path.ancestors().find_map(|above| {
        let below = path.strip_prefix(above).ok()?;
        Some(dunce::canonicalize(above).ok()?.components().chain(below.components()).collect())
    });
    real.unwrap_or(path)
}
