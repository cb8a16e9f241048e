//! `where`, `recover` and `purge`, which reach every history of the repository.

use std::path::{Path, PathBuf};

use extension_kit::disk;

use super::git::{self, Tracked};
use super::history::History;
use super::location::{self, Location, notes_in};
use super::own::Store;
use super::project::{Kind, Project, main_location, part_of, work_trees};
use super::{Notice, folders, upgrade};
use crate::error::Error;
use crate::notes::{Changed, Notebook};

impl Project {
    /// The path of the notes file, with a notice of what can be recovered. Whoever asks may want to
    /// edit the file, so a missing one is written again.
    pub fn locate(&self, store: &mut Store) -> PathBuf {
        // The path is of most use when the file cannot be read.
        if !store.file.exists() {
            let _ = store.begin();
        }
        let _ = store.catch_up();
        let mut lost = store.history().lost().unwrap_or_default().notes.len();
        for orphan in self.others(store).1 {
            lost += orphan.all_notes().unwrap_or_default().notes.len();
        }
        if lost > 0 {
            store.notices.push(Notice::Lost(lost));
        }
        store.file.clone()
    }

    /// Brings back lost notes, and those whose folder or worktree is gone.
    pub fn recover(&self, store: &mut Store) -> Result<Changed, Error> {
        self.gather(store, &self.others(store).1)?;
        let changed = store.bring_in(store.history().lost()?)?.ok_or(Error::NothingToRecover)?;
        store.history().set_told();
        if store.is_safe() {
            // A loss that stays has nothing left to bring back.
            let _ = store.history().forget_losses();
        }
        Ok(changed)
    }

    /// Erases all removed text in the repository, and says how many steps and notes held any.
    /// It erases nothing while there is a loss that the user has not been told of.
    pub fn purge(&self, store: &mut Store) -> Result<(usize, usize), Error> {
        let (locations, orphans) = self.others(store);
        self.gather(store, &orphans)?;
        store.record_leftovers()?;
        let mut has_untold_loss = store.history().untold() > 0;
        let mut others = self.open_others(store, locations);
        for other in &mut others {
            self.gather(other, &[])?;
            other.record_leftovers()?;
            let untold = other.history().untold();
            if untold > 0 {
                other.history().set_told();
                let folder = location::owner_of(&other.location.file).into();
                store.notices.push(Notice::LostIn(folder, untold));
                has_untold_loss = true;
            }
        }
        if has_untold_loss {
            return Err(Error::UntoldLoss);
        }
        let (mut steps, mut notes) = (0, 0);
        for store in others.iter_mut().chain([store]) {
            let purged = store.purge()?;
            (steps, notes) = (steps + purged.0, notes + purged.1);
        }
        for orphan in orphans {
            steps += orphan.steps()?.len();
            orphan.erase()?;
        }
        Ok((steps, notes))
    }

    /// Every notes file of the repository but that of `store`. Besides the `known` ones, git finds
    /// those that no command has opened since the upgrade, or since they came into the repository.
    fn open_others(&self, store: &Store, mut known: Vec<Location>) -> Vec<Store> {
        let mut others = Vec::new();
        let Kind::Repository(repository) = &self.kind else { return others };
        if main_location(repository).is_ok_and(|main| main.history != *store.history()) {
            others.extend(self.open_main(repository, false));
        }
        let main = (repository.main != repository.work_tree).then(|| repository.main.clone());
        for work_tree in work_trees(repository).chain(main) {
            let Some(part) = part_of(repository, &work_tree) else { continue };
            let mut files = git::notes_files(&part);
            files.retain(|file| !location::is_behind_link(file));
            known.extend(files.into_iter().map(Location::of_file));
        }
        // The worktrees of a `--separate-git-dir` keep their notes there.
        known.push(Location::of_file(notes_in(&repository.common_dir)));
        for location in known {
            if others.iter().chain([store]).all(|open| *open.history() != location.history) {
                others.push(self.open_at(location, false));
            }
        }
        others
    }

    /// Records as lost in `store` what only an explicit request may reach: the notes of `orphans`,
    /// and a backup of format 2 that was made at the same path.
    fn gather(&self, store: &mut Store, orphans: &[History]) -> Result<(), Error> {
        let backups = upgrade::backups_at(&self.home, &store.location.file);
        let has_work = !backups.is_empty() || !orphans.is_empty();
        if has_work && !store.is_locked() {
            store.require_history()?;
            *store = self.open_at(store.location.clone(), true);
        }
        store.catch_up()?;
        for backup in backups {
            upgrade::take_over(store.history(), &backup)?;
        }
        for orphan in orphans {
            let notebook = store.read()?;
            store.history().record_losses(orphan.all_notes()?, &notebook)?;
            orphan.forget_notes()?;
        }
        store.catch_up()
    }

    /// The notes files that have a history in the repository, and the histories of those whose
    /// folder is gone.
    fn others(&self, store: &Store) -> (Vec<Location>, Vec<History>) {
        let (mut locations, mut orphans) = (Vec::new(), Vec::new());
        let Kind::Repository(repository) = &self.kind else { return (locations, orphans) };
        let ours = location::histories(repository);
        let mut histories: Vec<_> =
            disk::children(&ours).map(|folder| History { folder }).collect();
        histories.extend(upgrade::backups_of_repository(&self.home, &repository.main));
        for history in histories {
            // This reaches it even where its notes file cannot be found or is now a link.
            if history.folder == ours.join("main") {
                locations.push(Location::inside(history));
                continue;
            }
            let Some(origin) = history.origin() else { continue };
            let location = Location::of_file(repository.main.join(origin));
            let is_here = location.history.folder.starts_with(&ours)
                || location.file == notes_in(&repository.main);
            if is_here && location::owner_of(&location.file).is_dir() {
                locations.push(location);
            } else if history != *store.history() {
                orphans.push(history);
            }
        }
        (locations, orphans)
    }
}

impl Store {
    /// The work tree's file, if the notes have left it and git does not track it any more either.
    fn leftover_file(&self) -> Option<&Path> {
        let Location { file, repository, .. } = &self.location;
        let is_left = self.has_moved() && file.exists() && !location::is_behind_link(file);
        (is_left && git::tracked(repository.as_ref()?, file)? == Tracked::Nothing).then_some(file)
    }

    /// A purge removes that file, so what only it holds counts as lost.
    fn record_leftovers(&mut self) -> Result<(), Error> {
        let Some(file) = self.leftover_file() else { return Ok(()) };
        let (leftovers, notebook) = (Notebook::parse(disk::read_or_empty(file)?, 0), self.read()?);
        Ok(self.history().record_losses(leftovers, &notebook)?)
    }

    /// Erases every text that is not in the notes file, and says how many steps and notes held any.
    fn purge(&mut self) -> Result<(usize, usize), Error> {
        if !self.is_locked() {
            return Ok((0, 0));
        }
        // Taking the writers' lock removes the drafts of killed ones.
        if !self.has_moved() && self.location.state_folder().join("lock").exists() {
            self.lock_out_writers()?;
        }
        if let Some(file) = self.leftover_file() {
            folders::remove_file(file)?;
        }
        Ok(self.history().purge()?)
    }
}
