//! The paths that belong to a folder's notes: the notes file, past any link that may be followed,
//! and the folder of its history.

use std::fs;
use std::path::{Path, PathBuf};

use extension_kit::disk::{self, Repository};

use super::folders::{self, DOT_ZOT, FILE_NAME};
use super::git::{self, Tracked};
use super::ignore_rules;
use crate::error::Error;

/// Why a link is not followed where git gives no answer.
pub const UNCHECKED: &str = "git cannot tell whether it came with the repository";

#[derive(Clone)]
pub struct Location {
    /// The folder's notes file. `place` decides whether the user's own notes are in it.
    pub file: PathBuf,
    /// The history lies in the git folder, where `git clean` cannot reach it. Outside a repository
    /// it lies in the [`Self::state_folder`].
    pub history_folder: PathBuf,
    /// The repository that holds `file`.
    pub repository: Option<Repository>,
}

impl Location {
    /// For the notes file of `folder`, which `repository` holds. A link is followed only if the user
    /// made it: one that came with a clone could lead to another project's notes.
    pub fn of_folder(folder: &Path, repository: Option<&Repository>) -> Result<Self, Error> {
        let link = notes_in(folder);
        let unfollowed = Self::within(link.clone(), repository);
        if !folders::is_behind_link(&link) {
            return Ok(unfollowed);
        }
        let refusal = |reason| Error::ForeignLink { link: link.clone(), reason };
        if let Some(repository) = repository {
            if git::tracked(repository, &link).ok_or_else(|| refusal(UNCHECKED))?
                != Tracked::Nothing
            {
                return Ok(unfollowed);
            }
            // The rule only keeps `git status` clean. A link that is committed shows no note.
            let _ = ignore_rules::exclude(repository, &link);
        }
        let target = Self::of_file(resolve(&link).map_err(refusal)?);
        // An unpacked archive can bring a link too, and git knows nothing of that. So the target
        // must plainly be a notes file, or else we would append to any file that the link names.
        let was_used = target.state_folder().is_dir() || target.history_folder.is_dir();
        if !target.file.ends_with(FILE_NAME) && !was_used {
            return Err(refusal("its target must be named scratchpad-notes.jsonl"));
        }
        Ok(target)
    }

    /// For the notes that all work trees of `repository` share.
    pub fn of_main(repository: &Repository) -> Result<Self, Error> {
        if repository.main == repository.work_tree {
            return Self::of_folder(&repository.main, Some(repository));
        }
        // The folder of a bare repository is in no work tree, so this may find no repository.
        Self::of_folder(&repository.main, Repository::around(&repository.main).as_ref())
    }

    /// For a path without links.
    pub fn of_file(file: PathBuf) -> Self {
        let repository = Repository::around(owner_of(&file));
        Self::within(file, repository.as_ref())
    }

    pub fn within(file: PathBuf, repository: Option<&Repository>) -> Self {
        let history_folder = match repository {
            None => state_folder_of(&file),
            Some(repository) if file == notes_in(&repository.main) => main_history(repository),
            Some(repository) => {
                let origin = folders::relative(&file, &repository.main);
                histories(repository).join(disk::short_hash(&[origin.as_bytes()]))
            }
        };
        Self { file, history_folder, repository: repository.cloned() }
    }

    /// For notes that are kept inside their history's folder, and have no file in a work tree.
    pub fn inside(history_folder: PathBuf) -> Self {
        Self { file: moved_notes_in(&history_folder), history_folder, repository: None }
    }

    /// The folder beside the notes file, which holds the writers' lock and their drafts.
    pub fn state_folder(&self) -> PathBuf {
        state_folder_of(&self.file)
    }

    /// Where the notes are once they have left the work tree.
    pub fn moved_file(&self) -> PathBuf {
        moved_notes_in(&self.history_folder)
    }

    pub fn is_used(&self) -> bool {
        folders::may_exist(&self.file) || self.history_folder.is_dir()
    }
}

fn state_folder_of(file: &Path) -> PathBuf {
    file.with_added_extension("state")
}

/// The folder that holds the history of each notes file of the repository.
pub fn histories(repository: &Repository) -> PathBuf {
    repository.common_dir.join("zot-scratchpad")
}

/// The history of the notes at the root of the main checkout.
pub fn main_history(repository: &Repository) -> PathBuf {
    histories(repository).join("main")
}

pub fn notes_in(folder: &Path) -> PathBuf {
    folder.join(DOT_ZOT).join(FILE_NAME)
}

pub fn moved_notes_in(history_folder: &Path) -> PathBuf {
    history_folder.join("notes.jsonl")
}

/// The folder whose notes `file` holds.
pub fn owner_of(file: &Path) -> &Path {
    let folder = file.parent().unwrap_or(file);
    folder.parent().filter(|_| folder.ends_with(DOT_ZOT)).unwrap_or(folder)
}

/// Where a link that the user made leads, or why it is not followed. It may lead through further
/// links, and each of those must be the user's too.
fn resolve(own_link: &Path) -> Result<PathBuf, &'static str> {
    const MAX_LINKS: usize = 40;
    let mut path = own_link.to_owned();
    for _ in 0..MAX_LINKS {
        // The link nearest to the root is the one that the system would follow first.
        let links = path.ancestors().filter_map(|part| Some((part, fs::read_link(part).ok()?)));
        let Some((link, target)) = links.last() else { return Ok(folders::real_path(&path)) };
        let folder = folders::real_path(link.parent().unwrap_or(link));
        if !own_link.starts_with(link)
            && let Some(repository) = Repository::around(&folder)
        {
            let real_link = folder.join(link.file_name().unwrap_or_default());
            if git::tracked(&repository, &real_link).ok_or(UNCHECKED)? != Tracked::Nothing {
                return Err("it leads to a link that git tracks");
            }
        }
        let below = path.components().skip(link.components().count());
        path = folder.join(target).components().chain(below).collect();
    }
    Err("it leads in a circle")
}
