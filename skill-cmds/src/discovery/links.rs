//! Which symbolic links may be followed.
//!
//! A link that git tracks may have come with a clone. If `.claude/commands/commit.md` could lead to
//! `~/notes/passwords.md`, then `/commit` would send that file to the model. So a tracked link must
//! stay within its repository. Any other link was made by the user, and may lead anywhere.
//!
//! An installed plugin is a stranger's files too, and its copy has no git to ask. So every link in
//! it must stay within the plugin.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use extension_kit::disk::Repository;

use super::file::Location;
use crate::alias::folded;
use crate::places::Places;
use crate::skill::{Package, Root, Source, Unloadable};

pub(super) struct Links {
    /// The folder that zot is in. Links in this path are not checked, since the user chose it.
    pub start: PathBuf,
    project: Option<Repository>,
    /// The user's own folders, such as `~/.claude`. A repository that holds one of them is the
    /// user's dotfiles, so its tracked links are the user's too.
    personal_folders: Vec<PathBuf>,
    /// For each work tree seen so far, the [`identity`] of every link that may have come with a
    /// clone, or `None` if git failed. This keeps us from running git once for each link.
    cloned: Mutex<HashMap<PathBuf, Option<HashSet<String>>>>,
}

impl Links {
    pub fn new(places: &Places, project: Option<Repository>, roots: &[Root]) -> Self {
        let global = roots.iter().filter(|root| matches!(root.source, Source::Global));
        let mut personal_folders: Vec<_> = global.map(|root| root.path.clone()).collect();
        personal_folders.extend(places.claude().into_iter().chain([places.state.clone()]));
        let start = places.project.clone().unwrap_or_default();
        Self { start, project, personal_folders, cloned: Mutex::default() }
    }

    /// Checks that `location`, which was reached from the folder `start`, may be read. `package` is
    /// the one that it belongs to, if any.
    pub fn check(
        &self,
        start: &Path,
        location: &Location,
        package: Option<&Package>,
    ) -> Result<(), Unloadable> {
        let real = dunce::simplified(&location.real);
        if real == location.path {
            return Ok(());
        }
        if let Some(bounds) = package.and_then(|package| package.link_bounds.as_ref())
            && !bounds.iter().flat_map(fs::canonicalize).any(|it| location.real.starts_with(it))
        {
            return Err(Unloadable::PluginLink(real.into()));
        }
        if self.is_in_project(real) {
            return Ok(());
        }
        self.check_way(start, &location.path)
    }

    /// Checks each link on the way from `start` to `path`, and the links behind those.
    fn check_way(&self, start: &Path, path: &Path) -> Result<(), Unloadable> {
        for link in path.ancestors().take_while(|step| !start.starts_with(step)) {
            let Ok(target) = fs::read_link(link) else { continue };
            let Some(folder) = link.parent() else { continue };
            if let Some(repository) = Repository::around(folder)
                && let Ok(real) = dunce::canonicalize(link)
                && !holds(&repository, &real)
                && self.is_cloned(link, &repository)?
            {
                return Err(Unloadable::ClonedLink(real));
            }
            // The target may be a link too. Rebuilding its path drops any slash at the end, with
            // which `read_link` would look at the folder behind that link and find no link.
            self.check_way(folder, &PathBuf::from_iter(&folder.join(target)))?;
        }
        Ok(())
    }

    fn is_in_project(&self, real: &Path) -> bool {
        self.project.as_ref().is_some_and(|project| holds(project, real))
    }

    fn is_cloned(&self, link: &Path, repository: &Repository) -> Result<bool, Unloadable> {
        let work_tree = &repository.work_tree;
        let mut cloned = self.cloned.lock().unwrap_or_else(PoisonError::into_inner);
        let links = cloned.entry(work_tree.clone()).or_insert_with(|| {
            if self.is_dotfiles(work_tree) {
                Some(HashSet::new())
            } else {
                tracked_links(repository)
            }
        });
        Ok(links.as_ref().ok_or(Unloadable::UncheckedLink)?.contains(&identity(link)))
    }

    /// Whether `work_tree` holds one of the user's own folders. The project never counts as
    /// dotfiles: a user who links `~/.claude/commands` into a clone has not vouched for that
    /// clone's links.
    fn is_dotfiles(&self, work_tree: &Path) -> bool {
        // A folder need not exist, and the link into the dotfiles may be any folder above it.
        let folders = self.personal_folders.iter().flat_map(|folder| folder.ancestors());
        folders.flat_map(dunce::canonicalize).any(|real| real.starts_with(work_tree))
            && !self.is_in_project(work_tree)
    }
}

fn holds(repository: &Repository, real: &Path) -> bool {
    real.starts_with(&repository.work_tree) || real.starts_with(&repository.main)
}

fn tracked_links(repository: &Repository) -> Option<HashSet<String>> {
    let output = repository.git(&["ls-files", "--stage", "-z"]).filter(|it| it.status.success())?;
    let listing = String::from_utf8_lossy(&output.stdout);
    // Each record is `MODE HASH STAGE\tPATH`, and 120000 is the mode of a link.
    let links =
        listing.split('\0').filter_map(|record| record.strip_prefix("120000")?.split_once('\t'));
    Some(links.map(|(_, path)| identity(&repository.work_tree.join(path))).collect())
}

/// A key that is the same for every spelling of a link's path, also on a disk that ignores case.
fn identity(link: &Path) -> String {
    let folder = link.with_file_name("").canonicalize().unwrap_or_default();
    folded(&folder.join(link.file_name().unwrap_or_default()).to_string_lossy())
}
