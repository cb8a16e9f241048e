//! Which links may be followed. One that git tracks may have come with a clone, so it must not lead
//! out of its repository, where it could reach any private file of the user's.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use extension_kit::disk::Repository;

use super::file::Location;
use crate::alias::folded;
use crate::places::Places;
use crate::skill::{Root, Source, Unloadable};

pub(super) struct Links {
    /// The folder that zot is in. The links on the way there were the user's choice.
    pub start: PathBuf,
    project: Option<Repository>,
    /// The user's own folders. A repository that holds one is their dotfiles, and so their word.
    own: Vec<PathBuf>,
    /// The [`identity`] of each link that may have been cloned, by work tree. `None` if git failed.
    cloned: Mutex<HashMap<PathBuf, Option<HashSet<String>>>>,
}

impl Links {
    pub fn new(places: &Places, project: Option<Repository>, roots: &[Root]) -> Self {
        let global = roots.iter().filter(|root| matches!(root.source, Source::Global));
        let mut own: Vec<_> = global.map(|root| root.path.clone()).collect();
        own.extend(places.claude().into_iter().chain([places.state.clone()]));
        let start = places.project.clone().unwrap_or_default();
        Self { start, project, own, cloned: Mutex::default() }
    }

    /// Whether `entry`, which was reached from the folder `start`, may be read.
    pub fn check(&self, start: &Path, entry: &Location) -> Result<(), Unloadable> {
        let real = dunce::simplified(&entry.real);
        if real == entry.path || self.is_in_project(real) {
            return Ok(());
        }
        self.check_way(start, &entry.path)
    }

    /// Checks each link on the way from `start` to `path`, and the links behind those.
    fn check_way(&self, start: &Path, path: &Path) -> Result<(), Unloadable> {
        for link in path.ancestors().take_while(|step| !start.starts_with(step)) {
            let (Ok(target), Some(folder)) = (fs::read_link(link), link.parent()) else { continue };
            if let Some(repository) = Repository::around(folder)
                && let Ok(real) = dunce::canonicalize(link)
                && !holds(&repository, &real)
                && self.is_cloned(link, &repository)?
            {
                return Err(Unloadable::ClonedLink(real));
            }
            // With a slash at its end, a link would pass for the folder behind it.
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
            let own = self.own.iter().flat_map(|own| own.ancestors());
            let is_own = own.flat_map(dunce::canonicalize).any(|own| own.starts_with(work_tree));
            if is_own && !self.is_in_project(work_tree) {
                return Some(HashSet::new());
            }
            tracked_links(repository)
        });
        Ok(links.as_ref().ok_or(Unloadable::UncheckedLink)?.contains(&identity(link)))
    }
}

fn holds(repository: &Repository, real: &Path) -> bool {
    real.starts_with(&repository.work_tree) || real.starts_with(&repository.main)
}

fn tracked_links(repository: &Repository) -> Option<HashSet<String>> {
    let output = repository.git(&["ls-files", "--stage", "-z"]).filter(|it| it.status.success())?;
    let entries = String::from_utf8_lossy(&output.stdout);
    // Each entry is `MODE HASH STAGE\tPATH`, and 120000 is the mode of a link.
    let links =
        entries.split('\0').filter_map(|entry| entry.strip_prefix("120000")?.split_once('\t'));
    Some(links.map(|(_, path)| identity(&repository.work_tree.join(path))).collect())
}

/// The same for every spelling of a link's path, also on a disk that ignores letter case.
fn identity(link: &Path) -> String {
    let folder = link.with_file_name("").canonicalize().unwrap_or_default();
    folded(&folder.join(link.file_name().unwrap_or_default()).to_string_lossy())
}
