//! `where`, `recover` and `purge`, which reach every history of the repository.

use std::path::{Path, PathBuf};

use extension_kit::disk::{self, Repository};

use super::folders::{self, DOT_ZOT, FILE_NAME};
use super::git::{self, Tracked};
use super::import::orphans::{self, Census};
use super::import::work_trees;
use super::location::{self, Location};
use super::notice::Notice;
use super::opening::{self, IfUnused};
use super::own::{Erased, History, Store};
use super::project::{self, Project};
use crate::error::Error;
use crate::notes::{Changed, Notebook};

/// The path of the notes file, with a notice of what can be recovered.
pub fn locate(project: &mut Project) -> PathBuf {
    // Whoever asks may want to edit the file, so a missing one is written again. No failure stops
    // this verb, since the path is of most use when something is wrong with the file.
    if !project.own.file().exists() {
        let _ = project.own.begin_change();
    }
    let mut lost = project.own.history().lost().unwrap_or_default().notes.len();
    for orphan in census(project).orphans {
        lost += orphan.all_notes().unwrap_or_default().notes.len();
    }
    if lost > 0 {
        project.notices.push(Notice::Lost(lost));
    }
    project.own.file().into()
}

/// Brings back lost notes, and those whose folder or worktree is gone.
pub fn recover(project: &mut Project) -> Result<Changed, Error> {
    let orphans = census(project).orphans;
    let own = &mut project.own;
    record_all_losses(own, &orphans, &project.home)?;
    let changed = own.bring_in(own.history().lost()?)?.ok_or(Error::NothingToRecover)?;
    own.history().mark_losses_told();
    if own.is_safe() {
        // If this fails, the next command sees that the notes are back, and forgets them then.
        let _ = own.history().forget_losses();
    }
    Ok(changed)
}

/// Erases all removed text in the repository. It erases nothing while there is a loss that the user
/// has not been told of, since they may want those notes back.
pub fn purge(project: &mut Project) -> Result<Erased, Error> {
    if let Some(failure) = project.join_failure.take() {
        return Err(failure);
    }
    let Census { locations, orphans } = census(project);
    record_all_losses(&mut project.own, &orphans, &project.home)?;
    record_leftovers(&project.own)?;
    let mut has_untold_loss = project.own.history().untold_losses() > 0;
    let mut others = open_others(project, locations)?;
    for other in &mut others {
        record_all_losses(other, &[], &project.home)?;
        record_leftovers(other)?;
        let untold = other.history().untold_losses();
        if untold > 0 {
            other.history().mark_losses_told();
            let folder = location::owner_of(&other.location().file).into();
            project.notices.push(Notice::LostIn(folder, untold));
            has_untold_loss = true;
        }
    }
    if has_untold_loss {
        return Err(Error::UntoldLoss);
    }
    let mut erased = Erased::default();
    for store in others.iter_mut().chain([&mut project.own]) {
        if let Some(file) = leftover_file(store) {
            folders::remove_file(file)?;
        }
        erased += store.purge()?;
    }
    for orphan in orphans {
        erased.steps += orphan.steps().list()?.len();
        orphan.erase()?;
    }
    Ok(erased)
}

fn census(project: &Project) -> Census {
    let Some(repository) = &project.repository else { return Census::default() };
    let mut census = orphans::census(repository, &project.home);
    census.orphans.retain(|orphan| orphan != project.own.history());
    census
}

/// Afterwards the losses of `store` are all that `recover` would bring back there.
fn record_all_losses(store: &mut Store, orphans: &[History], home: &Path) -> Result<(), Error> {
    store.require_history()?;
    if !store.is_locked() && orphans::are_any(store, orphans, home) {
        *store = opening::open(store.location().clone(), home, IfUnused::Create);
    }
    orphans::record_as_lost(store, orphans, home)
}

/// Opens every notes file of the repository but the project's own. `known` are those with a history.
fn open_others(project: &Project, mut known: Vec<Location>) -> Result<Vec<Store>, Error> {
    let mut others: Vec<Store> = Vec::new();
    let Some(repository) = &project.repository else { return Ok(others) };
    // A history that this process has locked already must not be opened again.
    let is_open = |location: &Location, others: &[Store]| {
        let mut open = others.iter().chain([&project.own]);
        open.any(|store| store.location().history_folder == location.history_folder)
    };
    // The main notes come first, so that a worktree's notes join them before the steps are erased
    // which show what was removed. With `--separate-git-dir`, the worktrees have other main notes
    // than the main checkout has.
    let work_trees = git::work_trees(repository);
    for work_tree in &work_trees {
        if Location::of_main(work_tree).is_ok_and(|main| !is_open(&main, &others)) {
            let (main, joined) =
                project::open_main(work_tree, &project.home, IfUnused::LeaveAlone)?;
            if let Some(failure) = joined.failure {
                return Err(failure);
            }
            others.push(main);
        }
    }
    known.extend(work_trees.iter().flat_map(notes_files_in));
    // That is where a `--separate-git-dir` keeps the notes of its worktrees, even of removed ones.
    known.push(Location::of_file(location::notes_in(&repository.common_dir)));
    for location in known {
        // A worktree's copy has joined the main notes by now. A file that is still there is the team's.
        let is_copy_place =
            work_trees.iter().any(|it| work_trees::is_copy_place(it, &location.file));
        if !is_copy_place && !is_open(&location, &others) {
            others.push(opening::open(location, &project.home, IfUnused::LeaveAlone));
        }
    }
    Ok(others)
}

/// git also finds the notes files that have no history here yet, such as one in a folder that was
/// moved into the repository.
fn notes_files_in(work_tree: &Repository) -> Vec<Location> {
    let mut files = git::find(work_tree, &format!("{DOT_ZOT}/{FILE_NAME}")).unwrap_or_default();
    files.retain(|file| !folders::is_behind_link(file));
    files.into_iter().map(Location::of_file).collect()
}

/// The folder's notes file, if the notes have left it and git does not track it any more either.
/// It can hold text that the user has removed since, so `purge` deletes it.
fn leftover_file(store: &Store) -> Option<&Path> {
    let Location { file, repository, .. } = store.location();
    let is_left = store.has_moved() && file.exists() && !folders::is_behind_link(file);
    (is_left && git::tracked(repository.as_ref()?, file)? == Tracked::Nothing).then_some(file)
}

/// What only the [`leftover_file`] holds counts as lost, so that the user is told before it goes.
fn record_leftovers(store: &Store) -> Result<(), Error> {
    let Some(file) = leftover_file(store) else { return Ok(()) };
    let mut leftovers = Notebook::parse(&disk::read_or_empty(file)?, 0);
    // They may be a teammate's, whose pins `recover` must not put into the system prompt.
    for note in &mut leftovers.notes {
        note.set_pinned(false);
    }
    Ok(store.history().record_losses(leftovers, store.notebook()?)?)
}
